"""Which of a symbol's declarations speaks for it: the one in the class, or in a header."""

from collections.abc import Iterable

from xrefd.cpp.binding.classes import constructors_of, own_members
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.declared import declared_type
from xrefd.cpp.binding.entities import CLASS, ENUM, NAMESPACE, POINTER, Entity, Type
from xrefd.cpp.binding.exports import declared_in, visible
from xrefd.cpp.binding.instances import definition_of, instance_of
from xrefd.cpp.binding.names import qualified_name, qualifier_of
from xrefd.cpp.binding.overload_sets import MANY
from xrefd.cpp.binding.signatures import agree, likeness, signature_of
from xrefd.model.facts import Flag, Key
from xrefd.model.sources import C_SUFFIXES, is_header, suffix_of
from xrefd.model.symbols import FUNCTION_KINDS, RECORD_KINDS, TAG_KINDS, Kind
from xrefd.model.terms import without_const

_REDECLARED_KINDS = TAG_KINDS | FUNCTION_KINDS | {Kind.GLOBAL, Kind.ALIAS}


def canonical(db: Db, entity: Entity) -> Entity:
    if entity.kind not in _REDECLARED_KINDS:
        return entity
    known = entity.file.memos.canonical
    return known.get(entity) or db.settle(known, entity, entity, _find_canonical, entity)


def primary_of(db: Db, entity: Entity) -> Entity:
    """The template that it specialises, or else itself."""
    if entity.decl.specialises is None:
        return entity
    owner = entity.owner
    namesakes: Iterable[Entity]
    if owner is not None and owner.kind in RECORD_KINDS:
        namesakes = own_members(db, owner, entity.decl.name)
    else:
        name = qualified_name(db, entity)
        namesakes = (
            found
            for wide in (False, True)
            for key in (name, Key.FORWARD + name)
            for found in visible(db, key, db.view(entity.file, wide=wide))
        )
    found = next((e for e in namesakes if e.kind in TAG_KINDS and e.decl.specialises is None), None)
    return entity if found is None else definition_of(db, found, entity.file) or found


def _find_canonical(db: Db, entity: Entity) -> Entity:
    decl = entity.decl
    if entity.kind in TAG_KINDS:
        return primary_of(db, entity)
    if decl.flags & Flag.IN_BODY or entity.generated:
        return entity
    namespace = entity.file.scopes[decl.scope].namespace
    if decl.qualifier is not None:
        owner = qualifier_of(db, entity)
        if owner is not None and owner.shape in (CLASS, ENUM):
            return _declaration_in(db, owner, entity) or entity
        if owner is None or owner.shape is not NAMESPACE:
            return entity
        namespace = owner.name
    elif entity.kind is not Kind.FUNCTION and entity.is_member:
        return entity
    if entity.kind is Kind.ALIAS and (tag := _class_in_other_arm(db, entity, namespace)):
        return tag
    if twins := _among_many(db, entity, namespace):
        return min(twins, key=_speaks_first)
    seen = visible(db, namespace + decl.name, db.view(entity.file))
    twins = [other for other in seen if other.kind is entity.kind and not other.file.is_library]
    if entity.kind is Kind.FUNCTION:
        _sort_if_many(db, entity, namespace, twins)
        twins = _same_function(db, entity, twins)
    return min(twins, key=_speaks_first, default=entity)


def _sort_if_many(db: Db, function: Entity, scope: object, namesakes: list[Entity]) -> None:
    """So that a file which declares hundreds of overloads does not compare each with each."""
    file, key = function.file, (scope, function.decl.name)
    if (
        len(namesakes) > MANY
        and key not in file.memos.twins
        and suffix_of(file.path) not in C_SUFFIXES
    ):
        by_signature: dict[tuple[str, ...], list[Entity]] = {}
        for other in namesakes:
            by_signature.setdefault(signature_of(db, other), []).append(other)
        is_exact = not any("?" in part for signature in by_signature for part in signature)
        file.memos.twins[key] = by_signature if is_exact else {}


def _among_many(db: Db, function: Entity, scope: object) -> list[Entity] | None:
    by_signature = function.file.memos.twins.get((scope, function.decl.name))
    if not by_signature or _is_specialised(function) or function.kind not in FUNCTION_KINDS:
        return None
    return by_signature.get(signature_of(db, function))


def _is_specialised(function: Entity) -> bool:
    return function.decl.template == () or bool(function.decl.specialises)


def _class_in_other_arm(db: Db, alias: Entity, namespace: str) -> Entity | None:
    """One arm of an `#if` makes the name a class, and another a typedef of something else."""
    name, target, written = alias.decl.name, declared_type(db, alias), alias.decl.type
    while target is not None and target.shape is POINTER:
        target = target.first
    if target is None or written is None:
        return None
    if target.name == namespace + name:  # of a `class`, `typedef struct X X` is the arm for C
        own = target.entity and definition_of(db, target.entity, alias.file)
        is_bare = isinstance(without_const(written), int)
        return own if own and own.kind is Kind.CLASS and is_bare else None
    namesakes = declared_in(alias.file, namespace + name)
    return next((other for other in namesakes if other.kind in RECORD_KINDS), None)


def _same_function(db: Db, entity: Entity, namesakes: list[Entity]) -> list[Entity]:
    if suffix_of(entity.file.path) in C_SUFFIXES and not _are_overloaded(namesakes):
        return namesakes
    count = len(entity.decl.parameters or ())
    namesakes = [other for other in namesakes if len(other.decl.parameters or ()) == count]
    if _is_specialised(entity):
        return [other for other in namesakes if other.decl.template][:1]
    if namesakes == [entity]:
        return namesakes
    signature = signature_of(db, entity)
    twins = [other for other in namesakes if agree(signature, signature_of(db, other))]
    return twins or (namesakes[:1] if entity.decl.qualifier is not None else [])


def _are_overloaded(functions: list[Entity]) -> bool:
    """Old GCC's `.c` files are C++. In C, `f()` says nothing of the parameters."""
    return len({len(function.decl.parameters or ()) for function in functions} - {0}) > 1


def _declaration_in(db: Db, owner: Type, entity: Entity) -> Entity | None:
    instance = instance_of(db, owner, entity.file)
    if instance is None:
        return None
    if twins := _among_many(db, entity, instance):
        return twins[0]
    if entity.kind is Kind.CONSTRUCTOR:
        members = constructors_of(db, owner, entity.file)
    else:
        members = own_members(db, instance.definition, entity.decl.name)
    if entity.kind is Kind.GLOBAL or all(member.kind is Kind.MEMBER for member in members):
        return next(iter(members), None)
    count = len(entity.decl.parameters or ())
    members = [member for member in members if member.kind in FUNCTION_KINDS]
    _sort_if_many(db, entity, instance, members)
    members = [m for m in members if len(m.decl.parameters or ()) == count] or members
    if len(members) < 2:
        return next(iter(members), None)
    signature = signature_of(db, entity)
    return max(members, key=lambda member: likeness(signature, signature_of(db, member)))


def _speaks_first(entity: Entity) -> tuple[bool, bool, bool, str, int]:
    path, flags = entity.file.path, entity.decl.flags
    is_friend = bool(flags & Flag.FRIEND)
    return not is_header(path), not flags & Flag.STATIC, is_friend, path, entity.decl.offset
