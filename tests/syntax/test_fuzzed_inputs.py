"""Inputs on which `bench.fuzz` once crashed a reader."""

from marked import check


def test_a_respelling_that_ends_inside_a_character(tmp_path):
    """The cast is rewritten at the same length, which parts the two bytes of its operand."""
    check(tmp_path, "int «x:x»;\nt(c*)ÿ;\nint f() { t(c*)ÿ; return «x:x»; }")


def test_a_using_directive_with_no_name(tmp_path):
    """The empty name was looked for among the headers' exports."""
    check(
        tmp_path,
        """
        --- x.h
        int «x:x»;
        --- main.cpp
        #include "x.h"
        using namespace ::;
        int f() { return «x:x»; }
        """,
    )
