"""The signature that users see. It is not the one that tells symbols apart."""

import re

from xrefd.cpp.binding.entities import Entity
from xrefd.cpp.syntax.lexer import code_of
from xrefd.model.facts import Decl, Flag

_BRACKET_OR_DEFAULT = re.compile(rb"[(<\[]|[)>\]]|=")
_LOOSE_SPACE = re.compile(r"(?<=[(<]) | (?=[),\[])")


def written_signature(function: Entity, text: bytes) -> str:
    """The parameters' types as they are written in the text that declares the function."""
    parts = [_type_of(parameter.decl, text) for parameter in function.parameters]
    has_pack = any(parameter.decl.flags & Flag.VARIADIC for parameter in function.parameters)
    if function.decl.flags & Flag.VARIADIC and not has_pack:
        parts.append("...")
    return f"({', '.join(parts)}){' const' if function.decl.flags & Flag.CONST else ''}"


def _type_of(parameter: Decl, text: bytes) -> str:
    code = text[parameter.start : parameter.end]
    code = code_of(code) if b"/" in code or b"\\" in code else code
    name = parameter.offset - parameter.start
    before, after = code[:name], code[name + len(parameter.name.encode()) :]
    if parameter.flags & Flag.DEFAULTED:
        after = _without_default(after)
    written = _LOOSE_SPACE.sub("", " ".join((before + after).decode(errors="replace").split()))
    return written or parameter.name  # in K&R's style, the type comes later


def _without_default(code: bytes) -> bytes:
    depth = 0
    for mark in _BRACKET_OR_DEFAULT.finditer(code):
        if mark[0] == b"=" and depth <= 0:
            return code[: mark.start()]
        depth += (mark[0] in b"(<[") - (mark[0] in b")>]")
    return code
