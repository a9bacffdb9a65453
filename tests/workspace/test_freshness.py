import os
import queue
import random
import shutil

import pytest
from scratch_trees import SAMPLE, assert_true_to_disk

from xrefd.features.project import Project
from xrefd.features.references import find_references
from xrefd.model.errors import Cancelled
from xrefd.text import word_offsets
from xrefd.workspace import background, reading
from xrefd.workspace.indexer import Indexer, Stage
from xrefd.workspace.status import status

WORDS = ["Block", "size", "grow", "shrink"]
SEEDS = range(int(os.environ.get("XREFD_TEST_SEEDS", "3")))


@pytest.fixture(params=["no index", "ready", "done"])
def workspace(request, tree, settled):
    tree.write(SAMPLE)
    if request.param != "no index":
        tree.index(quick=request.param == "ready")
    workspace = tree.open()
    assert_true_to_disk(workspace, WORDS)
    return workspace


def generations(workspace):
    return workspace.generation, workspace.layout_generation


def test_opening_and_closing_a_file_changes_nothing(tree, workspace):
    before, path = generations(workspace), tree["lib/pass.cpp"]
    workspace.set_buffer(path, SAMPLE["lib/pass.cpp"].encode())
    workspace.drop_buffer(path)
    workspace.refresh([path, tree["notes.txt"]])
    workspace.refresh()
    assert generations(workspace) == before


def test_only_a_change_of_includes_changes_the_layout(tree, workspace):
    (content, layout), path = generations(workspace), tree["lib/pass.cpp"]
    workspace.set_buffer(path, b"int shrink;\n" + workspace.text(path))
    assert workspace.generation > content and workspace.layout_generation == layout
    assert_true_to_disk(workspace, WORDS, {path: workspace.text(path)})
    workspace.set_buffer(path, b"int shrink;\n")
    assert workspace.layout_generation > layout
    workspace.drop_buffer(path)
    assert_true_to_disk(workspace, WORDS)


def test_a_renamed_folder_is_followed(tree, workspace):
    os.rename(tree["lib"], tree["moved"])
    workspace.refresh([tree["lib"], tree["moved"]])
    assert_true_to_disk(workspace, WORDS)


def test_ignore_files_and_settings_apply_at_once(tree, workspace):
    for name, text, listed in [
        (".gitignore", "*.c", ["inc/block.h", "lib/pass.cpp"]),
        (".gitignore", "*.h", ["lib/other.c", "lib/pass.cpp"]),
        (".xrefd.toml", 'exclude = ["*.c"]', ["lib/pass.cpp"]),
    ]:
        workspace.refresh([tree.write({name: text})[name]])
        assert tree.names(workspace.paths()) == tree.listed() == listed


def test_a_file_that_vanishes_unannounced_is_empty(tree, settled):
    workspace = tree.write(SAMPLE).indexed()
    assert tree["lib/pass.cpp"] in workspace.files_with_word("size")
    before = workspace.generation
    os.remove(tree["lib/pass.cpp"])
    assert workspace.text(tree["lib/pass.cpp"]) == b""
    assert workspace.generation > before
    assert_true_to_disk(workspace, WORDS)


def test_one_changed_file_is_laid_over_the_index(tree):
    tree.write(SAMPLE).index()
    workspace = tree.write({"lib/other.c": "int shrink;"}).open()
    assert tree.names(workspace.exporters("shrink")) == ["lib/other.c"]
    assert not workspace.exporters("unrelated")
    assert (status(workspace).stage, status(workspace).changed) == ("done", 1)


def test_a_restored_modification_time_hides_nothing(tree, settled):
    tree.write({"a.c": "int one;"}).index(quick=True)
    before = os.stat(tree["a.c"])
    tree.write({"a.c": "int two;"})
    os.utime(tree["a.c"], ns=(before.st_atime_ns, before.st_mtime_ns))
    assert tree.open().files_with_word("two") == [tree["a.c"]]


def test_a_recent_stamp_is_not_trusted(tree, monkeypatch):
    # A clock too coarse to tell two writes apart.
    monkeypatch.setattr(reading, "stamp_of", lambda status: status.st_size)
    monkeypatch.setattr(reading, "SETTLING_SECONDS", 3600.0)
    tree.write({"a.c": "int one;"}).index(quick=True)
    assert tree.write({"a.c": "int two;"}).open().files_with_word("two") == [tree["a.c"]]


def test_a_late_index_does_not_undo_a_newer_change(tree, settled):
    workspace = tree.write(SAMPLE).open()

    def edit_meanwhile(progress):
        if progress.stage is Stage.FACTS and not progress.done:
            tree.write({"inc/block.h": "int shrink;", "lib/new.c": "int grow;"})
            workspace.refresh([tree["inc/block.h"], tree["lib/new.c"]])

    Indexer(workspace, edit_meanwhile).run()
    assert workspace.exporters("shrink")
    assert_true_to_disk(workspace, WORDS)


