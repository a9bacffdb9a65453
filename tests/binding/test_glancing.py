"""What is told from a file's text alone, held against what the parser finds."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xrefd.config.profile import Macros
from xrefd.cpp.binding.text_filter import may_export, word_of_key
from xrefd.cpp.syntax.reader import read_facts

DECLARATIONS = b"""
#define WIDTH(x) x
namespace ir { inline namespace v1 {
class Later;
struct Block final : Base { int size : 3, *next; struct Inner {}; void grow() const; };
enum Colour { red, green = 2 /* why */,
              blue };
typedef void (*visitor)(Block *, int);
typedef int first, second;
template <class T> struct Box; template <> struct Box<int> {};
using Alias = Block; using other::borrowed;
extern const char *pattern /* = "/*" */, table[];
bool operator<(Block, Block);
int marked GTY((skip));
} }
"""


def test_it_never_denies_what_the_parser_finds():
    keys = [key for key in read_facts(DECLARATIONS, Macros(), False).exports if word_of_key(key)]
    assert {word_of_key(key) for key in keys} >= {"visitor", "second", "blue", "table", "grow"}
    assert [key for key in keys if not may_export(DECLARATIONS, key)] == []


def test_it_tells_namespaces_apart():
    text = b"""
        namespace a::b { int name; inline namespace v1 { using namespace c; } }
        namespace c { void f() { using namespace a; } }
        """
    keys = "a::b::name", "a::b", "@a::b::", "name", "a::name", "c::name", "a::c", "@c::", "@"
    assert [key for key in keys if may_export(text, key)] == ["a::b::name", "a::b", "@a::b::"]
    assert may_export(text + b"}", "c::name"), "only the parser can tell"


@pytest.mark.parametrize(
    "text",
    [
        "class name;",
        "int x = name;",
        "void f() { p->name(); q.name = ns::name; }",
        "// int name;",
        "/* see\n name (below) */",
        "static name<int> v;",
        "\nextern tree build (int, name);",
        "name variable;",
    ],
)
def test_it_denies_what_only_mentions_the_name(text):
    assert not may_export(text.encode(), "name")


TRIVIA = [
    " ",
    " ",
    "\n",
    " /* ; { // */ ",
    ' // "x" /*\n',
    " \\\n",
    "\n#if A < 2\n#endif\n",
    "/*" + "x" * 900 + "*/",
]
NEIGHBOURS = [
    "",
    'const char *u = "http://x";',
    'auto r = R"(\n/* \n// )";',
    "/* a\n // b */",
    "char c = '\"';",
]
WORDS = [
    "extern int name ;",
    "void _Noreturn name ( void ) ;",
    "API void ( name ) ( int ) ;",
    "int name attribute_unused ;",
    "using other :: name ;",
    "namespace name :: inner { }",
    "template < > struct name < int > { } ;",
    "typedef void call ( int ) , name ;",
    "enum { first , name } ;",
    "using namespace name ;",
]


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.sampled_from(NEIGHBOURS), st.sampled_from(WORDS), st.data())
def test_comments_strings_and_line_breaks_hide_nothing(neighbour, words, data):
    spaced = "".join(word + data.draw(st.sampled_from(TRIVIA)) for word in words.split())
    text = f"{neighbour} {spaced}".encode()
    keys = read_facts(text, Macros(), False).exports
    assert [key for key in keys if not may_export(text, key)] == []
