"""Each test is a few files. In the first, the site is between `«` and `»`."""

import re

import pytest

from xrefd.cpp.macros.conditions import evaluate
from xrefd.cpp.macros.sites import expand_site
from xrefd.model.facts import Site


class Host:
    def __init__(self, files, mapped):
        self.files = {name: text.encode() for name, text in files.items()}
        self.mapped = mapped

    def text(self, path):
        return self.files.get(path, b"")

    def resolve_include(self, spelling, angled, from_path):
        return self.mapped.get(spelling, [spelling] if spelling in self.files else [])

    def find_macro(self, name, from_path):
        for path, text in self.files.items():
            if found := re.search(rb"#define (%b)\b" % re.escape(name.encode()), text):
                return path, found.start(1)
        return None


def expand(main, others=None, mapped=None):
    before, site, after = re.split("[«»]", main)
    host = Host({"main.h": before + site + after, **(others or {})}, mapped or {})
    start = len(before.encode())
    where = Site(start, start + len(site.encode()), site.startswith("#"), "site")
    return host, expand_site(host, "main.h", where)


def text_of(*arguments, **options):
    expansion = expand(*arguments, **options)[1]
    assert expansion.cut is None
    return "".join(expansion.text.decode().split())


def origins_of(name, *arguments):
    host, expansion = expand(*arguments)
    places = expansion.origins(expansion.text.index(name.encode()))
    return [(at.path, host.text(at.path)[at.offset :][: at.length].decode()) for at in places]


TOKENS = {
    "tokens.def": """
#ifndef TOK
#define TOK(X)
#endif
#ifndef KEYWORD
#define KEYWORD(X, Y) TOK(kw_ ## X)
#endif
TOK(comma)
KEYWORD(if, 1)
#undef TOK
#undef KEYWORD
"""
}
TOKEN_ENUM = 'enum {\n#define TOK(X) X,\n«#include "tokens.def"»\n};'


def test_an_entry_is_the_origin_of_its_name():
    assert text_of(TOKEN_ENUM, TOKENS) == "comma,kw_if,"
    assert origins_of("comma", TOKEN_ENUM, TOKENS) == [
        ("tokens.def", "comma"),
        ("tokens.def", "TOK"),
        ("main.h", '#include "tokens.def"'),
    ]


def test_a_pasted_name_lands_on_the_part_that_the_entry_wrote():
    assert origins_of("kw_if", TOKEN_ENUM, TOKENS)[:2] == [
        ("tokens.def", "if"),
        ("tokens.def", "KEYWORD"),
    ]


def test_an_earlier_include_of_the_list_undefines_its_macros():
    main = """
#define TOK(X) X,
#include "tokens.def"
#define KEYWORD(X, Y) is_##X,
«#include "tokens.def"»
#define TOK(X) later_##X,
"""
    assert text_of(main, TOKENS) == "is_if,"


def test_a_name_from_the_macros_body_lands_on_the_call():
    header = {"traits.h": "#define ACCESSORS(T) T *getOperand(unsigned);"}
    assert origins_of("getOperand", "struct A { «ACCESSORS(Value)» };", header) == [
        ("main.h", "ACCESSORS"),
        ("traits.h", "getOperand"),
    ]


def test_a_list_that_is_a_macro_has_entries_too():
    main = "#define COLOURS(X) X(red) X(blue)\n#define ONE(N) colour_##N,\nenum { «COLOURS(ONE)» };"
    assert origins_of("colour_blue", main)[0] == ("main.h", "blue")


def test_a_header_that_undefines_its_macro_does_not_lend_it():
    others = {"other.h": "#define KEYWORD(X, Y) wrong\n#undef KEYWORD\n", **TOKENS}
    assert text_of(TOKEN_ENUM, others) == "comma,kw_if,"


