"""A result depends neither on what was asked before, nor on where the tree or the name lies."""

import re

import pytest

from marked import open_tree
from xrefd.features.project import Project
from xrefd.features.references import find_references
from xrefd.model.symbols import Certainty
from xrefd.workspace.workspace import Workspace

NODE = "struct Node { Node *next(); int size; };\nstruct Other { int size; Other *next(); };\n"


def chain(count, line, first, last):
    return first + "".join(line.format(n=n, m=n + 1) for n in range(count)) + last.format(n=count)


SOURCES = {
    "locals": chain(120, "auto v{m} = v{n}->next(); v{m}->size;\n", "void f(Node *v0) {\n", "}}"),
    "aliases": chain(
        300, "typedef T{n} T{m};\n", "typedef Node T0;", "int f(T{n} t) {{ t.size; }}"
    ),
    "calls": chain(300, "->next()", "int f(Node *n) { return n", "->size; }}"),
    "circles": """
        struct A; struct B;
        struct A : B::Inner { typedef Node Inner; }; struct B : A::Inner { typedef Other Inner; };
        auto ping(), pong();
        auto ping() { return pong() ? pong() : Node(); }
        auto pong() { return ping() ? ping() : Other(); }
        #define ONE (TWO ? TWO : Node())
        #define TWO (ONE ? ONE : Other())
        int f(A a, B b) { a.size, b.size, ping().size, pong().size, ONE.size, TWO.size; }
    """,
    "endless": """
        template <class T> struct Grow { typename Grow<T *>::type t; auto get() { return t; } };
        int f(Grow<Node> g, Grow<Node **> h) { return g.t.size + h.get().size + g.get().size; }
    """,
}


def meanings(root, offsets, *, alone=False):
    project, found = Project(Workspace(str(root))), {}
    for offset in offsets:
        project = Project(project.workspace) if alone else project
        meaning = project.semantics.meaning_at(f"{root}/main.cpp", offset)
        found[offset] = meaning and ([symbol.id for symbol in meaning.symbols], meaning.certainty)
    return found


@pytest.mark.parametrize("name", SOURCES)
def test_forward_backward_and_alone_are_the_same(tmp_path, name):
    open_tree(tmp_path, NODE + SOURCES[name])
    offsets = [word.start() for word in re.finditer(r"\w+", (tmp_path / "main.cpp").read_text())]
    forward = meanings(tmp_path, offsets)
    assert forward == meanings(tmp_path, offsets[::-1])
    some = offsets[:: len(offsets) // 60 + 1] + offsets[-1:]
    assert meanings(tmp_path, some, alone=True).items() <= forward.items()
    if name not in ("circles", "endless"):
        assert {found[1] for found in forward.values() if found} == {Certainty.BOUND}


def test_macros_that_all_name_each_other_take_little_work(tmp_path):
    names = [f"M{n}" for n in range(40)]
    lines = [f"#define {name} ({' ? 0 : '.join(names)})\n" for name in names]
    project, marks = open_tree(tmp_path, NODE + "".join(lines) + "int f() { return M0.«s:size»; }")
    assert project.semantics.meaning_at(*marks["s"][0][:2]).certainty is Certainty.UNDECIDED


COMPLETED_APART = """
--- h.h
struct A { int «asked:n»; }; struct B { int n; }; struct X {}; struct Y {};
struct Impl; Impl *get(); A *f(X *); B *f(Y *);
--- a.cpp
#include "h.h"
struct Impl : X {}; int a() { return f(get())->«row:n»; }
--- b.cpp
#include "h.h"
struct Impl : Y {}; int b() { return f(get())->«before:n»; }
"""
DECLARED_TWICE = """
--- a.h
int «asked:g»(int);
--- b.h
int «row:g»(int);
--- b.cpp
#include "b.h"
int b() { return «before:g»(1); }
--- c.cpp
#include "a.h"
template <class T> int c() { return T::«row:g»(1); }
"""


@pytest.mark.parametrize("tree", [COMPLETED_APART, DECLARED_TWICE], ids=["completed", "declared"])
def test_an_earlier_question_in_another_file_changes_no_answer(tmp_path, tree):
    def rows(project):
        symbol = project.semantics.symbols_at(*marks["asked"][0][:2])[0]
        return {(o.path, o.offset) for o in find_references(project, symbol).occurrences}

    project, marks = open_tree(tmp_path, tree)
    alone = rows(Project(Workspace(str(tmp_path))))
    assert alone >= {tuple(mark[:2]) for mark in marks["row"]}
    project.semantics.symbols_at(*marks["before"][0][:2])
    assert rows(project) == alone


IDS = """
--- src/a.cpp
#define «x:TEMP» 1
#undef TEMP
#define «x:TEMP» 2
#undef TEMP
struct { int «x:field»; } one;
struct { int «x:field»; } two;
template <class «x:T»> struct Box { int «x:held»; };
template <class «x:T»> struct Box<T *> { int «x:held»; };
static int «x:run»(int «x:n») { { int «x:i»; } int «x:i»;
    struct «x:Local» { int «x:part»; }; «x:end»: ; }
static int «x:run»(long «x:n») { int «x:i»; }
--- src/b.cpp
static int «x:run»(int «x:n») { int «x:i»; }
"""


def test_ids_hold_no_offset_and_no_root(tmp_path):
    def ids(root, fixture):
        project, marks = open_tree(root, fixture)
        return [project.semantics.symbols_at(*mark[:2])[0].id for mark in marks["x"]]

    plain = ids(tmp_path / "one", IDS)
    assert len(set(plain)) == len(plain)
    commented = IDS.replace(".cpp\n", ".cpp\n// A comment.\nint unrelated;\n").replace(
        "{ ", "{ /**/ "
    )
    assert ids(tmp_path / "elsewhere" / "two", commented) == plain
