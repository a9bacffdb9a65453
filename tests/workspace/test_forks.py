"""Real forked copies: what they deliver, and that nothing depends on them."""

import gc
import os
import signal
import sys
import time
from contextlib import closing

import pytest

from xrefd.features.project import Project
from xrefd.features.references import find_references
from xrefd.store.database import Store
from xrefd.workspace import forks
from xrefd.workspace.forks import Forks

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="copies are made only on Linux")


@pytest.fixture(autouse=True)
def copies(monkeypatch):
    """Help comes after the first item. Gives the id of each copy, none of which may be left."""
    started, fork = [], os.fork

    def noted_fork():
        started.append(fork())
        return started[-1]

    monkeypatch.setattr(os, "fork", noted_fork)
    monkeypatch.setattr(forks, "core_count", lambda: 3)
    monkeypatch.setattr(forks._Pace, "is_worth_help", lambda pace, left: pace._count == 1)
    yield started
    for copy in started:
        with pytest.raises(ChildProcessError):
            os.waitpid(copy, os.WNOHANG)


def wait_for(copies):
    """Until they have ended, and so have sent all that they will."""
    for copy in copies:
        os.waitid(os.P_PID, copy, os.WEXITED | os.WNOWAIT)


def test_results_come_in_order_whoever_worked_them_out(copies):
    original = os.getpid()

    def work(number):
        if number == 1:
            wait_for(copies)
        return number, os.getpid()

    numbers, workers = zip(*Forks().map(work, range(100)), strict=True)
    assert list(numbers) == list(range(100))
    assert workers[:2] == (original, original) and set(workers[2:]) == set(copies)


@pytest.mark.parametrize("fault", ["killed", "raises", "hangs", "cannot start"])
def test_what_a_copy_does_not_deliver_is_done_here(fault, monkeypatch):
    original = os.getpid()

    def refuse():
        raise BlockingIOError

    def work(number):
        if os.getpid() != original and number < 40:
            if fault == "raises":
                raise KeyError
            os.kill(os.getpid(), signal.SIGKILL if fault == "killed" else signal.SIGSTOP)
        return number

    if fault == "cannot start":
        monkeypatch.setattr(os, "fork", refuse)
    assert list(Forks().map(work, range(50))) == list(range(50))


def test_results_from_before_a_change_are_dropped(copies):
    state = ["old"]

    def work(number):
        if number == 1:
            wait_for(copies)
            state[0] = "new"
        return state[0]

    assert list(Forks(lambda: state[0]).map(work, range(30))) == ["old"] + ["new"] * 29


def in_a_copy(sharing, copies, work):
    """The result of the work, as the last of a run of items."""
    results = sharing.map(lambda n: wait_for(copies) if n == 1 else n == 9 and work(), range(10))
    return list(results)[-1]


def test_work_that_changes_the_state_is_done_again_here(copies):
    changes = []
    sharing = Forks(lambda: len(changes))
    assert in_a_copy(sharing, copies, lambda: changes.append(1) or os.getpid()) == os.getpid()
    assert changes == [1]


def test_giving_up_ends_the_copies(copies):
    with closing(Forks().map(time.sleep, [0, 0, *[600] * 8])) as results:
        next(results), next(results)
    assert len(copies) == 2


def test_a_copy_starts_no_worker(tree, copies):
    workspace = tree.open()
    assert in_a_copy(Forks(), copies, lambda: workspace.apart(lambda _: os.getpid())) in copies


@pytest.mark.parametrize("is_indexed", [False, True])
def test_a_search_with_helpers_equals_one_without(tree, copies, monkeypatch, is_indexed):
    tree.write_many(40)
    if is_indexed:
        tree.index()

    def search(on_file=None):
        project = Project(tree.open())
        (symbol,) = project.semantics.symbols_at(tree["inc/block.h"], len("struct Block { int "))
        project.workspace.files_with_word("size")
        copies.clear()
        return find_references(project, symbol, on_file=on_file)

    helped = search(lambda found, done, total: done == 2 and wait_for(copies))
    assert copies
    monkeypatch.setattr(forks, "_may_fork", False)
    assert helped == search() and len(helped.occurrences) == 42


@pytest.mark.parametrize("is_indexed", [False, True])
def test_a_copy_gives_way_to_the_indexer_until_that_is_done(tree, copies, is_indexed):
    tree.write_many(3)
    if is_indexed:
        tree.index()
    workspace, own = tree.open(), os.nice(0)
    workspace.view()
    niceness = in_a_copy(workspace.forks, copies, lambda: os.nice(0))
    assert niceness == (own if is_indexed else max(own, 10))


def test_a_copy_can_write_to_a_store_that_was_dropped_unclosed(tmp_path, copies):
    gc.disable()
    try:
        Store(str(tmp_path)).put({b"a": b"1"})
        store = Store(str(tmp_path))
        in_a_copy(Forks(), copies, lambda: store.put({b"b": store.get(b"a")}))
    finally:
        gc.enable()
    assert store.get(b"b") == b"1"
