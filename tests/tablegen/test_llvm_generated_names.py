"""The names of recent LLVMs, against the files that LLVM's own backends write."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from bench.llvm_names import compare, copy_sources, parts_of

from debian_sources import require
from marked import check, open_tree

VALUE_TYPES = """
--- include/llvm/CodeGen/MachineValueType.h
namespace llvm {
struct MVT {
  enum SimpleValueType {
#include "llvm/CodeGen/GenVT.inc"
  };
  MVT(SimpleValueType);
};
}
"""
TOY = """
include "llvm/Target/Target.td"
def FeatureFast : SubtargetFeature<"fast", "HasFast", "true", "">;
foreach n = 0...1 in def R#n : Register<"r"#n> { let Namespace = "Toy"; }
def GPR : RegisterClass<"Toy", [i32], 32, (add R0, R1)>;
def IntBank : RegisterBank<"Integers", [GPR]>;
def toy_call : SDNode<"ToyISD::CALL", SDTNone>;
def toy_add : SDNode<"ISD::ADD", SDTIntBinOp>;
def NEG : Instruction {
  let Namespace = "Toy";
  let OutOperandList = (outs GPR:$dst);
  let InOperandList = (ins GPR:$src);
  let UseNamedOperandTable = 1;
}
defm : RemapAllTargetPseudoPointerOperands<GPR>;
def ToyInstrInfo : InstrInfo;
def Toy : Target { let InstructionSet = ToyInstrInfo; }
"""


def installed(version):
    include = Path(f"/usr/lib/llvm-{version}/include")
    require((include / "llvm/IR/Intrinsics.td").exists(), f"llvm-{version}-dev")
    return include


@pytest.mark.slow
@pytest.mark.parametrize(
    ("version", "roots"), [(19, ["Attributes", "OMP"]), (22, ["ValueTypes", "ACC"])]
)
def test_public_names_are_found_and_none_is_invented(tmp_path, version, roots):
    parts = parts_of(include := installed(version))
    copy_sources(include, parts, tmp_path)
    for root in roots:
        result = compare(include, parts[root], tmp_path, most=60)
        assert result.public == 60 and result.found_share >= 0.98, result.missing
        assert result.invented == []


@pytest.mark.slow
def test_a_targets_names_are_those_that_tblgen_22_writes(tmp_path):
    include, tblgen = installed(22), shutil.which("llvm-tblgen-22")
    require(tblgen, "llvm-22")
    project, _ = open_tree(
        tmp_path, f'--- .xrefd.toml\ninclude_folders = ["{include}"]\n--- Toy.td\n{TOY}'
    )
    expected = {
        "sd-node-info": ["ToyISD::CALL", "ToyISD::GENERATED_OPCODE_END", "llvm::ToyGenSDNodeInfo"],
        "register-bank": ["Toy::IntBank", "Toy::IntBankID"],
        "instr-info": [
            "Toy::OpName::src",
            "Toy::OpName::NUM_OPERAND_NAMES",
            "Toy_MC::isOpcodeAvailable",
        ],
    }
    for backend, names in expected.items():
        command = [tblgen, f"-gen-{backend}", f"-I{include}", tmp_path / "Toy.td"]
        words = re.findall(r"\w+", subprocess.check_output(command, text=True))
        for name in names:
            assert name.rpartition("::")[2] in words
            [symbol] = project.semantics.symbols_named(name)
            assert symbol.origins[0].path == str(tmp_path / "Toy.td")
    for name in "ISD::ADD", "ToyISD::ADD", "Toy::IntegersRegBankID":
        found = project.semantics.symbols_named(name)  # LLVM's own header has the first
        assert not [symbol for symbol in found if symbol.origins[0].path.endswith(".td")]


def test_a_value_type_is_its_record_and_chooses_an_overload(tmp_path):
    fixture = """
