"""MLIR's generated classes, on a small model of MLIR."""

import pytest

from marked import check, open_tree
from xrefd.features.references import find_references
from xrefd.features.rename import renamable_at
from xrefd.model.errors import UserError

MLIR = """
--- mlir/IR/OpBase.td
def ins; def outs;
class Dialect { string cppNamespace; bit usePropertiesForAttributes = 1; }
class TypeConstraint<string name> { string cppType = name; }
class Variadic<TypeConstraint type> : TypeConstraint<type.cppType>;
class Attr { string storageType = "::mlir::IntegerAttr"; string returnType = "int";
             string constBuilderCall = "0"; }
def Any : TypeConstraint<"::mlir::Type">;
def Number : Attr;
class Trait;
class Native<string name> : Trait { string trait = name; string cppNamespace = "::mlir"; }
class Match<list<string> names> : Trait;
class OpBuilder<dag parameters, code text = ""> { dag dagParams = parameters; code body = text; }
class Op<Dialect dialect, list<Trait> props = []> {
  Dialect opDialect = dialect; string cppNamespace = dialect.cppNamespace;
  dag arguments = (ins); dag results = (outs); list<Trait> traits = props;
  list<OpBuilder> builders = []; string assemblyFormat = ?; code extraClassDeclaration = ?;
  bit hasVerifier = 0; bit hasFolder = 0;
}
class AttrOrTypeDef;
class TypeDef<Dialect d, string name> : TypeConstraint<d.cppNamespace # "::" # name # "Type">,
                                        AttrOrTypeDef {
  Dialect dialect = d; string cppClassName = name # "Type"; dag parameters = (ins);
  string cppBaseClassName = "::mlir::Type"; bit genAccessors = 1;
  string storageNamespace = "detail"; string storageClass = name # "TypeStorage";
}
class InterfaceMethod<string type, string n, code text = ""> {
  string returnType = type; string name = n; code defaultBody = text;
}
class Interface<string name> : Trait {
  string cppInterfaceName = name; string trait = name # "::Trait"; string cppNamespace = "::toy";
  list<InterfaceMethod> methods = [];
}
class OpInterface<string name> : Interface<name>;
class DeclareInterfaceMethods;
class Declare<OpInterface i> : DeclareInterfaceMethods, OpInterface<i.cppInterfaceName> {
  let methods = i.methods;
}
class Case<string name> { string symbol = name; }
class EnumInfo<string name, list<Case> cases> {
  string className = name; list<Case> enumerants = cases; string cppNamespace = "::toy";
  string symbolToStringFnName = "stringify" # name; string symbolToStringFnRetType = "int";
  string stringToSymbolFnName = "symbolize" # name; string maxEnumValFnName = "most" # name;
  string underlyingToSymbolFnName = "symbolize" # name;
}
class Option<string name> { string cppName = name; string type = "int"; }
class PassBase { string baseClass = "::mlir::Pass"; list<Option> options = []; }
class InterfacePass;
class Pass<string name> : PassBase;
--- mlir/IR/Op.h
namespace mlir {
struct Type { template <class T, class Base, class Storage> struct TypeBase : Base {}; };
struct Attribute { int isNull(); };
struct Value { Type getType(); };
struct ValueRange { Value operator[](int); };
struct OpBuilder; struct OperationState; struct Pass { template <class T> struct Option {}; };
struct OpState { int getLoc(); };
template <class T> struct Op : OpState {};
template <class T> struct Sized { int getSize(); };
template <class I, class T> struct OpInterface : OpState { template <class O> struct Trait {}; };
namespace detail { template <class T> struct TypedValue : Value { T getType(); }; }
}
namespace llvm { template <class T> struct ArrayRef { const T &operator[](int); }; }
--- toy/Toy.h
#include "mlir/IR/Op.h"
#include "toy/Toy.h.inc"
--- toy/Toy.td
include "mlir/IR/OpBase.td"
def Toy_Dialect : Dialect { let cppNamespace = "::toy"; }
include "toy/Ops.td"
--- toy/Ops.td
"""
USER = '--- lib/user.cpp\n#include "toy/Toy.h"\n'


