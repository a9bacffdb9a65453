"""The symbols of a file and of the workspace."""

from collections.abc import Iterator, Sequence

from xrefd.features.declared_names import Declared
from xrefd.features.outline import outline
from xrefd.features.workspace_symbols import workspace_symbols as find_symbols
from xrefd.lsp import params
from xrefd.lsp.connection import Json
from xrefd.lsp.kinds import symbol_kind
from xrefd.lsp.query import Query
from xrefd.model.symbols import OutlineItem


def document_symbols(query: Query, request: params.OfDocument) -> list[Json]:
    path = query.file(request.text_document.uri)
    items = outline(query.project, path)
    if query.client.can("textDocument.documentSymbol.hierarchicalDocumentSymbolSupport"):
        return [_nested(query, path, item) for item in items]
    return list(_flat(query, path, items, ""))


def workspace_symbols(query: Query, request: params.Search) -> list[Json]:
    query.title, shown, unread = "Listing symbols", [], 0
    for folder in query.folders():
        found = find_symbols(query.enter(folder), folder.names, request.query, query.on_file)
        shown += [_information(query, symbol, "::" in request.query) for symbol in found.symbols]
        unread += found.unread
        if found.is_cut:  # said in the list itself: a message for each key would be a nuisance
            cut = f"only the best {len(found.symbols)} matches are listed"
            query.client.log(f"workspace symbols for {request.query!r}: {cut}")
            if found.symbols:
                shown[-1]["containerName"] = f"{shown[-1]['containerName']} … {cut}".lstrip()
            else:
                query.notices.append("the search for symbols stopped early: type more of the name")
    if unread:
        query.notices.append("the list of symbols is incomplete until the tree has been read")
    return shown


def _nested(query: Query, path: str, item: OutlineItem) -> Json:
    name_end = item.offset + item.length
    return {
        "name": item.name.strip() or "(unnamed)",
        "detail": item.detail,
        "kind": symbol_kind(item.kind, query.client),
        "range": query.span(path, min(item.start, item.offset), max(item.end, name_end)),
        "selectionRange": query.span(path, item.offset, name_end),
        "children": [_nested(query, path, child) for child in item.children],
    }


def _flat(query: Query, path: str, items: Sequence[OutlineItem], scope: str) -> Iterator[Json]:
    for item in items:
        yield {
            "name": item.name.strip() or "(unnamed)",
            "kind": symbol_kind(item.kind, query.client),
            "location": {"uri": query.uri(path), "range": query.span(path, item.start, item.end)},
            "containerName": scope,
        }
        inner = f"{scope}::{item.name}" if scope else item.name
        yield from _flat(query, path, item.children, inner)


def _information(query: Query, symbol: Declared, is_qualified: bool) -> Json:
    """Editors filter the names by the query once more, so a name must be as qualified as it."""
    is_qualified = is_qualified and bool(symbol.scope) and not symbol.is_typed
    return {
        "name": f"{symbol.scope}::{symbol.name}" if is_qualified else symbol.name,
        "kind": symbol_kind(symbol.kind, query.client, "workspace.symbol"),
        "location": query.location(symbol.place),
        "containerName": "" if is_qualified else symbol.scope,
    }
