"""What only a compiler can tell of a type. `std.h` asks, and templates are specialised for it.

Each gives None where it cannot be told.
"""

from collections.abc import Hashable

from xrefd.cpp.binding.ancestry import ancestry, is_closed
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.declared import declared_type
from xrefd.cpp.binding.entities import (
    BUILT_IN,
    CLASS,
    ENUM,
    FUNCTION,
    POINTER,
    Entity,
    File,
    Instance,
    Type,
)
from xrefd.cpp.binding.instances import instance_of
from xrefd.model.facts import Flag
from xrefd.model.symbols import FUNCTION_KINDS, Kind

_KEY = "trivial"


def _is_class(db: Db, type_: Type | None, asker: File) -> bool | None:
    is_known = type_ is not None and type_.shape in (CLASS, BUILT_IN, ENUM, POINTER, FUNCTION)
    return type_.shape is CLASS if type_ and is_known else None


def _is_trivial(db: Db, type_: Type | None, asker: File) -> bool | None:
    """Is it copied and destroyed so? An array is taken for a pointer."""
    if type_ is None or type_.reference or type_.shape is not CLASS:
        is_plain = type_ and (type_.reference or type_.shape in (BUILT_IN, ENUM, POINTER, FUNCTION))
        return True if is_plain else None
    if (instance := instance_of(db, type_, asker)) is None:
        return None
    known: dict[Hashable, bool | None] = instance.memos
    return known[_KEY] if _KEY in known else db.settle(known, _KEY, None, _of_class, instance)


def _is_copyable(db: Db, type_: Type | None, asker: File) -> bool | None:
    """A union is only if its members are trivial, which is how older code asks that."""
    is_union = type_ is not None and type_.entity is not None and type_.entity.kind is Kind.UNION
    return _is_trivial(db, type_, asker) if is_union else None


def _of_class(db: Db, instance: Instance) -> bool | None:
    is_known = is_closed(db, instance.type, instance.definition.file)
    for above in ancestry(db, instance):
        definition = above.definition
        for indexes in () if definition.generated else definition.inner.names.values():
            for member in map(definition.file.entity, indexes):
                verdict = _leaves_trivial(db, member, above)
                if verdict is False:
                    return False
                is_known &= verdict is not None
    return is_known or None


def _leaves_trivial(db: Db, member: Entity, owner: Instance) -> bool | None:
    flags = member.decl.flags
    if member.kind is Kind.MEMBER and not flags & Flag.STATIC:
        return _is_trivial(db, declared_type(db, member, owner.type), member.file)
    if member.kind not in FUNCTION_KINDS:
        return True
    if flags & (Flag.VIRTUAL | Flag.DEFAULTED):
        return not flags & Flag.VIRTUAL
    if member.kind is not Kind.CONSTRUCTOR:
        return not member.decl.name.startswith("~")
    if len(member.parameters) != 1 or member.decl.template:
        return True
    copied = declared_type(db, member.parameters[0])
    return not (copied and copied.name == owner.type.name and not copied.arguments)


TRAITS = {"__is_class": _is_class, "__is_copyable": _is_copyable, "__is_trivial": _is_trivial}
