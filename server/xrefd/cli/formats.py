"""Listings for scripts, Vim and OpenGrok's users, and the choice between formats."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xrefd.cli.options import FOUND, NOTHING_FOUND, Look
from xrefd.cli.readable import Readable
from xrefd.cli.results import Line, Result, by_line, left_out_line, role_of
from xrefd.cli.session import Session
from xrefd.cli.terminal import Paint, inert, show, warn
from xrefd.features.groups import Row, grouped
from xrefd.features.labels import certainty_of, labels_of
from xrefd.features.search.hits import tag_at
from xrefd.model.spellings import Face
from xrefd.model.symbols import FUNCTION_KINDS, Container, Occurrence, Symbol

Json = dict[str, object]
_LONGEST_TEXT = 2000  # bytes; each of a generated line's thousand rows would repeat a megabyte


class Printout(NamedTuple):
    """Made in full before any of it is printed, since the tree may turn out to have changed."""

    lines: list[str]
    warnings: Sequence[str] = ()
    is_found: bool = True

    def print(self) -> int:
        show(self.lines)
        for warning in self.warnings:
            warn(warning)
        return FOUND if self.is_found else NOTHING_FOUND


def listing(
    session: Session, results: Sequence[Result], look: Look, *, names_files: bool = True
) -> Printout:
    is_found = any(result.rows or result.undecided or result.bare_files for result in results)
    notes = session.warnings_for(note for result in results for note in result.notes)
    notes += [left_out_line(result) for result in results if result.addresses_left_out]
    if look.counts:
        return Printout(_counts(session, results, look), notes, is_found)
    if look.format == "json":
        found = [_result_json(session, result) for result in results]
        return Printout([as_json({"results": found})], (), is_found)
    if look.format == "text":
        lines = Readable(session, Paint(look.color), look.context).lines(results)
        return Printout(list(lines), (), is_found)
    if look.format == "vimgrep":
        return Printout(list(_vimgrep(session, results)), notes, is_found)
    return Printout(list(_opengrok(session, results, names_files)), notes, is_found)


def as_json(value: Json) -> str:
    """In ASCII, so that it is inert, and holds names of files that are not UTF-8."""
    import json

    return json.dumps(value)


def symbol_json(session: Session, symbol: Symbol) -> Json:
    origins: dict[bool, list[Json]] = {False: [], True: []}
    for place in symbol.origins:
        origins[session.workspace.in_library(place.path)].append(
            session.position_of(place)._asdict()
        )
    return {
        "name": symbol.name,
        "qualifiedName": symbol.qualified_name,
        "kind": symbol.kind.label,
        "signature": symbol.signature,
        "origins": origins[False],
        "libraryOrigins": origins[True],
    }


def faces_json(session: Session, faces: Sequence[Face]) -> list[Json]:
    return [
        {"relation": face.relation, "name": face.name, **session.position_of(face.place)._asdict()}
        for face in faces
    ]


def container_json(container: Container | None) -> Json:
    return {
        "name": container and container.name,
        "qualifiedName": container and container.qualified_name,
        "kind": container and container.kind.label,
    }


def _result_json(session: Session, result: Result) -> Json:
    bare = [{"path": session.shown(path), "groups": []} for path in result.bare_files]
    return {
        "title": result.title,
        "symbol": result.symbol and symbol_json(session, result.symbol),
        "files": [*files_json(session, result.rows), *bare],
        "undecided": files_json(session, result.undecided),
        "related": [
            {"relation": related.relation, "symbol": symbol_json(session, related.symbol)}
            for related in result.related
        ],
        "notes": result.notes,
        "faces": faces_json(session, result.faces),
        "guess": result.is_guess,
        "addressesLeftOut": result.addresses_left_out,
    }


def files_json(session: Session, occurrences: Sequence[Occurrence]) -> list[Json]:
    return [
        {
            "path": session.shown(file.path),
            **({"inLibrary": True} if session.workspace.in_library(file.path) else {}),
            "groups": [
                container_json(group.container)
                | {"rows": [_row_json(session, row) for row in group.rows]}
                for group in file.groups
            ],
        }
        for file in grouped(session.workspace, occurrences, "utf-8")
    ]


def rows_json(session: Session, occurrences: Sequence[Occurrence]) -> list[Json]:
    """Of one file, in order."""
    in_order = _in_order(session, sorted(occurrences, key=lambda use: use.offset))
    return [_row_json(session, row) for _, rows in in_order for row in rows]


def _row_json(session: Session, row: Row) -> Json:
    occurrence = row.occurrence
    return {
        "line": row.line + 1,
        "column": row.column + 1,
        "text": _text_of(session, row),
        "role": role_of(occurrence),
        "certainty": certainty_of(occurrence),
        "viaMacro": occurrence.via_macro,
        "viaBase": occurrence.via_base,
        "viaInstance": occurrence.via_instance,
        "how": occurrence.how,
        "implicit": occurrence.is_implicit,
    }


def _text_of(session: Session, row: Row) -> str:
    start = row.occurrence.offset - row.column
    ahead = session.workspace.text(row.occurrence.path)[start : start + _LONGEST_TEXT + 1]
    line = ahead.partition(b"\n")[0]
    return line[:_LONGEST_TEXT].decode(errors="ignore") + "…" * (len(line) > _LONGEST_TEXT)


def _counts(session: Session, results: Sequence[Result], look: Look) -> list[str]:
    """A place that names two symbols counts once."""
    sure = {(row.path, row.offset) for result in results for row in result.rows}
    unsure = {(row.path, row.offset) for result in results for row in result.undecided} - sure
    counts, undecided = Counter(path for path, _ in sure), Counter(path for path, _ in unsure)
    paths = sorted({*counts, *undecided, *(path for r in results for path in r.bare_files)})
    if look.format == "json":
        files = [
            {"path": session.shown(path), "count": counts[path], "undecided": undecided[path]}
            for path in paths
        ]
        return [as_json({"counts": files})]
    paint = Paint(look.color)
    return [
        f"{paint('path', session.shown(path))}:{counts[path]}"
        + (paint("label", f" (and {undecided[path]} undecided)") if undecided[path] else "")
        for path in paths
    ]


def _in_order(session: Session, rows: Sequence[Occurrence]) -> Iterator[tuple[str, list[Row]]]:
    for file in grouped(session.workspace, rows, "utf-8"):
        in_file = [row for group in file.groups for row in group.rows]
        yield file.path, sorted(in_file, key=lambda row: row.occurrence.offset)


def _vimgrep(session: Session, results: Sequence[Result]) -> Iterator[str]:
    seen = set()
    for occurrences in (*(r.rows for r in results), *(r.undecided for r in results)):
        for path, rows in _in_order(session, occurrences):
            name = session.shown(path)
            for row in rows:
                if (place := f"{name}:{row.line + 1}:{row.column + 1}") not in seen:
                    seen.add(place)
                    yield inert(
                        _joined(f"{place}:{_text_of(session, row)}", labels_of([row.occurrence]))
                    )
    for result in results:
        yield from (inert(f"{session.shown(path)}:1:1:") for path in result.bare_files)


def _opengrok(session: Session, results: Sequence[Result], names_files: bool) -> Iterator[str]:
    for number, result in enumerate(results):
        if len(results) > 1:
            yield from ["", inert(result.title)][not number :]
        for occurrences in (result.rows, result.undecided):
            if occurrences and occurrences is result.undecided:
                yield "Undecided"
            for path, rows in _in_order(session, occurrences):
                if names_files:
                    yield inert(session.shown(path))
                yield from (inert(_annotated(session, line)) for line in by_line(rows))
        yield from (inert(session.shown(path)) for path in result.bare_files)


def plain_pages(session: Session, result: Result, *, names_files: bool) -> Printout:
    """OpenGrok's page for each file that a `defs:` query matches: its lines, with no remarks."""
    lines = []
    for path, rows in _in_order(session, result.rows):
        lines += [session.shown(path)] * names_files + [f"Lines Matching {result.title}"]
        lines += [f"{one.number + 1} {_text_of(session, one.rows[0])}" for one in by_line(rows)]
    return Printout([inert(line) for line in lines], result.notes, bool(lines))


def _annotated(session: Session, line: Line) -> str:
    occurrences = [row.occurrence for row in line.rows]
    # A function begins after its name.
    containers = [o.container for o in occurrences if o.container and o.container.offset < o.offset]
    function = next((c.name for c in containers if c.kind in FUNCTION_KINDS), "")
    function = re.sub(r"^operator(?=[^\w\s])", "operator ", function)
    tags = (tag_at(session.project, one.path, one.offset) for one in occurrences)
    return _joined(
        f"{line.number + 1} {_text_of(session, line.rows[0])}",
        function and f"in {function}()",
        next(filter(None, tags), ""),
        labels_of(occurrences),
    )


def _joined(*cells: str) -> str:
    return "  ".join(filter(None, cells))
