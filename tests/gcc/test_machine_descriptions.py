"""A small tree in GCC's layout, with two targets."""

import os

import pytest
from msgspec.structs import replace

from marked import check
from xrefd.gcc.binding.dialect import MachineDescriptions
from xrefd.gcc.binding.hooks import hook_implementations
from xrefd.gcc.binding.symbol_table import may_be_same
from xrefd.workspace.workspace import Workspace

TREE = {
    "tree.def": 'DEFTREECODE (PLUS_EXPR, "plus_expr", tcc_binary, 2)\n',
    "rtl.def": 'DEF_RTL_EXPR(PLUS, "plus", "ee", RTX_COMM_ARITH)\n',
    "gencodes.cc": '/* "insn_code" */ f ("(insn_code) 0"); puts ("\\nenum insn_code {\\n");\n',
    "input.h": "class GTY((user)) line_table\n{\n};\n",
    "machmode.def": """INT_MODE (QI, 1);
INT_MODE (SI, 4);
FLOAT_MODE (SF, 4, ieee_single_format);
#if HAVE_EXTRA_MODES
# include EXTRA_MODES_FILE
#endif
COMPLEX_MODES (FLOAT);
""",
    "common.md": '(define_register_constraint "r" "GENERAL_REGS")\n',
    "common.opt": """; A comment.
Language
C++

Variable
enum level opt_level = LEVEL_NONE

Wall
C++ Warning

Wunused-value
Common Var(warn_unused) Init(DEFAULT_WARN) LangEnabledBy(C++,Wall)
Warn about values. Var(not_a_property)
""",
    "match.pd": """(define_predicates integer_zerop)
(match (nop_convert @0) (convert @0))
(for op (plus minus)
 (simplify
  (op (nop_convert? @0) integer_zerop@1)
  (with { tree inner = TREE_TYPE (@0); }
   (if (op == PLUS_EXPR && is_small (inner))
    { build_zero (type); }))))
""",
    "target.def": """#define HOOK_PREFIX "TARGET_SCHED_"
HOOK_VECTOR (TARGET_SCHED, sched)
DEFHOOK
(init, "", void, (void), NULL)
HOOK_VECTOR_END (sched)
#define HOOK_PREFIX "TARGET_"
DEFHOOK
(init, "", void, (void), NULL)
DEFHOOK
(rtx_costs, "", bool, (rtx), NULL)
""",
    "target-insns.def": "DEF_TARGET_INSN (blockage, (void))\n",
    "hooks.cc": "bool\nhook_false (rtx)\n{\n}\n",
    "config/README.md": '# Ports\n(define_insn "from_markdown")\n',
    "config/one/one.cc": """static bool one_costs (rtx);
#define TARGET_RTX_COSTS \\
  one_costs
#define TARGET_SCHED_INIT one_sched
static bool
one_costs (rtx x /* ) */)
{
}
void one_sched (void) {}
""",
    "config/one/one-modes.def": """FLOAT_MODE (XF, 12, x);
#define WIDE(N) VECTOR_MODES (INT, N * 4);
WIDE (4)
""",
    "config/one/one.opt": """mfast
Target Mask(FAST)

mslow
Target InverseMask(ISA_WIDE, NARROW) Var(one_isa)
""",
    "config/one/one.md": r""";; (define_insn "commented_out")
(define_c_enum "unspec" [UNSPEC_LOW UNSPEC_HIGH])
(define_constants [(SP_REG 7)])
(define_enum "processor" [little big])
(define_enum_attr "cpu" "processor" (const (symbol_ref "one_tune")))
(define_attr "type" "alu,
  load" (const_string "alu"))
(define_mode_iterator GPR [SI (DI "TARGET_WIDE")])
(define_mode_iterator HALF [QI HI])
(define_code_iterator any_op [plus minus])
(define_int_iterator PART [UNSPEC_LOW UNSPEC_HIGH])
(define_code_attr optab [(plus "add") (minus "sub")])
(define_int_attr part [(UNSPEC_LOW "lo") (UNSPEC_HIGH "hi")])
(define_subst_attr "masked" "mask" "" "_mask")
(define_predicate "small_operand" (match_test "is_small (op)"))
(define_constraint "Ya" "" (match_test "ival > 0"))
(define_cpu_unit "pipe0,pipe1") (define_reservation "both" "pipe0+pipe1")
(define_insn_reservation "slow" 3 (and (eq_attr "cpu" "big") (eq_attr "type" "!load")) "pipe1*2")

(define_insn "<optab><mode>3<masked>"
  [(set (match_operand:GPR 0 "register_operand" "=r,rYa")
        (any_op:GPR (reg:GPR SP_REG) (match_operand:GPR 1 "small_operand")))]
  "TARGET_FAST"
  "@
   add\t%0
   * return print_it (\"x\", <MODE>mode);"
  [(set_attr "type" "alu,load")])

(define_expand "@get_<part>_<GPR:mode><HALF:mode>"
  [(unspec:GPR [(match_operand:HALF 0)] PART)]
  ""
{
  vec<rtx> seen;
  if (1) { emit_insn (gen_add<GPR:mode>3 (operands[0])); }
})

(define_insn "*hidden" [(const_int 0)] "" "")
(define_insn "blockage" [(const_int 0)] "" "")
""",
    "config/two/two.cc": "#define TARGET_RTX_COSTS hook_false\n",
    "config/two/two.md": """(include "../one/shared.md")
(define_insn "half_typed" [(set (reg
(define_insn "blockage" [(const_int 0)] "" "")
""",
    "config/one/shared.md": '(define_attr "shared" "" (const_int 0))\n',
}
ONE, TWO, COMMON = "config/one/one.cc", "config/two/two.cc", "expr.cc"
MD = "config/one/one.md"


