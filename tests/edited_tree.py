"""A small tree, and edits that each change an answer in another way."""

TREE = """
--- ir.h
#include "macros.h"
namespace ir {
struct Block { int size; Block *next; int peek() { return size; } };
template <class T> int measure(T held) { return held.size; }
struct Other { int size; };
struct Base { Block *parent(); };
inline int measured() { return measure(Block()); }
// An instruction.
struct Instr : Base {
  Block *block() { return parent(); }
  auto deduced() { return block(); }
  operator Block *();
  Block first; Other second;
};
using Handle = Block *;
enum Kind { size_like };
Block *pick(Block *), *pick(int);
template <class T> struct Box { T *get(); };
struct Range { Block *begin(); };
auto trailing() noexcept(noexcept(int{})) -> Block * { return 0; }
}
--- macros.h
#define SIZE_OF(x) (x)->size
#define CURRENT ir::Instr().block()
#define DECLARE(name) ir::Block *name();
--- leaning.h
inline int leaning() { return current()->size; }
--- kinds.def
DECLARE(listed)
--- use.cpp
#include "ir.h"
#include "kinds.def"
using namespace ir;
DECLARE(made)
static Block *current();
#include "leaning.h"
int inherited(Instr *i) { return i->parent()->size; }
int deduced(Instr i) { return i.deduced()->size + CURRENT->size; }
int aliased(Handle h, Box<Block> box) { return h->size + box.get()->size; }
int picked(Instr i) { return pick(1)->size + pick(i)->size + (*i).size; }
int expanded() { return made()->size + listed()->size; }
int parts(Instr i, Range r) { auto [a, b] = i; for (auto c : r) c.size; return a.size; }
int peeked(Instr i) { return i.first.peek(); }
int missing() { return later()->size + trailing()->size; }
--- any.cpp
#include "ir.h"
int any(ir::Other *o) { return 0; }
--- call.cpp
#include "ir.h"
int call(ir::Block *b, ir::Other *o) { return SIZE_OF(b); }
struct Hidden { int size; };
--- far.cpp
#include "ir.h"
struct Hidden;
int far(ir::Other o, Hidden *h) { return o.size; }
"""
NAMES = (
    "ir::Block::size",
    "ir::Other::size",
    "ir::Base::parent",
    "ir::pick",
    "Hidden",
    "Instr::first",
)
# Each is a file, a text in it, and what replaces that.
EDITS = [
    ("ir.h", "Block *parent()", "Other *parent()"),
    ("ir.h", "  Block *block()", "  Other *parent();\n  Block *block()"),
    ("ir.h", "Instr : Base", "Instr"),
    ("ir.h", "int peek() { return size; }", "int peek() { return size++; }"),
    ("ir.h", "return held.size;", "return held.next->size + 1;"),
    (
        "ir.h",
        "int measured() { return measure(Block()); }",
        "int measured() { return measure(Other()); }",
    ),
    ("ir.h", "return block();", "return &second;"),
    ("ir.h", "operator Block *", "operator Other *"),
    ("ir.h", "Block first; Other second;", "Other second; Block first;"),
    ("ir.h", "Handle = Block", "Handle = Other"),
    ("ir.h", "*pick(int);", "*pick(long);\nOther *pick(int);"),
    ("ir.h", "T *get(); };", "T *get(); };\ntemplate <> struct Box<Block> { Other *get(); };"),
    ("ir.h", "Block *begin()", "Other *begin()"),
    ("ir.h", "-> Block *", "-> Other *"),
    ("ir.h", "enum Kind", "Other *later();\nenum Kind"),
    (
        "ir.h",
        "namespace ir {",
        "namespace ir {\nnamespace in { struct Other *later(); } using namespace in;",
    ),
    ("ir.h", "struct Other { int size; };", "struct Other : Block {};"),
    ("ir.h", "// An instruction.", "// An instruction\n// of a block."),
    ("ir.h", "return parent();", "int local = 0; return parent();"),
    ("macros.h", "CURRENT ir::Instr().block()", "CURRENT (&ir::Instr().second)"),
    ("macros.h", "ir::Block *name", "ir::Other *name"),
    ("kinds.def", "DECLARE(listed)", "ir::Other *listed();"),
    ("use.cpp", "static Block *current", "static Other *current"),
    ("use.cpp", '#include "leaning.h"\n', ""),
    ("use.cpp", "int missing", "struct Hidden { int x; };\nint missing"),
    ("call.cpp", "SIZE_OF(b)", "SIZE_OF(o)"),
    ("call.cpp", "struct Hidden {", "struct Renamed {"),
    ("call.cpp", "int call", 'ir::Other *current();\n#include "leaning.h"\nint call'),
    ("any.cpp", "return 0;", "return SIZE_OF(o);"),
]
