"""Call and type hierarchies. The server keeps nothing: an item is found again from its place."""

import os

from lsprotocol.types import SymbolKind
from pygls.exceptions import JsonRpcContentModified

from xrefd.features import calls, class_hierarchy
from xrefd.features.outline import declared_span
from xrefd.lsp import params
from xrefd.lsp.connection import Json
from xrefd.lsp.kinds import symbol_kind
from xrefd.lsp.query import Query
from xrefd.lsp.references import tell_left_out, tell_notes
from xrefd.model.symbols import FUNCTION_KINDS, Container, Place, Symbol
from xrefd.text import word_offsets

_PLACES_TRIED = 20  # of an item's name, after an edit has moved it


def prepare_calls(query: Query, request: params.AtPosition) -> list[Json] | None:
    path, offset = query.cursor(request)
    symbol = next((s for s in query.project.semantics.symbols_at(path, offset) if s.origins), None)
    if symbol is None:
        return None
    # At the definition, since the ranges of outgoing calls are taken to be in the item's file.
    bodies = query.project.semantics.definitions_of(symbol) if symbol.kind in FUNCTION_KINDS else []
    return [_item(query, symbol, min(bodies, key=lambda body: body.path != path, default=None))]


def incoming_calls(query: Query, request: params.OfItem) -> list[Json]:
    symbol = _symbol_of(query, request.item)
    if symbol is None:
        return []
    query.title = f"Finding callers of {symbol.name}"
    found = calls.incoming_calls(query.project, symbol, query.on_file)
    shown = [_incoming(query, caller, "") for caller in found.callers]
    if query.settings.include_undecided:
        shown += [_incoming(query, caller, " (undecided)") for caller in found.undecided]
    else:
        tell_left_out(query, symbol.name, (s for caller in found.undecided for s in caller.sites))
    tell_notes(query, found.notes)
    return shown


def outgoing_calls(query: Query, request: params.OfItem) -> list[Json]:
    symbol = _symbol_of(query, request.item)
    if symbol is None:
        return []
    path = query.file(request.item.uri, query.folder.root)
    found = calls.outgoing_calls(query.project, symbol)
    if count := len(found.undecided):
        query.notices.append(
            f"calls in {symbol.name} that could not be bound were left out: {count}"
        )
    # The protocol has no way to give ranges in another file than the item's.
    ranges = [[query.range(s) for s in callee.sites if s.path == path] for callee in found.callees]
    return [
        {"to": _item(query, callee.symbol), "fromRanges": sites}
        for callee, sites in zip(found.callees, ranges, strict=True)
    ]


def prepare_types(query: Query, request: params.AtPosition) -> list[Json] | None:
    path, offset = query.cursor(request)
    symbol = class_hierarchy.class_at(query.project, path, offset)
    return [_item(query, symbol)] if symbol and symbol.origins else None


def supertypes(query: Query, request: params.OfItem) -> list[Json]:
    symbol = _symbol_of(query, request.item)
    found = class_hierarchy.supertypes(query.project, symbol) if symbol else []
    return [_item(query, base) for base in found if base.origins]


def subtypes(query: Query, request: params.OfItem) -> list[Json]:
    symbol = _symbol_of(query, request.item)
    found = class_hierarchy.subtypes(query.project, symbol, query.on_file) if symbol else []
    if symbol and (dialect := query.project.semantics.dialect_of(symbol)):
        tell_notes(query, dialect.gaps(None))
    return [_item(query, heir) for heir in found if heir.origins]


def _item(query: Query, symbol: Symbol, place: Place | None = None) -> Json:
    detail = symbol.qualified_name + symbol.signature
    return _placed(query, symbol, place or symbol.origins[0], detail, symbol.id)


def _placed(
    query: Query, named: Symbol | Container, place: Place, detail: str, symbol_id: str | None
) -> Json:
    word = query.project.workspace.text(place.path)[place.offset : place.offset + place.length]
    return {
        "name": named.name,
        "kind": symbol_kind(named.kind, query.client),
        "detail": detail,
        "uri": query.uri(place.path),
        "range": query.span(place.path, *declared_span(query.project, place)),
        "selectionRange": query.range(place),
        "data": {"root": query.folder.root, "id": symbol_id, "word": word.decode(errors="replace")},
    }


def _incoming(query: Query, caller: calls.Caller, remark: str) -> Json:
    path, container = caller.path, caller.container
    if container is None:
        item: Json = {
            "name": os.path.basename(path),
            "kind": SymbolKind.File.value,
            "detail": "outside functions" + remark,
            "uri": query.uri(path),
            "range": query.span(path, 0, len(query.project.workspace.text(path))),
            "selectionRange": query.range(caller.sites[0]),
            "data": {"root": query.folder.root, "word": ""},
        }
    else:
        place = query.project.semantics.place_at(path, container.offset)
        item = _placed(query, container, place, container.qualified_name + remark, None)
        if calls.is_made_by_macro(query.project, caller):
            item["detail"] += f" ({calls.MADE_BY_MACRO})"
            item["data"]["word"] = ""  # it stands for no symbol
    return {"from": item, "fromRanges": [query.range(site) for site in caller.sites]}


def _symbol_of(query: Query, item: params.HierarchyItem) -> Symbol | None:
    data = item.data or params.ItemData()
    path = query.file(item.uri, data.root)
    offset = query.offset(path, item.selection_range.start)
    if data.word == "":
        return None
    offsets = [offset]
    if data.word is not None:
        text, word = query.project.workspace.text(path), data.word.encode(errors="replace")
        offsets += sorted(word_offsets(text, word), key=lambda at: abs(at - offset))[:_PLACES_TRIED]
        offsets = [at for at in offsets if text.startswith(word, at)]
    nearest = None
    for at in offsets:
        for symbol in query.project.semantics.symbols_at(path, at):
            if data.id in (None, symbol.id):
                return symbol
            nearest = nearest or symbol  # an edit changes the id of a local
    if nearest is None and not offsets:
        raise JsonRpcContentModified(f"{data.word} is no longer in {os.path.basename(path)}")
    return nearest
