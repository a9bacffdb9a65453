"""The members of classes."""

from functools import partial

from xrefd.cpp.binding.ancestry import first_above, is_closed
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.declared import declared_type
from xrefd.cpp.binding.derived import made_in_class
from xrefd.cpp.binding.entities import CLASS, ENUM, GENERIC, Entity, File, Instance, Members, Type
from xrefd.cpp.binding.instances import for_member, instance_of
from xrefd.cpp.binding.overload_sets import as_set_if_many
from xrefd.cpp.binding.reads import note
from xrefd.cpp.syntax.interface import has_errors_of_its_own
from xrefd.model.containers import spelled
from xrefd.model.symbols import TYPE_KINDS, Kind

_SCOPE_KINDS = TYPE_KINDS | {Kind.USING}


def members_of(
    db: Db, type_: Type, name: str, asker: File, types_only: bool = False
) -> Members | None:
    """Those of that name in the class, or in the first of its bases that has any."""
    if name not in asker.reads:
        note(asker.reads, name)
    instance = instance_of(db, type_, asker)
    if instance is None:
        return None
    key = name, types_only
    if key in instance.memos:
        known: Members | None = instance.memos[key]
        return known
    return first_above(db, instance, key, partial(_declared_by, db, name, types_only))


def _declared_by(db: Db, name: str, types_only: bool, instance: Instance) -> Members | None:
    instance = for_member(db, instance, name) if instance.variants else instance
    entities = own_members(db, instance.definition, name)
    if types_only:
        entities = [entity for entity in entities if entity.kind in _SCOPE_KINDS]
    return Members(as_set_if_many(entities), instance.type) if entities else None


def own_members(db: Db, definition: Entity, name: str) -> list[Entity]:
    if name == definition.decl.name and definition.kind is not Kind.ENUM:
        named = [] if definition.generated else definition.inner.names.get(name, ())
        fields = [e for e in map(definition.file.entity, named) if e.kind is Kind.MEMBER]
        return [*fields, definition]  # the injected name; C lets a field share it
    if definition.generated:
        return []
    scope = definition.inner
    found = list(map(definition.file.entity, scope.names[name])) if name in scope.names else []
    if scope.sites or scope.open_scopes:
        found += made_in_class(db, definition, name, only_if_new=bool(found))
    if found or not scope.directives or _names_directive(definition, name):
        return found
    for directive in scope.directives:
        used = db.type_of(definition.file, directive, GENERIC, definition.decl.inner)
        found += (
            own_members(db, used.entity, name)
            if used and _is_defined_enum(used) and used.entity
            else []
        )
    return found


def _names_directive(definition: Entity, name: str) -> bool:
    """In a class, a directive is a `using enum`."""
    written = (spelled(definition.file.facts, term) for term in definition.inner.directives)
    return any(name in each.split("::") for each in written)


def _is_defined_enum(type_: Type) -> bool:
    return type_.shape is ENUM and type_.entity is not None and type_.entity.is_definition


def constructors_of(db: Db, type_: Type, asker: File) -> list[Entity]:
    instance = instance_of(db, type_, asker)
    if instance is None or instance.definition.generated:
        return []
    known: list[Entity] | None = instance.memos.get("constructors")
    if known is None:
        return db.settle(instance.memos, "constructors", [], _constructors, instance)
    return known


def _constructors(db: Db, instance: Instance) -> list[Entity]:
    """With the inherited ones, less those that one of its own may hide."""
    entity = instance.definition
    note(entity.file.reads, entity.decl.name)
    named = list(map(entity.file.entity, entity.inner.names.get(entity.decl.name, ())))
    found = [each for each in named if each.kind is Kind.CONSTRUCTOR]
    own = {_parameter_types(db, each) for each in found if len(found) < len(named)}
    for using in named:
        if using.kind is Kind.USING and isinstance(using.decl.type, int):
            term, file = using.file.uses[using.decl.type].base, using.file
            base = db.type_of(file, term, instance.substitution, using.decl.scope)
            inherited = constructors_of(db, base, file) if base else []
            found += [each for each in inherited if _parameter_types(db, each) not in own]
    return as_set_if_many(found)


def _parameter_types(db: Db, function: Entity) -> tuple[str, ...]:
    return tuple(str(declared_type(db, parameter)) for parameter in function.parameters)


def is_fully_known(db: Db, type_: Type, asker: File) -> bool:
    """Is every member in sight? A macro call, a list, a parse error or a specialisation that was
    passed over may hide one, and a class that the asker does not include may be a namesake."""
    instance = instance_of(db, type_, asker) if type_.shape is CLASS else None
    if instance is None or not is_closed(db, type_, asker):
        return False
    is_included = db.graph.holds(db.view(asker), instance.definition.file.path)
    return is_included and not first_above(db, instance, "hiding", _may_hide_members)


def _may_hide_members(instance: Instance) -> bool | None:
    definition = instance.definition
    file = definition.file
    if definition.generated or file.origins or file.is_library or definition.decl.template:
        return True
    has_sites = definition.inner.sites or definition.inner.open_scopes
    return bool(has_sites or has_errors_of_its_own(file.facts, definition.decl)) or None
