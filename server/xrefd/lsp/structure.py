"""Requests about one file's shape: highlights, folds and selections."""

from lsprotocol.types import DocumentHighlightKind

from xrefd.features.highlights import highlights
from xrefd.features.regions import folds, selections
from xrefd.lsp import params
from xrefd.lsp.connection import Json
from xrefd.lsp.query import Query
from xrefd.model.symbols import Certainty, Role

_HIGHLIGHTS = {
    Role.DECLARATION: DocumentHighlightKind.Text,
    Role.DEFINITION: DocumentHighlightKind.Text,
    Role.WRITE: DocumentHighlightKind.Write,
}
_STANDARD_FOLDS = ("comment", "imports", "region")


def highlight(query: Query, request: params.AtPosition) -> list[Json]:
    path, offset = query.cursor(request)
    return [
        {
            "range": query.range(use),
            "kind": _HIGHLIGHTS.get(use.role, DocumentHighlightKind.Read).value,
        }
        for use in highlights(query.project, path, offset)
        if use.certainty is not Certainty.UNDECIDED or query.settings.include_undecided
    ]


def folding_ranges(query: Query, request: params.OfDocument) -> list[Json]:
    path, client = query.file(request.text_document.uri), query.client
    by_lines = client.can("textDocument.foldingRange.lineFoldingOnly")
    lines = query.lines(path)
    found: dict[int, Json] = {}  # by first line: an editor has one handle there
    for fold in folds(query.project, path):
        first, start = lines.position(fold.start, client.encoding)
        last, end = lines.position(fold.end, client.encoding)
        shown: Json = {"startLine": first, "endLine": last - (by_lines and fold.kind == "brackets")}
        if not by_lines and fold.kind == "brackets":
            shown |= {"startCharacter": start, "endCharacter": end}
        if fold.kind in _STANDARD_FOLDS:
            shown["kind"] = fold.kind
        if shown["endLine"] > found.get(first, {"endLine": first})["endLine"]:
            found[first] = shown
    limit = client.capability("textDocument.foldingRange.rangeLimit")
    if isinstance(limit, int) and 0 < limit < len(found):
        longest = sorted(found, key=lambda first: first - found[first]["endLine"])[:limit]
        return [found[first] for first in sorted(longest)]
    return list(found.values())


def selection_ranges(query: Query, request: params.AtPositions) -> list[Json]:
    path, found = query.file(request.text_document.uri), []
    offsets = [query.offset(path, position) for position in request.positions]
    for chain in selections(query.project, path, offsets):
        selection: Json = {}
        for span in reversed(chain):
            selection = {"range": query.span(path, *span)} | (
                {"parent": selection} if selection else {}
            )
        found.append(selection)
    return found
