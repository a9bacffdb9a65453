"""The listing, with git itself as the judge."""

import os
import random
import shutil

import pytest
from scratch_trees import Tree

from xrefd.workspace.workspace import Workspace

pytestmark = pytest.mark.usefixtures("home")

FOLDERS = ("", "a/", "a/b/", "a/b/a/", "build/", "sub/", "sub/a/", "é 1/")
NAMES = ("a.c", "B.h", "x1.inc", "é.c", os.fsdecode(b"\xff.c"), "#[a].c", "!\n.h")
FILES = [folder + name for folder in FOLDERS for name in NAMES]
GLOBS = [
    *b"a b build sub * ** *** *.c *.inc ?.c ??.c a.c A.C b.h *.[ch] [a-b]* [!a]* [^x]*.h".split(),
    *rb"x[[:digit:]].inc [[:upper:]].h [[:nope:]].c [a \#* #* \!* *\[a].c a\ []a].c".split(),
    *("é*".encode(), "é\\ 1".encode(), b"\xff.c", b"*[[:space:]]*"),
]


def by_git(tree, at=""):
    tracked = tree.git("ls-files", "-z", "--recurse-submodules", at=at)
    others = tree.git("ls-files", "-z", "--others", "--exclude-standard", at=at)
    found = set()
    for name in filter(None, (tracked + others).split("\0")):
        if name.endswith("/"):  # git names a nested repository, and does not enter it
            found.update(name + inner for inner in by_git(tree, os.path.join(at, name)))
        elif name.endswith((".c", ".h", ".inc")):
            found.add(name)
    return sorted(found)


def random_rules(chance):
    lines = []
    for _ in range(chance.randrange(5)):
        parts = chance.choices([b"a", b"b", b"sub", b"*", b"**"], k=chance.choice([0, 0, 1, 2]))
        start = chance.choice([b"", b"", b"!"]) + chance.choice([b"", b"", b"/"])
        end = chance.choice([b"", b"", b"/"]) + chance.choice([b"", b"", b"  ", b"\r", b"\t"])
        lines.append(start + b"/".join([*parts, chance.choice(GLOBS)]) + end)
    return chance.choice([b"", b"\xef\xbb\xbf"]) + b"\n".join(lines)


@pytest.fixture
def repository(tree):
    tree.write(dict.fromkeys(FILES, "")).git("init")
    return tree


@pytest.mark.parametrize("seed", range(int(os.environ.get("XREFD_TEST_SEEDS", "2"))))
@pytest.mark.slow
def test_random_rules_list_what_git_lists(repository, home, seed, request):
    tree, chance = repository, random.Random(seed)
    if seed % 2:
        request.getfixturevalue("settled")
    tree.git("init", at="sub")
    rule_files = [tree[folder + ".gitignore"] for folder in ("", "", "a/", "a/b/", "sub/")]
    rule_files += [tree[".git/info/exclude"], home[".config/git/ignore"]]
    running, sizes = tree.open(), set()
    for _ in range(40):
        changed = chance.choice(rule_files)
        tree.write({changed: random_rules(chance)})
        running.refresh([changed])
        if chance.random() < 0.3:
            name = chance.choice([name for name in FILES if not name.startswith("sub/")])
            tree.git("update-index", "--add", name)
            running.refresh([tree[".git/index"]])
        expected = by_git(tree)
        assert tree.listed() == expected
        assert tree.names(running.paths()) == expected
        sizes.add(len(expected))
    assert len(sizes) > 5


@pytest.mark.parametrize(
    "rules", ["a/**/", "a/**", "x[[:digit:]].inc", "*\n!*/\n!*.h", "a/*\n!a/*.c", "a\n!a/a.c"]
)
def test_rules_that_are_often_misread(repository, rules):
    repository.write({".gitignore": rules})
    assert repository.listed() == by_git(repository) != sorted(FILES)


def test_a_submodule_has_its_own_rules_even_where_it_is_ignored(tree, tmp_path):
    library = Tree(tmp_path / "library").write({"t.inc": "", "t.c": "", ".gitignore": "new.c"})
    for command in (["init"], ["add", "."], ["commit", "-m", "m"]):
        library.git(*command)
    tree.write({".gitignore": "*.inc\n/deps/", "a.inc": "", "deps/x.c": ""}).git("init")
    tree.git("submodule", "add", "--force", library.root, "deps/l")
    tree.write({"deps/l/new.c": ""})
    assert tree.listed() == by_git(tree) == ["deps/l/t.c", "deps/l/t.inc"]
    assert "deps/l/new.inc" in tree.write({"deps/l/new.inc": ""}).listed()


