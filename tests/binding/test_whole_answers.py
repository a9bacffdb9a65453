"""An answer is neither short nor padded, or else it says so."""

import pytest

from marked import check, indexed, open_tree
from xrefd.features.references import find_references
from xrefd.semantics import candidates


def answer_at(project, mark):
    return find_references(project, project.semantics.symbols_at(mark.path, mark.offset)[0])


def rows(answer):
    return [(row.path, row.offset, row.certainty) for row in answer.occurrences]


def expected(marks):
    return [(mark.path, mark.offset, mark.certainty) for mark in marks]


@pytest.fixture(params=["no index", "index"])
def tree(request, tmp_path):
    def opened(fixture, root=tmp_path):
        project, marks = open_tree(root, fixture)
        if request.param == "index":
            indexed(project)
        return project, marks

    return opened


def test_a_header_outside_the_tree_is_seen(tree, tmp_path):
    project, marks = tree(
        """
        --- .xrefd.toml
        include_folders = ["../proj-deps"]
        --- ../proj-deps/ext.h
        #include <bare>
        struct Ext { int count; };
        --- ../proj-deps/bare
        int «b:bare»;
        --- main.cpp
        #include "ext.h"
        struct Own { int count; };
        int f(Ext e) { return e.«c:count» + «b:bare»; }
        """,
        tmp_path / "proj",
    )
    for use, header in ((marks["c"][-1], "ext.h"), (marks["b"][-1], "bare")):
        answer = answer_at(project, use)
        assert answer.symbol.origins[0].path == str(tmp_path / "proj-deps" / header)
        assert [row.certainty.label for row in answer.occurrences] == ["bound", "bound"]


def test_a_declaration_after_a_string_with_slashes_is_seen(tree):
    project, marks = tree("""
        --- a.h
        const char *u = "http://x"; extern int «l:limit»;
        --- main.c
        #include "a.h"
        int f(void) { return «l:limit»; }
        """)
    assert rows(answer_at(project, marks["l"][-1])) == expected(marks["l"])


PROGRAMS = """
    --- lib/api.h
    int «f:twice»(int);
    --- lib/api.c
    #include "api.h"
    int «f:twice»(int n) { return 2 * n; }
    --- tests/declares.c
    extern int «f~:twice»(int);
    int main(void) { return «f~:twice»(1); }
    --- tests/lacks_a_header.c
    #include "built/all.h"
    int main(void) { return «f~:twice»(1); }
    --- tests/own.c
    int twice(int);
    int twice(int n) { return n + n; }
    --- tests/private.c
    static int twice(int);
"""


def test_a_test_program_may_use_a_function_without_its_header(tree):
    project, marks = tree(PROGRAMS)
    answer = answer_at(project, marks["f"][0])
    assert (rows(answer), answer.notes) == (expected(marks["f"]), [])
    from_the_test = answer_at(project, marks["f"][2])
    assert {row.path for row in from_the_test.occurrences} >= {m.path for m in marks["f"][:3]}


def test_too_many_such_programs_are_counted(tree, monkeypatch):
    monkeypatch.setattr(candidates, "_MOST_PROGRAMS_PARSED", 1)
    project, marks = tree(PROGRAMS)
    answer = answer_at(project, marks["f"][0])
    assert rows(answer) == expected(marks["f"][:2])
    assert answer.notes[0].startswith("4 test programs hold the word twice")


@pytest.mark.parametrize("include", ['"built/all.h"', "<built/all.h>", "ALL_H", '"prelude.h"'])
def test_a_class_may_come_through_an_include_that_only_a_build_resolves(tree, include):
    project, marks = tree(f"""
        --- block.h
        struct Block {{ int «w:weight»; }};
        Block *entry();
        --- prelude.h
        #include "built/all.h"
        --- far.cpp
        #include {include}
        int f() {{ return entry()->«w~:weight» + unknown().«w?:weight»; }}
        --- own.cpp
        #include {include}
        struct Own {{ int weight; }};
        int g(Own own) {{ return own.weight + unknown().weight; }}
        --- whole.cpp
        #include <sys/stat.h>
        int h() {{ return unknown().weight; }}
        """)
    assert rows(answer_at(project, marks["w"][0])) == expected(marks["w"])


def test_an_operator_is_not_mixed_with_others(tmp_path):
    project, marks = open_tree(
        tmp_path,
        """
        struct Position { bool «l:operator»<(const Position &) const;
            «d:Position»(); ~«x:Position»(); };
        void *make(Position a, Unknown b) {
            a.«l:operator»<(a), b.«l~:operator»<(b), b.operator<<(b), b.operator int();
            a.~«x:Position»(), b.Position;
            ::operator delete(0);
            return operator new(8);
        }
        """,
    )
    for label in "lx":
        answer = answer_at(project, marks[label][0])
        assert rows(answer) == expected(marks[label])
    for label in "dx":
        [note] = answer_at(project, marks[label][0]).notes
        assert note.startswith("some calls that do not spell")


