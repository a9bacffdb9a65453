"""A function's two signatures: the one that tells symbols apart, and the one that users see."""

import re
from collections.abc import Collection

from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.declared import declared_type
from xrefd.cpp.binding.entities import PARAMETER, POINTER, Entity, Type, pointee
from xrefd.cpp.syntax.lexer import code_of
from xrefd.model.facts import Decl, Flag
from xrefd.model.terms import Reference

_BRACKET_OR_DEFAULT = re.compile(rb"[(<\[]|[)>\]]|=")
_LOOSE_SPACE = re.compile(r"(?<=[(<]) | (?=[),\[])")


def signature_of(db: Db, function: Entity) -> tuple[str, ...]:
    """Without `const`, and without how a template takes its argument, so twins agree."""
    known = function.file.memos.signatures
    found = known.get(function)
    return db.settle(known, function, ("?",), _signature, function) if found is None else found


def _signature(db: Db, function: Entity) -> tuple[str, ...]:
    parts = []
    # Outside its class, a method's template parameters may be the class's.
    own = function.template if function.decl.qualifier is None else []
    for parameter in function.parameters:
        type_, term = declared_type(db, parameter), parameter.decl.type
        if (bare := pointee(type_)) and bare.shape is PARAMETER and bare.entity in own:
            parts.append("T")
        else:
            is_moved = isinstance(term, Reference) and term.is_rvalue
            parts.append(_spelling(type_, own) + " &&" * is_moved)
    return (*parts, "...") if function.decl.flags & Flag.VARIADIC else tuple(parts)


def _spelling(type_: Type | None, unnamed: list[Entity]) -> str:
    if type_ is None:
        return "?"
    if type_.shape is PARAMETER:
        return "T" if type_.entity in unnamed else type_.name
    if type_.shape is POINTER:
        return (_spelling(type_.first, unnamed) + " *").replace("* *", "**")
    name = type_.name.rpartition(":")[2]
    arguments = ", ".join(_spelling(argument, unnamed) for argument in type_.arguments)
    return f"{name}<{arguments}>" if arguments else name


def agree(one: tuple[str, ...], other: tuple[str, ...], wild: Collection[str] = ()) -> bool:
    """Are two signatures the same? A parameter that is unknown matches any, as does one of
    the other's that names something `wild`."""
    return len(one) == len(other) and all(
        a == b or "?" in a + b or any(word in wild for word in re.findall(r"\w+", b))
        for a, b in zip(one, other, strict=True)
    )


def likeness(one: tuple[str, ...], other: tuple[str, ...]) -> int:
    return sum(
        2 * (a == b) + (a.partition("<")[0] == b.partition("<")[0])
        for a, b in zip(one, other, strict=False)
    )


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
