"""Seeded properties of the C and C++ reader, on any mix of pieces."""

import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from xrefd.config.profile import Macros
from xrefd.cpp.syntax.blocks import hollow_out
from xrefd.cpp.syntax.conditionals import without_directives
from xrefd.cpp.syntax.gaps import bridge_gaps
from xrefd.cpp.syntax.lexer import code_of, directives_of, searchable_code
from xrefd.cpp.syntax.reader import read_facts
from xrefd.cpp.syntax.shapes import rewrite_declarations, shapes_for
from xrefd.model.facts import NONE
from xrefd.text import word_offsets

PIECES = [
    *[
        "{",
        "}",
        "(",
        ")",
        ";",
        ",",
        "<",
        ">",
        "::",
        "->",
        ".",
        "=",
        "*",
        "&",
        '"',
        "'",
        "/*",
        "*/",
        "//",
        "\\\n",
        "\n",
        "<%",
        "%>",
        "é",
        "1'0",
    ],
    *(" name ", " name ", " struct ", " int ", " operator ", " template ", " return ", " new "),
    *('R"x(', ')x"', "\n#if 0\n", "\n#else\n", "\n#endif\n", "\n#define M(name) ", " ## "),
    *(" FOR_EACH (name) ", " GTY(()) ", " unsigned(", " = delete;", "\nvoid f() {", "\n=======\n"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=40).map(lambda parts: "".join(parts).encode())
seeded = settings(
    max_examples=400, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)


@seeded
@given(texts)
def test_masking_keeps_every_offset(text):
    code = code_of(text)
    draft = without_directives(code, directives_of(code))
    shapes = shapes_for(Macros(attribute=("GTY",)))
    shapes.take_attributes(draft)
    shapes.rewrite_statements(draft)
    rewrite_declarations(draft, hollow_out(draft))
    bridge_gaps(draft, in_body=True)
    assert len(text) == len(code) == len(draft.text)
    assert all(text.startswith(b"name", at) for at in word_offsets(bytes(draft.text), b"name"))


@seeded
@given(texts, st.booleans())
def test_each_name_in_code_has_a_use_and_no_other_has(text, is_c):
    facts, in_code = read_facts(text, Macros(), is_c), searchable_code(text)
    for at in word_offsets(text, b"name"):
        assert (facts.use_at(at) != NONE) == in_code.startswith(b"name", at), at


def calls_made(work):
    """A measure of cost that no load on the machine can disturb."""
    count = 0

    def profile(*_):
        nonlocal count
        count += 1

    sys.setprofile(profile)
    try:
        work()
    finally:
        sys.setprofile(None)
    return count


@pytest.mark.parametrize(
    ("head", "piece", "tail"),
    [
        ("", "int f{n}(Block *b) {{ return b->size + {n}; }}\n", ""),
        ("void f() {", "int v{n} = g(v{n});\n", "}"),
        ("void f() { if (a) g();", " else if (a == {n}) g();\n", "}"),
        ("struct A {", "MEMBER_OF(m{n}) int broken{n} @;\n", "};"),
        ("enum E {", "ITEM(e{n}),\n", "};"),
        ("void f() {", "FOR_EACH (a{n}) {{ LLVM_DEBUG(g(); h()); }}\n", "}"),
    ],
)
def test_ten_times_the_text_costs_about_ten_times_as_much(head, piece, tail):
    def cost(count):
        text = head + "".join(piece.format(n=n) for n in range(count)) + tail
        return calls_made(lambda: read_facts(text.encode(), Macros(), False).complete())

    cost(1)  # the grammar is loaded once
    assert cost(500) < 12 * cost(50)
