"""Ask the features for the results that `refs`, `def` and `search` list."""

import os
from collections.abc import Collection, Sequence

from xrefd.cli.options import NothingFound
from xrefd.cli.results import Result
from xrefd.cli.session import Position, Session, no_target
from xrefd.features.labels import title_of
from xrefd.features.lines import includes_of
from xrefd.features.references import OnFile, find_references
from xrefd.features.search import search
from xrefd.features.targets import notes_of
from xrefd.model.sources import SOURCE_SUFFIXES, suffix_of
from xrefd.model.spellings import Target
from xrefd.model.symbols import LOCAL_KINDS, Certainty, Occurrence, Place, Role, Symbol, word_of
from xrefd.semantics import Depth


def references(
    session: Session,
    target: Position | str,
    paths: Sequence[str],
    roles: Collection[str],
    library_uses: bool,
) -> list[Result]:
    within = session.files_under(paths) if paths else None
    targets = session.targets(target, within)
    symbols = [each.symbol for each in targets]
    if isinstance(target, Position) and within is None and symbols[0].kind not in LOCAL_KINDS:
        session.get_ready_for(word_of(symbols[0].name))
    results: list[Result] = []

    def on_file(_: object, done: int, total: int) -> None:
        several = (len(results), len(symbols))
        session.bars.show("searching", *(several if len(symbols) > 1 else (done, total)))

    for each in targets:
        result = _references_of(session, each.symbol, within, roles, library_uses, on_file)
        results.append(_with_faces(session, result, each))
    return [
        result for result in results if result.rows or result.undecided or result.addresses_left_out
    ] or results[:1]


def includers(session: Session, file: str, paths: Sequence[str], roles: Collection[str]) -> Result:
    path, within = session.source(file), set(session.files_under(paths))
    if not (includes := includes_of(session.project, path)) and suffix_of(path) in SOURCE_SUFFIXES:
        raise no_target(file)
    rows = [
        row
        for row in includes
        if (not paths or row.path in within) and (not roles or row.role.label in roles)
    ]
    return Result(f"file {session.shown(path)}", "include", None, rows)


def _with_faces(session: Session, result: Result, target: Target) -> Result:
    result.faces = session.project.semantics.faces_of(target.symbol)
    result.notes, result.is_guess = notes_of(target) + result.notes, target.is_guess
    return result


def _references_of(
    session: Session,
    symbol: Symbol,
    within: list[str] | None,
    roles: Collection[str],
    library_uses: bool,
    on_file: OnFile,
) -> Result:
    answer = find_references(
        session.project,
        symbol,
        depth=Depth.LABELLED if not roles or Role.WRITE.label in roles else Depth.MACRO_CALLS,
        library_uses=library_uses,
        within=None if symbol.kind in LOCAL_KINDS else within,  # a local knows its one file
        on_file=on_file,
    )
    allowed = None if within is None else set(within)
    result = Result(title_of(symbol), "reference", symbol, [], [], answer.related, answer.notes)
    if not library_uses and within is None and symbol.kind not in LOCAL_KINDS:
        result.lacks_library_uses = any(
            session.workspace.in_library(at.path) for at in symbol.origins[:1]
        )
    for row in answer.occurrences:
        if allowed is not None and row.path not in allowed:
            continue
        if not roles or row.role.label in roles:
            (result.undecided if row.certainty is Certainty.UNDECIDED else result.rows).append(row)
        elif row.role is Role.ADDRESS and Role.WRITE.label in roles:
            result.addresses_left_out += 1
    return result


def definitions(session: Session, target: Position | str) -> list[Result]:
    targets = session.targets(target)
    results = []
    for each in targets:
        symbol = each.symbol
        gaps = session.project.semantics.gaps(symbol)
        if rows := [
            _row(session, p) for p in sorted(session.project.semantics.definitions_of(symbol))
        ]:
            notes = gaps.in_definitions()
            result = Result(title_of(symbol), "place", symbol, rows, notes=notes)
            results.append(_with_faces(session, result, each))
    if not results:
        session.warn_of_gaps([session.source(target.path)] if isinstance(target, Position) else [])
        name = targets[0].symbol.qualified_name
        raise NothingFound(f"no declaration of {name} was found in the tree")
    return results


def _row(session: Session, place: Place) -> Occurrence:
    meaning = session.project.semantics.meaning_at(place.path, place.offset)
    role = Role.DECLARATION if meaning and meaning.role is Role.DECLARATION else Role.DEFINITION
    container = meaning.container if meaning else None
    return Occurrence(place.path, place.offset, place.length, role, Certainty.BOUND, container)


def matches(
    session: Session, query: str, paths: Sequence[str], *, is_page: bool, is_count: bool
) -> Result:
    within = [
        session.workspace.canonical(p) if os.path.isdir(p) else session.source(p) for p in paths
    ]
    found = search(
        session.project,
        query,
        within or None,
        annotate=not (is_page or is_count),
        every_mention=is_page,
        on_file=lambda done, total: session.bars.show("searching", done, total),
    )
    bare = sorted(set(found.files) - {hit.path for hit in found.occurrences})
    return Result(query, "hit", None, list(found.occurrences), notes=found.notes, bare_files=bare)
