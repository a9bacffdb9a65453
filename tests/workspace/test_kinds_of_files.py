"""Which files count, by their suffix or because a source includes them."""

import pytest

from xrefd.features.project import Project
from xrefd.features.references import find_references
from xrefd.workspace import view

HEADER = "int norm(int);\n"
INCLUDED = {
    "a.h": HEADER,
    "main.cpp": '#include "a.h"\n#include <Eigen/Core>\n#include <list>\n#include "../x/t.tbl"\n',
    "Eigen/Core": '#include "deep.body"\nint one() { return norm(1); }\n',
    "Eigen/deep.body": "int two() { return norm(2); }\n",
    "x/t.tbl": "int three() { return norm(3); }\n",
    "other/Core": "int other() { return norm(4); }\n",
    "tools/list": "norm(5);\n",
    "made/x/t.tbl": "int made() { return norm(6); }\n",
    ".gitignore": "made/",
    "README.md": '#include "notes.txt"\n',
    "notes.txt": "norm(7);\n",
}


def users(tree, workspace, start="a.h"):
    """Asked again if the tree turned out to be another, as the server and the commands do."""
    project, generation = Project(workspace), None
    while generation != workspace.generation:
        generation, text = workspace.generation, workspace.text(tree[start])
        [symbol] = project.semantics.symbols_at(tree[start], text.index(b"norm"))
        found = find_references(project, symbol).occurrences
    return tree.names(each.path for each in found)


def test_the_suffixes_that_compilers_take_are_read(tree):
    suffixes = ["M", "c++m", "ccm", "cppm", "cu", "cxxm", "hip", "ixx", "m", "mm", "tpp", "txx"]
    user = '#include "a.h"\nstatic int f() { return norm(1); }\n'
    tree.write({"a.h": HEADER, "matlab.m": "y = 1;\nnorm(y);\n"})
    tree.write({f"u.{suffix}": user for suffix in suffixes})
    assert users(tree, tree.open()) == ["a.h", *(f"u.{suffix}" for suffix in suffixes)]


def test_a_standard_librarys_headers_are_read(tree):
    names = ["include/ChangeLog", "include/__config", "lib/include/std/vector", "tools/list"]
    assert tree.write(dict.fromkeys(names, "")).listed() == names[1:3]


@pytest.fixture(params=["no index", "no index of a large tree", "ready", "done"])
def opened(request, tree, monkeypatch, settled):
    def open_tree(files):
        tree.write(files)
        if request.param.endswith("large tree"):
            monkeypatch.setattr(view, "_MOST_FILES_TO_SURVEY", 0)
        elif request.param != "no index":
            tree.index(quick=request.param == "ready")
        return tree.open()

    return open_tree


def test_a_file_of_any_name_counts_while_a_source_includes_it(tree, opened):
    workspace = opened(INCLUDED)
    assert users(tree, workspace) == ["Eigen/Core", "Eigen/deep.body", "a.h", "x/t.tbl"]
    assert not workspace.view().has_index() or not workspace.view().loose
    workspace.set_buffer(tree["main.cpp"], b'#include "other/Core"\n#include "x/t.tbl"\n')
    assert users(tree, workspace) == ["a.h", "other/Core", "x/t.tbl"]


def test_a_use_at_the_end_of_a_chain_of_such_files_is_found(tree, opened):
    files = {"a.h": HEADER, "u.c": '#include "a.h"\n#include "one"\n', "one": '#include "two"\n'}
    workspace = opened(files | {"two": "int f() { return norm(1); }\n"})
    assert tree.names(workspace.files_with_word("norm")) == ["a.h", "two"]


def test_a_declaration_in_such_a_file_is_found(tree, opened):
    user = '#include "all.h"\nint f(struct S *s) { return s->norm; }\n'
    files = {"s.decl": "struct S { int norm; };\n", "all.h": '#include "s.decl"\n', "u.c": user}
    assert users(tree, opened(files), "u.c") == ["s.decl", "u.c"]
