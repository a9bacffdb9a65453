"""Small TableGen trees for the tests."""

from pathlib import Path

import pytest

from debian_sources import require
from marked import write_tree
from xrefd.tablegen.binding.dialect import TableGen
from xrefd.tablegen.expansion.expander import Expander
from xrefd.tablegen.expansion.units import Files
from xrefd.workspace.workspace import Workspace

LLVM_22 = Path("/usr/include/llvm-22")

# The few classes of LLVM's Target.td that the rules go by.
TARGET_TD = """
--- include/llvm/Target/Target.td
class Target;
class Instruction {
  string Namespace = ""; bit UseNamedOperandTable = 0; dag InOperandList; string DecoderMethod = "";
}
class StandardPseudoInstruction : Instruction { let Namespace = "TargetOpcode"; }
def COPY : StandardPseudoInstruction;
class Register { string Namespace = ""; }
class RegisterClass<string namespace, dag members> {
  string Namespace = namespace; dag MemberList = members;
}
class RegisterTuples<list<dag> registers> { list<dag> SubRegs = registers; }
class SubRegIndex { string Namespace = ""; }
class SubtargetFeature<string n, string a> { string Name = n; string Attribute = a; }
class CallingConv;
class SDNode<string opcode> { string Opcode = opcode; }
class ComplexPattern<int operands, string fn> { string SelectFunc = fn; }
class Predicate<string condition> { string CondString = condition; }
class PatFrags<code predicate = [{}]> { code PredicateCode = predicate; }
class PatLeaf<code predicate> : PatFrags<predicate>;
class CCIf<string predicate> { string Predicate = predicate; }
class SearchableTable { list<string> SearchableFields; }
def ins; def add; def sequence; def decimate; def shl;
"""


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XREFD_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


def dialect_on(root):
    workspace = Workspace(str(root))
    return TableGen(workspace, workspace.profile)


def open_dialect(root, fixture):
    marks = write_tree(root, fixture)
    return dialect_on(root), marks


def expand(root, path):
    files = Files(Workspace(str(root)))
    expander = Expander(files, files.unit(str(path)))
    expander.run()
    return expander


def expand_text(root, text):
    (root / "main.td").write_text(text)
    return expand(root, root / "main.td")


def llvm_22_files():
    require(LLVM_22.exists(), "llvm-22-dev")
    return sorted(LLVM_22.rglob("*.td"))
