"""`refs` and `def`, in each format."""

from pathlib import Path
from textwrap import dedent

import pytest

from xrefd.cli import answers

BLOCKS = """
    --- ir/block.h
    struct Block {
      int «member:Size»;
    };
    struct Section { int «other:Size»; };
    --- pass.cpp
    #include "ir/block.h"
    int grow(Block &B) {
      int «local:Size» = B.«member:Size»;
      // Size doubles
      B.«member:Size» = «local:Size» + B.«member:Size»;
      return 0;
    }
    template <class T> int measure(T &t) { return t.«unsure:Size»; }
"""
SAMPLE = Path(__file__).parents[2] / "sample"


@pytest.fixture
def blocks(xrefd):
    xrefd.write(BLOCKS)
    return xrefd


def test_text_groups_by_file_and_function_and_keeps_undecided_apart(blocks):
    assert blocks("refs", blocks.at("member")) == (
        0,
        dedent("""\
            member Block::Size  4 references in 2 files, and 1 undecided

            ir/block.h
              struct Block
                2  def    int Size;

            pass.cpp
              grow()
                3  read   int Size = B.Size;
                5  write  B.Size = Size + B.Size;

            Undecided: 1 use of the name that may be something else

            pass.cpp
              measure()
                8  read   template <class T> int measure(T &t) { return t.Size; }
            """),
        "",
    )


@pytest.mark.parametrize(
    "target", ["Block::Size", "::Block::Size", "ir/block.h:2:Size", "ir/block.h:2:9:"]
)
def test_ways_to_name_a_symbol(blocks, target):
    ran = blocks("refs", target, "-f", "vimgrep")
    assert ran.places == blocks.places("member") + blocks.places("unsure")
    assert ran.out.endswith("t.Size; }  [undecided]\n")


def test_a_bare_name_gives_each_symbol_a_heading(blocks):
    titles = [result["title"] for result in blocks("refs", "Size", "-f", "json").json["results"]]
    assert titles == ["member Block::Size", "member Section::Size", "local grow::Size"]


def test_paths_narrow_the_rows_and_keep_symbols_declared_elsewhere(blocks):
    results = blocks("refs", "Size", "pass.cpp", "-f", "json").json["results"]
    assert {result["title"] for result in results} == {"member Block::Size", "local grow::Size"}
    assert {file["path"] for result in results for file in result["files"]} == {"pass.cpp"}
    assert blocks("refs", "Block::Size", "ir", "-f", "vimgrep").places == [blocks.at("member")]


def test_json_is_as_documented(blocks):
    [result] = blocks("refs", "Block::Size", "--role", "write", "--format", "json").json["results"]
    row = {
        "line": 5,
        "column": 5,
        "text": "  B.Size = Size + B.Size;",
        "role": "write",
        "certainty": "bound",
        "viaMacro": None,
        "viaBase": None,
        "viaInstance": None,
        "how": None,
        "implicit": False,
    }
    group = {"name": "grow", "qualifiedName": "grow", "kind": "function", "rows": [row]}
    assert result == {
        "title": "member Block::Size",
        "symbol": {
            "name": "Size",
            "qualifiedName": "Block::Size",
            "kind": "member",
            "signature": "",
            "origins": [{"path": "ir/block.h", "line": 2, "column": 7}],
            "libraryOrigins": [],
        },
        "files": [{"path": "pass.cpp", "groups": [group]}],
        "undecided": [],
        "related": [],
        "notes": [],
        "faces": [],
        "guess": False,
        "addressesLeftOut": 0,
    }


def test_opengrok_format(blocks):
    assert blocks("refs", blocks.at("local"), "-f", "opengrok").out.splitlines() == [
        "pass.cpp",
        "3   int Size = B.Size;  in grow()  local",
        "5   B.Size = Size + B.Size;  in grow()",
    ]


def test_counts(blocks):
    assert blocks("refs", "Block::Size", "-c").out == "ir/block.h:1\npass.cpp:3 (and 1 undecided)\n"
    counts = blocks("refs", "Block::Size", "-c", "-f", "json").json["counts"]
    assert counts[1] == {"path": "pass.cpp", "count": 3, "undecided": 1}


def test_context_joins_neighbours_and_keeps_relative_indentation(blocks):
    assert blocks("refs", blocks.at("local"), "-C", 1).out.splitlines()[4:] == [
        "    2         int grow(Block &B) {",
        "    3  def      int Size = B.Size;",
        "    4           // Size doubles",
        "    5  read     B.Size = Size + B.Size;",
        "    6           return 0;",
    ]


def test_a_role_with_no_rows_is_nothing_found(blocks):
    ran = blocks("refs", blocks.at("local"), "--role", "address")
    assert (ran.code, ran.out) == (1, "local grow::Size  no references\n")


def test_colour_marks_the_symbol_and_not_its_namesake(blocks):
    out = blocks("refs", blocks.at("local"), "--color", "always").out
    assert "int \x1b[31m\x1b[1mSize\x1b[0m = B.Size;" in out


def test_macro_calls_are_labelled_and_have_their_own_role(xrefd):
    xrefd.write("""
        struct bb { int end_; };
        #define BB_END(B) (B)->end_
        void set (struct bb *b) { «call:BB_END» (b) = 1; }
        int get (struct bb *b) { return BB_END (b); }
    """)
    ran = xrefd("refs", "bb::end_", "--role", "write", "-f", "vimgrep")
    assert ran.places == xrefd.places("call")
    assert "via macro BB_END]" in ran.out


