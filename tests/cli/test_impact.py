"""`impact` on diffs that git makes, and `refs` on a line or a header."""

import subprocess

import pytest

TREE = """
    --- ir.h
    struct Block {
      int size;
      int align;
      int end() const;
      virtual void dump(int depth);
      int twice() { return size * 2; }
    };
    enum Kind { Add, Sub };
    int grow(Block &block, int by);
    enum Token {
    #define TOKEN(name) tok_##name,
    #include "tokens.def"
    };
    --- tokens.def
    TOKEN(comma)
    TOKEN(colon)
    --- ir.cpp
    #include "ir.h"
    int Block::end() const { return size + align; }
    struct Loop : Block { void dump(int depth) override; };
    int pass(Block &b) { return grow(b, 1) + b.end() + tok_comma; }
    int outer(Block &b) { return b.twice() + Sub; }
    int entry(Block &b) { return outer(b); }
    --- tests/ir_test.cpp
    #include "../ir.h"
    int entry(Block &);
    int outer(Block &);
    void test_twice(Block &b) { b.twice(); }
    --- Toy.td
    class Reg<int n> { int Number = n; }
    def R0 : Reg<0>;
    def R1 : Reg<1>;
    def Pair { list<Reg> Regs = [R0, R1]; }
"""


def git(xrefd, *arguments):
    command = ["git", "-c", "user.name=x", "-c", "user.email=x@example.com", *arguments]
    return subprocess.run(command, cwd=xrefd.root, capture_output=True, check=True).stdout


@pytest.fixture
def tree(xrefd):
    xrefd.write(TREE)
    git(xrefd, "init")
    git(xrefd, "add", "-A")
    git(xrefd, "commit", "-m", "start")
    return xrefd


def edit(xrefd, name, old, new):
    path = xrefd.root / name
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def impact(xrefd, *options, diff=None):
    git(xrefd, "add", "-A")
    (path := xrefd.root.parent / "change.diff").write_bytes(diff or git(xrefd, "diff", "HEAD"))
    return xrefd("impact", path, *options)


def summary(xrefd):
    return {
        each["symbol"]["qualifiedName"]: (
            each["part"] or each["change"],
            [(row["path"], row["line"], row["why"]) for row in each["broken"]],
            [(f["path"], group["name"]) for f in each["files"] for group in f["groups"]],
        )
        for each in impact(xrefd, "-f", "json").json["symbols"]
    }


COUNT, TYPE = "passes the wrong number of arguments", "passes an argument of the wrong type"
BREAKS = [
    ("  int align;\n", "", "Block::align", "removed", [(2, "no longer binds")]),
    ("int by)", "int by, int most)", "grow", "signature", [(4, COUNT)]),
    ("Block &block", "Block *block", "grow", "signature", [(4, TYPE)]),
    ("int end()", "long end()", "Block::end", "signature", [(2, "does not match its declaration")]),
    ("(int depth)", "(long depth)", "Block::dump", "signature", [(3, "no longer overrides it")]),
    ("Add, Sub", "Add", "Sub", "removed", [(5, "no longer binds")]),
]


@pytest.mark.parametrize(("old", "new", "name", "what", "lines"), BREAKS)
def test_what_a_change_breaks(tree, old, new, name, what, lines):
    edit(tree, "ir.h", old, new)
    found = summary(tree)
    assert list(found) == [name]
    assert found[name][:2] == (what, [("ir.cpp", *line) for line in lines])


def test_lines_are_those_of_the_tree_and_uses_in_the_diff_are_left_out(tree):
    edit(tree, "ir.h", "int size;", "int bytes;")
    edit(tree, "ir.h", "size * 2", "bytes * 2")
    edit(tree, "ir.cpp", '#include "ir.h"\n', '#include "ir.h"\n\n// Moved.\n')
    assert summary(tree) == {
        "Block::size": ("removed", [("ir.cpp", 4, "no longer binds")], []),
        "Block::twice": ("body", [], [("ir.cpp", "outer"), ("tests/ir_test.cpp", "test_twice")]),
        "Block::bytes": ("added", [], []),
    }


