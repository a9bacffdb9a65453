"""A function template's arguments, from those of a call, and so its result."""

from collections.abc import Sequence

from xrefd.cpp.binding.ancestry import as_base
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.declared import declared_type, declared_with
from xrefd.cpp.binding.entities import (
    BUILT_IN,
    CLASS,
    LIST,
    NO_TYPES,
    POINTER,
    Entity,
    File,
    Substitution,
    Type,
    built_in,
    pointer_to,
)
from xrefd.cpp.binding.instances import substitution_of
from xrefd.cpp.binding.templates import Match, fill, unify
from xrefd.model.facts import Flag
from xrefd.model.symbols import Kind

Types = Sequence[Type | None]


def result_of(
    db: Db, function: Entity, owner: Type | None, explicit: Types, arguments: Types, asker: File
) -> Type | None:
    if function.kind is Kind.CONSTRUCTOR:
        return owner
    if not function.decl.template:
        return declared_type(db, function, owner)
    result = declared_with(db, function, deduce(db, function, owner, explicit, arguments, asker))
    first = explicit[0] if explicit else None
    if result is None and first is not None and first.shape in (CLASS, POINTER):
        # When traits hide the result of `f<T>(x)`, it is nearly always a T or points to one.
        db.guesses += 1
        return first
    return result


def with_explicit(
    db: Db, function: Entity, owner: Type | None, explicit: Types
) -> dict[Entity, Type | None]:
    given = dict(substitution_of(db, owner, function.file))
    for position, parameter in enumerate(function.template[: len(explicit)]):
        if parameter.decl.flags & Flag.VARIADIC:
            given[parameter] = Type(LIST, arguments=tuple(explicit[position:]))
            break
        given[parameter] = explicit[position]
    return given


def deduce(
    db: Db, function: Entity, owner: Type | None, explicit: Types, arguments: Types, asker: File
) -> Substitution:
    given = with_explicit(db, function, owner, explicit)
    deduced: dict[Entity, Type | None] = {}
    for position, parameter in enumerate(function.parameters[: len(arguments)]):
        argument = arguments[position]
        if parameter.decl.flags & Flag.VARIADIC:
            argument = Type(LIST, arguments=tuple(arguments[position:]))
        elif argument is not None and argument.shape is BUILT_IN:
            argument = built_in(arithmetic_name(argument))
        unify_argument(db, declared_type(db, parameter, owner), argument, deduced, asker)
    for parameter in function.template:
        if parameter not in given and parameter.decl.flags & Flag.VARIADIC:
            given[parameter] = deduced.get(parameter) or NO_TYPES
        elif parameter not in given:
            default = parameter.decl.value if parameter.decl.name else None
            given[parameter] = deduced.get(parameter) or db.type_of(
                parameter.file, default, given, parameter.decl.scope
            )
    return given


def unify_argument(
    db: Db,
    pattern: Type | None,
    actual: Type | None,
    deduced: dict[Entity, Type | None],
    asker: File,
) -> Match:
    """As in a call, where a class matches its base."""

    def base_named(type_: Type, name: str) -> Type | None:
        found = as_base(db, type_, name, asker)
        return found and _with_defaults(db, found[1])

    if pattern is not None and pattern.shape is POINTER and pattern.first is not None:
        pattern = pointer_to(_with_defaults(db, pattern.first))
    return unify(pattern and _with_defaults(db, pattern), actual, deduced, base_named)


def _with_defaults(db: Db, type_: Type) -> Type:
    template = type_.entity
    if template is None or not 0 < len(type_.arguments) < len(template.decl.template or ()):
        return type_
    arguments = tuple(fill(db, template, type_.arguments, {}))
    return Type(type_.shape, type_.name, template, arguments, type_.outer)


def arithmetic_name(type_: Type) -> str:
    """That of a constant's type."""
    name = type_.name
    return "int" if name.isdigit() else "bool" if name in ("true", "false") else name
