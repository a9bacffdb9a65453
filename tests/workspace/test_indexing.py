import os
import shutil

import pytest
from scratch_trees import SAMPLE, Tree, assert_true_to_disk

from xrefd.model.errors import Cancelled
from xrefd.store import keys
from xrefd.store.packed_facts import StoredFacts
from xrefd.store.tree_index import TreeIndex
from xrefd.workspace import indexer
from xrefd.workspace.indexer import Indexer, Stage
from xrefd.workspace.order import in_order_of_need
from xrefd.workspace.status import clean, status

WORDS = ["Block", "size", "grow", "step7", "absent"]


@pytest.mark.slow
def test_each_stage_adds_answers_and_changes_none(tree):
    workspace = tree.write_many(520).open()  # enough for workers in the first stage too
    assert (workspace.includers("block.h"), workspace.exporters("Block")) == (None, None)
    assert status(workspace).stage == "none"
    Indexer(workspace).run(quick=True)
    assert len(workspace.includers("block.h")) == 521 and workspace.exporters("Block") is None
    assert status(workspace).stage == "ready"
    assert Indexer(workspace).run() == (523, 0, 523, "")
    assert tree.names(workspace.exporters("Block")) == ["inc/block.h"]
    assert isinstance(workspace.facts(tree["lib/pass.cpp"]), StoredFacts)
    assert status(workspace).stage == "done"
    assert_true_to_disk(workspace, WORDS)


def test_progress_goes_through_the_stages(tree):
    reports = []
    Indexer(tree.write(SAMPLE).open(), reports.append).run()
    assert list(dict.fromkeys(report.stage for report in reports)) == list(Stage)


def test_nothing_is_done_twice(tree, tmp_path):
    tree.write_many(20).index()
    assert tree.index()[1:3] == (0, 0)
    os.utime(tree["lib/pass.cpp"])
    assert tree.index()[1:3] == (0, 0)
    assert tree.write({"lib/other.c": "int branch;"}).index()[1:3] == (1, 1)
    assert tree.write(SAMPLE).index()[1:3] == (1, 0)
    shutil.copytree(tree.root, tmp_path / "worktree")
    assert Tree(tmp_path / "worktree").index().parsed == 0


def test_many_small_changes_make_few_segments(tree):
    tree.write_many(64).index(quick=True)
    for number in range(40):
        tree.write({f"many/{number}.cpp": "int size;"}).index(quick=True)
        assert len(tree.open().view().index.segments) <= 6
    assert_true_to_disk(tree.open(), WORDS)


def test_other_macros_or_another_reader_need_new_facts(tree, monkeypatch):
    tree.write(SAMPLE).index()
    tree.write({".xrefd.toml": '[macros]\nloop = ["each"]'})
    assert tree.open().exporters("Block") is None
    assert tree.index()[1:3] == (0, 3)
    monkeypatch.setattr(keys, "_library_version", lambda _: b"newer")
    workspace = tree.open()
    assert workspace.exporters("Block") is None
    assert not isinstance(workspace.facts(tree["lib/pass.cpp"]), StoredFacts)


def test_a_cancelled_run_goes_on_where_it_stopped(tree, monkeypatch):
    monkeypatch.setattr(indexer, "_SECONDS_A_REPORT", -1)
    tree.write_many(60)
    reports = []

    def is_halfway():
        return bool(reports) and reports[-1].stage is Stage.FACTS and reports[-1].done >= 30

    with pytest.raises(Cancelled):
        Indexer(tree.open(), reports.append, is_halfway).run()
    assert tree.index()[1:3] == (0, 63 - 31)


def test_open_files_and_their_includes_come_first(tree):
    tree.write(SAMPLE | {"a.h": "", "test/a.h": ""}).index(quick=True)
    workspace = tree.open()
    index = TreeIndex(workspace.store, workspace.view().index.segments)
    order = in_order_of_need(workspace.paths(), tree.root, index, lambda: [tree["lib/pass.cpp"]])
    assert tree.names(order) == ["lib/pass.cpp", "inc/block.h", "a.h", "lib/other.c", "test/a.h"]


@pytest.mark.parametrize("indexed", [False, True])
def test_words_are_found_in_every_encoding_and_in_parts(tree, indexed):
    source = "größe = sub-word;\r\n"
    tree.write({f"{name}.h": source.encode(name) for name in ("utf-16", "utf-8-sig", "latin-1")})
    tree.write({f"{name}.c": source.encode(name) for name in ("utf-16", "utf-8-sig", "latin-1")})
    workspace = tree.indexed() if indexed else tree.open()
    for word in ("größe", "word", "sub-word"):
        assert len(workspace.files_with_word(word)) == 6
    for number in range(20):  # past the point where kept headers are condensed
        assert not workspace.files_with_word(f"wor{number}", headers_only=True)
    assert len(workspace.files_with_word("sub", headers_only=True)) == 3


def test_derived_values_are_shared_and_need_no_index(tree, cache):
    assert tree.open().derived("key") is None and not cache.exists()
    tree.open().keep_derived("key", b"value")
    assert tree.open().derived("key") == b"value"


def test_eviction_takes_the_tree_unused_for_longest(tmp_path, monkeypatch):
    old, used, new = (Tree(tmp_path / name) for name in ("old", "used", "new"))
    for tree in (used, old, new):
        tree.write({"a.c": "".join(f"int v{os.urandom(8).hex()};\n" for _ in range(500))}).index()
    used.index()
    size = sum(new.open().store.sizes().values())
    monkeypatch.setattr(indexer, "cache_limit", lambda: size)
    new.index()
    assert [status(tree.open()).stage for tree in (old, used, new)] == ["none", "done", "done"]
    assert sum(new.open().store.sizes().values()) < 0.75 * size
    monkeypatch.setattr(indexer, "cache_limit", lambda: 0)
    new.index()
    assert [status(tree.open()).stage for tree in (used, new)] == ["none", "done"]


def test_clean_removes_the_index_under_a_running_workspace(tree, cache):
    workspace = tree.write(SAMPLE).indexed()
    workspace.paths()
    assert clean() > 0 and not os.listdir(cache)
    assert status(tree.open()).stage == "none"
    assert_true_to_disk(workspace, WORDS)
    Indexer(workspace).run()
    assert status(tree.open()).stage == "done"
    assert sorted(os.listdir(tree.root)) == ["inc", "lib"]
