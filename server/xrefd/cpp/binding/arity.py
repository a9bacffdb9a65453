"""How many arguments a call has, and how many a function takes."""

from collections.abc import Sequence

from xrefd.cpp.binding.entities import Entity
from xrefd.model.facts import Flag
from xrefd.model.terms import Pack, Term


def count_of(arguments: Sequence[Term]) -> int | None:
    """None where a pack is expanded."""
    return None if Pack in map(type, arguments) else len(arguments)


def takes(function: Entity, count: int | None) -> bool:
    decl, decls = function.decl, function.file.decls
    if count is None or decl.parameters is None:
        return True
    if count >= len(decl.parameters):
        return count == len(decl.parameters) or bool(decl.flags & Flag.VARIADIC)
    return bool(decls[decl.parameters[count]].flags & (Flag.DEFAULTED | Flag.VARIADIC))
