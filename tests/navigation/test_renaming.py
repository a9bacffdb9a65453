"""Rename changes just the marked places, or refuses with its reason."""

import pytest

from marked import open_tree
from xrefd.features import rename as renaming
from xrefd.features.rename_places import refusal_for
from xrefd.model.errors import UserError
from xrefd.workspace import reading

RENAMED_TO_NEW = {
    "overrides, both ways and across": """
        struct A { virtual void «r:f»(); void f(int); };
        struct B : A { void «r:f»() override; };
        struct C : A { void «r:f»(); };
        struct D { virtual void «r:f»(); };
        struct E : C, D { void «r:f»(); };
        struct Apart { virtual void f(); };
        void B::«r:f»() {}
        void g(A *a, C *c, D *d, Apart *x) { a->«r:f»(); a->f(1); c->«r:f»(); d->«r:f»(); x->f(); }
    """,
    "a class with its constructors and destructor": """
        struct «r:S» { «r:S»(int); ~«r:S»(); };
        «r:S»::«r:S»(int) {}
        «r:S»::~«r:S»() {}
        «r:S» make() { return «r:S»(1); }
    """,
    "a member, in a macro's body but not at its calls": """
        struct S { int «r:m»; };
        extern S *current;
        #define M (current->«r:m»)
        int f() { return M; }  // m
    """,
    "a local, beside a namesake in another block": """
        void f() {
          for (int New = 0; New < 2; ++New) { }
          for (int «r:j» = 0; «r:j» < 2; ++«r:j») { }
          { int New; }
        }
    """,
    "a member, to the name of another class's": """
        --- s.h
        struct S { int «r:m»; };
        struct T { int New; };
        int New(int);
        --- s.cpp
        #include "s.h"
        int f(S s, T t) { return s.«r:m» + t.New + New(1) + s.«r:m»; }
    """,
    "a macro": """
        #define «r:LIMIT» 4
        #ifdef «r:LIMIT»
        int a[«r:LIMIT»];
        #endif
    """,
}

REFUSED = [
    ("no name here", "int a; // «r:note»"),
    ("no declaration", "void f() { «r:puts»(0); }"),
    ("not an identifier", "struct S { int «r:operator»+(int); };"),
    (
        r"1 use is only likely \(main.cpp:2\)",
        "struct S { int «r:m»; };\ntemplate <class T> int f(T t) { return t.m; }",
    ),
    (
        "1 use is undecided",
        "struct S { int «r:m»; }; struct U { int m; };\nint f(Unknown u) { return u.m; }",
    ),
    (
        "generated from main.cpp:2",
        "#define COUNTER(n) int n##_count;\nCOUNTER(loads)\nint f() { return «r:loads_count»; }",
    ),
    ("collide with the member S::New", "struct S { int «r:m»; int New; };"),
    ("shadow the member A::New", "struct A { int New; }; struct B : A { int «r:m»; };"),
    ("collide with the function New", "void «r:f»(); void New(int);"),
    ("collide with the local f::New", "void f() { int «r:a»; int New; }"),
    ("collide with the parameter f::New", "void f(int New) { if (1) { int «r:a»; } }"),
    ("collide with the local f::New", "void f() { for (int «r:a»;;) { int New; } }"),
    ("collide with the label", "void f() { { «r:a»: ; } { New: ; } }"),
    ("shadow the member S::New", "struct S { int New; void f() { int «r:a»; } };"),
    ("collide with the macro New", "#define New 1\nint «r:a»;"),
    ("shadow what main.cpp:2 names", "int New();\nint f() { int «r:a»; return New(); }"),
    ("would shadow it at main.cpp:2", "int «r:a»;\nint f(int New) { return a; }"),
    (
        "collide with the method B::New",
        "struct A { virtual void «r:f»(); }; struct B : A { void New(); };",
    ),
    (
        "also names",
        "namespace n { void «r:f»(); void f(int); }\nusing n::f;",
    ),
    (
        "collide with the macro New",
        '--- a.h\nextern int «r:a»;\n--- b.cpp\n#include "a.h"\n#define New 2\nint b = a;',
    ),
    (
        "collide with the function New|shadow",
        '--- a.h\nvoid «r:f»();\n--- b.cpp\n#include "a.h"\nvoid New() { f(); }',
    ),
]


def rename(project, path, offset, name):
    """As for a client that cannot be asked about doubtful uses."""
    found = renaming.rename(project, renaming.renamable_at(project, path, offset).symbol, name)
    if found.doubts:
        raise refusal_for(project, found)
    return found.places


@pytest.mark.parametrize("fixture", RENAMED_TO_NEW.values(), ids=list(RENAMED_TO_NEW))
def test_the_same_places_from_each_of_them(tmp_path, fixture):
    project, marks = open_tree(tmp_path, fixture)
    expected = [(mark.path, mark.offset) for mark in marks["r"]]
    for path, offset in expected:
        found = rename(project, path, offset, "New")
        assert [(place.path, place.offset) for place in found] == expected


@pytest.mark.parametrize(("reason", "fixture"), REFUSED, ids=[reason for reason, _ in REFUSED])
def test_refusals(tmp_path, reason, fixture):
    project, marks = open_tree(tmp_path, fixture + "\n")
    with pytest.raises(UserError, match=reason):
        rename(project, marks["r"][0].path, marks["r"][0].offset, "New")


@pytest.mark.parametrize("name", ["", "1a", "a b", "a::b", "class", "x\n"])
def test_the_new_name_must_be_one(tmp_path, name):
    project, marks = open_tree(tmp_path, "int «r:a»;")
    with pytest.raises(UserError, match=r"not an identifier|keyword"):
        rename(project, marks["r"][0].path, marks["r"][0].offset, name)


def test_a_skipped_file_that_holds_the_name_forbids_it(tmp_path):
    project, marks = open_tree(tmp_path, "--- a.h\nextern int «r:value»;\n")
    with (tmp_path / "huge.cpp").open("wb") as huge:
        huge.write(b"int b = value;\n")
        huge.truncate(reading.MAX_FILE_BYTES + 1)
    with pytest.raises(UserError, match=r"huge\.cpp may hold value"):
        rename(project, marks["r"][0].path, marks["r"][0].offset, "other")
