"""Inherited members, flags, messages and dotted names as targets."""

# ruff: noqa: E501

import pytest

CLASSES = """
    --- a.h
    namespace ir {
    struct Value { int kind; void dump(); void dump(int); struct Use { int user; }; enum Id { One }; };
    struct Instr : Value { int parent(); void dump(char); };
    struct Load final : Instr { Load(int kind) {} };
    struct Store : Instr { using Value::dump; };
    struct Named { Named(); int kind; };
    struct Global : Value, Named {};
    struct Left : virtual Value { int kind; };
    struct Right : virtual Value {};
    struct Both : Right, Left {};
    using Read = Load;
    typedef struct { int x; } Point;
    template <class T> struct Vector : T { };
    template <class T> struct Box { Box(); int get(); };
    template <> struct Box<Value> : Instr {};
    template <class T> struct Small : Box<T> {};
    }
    struct Machine { int parent(); };
    --- a.cpp
    #include "a.h"
    int f(Machine *Load) { return Load->parent(); }
"""
LLVM = """
    --- llvm/include/llvm/ADT/x.h
    --- clang/include/clang/Basic/Diagnostic.td
    class DiagClass; def CLASS_NOTE : DiagClass; def CLASS_WARNING : DiagClass;
    class TextSubstitution<string t> { string Substitution = t; }
    class DiagGroup<string n, list<DiagGroup> s = []> { string GroupName = n; list<DiagGroup> SubGroups = s; }
    class InGroup<DiagGroup g> { DiagGroup Group = g; }
    class Diagnostic<string t, DiagClass c> { string Text = t; DiagClass Class = c; DiagGroup Group; }
    class Warning<string t> : Diagnostic<t, CLASS_WARNING>;
    def Const : DiagGroup<"idle-const">;
    def Idle : DiagGroup<"idle", [Const]>;
    def : DiagGroup<"lazy", [Idle]>;
    def warn_idle : Warning<"idle variable %0">, InGroup<Idle>;
    def warn_const : Warning<"idle variable %0">, InGroup<Const>;
    def warn_one : Warning<"%0 has %1 part%s1, which %plural{1:is|:are}1 100%% odd">, InGroup<DiagGroup<"odd">>;
    def warn_two : Warning<"%sub{kind}0 %select{here|in %select{a|the}2 %3}1">, InGroup<DiagGroup<"odd">>;
    def kind : TextSubstitution<"%select{stray comma|stray brace}0">;
    def note_two : Diagnostic<"stray brace here", CLASS_NOTE>;
    def warn_diff : Warning<"types differ%diff{ ($ vs $)|}0,1">;
    --- clang/include/clang/Driver/Options.td
    class Kind; def KIND_FLAG : Kind; def KIND_JOINED : Kind;
    class Option<list<string> p, string n, Kind k> { list<string> Prefixes = p; string Name = n; Kind Kind = k; Option Alias = ?; }
    multiclass Both<string n> { def f#NAME : Option<["-"], "f"#n, KIND_FLAG>; def fno_#NAME : Option<["-"], "fno-"#n, KIND_FLAG>; }
    defm rtti : Both<"rtti">;
    def std_EQ : Option<["-", "--"], "std=", KIND_JOINED>;
    def D : Option<["-"], "D", KIND_JOINED>;
    def : Option<["--"], "types", KIND_FLAG> { let Alias = frtti; }
    --- llvm/include/llvm/IR/Intrinsics.td
    class Intrinsic<string n = ""> { string LLVMName = n; }
    def int_ctpop : Intrinsic; def int_memcpy : Intrinsic; def int_memcpy_inline : Intrinsic;
    def int_vastart : Intrinsic<"llvm.va_start">;
    --- clang/include/clang/Basic/StmtNodes.td
    class StmtNode<StmtNode b, bit a = 0> { bit Abstract = a; }
    def Stmt : StmtNode<?, 1>;
    def Expr : StmtNode<Stmt, 1>;
    def ForStmt : StmtNode<Stmt>;
    --- clang/include/clang/AST/Stmt.h
    namespace clang { class Stmt {}; class Expr : Stmt {}; class ForStmt : public Stmt {}; }
    --- clang/include/clang/AST/RecursiveASTVisitor.h
    DEF_TRAVERSE_STMT(ForStmt, {})
    --- clang/lib/Sema.cpp
    namespace clang { void check() { Diag(diag::warn_idle); Diag(diag::warn_const); } }
    --- llvm/lib/Pass.cpp
    bool Stored;
    static cl::opt<std::pair<int, int>>
        Limit("jump-" "limit", cl::desc("not-this"));
    static cl::alias Short{"j", cl::aliasopt(Limit)};
    cl::opt<bool, true> Outside(cl::Hidden, "outside", cl::location(Stored));
    cl::list<int> Level(cl::values(clEnumValN(A::One, "one", "help"), clEnumVal(Two, "help")));
    #define DEBUG_TYPE "sink"
    cl::opt<int> Depth(DEBUG_TYPE "-depth", cl::init(1));
    // cl::opt<bool> Old("old");
"""
MLIR = """
    --- Comb/Comb.td
    class Dialect { string name = ?; string cppNamespace = "::comb"; }
    def CombDialect : Dialect { let name = "comb"; }
    class Op<Dialect d, string n> { Dialect opDialect = d; string opName = n; }
    class TypeDef<Dialect d> { Dialect dialect = d; string mnemonic = ?; }
    class AttrDef<Dialect d> { Dialect dialect = d; string mnemonic = ?; }
    include "Ops.td"
    --- Comb/Ops.td
    def Comb_MuxOp : Op<CombDialect, "mux">;
    def Comb_WideOp : Op<CombDialect, "wi" # "de">;
    def Array : TypeDef<CombDialect> { let mnemonic = "array"; }
    def Tag : AttrDef<CombDialect> { let mnemonic = "tag"; }
    --- mlir/Pass/PassBase.td
    class PassBase<string a> { string argument = a; string baseClass = "Pass"; }
    --- Passes.td
    include "mlir/Pass/PassBase.td"
    def Lower : PassBase<"lower-comb">;
"""
GCC = r"""
    --- gcc/tree.def
    /* codes */
    --- gcc/common.opt
    ftree-pre
    Common Var(flag_tree_pre)

    Wall
    Common

    Widle
    Common Var(warn_idle) EnabledBy(Wall)

    Wlazy
    Common Alias(Widle)

    Werror=
    Common Joined

    O
    Common JoinedOrMissing

    -param=max-unroll=
    Common Joined UInteger Var(param_max_unroll)
    --- gcc/config/one/one.md
    (define_insn "nop" [(const_int 0)] "" "")
    --- gcc/config/one/one.opt
    mfast
    Target Mask(FAST) Var(one_flags)
    --- gcc/config/one/one.cc
    #include "target.h"
    static int one_arg (int) { return 1; }
    #define TARGET_FUNCTION_ARG one_arg
    --- gcc/target.def
    HOOK_VECTOR (TARGET_INITIALIZER, gcc_target)
    #define HOOK_PREFIX "TARGET_"
    DEFHOOK
    (rtx_costs, "", bool, (int), NULL)
    HOOK_VECTOR (TARGET_CALLS, calls)
    DEFHOOK
    (function_arg, "", int, (int), NULL)
    HOOK_VECTOR_END (calls)
    HOOK_VECTOR_END (C90_EMPTY_HACK)
    --- gcc/target.h
    #define DEFHOOK(NAME, DOC, TYPE, PARAMS, INIT) TYPE (* NAME) PARAMS;
    #define HOOK_VECTOR(INIT, NAME) struct NAME {
    #define HOOK_VECTOR_END(NAME) } NAME;
    #include "target.def"
    extern struct gcc_target targetm;
    --- gcc/passes.def
    NEXT_PASS (pass_pre);
    /* NEXT_PASS (pass_pre); */
    --- gcc/pre.cc
    #include "target.h"
    class pass_pre : public opt_pass {};
    opt_pass *make_pass_pre (void) { return new pass_pre; }
    void place (tree t)
    {
      targetm.calls.«hook:function_arg» (1);
      warning_at (loc, OPT_Widle, «says:"idle variable %qD in "»
                  "%<main%>, %d%% of %s", t);
      /* error ("idle variable %qD in %<main%>, %d%% of %s"); */
      c_parser_error (parser, "expected a name");
      fprintf (dump, "idle variable %s", t);
    }
"""