def test_accessors_and_the_strings_that_name_their_labels(tmp_path):
    ops = """
def «op:Toy_AddOp» : Op<Toy_Dialect, [Match<["«lhs:left_side»", "out"]>]> {
  let arguments = (ins Any:$«lhs:left_side», Number:$step);
  let assemblyFormat = "`\\"` $«lhs:left_side» $step";
}
def Toy_SubOp : Op<Toy_Dialect> { let arguments = (ins Any:$«other:left_side»); }
"""
    user = """
void f(toy::«op:AddOp» add, toy::SubOp sub) {
  add.«lhs:getLeftSide»(); sub.«other:getLeftSide»(); add.setStep(1);
}
"""
    check(tmp_path, MLIR + ops + USER + user)


def test_chains_reach_types_traits_and_adaptors(tmp_path):
    ops = """
def Wide : TypeDef<Toy_Dialect, "Int"> { let parameters = (ins "int":$«width:bit_width»); }
def Toy_AddOp : Op<Toy_Dialect, [Native<"Sized">]> {
  let arguments = (ins Any:$lhs); let results = (outs Wide:$sum); let hasFolder = 1;
}
"""
    user = """
using namespace toy;
int f(AddOp op) { op.«size:getSize»(); return op.getSum().getType().«width:getBitWidth»(); }
int g(AddOp::Adaptor adaptor) { adaptor.getLhs().«type:getType»(); }
int AddOp::fold(FoldAdaptor adaptor) { return adaptor.getLhs().«null:isNull»(); }
int h() { return IntType::get(0, 8).«width:getBitWidth»(); }
"""
    marked = MLIR.replace("int getSize", "int «size:getSize»").replace("isNull", "«null:isNull»")
    check(tmp_path, marked.replace("Type getType", "Type «type:getType»") + ops + USER + user)


def test_code_in_a_record_is_bound_inside_its_class(tmp_path):
    ops = """
defvar shared = [{ struct Part { int «field:size»; }; }];
def Toy_AddOp : Op<Toy_Dialect> {
  let builders = [OpBuilder<(ins "int":$n), [{ «make:make»(n).«field:size»; }]>];
  let extraClassDeclaration = shared # [{
    static Part «make:make»(int);
    static Part «other:make»(int, int);
    int twice() { return «make:make»(2).«field:size»; }
  }];
}
"""
    user = """
toy::AddOp::Part toy::AddOp::«make:make»(int) { return «other:make»(1, 2); }
int f(toy::AddOp::Part part) { return part.«field:size»; }
"""
    check(tmp_path, MLIR + ops + USER + user)


def test_a_generated_class_hides_an_outer_one_and_defines_a_declared_one(tmp_path):
    user = """
struct «outer:AddOp» {};
namespace toy { «op:AddOp» f(); }
«outer:AddOp» g();
--- lib/forward.h
namespace toy { class «op:AddOp»; }
"""
    check(tmp_path, MLIR + "def «op:Toy_AddOp» : Op<Toy_Dialect>;\n" + USER + user)


def test_interfaces_enums_and_passes(tmp_path):
    ops = """
def Clocked : OpInterface<"Clocked"> {
  let methods = [InterfaceMethod<"int", "«asked:getClock»">];
}
def Toy_RegOp : Op<Toy_Dialect, [Declare<Clocked>]>;
def Colour : EnumInfo<"Colour", [Case<"«red:Red»">]>;
def «pass:Fuse» : Pass<"fuse"> { let options = [Option<"depth">]; }
"""
    user = """
int f(toy::Clocked any, toy::RegOp reg) { return any.«asked:getClock»() + reg.getClock(); }
int g() { return toy::stringifyColour(toy::Colour::«red:Red»); }
namespace toy {
#include "toy/Toy.h.inc"
}
struct Mine : toy::impl::«pass:FuseBase»<Mine> {};
"""
    check(tmp_path, MLIR + ops + USER + user)


def test_a_guess_passes_over_no_generated_member(tmp_path):
    ops = "def Toy_AddOp : Op<Toy_Dialect> { let arguments = (ins Any:$«lhs:lhs»); }\n"
    user = """
struct Own { int getLhs(); };
template <class T> void f(T any) { any.«lhs?:getLhs»(); }
"""
    check(tmp_path, MLIR + ops + USER + user)


