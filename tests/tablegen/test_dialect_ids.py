"""An id outlasts an edit above its symbol and a move of the tree, and tells namesakes apart."""

import re

import pytest
from tablegen_trees import dialect_on, open_dialect

from marked import write_tree
from xrefd.gcc.binding.dialect import MachineDescriptions
from xrefd.workspace.workspace import Workspace

TABLEGEN = """
--- main.td
class C<int «a:n»> {
  defvar «b:v» = 1;
  list<int> «c:Twice» = !foreach(«d:x», [n], !foldl(0, [x], «e:v», «f:x», v));
}
foreach «g:i» = [1] in def «h:A#i» : C<i> { defvar «i:i» = 2; }
foreach «j:i» = [2] in def «k:A#i» : C<i> { defvar «l:i» = 3; }
def : C<1> { int «m:Own» = 1; defvar «n:v» = 1; }
def : C<2> { int «o:Own» = 2; defvar «p:v» = 2; }
multiclass «q:Unused» { if 1 then def «r:rr»; else def «s:rr»; }
multiclass Idle { def «t:rr»; foreach «u:i» = [1] in { defvar «v:i» = 1; } }
"""
GCC = {
    "gcc/config/one/one.md": """(define_constants [(SP_REG 7)])
(define_mode_iterator GPR [SI DI])
(define_attr "type" "alu,load" (const_string "alu"))
(define_predicate "small_operand" (match_test "1"))
(define_insn "add<mode>3" [(match_operand:GPR 0 "small_operand")] "" "")
(define_insn "*hidden" [(reg SP_REG)] "" "")
(define_insn "" [(reg SP_REG)] "" "")
(define_split [(reg SP_REG)] "" [])
""",
    "gcc/config/one/one.opt": "mfast\nTarget Mask(FAST) Var(one_isa)\n",
    "gcc/match.pd": "(match (nop @0) (convert @0))\n(for op (plus) (simplify (op (nop @0)) @0))\n",
}
COMMENTS = {"td": "// Above.\n", "md": ";; Above.\n", "opt": "; Above.\n\n", "pd": "/* Above. */\n"}


def test_namesakes_have_ids_of_their_own(tmp_path):
    dialect, marks = open_dialect(tmp_path, TABLEGEN)
    ids = {dialect.symbols_at(*mark[:2])[0].id for (mark,) in marks.values()}
    assert len(ids) == len(marks)


def tablegen_tree(root):
    write_tree(root, TABLEGEN)
    return dialect_on


def gcc_tree(root):
    write_tree(root, "".join(f"--- {name}\n{text}" for name, text in GCC.items()))
    return lambda root: MachineDescriptions(tree := Workspace(str(root)), tree.profile)


def all_ids(root, write, *, commented):
    make_dialect, words = write(root), []
    for path in sorted(path for path in root.rglob("*") if path.is_file()):
        text, comment = path.read_text(), COMMENTS[path.suffix[1:]] * commented
        path.write_text(comment + text)
        words += [(str(path), len(comment) + word.start()) for word in re.finditer(r"\w+", text)]
    dialect = make_dialect(root)
    return [symbol.id for word in words for symbol in dialect.symbols_at(*word)]


@pytest.mark.parametrize("write", [tablegen_tree, gcc_tree])
def test_ids_hold_no_offset_and_no_absolute_path(tmp_path, write):
    ids = all_ids(tmp_path / "here", write, commented=False)
    assert len(set(ids)) > 10
    assert ids == all_ids(tmp_path / "elsewhere", write, commented=True)
