"""Our own requests, which answer in groups: file, function, rows."""

import os
import re
from collections.abc import Iterable, Sequence

from xrefd.features.groups import Row, grouped, line_text
from xrefd.features.locate import near_names, symbols_at, symbols_named
from xrefd.features.references import find_references
from xrefd.features.search import Hit
from xrefd.features.search import search as search_text
from xrefd.lsp import params
from xrefd.lsp.connection import Json
from xrefd.lsp.query import Query, range_of
from xrefd.model.errors import UserError
from xrefd.model.symbols import Certainty, Occurrence, Symbol

MOST_SYMBOLS = 20  # each costs a search, and a `defm` or a name like `I` stands for hundreds
_NAME = re.compile(r"(?:::)?(?:[\w$]+::)*(?:operator\s*[^\w\s]+|~?[\w$]+)")


def references(query: Query, request: params.GroupedReferences) -> Json | None:
    path, offset = query.cursor(request)
    symbols = symbols_at(query.project, path, offset)
    return {"results": _results(query, symbols, request.roles)} if symbols else None


def search(query: Query, request: params.Search) -> Json:
    text = request.query.strip()
    if not text:
        raise UserError("the query is empty")
    folders = query.folders()
    if request.text_document and request.text_document.uri.startswith("file:"):
        query.file(request.text_document.uri)
        folders = [query.folder]
    if not folders:
        raise UserError("there is no folder to search: open one, or a file")
    is_name, results = _NAME.fullmatch(text), []
    for folder in folders:
        project = query.enter(folder)
        if is_name:
            results += _results(query, symbols_named(project, text), request.roles)
        else:
            results.append(_matches(query, text, request.roles))
    if not results:
        near = near_names(query.project, text)
        hint = f"did you mean {', '.join(near)}?" if near else f"full:{text} searches the text"
        raise UserError(f"no symbol is named {text}; {hint}")
    return {"results": results}


def _matches(query: Query, text: str, roles: Sequence[str] | None) -> Json:
    matches = search_text(query.project, text, on_file=query.advance)
    hits = [h for h in matches.occurrences if not roles or (h.is_code and h.role.label in roles)]
    files = _files(query, hits)
    if not matches.occurrences:  # the query is about paths alone
        files = [_file(query, path, []) for path in matches.files]
    return {
        "title": text,
        "symbol": None,
        "files": files,
        "undecided": [],
        "related": [],
        "notes": matches.notes,
    }


def _results(query: Query, symbols: Sequence[Symbol], roles: Sequence[str] | None) -> list[Json]:
    results = [_result(query, symbol, roles) for symbol in symbols[:MOST_SYMBOLS]]
    if len(symbols) > MOST_SYMBOLS:
        results[0]["notes"].append(
            f"only {MOST_SYMBOLS} of {len(symbols)} symbols are shown: search for a qualified name"
        )
    return results


def _result(query: Query, symbol: Symbol, roles: Sequence[str] | None) -> Json:
    query.title = f"Finding references to {symbol.name}"
    answer = find_references(query.project, symbol, macro_calls=True, on_file=query.on_file)
    rows = [o for o in answer.occurrences if not roles or o.role.label in roles]
    return {
        "title": symbol.qualified_name + symbol.signature,
        "symbol": {"kind": symbol.kind.label, **_described(query, symbol)},
        "files": _files(query, (o for o in rows if o.certainty is not Certainty.UNDECIDED)),
        "undecided": _files(query, (o for o in rows if o.certainty is Certainty.UNDECIDED)),
        "related": [
            {"relation": related.relation, **_described(query, related.symbol)}
            for related in answer.related
        ],
        "notes": answer.notes,
    }


def _described(query: Query, symbol: Symbol) -> Json:
    return {
        "name": symbol.name,
        "qualifiedName": symbol.qualified_name,
        "signature": symbol.signature,
        "location": query.location(symbol.origins[0]) if symbol.origins else None,
    }


def _files(query: Query, occurrences: Iterable[Occurrence]) -> list[Json]:
    workspace, files = query.project.workspace, []
    for file in grouped(workspace, occurrences, query.client.encoding):
        text = workspace.text(file.path)
        groups = [
            {
                "name": group.container and group.container.name,
                "qualifiedName": group.container and group.container.qualified_name,
                "kind": group.container and group.container.kind.label,
                "rows": [_row(row, text) for row in group.rows],
            }
            for group in file.groups
        ]
        files.append(_file(query, file.path, groups))
    return files


def _file(query: Query, path: str, groups: list[Json]) -> Json:
    relative = os.path.relpath(path, query.folder.root).replace(os.sep, "/")
    return {"uri": query.uri(path), "path": relative, "groups": groups}


def _row(row: Row, text: bytes) -> Json:
    occurrence = row.occurrence
    shown: Json = {
        "range": range_of(row.line, row.column, row.line, row.end_column),
        "text": line_text(text, occurrence.offset),
        "role": occurrence.role.label,
        "certainty": occurrence.certainty.label,
    }
    if isinstance(occurrence, Hit):  # nothing was bound
        shown["certainty"] = None
        shown["role"] = occurrence.role.label if occurrence.is_code else None
    if occurrence.via_macro:
        shown["viaMacro"] = occurrence.via_macro
    if occurrence.via_base:
        shown["viaBase"] = occurrence.via_base
    return shown