def names(xrefd, target):
    ran = xrefd("def", "-f", "json", "--", target)
    assert ran.code == 0, ran.err
    return " ".join(
        result["symbol"]["qualifiedName"].removeprefix("clang::").removeprefix("driver::options::")
        + "?" * result["guess"]
        for result in ran.json["results"]
    )


def faces(xrefd, target):
    [first, *_] = xrefd("refs", "-f", "json", "--", target).json["results"]
    return [f"{f['relation']} {f['name']} {f['path'].split('/')[-1]}" for f in first["faces"]]


def check(xrefd, tree, expected):
    xrefd.write(tree)
    assert {target: names(xrefd, target) for target in expected} == expected


def test_a_member_is_looked_up_as_in_cpp(xrefd):
    expected = {
        "Load::parent": "ir::Instr::parent",
        "Load::kind": "ir::Value::kind",
        "::ir::Load::kind": "ir::Value::kind",
        "Load::dump": "ir::Instr::dump",
        "Store::dump": "ir::Value::dump ir::Value::dump",
        "Global::kind": "ir::Value::kind ir::Named::kind",
        "Both::kind": "ir::Left::kind",
        "Read::parent": "ir::Instr::parent",
        "Load::Use::user": "ir::Value::Use::user",
        "Named::Named": "ir::Named::Named",
        "Box::Box": "ir::Box::Box",
        "Load::One": "ir::Value::One",
        "Small::get": "ir::Box::get",
        "Small<ir::Value>::parent": "ir::Instr::parent",
        "Vector<ir::Load>::kind": "ir::Value::kind",
    }
    check(xrefd, CLASSES, expected)
    assert "Note: Load::parent is ir::Instr::parent" in xrefd("refs", "Load::parent").out
    assert xrefd("refs", "Value::parent").code == 1


