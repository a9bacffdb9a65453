"""`callers`, `callees` and `paths`: each sort of edge, from either end."""

import random
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

EDGES = {
    "virtual": """
        struct Base { virtual void run() = 0; };
        struct Own : Base { void run() override { goal(); } };
        void start(Base &base) { base.run(); }
    """,
    "template": """
        template <class Self> struct Visitor { void visit() { static_cast<Self *>(this)->on(); } };
        struct Own : Visitor<Own> { void on() { goal(); } };
        void start(Own &own) { own.visit(); }
    """,
    "table": """
        static void handle() { goal(); }
        static void (*const handlers[])() = {handle};
        void start(int n) { handlers[n](); }
    """,
    "pointer": """
        struct Ops { int size; void (*act)(); };
        static void handle() { goal(); }
        static const Ops ops = {1, &handle};
        void start(const Ops *given) { given->act(); }
    """,
    "lambda": "template <class F> void each(F); void start() { each([&](int n) { goal(); }); }",
    "address": "void later(void (*)()); void start() { later(goal); }",
}
PASSES = "void goal();\nstruct Pass { virtual void run(); };\nvoid start(Pass &p) { p.run(); }\n"
PASSES += "".join(f"struct P{n} : Pass {{ void run() override {{}} }};\n" for n in range(9))
PASSES += "struct Own : Pass { void run() override { goal(); } };\n"


def flat(level, noun):
    for node in level[noun] or ():
        yield node
        yield from flat(node, noun)


def tree(xrefd, noun, *arguments):
    return list(flat(xrefd(noun, *arguments, "-f", "json").json["results"][0], noun))


def chains(xrefd, *arguments):
    paths = xrefd("paths", *arguments, "-f", "json").json["paths"]
    return [[step["to"]["name"] for step in path["steps"]] for path in paths]


@pytest.mark.parametrize("via", EDGES)
def test_an_indirect_edge_is_marked_from_either_end(xrefd, via):
    xrefd.write("        void goal() {}\n" + EDGES[via])
    for noun, asked, far in (("callers", "goal", "start"), ("callees", "start", "goal")):
        nodes = tree(xrefd, noun, asked, "-d", 5)
        assert far in [node["name"] for node in nodes], noun
        assert via in [node["via"] for node in nodes], noun
    [path] = xrefd("paths", "start", "goal", "-f", "json").json["paths"]
    assert via in [step["via"] for step in path["steps"]]


def test_a_pointer_that_is_assigned_leads_to_the_function(xrefd):
    xrefd.write("""
        struct Vm { void (*step)(); };
        void fast(); void slow();
        void set_up(Vm *vm, void (*own)()) { vm->step = fast; vm->step = 0; vm->step = own; }
        void start(Vm *vm) { vm->step(); }
    """)
    [step] = xrefd("callees", "start", "-d", 2, "-f", "json").json["results"][0]["callees"]
    assert [node["name"] for node in step["callees"]] == ["fast"]
    assert [node["rows"][0]["column"] for node in step["undecided"]] == [73]


def test_a_wide_dispatch_is_followed_only_if_asked(xrefd):
    xrefd.write(PASSES + "void outer(Pass &p) { start(p); }")
    stop = "not followed: Pass::run has over 8 overrides"
    nodes = tree(xrefd, "callers", "goal", "-d", 6)
    assert [(n["name"], n["stop"]) for n in nodes] == [("run", None), ("start", stop)]
    assert tree(xrefd, "callers", "goal", "-d", 6, "--wide")[-1]["name"] == "outer"
    narrow = xrefd("paths", "outer", "goal")
    assert narrow.code == 1 and stop in narrow.err
    assert chains(xrefd, "outer", "goal", "--wide") == [["start", "run", "goal"]]
    assert stop in xrefd("callees", "start").err
    assert len(tree(xrefd, "callees", "start", "--wide")) == 11


def test_a_qualified_call_is_not_dispatched(xrefd):
    xrefd.write("""
        struct Base { virtual void run(); };
        struct Own : Base { void run() override { Base::run(); } };
    """)
    assert [n["qualifiedName"] for n in tree(xrefd, "callees", "Own::run")] == ["Base::run"]


