"""An answer says when GCC's languages write the symbol in a form that is not listed."""

import pytest

TREE = """
    --- .xrefd.toml
    profile = "gcc"
    --- gcc/rtl.def
    DEF_RTL_EXPR(PLUS) DEF_RTL_EXPR(MINUS) DEF_RTL_EXPR(XOR)
    --- gcc/tree.def
    DEFTREECODE (MULT_EXPR) DEFTREECODE (TRUNC_DIV_EXPR)
    --- gcc/builtins.def
    DEF_BUILTIN (BUILT_IN_SQRTF) DEF_BUILTIN (BUILT_IN_IFLOORL) DEF_BUILTIN (BUILT_IN_ABORT)
    --- gcc/machmode.def
    INT_MODE (SI, 4);
    INT_MODE (DI, 8);
    --- gcc/codes.h
    #define DEF_RTL_EXPR(NAME) NAME,
    #define DEFTREECODE(NAME) NAME,
    #define DEF_BUILTIN(NAME) NAME,
    enum rtx_code {
    #include "rtl.def"
    };
    enum tree_code {
    #include "tree.def"
    };
    enum built_in_function {
    #include "builtins.def"
    };
    --- gcc/config/one/one.md
    (define_code_iterator any [ior minus]) ; not (xor:DI
    (define_insn "add" [(plus:SI (reg 0) (reg 1))] "" "xor")
    --- gcc/match.pd
    #define ROUND(FN) (define_operator_list X##FN BUILT_IN_I##FN##L)
    ROUND(FLOOR) /* not (trunc_div @0 @1) */
    (simplify (mult (SQRT @0) @1) @0)
"""


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("PLUS", "gcc/config/one/one.md:2: .md files write it as plus"),
        ("MINUS", "gcc/config/one/one.md:1: .md files write it as minus"),
        ("SImode", "gcc/config/one/one.md:2: .md files write it as SI"),
        ("MULT_EXPR", "gcc/match.pd:3: .pd files write it as mult"),
        ("BUILT_IN_SQRTF", "gcc/match.pd:3: .pd files write it as SQRT"),
        ("BUILT_IN_IFLOORL", "gcc/match.pd:2: its uses through ROUND"),
        *[(name, "") for name in ("XOR", "DImode", "TRUNC_DIV_EXPR", "BUILT_IN_ABORT")],
    ],
)
def test_another_spelling_is_noted_if_there_is_one(xrefd, name, note):
    xrefd.write(TREE)
    (result,) = xrefd("refs", name, "-f", "json").json["results"]
    assert [each[: len(note)] for each in result["notes"]] == [note] * bool(note)
