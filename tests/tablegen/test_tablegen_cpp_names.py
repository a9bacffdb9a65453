"""Between records and C++, in both directions."""

import pytest
from tablegen_trees import (  # noqa: F401
    LLVM_22,
    TARGET_TD,
    dialect_on,
    llvm_22_files,
    open_dialect,
    private_cache,
)

from marked import check
from xrefd.model.lru import SizedCache
from xrefd.tablegen.expansion import catalog, units
from xrefd.tablegen.expansion.expander import Expander
from xrefd.workspace.pool import Pool

TREE = (
    TARGET_TD
    + """
--- lib/Target/Toy/Toy.td
include "llvm/Target/Target.td"
include "ToyInfo.td"
def «target:Toy» : Target;
--- lib/Target/Toy/ToyInfo.td
let Namespace = "TY" in {
  foreach i = 0-3 in def «register:R#i» : Register;
  def «index:sub_lo» : SubRegIndex;
}
def «class:GPR» : RegisterClass<"TY", (sequence "R%u", 0, 3)>;
def «pairs:Pairs» : RegisterTuples<[(decimate GPR, 2), (decimate (shl GPR, 1), 2)]>;
class I : Instruction {
  let Namespace = "TY"; let UseNamedOperandTable = 1; let InOperandList = (ins GPR:$«operand:src»);
}
multiclass Arith { def ri : I; }
defm «add:ADD» : Arith;
def «feature:FeatureMul» : SubtargetFeature<"mul", "HasMul">;
def «convention:CC_Toy» : CallingConv;
class SysReg : SearchableTable { let SearchableFields = ["«key:Name»"]; }
class ReadOnly : SysReg;
def : ReadOnly;
def STATUS : ReadOnly;
--- lib/Target/Other/Other.td
include "llvm/Target/Target.td"
def «other:ADDri» : Instruction { let Namespace = "Other"; }
def Other : Target;
--- clang/include/clang/Basic/Attr.td
class Argument<string name> { string Name = name; }
class StringArgument<string name> : Argument<name>;
class Attr { bit ASTNode = 1; list<Argument> Args = []; code AdditionalMembers = [{}]; }
class InheritableAttr : Attr;
def «attribute:Section» : InheritableAttr {
  let Args = [StringArgument<"«argument:name»">];
  let AdditionalMembers = [{ bool «member:isText»() const { return check(); } }];
}
--- clang/include/clang/Basic/Diagnostic.td
class Diagnostic;
def «diagnostic:err_bad» : Diagnostic;
--- clang/include/clang/Basic/StmtNodes.td
class StmtNode<bit abstract> { bit Abstract = abstract; }
def «abstract:Expr» : StmtNode<1>;
def «statement:ForStmt» : StmtNode<0>;
--- clang/include/clang/Basic/TypeNodes.td
class TypeNode { bit Abstract = 0; }
def «type:PointerType» : TypeNode;
--- include/llvm/Option/OptParser.td
class Option;
--- tools/one/Options.td
include "llvm/Option/OptParser.td"
def «option:help» : Option;
--- tools/two/Options.td
include "llvm/Option/OptParser.td"
def «option2:help» : Option;
--- mlir/include/mlir/IR/OpBase.td
class Dialect { string cppNamespace; }
class Op<Dialect d> { Dialect opDialect = d; dag arguments; }
def ins; def AnyType;
--- mlir/include/mlir/Toy/Ops.td
include "mlir/IR/OpBase.td"
def «dialect:Toy_Dialect» : Dialect { let cppNamespace = "::mlir::toy"; }
def «op:Toy_AddOp» : Op<Toy_Dialect> { let arguments = (ins AnyType:$lhs); }
--- mlir/lib/Toy/Ops.cpp
using namespace mlir;
"""
)
TOY = "lib/Target/Toy/MC/Printer.cpp"
MLIR = "mlir/lib/Toy/Ops.cpp"