def test_llvm_flags(xrefd):
    idle = "Idle diag::warn_idle Const diag::warn_const"
    expected = {
        **dict.fromkeys(["-Widle", "-Wno-idle", "-Werror=idle", "-Wno-error=idle"], idle),
        "-Wlazy": "-Wlazy " + idle,
        "-Wodd": "-Wodd diag::warn_one diag::warn_two",
        "-fno-rtti": "OPT_fno_rtti",
        "--std=c++17": "OPT_std_EQ",
        "--types": "--types OPT_frtti",
        "-DNDEBUG": "OPT_D?",
        **dict.fromkeys(["-jump-limit", "--jump-limit=3", "-mllvm -jump-limit 3"], "Limit"),
        "jump-limit": "Limit?",
        "-sink-depth": "Depth",
        "-j": "Short Limit",
        "-outside": "Outside Stored",
        **dict.fromkeys(["-one", "-Two"], "Level"),
    }
    check(xrefd, LLVM, expected)
    assert [xrefd("refs", "--", flag).code for flag in ("-old", "-not-this")] == [1, 1]
    assert "clang::check()" in xrefd("callers", "--", "-Widle").out
    assert faces(xrefd, "-Widle") == [
        "spelling -Widle Diagnostic.td",
        "subgroup -Widle-const Diagnostic.td",
        "diagnostic warn_idle Diagnostic.td",
        "part of -Wlazy Diagnostic.td",
    ]
    assert faces(xrefd, "Limit") == ["spelling -jump-limit Pass.cpp", "set by -j Pass.cpp"]
    assert "opposite -frtti Options.td" in faces(xrefd, "OPT_fno_rtti")


def test_clang_messages(xrefd):
    expected = {
        "idle variable 'x'": "diag::warn_idle diag::warn_const",
        "a.c:3:5: warning: idle variable 'x' [-Widle-const]": "diag::warn_const",
        "C:\\a.c(3,5): error: idle variable 'x' [-Werror,-Widle]\n  int x;\n": "diag::warn_idle",
        "'v' has 1 part, which is 100% odd": "diag::warn_one",
        "'v' has 2 parts, which are 100% odd": "diag::warn_one",
        "stray comma in the 'list'": "diag::warn_two",
        "note: stray brace here": "diag::note_two",
        "warning: stray brace here": "diag::warn_two",
        "types differ ('int' vs 'long')": "diag::warn_diff",
        "idle variable which the program never reads": "diag::warn_idle? diag::warn_const?",
    }
    check(xrefd, LLVM, expected)


def test_intrinsics_and_ast_nodes(xrefd):
    expected = {
        "llvm.ctpop": "llvm::Intrinsic::ctpop",
        "@llvm.ctpop.nxv4i32(": "llvm::Intrinsic::ctpop",
        "llvm.memcpy.inline.p0.p0.i64": "llvm::Intrinsic::memcpy_inline",
        "llvm.memcpy.p0i8.p0i8.i64": "llvm::Intrinsic::memcpy",
        "llvm.va_start": "llvm::Intrinsic::vastart",
        "llvm.ctpop.somethingelse": "llvm::Intrinsic::ctpop?",
        "TraverseForStmt": "ForStmt?",
    }
    check(xrefd, LLVM, expected)
    assert faces(xrefd, "clang::ForStmt") == [
        "kind clang::Stmt::ForStmtClass StmtNodes.td",
        "traversal TraverseForStmt RecursiveASTVisitor.h",
        "visit VisitForStmt StmtNodes.td",
    ]
    assert faces(xrefd, "clang::Expr") == ["visit VisitExpr StmtNodes.td"]