--- include/llvm/CodeGen/ValueTypes.td
class ValueType { string LLVMName = NAME; }
def «other:OtherVT» : ValueType { let LLVMName = "Other"; }
def «i32:i32» : ValueType;
--- use.cpp
#include "llvm/CodeGen/MachineValueType.h"
using namespace llvm;
void «typed:take»(MVT);
void take(const char *);
void f() { «typed:take»(MVT::«i32:i32»); auto all = {MVT::SimpleValueType::«i32:i32», MVT::«other:Other»}; }
"""  # noqa: E501
    check(tmp_path, VALUE_TYPES + fixture)


@pytest.mark.parametrize(
    ("path", "text", "name"),
    [
        ("CodeGen/ValueTypes", "class ValueType; def i32 : ValueType;", "MVT::i32"),
        ("CodeGen/ValueTypes", "class ValueType; def i32 : ValueType;", "MVT::LAST_VALUETYPE"),
        ("IR/Attributes", "class EnumAttr; def Cold : EnumAttr;", "Attribute::LastEnumAttr"),
        ("Frontend/OpenMP/OMP", "class Clause; def A : Clause;", "omp::Clause::Last_"),
    ],
)
def test_an_old_version_does_not_get_a_new_ones_names(tmp_path, path, text, name):
    project, _ = open_tree(tmp_path, f"--- llvm/{path}.td\n{text}\n")
    assert project.semantics.symbols_named(name) == []


def test_runtime_calls_and_library_functions(tmp_path):
    fixture = """
--- llvm/IR/RuntimeLibcalls.td
class RuntimeLibcall; class RuntimeLibcallImpl<RuntimeLibcall provided>;
def «call:MEMCPY» : RuntimeLibcall;
def «impl:memcpy» : RuntimeLibcallImpl<«call:MEMCPY»>;
--- llvm/Analysis/TargetLibraryInfo.td
class TargetLibCall;
def «known:memcpy» : TargetLibCall;
--- use.cpp
namespace llvm {
int all[] = {RTLIB::«call:MEMCPY», RTLIB::«impl:impl_memcpy», «known:LibFunc_memcpy»};
}
"""
    check(tmp_path, fixture)
    project, marks = open_tree(tmp_path, fixture)
    [symbol] = project.semantics.symbols_named("RTLIB::LibcallImpl::impl_memcpy")
    assert symbol.origins[0].offset == marks["impl"][0].offset
    assert project.semantics.symbols_named("RTLIB::Libcall::impl_memcpy") == []


def test_a_typed_name_means_each_copy_however_many_files_use_it(tmp_path):
    users = "".join(
        f"--- {copy}/llvm/IR/Intrinsics.td\nclass Intrinsic; def «defs:int_trap» : Intrinsic;\n"
        + "".join(f"--- {copy}/{n}.cpp\nint n{n} = llvm::Intrinsic::trap;\n" for n in range(3))
        for copy in ("old", "new")
    )
    project, marks = open_tree(tmp_path, users)
    found = project.semantics.symbols_named("Intrinsic::trap")
    assert sorted(s.origins[0].path for s in found) == [mark.path for mark in marks["defs"]]


def test_the_target_parsers_names(tmp_path):
    project, marks = open_tree(
        tmp_path,
        """
        --- AArch64/AArch64.td
        class Target;
        class SubtargetFeature<string field, string value> {
          string FieldName = field; string Value = value;
        }
        class Extension<string name> { string ArchExtKindSpelling = "AEK_" # name; }
        class Architecture64<int minor> { int Major = 8; int Minor = minor; string Profile = "a"; }
        def AArch64 : Target;
        def «CortexA53:ProcA53» : SubtargetFeature<"ARMProcFamily", "CortexA53">;
        def «AEK_CRYPTO:FeatureCrypto» : Extension<"Crypto">;
        def «ARMV8A:HasV8_0» : Architecture64<0>;
        def «ARMV8_1A:HasV8_1» : Architecture64<1>;
        """,
    )
    for name, [mark] in marks.items():
        scope = "AArch64Subtarget" if name == "CortexA53" else "AArch64"
        [symbol] = project.semantics.symbols_named(f"{scope}::{name}")
        assert symbol.origins[0].offset == mark.offset


def test_a_pattern_leads_to_the_instructions_that_it_matches(tmp_path):
    project, marks = open_tree(
        tmp_path,
        """
        --- Toy.td
        class Instruction; class InstRW<dag instructions> { dag Instrs = instructions; }
        def instregex; def ADDRESS;
        foreach name = ["ADDri", "ADDrr", "SUBrr", "XADD"] in def "" # name : Instruction;
        def : InstRW<(instregex "«adds:ADD»", // or, say, (SUB)
                                "(X|SUB)«others:.»*")>;
        """,
    )
    for label, names in ("adds", ["ADDri", "ADDrr"]), ("others", ["SUBrr", "XADD"]):
        [mark] = marks[label]
        assert [s.name for s in project.semantics.symbols_at(mark.path, mark.offset)] == names
