"""Match a type against a pattern that holds template parameters."""

from collections.abc import Callable
from enum import IntEnum

from xrefd.cpp.binding.entities import (
    BUILT_IN,
    CLASS,
    LIST,
    PARAMETER,
    POINTER,
    UNDECLARED,
    Entity,
    Type,
)
from xrefd.model.facts import Flag


class Match(IntEnum):
    NO = 0
    MAYBE = 1
    YES = 2


def is_pack(type_: Type | None) -> bool:
    entity = type_.entity if type_ is not None and type_.shape is PARAMETER else None
    return entity is not None and bool(entity.decl.flags & Flag.VARIADIC)


def is_dependent(type_: Type | None) -> bool:
    return type_ is not None and (
        type_.shape is PARAMETER or any(map(is_dependent, type_.arguments))
    )


def unify(
    pattern: Type | None,
    actual: Type | None,
    deduced: dict[Entity, Type | None],
    as_base: Callable[[Type, str], Type | None] | None = None,
) -> Match:
    """Adds to `deduced`. With `as_base`, a derived class matches its base, as in a call."""
    if pattern is None:
        return Match.MAYBE
    if pattern.shape is PARAMETER and pattern.entity is not None:
        earlier = deduced.get(pattern.entity)
        if earlier is None:
            deduced[pattern.entity] = actual
            return Match.YES
        return Match.YES if actual is not None and earlier.name == actual.name else Match.MAYBE
    if actual is None or actual.shape in (PARAMETER, UNDECLARED) or pattern.shape is UNDECLARED:
        return Match.YES if actual is not None and pattern == actual else Match.MAYBE
    if as_base and pattern.shape is CLASS is actual.shape:
        actual = as_base(actual, pattern.name) or actual
    if pattern.shape is not actual.shape:
        return Match.NO
    if pattern.name != actual.name:
        # A constant that was not worked out is known by its type alone.
        unknown = pattern.shape is BUILT_IN and _is_constant(pattern) != _is_constant(actual)
        return Match.MAYBE if unknown else Match.NO
    match = Match.YES
    for position, part in enumerate(pattern.arguments):
        if is_pack(part):
            return min(
                match, unify(part, Type(LIST, arguments=actual.arguments[position:]), deduced)
            )
        if position < len(actual.arguments):
            inner = as_base if pattern.shape is POINTER else None
            match = min(match, unify(part, actual.arguments[position], deduced, inner))
        elif pattern.shape is LIST:
            return Match.NO
    return match


def _is_constant(type_: Type) -> bool:
    return type_.name.isdigit() or type_.name in ("true", "false")
