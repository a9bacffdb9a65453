"""Work grows no faster than the input. It is counted in calls, which no machine's speed changes."""

import sys
from functools import partial

import pytest

from marked import check, db_of, open_tree
from xrefd.features.references import find_references
from xrefd.model.errors import Cancelled
from xrefd.model.symbols import Certainty

pytestmark = pytest.mark.slow


def each(count, line):
    return "".join(line.format(n=n, m=n + 1) + "\n" for n in range(count))


def overloads(count, argument="T{n} t"):
    declared = each(count, "struct T{m} {{}}; struct D{m} : T{m} {{}}; void f(const T{m} &);")
    calls = each(count, f"void g{{n}}({argument}) {{{{ f(t); }}}}")
    return f"struct T0 {{}}; struct D0 : T0 {{}}; void «x:f»(const T0 &);\n{declared}{calls}", 2


def defined_overloads(count):
    header = "struct T0 {}; void «x:f»(T0);\n" + each(count, "struct T{m} {{}}; void f(T{m});")
    source = each(count, "void f(T{n} t) {{ f(t); }}")
    return f'--- a.h\n{header}--- a.cpp\n#include "a.h"\n{source}', 3


def overloaded_methods(count):
    methods = "void «x:f»(T0 *);\n" + each(count, "void f(T{m} *);")
    bodies = each(count, "void V::f(T{n} *t) {{ f(t); this->f(t); }}")
    return f"{each(count + 1, 'struct T{n} {{}};')}struct V {{ {methods} }};\n{bodies}", 4


def chain(count):
    heirs = each(count, "struct C{m} : C{n} {{ int g() {{ return size; }} }};")
    return "struct C0 { int «x:size»; };\n" + heirs, count + 1


def counted_answer(root, fixture):
    project, marks = open_tree(root, fixture)
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        answer = find_references(project, project.semantics.symbols_at(*marks["x"][0][:2])[0])
    finally:
        sys.setprofile(None)
    return answer, calls


@pytest.mark.parametrize(
    "shape",
    [
        overloads,
        partial(overloads, argument="D{n} t"),
        defined_overloads,
        overloaded_methods,
        chain,
    ],
    ids=["overloads", "heirs as arguments", "defined overloads", "methods", "chain"],
)
def test_eight_times_the_input_takes_about_eight_times_the_work(tmp_path, shape):
    work = []
    for count in (20, 40, 320):  # the first loads what every query needs
        fixture, uses = shape(count)
        answer, calls = counted_answer(tmp_path / str(count), fixture)
        assert [row.certainty for row in answer.occurrences] == [Certainty.BOUND] * uses
        work.append(calls)
    assert work[2] < 10 * work[1]


def test_an_override_is_found_at_any_depth(tmp_path):
    heirs = each(500, "struct C{m} : C{n} {{ void run(); }};")
    answer, _ = counted_answer(tmp_path, "struct C0 { virtual void «x:run»(); };\n" + heirs)
    assert [related.relation for related in answer.related] == ["override"] * 500


def test_a_class_that_derives_from_itself_without_end_is_not_taken_for_complete(tmp_path):
    check(
        tmp_path,
        """
        struct Other { int «s:size»; };
        template <class T> struct Endless : Endless<T *> {};
        struct Heir : Endless<int> {};
        int f(Heir heir) { return heir.«s~:size»; }
        """,
    )


def test_among_many_overloads_the_rules_are_the_same(tmp_path):
    check(
        tmp_path,
        each(20, "struct T{n} {{}}; void f(T{n});")
        + """
        struct Made { Made(T0, int); Made(const char *); };
        struct Heir : T1 {};
        namespace far { struct Arg : T2 {}; void «adl:f»(Arg); }
        void «made:f»(Made), «int:f»(int), «ptr:f»(Heir *);
        void early(Heir heir, far::Arg arg) {
            «made:f»("text"), «int:f»('c'), «ptr:f»(&heir), «ptr:f»(nullptr), «adl:f»(arg);
            «int:f»(1L);
        }
        void «late:f»(long);
        void late() { «late:f»(1L); }
        """,
    )


def test_a_search_in_one_file_can_be_cancelled(tmp_path):
    project, marks = open_tree(tmp_path, "int «x:n»;\n" + each(1000, "int f{n}() {{ return n; }}"))
    [symbol] = project.semantics.symbols_at(*marks["x"][0][:2])
    file = db_of(project).file(symbol.origins[0].path)
    project.workspace.is_cancelled = lambda: len(file.memos.bindings) > 100
    with pytest.raises(Cancelled):
        find_references(project, symbol)
    assert len(file.memos.bindings) < 500
