"""The types that a name has, and the classes directly above and below a class."""

from collections.abc import Iterator

from xrefd.cpp.binding.ancestry import bases_of
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.declared import declared_type
from xrefd.cpp.binding.entities import CLASS, FUNCTION, GENERIC, Entity, File, Type
from xrefd.cpp.binding.exports import candidates_anywhere, declared_in
from xrefd.cpp.binding.identity import symbol_of
from xrefd.cpp.binding.instances import instance_of
from xrefd.cpp.binding.names import type_named
from xrefd.model.facts import Key
from xrefd.model.symbols import FUNCTION_KINDS, RECORD_KINDS, Symbol
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.locating import entity_of, use_at


def types_at(now: Analysis, path: str, offset: int) -> list[Symbol]:
    pointed, db = use_at(now, path, offset), now.db
    if pointed is None:
        return []
    type_ = db.type_of(pointed.file, pointed.number, GENERIC, pointed.use.scope)
    if type_ is None or type_.shape is FUNCTION:
        for entity in db.bind(pointed.file, pointed.number).entities[:1]:
            type_ = declared_type(db, entity) if entity.kind in FUNCTION_KINDS else type_
    return list(_declared_in_tree(db, type_, pointed.file))


def bases_named(now: Analysis, symbol: Symbol) -> list[Symbol]:
    entity = entity_of(now, symbol)
    return list(bases_of_entity(now.db, entity)) if entity else []


def files_with_heirs(now: Analysis, symbol: Symbol) -> list[str]:
    return candidates_anywhere(now.db, Key.DERIVES + symbol.name, headers_only=False)


def heirs_in(now: Analysis, path: str, symbol: Symbol) -> list[Symbol]:
    db = now.db
    return [
        symbol_of(db, heir, heir.file)
        for heir in declared_in(db.file(path), Key.DERIVES + symbol.name)
        if any(base.id == symbol.id for base in bases_of_entity(db, heir))
    ]


def bases_of_entity(db: Db, entity: Entity) -> Iterator[Symbol]:
    is_class = entity.kind in RECORD_KINDS
    instance = instance_of(db, type_named(db, entity), entity.file) if is_class else None
    for base in bases_of(db, instance) if instance else ():
        if base is not None and base.shape is CLASS and base.entity is not None:
            yield symbol_of(db, base.entity, entity.file)


def _declared_in_tree(db: Db, type_: Type | None, asker: File) -> Iterator[Symbol]:
    if type_ is None:
        return
    if type_.entity is not None and not type_.entity.file.is_library:
        yield symbol_of(db, type_.entity, asker)
    for argument in type_.arguments[: 1 if type_.shape is FUNCTION else None]:
        yield from _declared_in_tree(db, argument, asker)
