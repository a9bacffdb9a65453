"""Template arguments: fill in the defaults, and match them against patterns."""

from collections.abc import Callable, Sequence
from enum import IntEnum

from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import (
    BUILT_IN,
    CLASS,
    LIST,
    NO_TYPES,
    PARAMETER,
    POINTER,
    UNDECLARED,
    Entity,
    Substitution,
    Type,
)
from xrefd.cpp.binding.exports import candidate_paths, each
from xrefd.cpp.binding.names import qualified_name
from xrefd.model.facts import Flag, Key
from xrefd.model.symbols import TAG_KINDS


class Match(IntEnum):
    NO = 0
    MAYBE = 1
    YES = 2


def is_pack(type_: Type | None) -> bool:
    entity = type_.entity if type_ is not None and type_.shape is PARAMETER else None
    return entity is not None and bool(entity.decl.flags & Flag.VARIADIC)


def detail_of(pattern: Type | None) -> int:
    """How much of a type it spells out."""
    if pattern is None or pattern.shape is PARAMETER:
        return 0
    return 1 + sum(map(detail_of, pattern.arguments))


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
            deduced[pattern.entity] = actual and actual.bare
            return Match.YES
        return Match.YES if actual is not None and earlier.name == actual.name else Match.MAYBE
    if actual is None or actual.shape in (PARAMETER, UNDECLARED) or pattern.shape is UNDECLARED:
        return Match.YES if actual is not None and pattern.bare == actual.bare else Match.MAYBE
    if as_base and pattern.shape is CLASS is actual.shape:
        actual = as_base(actual, pattern.name) or actual
    if pattern.shape is not actual.shape:
        return Match.NO
    if pattern.name != actual.name:
        # A constant that was not worked out is known by its type alone.
        unknown = pattern.shape is BUILT_IN and _is_constant(pattern) != _is_constant(actual)
        return Match.MAYBE if unknown else Match.NO
    match, parts = Match.YES, () if actual.arguments == (NO_TYPES,) else actual.arguments
    for position, part in enumerate(pattern.arguments):
        if is_pack(part):
            return min(match, unify(part, Type(LIST, arguments=parts[position:]), deduced))
        if position < len(parts):
            inner = as_base if pattern.shape is POINTER else None
            match = min(match, unify(part, parts[position], deduced, inner))
        elif pattern.shape is LIST:
            return Match.NO
    return match


def _is_constant(type_: Type) -> bool:
    return type_.name.isdigit() or type_.name in ("true", "false")


def fill(
    db: Db, template: Entity, arguments: Sequence[Type | None], given: dict[Entity, Type | None]
) -> list[Type | None]:
    """Add a template's arguments to `given`; returns them with the defaults."""
    filled = [] if arguments == (NO_TYPES,) else list(arguments)
    for position, parameter in enumerate(template.template):
        if parameter.decl.flags & Flag.VARIADIC:
            given[parameter] = Type(LIST, arguments=tuple(filled[position:]))
            break
        if position >= len(filled):
            filled.append(_default(db, template, position, given))
        given[parameter] = filled[position]
    return filled


def _default(db: Db, template: Entity, position: int, given: Substitution) -> Type | None:
    """It may stand on an earlier declaration of the template, with other parameters."""
    parameters = template.template
    if parameters[position].decl.value is None and template.kind in TAG_KINDS:
        key = Key.FORWARD + qualified_name(db, template)
        for earlier in each(db, key, candidate_paths(db, key, db.view(template.file))):
            theirs = earlier.template
            if len(theirs) > position and theirs[position].decl.value is not None:
                renamed = {
                    new: given.get(old) for new, old in zip(theirs, parameters, strict=False)
                }
                parameters, given = theirs, {**given, **renamed}
                break
    parameter = parameters[position]
    return db.type_of(parameter.file, parameter.decl.value, given, parameter.decl.scope)