def test_a_member_that_the_class_lacks_is_a_broken_use(tmp_path):
    project, marks = open_tree(
        tmp_path,
        """
        struct Base { int x; };
        struct Known : Base { int y; };
        struct Open : Missing { int y; };
        struct Listed { MEMBERS() };
        struct Other { int «z:z»; };
        int f(Known k, Open o, Listed l) { return k.«z?:z» + o.«z~:z» + l.«z~:z»; }
        """,
    )
    broken = marks["z"][1]
    note = "the use at main.cpp:6 is broken: Known has no member z"
    for _ in range(2):  # the second answer is a remembered one
        answer = answer_at(project, marks["z"][0])
        assert (rows(answer), answer.notes) == (expected(marks["z"]), [note])
    assert answer_at(project, broken).notes[0] == note
    assert (
        "this use is broken" in project.semantics.explain(broken.path, broken.offset).steps[-1].how
    )


def test_members_that_a_macro_declares_are_the_classs_own(tmp_path):
    check(
        tmp_path,
        """
        --- main.c
        #define Header int tag
        #define PAIR(low, high) low high
        struct Node { Header; union { struct { PAIR(int «l:left»;, int r;) }; int «b:both»; }; };
        struct Other { int «o:tag», «p:left»; struct Node nodes[2]; };
        int f(struct Node *n, struct Other *o) {
            return n->tag + o->«o:tag» + n->«l:left» + o->«p:left»
                + offsetof(struct Other, nodes[1].«b:both»);
        }
        """,
    )


def test_a_definition_outside_its_class_is_grouped_under_itself(tmp_path):
    check(
        tmp_path,
        """
        struct «r:Result» {};
        struct «p:Pass» {
            «r@Pass:Result» «f@Pass:run»(); static «r:Result» «g:last»; struct «i:Info»;
        };
        «r@run:Result» «p@run:Pass»::«f@run:run»() { return {}; }
        «r@last:Result» «p@last:Pass»::«g@last:last»;
        struct «p@Info:Pass»::«i@Info:Info» {};
        """,
    )


def test_a_qualified_name_does_not_mean_the_parameters_of_prototypes(tmp_path):
    project, _ = open_tree(
        tmp_path,
        """
        int width(int size);
        struct Box { Box(int size); void grow(int (*by)(int), int size); int size; };
        """,
    )
    assert [s.kind.label for s in project.semantics.symbols_named("Box::size")] == ["member"]
    assert [s.qualified_name for s in project.semantics.symbols_named("size")] == [
        *("Box::size", "width::size", "Box::Box::size", "Box::grow::size")
    ]


@pytest.mark.parametrize(
    ("declaration", "signature"),
    [
        (
            "void f(const S &s, S const *const p = nullptr) const;",
            "(const S &, S const *const) const",
        ),
        ("void f(std::vector<S>::iterator at, S &&moved);", "(std::vector<S>::iterator, S &&)"),
        ("void f(unsigned /* why */,\n  int (*call)(int), ...);", "(unsigned, int (*)(int), ...)"),
        ("template <class... T> void f(Box<1 == 2> = {}, T &&...rest);", "(Box<1 == 2>, T &&...)"),
        ("void f(void);", "()"),
        ("DECLARE(f, const S &)", "(const S &)"),
    ],
)
def test_a_signature_is_shown_as_written(tmp_path, declaration, signature):
    macro = "#define DECLARE(name, type) void name(type it);\n"
    project, marks = open_tree(
        tmp_path, f"{macro}struct S {{\n{declaration}\n}};\nauto p = &S::«f:f»;"
    )
    assert answer_at(project, marks["f"][0]).symbol.signature == signature


def test_a_namesake_does_not_hide_a_name_that_a_list_makes(tmp_path):
    project, _ = open_tree(
        tmp_path,
        """
        --- codes.def
        CODE(ROTATE) CODE(SHIFT)
        --- codes.h
        #define CODE(name) name,
        enum code {
        #include "codes.def"
        };
        namespace other { int SHIFT; }
        --- fold.cc
        #include "codes.h"
        int first = ROTATE + SHIFT;
        --- testsuite/own.c
        enum { ROTATE };
        """,
    )

    def homes(name):
        return sorted(
            s.origins[0].path.rpartition("/")[2] for s in project.semantics.symbols_named(name)
        )

    assert (homes("ROTATE"), homes("SHIFT")) == (["codes.def", "own.c"], ["codes.def", "codes.h"])


def test_a_name_that_the_parser_passes_over_is_undecided(tmp_path):
    check(
        tmp_path,
        """
        constexpr bool «f:f» = 1.f; /* not
        f */ struct S { explicit(«f?:f») S(int); };
        """,
    )


def test_specialisations_that_types_do_not_tell_apart_are_named(tmp_path):
    project, marks = open_tree(
        tmp_path,
        """
        template <class T, bool = sizeof(T) == 1> struct Store { void «noted:push»(); };
        template <class T> struct Store<T, true> { void «noted:push»(); };
        template <class T> struct Info { void «sure:hash»(); };
        template <class T> struct Info<T *> : Store<T, true> { void «sure:hash»(); };
        """,
    )
    for label, places in marks.items():
        for place in places:
            notes = answer_at(project, place).notes
            assert ["another specialisation" in note for note in notes] == [True] * (
                label == "noted"
            )
