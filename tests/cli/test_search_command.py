"""OpenGrok's queries and listings."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xrefd.features.search.patterns import TextPattern, path_test
from xrefd.features.search.query import All, AnyOf, Not, Term, parse_query, terms_of
from xrefd.model.errors import UserError

TREE = """
    --- lib/ARM/island.cpp
    #include "water.h"
    // Place a constant
    // island near water.
    int getOffset(int water) { return water + 1; }
    const char *label = "Water";
    --- lib/X86/frame.c
    int getOffset(int);
    int getSize(void) { int class = getOffset(2); return class; }
    --- include/water.h
    struct Pool { int depth; };
    inline int größe(Pool *p) { return p->depth; }
"""


@pytest.fixture
def tree(xrefd):
    xrefd.write(TREE)
    return xrefd


@pytest.mark.parametrize("is_indexed", [False, True])
def test_queries(tree, is_indexed):
    if is_indexed:
        tree("index", "--quick")
    expected = {
        "refs:water": "island:4 island:4",
        "refs:Water": "",
        "refs:int": "",
        "refs:include": "",
        "refs:class": "frame:2 frame:2",
        "WATER": "island:1 island:3 island:4 island:4 island:5",
        "full:GRÖßE": "water:2",
        "wat": "",
        "defs:getOffset": "island:4",
        "defs:get*": "island:4 frame:2",
        "defs:get????": "frame:2",
        "refs:*Size": "frame:2",
        "defs:/get(Size|Nothing)/": "frame:2",
        "refs:/Size/": "",
        '"constant island"': "island:2",
        '"island constant"': "",
        "p->depth": "water:2",
        '"->"': "water:2",
        "refs:getOffset refs:getSize": "frame:1 frame:2 frame:2",
        "refs:getOffset AND refs:Pool": "",
        "+defs:getSize +getoffset": "frame:1 frame:2 frame:2",
        "refs:getOffset -refs:getSize": "island:4",
        "refs:getOffset NOT getsize": "island:4",
        "defs:(Pool OR label)": "water:1 island:5",
        "defs:Pool || defs:label && path:X86": "water:1",
        "(defs:Pool OR defs:label) path:arm": "island:5",
        "defs:get* -(path:ARM OR path:include)": "frame:2",
        "defs:get* path:lib/X86": "frame:2",
        "defs:get* path:/lib/X86": "frame:2",
        "defs:get* path:X8": "",
        "defs:get* path:*.c": "frame:2",
        "defs:get* path:/isl.*/": "island:4",
        "defs:get* type:c": "frame:2",
        "defs:get* type:cxx": "island:4",
        "path:water.h": "water:1",
    }
    for query, lines in expected.items():
        ran = tree("search", query, "-f", "vimgrep")
        places = [place.rpartition("/")[2].split(":") for place in ran.places]
        found = " ".join(f"{name.partition('.')[0]}:{line}" for name, line, _ in places)
        assert (found, ran.code, ran.err) == (lines, 0 if lines else 1, ""), query


def test_paths_narrow_a_search_and_a_named_file_needs_no_known_suffix(tree):
    tree.write("--- notes.txt\nint getOffset;\n")
    assert tree("search", "refs:getOffset", "lib/X86", "-c").out == "lib/X86/frame.c:2\n"
    assert tree("search", "refs:getOffset", "notes.txt", "-c").out == "notes.txt:1\n"
    assert tree("search", "-c", "--", "-path:lib").out == "include/water.h:0\n"


def test_a_comment_is_grouped_under_its_function_and_has_no_role(xrefd):
    xrefd.write("// todo\nstruct A {\n  void f() {\n    // todo\n  }\n  // todo\n};\n")
    [result] = xrefd("search", "todo", "-f", "json").json["results"]
    groups = result["files"][0]["groups"]
    assert [group["qualifiedName"] for group in groups] == [None, "A::f", "A"]
    assert {(row["role"], row["certainty"]) for g in groups for row in g["rows"]} == {(None, None)}
    assert result["symbol"] is None


def test_opengrok_listing_of_refs(xrefd):
    xrefd.write("""
        namespace {
        struct Flow {
          Flow(int n) : Split(n) {}
          int Split; // Split
        };
        }
        void declared(int Split);
        Out &operator<<(Out &O, const Flow &F) { return O << "Split" << F.Split; }
        void f(int Split) {
          auto g = [] { int Split; };
        }
        // Split
    """)
    assert xrefd("search", "refs:Split", "main.cpp", "-f", "opengrok").out.splitlines() == [
        "3   Flow(int n) : Split(n) {}  in Flow()",
        "4   int Split; // Split  member in (anonymous namespace)::Flow",
        "7 void declared(int Split);",
        '8 Out &operator<<(Out &O, const Flow &F) { return O << "Split" << F.Split; }'
        "  in operator <<()",
        "9 void f(int Split) {  in f()  argument",
        "10   auto g = [] { int Split; };  in f()  local",
    ]


def test_opengrok_page_of_defs_has_every_mention_in_defining_files(tree):
    assert tree("search", "defs:water", "-f", "opengrok").out.splitlines() == [
        "lib/ARM/island.cpp",
        "Lines Matching defs:water",
        '1 #include "water.h"',
        "3 // island near water.",
        "4 int getOffset(int water) { return water + 1; }",
    ]


def test_machine_descriptions_have_their_own_comments_and_definitions(xrefd):
    xrefd.write("""
        --- .xrefd.toml
        profile = "gcc"
        --- gcc/config/toy/toy.md
        ;; addsi3 adds
        (define_insn "«name:addsi3»"
          [(set (match_operand:SI 0 "register_operand" "=r") (const_int 0))]
          "" "addsi3")
        --- README.md
        Nothing here is addsi3.
    """)
    assert xrefd("search", "defs:addsi3", "-f", "vimgrep").places == xrefd.places("name")
    assert xrefd("search", "refs:addsi3", "-f", "vimgrep").places == xrefd.places("name")


def test_not_binds_tighter_than_and_and_that_than_or():
    a, b, c = (Term("full", "plain", word) for word in "abc")
    assert parse_query("a OR NOT b c") == AnyOf((a, All((Not(b), c))))


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("", "it is empty"),
        ("(a", "the '(' at column 1 is never closed"),
        ("a)", "the ')' at column 2 closes nothing"),
        ('a "b', "the quote at column 3 is never closed"),
        ("a AND", "it ends where a term should be"),
        ("OR a", "expected a term at column 1"),
        ("refs:", "it ends where a term should be"),
        ("hist:fix", "no field hist:"),
        ("type:rust", "no type rust"),
        ("defs:A::b", "one unqualified name"),
        ("refs:&", "holds no name"),
        ("a~2", "not supported"),
        ('"a b"~2', "not supported"),
        ("a\\", "ends in a backslash"),
        ("/a", "must end in a slash"),
        ("/[a/", "/[a/: "),
        ("/(a{999}){999}/", "repeats more than"),
        pytest.param("a " * 2000, "the limit is 2,000", id="long"),
        pytest.param("(" * 500 + "a" + ")" * 500, "nested more than 32 deep", id="deep"),
    ],
)
def test_a_bad_query_gets_one_line(xrefd, query, cause):
    ran = xrefd("search", query)
    assert (ran.code, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert cause in ran.err


def test_a_regex_that_would_never_end_is_stopped(xrefd):
    xrefd.write(f"int {'a' * 80};")
    assert "backtracks too much" in xrefd("search", "/(a|aa|a)+(b|c)/").err


PIECES = ["refs:", "defs:", "path:", "type:", " AND ", " OR ", "NOT ", *'ab é()"/\\*?+-[]{}~:\n']


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_query_runs_or_is_refused_in_one_line(query):
    text = "a b(é)".encode()
    try:
        for term, _ in terms_of(parse_query(query)):
            if term.field in ("path", "type"):
                path_test(term)("a/b.c")
            else:
                assert all(0 <= s < e <= len(text) for s, e in TextPattern(term).spans(text))
    except UserError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize(
    ("arguments", "note"),
    [
        (["x path:Makefile"], "sources are read: files such as lib/Makefile"),
        (["path:Makefile"], "sources are read: files such as lib/Makefile"),
        (["x path:lib"], "sources are read: files such as lib/Makefile"),
        (["x", "lib"], "sources are read: files such as lib/Makefile"),
        (["refs:x (path:Makefile OR path:src)"], "sources are read: files such as lib/Makefile"),
        (["refs:x path:gen"], "excluded files are not read: files such as gen/g.td"),
        (["refs:x", "gen"], "excluded files are not read: files such as gen/g.td"),
        (["x type:tablegen"], "excluded files are not read: files such as gen/g.td"),
        (["x"], ""),
        (["x path:src"], ""),
        (["x path:lib type:c"], ""),
        (["x path:nowhere"], ""),
        (["refs:x path:lib"], ""),
        (["x", "lib/Makefile"], ""),
    ],
)
def test_a_filter_that_takes_in_unread_files_says_so(xrefd, arguments, note):
    xrefd.write("""
        --- .xrefd.toml
        exclude = ["gen/"]
        --- lib/Makefile
        x = 1
        --- lib/a.c
        int x;
        --- src/b.c
        int x;
        --- gen/g.td
        def x;
        """)
    (result,) = xrefd("search", *arguments, "-f", "json").json["results"]
    assert [note in each for each in result["notes"]] == [True] * bool(note)
    assert note in "".join(xrefd("search", *arguments)[1:])
