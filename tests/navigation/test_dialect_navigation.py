"""TableGen and machine descriptions get the same features as C++."""

import pytest

from marked import open_tree
from xrefd.features.class_hierarchy import class_at, subtypes, supertypes
from xrefd.features.declared_names import DeclaredNames
from xrefd.features.highlights import highlights
from xrefd.features.hover import describe
from xrefd.features.links import include_links
from xrefd.features.outline import outline
from xrefd.features.regions import folds
from xrefd.features.rename import renamable_at
from xrefd.features.workspace_symbols import workspace_symbols
from xrefd.model.errors import UserError

TABLEGEN = """
--- .xrefd.toml
profile = "llvm"
--- Base.td
// Any instruction.
class «inst:Inst» {
  int Size = 4;
}
--- Toy.td
include "Base.td"
def «nop:NOP» : «use:Inst»;
multiclass Two { def rr : «use:Inst»; }
defm ADD : Two;
"""
MACHINE = """
--- .xrefd.toml
profile = "gcc"
--- gcc/config/toy/toy.md
(include "more.md")
(define_insn "«add:addsi3»"
  [(set (match_operand:SI 0) (const_int 0))]
  ""
  "add")
--- gcc/config/toy/more.md
"""


def test_tablegen(tmp_path):
    project, marks = open_tree(tmp_path, TABLEGEN)
    toy, base = marks["nop"][0].path, marks["inst"][0].path
    assert [item.name for item in outline(project, toy)] == ["NOP", "Two", "ADD"]
    assert [link.targets for link in include_links(project, toy)] == [[base]]
    assert [use.offset for use in highlights(project, *marks["use"][0][:2])] == [
        mark.offset for mark in marks["use"]
    ]
    hover = describe(project, *marks["use"][0][:2])
    assert (hover.declaration.split()[:2], hover.comment) == (["class", "Inst"], "Any instruction.")
    [parent] = supertypes(project, class_at(project, *marks["nop"][0][:2]))
    assert "NOP" in [heir.name for heir in subtypes(project, parent)]
    found = workspace_symbols(project, DeclaredNames(project), "ADDrr").symbols
    assert [(symbol.name, symbol.place.path) for symbol in found] == [("ADDrr", toy)]
    with pytest.raises(UserError, match=r"Toy\.td:2"):
        renamable_at(project, *marks["nop"][0][:2])


def test_a_machine_description(tmp_path):
    project, marks = open_tree(tmp_path, MACHINE)
    path = marks["add"][0].path
    assert [(item.name, item.detail) for item in outline(project, path)] == [
        ("addsi3", "define_insn")
    ]
    assert [link.targets for link in include_links(project, path)] == [
        [path.replace("toy.md", "more.md")]
    ]
    assert [fold.kind for fold in folds(project, path)] == ["record"]
    assert describe(project, *marks["add"][0][:2]).declaration.startswith('(define_insn "addsi3"')
