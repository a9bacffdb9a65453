"""What is told from a file's text alone, held against what the parser finds."""

import pytest

from xrefd.binding.glance import may_export, word_of_key
from xrefd.config.profile import Macros
from xrefd.syntax.cpp.reader import read_facts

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