@pytest.mark.parametrize(
    ("name", "asker", "label"),
    [
        ("llvm::TY::ADDri", TOY, "add"),
        ("TY::ADDri", TOY, "add"),
        ("llvm::Other::ADDri", TOY, "other"),
        ("llvm::TY::R2", TOY, "register"),
        ("llvm::TY::R2_R3", TOY, "pairs"),
        ("llvm::TY::GPRRegClass", TOY, "class"),
        ("llvm::TY::GPRRegClassID", TOY, "class"),
        ("llvm::TY::sub_lo", TOY, "index"),
        ("llvm::TY::OpName::src", TOY, "operand"),
        ("llvm::TY::NUM_TARGET_REGS", TOY, "target"),
        ("llvm::ToyGenInstrInfo", TOY, "target"),
        ("llvm::Toy::FeatureMul", "elsewhere.cpp", "feature"),
        ("llvm::ToySubtarget::hasMul", TOY, "feature"),
        ("CC_Toy", TOY, "convention"),
        ("llvm::Sys::lookupSysRegByName", TOY, "key"),
        ("clang::SectionAttr", "a.cpp", "attribute"),
        ("clang::attr::Section", "a.cpp", "attribute"),
        ("clang::SectionAttr::getName", "a.cpp", "argument"),
        ("clang::SectionAttr::isText", "a.cpp", "member"),
        ("clang::diag::err_bad", "a.cpp", "diagnostic"),
        ("clang::Stmt::ForStmtClass", "a.cpp", "statement"),
        ("clang::Stmt::firstExprConstant", "a.cpp", "abstract"),
        ("clang::Type::Pointer", "a.cpp", "type"),
        ("OPT_help", "tools/one/main.cpp", "option"),
        ("two::OPT_help", "tools/two/main.cpp", "option2"),
        ("mlir::toy::AddOp", MLIR, "op"),
        ("mlir::toy::ToyDialect", MLIR, "dialect"),
        ("llvm::TY::R1_R2", TOY, None),
        ("llvm::ADDri", TOY, None),
        ("CC_Toy", "elsewhere.cpp", None),
        ("clang::SectionAttr::check", "a.cpp", None),
        ("clang::Stmt::ExprClass", "a.cpp", None),
        ("llvm::Type::Pointer", "a.cpp", None),
        ("mlir::AddOp", MLIR, None),
    ],
)
def test_generated(tmp_path, name, asker, label):
    dialect, marks = open_dialect(tmp_path, TREE)
    scope, _, word = name.rpartition("::")
    found = dialect.generated(scope, word, str(tmp_path / asker))
    if label is None:
        assert found is None
        return
    origin, (mark,) = found.symbol.origins[0], marks[label]
    assert (origin.path, origin.offset) == (mark.path, mark.offset)
    assert dialect.cpp_names(found.symbol) == [word]


def test_each_cpp_name_is_a_symbol_of_its_own(tmp_path):
    dialect, marks = open_dialect(tmp_path, TREE)
    names = [("TY", "COPY"), ("Other", "COPY"), ("TY", "GPRRegClass"), ("TY", "GPRRegClassID")]
    symbols = [dialect.generated(*name, str(tmp_path / TOY)).symbol for name in names]
    assert len({symbol.id for symbol in symbols}) == 4
    (mark,) = marks["class"]
    assert dialect.symbols_at(mark.path, mark.offset)[:2] == symbols[2:]


@pytest.fixture
def expansions(monkeypatch):
    """One entry for each expansion that runs."""
    runs, run = [], Expander.run
    monkeypatch.setattr(Expander, "run", lambda self: runs.append(run(self)))
    monkeypatch.setattr(catalog, "_catalogs", SizedCache(0))
    return runs


def test_a_miss_expands_nothing(tmp_path, expansions):
    dialect, _ = open_dialect(tmp_path, TREE)
    for scope in "", "llvm", "std", "llvm::ToyFrameLowering", "clang", "mlir":
        for asker in TOY, MLIR:
            assert dialect.generated(scope, "vector", str(tmp_path / asker)) is None
    assert dialect.symbols_named("ADDress") == []
    assert not expansions
    assert dialect.generated("llvm::Other", "ADDri", str(tmp_path / TOY))
    assert len(expansions) == 1


def test_a_large_root_is_expanded_in_another_process(tmp_path, expansions, monkeypatch):
    monkeypatch.setattr(units, "LARGE_UNIT", 0)
    dialect, _ = open_dialect(tmp_path, TREE)
    assert dialect.generated("TY", "ADDri", str(tmp_path / TOY))
    assert not expansions


def test_each_kind_of_work_on_a_root_gives_the_same_in_a_worker(tmp_path, monkeypatch):
    def answers(cache):
        monkeypatch.setenv("XREFD_CACHE_DIR", str(tmp_path / cache))
        dialect, marks = open_dialect(tmp_path / "tree", TREE)
        (register,) = dialect.symbols_named("R2")
        library = str(tmp_path / "tree/include/llvm/Target/Target.td")
        return (
            list(dialect.occurrences(register)),
            dialect.snippets(marks["member"][0].path),
            dialect.symbols_at(library, len("class ")),
        )

    here, call, results = answers("here"), Pool.call, []
    monkeypatch.setattr(units, "LARGE_UNIT", 0)
    monkeypatch.setattr(Pool, "call", lambda *given: results.append(call(*given)) or results[-1])
    assert all(here) and answers("apart") == here
    assert {type(result) for result in results} == {bytes, dict, bool}