def test_callees_go_through_macros_and_their_heads(xrefd):
    xrefd.write("""
        --- lib.c
        #define BUILTIN(name) static int builtin_##name(void)
        #define EMIT(what) emit_##what(count())
        int emit_add(int), count(void);
        BUILTIN(add) { return EMIT(add) + unknown(); }
        int start(void) { return builtin_add(); }
    """)
    [head] = xrefd("callees", "start", "-d", 2, "-f", "json").json["results"][0]["callees"]
    found = {(node["name"], node["rows"][0]["viaMacro"]) for node in head["callees"]}
    assert found == {("emit_add", "EMIT"), ("count", "EMIT")}
    assert len(head["undecided"]) == 1
    assert chains(xrefd, "start", "count") == [["builtin_add", "count"]]


def test_roles_and_paths_filter_callers(xrefd):
    xrefd.write("""
        --- a/own.cpp
        #include "../block.h"
        void set(Block &b) { b.size = 1; }
        int get(Block &b) { return b.size; }
        void near(Block &b) { set(b); }
        --- b/other.cpp
        #include "../block.h"
        void far(Block &b) { set(b); }
        --- block.h
        struct Block { int size; };
        void set(Block &);
    """)
    nodes = tree(xrefd, "callers", "Block::size", "a", "-r", "write", "-d", 2)
    assert [node["name"] for node in nodes] == ["set", "near"]
    assert "1 caller elsewhere" in xrefd("callers", "set", "a").err
    assert chains(xrefd, "far", "Block::size", "-r", "write") == [["set", "size"]]
    assert xrefd("paths", "far", "Block::size", "-r", "read").code == 1


def test_cuts_of_a_search_for_chains_are_told(xrefd):
    xrefd.write("void goal(); void a() { goal(); } void b() { goal(); } void start() { a(); b(); }")
    assert "more chains of this length" in xrefd("paths", "start", "goal", "-n", 1).err
    assert "over 1 step were not sought" in xrefd("paths", "start", "goal", "-d", 1).err


@pytest.mark.parametrize("seed", range(6))
def test_the_chains_are_all_the_shortest(xrefd, seed):
    rng, names = random.Random(seed), [f"f{n}" for n in range(40)]
    calls = {name: set(rng.sample(names[:-1], 2)) for name in names}
    for name in rng.sample(names[10:], 14):  # so many callers turn the search round
        calls[name].add("f39")
    bodies = (f"void {name}() {{ {'(); '.join(sorted(calls[name]))}(); }}\n" for name in names)
    xrefd.write(f"void {'(), '.join(names)}();\n{''.join(bodies)}")
    for start in names[:4]:
        walks = [[callee] for callee in calls[start]]
        while len(walks[0]) < 8 and not any(walk[-1] == "f39" for walk in walks):
            walks = [[*walk, callee] for walk in walks for callee in calls[walk[-1]]]
        expected = sorted(walk for walk in walks if walk[-1] == "f39")
        assert sorted(chains(xrefd, start, "f39", "-n", 1000, "-d", 8)) == expected


def test_graphviz_draws_names_as_they_are(xrefd):
    if not shutil.which("dot"):
        pytest.skip("needs Graphviz")
    xrefd.write(r"""
        struct Set { bool operator<(Set); Set operator&(Set); };
        int operator""_n(const char *);
        #define TEST(name) struct T { void run(); }; void T::run()
        void start(Set a) { a < a; a = a & a; 1_n; }
        TEST("<b>\N&amp;") { start({}); }
    """)
    texts = set()
    for command in ("callees", "callers"):
        source = xrefd(command, "start", "-f", "dot").out
        drawn = subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True, text=True)
        texts |= {each.text for each in ElementTree.fromstring(drawn.stdout).findall(".//{*}text")}
    assert texts >= {"Set", "operator<()", "operator&()", 'operator""_n()', "start()"}
    assert r'TEST("<b>\N&amp;")' in texts


def test_callees_hold_those_of_a_macros_other_definitions(xrefd):
    xrefd.write("""
        void fail(void), plain(void);
        #ifdef CHECKED
        #define CHECK(c) ((c) ? (void)0 : fail())
        #else
        #define CHECK(c) ((void)0)
        #endif
        #define BOTH(c) (plain(), CHECK(c))
        void start(int n) { BOTH(n); }
    """)
    found = {n["name"]: n["rows"][0]["certainty"] for n in tree(xrefd, "callees", "start")}
    assert found == {"plain": "bound", "fail": "likely"}