def test_a_mapped_header_stands_for_several_lists_and_lists_nest():
    others = {
        "a.def": 'X(a)\n#include "b.def"\n#include "gone.def"',
        "b.def": "X(b)",
        "c.def": "X(c)",
    }
    main = '#define X(N) N,\n«#include "all.def"»'
    assert text_of(main, others, {"all.def": ["a.def", "c.def"]}) == "a,b,c,"


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ("#if 0\nX(a)\n#elif 1 + 1 == 2\nX(b)\n#else\nX(c)\n#endif", "b,"),
        ("#ifdef A_BUILDS_SWITCH\nX(a)\n#else\nX(b)\n#endif", "a,b,"),
        ("#if VERSION > 3\nX(a)\n#endif", "a,"),
        ("#ifdef GET_TABLE\nint table[];\n#endif\nX(a)", "a,"),
        ("#ifdef Y\nX(a) Y(b)\n#endif", ""),
        ("#if defined(X) && !defined Y\n#define Y(N) X(y_##N)\n#endif\nY(a)", "y_a,"),
        ("X(\n#if 0\na\n#else\nb\n#endif\n)", "b,"),
        ('/*\n#define X(N) no\n*/ X(a) // X(b)\n#define NEXT "b.def"\n#include NEXT', "a,b,"),
    ],
)
def test_conditions_in_a_list(entries, expected):
    others = {"a.def": entries, "b.def": "X(b)"}
    assert text_of('#define X(N) N,\n«#include "a.def"»', others) == expected


def test_the_arm_that_holds_the_site_is_taken():
    main = "#ifdef A\n#define X(N) a_##N\n#else\n#define X(N) b_##N\n#endif\n"
    assert text_of(main + "«X(n)»") == "b_n"
    assert text_of(main.replace("#else", "«X(n)»\n#else")) == "a_n"


@pytest.mark.parametrize(
    ("macros", "call", "expected"),
    [
        ("F(a, b) a ## b ## _t", "F(, y) F(x, ) F(,)", "y_tx_t_t"),
        ("S(a) #a", r'S(a + "\n")', r'"a+\"\\n\""'),
        ("CAT(a, b) a##b|LATE(a, b) CAT(a, b)|P pre", "CAT(P, x) LATE(P, x)", "Pxprex"),
        ("F(a, ...) g(a, __VA_ARGS__)", "F(1, (2, 3), 4)", "g(1,(2,3),4)"),
        ("F(a, rest...) g(a, ## rest)", "F(1) F(1, 2)", "g(1)g(1,2)"),
        ("F(a, ...) g(a __VA_OPT__(,) __VA_ARGS__)", "F(1) F(1, 2)", "g(1)g(1,2)"),
        ("A B a|B A b", "A", "Aba"),
        ("ALIAS F|F(x) [x]", "ALIAS(1) F", "[1]F"),
        ("F(x) x F|G(x) x", "G(F(1))(2)", "1F(2)"),
        ("F(x) x*G|G(x) F(x)", "F(2)(9)", "2*9*G"),
        ("F(a, b) a b", "F(1) F(1, 2, 3)", "112"),
        ("F(a) \\\n a", 'F(R"x(,))x")', 'R"x(,))x"'),
    ],
)
def test_replacement(macros, call, expected):
    definitions = "".join(f"#define {macro}\n" for macro in macros.split("|"))
    assert text_of(f"{definitions}«{call}»") == expected


@pytest.mark.parametrize("site", ["«UNKNOWN(a)»", '«#include "gone.def"»', "#define F(a) a\n«F(a»"])
def test_nothing_comes_of_a_site_that_cannot_be_expanded(site):
    _, expansion = expand(site)
    assert (expansion.text, expansion.origins(0), expansion.cut) == (b"", (), None)


DOUBLING = "".join(f"#define M{n} M{n + 1} M{n + 1}\n" for n in range(40))


@pytest.mark.parametrize(
    ("main", "limit"),
    [
        ('«#include "self.def"»', "includes nested"),
        ("#define F(x) x\n«" + "F(" * 300 + ")" * 300 + "»", "calls nested"),
        (DOUBLING + "«M0»", "tokens"),
        ("#define C(x) x##x\n#define D(x) C(x)\n«" + "D(" * 40 + "a" + ")" * 40 + "»", "bytes"),
        ("#define F(...) " + "__VA_OPT__(" * 2000 + ")" * 2000 + "\n«F(a)»", "nested"),
    ],
    ids=["include", "arguments", "doubling", "pasting", "optional"],
)
@pytest.mark.slow
def test_runaway_input_stops_at_a_named_limit(main, limit):
    assert limit in expand(main, {"self.def": '#include "self.def"'})[1].cut


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("1 + 2 * 3", 7),
        ("( 1 + 2 ) * - 3", -9),
        ("0x10 >> 2 == 4 ? 010 : 0", 8),
        ("- 7 / 2", -3),
        ("1 / 0", 0),
        ("! 0 && 1'000UL", 1),
        ("1 +", None),
        ("f ( 1 )", None),
        ("( " * 5000 + "1", None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_condition_values(expression, value):
    assert evaluate(expression.encode().split()) == value