def test_hooks_lead_to_their_definitions_and_are_not_renamed(tmp_path):
    ops = "def Toy_AddOp : Op<Toy_Dialect> { let hasVerifier = 1; }\n"
    user = "int toy::AddOp::«own:verify»() {}\nvoid f(toy::AddOp op) { op.«call:verify»(); }\n"
    project, marks = open_tree(tmp_path, MLIR + ops + USER + user)
    (own,), (call,) = marks["own"], marks["call"]
    (symbol,) = project.semantics.symbols_at(call.path, call.offset)
    assert [place.offset for place in project.semantics.definitions_of(symbol)] == [own.offset]
    with pytest.raises(UserError, match="the build generates"):
        renamable_at(project, own.path, own.offset)


@pytest.mark.parametrize(
    ("field", "spelled", "not_spelled"),
    [("code verifier = ?;", "left_side", "getLeftSide"), ("", "getLeftSide", "left_side")],
)
def test_each_version_has_its_own_spelling(tmp_path, field, spelled, not_spelled):
    ops = "def Toy_AddOp : Op<Toy_Dialect> { let arguments = (ins Any:$left_side); }\n"
    project, _ = open_tree(tmp_path, MLIR.replace("bit hasFolder = 0;", field) + ops)
    named = project.semantics.symbols_named
    assert [symbol.name for symbol in named(f"AddOp::{spelled}")] == [spelled]
    assert named(f"AddOp::{not_spelled}") == named("AddOp::create") == []


def test_a_field_that_cannot_be_evaluated_is_noted(tmp_path):
    ops = "def Toy_AddOp : Op<Toy_Dialect> { let arguments = (ins Unheard:$lhs); }\n"
    project, marks = open_tree(tmp_path, MLIR + ops + USER + "int f(toy::«op:AddOp» op);")
    (symbol,) = project.semantics.symbols_at(*marks["op"][0][:2])
    (note,) = find_references(project, symbol).notes
    assert "Toy_AddOp needs its arguments, but Unheard is not defined" in note


def test_the_search_box_finds_a_generated_member(tmp_path):
    ops = "def Toy_AddOp : Op<Toy_Dialect> { let arguments = (ins Any:$«lhs:left_side»); }\n"
    project, marks = open_tree(tmp_path, MLIR + ops)
    found = project.semantics.generated_named("AddOp::getLeftSideMutable")
    assert [symbol.origins[0].offset for symbol in found] == [marks["lhs"][0].offset]


def test_crlf_and_letters_beyond_ascii_move_no_name(tmp_path):
    ops = """
def Toy_AddOp : Op<Toy_Dialect> {
  let arguments = (ins Any:$«lhs:lhs»);
  let assemblyFormat = [{ `é`
    $«lhs:lhs» }];
  let extraClassDeclaration = [{ // é
    int «own:twice»() { «lhs:getLhs»(); }
    int more() { return «own:twice»(); }
  }];
}
"""
    project, marks = open_tree(tmp_path, MLIR + ops + USER)
    saved = tmp_path / "toy/Ops.td"
    saved.write_bytes(saved.read_bytes().replace(b"\n", b"\r\n"))
    for uses in marks.values():  # offsets count no `\r`
        symbol = project.semantics.symbols_at(*uses[0][:2])[0]
        found = find_references(project, symbol).occurrences
        assert [each.offset for each in found] == [use.offset for use in uses]


def test_a_class_of_the_tree_is_found_in_the_strings_that_name_it(tmp_path):
    ops = """
def Wide : TypeDef<Toy_Dialect, "Int"> { let parameters = (ins "«own:Width»":$width); }
def Toy_AddOp : Op<Toy_Dialect> {
  let builders = [OpBuilder<(ins "const «own:Width» &":$w)>];
  let extraClassDeclaration = [{ «own:Width» widest(); }];
}
"""
    header = 'namespace toy { struct «own:Width» {}; }\n#include "toy/Toy.h.inc"'
    check(tmp_path, MLIR.replace('#include "toy/Toy.h.inc"', header) + ops)
