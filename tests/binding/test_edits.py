"""An edit drops all that it can have changed, and little else."""

import random
import re

import pytest

from marked import indexed, open_tree
from xrefd.features.project import Project
from xrefd.features.references import find_references
from xrefd.semantics import file_meanings
from xrefd.workspace import forks
from xrefd.workspace.workspace import Workspace

TREE = """
--- ir.h
#include "macros.h"
namespace ir {
struct Block { int size; Block *next; };
struct Other { int size; };
struct Base { Block *parent(); };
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
NAMES = ("ir::Block::size", "ir::Other::size", "ir::Base::parent", "ir::pick", "Hidden")
# Each is a file, a text in it, and what replaces that.
EDITS = [
    ("ir.h", "Block *parent()", "Other *parent()"),
    ("ir.h", "  Block *block()", "  Other *parent();\n  Block *block()"),
    ("ir.h", "Instr : Base", "Instr"),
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


def answers(project):
    def summary(symbol):
        answer = find_references(project, symbol)
        return answer.symbol, answer.occurrences, answer.related, answer.notes

    return [summary(symbol) for name in NAMES for symbol in project.semantics.symbols_named(name)]


def afresh(project, *, has_index=False):
    fresh = Project(Workspace(project.workspace.root))
    for path in project.workspace.open_paths():
        fresh.workspace.set_buffer(path, project.workspace.text(path))
    return indexed(fresh) if has_index else fresh


def edit(project, name, old, new):
    path = f"{project.workspace.root}/{name}"
    text = project.workspace.text(path)
    project.workspace.set_buffer(path, text.replace(old.encode(), new.encode(), 1))
    return old.encode() in text


@pytest.fixture
def bound(monkeypatch):
    """The names of the files that searches bind."""
    paths, meanings_at = set(), file_meanings.meanings_at

    def noting(db, path, *rest):
        paths.add(path.rpartition("/")[2])
        return meanings_at(db, path, *rest)

    monkeypatch.setattr(file_meanings, "meanings_at", noting)
    monkeypatch.setattr(forks, "_may_fork", False)
    return paths


@pytest.mark.parametrize("change", EDITS, ids=lambda change: re.sub(r"\W+", " ", change[2])[:30])
def test_each_kind_of_edit_is_followed(tmp_path, change):
    project, _ = open_tree(tmp_path, TREE)
    before = answers(project)
    assert edit(project, *change)
    assert answers(project) == answers(afresh(project)) != before


@pytest.mark.parametrize("seed", range(4))
def test_after_random_edits_the_answers_are_those_with_and_without_an_index(
    tmp_path, seed, monkeypatch
):
    monkeypatch.setattr(forks, "SECONDS_WORTH_A_FORK", 0)  # what a fork has read must count too
    monkeypatch.setattr(forks, "SECONDS_A_MEGABYTE", 1e-12)
    chance, (project, _) = random.Random(seed), open_tree(tmp_path / "tree", TREE)
    indexed(project)
    for _ in range(10):
        answers(project)
        for name, *texts in chance.sample(EDITS, chance.randint(1, 3)):
            _ = edit(project, name, *texts) or (texts[1] and edit(project, name, *reversed(texts)))
        with monkeypatch.context() as patch:
            patch.setenv("XREFD_CACHE_DIR", str(tmp_path / "no index"))
            plain = afresh(project)
        assert not plain.workspace.is_ready() and project.workspace.is_done()
        assert answers(project) == answers(plain)


@pytest.mark.parametrize(
    ("change", "rebound"),
    [
        (("ir.h", "// An instruction.", "// An opcode."), {"ir.h"}),
        (("ir.h", "return parent();", "return nullptr;"), {"ir.h"}),
        (
            (
                "ir.h",
                "  Block first;",
                "  public: template <class T> void unrelated(T);\n  Block first;",
            ),
            {"ir.h"},
        ),
        (("far.cpp", "return o.size;", "return 1 + o.size;"), {"far.cpp"}),
        (("far.cpp", "int far(", "static int parent;\nint far("), {"far.cpp"}),
        (("ir.h", "using Handle", "using Unused = int;\nusing Handle"), {"ir.h"}),
    ],
)
def test_an_edit_that_changes_nothing_elsewhere_costs_only_its_file(
    tmp_path, bound, change, rebound
):
    project, _ = open_tree(tmp_path, TREE)
    answers(indexed(project))
    bound.clear()
    assert edit(project, *change)
    after = answers(project)
    assert bound == rebound
    assert after == answers(afresh(project))


def test_a_name_that_one_source_file_reads_costs_only_that_file(tmp_path, bound):
    project, _ = open_tree(
        tmp_path, TREE + '--- own.cpp\n#include "ir.h"\nint f() { return rare()->size; }'
    )
    answers(indexed(project))
    bound.clear()
    edit(project, "ir.h", "enum Kind", "Block *rare();\nenum Kind")
    answers(project)
    assert bound == {"ir.h", "own.cpp"}


def test_a_comment_in_a_file_that_sought_a_generated_name_costs_only_that_file(tmp_path, bound):
    more = '--- Ops.td\ninclude "mlir/IR/OpBase.td"\n--- a.cpp\n#include "ir.h"\n'
    project, _ = open_tree(tmp_path, TREE + more + "int f() { return UnknownOp::make()->size; }")
    answers(indexed(project))
    bound.clear()
    edit(project, "a.cpp", "int f", "/* Why. */ int f")
    answers(project)
    assert bound == {"a.cpp"}
