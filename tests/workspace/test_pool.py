"""Real workers: what they deliver, and when they end."""

import os
import signal
import subprocess
import sys
from functools import partial

import psutil
import pytest
from scratch_trees import SAMPLE, python_command

from faulty_workers import let_no_worker_start
from xrefd.model.errors import Cancelled
from xrefd.store.keys import reader_version
from xrefd.workspace import pool as module
from xrefd.workspace import remote_sources, worker
from xrefd.workspace.pool import Death, NoWorker, Pool

pytestmark = pytest.mark.slow

PATIENCE = 60  # only a failing test waits this long


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    """Workers find this module's functions."""
    here = os.path.dirname(__file__)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([here, os.path.dirname(here)]))


@pytest.fixture
def pool(monkeypatch):
    monkeypatch.setattr(module, "IDLE_SECONDS", PATIENCE)
    pool = Pool(reader_version(), 2)
    yield pool
    pool.end_idle()


def doubled(items):
    if "crash" in items:
        os.kill(os.getpid(), signal.SIGKILL)
    if "cut short" in items:
        worker._to_parent.write(b"\x80\x04B\xff\xff\0\0 half of a result")
        worker._to_parent.flush()
        os.kill(os.getpid(), signal.SIGKILL)
    print("noise", flush=True)
    return [item * 2 for item in items]


def swell():
    sys.ballast = b"x" * (200 << 20)
    return os.getpid()


def wait_for_ever():
    worker.ask_parent(os.getpid())
    signal.pause()


def text_and_process(path, sources):
    return sources.text(path), sources.files_with_word("edited", headers_only=True), os.getpid()


def process_unless_a_worker(original, sources):
    return original if os.getpid() == original else os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.parametrize("fault", ["crash", "cut short"])
def test_a_death_costs_only_the_item_that_caused_it(pool, fault):
    results = dict(pool.map(doubled, [["a", fault, "b"], ["c"]], bool))
    assert isinstance(results.pop(fault), Death)
    assert results == {"a": "aa", "b": "bb", "c": "cc"}


def test_a_worker_has_low_priority_and_serves_until_it_is_idle(pool, monkeypatch):
    first = psutil.Process(pool.call(os.getpid, bool))
    assert first.nice() == max(os.nice(0), 10)
    monkeypatch.setattr(module, "IDLE_SECONDS", 0)
    assert pool.call(os.getpid, bool) == first.pid
    first.wait(PATIENCE)


def test_a_worker_that_has_grown_too_large_is_replaced():
    pool = Pool(reader_version(), 1, most_megabytes=150)
    first = pool.call(os.getpid, bool)
    assert pool.call(swell, bool) == first
    assert not psutil.pid_exists(first)
    assert pool.call(os.getpid, bool) != first
    pool.end_idle()


def test_a_worker_that_died_idle_costs_no_task(pool):
    first = psutil.Process(pool.call(os.getpid, bool))
    first.kill()
    pool._idle[0].process.wait(PATIENCE)
    assert pool.call(partial(abs, -1), bool) == 1


def test_a_waiting_caller_may_use_the_pool_and_cancel(pool):
    waiting = []

    def poll():
        if waiting:
            assert pool.call(os.getpid, bool) not in waiting
            raise Cancelled

    with pytest.raises(Cancelled):
        pool.call(wait_for_ever, poll, waiting.append)
    assert not psutil.pid_exists(waiting[0])


def test_a_worker_of_another_version_is_given_nothing():
    with pytest.raises(NoWorker, match="xrefd was changed"):
        Pool(b"older").call(os.getpid, bool)


def test_a_busy_worker_ends_with_its_killed_parent(tree):
    script = """
        from test_pool import *
        Pool(reader_version()).call(wait_for_ever, bool, lambda _: os.kill(os.getpid(), 9))
    """
    # The worker shares the pipe, so this returns only once it has ended.
    command = [*python_command(script), tree.root]
    killed = subprocess.run(command, capture_output=True, timeout=PATIENCE)
    assert (killed.returncode, killed.stderr) == (-signal.SIGKILL, b"")


@pytest.mark.parametrize("flags", [[], ["-E"]], ids=["plain", "as pipx runs it"])
def test_workers_import_nothing_from_the_checkout(tree, tmp_path, flags):
    modules = "msgspec.py", "pickle.py", "xrefd/__init__.py"
    tree.write(SAMPLE | dict.fromkeys(modules, "open('ran', 'w')"))
    (tmp_path / "script").write_text("from xrefd.cli import main; main()")
    command = [sys.executable, *flags, tmp_path / "script", "index"]
    subprocess.run(command, cwd=tree.root, check=True, capture_output=True)
    assert tree.open().exporters("Block") and not os.path.exists(tree["ran"])


def test_work_apart_sees_the_parents_buffers(tree):
    workspace, path = tree.write(SAMPLE).open(), tree["inc/block.h"]
    workspace.set_buffer(path, b"int edited;")
    text, holders, process = workspace.apart(partial(text_and_process, path))
    assert (text, list(holders)) == (b"int edited;", [path]) and process != os.getpid()


@pytest.mark.parametrize("fault", ["killed", "cannot start"])
def test_work_that_no_worker_delivers_is_done_here(tree, monkeypatch, fault):
    if fault == "cannot start":
        let_no_worker_start(monkeypatch)
    assert tree.open().apart(partial(process_unless_a_worker, os.getpid())) == os.getpid()


def test_so_is_work_that_another_version_would_do(tree, monkeypatch):
    monkeypatch.setattr(remote_sources, "derived_key", lambda _: b"older")
    assert tree.open().apart(partial(text_and_process, tree["a.h"]))[2] == os.getpid()