def test_callees_hold_the_destructors_of_locals_and_temporaries(xrefd):
    xrefd.write("""
        struct Lock { ~Lock(); }; struct Text { Text(int); ~Text(); };
        struct Kept { Kept(); ~Kept(); };
        void say(Text);
        struct Box { Kept kept; };
        Kept *start(Kept &other, Box &box) {
          Lock lock; Kept &same = other; auto &[part] = box; say(1); return new Kept();
        }
    """)
    names = [node["name"] for node in tree(xrefd, "callees", "start")]
    assert [name for name in names if name.startswith("~")] == ["~Lock", "~Text"]


def signatures(xrefd, function):
    nodes = tree(xrefd, "callees", function)
    return {node["name"] + node["symbol"]["signature"] for node in nodes}


def test_callees_hold_what_constructors_and_destructors_do_for_their_parts(xrefd):
    xrefd.write("""
        int seed(); int spare();
        struct Text { Text(); Text(int); Text(char, char); ~Text(); };
        struct Base { Base(); Base(int); ~Base(); }; struct Row { Row(); ~Row(); };
        struct Far { Far(); ~Far(); };
        struct Own : Base {
          Text a; Text b{1}; int n = seed(), m = spare(); Row rows[2]; Far *far;
          using Above = Base;
          «bare:Own»() : m(0) {}
          «full:Own»(int) : Above(1), a('a', 'b'), b('a', 'b'), n(0), m(0) {}
          «passes:Own»(char) : Own() {}
          ~Own() {}
        };
    """)
    bare, full, passes = (signatures(xrefd, xrefd.at(each)) for each in ("bare", "full", "passes"))
    assert bare == {"Base()", "Text()", "Text(int)", "seed()", "Row()"}
    assert full == {"Base(int)", "Text(char, char)", "Row()"}
    assert passes == {"Own()"}
    assert chains(xrefd, xrefd.at("passes"), "seed") == [["Own", "seed"]]
    assert chains(xrefd, xrefd.at("full"), "seed") == []
    assert signatures(xrefd, "Own::~Own") == {"~Base()", "~Text()", "~Row()"}


def test_callees_hold_default_arguments_and_copies_by_value(xrefd):
    xrefd.write("""
        #include <utility>
        struct Text { Text(const Text &); Text(Text &&); };
        int next(); Text make();
        void say(Text text, int n = next());
        void copies(Text &text) { say(text); }
        void moves(Text &text) { say(std::move(text), 1); }
        void neither() { say(make(), 1); }
    """)
    say = "say(Text, int)"
    assert signatures(xrefd, "copies") == {say, "next()", "Text(const Text &)"}
    assert signatures(xrefd, "moves") == {say, "Text(Text &&)"}
    assert signatures(xrefd, "neither") == {say, "make()"}
    assert chains(xrefd, "copies", "next") == [["say", "next"]]


def test_a_loop_over_a_part_of_a_constant_object_steps_the_constant_iterator(xrefd):
    xrefd.write("""
        struct Step { void operator++(); int operator*(); bool operator!=(Step); };
        struct Look { void operator++(); int operator*(); bool operator!=(Look); };
        struct List { Step begin(); Step end(); Look begin() const; Look end() const; };
        struct Owner { List list; };
        void start(const Owner &owner) { for (int n : owner.list) {} }
    """)
    names = {node["qualifiedName"] for node in tree(xrefd, "callees", "start")}
    assert "Look::operator++" in names
    assert "Step::operator++" not in names


def test_callees_hold_what_an_aggregate_s_list_leaves_to_defaults(xrefd):
    xrefd.write("""
        struct Text { Text(); Text(int); }; int seed();
        struct Result { bool ok; int n = seed(); Text why; };
        Result few() { return {true}; }
        Result all() { return {true, 1, Text(2)}; }
        Result named() { return Result{.ok = true, .n = 1}; }
    """)
    assert signatures(xrefd, "few") == {"seed()", "Text()"}
    assert signatures(xrefd, "all") == {"Text(int)"}
    assert signatures(xrefd, "named") == {"Text()"}


def test_a_loop_through_a_pointer_to_const_steps_the_constant_iterator(xrefd):
    xrefd.write("""
        struct Step { void operator++(); int operator*(); bool operator!=(Step); };
        struct Look { void operator++(); int operator*(); bool operator!=(Look); };
        struct List { Step begin(); Step end(); Look begin() const; Look end() const; };
        void start(const List *list) { for (int n : *list) {} }
        void first(const List *lists) { for (int n : lists[0]) {} }
    """)
    for function in ("start", "first"):
        names = {node["qualifiedName"] for node in tree(xrefd, "callees", function)}
        assert "Look::operator++" in names
        assert "Step::operator++" not in names
