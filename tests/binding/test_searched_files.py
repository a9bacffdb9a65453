"""A search skips files that cannot use a member, and must lose nothing by it."""

import gc
from textwrap import dedent

import pytest

from marked import db_of, open_tree, write_tree
from xrefd.cpp.binding import db
from xrefd.cpp.binding.entities import File
from xrefd.features.references import find_references
from xrefd.model.symbols import Certainty
from xrefd.workspace.indexer import Indexer

TREE = """
    --- core/block.h
    struct Block { int «s:size»; };
    --- core/util.h
    #include "block.h"
    Block *entry();
    --- core/leaning.h
    inline int first() { return entry()->«s:size»; }
    --- core/generic.h
    template <class T> int measure(T *any) { return any->«s?:size»; }
    --- core/pass.cpp
    #include "util.h"
    #include "other/box.h"
    #include "generic.h"
    #include "leaning.h"
    #include "part.inc"
    int grow() { return entry()->«s:size»; }
    --- core/part.inc
    int shrink() { return entry()->«s:size»; }
    --- lost.cpp
    #include <generated/all.h>
    int lost(Block *block) { return block->«s:size»; }
    --- other/box.h
    struct Box { int size; };
    --- other/util.h
    template <class T> int weigh(T *any) { return any->size; }
    --- other/main.cpp
    #include "util.h"
    #include "box.h"
    int main(Box box) { return box.size + unknown()->size; }
    --- test/alone.cpp
    struct Block { int «t:size»; };
    int alone(Block block) { return block.«t:size»; }
"""


def rows(project, mark):
    symbol = project.semantics.symbols_at(mark.path, mark.offset)[0]
    return [
        (row.path, row.offset, row.certainty is Certainty.UNDECIDED)
        for row in find_references(project, symbol).occurrences
    ]


def expected(marks):
    return [(mark.path, mark.offset, mark.certainty is Certainty.UNDECIDED) for mark in marks]


@pytest.mark.parametrize("stage", ["none", "ready", "done", "warm", "starved"])
def test_every_stage_gives_the_same_rows(tmp_path, monkeypatch, stage):
    project, marks = open_tree(tmp_path, TREE)
    if stage != "none":
        Indexer(project.workspace).run(quick=stage == "ready")
    if stage == "warm":
        project.workspace.set_buffer(
            path := str(tmp_path / "lost.cpp"), project.workspace.text(path)
        )
        assert sum(1 for _ in project.semantics.warming_steps())
    if stage == "starved":
        for budget in ("_BUDGET", "_SOURCES_KEPT"):
            monkeypatch.setattr(db, budget, 0)
    for _ in range(2):  # the second answer comes from what the first has kept
        assert rows(project, marks["s"][0]) == expected(marks["s"])
        assert rows(project, marks["t"][0]) == expected(marks["t"])


def test_a_long_search_keeps_few_of_the_files_that_it_has_passed(tmp_path, monkeypatch):
    header = "--- box.h\ntemplate <class T> struct Box { int size; };\n"
    source = '--- {0}.cpp\n#include "box.h"\nstruct Own{0}; int f(Box<Own{0}> b) {{ b.size; }}\n'
    project, _ = open_tree(tmp_path, header + "".join(map(source.format, range(100))))
    ten_files = 10 * project.workspace.facts(str(tmp_path / "0.cpp")).weight
    monkeypatch.setattr(db, "_LINGERING_BUDGET", ten_files)
    monkeypatch.setattr(db, "_SOURCES_KEPT", 2)
    kept = []

    def count_kept(found, done, total):
        if done % 17 == 0:
            gc.collect()
            paths = [each.path for each in gc.get_objects() if type(each) is File]
            kept.append(sum(path.startswith(str(tmp_path)) for path in paths))

    (symbol,) = project.semantics.symbols_named("Box::size")
    assert len(find_references(project, symbol, on_file=count_kept).occurrences) == 101
    assert 0 < max(kept) < 20


def test_a_struct_and_its_typedef_name_each_other(tmp_path):
    project, _ = open_tree(tmp_path, "typedef struct node { int n; } node;")
    one, other = project.semantics.symbols_named("node")
    for symbol, namesake in ((one, other), (other, one)):
        related = find_references(project, symbol).related
        assert [(each.relation, each.symbol) for each in related] == [("namesake", namesake)]


def test_a_build_folder_in_the_tree_changes_nothing(tmp_path):
    marks = write_tree(
        tmp_path,
        """
        --- CMakeLists.txt
        project(toy)
        --- CMakeCache.txt
        a build among the sources
        --- llvm/IR/Attributes.td
        class Attr; def «a:ByVal» : Attr;
        --- main.cpp
        namespace llvm { struct Attribute { enum Kind {
        #include "llvm/IR/Attributes.inc"
        }; }; }
        int kind = llvm::Attribute::«a:ByVal»;
        --- out/CMakeCache.txt
        a build of its own
        --- out/llvm/IR/Attributes.inc
        ByVal,
        --- objdir/config.status
        another
        --- objdir/copy.cpp
        int copy = llvm::Attribute::ByVal;
        """,
    )
    project, _ = open_tree(tmp_path, "")
    record, use = marks["a"]
    symbol = project.semantics.symbols_at(use.path, use.offset)[0]
    assert [place.path for place in project.semantics.definitions_of(symbol)] == [record.path]
    assert rows(project, use) == expected(marks["a"])


def test_a_local_needs_no_other_file_though_a_member_shares_its_name(tmp_path, monkeypatch):
    source = '#include "block.h"\nint f(Block *b) { int «v:size» = b->size; return «v:size»; }'
    project, marks = open_tree(tmp_path, source)
    monkeypatch.setattr(project.workspace, "view", lambda: pytest.fail("the tree was listed"))
    assert rows(project, marks["v"][0]) == expected(marks["v"])


def test_with_no_index_headers_far_from_the_class_are_not_all_parsed(tmp_path):
    far = "".join(f"--- far/{n}.h\nvoid f{n}(Lost *it) {{ it->size; }}\n" for n in range(60))
    project, marks = open_tree(tmp_path, dedent(TREE) + far)
    assert rows(project, marks["s"][0]) == expected(marks["s"])
    assert sum("/far/" in path for path in db_of(project).files) < 20
