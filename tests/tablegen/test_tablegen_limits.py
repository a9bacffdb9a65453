"""Input that is broken, huge or circular ends, and says where it was cut."""

import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from tablegen_trees import dialect_on, expand_text, private_cache  # noqa: F401

from marked import check
from xrefd.tablegen.expansion import expander, limits
from xrefd.tablegen.syntax.directives import scan_directives


def ask_everything(root, text, most=60):
    """Every method, at the first and last words. Gives the dialect."""
    path = root / "main.td"
    path.write_text(text)
    dialect, path = dialect_on(root), str(path)
    dialect.outline(path)
    dialect.snippets(path)
    words = [word.start() for word in re.finditer(r"\w+", text)]
    for offset in {*words[: most // 2], *words[-most // 2 :]}:
        for symbol in dialect.symbols_at(path, offset)[:2]:
            assert all(use.offset + use.length <= len(text) for use in dialect.occurrences(symbol))
            dialect.describe(symbol)
            dialect.supertypes(symbol)
    return dialect


DEEP = 1500
CUT = {
    "includes itself": 'include "main.td"\ninclude "main.td"',
    "instantiates itself": "multiclass M { defm a : M; defm b : M; } defm x : M;",
    "depends on others": "class C<int n> { int r = C<!add(n, 1)>.r; } def x#C<0>.r;",
    "depends on others more": "class C { int a = b; int b = a; } def c : C; def x#!add(c.a, 1);",
    "nests more than": "def x { dag d = " + "(a " * DEEP + ")" * DEEP + "; }",
    "nests more": "let a = 1 in " * DEEP + "def x;",
    "ancestors more than": "class C0;" + "".join(f"class C{n + 1} : C{n};" for n in range(DEEP)),
    "defms nest": "multiclass M0 { def a; }"
    + "".join(f"multiclass M{n + 1} {{ defm a : M{n}; }}" for n in range(200))
    + "defm x : M200;",
}
EXHAUSTED = {
    "steps": "foreach a = 0-999 in foreach b = 0-999 in foreach c = 0-999 in {}",
    "more than": "foreach i = 0...9999999999 in def x#i;",
    "items": "foreach i = !listsplat(0, 9999999999) in def x;",
    " steps": 'def x#!foldl("ab", !range(60), s, i, !strconcat(s, s));',
    "records": "foreach i = 0-2000 in def x#i;",
}


@pytest.mark.parametrize("reason", CUT)
def test_a_cut_costs_one_statement(tmp_path, reason):
    dialect = ask_everything(tmp_path, f"def before;\n{CUT[reason]}\ndef after;", most=10)
    assert dialect.symbols_named("before") and dialect.symbols_named("after")
    assert any(reason in cut and ": main.td: " in cut for cut in dialect.gaps(None))


@pytest.mark.parametrize("reason", EXHAUSTED)
def test_a_spent_budget_keeps_what_was_made(tmp_path, monkeypatch, reason):
    monkeypatch.setattr(limits, "MAX_STEPS", 30_000)
    monkeypatch.setattr(expander, "MAX_RECORDS", 1000)
    expansion = expand_text(tmp_path, "def before;" + EXHAUSTED[reason])
    assert "before" in expansion.evaluator.records
    assert any(reason in cut for cut in expansion.cuts)


def test_circular_classes_and_types_still_bind(tmp_path):
    text = "deftype T = list<T>; class A : B { T x; } class B : A { let x = x.x; } defvar v = v.x;"
    dialect = ask_everything(tmp_path, text)
    (field,) = dialect.symbols_named("A::x")
    assert len(list(dialect.occurrences(field))) == 5


def test_a_guard_ends_circular_includes(tmp_path):
    (tmp_path / "b.td").write_text('include "main.td"\ndef b;')
    expansion = expand_text(tmp_path, '#ifndef A\n#define A\ninclude "b.td"\ndef a;\n#endif')
    assert list(expansion.evaluator.records) == ["b", "a"] and not expansion.cuts


def test_directives_in_comments_strings_and_code_do_not_count():
    text = b'/* /* */ include "a" */ [{\n#ifdef B\n}] "#else" // #endif\nx#elsewhere include "c"'
    assert [(found.keyword, found.argument) for found in scan_directives(text)] == [
        ("include", "c")
    ]


WORDS = """
    class multiclass def defm defvar defset foreach let in if then else int list<A> A B x NAME
    0 -1 ... ? "s" [{c}] $a !if !foreach !foldl !cast<A> !add # . , ; : = < > ( ) [ ] { } /*
"""
STARTS = ["class A<int x> { A B = x; }", "def x : A<", "multiclass B { def", "\n#ifdef A\n"]
PIECES = WORDS.split() + STARTS


@settings(max_examples=80, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_text_gives_places_inside_the_file(tmp_path, pieces):
    ask_everything(tmp_path, " ".join(pieces))


def test_code_is_found_through_any_chain_of_templates_and_with_no_source_file_near(tmp_path):
    (tmp_path / ".xrefd.toml").write_text('profile = "llvm"')
    chain = "".join(f"class P{n + 1}<string s> : P{n}<s>;\n" for n in range(100))
    check(
        tmp_path,
        f"""
--- ready.h
bool «r:isReady»();
--- main.td
class Predicate<string condition> {{ string CondString = condition; }}
class P0<string s> : Predicate<s>;
{chain}
def Ready : P100<"«r~:isReady»()">;
""",
    )
