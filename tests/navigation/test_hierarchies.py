"""Callers, callees, bases, derived classes, types and implementations."""

from marked import open_tree
from xrefd.features.calls import incoming_calls, outgoing_calls, symbol_of_caller
from xrefd.features.class_hierarchy import class_at, subtypes, supertypes, types_at
from xrefd.features.implementations import find_implementations


def symbol(project, mark):
    return project.semantics.symbols_at(mark.path, mark.offset)[0]


def names(symbols):
    return [each.qualified_name for each in symbols]


def spots(places):
    return [(place.path, place.offset) for place in places]


def test_callers_and_callees(tmp_path):
    project, marks = open_tree(
        tmp_path,
        """
        int «leaf:leaf»(int);
        struct S { S(int); void run(); };
        #define VIA(x) leaf(x)
        void «top:top»(S *p) {
          auto later = [] { return leaf(1); };  // leaf(0)
          S s(leaf(2));
          s.run();
          VIA(3);
          unknown();
        }
        """,
    )
    callers = incoming_calls(project, symbol(project, marks["leaf"][0])).callers
    assert [(c.container.name, len(c.sites)) for c in callers] == [("VIA", 1), ("top", 2)]
    [above] = incoming_calls(project, symbol_of_caller(project, callers[0])).callers
    assert above.container.name == "top"
    found = outgoing_calls(project, symbol(project, marks["top"][0]))
    assert [(c.symbol.qualified_name, len(c.sites)) for c in found.callees] == [
        ("leaf", 2),
        ("S::S", 1),
        ("S::run", 1),
        ("VIA", 1),
    ]
    assert len(found.undecided) == 1


def test_bases_and_heirs_are_bound_not_matched_by_name(tmp_path):
    project, marks = open_tree(
        tmp_path,
        """
        --- a.h
        namespace a { struct «base:Node» {}; template <class T> struct «mixin:Mixin» {}; }
        namespace b { struct Node {}; struct Stranger : Node {}; }
        --- a.cpp
        #include "a.h"
        using namespace a;
        struct «leaf:Leaf» : public Node, Mixin<Leaf>, Missing {};
        struct Twig : Leaf {};
        struct «loop:Loop» : Loop {};
        """,
    )
    base, mixin, leaf, loop = (
        class_at(project, *marks[label][0][:2]) for label in ("base", "mixin", "leaf", "loop")
    )
    assert names(subtypes(project, base)) == names(subtypes(project, mixin)) == ["Leaf"]
    assert names(supertypes(project, leaf)) == ["a::Node", "a::Mixin"]
    assert subtypes(project, loop) == []


def test_the_type_behind_a_name(tmp_path):
    project, marks = open_tree(
        tmp_path,
        """
        struct Node {};
        typedef Node *«node:tree»;
        tree «node:root»();
        void f(std::vector<std::unique_ptr<Node>> «node:all», int «none:n») {
          auto «node:t» = «node:root»();
        }
        """,
    )
    for mark in marks["node"]:
        assert names(types_at(project, mark.path, mark.offset)) == ["Node"], mark.word
    assert types_at(project, *marks["none"][0][:2]) == []


def test_implementations_are_overrides_at_any_depth(tmp_path):
    project, marks = open_tree(
        tmp_path,
        """
        struct A { virtual void «base:f»() = 0; void «plain:g»(); };
        struct B : A { void «over:f»() override; void f(int); };
        struct C : B { void «over:f»(); };
        struct Apart { virtual void f(); };
        void A::«body:g»() {}
        """,
    )
    for source, target in (("base", "over"), ("plain", "body")):
        found = find_implementations(project, symbol(project, marks[source][0]))
        assert spots(found) == spots(marks[target])


def test_a_target_hook_is_implemented_by_each_target(tmp_path):
    project, marks = open_tree(
        tmp_path,
        """
        --- .xrefd.toml
        profile = "gcc"
        --- gcc/target.def
        #define HOOK_PREFIX "TARGET_"
        DEFHOOK
        (rtx_costs, "", bool, (int code), NULL)
        --- gcc/target.h
        #define DEFHOOK(NAME, DOC, TYPE, PARAMS, INIT) TYPE (* NAME) PARAMS;
        struct gcc_target {
        #include "target.def"
        };
        extern struct gcc_target targetm;
        --- gcc/cse.cc
        #include "target.h"
        bool f () { return targetm.«hook:rtx_costs» (1); }
        --- gcc/config/arm/arm.md
        --- gcc/config/arm/arm.cc
        #define TARGET_RTX_COSTS arm_rtx_costs
        static bool «arm:arm_rtx_costs» (int code) { return true; }
        """,
    )
    found = find_implementations(project, symbol(project, marks["hook"][0]))
    assert spots(found) == spots(marks["arm"])
