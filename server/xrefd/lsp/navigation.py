"""Requests that lead from a name or a file to other places."""

from collections.abc import Iterable

from xrefd.features import links
from xrefd.features.class_hierarchy import types_at
from xrefd.features.implementations import find_implementations
from xrefd.lsp import params
from xrefd.lsp.connection import Json
from xrefd.lsp.query import Query
from xrefd.model.symbols import Place, Symbol


def definition(query: Query, request: params.AtPosition) -> list[Json]:
    path, offset = query.cursor(request)
    if included := links.included_at(query.project, path, offset):
        return _locations(query, (Place(target, 0, 0) for target in included))
    symbol = _symbol_at(query, request)
    if symbol is None:
        return []
    gaps, places = (
        query.project.semantics.gaps(symbol),
        query.project.semantics.definitions_of(symbol),
    )
    missing = [] if places else query.project.semantics.missing_headers([path])
    for note in (
        missing + gaps.in_definitions()
    ):  # no message, since an editor asks on each hover with Ctrl
        query.client.log(note)
    return _locations(query, places)


def declaration(query: Query, request: params.AtPosition) -> list[Json]:
    symbol = _symbol_at(query, request)
    return _locations(query, symbol.origins[:1]) if symbol else []


def type_definition(query: Query, request: params.AtPosition) -> list[Json]:
    path, offset = query.cursor(request)
    types = types_at(query.project, path, offset)
    return _locations(query, (origin for symbol in types for origin in symbol.origins[:1]))


def implementation(query: Query, request: params.AtPosition) -> list[Json]:
    symbol = _symbol_at(query, request)
    if symbol is None:
        return []
    query.title = f"Finding implementations of {symbol.name}"
    return _locations(query, find_implementations(query.project, symbol, query.on_file))


def document_links(query: Query, request: params.OfDocument) -> list[Json]:
    path = query.file(request.text_document.uri)
    return [
        {"range": query.range(place), "target": query.uri(targets[0])}
        for place, targets in links.include_links(query.project, path)
    ]


def counterpart(query: Query, request: params.OfResource) -> str | None:
    path = query.file(request.uri)
    other = links.counterpart(query.project, path)
    return other and query.uri(other)


def _symbol_at(query: Query, request: params.AtPosition) -> Symbol | None:
    path, offset = query.cursor(request)
    return next(iter(query.project.semantics.symbols_at(path, offset)), None)


def _locations(query: Query, places: Iterable[Place]) -> list[Json]:
    return [query.location(place) for place in dict.fromkeys(places)]
