"""Uses that the compiler makes where the text does not name them."""

import pytest

from marked import check, open_tree
from xrefd.features.calls import outgoing_calls
from xrefd.features.references import find_references
from xrefd.semantics import Depth, unspelled_search

CASES = {
    "constructors": """
        --- reg.h
        struct Reg { «n:Reg»(int number); «p:Reg»(const char *name, bool wide); };
        using Alias = Reg;
        template <class T, class... A> T *create(A &&...a) { return new T(std::forward<A>(a)...); }
        --- use.cpp
        #include <vector>
        #include "reg.h"
        void take(Reg);
        struct Insn { Reg dest; Insn() : «p@Insn+:dest»("r0", true) {} };
        Reg f(std::vector<Reg> &all, int count) {
          «p=call+:Alias» a("r1", false);
          Reg b = «p+:{»"r2", true};
          take(«n=call|conversion+:count»);
          take(«p+:{»"r3", true});
          all.«p=call|emplace_back+:emplace_back»("r4", true);
          std::make_unique<«n+:Reg»>(1);
          create<«p+:Reg»>("r5", false);
          Reg copy = b;
          return «p+:{»"r7", true};
        }
    """,
    "operators": """
        --- cost.h
        struct Cost {
          Cost «a:operator»+(const Cost &) const;
          Cost «b:operator»+(int) const;
          int «i:operator»[](int) const;
          int «c:operator»()(int) const;
          Cost &«p:operator»++();
          Cost «q:operator»++(int);
        };
        bool «e:operator»==(const Cost &, const Cost &);
        enum Flags { One };
        Flags «f:operator»|(Flags, Flags);
        Cost «l:operator»""_cycles(unsigned long long);
        struct Handle { Cost *«h:operator»->(); };
        --- use.cpp
        #include "cost.h"
        bool f(Cost x, Cost y, int n, Handle h) {
          x «a@f+:+» y «b+:+» (n + 1);
          «p+:++»x, y«q+:++», n++;
          n = x«i+:[»n] + «c+:x»(2) + (One «f+:|» One) + (One | 1);
          h«h+:->»operator!();
          return x «e+:==» 4«l+:_cycles» && x «e+:!=» y && n == 0;
        }
    """,
    "loops, deletions and parts": """
        --- list.h
        struct List { int *«b:begin»(); int *end(); virtual ~«d:List»(); };
        struct Queue : List {};
        namespace n { struct Span {}; int *«f:begin»(Span), *end(Span); }
        struct Edge { int from, «t:to»; };
        --- use.cpp
        #include "list.h"
        void f(Queue *q, n::Span s, Edge edge) {
          for (int x «b+::» *q) {}
          for (int x «f+::» s) {}
          auto [a, «t=read|structured binding+:b»] = edge;
          «d+:delete» q;
        }
    """,
    "lists of fields": """
        --- op.h
        typedef struct { int «c:code»; const char *«n:name»; } Op;
        struct Table { int size; Op first; };
        --- ops.c
        #include "op.h"
        int add;
        Op ops[] = { {«c=write+:add», «n=write+:"»add"}, «n+:{».«c=write:code» = 2} };
        struct Table table = { 1, «n+:{»«c+:3»} };
    """,
}


@pytest.mark.parametrize("fixture", CASES.values(), ids=list(CASES))
def test_they_are_rows(tmp_path, fixture):
    check(tmp_path, fixture)


def rows_of(project, name, depth=Depth.CALLS):
    answer = find_references(project, project.semantics.symbols_named(name)[0], depth=depth)
    return [project.semantics.shown(row) for row in answer.occurrences], answer.notes


def test_an_inherited_constructor_is_the_bases(tmp_path):
    source = "struct A { A(int); };\nstruct B : A { using A::A; };\nB b(1);\nB c(b);"
    project, _ = open_tree(tmp_path, source)
    assert rows_of(project, "A::A") == (["main.cpp:1", "main.cpp:2", "main.cpp:3"], [])


def test_a_sign_leads_to_its_operator(tmp_path):
    source = "struct A { A operator<(A); };\nvoid f(A a, int n) { a «a:<» a, n «n:<» 1; }"
    project, marks = open_tree(tmp_path, source)
    found = [project.semantics.symbols_at(*marks[label][0][:2]) for label in "an"]
    assert [[symbol.qualified_name for symbol in each] for each in found] == [["A::operator<"], []]


def test_they_are_among_a_functions_calls(tmp_path):
    source = "struct A { A(int); A operator-(); };\nvoid g(A);\nvoid f(A a) { g(-a); g(1); }"
    project, _ = open_tree(tmp_path, source)
    callees = outgoing_calls(project, project.semantics.symbols_named("f")[0]).callees
    assert {each.symbol.name for each in callees} == {"g", "A", "operator-"}


def test_an_operand_of_no_known_type_is_counted(tmp_path):
    source = "struct A { bool operator<(A); };\ntemplate <class T> bool f(T a) { return a < a; }"
    project, _ = open_tree(tmp_path, source)
    rows, [note] = rows_of(project, "A::operator<")
    assert rows == ["main.cpp:1"] and "1 place, which is not listed" in note


def test_a_large_tree_with_no_index_says_where_lists_were_sought(tmp_path, monkeypatch):
    monkeypatch.setattr(unspelled_search, "MOST_FILES_UNINDEXED", 2)
    project, _ = open_tree(
        tmp_path,
        """
        --- a.h
        struct Op { int code; };
        void take(Op);
        --- named.cpp
        #include "a.h"
        Op op = {1};
        --- unnamed.cpp
        #include "a.h"
        void f() { take({2}); }
        """,
    )
    rows, [note] = rows_of(project, "Op::code", Depth.LISTS)
    assert rows == ["a.h:1", "named.cpp:2"] and "only in files that name its class" in note


def test_a_range_for_steps_its_iterator(tmp_path):
    source = """
        --- list.h
        struct Cursor { int operator*(); void «s:operator»++(); bool operator!=(Cursor); };
        struct List { Cursor begin(), end(); };
        --- sum.cpp
        #include "list.h"
        void sum(List list) { for (int each «s@sum+::» list) {} }
    """
    check(tmp_path, source)
