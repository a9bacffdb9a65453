"""Requests that lead from a name to other places."""

from collections.abc import Iterable

from xrefd.features.definitions import find_declarations, find_definitions
from xrefd.features.locate import symbols_at
from xrefd.lsp import params
from xrefd.lsp.connection import Json
from xrefd.lsp.query import Query
from xrefd.model.symbols import Place


def definition(query: Query, request: params.AtPosition) -> list[Json]:
    path, offset = query.cursor(request)
    symbols = symbols_at(query.project, path, offset)[:1]
    return _locations(query, (p for s in symbols for p in find_definitions(query.project, s)))


def declaration(query: Query, request: params.AtPosition) -> list[Json]:
    path, offset = query.cursor(request)
    symbols = symbols_at(query.project, path, offset)[:1]
    return _locations(query, (p for symbol in symbols for p in find_declarations(symbol)))


def _locations(query: Query, places: Iterable[Place]) -> list[Json]:
    return [query.location(place) for place in dict.fromkeys(places)]
