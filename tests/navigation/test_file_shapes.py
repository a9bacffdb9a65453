"""Outlines, folds, selections and links."""

import os

from marked import open_tree
from xrefd.features.links import counterpart, include_links
from xrefd.features.outline import outline
from xrefd.features.regions import folds, selections


def sketch(items):
    return [
        (i.name + i.detail, sketch(i.children)) if i.children else i.name + i.detail for i in items
    ]


def test_an_outline_nests_and_leaves_out_what_is_local(tmp_path):
    project, _ = open_tree(
        tmp_path,
        """
        namespace n { namespace {
        #define M(a, b) a
        class Forward;
        template <class T> struct S {
          friend void stranger();
          enum { A, B };
          int operator()(int  x,
                         int y) const;
        };
        } }
        void n::S<int>::run(int p) { struct Local { int m; }; int local; }
        """,
    )
    members = [("(anonymous enum)", ["A", "B"]), "operator()(int x, int y) const"]
    assert sketch(outline(project, str(tmp_path / "main.cpp"))) == [
        ("n", [("(anonymous namespace)", ["M(a, b)", ("S", members)])]),
        "n::S::run(int p)",
    ]


def test_folds(tmp_path):
    project, _ = open_tree(
        tmp_path,
        """
        #include "a.h"
        #include "b.h"
        /* one {

           two */
        void f() {
        #if A
          if (a) {
        #else
          if (b) {
        #endif
            g("}",
              2);
          }
        }
        """,
    )
    path = str(tmp_path / "main.cpp")
    text = project.workspace.text(path)
    assert [
        (text.count(b"\n", 0, start), text.count(b"\n", 0, end), kind)
        for start, end, kind in folds(project, path)
    ] == [
        (0, 1, "imports"),
        (2, 4, "comment"),
        (5, 14, "brackets"),
        (6, 7, "region"),
        (8, 9, "region"),
        (9, 13, "brackets"),
        (11, 12, "brackets"),
    ]


def test_a_selection_grows_by_syntax(tmp_path):
    project, marks = open_tree(tmp_path, "int z;\nvoid f() { if (z) { } g(1, «at:z» + 2); h(); }\n")
    path, offset = marks["at"][0][:2]
    text = project.workspace.text(path).decode()
    [chain] = selections(project, path, [offset])
    assert [text[start:end] for start, end in chain] == [
        "z",
        "z + 2",
        "1, z + 2",
        "(1, z + 2)",
        "g(1, z + 2)",
        "g(1, z + 2);",
        "if (z) { } g(1, z + 2); h();",
        "{ if (z) { } g(1, z + 2); h(); }",
        "void f() { if (z) { } g(1, z + 2); h(); }",
        text.strip(),
        text,
    ]


def test_links_and_counterparts_across_folders(tmp_path):
    project, _ = open_tree(
        tmp_path,
        """
        --- include/ir/Value.h
        --- include/other/Value.h
        --- include/Alone.h
        --- lib/ir/Value.cpp
        #include "ir/Value.h"
        #include <missing.h>
        --- tools/Alone.cpp
        """,
    )
    header, source = str(tmp_path / "include/ir/Value.h"), str(tmp_path / "lib/ir/Value.cpp")
    assert [link.targets for link in include_links(project, source)] == [[header]]
    assert (counterpart(project, source), counterpart(project, header)) == (header, source)
    assert counterpart(project, os.path.join(tmp_path, "include/Alone.h")) is None
