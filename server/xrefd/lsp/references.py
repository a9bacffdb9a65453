"""The standard references request: a flat list, in the order of the groups."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from pygls.exceptions import JsonRpcContentModified

from xrefd.features.groups import grouped
from xrefd.features.references import find_references
from xrefd.lsp import params
from xrefd.lsp.query import Query
from xrefd.model.symbols import DECLARING_ROLES, Certainty, Occurrence

_FILES_OF_A_LONG_SEARCH = 500
_MOST_NOTES_SHOWN = 3  # a message is one short paragraph


class _Position(Struct, gc=False):
    line: int
    character: int


class _Range(Struct, gc=False):
    start: _Position
    end: _Position


class _Location(Struct, gc=False, omit_defaults=True, rename="camel"):
    """A reply may hold tens of thousands. As dictionaries they take five times the memory."""

    uri: str
    range: _Range
    container_name: str | None = None


def references(query: Query, request: params.References) -> list[_Location] | None:
    path, offset = query.cursor(request)
    symbols = query.project.semantics.symbols_at(path, offset)
    if not symbols:
        return None
    query.title = f"Finding references to {symbols[0].name}"
    reply = _Reply(query, request)
    answer = find_references(
        query.project,
        symbols[0],
        library_uses=query.settings.include_library_uses,
        on_file=reply.on_file,
    )
    if not query.settings.include_undecided:
        tell_left_out(query, answer.symbol.name, reply.wanted(answer.occurrences))
    tell_notes(query, answer.notes)
    return reply.rest(answer.occurrences)


def tell_left_out(query: Query, name: str, occurrences: Iterable[Occurrence]) -> None:
    if count := sum(o.certainty is Certainty.UNDECIDED for o in occurrences):
        uses = f"1 undecided use of {name} was" if count == 1 else ""
        uses = uses or f"{count} undecided uses of {name} were"
        query.notices.append(f"{uses} left out (the setting includeUndecided puts them in)")


def tell_notes(query: Query, notes: Sequence[str]) -> None:
    query.notices += notes[:_MOST_NOTES_SHOWN]
    if more := notes[_MOST_NOTES_SHOWN:]:
        query.notices.append(f"{len(more)} more notes are in the log")
        query.client.log("\n".join(more))


class _Reply:
    """Once a part has been streamed, all the rest must be, and the result is empty."""

    def __init__(self, query: Query, request: params.References) -> None:
        self._query, self._token = query, request.partial_result_token
        self._with_declarations = request.context is None or request.context.include_declaration
        self._unsent: list[Occurrence] = []

    def wanted(self, occurrences: Iterable[Occurrence]) -> list[Occurrence]:
        return [o for o in occurrences if self._with_declarations or o.role not in DECLARING_ROLES]

    def on_file(self, found: Sequence[Occurrence], done: int, total: int) -> None:
        query = self._query
        if self._token is not None:
            self._unsent += found
            is_due = query.is_turn_over() or (done == 1 and total > _FILES_OF_A_LONG_SEARCH)
            if self._unsent and is_due and query.is_sure():
                self._stream(self._locations(sorted(self._unsent, key=_order)))
                self._unsent = []
        query.on_file(found, done, total)

    def rest(self, occurrences: list[Occurrence]) -> list[_Location]:
        locations, streamed = self._locations(occurrences), self._query.streamed
        if not streamed or not self._query.is_sure():
            return locations
        if self._query.attempts > 1 and not streamed <= set(map(_key, locations)):
            raise JsonRpcContentModified("a file changed after its references were sent")
        self._stream(locations)
        return []

    def _stream(self, locations: list[_Location]) -> None:
        assert self._token is not None
        streamed = self._query.streamed
        if fresh := [location for location in locations if _key(location) not in streamed]:
            streamed.update(map(_key, fresh))
            self._query.client.progress(self._token, fresh)

    def _locations(self, occurrences: list[Occurrence]) -> list[_Location]:
        query, locations = self._query, []
        shown = self.wanted(occurrences)
        if not query.settings.include_undecided:
            shown = [o for o in shown if o.certainty is not Certainty.UNDECIDED]
        has_containers = query.client.can("textDocument.references.container")
        for file in grouped(query.project.workspace, shown, query.client.encoding):
            uri = query.uri(file.path)
            for group in file.groups:
                container = group.container if has_containers else None
                name = container.qualified_name if container else None
                for row in group.rows:
                    start, end = (
                        _Position(row.line, row.column),
                        _Position(row.line, row.end_column),
                    )
                    locations.append(_Location(uri, _Range(start, end), name))
        return locations


def _order(occurrence: Occurrence) -> tuple[str, int]:
    return occurrence.path, occurrence.offset


def _key(location: _Location) -> tuple[str, int, int]:
    start = location.range.start
    return location.uri, start.line, start.character