def test_a_linked_worktree_shares_info_exclude_and_has_its_own_index(tree, tmp_path):
    tree.git("init")
    tree.git("commit", "--allow-empty", "-m", "m")
    tree.write({".git/info/exclude": "*.h"}).git("worktree", "add", str(tmp_path / "linked"))
    linked = Tree(tmp_path / "linked").write({"a.c": "", "a.h": "", "b.h": ""})
    linked.git("add", "--force", "b.h")
    assert linked.listed() == by_git(linked) == ["a.c", "b.h"]


def test_a_stored_listing_follows_the_settings_of_git(repository, home, settled):
    tree, seen = repository, []
    home.write({".config/git/ignore": "*.h", "mine": "b.H\n*.c"})
    tree.index(quick=True)
    for command in (
        ["status"],
        ["config", "--global", "core.excludesFile", "~/mine"],
        ["config", "core.ignoreCase", "true"],
        ["add", "--force", "a/a.c"],
    ):
        tree.git(*command)
        assert tree.listed() == by_git(tree) not in seen
        seen.append(tree.listed())


def test_a_root_below_the_top_has_the_rules_above_it(repository, tmp_path):
    tree = repository.write({".gitignore": "/a/b/*.c\n*.inc", "a/.gitignore": "b/a/"})
    tree.git("add", "--force", "a/b/a/B.h")
    os.symlink(tree["a/b"], tmp_path / "link")
    expected = ["!\n.h", "B.h", "a/B.h"]
    assert Tree(tree.folder / "a/b").listed() == by_git(tree, "a/b") == expected
    assert Tree(tmp_path / "link").listed() == expected


def test_a_root_that_is_ignored_is_read_all_the_same(repository):
    repository.write({".gitignore": "/build/\n*.inc"})
    assert Tree(repository.folder / "build").listed() == sorted(NAMES)


@pytest.mark.parametrize("form", ["--index-version=2", "--index-version=4", "--split-index"])
def test_tracked_files_count_in_ignored_and_build_folders(tree, form):
    tree.write(dict.fromkeys(["gen/a/in.c", "gen/a/out.c", "gen-2/out.c", "b/in.c", "b/out.c"], ""))
    tree.write({".gitignore": "gen*", "b/CMakeCache.txt": ""}).git("init")
    tree.git("update-index", form, "--add", "gen/a/in.c", "b/in.c")
    assert tree.listed() == ["b/in.c", "gen/a/in.c"]
    assert tree.write({".xrefd.toml": 'exclude = ["gen/"]'}).listed() == ["b/in.c"]


def test_a_repository_that_comes_or_goes_changes_the_rules(tree, settled):
    workspace = tree.write({".gitignore": "*.inc", "l/deep/a.inc": ""}).open()
    assert not workspace.paths()
    tree.git("init", at="l")
    workspace.refresh([tree["l/.git"]])
    assert tree.names(workspace.paths()) == ["l/deep/a.inc"]
    shutil.rmtree(tree["l/.git"])
    workspace.refresh([tree["l/.git"]])
    assert not workspace.paths()


def test_no_program_that_the_checkout_names_is_run(tree, tmp_path):
    """A sparse index of a partial clone makes git fetch, and any index makes it ask the monitor."""
    tree.write({"in/a.c": "", "out/b.c": "", ".gitignore": "*.c"}).git("init")
    tree.git("add", "--force", ".")
    tree.git("commit", "-m", "m")
    tree.git("sparse-checkout", "set", "--cone", "--sparse-index", "in")
    assert tree.listed() == ["in/a.c"]
    lost = tree.git("rev-parse", "HEAD:out").strip()
    os.remove(tree[f".git/objects/{lost[:2]}/{lost[2:]}"])
    for key, value in {
        "core.fsmonitor": f"touch {tmp_path}/ran-monitor; false",
        "remote.origin.uploadpack": f"touch {tmp_path}/ran-fetch; false",
        "remote.origin.url": tree.root,
        "remote.origin.promisor": "true",
    }.items():
        tree.git("config", key, value)
    workspace = tree.open()
    assert tree["in/a.c"] in (*workspace.paths(), *workspace.skipped())
    assert not list(tmp_path.glob("ran-*"))


def test_without_git_an_answer_names_what_may_be_tracked(tree, monkeypatch):
    tree.write({"a.c": "int kept;", "b.c": "", ".gitignore": "*.c"}).git("init")
    tree.git("add", "--force", "a.c")
    monkeypatch.setenv("PATH", "")
    workspace = Workspace(tree.root)
    assert not workspace.paths()
    [(path, why)] = workspace.skipped_with_word("kept").items()
    assert path == tree["a.c"] and "git cannot be run" in why
