"""A template's dependent uses, and the corners of C++ and C that decide a name's meaning."""

import pytest

from marked import check, open_tree
from xrefd.features.references import find_references

CASES = {
    "generic lambdas": """
        #include <vector>
        struct Range { int «r:start»; }; struct Block { int «b:start»; };
        void each(std::function<void(Block &)>);
        void f(std::vector<Range> all, Block block) {
          std::find_if(all.begin(), all.end(), [](auto &one) { return one.«r:start»; });
          each([](auto &one) { one.«b:start» = 0; });
          auto first = [](const auto &one) { return one.«b:start»; };
          first(block);
          std::visit([](auto &&one) {
            using T = std::decay_t<decltype(one)>;
            if constexpr (std::is_same_v<T, Range>) one.«r:start» = 1;
            else if constexpr (std::is_same<T, Block>::value) one.«b:start» = 2;
          }, any);
        }
    """,
    "deduced class arguments": """
        struct Loop { int «l:depth»; }; struct Nest { int «n:depth»; };
        template <class T> struct Ref { Ref(T *, int); T *get(); };
        struct Owner { Nest *nest; };
        template <class = void> Ref(Owner) -> Ref<Nest>;
        int f(Loop *loop, Owner owner) {
          Ref one{loop, 1};
          return one.get()->«l:depth» + Ref(one).get()->«l:depth» + Ref(owner).get()->«n:depth»;
        }
    """,
    "arguments bring in namespaces": """
        namespace ir { struct Op {}; void «o:dump»(Op); }
        void «g:dump»(int);
        void f(ir::Op op) { «o:dump»(op); «g:dump»(1); }
    """,
    "directives end with their blocks": """
        enum class Way { «w:Up» }; namespace stack { enum { «s:Up» }; }
        int f() {
          { using enum Way; (void)«w:Up»; }
          { using namespace stack; return «s:Up»; }
        }
    """,
    "modules": """
        --- parts/tokens.ixx
        export module front.lex:tokens;
        export { struct Token { int «k:kind»; }; }
        --- lex.cppm
        export module front.lex;
        export import :tokens;
        export Token next();
        --- main.cpp
        import front.lex;
        struct Tree { int kind; };
        int f() { return next().«k:kind»; }
    """,
    "corners of C": """
        --- vm.c
        struct a { int «a:size»; }; struct b { int «b:size»; };
        int f(struct a *x, struct b *y) {
          void *next = &&«l=address:out»;
          int n = _Generic(x, struct b *: y, struct a *: x)->«a:size»;
          n += __builtin_offsetof(struct b, «b:size»);
          { __label__ out; goto out; out:; }
        «l:out»: return n;
        }
    """,
    "results": """
        struct A { int «a:id»; }; struct B { int «b:id»; };
        struct Wait { A await_resume(); };
        struct Pair { B b; };
        B operator""_b(unsigned long long);
        Task f(Wait wait, Pair *pair, B Pair::*part) {
          co_return (co_await wait).«a:id» + (pair->*part).«b:id» + (1_b).«b:id»;
        }
    """,
}


@pytest.mark.parametrize("fixture", CASES.values(), ids=list(CASES))
def test_they_are_bound(tmp_path, fixture):
    check(tmp_path, fixture)


def rows_of(project, name):
    answer = find_references(project, project.semantics.symbols_named(name)[0])
    shown = project.semantics.shown
    return [(shown(r), r.certainty.label, r.via_instance) for r in answer.occurrences][1:]


def test_each_instantiation_of_a_source_files_template_gives_a_row(tmp_path):
    project, _ = open_tree(
        tmp_path,
        """
        struct A { int size; }; struct B { int size; }; struct C { int size; };
        template <class T> int inner(T &x) { return x.size; }
        template <class T> int outer(T *x) { return inner(*x); }
        int f(A a, B *b) { return inner(a) + outer(b); }
        """,
    )
    assert rows_of(project, "A::size") == [("main.cpp:2", "bound", "inner<A>")]
    assert rows_of(project, "B::size") == [("main.cpp:2", "bound", "inner<B>")]
    assert rows_of(project, "C::size") == []


def test_a_visitors_base_calls_its_heirs_in_other_files(tmp_path):
    project, marks = open_tree(
        tmp_path,
        """
        --- a.h
        template <class Self> struct Visitor {
          void visit() { static_cast<Self *>(this)->«use:enter»(); }
        #define DELEGATE(kind) static_cast<Self *>(this)->visit##kind()
          void visitAdd() { DELEGATE(Binary); }
          void enter(), visitBinary();
        };
        --- b.cpp
        #include "a.h"
        struct Counter : Visitor<Counter> { void enter(); void visitBinary(); };
        --- c.cpp
        #include "a.h"
        struct Plain : Visitor<Plain> {};
        """,
    )
    for name, line in (("Counter::enter", 2), ("Counter::visitBinary", 4)):
        answer = find_references(project, project.semantics.symbols_named(name)[0])
        row = answer.occurrences[0]
        assert (project.semantics.shown(row), row.via_instance) == (
            f"a.h:{line}",
            "Visitor<Counter>",
        )
        assert answer.notes == []
    named = project.semantics.symbols_at(*marks["use"][0][:2])
    assert {symbol.qualified_name for symbol in named} == {"Counter::enter", "Visitor::enter"}


def test_templates_that_all_call_each_other(tmp_path):
    calls = " + ".join(f"step{n}(t)" for n in range(30))
    steps = [f"template <class T> int step{n}(T t)" for n in range(30)]
    source = "struct Op { int «w:width»; }; struct Other { int width; };\n"
    source += "".join(f"{step};\n" for step in steps)
    source += "".join(f"{step} {{ return {calls}; }}\n" for step in steps[1:])
    source += f"{steps[0]} {{ return t.«w:width» + {calls}; }}\nint f() {{ return step0(Op()); }}"
    check(tmp_path, source)
