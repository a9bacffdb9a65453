"""The types that a name has, and the classes above and below a class."""

from collections.abc import Iterable

from xrefd.features.project import Project
from xrefd.features.references import OnFile
from xrefd.model.symbols import RECORD_KINDS, Kind, Symbol

HIERARCHY_KINDS = RECORD_KINDS | {Kind.RECORD, Kind.MULTICLASS}


def types_at(project: Project, path: str, offset: int) -> list[Symbol]:
    """A record's types are its classes."""
    symbols = project.semantics.symbols_at(path, offset)
    if symbols and (dialect := project.semantics.dialect_of(symbols[0])):
        return list(dialect.supertypes(symbols[0])) if symbols[0].kind is Kind.RECORD else []
    return _distinct(project.semantics.types_at(path, offset))


def class_at(project: Project, path: str, offset: int) -> Symbol | None:
    """The class that is named there, or else the class of what is."""
    symbols = project.semantics.symbols_at(path, offset)
    named = next((symbol for symbol in symbols if symbol.kind in HIERARCHY_KINDS), None)
    return named or next(
        (s for s in types_at(project, path, offset) if s.kind in RECORD_KINDS), None
    )


def supertypes(project: Project, symbol: Symbol) -> list[Symbol]:
    """The direct bases that the tree declares."""
    if dialect := project.semantics.dialect_of(symbol):
        return list(dialect.supertypes(symbol))
    return _distinct(project.semantics.bases_of(symbol))


def subtypes(project: Project, symbol: Symbol, on_file: OnFile | None = None) -> list[Symbol]:
    """The classes, outside functions, that name it among their bases."""
    if dialect := project.semantics.dialect_of(symbol):
        return list(dialect.subtypes(symbol))
    paths, found = project.semantics.files_with_heirs(symbol), []
    for done, path in enumerate(paths, 1):
        project.workspace.check_cancelled()
        found += project.semantics.heirs_in(path, symbol)
        if on_file:
            on_file((), done, len(paths))
        project.trim()
    return _distinct(heir for heir in found if heir.id != symbol.id)


def _distinct(symbols: Iterable[Symbol]) -> list[Symbol]:
    return list({symbol.id: symbol for symbol in symbols if symbol.origins}.values())