def test_expansions_are_stored_until_a_file_that_they_read_changes(tmp_path, expansions):
    dialect, _ = open_dialect(tmp_path, TREE)
    assert dialect.generated("TY", "ADDri", str(tmp_path / TOY))
    count = len(expansions)
    assert dialect_on(tmp_path).generated("TY", "ADDri", str(tmp_path / TOY))
    assert len(expansions) == count
    edited = tmp_path / "lib/Target/Toy/ToyInfo.td"
    edited.write_text(edited.read_text().replace("def ri", "def rr"))
    assert dialect_on(tmp_path).generated("TY", "ADDrr", str(tmp_path / TOY))
    assert not dialect_on(tmp_path).generated("TY", "ADDri", str(tmp_path / TOY))


@pytest.mark.parametrize(
    ("scope", "name", "record"),
    [
        ("llvm::Intrinsic", "memcpy", "int_memcpy"),
        (
            "llvm::Intrinsic",
            "arm_mve_vldr_gather_base_predicated",
            "int_arm_mve_vldr_gather_base_predicated",
        ),
        ("llvm::Attribute", "ByVal", "ByVal"),
        ("llvm::omp", "OMPD_parallel_for", "OMP_ParallelFor"),
    ],
)
@pytest.mark.slow
def test_names_in_llvm_22(scope, name, record):
    llvm_22_files()
    assert dialect_on(LLVM_22).generated(scope, name, "").symbol.name == record


def test_references_cross_the_border_both_ways(tmp_path):
    check(
        tmp_path,
        TARGET_TD
        + """
--- lib/Target/Toy/Toy.td
include "llvm/Target/Target.td"
def Toy : Target;
def «jump:JMP» : Instruction { let Namespace = "Toy"; }
def Alias { Instruction To = «jump@Alias:JMP»; string Text = "selectAddr"; }
def call : SDNode<"ToyISD::«node@call:CALL»">;
def addr : ComplexPattern<2, "«select@addr:selectAddr»">;
class Sized<string size> : ComplexPattern<2, "selectAddr" # size>;
def HasMul : Predicate<"Subtarget->«has:hasMul»()">;
def FeatureMul : SubtargetFeature<"mul", "«field=write:HasMul»">;
multiclass Leaves<code test> { def _leaf : PatLeaf<test>; }
defm small : Leaves<[{ return Subtarget->«has@small:hasMul»() && Toy::«jump:JMP»; }]>;
class IfSubtarget<string test> : CCIf<!strconcat("subtarget().", test)>;
def : IfSubtarget<"«has:hasMul»()">;
--- lib/Target/Toy/ToySubtarget.h
namespace llvm {
namespace ToyISD { enum { «node:CALL» }; }
struct ToySubtarget { bool «field:HasMul»; bool «has:hasMul»() const; };
struct Unrelated { bool hasMul() const; };
ToySubtarget &subtarget();
}
--- lib/Target/Toy/ToySubtarget.cpp
#include "ToySubtarget.h"
--- lib/Target/Toy/ToyISelDAGToDAG.cpp
#include "ToyISelDAGToDAG.h"
#include "ToyGenDAGISel.inc"
--- lib/Target/Toy/ToyISelDAGToDAG.h
#include "ToySubtarget.h"
using namespace llvm;
struct ToyDAGToDAGISel {
  const ToySubtarget *Subtarget;
  bool «select:selectAddr»() { return Toy::«jump@selectAddr:JMP» + Other::JMP; }
};
--- lib/Target/Other/Other.td
include "llvm/Target/Target.td"
def Other : Target;
def JMP : Instruction { let Namespace = "Other"; }
""",
    )


def test_a_header_may_open_a_targets_namespace_to_other_files(tmp_path):
    check(
        tmp_path,
        TARGET_TD
        + """
--- lib/Target/Toy/Toy.td
include "llvm/Target/Target.td"
def Toy : Target;
def «j:JMP» : Instruction { let Namespace = "Toy"; }
--- lib/Target/Toy/open.h
#include "ToyGenInstrInfo.inc"
using namespace llvm::Toy;
int first = llvm::Toy::«j:JMP»;
--- tools/main.cpp
#include "open.h"
int jump = «j:JMP»;
""",
    )
