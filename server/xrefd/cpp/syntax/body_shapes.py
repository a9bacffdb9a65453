"""What other files need to know of a function's body, told from its text before it is parsed."""

import re

from xrefd.cpp.syntax.builder import Builder
from xrefd.cpp.syntax.draft import PARENS
from xrefd.model.facts import Flag
from xrefd.model.symbols import Kind
from xrefd.model.terms import BuiltIn

_LONGEST = 1000  # bytes of such a body
_GETTER = re.compile(
    rb"\{\s*+(?:(?i:\w*assert\w*)\s*+%b\s*+;\s*+)*+return\b[^;{}]++;\s*+\}" % PARENS
)
_FORWARDED = rb"\b%b\s*+[({]\s*+(?:::)?(?:std::)?(?:forward\s*+<[^;]*?|move\s*+\()?%b\)?\s*+\.\.\."


def flags_by_body(b: Builder, function: int, start: int) -> int:
    decl = b.decls[function]
    if decl.end - start > _LONGEST:
        return 0
    if decl.template and decl.parameters and decl.flags & Flag.VARIADIC:
        names = (
            re.escape(b.decls[i].name).encode() for i in (decl.template[0], decl.parameters[-1])
        )
        if re.search(_FORWARDED % tuple(names), b.code[start : decl.end]):
            return Flag.FORWARDS
    is_method = decl.kind is Kind.METHOD or decl.qualifier is not None
    if not is_method or decl.flags & (Flag.CONST | Flag.STATIC) or decl.type == BuiltIn("void"):
        return 0
    return Flag.GETTER if _GETTER.match(b.code, start) else 0
