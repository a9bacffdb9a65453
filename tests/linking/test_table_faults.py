"""Whatever happens to a linker or to what it stored, no answer changes."""

import os
import sqlite3
import threading
from contextlib import closing

import pytest

from edited_tree import NAMES, TREE
from linked_trees import answers, link_tree, unlinked
from marked import InProcess, indexed, write_tree
from xrefd.features.project import Project
from xrefd.model.errors import Cancelled
from xrefd.semantics import link
from xrefd.semantics.linking import linker
from xrefd.store.database import Store
from xrefd.store.eviction import evict
from xrefd.store.keys import tree_key
from xrefd.store.tables import keys_of_table
from xrefd.workspace.pool import Death
from xrefd.workspace.workspace import Workspace

FILES = 8


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setattr(linker, "BYTES_A_SHARD", 1)
    write_tree(tmp_path / "tree", TREE)
    return tmp_path / "tree"


def share_with_right_answers(root):
    project = Project(Workspace(str(root)))
    assert answers(project, NAMES) == answers(unlinked(project), NAMES)
    return project.semantics.share_linked()


def table_keys(root):
    workspace = Workspace(str(root))
    return workspace.store, list(
        keys_of_table(workspace.store, tree_key(repr(workspace.selection)))
    )


def test_an_interrupted_run_is_of_use_and_goes_on(root, in_process):
    def stop_half_way(done, total):
        if done == total // 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        link_tree(root, stop_half_way)
    assert share_with_right_answers(root) == 0.5
    assert link_tree(root) == FILES // 2
    assert share_with_right_answers(root) == 1


@pytest.mark.slow
def test_any_entry_may_be_evicted(root, in_process):
    link_tree(root)
    store, keys = table_keys(root)
    for key in [*keys[:5], *keys[-8:]]:
        store.delete([key])
        share_with_right_answers(root)
        link_tree(root)
        assert share_with_right_answers(root) == 1


def test_without_a_files_old_text_its_change_reaches_everything(root, in_process):
    link_tree(root)
    store, keys = table_keys(root)
    store.delete([key for key in keys if key.startswith(b"s")])
    (root / "ir.h").write_text(
        (root / "ir.h").read_text().replace("Block *parent", "Other *parent")
    )
    assert share_with_right_answers(root) == 0


def test_a_garbled_shard_is_a_missing_one(root, in_process):
    link_tree(root)
    store, keys = table_keys(root)
    with closing(sqlite3.connect(store.path)) as connection, connection:
        connection.execute("UPDATE entries SET value = zeroblob(40) WHERE key = ?", keys[-1:])
    share_with_right_answers(root)
    link_tree(root)
    assert share_with_right_answers(root) == 1


def test_eviction_spares_the_table_of_the_tree_in_use(root, in_process):
    link_tree(root)
    workspace = Workspace(str(root))
    evict(workspace.store, 1, tree_key(repr(workspace.selection)))
    assert link_tree(root) == 0


def test_a_full_disk_ends_the_run(root, in_process, monkeypatch):
    def fill_the_disk(done, total):
        if done == 2:
            error = sqlite3.OperationalError("database or disk is full")
            error.sqlite_errorcode = sqlite3.SQLITE_FULL
            patch.setattr(Store, "_transaction", lambda _: (_ for _ in ()).throw(error))

    with monkeypatch.context() as patch:
        assert link_tree(root, fill_the_disk) is None
    assert share_with_right_answers(root) == 2 / FILES


def test_a_file_that_changes_under_the_linker_is_not_stored_as_the_old_one(root, in_process):
    def save(done, total):
        if done == 1:
            (root / "use.cpp").write_text("// Saved.\n" + (root / "use.cpp").read_text())

    workspace = indexed(Project(Workspace(str(root)))).workspace
    original = (root / "use.cpp").read_text()
    assert link(workspace, save, 1) is None
    share_with_right_answers(root)
    (root / "use.cpp").write_text(original)
    assert 0 < share_with_right_answers(root) < 1


def test_a_file_that_ends_its_worker_is_left_to_searches(root, monkeypatch, bound):
    class Crashing(InProcess):
        def map(self, work, batches, poll):
            for [run] in batches:
                is_fatal = any(path.endswith("far.cpp") for path in run)
                yield run, Death("a crash") if is_fatal else work([run])[0]

    monkeypatch.setattr(linker, "Pool", Crashing)
    monkeypatch.setattr(linker, "BYTES_A_SHARD", 1 << 20)
    assert link_tree(root) == FILES
    answers(Project(Workspace(str(root))), NAMES)
    assert bound == {"far.cpp"}
    assert share_with_right_answers(root) == 1


@pytest.mark.slow
def test_two_linkers_with_real_workers_at_once(root):
    indexed(Project(Workspace(str(root))))
    counts = []

    def run():
        counts.append(link(Workspace(str(root)), lambda done, total: None, 1))

    threads = [threading.Thread(target=run) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sum(counts) >= FILES
    assert link_tree(root) <= 1  # one's last write may replace the other's
    assert share_with_right_answers(root) == 1


def test_text_that_is_wide_misread_or_in_an_odd_path_gives_the_same_rows(tmp_path, in_process):
    root = tmp_path / "tree"
    write_tree(root, "--- s.h\nstruct S { int count; };\n")
    use = '#include "s.h"\nint f(S s) { /* größe 😀 */ return s.count; }\n'
    (root / "wide.cpp").write_text(use)
    (root / "old.cpp").write_bytes(
        '#include "s.h"\r\nint g(S s) { s.count; /* 表 */ }'.encode("sjis")
    )
    (root / os.fsdecode(b"caf\xe9.cpp")).write_text(use + "static int own; int h() { return own; }")
    assert link_tree(root) == 4
    project, names = Project(Workspace(str(root))), ["S::count", "own"]
    assert [len(rows) for _, rows, *_ in answers(project, names)] == [4, 2]
    assert answers(project, names) == answers(unlinked(project), names)
