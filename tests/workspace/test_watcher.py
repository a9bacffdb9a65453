"""A change that was made before a question is seen by it, so nothing here waits."""

import errno
import glob
import os
import random
import shutil
import sys
import threading

import pytest
from scratch_trees import SAMPLE, assert_true_to_disk

from xrefd.workspace import watcher as watching
from xrefd.workspace.folder_events import FolderEvents
from xrefd.workspace.workspace import Workspace

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")


class Watched:
    def __init__(self, tree, root):
        self.tree, self.workspace = tree, Workspace(root)
        self.woken, self.warnings = threading.Event(), []
        self.watcher = watching.Watcher(self.workspace, self.woken.set, self.warnings.append)
        self.workspace.paths()
        self.holders("size")
        self.holders("size")

    def holders(self, word):
        self.watcher.look()
        return self.tree.names(self.workspace.files_with_word(word))


@pytest.fixture
def watch(tree, settled, home):
    started = []

    def start(root=tree.root):
        started.append(Watched(tree, root))
        return started[-1]

    tree.write(SAMPLE)
    yield start
    for each in started:
        each.watcher.stop()


def watched_inodes():
    inodes = set()
    for path in filter(os.path.exists, glob.glob("/proc/self/fdinfo/*")):
        with open(path) as info:
            inodes |= {int(row.split()[2][4:], 16) for row in info if row.startswith("inotify")}
    return inodes


def test_a_change_wakes_the_owner(tree, watch):
    watched = watch()
    tree.write({"lib/other.c": "int shrink;"})
    assert watched.woken.wait(60)
    watched.watcher.catch_up()
    assert watched.workspace.files_with_word("shrink") == [tree["lib/other.c"]]


def test_changes_behind_links_are_seen_under_the_listed_paths(tree, watch):
    tree.write({"../vendor/v.h": "", "../newer/w.h": "int shrink;", "../lone.c": ""})
    links = {"alias": "lib", "zalias": "lib", "v": "../vendor", "l.c": "../lone.c"}
    for link, target in (links | {"other.h": "inc/block.h"}).items():
        os.symlink(target, tree[link])
    watched = watch()
    written = ["lib/other.c", "../vendor/v.h", "../lone.c", "inc/block.h"]
    tree.write(dict.fromkeys(written, "int shrink;"))
    assert watched.holders("shrink") == ["inc/block.h", "l.c", "lib/other.c", "other.h", "v/v.h"]
    os.remove(tree["v"])
    os.symlink("../newer", tree["v"])
    assert watched.holders("shrink")[-1] == "v/w.h"
    tree.write({"../newer/w.h": "int again;"})
    assert watched.holders("again") == ["v/w.h"]


def test_only_listed_folders_are_watched_as_rules_and_the_index_change(tree, watch, home):
    tree.write({".gitignore": "build/", "build/deep/a.c": "int made;"}).git("init")
    others, watched = watched_inodes(), watch()

    def assert_watches(*folders):
        assert watched_inodes() - others == {os.stat(tree[f]).st_ino for f in ("", *folders)}

    assert_watches("inc", "lib")
    tree.git("add", "--force", "build/deep/a.c")
    assert watched.holders("made") == ["build/deep/a.c"]
    assert_watches("inc", "lib", "build", "build/deep")
    tree.git("rm", "--cached", "build/deep/a.c")
    home.write({".config/git/ignore": "inc"})
    assert watched.holders("made") == []
    assert_watches("lib")
    tree.write({".gitignore": ""})
    assert watched.holders("made") == ["build/deep/a.c"]
    assert_watches("lib", "build", "build/deep")


@pytest.mark.parametrize("is_seen_gone", [False, True])
@pytest.mark.parametrize("how", ["removed", "moved", "moved with its parent"])
def test_a_root_that_is_made_again_is_seen(tree, watch, how, is_seen_gone):
    watched = watch(tree.write({"p/root/lib/a.c": ""})["p/root"])
    if how == "removed":
        shutil.rmtree(tree["p/root"])
    else:
        os.rename(tree["p/root" if how == "moved" else "p"], tree["old"])
    if is_seen_gone:
        watched.watcher.catch_up()
    for word in ("first", "second"):
        tree.write({"p/root/lib/a.c": f"int {word};"})
        assert watched.holders(word) == ["p/root/lib/a.c"]


def test_an_included_file_of_no_known_kind_is_watched(tree, watch):
    watched = watch()
    tree.write({"lib/early.tbl": "int shrink;"})
    assert watched.holders("shrink") == []
    tree.write({"lib/other.c": '#include "early.tbl"\n#include "late.tbl"\n'})
    assert watched.holders("shrink") == ["lib/early.tbl"]
    tree.write({"inc/late.tbl": "int shrink;", "lib/early.tbl": ""})
    assert watched.holders("shrink") == ["inc/late.tbl"]


def test_a_header_outside_the_tree_is_read_again(tree, watch):
    watched, path = watch(), os.path.normpath(tree.write({"../ext.h": "int one;"})["../ext.h"])
    for text in (b"int one;", b"int three;", b"int eleven;"):
        tree.write({"../ext.h": text})
        watched.watcher.look()
        assert watched.workspace.text(path) == text


@pytest.mark.parametrize("is_quick", [True, False])
def test_with_no_watches_left_answers_are_fresh_or_say_so(tree, watch, monkeypatch, is_quick):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(FolderEvents, "add", refuse)
    monkeypatch.setattr(watching, "QUICK_COMPARISON_SECONDS", 1e9 if is_quick else 0)
    monkeypatch.setattr(watching, "_REST_PER_COMPARISON", 1e9)
    watched = watch()
    tree.write({"new/a.c": "int shrink;"})
    if is_quick:
        assert watched.holders("shrink") == ["new/a.c"] and not watched.warnings
    else:
        watched.holders("shrink")
        [warning] = watched.warnings
        assert "fs.inotify.max_user_watches" in warning


@pytest.mark.parametrize("seed", range(int(os.environ.get("XREFD_TEST_SEEDS", "3"))))
@pytest.mark.slow
def test_random_changes_to_files_and_folders_are_all_seen(tree, watch, seed):
    chance, folders = random.Random(seed), ["a", "b", "a/a", "a/b", "b/a", "a/b/a"]
    if seed % 2:
        tree.index(quick=True)
    watched = watch()
    for step in range(120):
        folder, other = chance.sample(folders, 2)
        action = chance.choice(["write", "write", "move", "remove"])
        if action == "write":
            tree.write({f"{folder}/{chance.choice('xy')}.h": f"int w{step % 3}, n{step};"})
        elif action == "remove":
            shutil.rmtree(tree[folder], ignore_errors=True)
        elif os.path.isdir(tree[folder]) and not other.startswith(folder):
            os.renames(tree[folder], tree["aside"])
            shutil.rmtree(tree[other], ignore_errors=True)
            os.renames(tree["aside"], tree[other])
        if chance.random() < 0.3:
            watched.watcher.catch_up()
        if chance.random() < 0.5:
            watched.watcher.look()
            assert_true_to_disk(watched.workspace, ["w0", "w1", "w2"])