def test_mlir_names(xrefd):
    xrefd.write(MLIR)
    expected = {
        **dict.fromkeys(["comb.mux", '"comb.mux"(%a)'], "Comb_MuxOp"),
        "comb.wide": "Comb_WideOp",
        "!comb.array<4 x i8>": "Array",
        "comb.array": "Array",
        "#comb.tag": "Tag",
        **dict.fromkeys(["--lower-comb", "-lower-comb=deep=1"], "Lower"),
    }
    for target, record in expected.items():
        ran = xrefd("def", "-f", "vimgrep", "--", target)
        assert f"def {record} :" in ran.out
        assert ("a guess" in ran.err) == (target == "comb.array")


def test_gcc_flags(xrefd):
    expected = {
        **dict.fromkeys(["-ftree-pre", "-fno-tree-pre"], "ftree-pre flag_tree_pre"),
        **dict.fromkeys(["-Widle", "-Wno-idle", "-Werror=idle"], "Widle warn_idle"),
        "-Wlazy": "Wlazy Widle warn_idle",
        "-Werror=nothing-like-it": "Werror=?",
        "-O2": "O",
        "-mno-fast": "one::mfast one::FAST",
        **dict.fromkeys(
            ["--param max-unroll=4", "--param=max-unroll=4", "--param max-unroll"],
            "-param=max-unroll= param_max_unroll",
        ),
    }
    check(xrefd, GCC, expected)
    assert "enables -Widle common.opt" in faces(xrefd, "-Wall")
    assert "enables are not listed" in xrefd("refs", "--", "-Wall").out
    assert faces(xrefd, "flag_tree_pre") == ["set by -ftree-pre common.opt"]
    assert "enumerator OPT_ftree_pre common.opt" in faces(xrefd, "-ftree-pre")


def test_gcc_hooks_and_passes(xrefd):
    xrefd.write(GCC)
    calls = xrefd("refs", "targetm.calls.function_arg", "-r", "call", "-f", "vimgrep")
    assert calls.places == xrefd.places("hook")
    own = "implementation one_arg one.cc"
    assert faces(xrefd, "targetm.calls.function_arg")[1:] == [
        "macro TARGET_FUNCTION_ARG target.def",
        own,
    ]
    hook = "hook targetm.calls.function_arg target.def"
    assert (faces(xrefd, "TARGET_FUNCTION_ARG"), faces(xrefd, "one_arg")) == ([hook, own], [hook])
    assert names(xrefd, "TARGET_RTX_COSTS") == "gcc_target::rtx_costs"
    assert faces(xrefd, "pass_pre") == [
        "factory make_pass_pre pre.cc",
        "scheduled NEXT_PASS (pass_pre) passes.def",
    ]


def test_calls_go_through_a_hook(xrefd):
    xrefd.write(GCC)
    up = xrefd("callers", "one_arg", "-d", 2).out.splitlines()
    assert "TARGET_FUNCTION_ARG" in up[1] and "[hook]" in up[1] and "place()" in up[2]
    down = xrefd("callees", "place", "-d", 2).out
    assert "function_arg" in down and "one_arg()" in down
    assert xrefd("paths", "place", "one_arg").code == 0


def test_a_gcc_message_leads_to_its_call(xrefd):
    xrefd.write(GCC)
    message = "a.c:1:2: warning: idle variable ‘x’ in ‘main’, 5% of it [-Werror=idle]"
    assert xrefd("refs", message, "-f", "vimgrep").places == xrefd.places("says")
    assert "place()" in xrefd("callers", message).out
    assert faces(xrefd, message) == ["option -Widle common.opt"]
    assert names(xrefd, "expected a name before ‘int’") == '"expected a name"'
    assert names(xrefd, "expected a name, or more") == '"expected a name"?'


@pytest.mark.parametrize(
    ("tree", "typed", "near"),
    [
        (CLASSES, "Load::parnet", "Load::parent"),
        (LLVM, "-Wno-idle-cnost", "-Widle-const"),
        (LLVM, "--jump-limt=3", "-jump-limit"),
        (LLVM, "llvm.ctpp", "llvm.ctpop"),
        (LLVM, "idle variable", '"idle variable …"'),
        (MLIR, "comb.mix", "comb.mux"),
        (GCC, "-fno-tree-pr", "-ftree-pre"),
        (GCC, "targetm.function_arg", "targetm.calls.function_arg"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_a_slip_gets_near_names(xrefd, tree, typed, near):
    xrefd.write(tree)
    ran = xrefd("refs", "--", typed)
    assert ran.code == 1
    assert f"did you mean {near}" in ran.err


def test_what_is_no_target_is_refused(xrefd):
    xrefd.write(CLASSES)
    for target in ("a.cpp", "gone.cpp", "gone.cpp:4", "a+b"):
        assert "expected FILE:LINE:COLUMN" in xrefd("refs", target).err
    assert "at most 4096" in xrefd("refs", "word " * 1000).err
