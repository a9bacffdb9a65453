"""The qualified names of declarations, and the types that classes and enums are."""

from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import CLASS, ENUM, GENERIC, NAMESPACE, Entity, Type
from xrefd.model.facts import Flag
from xrefd.model.symbols import RECORD_KINDS, Kind
from xrefd.model.terms import GLOBAL


def qualified_name(db: Db, entity: Entity) -> str:
    known = entity.file.memos.qualified_names
    if name := known.get(entity) or entity.generated_name:
        return name
    own = entity.decl.name or "(anonymous)"
    if entity.decl.qualifier is None:
        return db.keep(known, entity, _prefix(db, entity) + own)
    return db.settle(known, entity, own, lambda db: _prefix(db, entity) + own)


def _prefix(db: Db, entity: Entity) -> str:
    if entity.decl.qualifier is not None:
        named = qualifier_of(db, entity)
        return named.name.removesuffix("::") + "::" if named and named.name else ""
    file, index = entity.home
    scope = file.scopes[index]
    if entity.kind is Kind.MACRO:
        return ""
    if scope.kind is Kind.NAMESPACE or entity.decl.flags & Flag.FRIEND:
        return scope.namespace
    owner = file.entity(scope.owner)
    is_plain_enum = owner.kind is Kind.ENUM and not owner.decl.flags & Flag.SCOPED
    if is_plain_enum or (owner.kind in RECORD_KINDS and not owner.decl.name and owner.decl.scope):
        return _prefix(db, owner)
    return qualified_name(db, owner) + "::"


def qualifier_of(db: Db, entity: Entity) -> Type | None:
    """The `A` of `void A::f() {}`."""
    decl = entity.decl
    if decl.qualifier is GLOBAL:
        return Type(NAMESPACE)
    return db.type_of(entity.file, decl.qualifier, GENERIC, decl.scope)


def type_named(
    db: Db, entity: Entity, arguments: tuple[Type | None, ...] = (), outer: Type | None = None
) -> Type:
    """With no arguments, it is the class as its own body sees it."""
    is_instance = outer is not None and outer.shape is CLASS and (outer.arguments or outer.outer)
    shape = ENUM if entity.kind is Kind.ENUM else CLASS
    return Type(
        shape,
        qualified_name(db, entity),
        entity,
        arguments,
        outer.bare if outer and is_instance else None,
    )