class Tree:
    def __init__(self, root, files):
        for name, text in files.items():
            path = root / "gcc" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        self.workspace = Workspace(str(root))
        self.folder = f"{self.workspace.root}/gcc/"
        self.rebuild()

    def rebuild(self, **settings):
        self.profile = replace(self.workspace.profile, **settings)
        self.dialect = MachineDescriptions(self.workspace, self.profile)

    def generated(self, name, asker=ONE, scope=""):
        found = self.dialect.generated(scope, name, os.path.normpath(self.folder + asker))
        return found and found.symbol

    def written(self, place):
        text = self.workspace.text(place.path)
        return text[place.offset : place.offset + place.length].decode()

    def files(self, places):
        return [place.path.removeprefix(self.folder) for place in places]

    def at(self, name, marked):
        """The cursor is at the `^` of a piece of the file."""
        path = self.folder + name
        offset = self.workspace.text(path).index(marked.replace("^", "").encode())
        return self.dialect.symbols_at(path, offset + marked.index("^"))

    def snippets(self, name):
        path = self.folder + name
        return {
            self.dialect.snippet_text(path, each).decode().strip(): each
            for each in self.dialect.snippets(path)
        }


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.setenv("XREFD_CACHE_DIR", str(tmp_path / "cache"))
    return Tree(tmp_path / "tree", TREE)