def test_a_cancelled_search_leaves_no_short_answer(tree):
    workspace = tree.write(SAMPLE).open()
    workspace.paths()
    workspace.is_cancelled = iter([False, True]).__next__
    with pytest.raises(Cancelled):
        workspace.files_with_word("size")
    workspace.is_cancelled = bool
    assert_true_to_disk(workspace, WORDS)


@pytest.mark.parametrize("is_writable", [True, False])
@pytest.mark.slow
def test_the_background_indexer_catches_up_with_a_checkout(tree, monkeypatch, cache, is_writable):
    if not is_writable:
        cache.touch()
    monkeypatch.setattr(background, "QUIET_SECONDS_AFTER_MANY", 0.01)
    workspace, reports = tree.write(SAMPLE).open(), queue.Queue()
    troubles = []
    indexer = background.BackgroundIndexer(workspace, reports.put, troubles.append)
    indexer.start()
    try:
        for count in (0, 30):
            if count:
                tree.write_many(count)
                workspace.refresh([tree["many"]])
            assert_true_to_disk(workspace, WORDS)
            while reports.get(timeout=120).stage is not Stage.DONE:
                pass
            now = status(workspace)
            assert (now.stage, now.files, now.changed) == ("done", 3 + count, 0)
    finally:
        indexer.stop()
    assert len(troubles) == (not is_writable)


class RandomHistory:
    NAMES = tuple(f + n for f in ("", "a/", "a/b/", "c/") for n in ("x.h", "y.h", "u.cpp", "v.c"))

    def __init__(self, tree, seed):
        self.tree, self.chance, self.buffers = tree, random.Random(seed), {}
        tree.write({name: self.text() for name in self.chance.sample(self.NAMES, 10)})
        self.workspace = tree.open()

    def text(self):
        lines = [
            '#include "x.h"',
            '#include "y.h"',
            "struct Block { int size; };",
            "struct Other { int size; };",
            "int grow(struct Block *b) { return b->size; }",
            "int shrink(struct Other *o) { return o->size + grow(0); }",
            "// shrink",
        ]
        return "\n".join(self.chance.sample(lines, self.chance.randrange(4))).encode()

    def step(self):
        tree, chance, workspace = self.tree, self.chance, self.workspace
        name, other = chance.sample(self.NAMES, 2)
        path, touched = tree[name], []
        action = chance.choice(["write"] * 3 + ["type", "close", "rename", "delete", "folder"])
        if action == "write":
            touched = [tree.write({name: self.text()})[name]]
        elif action == "type":
            self.buffers[path] = self.text()
            workspace.set_buffer(path, self.buffers[path])
        elif action == "close" and self.buffers:
            path = chance.choice(sorted(self.buffers))
            del self.buffers[path]
            workspace.drop_buffer(path)
        elif action == "rename" and os.path.exists(path):
            os.makedirs(os.path.dirname(tree[other]), exist_ok=True)
            os.rename(path, tree[other])
            touched = [path, tree[other]]
        elif action == "delete" and os.path.exists(path):
            os.remove(path)
            touched = [path]
        elif action == "folder" and "/" in name:
            shutil.rmtree(os.path.dirname(path), ignore_errors=True)
            touched = [os.path.dirname(path)]
        roll = chance.random()
        if roll < 0.1:  # the index may be made before the event arrives
            Indexer(workspace, workers=1).run(quick=roll > 0.03)
        workspace.refresh(None if chance.random() < 0.1 else touched)
        if chance.random() < 0.05:
            self.workspace = self.reopened()

    def reopened(self):
        workspace = self.tree.open()
        for path, text in self.buffers.items():
            workspace.set_buffer(path, text)
        return workspace


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.slow
def test_random_changes_leave_every_answer_true(tree, seed, request):
    if seed % 2:
        request.getfixturevalue("settled")
    history = RandomHistory(tree, seed)
    if seed % 4:
        tree.index()
    for _ in range(80):
        history.step()
        if history.chance.random() < 0.6:
            assert_true_to_disk(history.workspace, WORDS, history.buffers)
        else:  # so that some files are known to the workspace and others are not
            history.workspace.facts(tree[history.chance.choice(history.NAMES)])


def all_references(project):
    answers = {}
    for path in project.workspace.paths():
        for word in (b"size", b"grow", b"Block"):
            for offset in word_offsets(project.workspace.text(path), word):
                for symbol in project.semantics.symbols_at(path, offset)[:1]:
                    answers[path, offset] = symbol, find_references(project, symbol).occurrences
    return answers


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.slow
def test_a_running_index_gives_the_references_of_a_fresh_start(tree, seed, monkeypatch, tmp_path):
    history = RandomHistory(tree, seed)
    Indexer(history.workspace).run()
    project, asked = Project(history.workspace), 0
    for _ in range(40):
        history.step()
        if project.workspace is not history.workspace:
            project = Project(history.workspace)
        with monkeypatch.context() as patch:
            patch.setenv("XREFD_CACHE_DIR", str(tmp_path / "no index"))
            fresh = all_references(Project(history.reopened()))
        assert all_references(project) == fresh
        asked += len(fresh)
    assert asked