def test_calls_through_a_base_are_labelled_and_the_base_is_related(xrefd):
    xrefd.write("""
        struct Pass { virtual void run(); };
        struct Mine : Pass { void run() override; };
        void drive(Pass &P) { P.run(); }
    """)
    out = xrefd("refs", "Mine::run").out
    assert "P.run(); }  [likely, via base Pass::run]" in out
    assert "Related\n  overridden  method Pass::run()  main.cpp:1:28\n" in out


def test_notes_are_shown_in_every_format(xrefd):
    xrefd.write("void f() { «use:nowhere»(); }")
    note = "no declaration of nowhere was found"
    assert f"Note: {note}" in xrefd("refs", xrefd.at("use")).out
    assert note in xrefd("refs", xrefd.at("use"), "-f", "json").json["results"][0]["notes"][0]
    assert note in xrefd("refs", xrefd.at("use"), "-f", "vimgrep").err
    assert note in xrefd("refs", xrefd.at("use"), "--count").err


def test_a_huge_line_is_cut_around_the_match(xrefd):
    xrefd.write(f"int total;\nint table[] = {{{'0, ' * 2000}«use:total», {'0, ' * 2000}}};\n")
    row = xrefd("refs", "total").out.splitlines()[-1]
    assert len(row) < 300
    assert " total, " in row
    assert row.count("…") == 2
    assert xrefd("refs", "total", "-f", "vimgrep").places[-1] == xrefd.at("use")


def test_def_prefers_the_body_to_the_prototype(xrefd):
    xrefd.write("""
        --- a.h
        struct A { void run(); void «only:stop»(); };
        --- a.cpp
        #include "a.h"
        void A::«body:run»() { stop(); }
        void f(A a) { a.«use:run»(); «lost:missing»(); }
    """)
    assert xrefd("def", xrefd.at("use"), "-f", "vimgrep").places == xrefd.places("body")
    assert xrefd("def", "A::stop()", "-f", "vimgrep").places == xrefd.places("only")
    lost = xrefd("def", xrefd.at("lost"))
    assert lost == (1, "", "xrefd: no declaration of missing was found in the tree\n")


def test_an_answer_is_asked_again_when_a_file_changes_under_it(blocks, monkeypatch):
    original, edits = answers.find_references, ["\n\n"]

    def edit_once(project, *arguments, **options):
        answer = original(project, *arguments, **options)
        if edits:
            path = blocks.root / "pass.cpp"
            path.write_text(edits.pop() + path.read_text())
            project.workspace.refresh([str(path)])
        return answer

    monkeypatch.setattr(answers, "find_references", edit_once)
    ran = blocks("refs", "Block::Size", "--role", "write", "-f", "vimgrep")
    assert ran.out == "pass.cpp:7:5:  B.Size = Size + B.Size;\n"


def test_the_sample_tells_its_offsets_apart(xrefd):
    [result] = xrefd("refs", "Block::Offset", SAMPLE, "-f", "json").json["results"]
    groups = [group for file in result["files"] for group in file["groups"]]
    assert [(group["name"], [row["role"] for row in group["rows"]]) for group in groups] == [
        ("applyFixups", ["read"]),
        ("emit", ["read"]),
        ("Block", ["definition"]),
        ("end", ["read"]),
        ("layOut", ["write"]),
        ("widenBranches", ["read", "read"]),
    ]
    assert {row["certainty"] for group in groups for row in group["rows"]} == {"bound"}
    assert not result["undecided"]


def test_writes_say_how_and_count_the_addresses_left_out(xrefd):
    xrefd.write("""
        #include <vector>
        struct Pass { std::vector<int> order; };
        void fill(std::vector<int> &);
        void f(Pass &p) {
          p.order.push_back(1);
          fill(p.order);
        }
    """)
    text = xrefd("refs", "Pass::order", "-r", "write").out
    assert "p.order.push_back(1);  [push_back]" in text
    assert text.splitlines()[-1].startswith("1 more use may change it")
    [result] = xrefd("refs", "Pass::order", "-r", "write", "-r", "address", "-f", "json").json[
        "results"
    ]
    rows = result["files"][0]["groups"][0]["rows"]
    assert [(row["role"], row["how"]) for row in rows] == [
        ("write", "push_back"),
        ("address", "passed to fill"),
    ]
    assert result["addressesLeftOut"] == 0


@pytest.mark.slow
def test_a_long_search_for_implicit_uses_links_the_files_that_see_the_class(xrefd):
    users = "".join(
        f'--- use{n}.cpp\n#include "set.h"\nbool f{n}(Set a) {{ return a < a; }}\n'
        for n in range(110)
    )
    xrefd.write(
        f"--- set.h\nstruct Set {{ bool operator<(Set); }};\n--- far.cpp\nint far;\n{users}"
    )
    unindexed = xrefd("refs", "Set::operator<", "-f", "vimgrep").places
    xrefd("index", "--no-link")
    assert xrefd("refs", "Set::operator<", "-f", "vimgrep").places == unindexed
    assert len(unindexed) == 111
    assert 0.98 < xrefd("status", "-f", "json").json["linked"] < 1