@pytest.mark.parametrize(
    ("names", "written"),
    [
        ("gen_addsi3 CODE_FOR_subdi3 HAVE_adddi3_mask", "<optab><mode>3<masked>"),
        ("gen_get_lo_siqi gen_get maybe_code_for_get", "@get_<part>_<GPR:mode><HALF:mode>"),
        ("UNSPEC_HIGH", "UNSPEC_HIGH"),
        ("SP_REG", "SP_REG"),
        ("PROCESSOR_BIG", "big"),
        ("get_attr_type attr_type HAVE_ATTR_type", "type"),
        ("TYPE_LOAD", "load"),
        ("small_operand", "small_operand"),
        ("CONSTRAINT_Ya satisfies_constraint_Ya", "Ya"),
        ("OPT_Wunused_value", "Wunused-value"),
        ("warn_unused", "warn_unused"),
        ("opt_level", "opt_level"),
        ("CL_CXX", "C++"),
        ("MASK_FAST TARGET_FAST TARGET_FAST_P", "FAST"),
        ("OPTION_MASK_ISA_WIDE TARGET_WIDE", "ISA_WIDE"),
        ("TARGET_NARROW", "NARROW"),
        ("SImode E_SImode", "SI"),
        ("V4SImode E_V16QImode", "WIDE"),
        ("SCmode XCmode", "COMPLEX_MODES"),
        ("gen_rtx_PLUS", "PLUS"),
        ("PLUS_EXPR_CHECK", "PLUS_EXPR"),
        ("gimple_nop_convert tree_nop_convert", "nop_convert"),
        ("gt_ggc_mx_line_table gt_pch_p_10line_table", "line_table"),
    ],
)
def test_a_generated_name_is_defined_in_its_source(tree, names, written):
    for name in names.split():
        symbol = tree.generated(name)
        assert [tree.written(origin) for origin in symbol.origins] == [written]
        assert name in tree.dialect.cpp_names(symbol)
        assert tree.dialect.symbols_named(name) == [symbol]


def test_names_that_no_build_makes(tree):
    names = (
        "gen_addqi3 gen_hidden gen_commented_out gen_from_markdown CODE_FOR_get code_for_addsi3 "
        "gen_get_lo_qisi not_a_property satisfies_constraint_r V2SImode opt_code gt_ggc_mx_other"
    )
    assert [name for name in names.split() if tree.generated(name, COMMON)] == []
    assert not tree.generated("SImode", scope="some_class")
    assert not tree.generated("SImode", "testsuite/a.c")
    assert not tree.generated("SImode", "../libstdc++-v3/a.cc")
    assert not tree.dialect.handles(tree.folder + "config/README.md")


def test_a_fixed_name_is_defined_where_its_generator_declares_it(tree):
    (origin,) = tree.generated("insn_code").origins
    assert tree.workspace.text(origin.path)[origin.offset :].startswith(b"insn_code {")


def test_an_options_field_is_its_variable(tree):
    assert tree.generated("x_warn_unused", scope="gcc_options") == tree.generated("warn_unused")


def test_a_per_target_name_is_narrowed_by_the_file_or_the_setting(tree):
    one, two, common = (tree.generated("gen_blockage", asker) for asker in (ONE, TWO, COMMON))
    assert tree.files(common.origins) == [MD, "config/two/two.md"]
    assert tree.files(two.origins) == ["config/two/two.md"]
    assert may_be_same(common, one) and may_be_same(two, common) and not may_be_same(one, two)
    assert tree.generated("gen_blockage", "common/config/two/two-common.cc") == two
    assert tree.dialect.symbols_named("two::blockage") == [two]
    assert not tree.generated("gen_addsi3", TWO)
    assert tree.generated("gen_addsi3", COMMON) == tree.generated("gen_addsi3", ONE)
    tree.rebuild(target="two")
    assert tree.generated("gen_blockage", COMMON) == two
    assert tree.generated("gen_blockage", ONE) == one


def test_a_target_may_include_anothers_file(tree):
    assert tree.files(tree.generated("get_attr_shared", TWO).origins) == ["config/one/shared.md"]


def test_a_templated_name_stands_for_every_pattern(tree):
    assert {symbol.name for symbol in tree.at(MD, '"<optab><mode>^3')} == {
        f"{operation}{mode}3{mask}"
        for operation in ("add", "sub")
        for mode in ("si", "di")
        for mask in ("", "_mask")
    }