def test_lists_and_tablegen(tree):
    edit(tree, "tokens.def", "TOKEN(comma)\n", "")
    edit(tree, "Toy.td", "def R0 : Reg<0>;\n", "")
    edit(tree, "Toy.td", "Reg<1>", "Reg<2>")
    assert summary(tree) == {
        "R0": ("removed", [("Toy.td", 3, "no longer binds")], []),
        "tok_comma": ("removed", [("ir.cpp", 4, "no longer binds")], []),
        "R1": ("declaration", [], [("Toy.td", "Pair")]),
    }


def test_tests_that_reach_the_change(tree):
    edit(tree, "tests/ir_test.cpp", "b.twice();", "entry(b);")
    git(tree, "commit", "-am", "indirect")
    edit(tree, "ir.h", "size * 2", "size + size")
    [test] = impact(tree, "-f", "json").json["tests"]
    assert (test["name"], test["through"]) == ("test_twice", ["entry", "outer", "Block::twice"])
    near = impact(tree, "-f", "json", "-d", 2).json
    assert not near["tests"] and "stopped 2 calls away" in near["notes"][0]


def test_comments_layout_and_moves_change_nothing(tree):
    edit(tree, "ir.h", "int twice() { return", "// Doubles.\n  int twice() {\n    return")
    git(tree, "mv", "ir.cpp", "código.cpp")
    (tree.root / "notes.txt").write_text("new\n")
    ran = impact(tree)
    assert ran.code == 1 and "notes.txt" in ran.err


def test_reordered_fields_change_their_class(tree):
    edit(tree, "ir.h", "  int size;\n  int align;", "  int align;\n  int size;")
    assert list(summary(tree)) == ["Block"]


def test_a_deleted_file(tree):
    (tree.root / "tokens.def").unlink()
    assert summary(tree)["tok_comma"][1] == [("ir.cpp", 4, "no longer binds")]


def test_files_as_people_save_them(tree):
    header = tree.root / "ir.h"
    saved = ("// größe\f\n" + header.read_text()).rstrip().replace("\n", "\r\n")
    header.write_bytes(saved.encode("latin-1"))
    git(tree, "commit", "-am", "saved")
    edit(tree, "ir.h", "  int align;\r\n", "")
    edit(tree, "ir.h", '"tokens.def"', '"tokens.def" ')
    assert summary(tree) == {"Block::align": ("removed", [("ir.cpp", 2, "no longer binds")], [])}


def test_a_diff_that_is_wrong_names_the_file_and_the_hunk(tree):
    edit(tree, "ir.h", "int align", "int alignment")
    edit(tree, "ir.h", '"tokens.def"', '"tokens.def" // all')
    diff = git(tree, "diff", "-U1")
    for wrong, told in (
        (diff.replace(b"// all", b"// some"), "ir.h lacks the new text of hunk 2"),
        (diff.rpartition(b" };")[0], "malformed in b/ir.h, hunk 2"),
        (diff.replace(b"ir.h", b"gone.h"), "there is no b/gone.h"),
        (diff.replace(b"@@ -11", b"@@ x11"), "malformed in b/ir.h"),
        (b"hello\n", "not a unified diff"),
    ):
        ran = impact(tree, diff=wrong)
        assert ran.code == 2 and told in ran.err, ran.err
    git(tree, "reset", "--hard")
    assert "hunk 1" in impact(tree, diff=diff).err


def test_refs_takes_what_a_line_declares_or_a_header(tree):
    def titles(target):
        return [result["title"] for result in tree("refs", target, "-f", "json").json["results"]]

    assert titles("ir.h:9") == ["function grow(Block &, int)"]
    assert titles("ir.cpp:2") == ["method Block::end() const"]
    assert titles("tokens.def:1") == ["enumerator tok_comma"]
    assert titles("Toy.td:2") == ["record R0"]
    assert "declares nothing" in tree("refs", "ir.h:7").err
    assert tree("refs", "ir.h", "-f", "vimgrep").places == ["ir.cpp:1:11", "tests/ir_test.cpp:1:11"]
