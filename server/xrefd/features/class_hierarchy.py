"""The types that a name has, and the classes above and below a class."""

from collections.abc import Iterable, Iterator

from xrefd.cpp.binding.binder import Binder
from xrefd.cpp.binding.entities import CLASS, FUNCTION, GENERIC, Entity, File, Type
from xrefd.features.locate import entity_of, symbols_at, use_at
from xrefd.features.project import Project
from xrefd.features.references import OnFile
from xrefd.model.facts import Key
from xrefd.model.symbols import FUNCTION_KINDS, RECORD_KINDS, Kind, Symbol

HIERARCHY_KINDS = RECORD_KINDS | {Kind.RECORD, Kind.MULTICLASS}


def types_at(project: Project, path: str, offset: int) -> list[Symbol]:
    """The type of a variable, of a function's result or behind an alias. Pointers and the
    standard library's templates stand for what they hold. A record's types are its classes."""
    binder, symbols = project.binder, symbols_at(project, path, offset)
    if symbols and (dialect := project.dialect_of(symbols[0])):
        return list(dialect.supertypes(symbols[0])) if symbols[0].kind is Kind.RECORD else []
    pointed = use_at(project, path, offset)
    if pointed is None:
        return []
    file, use = pointed.file, pointed.file.uses[pointed.use]
    type_ = binder.types.of_term(file, pointed.use, GENERIC, use.scope)
    if type_ is None or type_.shape is FUNCTION:
        for entity in binder.bind(file, pointed.use).entities[:1]:
            type_ = binder.types.declared(entity, None) if entity.kind in FUNCTION_KINDS else type_
    return _distinct(_declared_in_tree(binder, type_, file))


def class_at(project: Project, path: str, offset: int) -> Symbol | None:
    """The class that is named there, or else the class of what is."""
    symbols = symbols_at(project, path, offset)
    named = next((symbol for symbol in symbols if symbol.kind in HIERARCHY_KINDS), None)
    return named or next(
        (s for s in types_at(project, path, offset) if s.kind in RECORD_KINDS), None
    )


def supertypes(project: Project, symbol: Symbol) -> list[Symbol]:
    """The direct bases that the tree declares."""
    if dialect := project.dialect_of(symbol):
        return list(dialect.supertypes(symbol))
    entity = entity_of(project, symbol)
    return _distinct(_bases(project.binder, entity)) if entity else []


def subtypes(project: Project, symbol: Symbol, on_file: OnFile | None = None) -> list[Symbol]:
    """The classes, outside functions, that name it among their bases."""
    if dialect := project.dialect_of(symbol):
        return list(dialect.subtypes(symbol))
    key, found = Key.DERIVES + symbol.name, []
    paths = project.binder.exports.holders_anywhere(key, headers_only=False)
    for done, path in enumerate(paths, 1):
        project.workspace.check_cancelled()
        binder = project.binder
        found += [
            binder.identity.symbol(heir, heir.file)
            for heir in binder.exports.each(key, [path])
            if any(base.id == symbol.id for base in _bases(binder, heir))
        ]
        if on_file:
            on_file((), done, len(paths))
        project.trim()
    return _distinct(heir for heir in found if heir.id != symbol.id)


def _bases(binder: Binder, entity: Entity) -> Iterator[Symbol]:
    classes = binder.classes
    is_class = entity.kind in RECORD_KINDS
    instance = classes.instance(classes.generic(entity), entity.file) if is_class else None
    for base in classes.bases(instance) if instance else ():
        if base is not None and base.shape is CLASS and base.entity is not None:
            yield binder.identity.symbol(base.entity, entity.file)


def _declared_in_tree(binder: Binder, type_: Type | None, asker: File) -> Iterator[Symbol]:
    if type_ is None:
        return
    if type_.entity is not None and not type_.entity.file.is_library:
        yield binder.identity.symbol(type_.entity, asker)
    for argument in type_.arguments[: 1 if type_.shape is FUNCTION else None]:
        yield from _declared_in_tree(binder, argument, asker)


def _distinct(symbols: Iterable[Symbol]) -> list[Symbol]:
    return list({symbol.id: symbol for symbol in symbols if symbol.origins}.values())