@pytest.mark.parametrize(
    ("file", "marked", "name", "containers"),
    [
        (MD, "reg:GPR ^SP_REG", "SP_REG", ["define_constants", "<optab><mode>3<masked>"]),
        (MD, "r,r^Ya", "Ya", ["Ya", "<optab><mode>3<masked>"]),
        (MD, '"=^r,', "r", ["r", "<optab><mode>3<masked>", "<optab><mode>3<masked>"]),
        (MD, '1 "^small_operand', "small_operand", ["small_operand", "<optab><mode>3<masked>"]),
        (MD, "!^load", "load", ["type", "slow", "<optab><mode>3<masked>"]),
        (MD, '"cpu" "^big', "PROCESSOR_BIG", ["processor", "slow"]),
        (MD, '"^pipe1*2', "pipe1", ["pipe0,pipe1", "both", "slow"]),
        (MD, '"<^optab>', "optab", ["optab", "<optab><mode>3<masked>"]),
        (MD, "(^any_op:", "any_op", ["any_op", "<optab><mode>3<masked>"]),
        (
            MD,
            "^gen_add<",
            "addsi3",
            ["<optab><mode>3<masked>", "@get_<part>_<GPR:mode><HALF:mode>"],
        ),
        ("common.opt", ",^Wall", "Wall", ["Wall", "Wunused-value"]),
        (
            "match.pd",
            "(^nop_convert?",
            "nop_convert",
            ["nop_convert", "simplify (op (nop_convert? @0) integer_zerop@1)"],
        ),
    ],
)
def test_references_within_the_descriptions(tree, file, marked, name, containers):
    (symbol,) = [each for each in tree.at(file, marked) if each.name == name]
    found = tree.dialect.occurrences(symbol)
    assert [each.container.name for each in found] == containers
    assert [each.role.label for each in found].count("definition") == 1
    for each in found:
        assert symbol.id in [other.id for other in tree.dialect.symbols_at(each.path, each.offset)]


def test_the_cpp_in_a_description(tree):
    snippets = tree.snippets(MD)
    block = "vec<rtx> seen;\n  if (1) { emit_insn (gen_add_GPR_mode_3 (operands[0])); }"
    assert list(snippets) == [
        "one_tune",
        "TARGET_WIDE",
        "is_small (op)",
        "ival > 0",
        "register_operand",
        "TARGET_FAST",
        'return print_it ( "x ", _MODE_mode);',
        block,
    ]
    assert snippets["is_small (op)"].container.name == "small_operand"
    assert "rtx op," in snippets["is_small (op)"].prefix
    assert snippets[block].context == tree.folder + ONE
    assert tree.dialect.snippets(tree.folder + MD, "emit_insn") == [snippets[block]]


def test_the_cpp_in_options_and_simplifications(tree):
    assert list(tree.snippets("common.opt")) == ["enum level", "LEVEL_NONE", "DEFAULT_WARN"]
    snippets = tree.snippets("match.pd")
    assert list(snippets) == [
        "integer_zerop",
        "tree inner = TREE_TYPE (_0);",
        "op == PLUS_EXPR && is_small (inner)",
        "build_zero (type);",
    ]
    prefix = snippets["op == PLUS_EXPR && is_small (inner)"].prefix
    assert "code_helper op;" in prefix and "tree inner" in prefix


def test_outline_and_description(tree):
    items = tree.dialect.outline(tree.folder + "config/two/two.md")
    assert [(item.name, item.detail) for item in items] == [
        ("half_typed", "define_insn"),
        ("blockage", "define_insn"),
    ]
    described = tree.dialect.describe(tree.generated("gen_blockage", TWO))
    assert described == '(define_insn "blockage" [(const_int 0)] "" "")'


def test_an_edit_is_seen_and_ids_hold_no_position(tree):
    before = tree.generated("gen_blockage")
    edited = '(define_insn "fresh" [] "" "")\n' + TREE[MD]
    tree.workspace.set_buffer(tree.folder + MD, edited.encode())
    tree.rebuild()
    after = tree.generated("gen_blockage")
    assert tree.generated("gen_fresh")
    assert after.id == before.id and after.origins != before.origins


