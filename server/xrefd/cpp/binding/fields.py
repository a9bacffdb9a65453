"""A class's fields in their order, which lists and structured bindings go by."""

from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.derived import expanded
from xrefd.cpp.binding.entities import Entity, File, Host
from xrefd.cpp.binding.reads import note
from xrefd.cpp.syntax.interface import FIELDS
from xrefd.model.facts import Flag
from xrefd.model.symbols import Kind


def fields_of(db: Db, definition: Entity, asker: File) -> list[list[Entity]]:
    """The members of an anonymous union or struct share one position."""
    note(asker.reads, FIELDS + definition.decl.name)
    if definition.generated:
        return []
    known, key = definition.file.memos.summaries, (FIELDS, definition)
    fields: list[list[Entity]] | None = known.get(key)
    return db.settle(known, key, [], _fields, definition) if fields is None else fields


def _fields(db: Db, definition: Entity) -> list[list[Entity]]:
    file, scope = definition.file, definition.inner
    named = [(e.decl.offset, e) for e in (file.entity(i[0]) for i in scope.names.values())]
    for site in scope.sites:
        if not site.is_include and (made := expanded(db, Host(file, definition.decl.inner), site)):
            named += [(site.start, made.entity(i[0])) for i in made.scopes[made.top].names.values()]
    fields: list[list[Entity]] = []
    for _, entity in sorted(named, key=lambda pair: pair[0]):
        if entity.kind is not Kind.MEMBER or entity.decl.flags & Flag.STATIC:
            continue
        if fields and fields[-1][0].owner is entity.owner is not definition:
            fields[-1].append(entity)
        else:
            fields.append([entity])
    return fields


def is_all_public(db: Db, definition: Entity, asker: File) -> bool:
    fields = fields_of(db, definition, asker)
    return not any(field.decl.flags & Flag.HIDDEN for group in fields for field in group)


def is_aggregate(db: Db, definition: Entity, asker: File) -> bool:
    if definition.generated or definition.file.is_library or not definition.is_definition:
        return False
    note(asker.reads, definition.decl.name)
    known, key = definition.file.memos.summaries, ("aggregate", definition)
    if key not in known:
        decls = (definition.file.decls[i] for each in definition.inner.names.values() for i in each)
        known[key] = not any(
            decl.flags & Flag.VIRTUAL
            or (decl.kind is Kind.CONSTRUCTOR and not decl.flags & Flag.DEFAULTED)
            for decl in decls
        )
    return known[key] and is_all_public(db, definition, asker)
