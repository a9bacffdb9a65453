"""Our own requests, which answer in groups: file, function, rows."""

import re
from collections.abc import Iterable, Sequence

from xrefd.features.groups import Row, grouped, line_text
from xrefd.features.references import find_references
from xrefd.features.search import Hit
from xrefd.features.search import search as search_text
from xrefd.features.search.query import FIELDS, parse_query
from xrefd.features.targets import find_targets, notes_of, sought_as
from xrefd.lsp import params
from xrefd.lsp.connection import Json
from xrefd.lsp.query import Query, range_of
from xrefd.lsp.uris import uri_of
from xrefd.model.errors import UserError
from xrefd.model.paths import relative
from xrefd.model.spellings import Found, Target, dotted_name, is_flag, is_spelling
from xrefd.model.symbols import Certainty, Occurrence, Role, Symbol, without_arguments, word_of
from xrefd.semantics import Depth

MOST_SYMBOLS = 20  # each costs a search, and a `defm` or a name like `I` stands for hundreds
_Request = params.GroupedReferences | params.Search
_NAME = re.compile(r"(?:::)?(?:[\w$]+::)*(?:operator\s*[^\w\s]+|~?[\w$]+)")
_HAS_FIELD = re.compile(rf"\b(?:{'|'.join(FIELDS)}):[^\s:]")


class _Tally:
    """Counts files through all the searches of a request, so that its progress only rises."""

    def __init__(self, query: Query, searches: int) -> None:
        self._query, self.searches_left = query, searches
        self._earlier = self._current = 0

    def begin_search(self) -> None:
        self.searches_left -= 1
        self._earlier, self._current = self._earlier + self._current, 0

    def advance(self, done: int, total: int) -> None:
        self._current = total
        # A search that has not begun is known only to read a file at least.
        self._query.advance(self._earlier + done, self._earlier + total + self.searches_left)

    def on_file(self, _: Sequence[Occurrence], done: int, total: int) -> None:
        self.advance(done, total)


def references(query: Query, request: params.GroupedReferences) -> Json | None:
    path, offset = query.cursor(request)
    symbols = query.project.semantics.symbols_at(path, offset)
    results = _results(query, list(map(Target, symbols)), request, _Tally(query, 1))
    return {"results": results} if results else None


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
    is_name, results, near = _NAME.fullmatch(without_arguments(text)), [], list[str]()
    tally = _Tally(query, len(folders))
    for folder in folders:
        project = query.enter(folder)
        if is_name:
            found = find_targets(project, text)
            results += _results(query, found.targets, request, tally)
            near += found.near
        else:
            results += _spelled_or_matched(query, text, request, tally)
    if not results:
        hint = f"did you mean {', '.join(near)}?" if near else f"full:{text} searches the text"
        semantics, word = query.project.semantics, word_of(text.rpartition("::")[2])
        gaps = semantics.missing_headers(query.project.workspace.files_with_word(word))
        gaps += semantics.gaps(None).in_definitions()[:1]
        raise UserError("; ".join([f"no symbol is named {text}", *gaps, hint]))
    return {"results": results}


def _spelled_or_matched(query: Query, text: str, request: _Request, tally: _Tally) -> list[Json]:
    """A message or a dotted name may be an OpenGrok query too, and then it is answered as both.
    As a query, a flag would list every file that lacks a word."""
    is_query = _is_query(text)
    is_only_spelling, found = not is_query or is_flag(text), Found([])
    if is_spelling(text) and not (is_query and _HAS_FIELD.search(text)):
        may_guess = is_only_spelling or bool(dotted_name(text))
        found = query.project.semantics.targets_spelled(text, may_guess=may_guess)
    hint = f"did you mean {', '.join(found.near)}?" if found.near else ""
    if found.targets and is_only_spelling:
        return _results(query, found.targets, request, tally)
    if hint and is_only_spelling:
        raise UserError(f"there is no {sought_as(text)}; {hint}")
    tally.searches_left += bool(found.targets)
    results = _results(query, found.targets, request, tally) if found.targets else []
    matches = _matches(query, text, request.roles, tally)
    matches["notes"] += [f"there is no {sought_as(text)}; {hint}"] if hint else []
    return [*results, matches]


