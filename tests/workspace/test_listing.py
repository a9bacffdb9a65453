import os

import pytest
from scratch_trees import SAMPLE, obeying_permissions, run_python

from xrefd.workspace.reading import MAX_FILE_BYTES
from xrefd.workspace.workspace import Workspace, find_project, find_root


def empty(*names):
    return dict.fromkeys(names, "")


def test_lists_sources_and_dialects_in_any_case(tree):
    tree.write(empty("a.CPP", "b.C", "c.H", "d.td", "e.md", "f.py", "g.ll", ".git/h.c"))
    assert tree.listed() == ["a.CPP", "b.C", "c.H", "d.td", "e.md"]


def test_odd_names_survive_the_index(tree):
    names = ["a b.c", "c#%20.c", "dé😀/e.c", os.fsdecode(b"f\xff.c"), "g\n.c", "h'; --.c"]
    workspace = tree.write(dict.fromkeys(names, "int odd;")).indexed()
    assert tree.names(workspace.exporters("odd")) == names


def test_settings_narrow_the_tree_and_overrule_gitignore(tree):
    tree.write(empty("lib/a.c", "lib/test/b.c", "lib/gen/c.h", "docs/d.c"))
    settings = 'include = ["lib/"]\nexclude = ["test/", "!gen/"]'
    tree.write({".gitignore": "gen/", ".xrefd.toml": settings})
    assert tree.listed() == ["lib/a.c", "lib/gen/c.h"]


def test_the_nearest_glob_of_include_decides(tree):
    tree.write(empty("lib/a.c", "lib/old/b.c", "lib/old/b.h", "v1/c.c", "vx/d.c"))
    tree.write({".xrefd.toml": 'include = ["lib", "!old/", "*.h", "v[[:digit:]]/"]'})
    assert tree.listed() == ["lib/a.c", "lib/old/b.h", "v1/c.c"]


def test_excluded_and_outside_files_can_be_read(tree, tmp_path):
    (tmp_path / "outside.c").write_text("int outer;")
    workspace = tree.write({"gen/a.c": "int inner;", ".gitignore": "gen"}).indexed()
    assert not workspace.paths()
    assert "inner" in workspace.facts(tree["gen/a.c"]).exports
    assert "outer" in workspace.facts(str(tmp_path / "outside.c")).exports


def test_links_give_each_file_once_and_loops_end(tree, tmp_path):
    tree.write(empty("lib/a.c", "lib/a.h", "../vendor/v.h"))
    links = {
        "lib/up": "..",
        "above": "..",
        "again": "lib",
        "self.c": "self.c",
        "a.c": "lib/a.c",
        "a.h": "lib/a.h",
        "renamed.h": "lib/a.h",
        "vendor": "../vendor",
        "../vendor/back": "../tree",
        "../vendor/here": ".",
    }
    for link, target in links.items():
        os.symlink(target, tree[link])
    workspace = tree.open()
    assert tree.names(workspace.paths()) == ["lib/a.c", "lib/a.h", "renamed.h", "vendor/v.h"]
    assert workspace.skipped() == {tree["self.c"]: "a broken link"}
    assert workspace.canonical(tree["again/a.c"]) == tree["lib/a.c"]


def test_links_are_followed_from_one_outside_folder_to_the_next(tree, settled):
    tree.write(empty("../one/deep/a.c", "../one/b.c", "../two/c.c", "../lone.c"))
    links = {"a": "../one/deep", "b": "../one", "c": "../one", "../one/next": "../two"}
    links |= {"../two/back": "../one", "c.c": "../two/c.c", "x.c": "../lone.c", "y.c": "../lone.c"}
    for link, target in links.items():
        os.symlink(target, tree[link])
    workspace = tree.open()
    assert tree.names(workspace.paths()) == ["a/a.c", "b/b.c", "b/next/c.c", "x.c"]
    for link in ("a", "x.c"):
        os.remove(tree[link])
        workspace.refresh([tree[link]])
    assert tree.names(workspace.paths()) == ["b/b.c", "b/deep/a.c", "b/next/c.c", "y.c"]


def test_a_linked_root_keeps_its_spelling(tree, tmp_path):
    tree.write(empty("a.c"))
    os.symlink(tree.root, tmp_path / "link")
    workspace = Workspace(str(tmp_path / "link"))
    assert workspace.paths() == [str(tmp_path / "link/a.c")] == [workspace.canonical(tree["a.c"])]


@pytest.mark.parametrize("indexed", [False, True])
@pytest.mark.slow
def test_fifos_and_huge_files_are_skipped_with_a_reason(tree, indexed):
    tree.write({"huge.c": "int wanted;\n"})
    os.truncate(tree["huge.c"], MAX_FILE_BYTES + 1)
    for name in ("pipe.c", ".gitignore", ".xrefd.toml"):
        os.mkfifo(tree[name])
    workspace = tree.indexed() if indexed else tree.open()
    assert not workspace.files_with_word("wanted")
    too_large = {tree["huge.c"]: "larger than 32 MB"}
    assert workspace.skipped() == too_large | {tree["pipe.c"]: "not a regular file"}
    assert workspace.skipped_with_word("wanted") == too_large
    assert workspace.skipped_with_word("other") == {}
    assert workspace.text(tree["pipe.c"]) == b""


@pytest.mark.slow
def test_unreadable_files_and_folders_are_named_until_they_can_be_read(tree):
    tree.write(SAMPLE)
    os.chmod(tree["lib/pass.cpp"], 0)
    os.chmod(tree["inc"], 0)
    script = """
        Indexer(workspace).run()
        print([os.path.basename(path) for path in workspace.skipped_with_word("size")])
    """
    try:
        assert run_python(tree, script, obeying_permissions()) == "['inc', 'pass.cpp']"
    finally:
        os.chmod(tree["lib/pass.cpp"], 0o644)
        os.chmod(tree["inc"], 0o755)
    workspace = tree.open()
    assert tree.names(workspace.files_with_word("size")) == ["inc/block.h", "lib/pass.cpp"]
    assert not workspace.skipped()


def test_one_file_is_read_without_a_listing(tree, monkeypatch):
    tree.write(SAMPLE).index()
    workspace, path = tree.open(), tree["lib/pass.cpp"]  # finding the profile samples some folders
    scandir, scanned = os.scandir, []
    monkeypatch.setattr(os, "scandir", lambda path: scanned.append(path) or scandir(path))
    assert "grow" in workspace.facts(path).exports and workspace.includes(path)
    assert not [folder for folder in scanned if folder.startswith(tree.root)]
    assert workspace._view is None


def test_the_root_is_found_by_settings_then_vcs_then_markers(tree):
    start = tree.write(empty("a/b/gcc/tree.def", "a/b/gcc/x.c"))["a/b/gcc/x.c"]
    assert find_root(start) == tree["a/b"]
    tree.write(empty("a/.git"))
    assert find_root(start) == tree["a"]
    tree.write(empty(".xrefd.toml"))
    assert find_root(start) == tree.root


def test_the_home_folder_is_never_walked(tree, monkeypatch):
    monkeypatch.setenv("HOME", tree.root)
    tree.write(empty(".git/HEAD", "lone.c", "lone.h", "private/other.c"))
    assert find_project(tree["lone.c"]) is None
    assert tree.names(Workspace(find_root(tree["lone.c"])).paths()) == ["lone.c", "lone.h"]
    assert Workspace("/").shallow