def test_a_garbled_stored_value_is_made_again(tree, monkeypatch):
    monkeypatch.setattr(type(tree.workspace), "derived", lambda self, key: b"\x93garbled")
    assert tree.generated("gen_addsi3")


@pytest.mark.parametrize(
    ("attribute", "limit"),
    [("<loop>", "replacements"), ("x<loop>", "bytes")],
)
def test_an_attribute_that_never_ends_is_reported(tree, attribute, limit):
    text = f"""(define_mode_iterator M [SI])
(define_mode_attr loop [(SI "{attribute}")])
(define_insn "a<loop>" [(reg:M 0)] "" "")"""
    tree.workspace.set_buffer(tree.folder + MD, text.encode())
    tree.rebuild()
    assert not tree.generated("gen_ax")
    (line,) = tree.dialect.gaps(None)
    assert "one.md:3" in line and limit in line


@pytest.mark.parametrize("name", [MD, "match.pd", "common.opt"])
def test_deep_nesting_is_survived(tree, name):
    path = tree.folder + name
    text = b'(define_insn "deep" ' + b"(set [" * 20_000
    tree.workspace.set_buffer(path, text)
    tree.rebuild()
    assert len(tree.dialect.outline(path)) == 1
    assert not tree.dialect.snippets(path)


def test_hooks(tree):
    def functions(hook):
        places = hook_implementations(tree.workspace, tree.profile, hook)
        return [
            (*tree.files([at]), tree.workspace.text(at.path).count(10, 0, at.offset) + 1)
            for at in places
        ]

    assert functions("rtx_costs") == [(ONE, 6), ("hooks.cc", 2)]
    assert functions("gcc_target::sched::init") == [(ONE, 9)]
    assert functions("gcc_target::init") == []
    assert [file for file, _ in functions("gen_blockage")] == [MD, "config/two/two.md"]
    assert functions("no_such_hook") == []
    tree.rebuild(target="two")
    assert functions("rtx_costs") == [("hooks.cc", 2)]


def test_a_member_is_told_from_the_generators_parameter_of_its_name(tmp_path):
    check(
        tmp_path,
        """
        --- .xrefd.toml
        profile = "gcc"
        --- gcc/rtl.def
        --- gcc/config/one/one.cc
        #include "one.h"
        --- gcc/config/one/one.h
        struct frame { int «member:operands»; } *current;
        --- gcc/config/one/one.md
        (define_expand "plain" [] "" { emit (operands[0]); })
        (define_expand "both" [] "" { emit (operands[current-> «member:operands»]); })
        """,
    )


def test_a_use_is_found_at_any_depth(tmp_path):
    deep = "(not " * 20_000 + '(match_test "«x:limit»")' + ")" * 20_000
    check(
        tmp_path,
        f"""
        --- .xrefd.toml
        profile = "gcc"
        --- gcc/rtl.def
        --- gcc/config/one/one.cc
        int «x:limit»;
        --- gcc/config/one/one.md
        (define_predicate "deep" {deep})
        """,
    )


def test_a_class_that_each_target_defines_is_that_of_the_askers_target(tmp_path):
    fixture = """
--- gcc/tree.def
--- gcc/rtl.def
--- gcc/function.h
struct function { struct machine_function *machine; };
extern struct function *cfun;
--- gcc/function.cc
#include "tm.h"
#include "function.h"
"""
    for target in ("one", "two"):
        fixture += f"""
--- gcc/config/{target}/{target}.h
struct {target}_frame {{ int «{target}:size»; }};
struct machine_function {{ struct {target}_frame frame; }};
--- gcc/config/{target}/{target}.cc
#include "tm.h"
#include "function.h"
int {target}() {{ return cfun->machine->frame.«{target}:size»; }}
"""
    check(tmp_path, fixture)