def _is_query(text: str) -> bool:
    try:
        parse_query(text)
    except UserError:
        return False
    return True


def _matches(query: Query, text: str, roles: Sequence[str] | None, tally: _Tally) -> Json:
    tally.begin_search()
    matches = search_text(query.project, text, on_file=tally.advance)
    hits = [h for h in matches.occurrences if not roles or (h.is_code and h.role.label in roles)]
    by_path_alone = sorted(set(matches.files) - {hit.path for hit in matches.occurrences})
    return {
        "title": text,
        "symbol": None,
        "root": uri_of(query.folder.root),
        "files": _files(query, hits) + [_file(query, path, []) for path in by_path_alone],
        "undecided": [],
        "related": [],
        "notes": matches.notes,
        "faces": [],
        "guess": False,
    }


def _results(
    query: Query, targets: Sequence[Target], request: _Request, tally: _Tally
) -> list[Json]:
    shown = targets[:MOST_SYMBOLS]
    tally.searches_left += len(shown) - 1  # the tree was counted as one
    results = [_result(query, target, request, tally) for target in shown]
    if len(targets) > MOST_SYMBOLS:
        advice = "a part of it" if results[0]["faces"] else "a qualified name"
        results[0]["notes"].append(
            f"only {MOST_SYMBOLS} of {len(targets)} symbols are shown: search for {advice}"
        )
    return results


def _result(query: Query, target: Target, request: _Request, tally: _Tally) -> Json:
    symbol = target.symbol
    query.title = f"Finding references to {symbol.name}"
    tally.begin_search()
    roles, asked = request.roles, request.library_uses
    library_uses = query.settings.include_library_uses if asked is None else asked
    answer = find_references(
        query.project,
        symbol,
        depth=Depth.LABELLED,
        library_uses=library_uses,
        on_file=tally.on_file,
    )
    rows = [o for o in answer.occurrences if not roles or o.role.label in roles]
    hides_addresses = roles and Role.WRITE.label in roles and Role.ADDRESS.label not in roles
    left_out = sum(o.role is Role.ADDRESS for o in answer.occurrences) if hides_addresses else 0
    return {
        "title": symbol.qualified_name + symbol.signature,
        "symbol": {"kind": symbol.kind.label, **_described(query, symbol)},
        "root": uri_of(query.folder.root),
        "files": _files(query, (o for o in rows if o.certainty is not Certainty.UNDECIDED)),
        "undecided": _files(query, (o for o in rows if o.certainty is Certainty.UNDECIDED)),
        "related": [
            {"relation": related.relation, **_described(query, related.symbol)}
            for related in answer.related
        ],
        "notes": notes_of(target) + answer.notes,
        "faces": [
            {"relation": face.relation, "name": face.name, "location": query.location(face.place)}
            for face in query.project.semantics.faces_of(symbol)
        ],
        "guess": target.is_guess,
        "addressesLeftOut": left_out,
    }


def _described(query: Query, symbol: Symbol) -> Json:
    location = query.location(symbol.origins[0]) if symbol.origins else None
    is_outside = location and query.project.workspace.in_library(symbol.origins[0].path)
    return {
        "name": symbol.name,
        "qualifiedName": symbol.qualified_name,
        "signature": symbol.signature,
        "location": None if is_outside else location,
        "libraryLocation": location if is_outside else None,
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
    workspace = query.project.workspace
    if workspace.in_library(path):
        return {
            "uri": query.uri(path),
            "path": workspace.portable(path),
            "inLibrary": True,
            "groups": groups,
        }
    return {"uri": query.uri(path), "path": relative(path, query.folder.root), "groups": groups}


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
    if occurrence.via_instance:
        shown["viaInstance"] = occurrence.via_instance
    if occurrence.how:
        shown["how"] = occurrence.how
    if occurrence.is_implicit:
        shown["implicit"] = True
    return shown
