"""What the libraries declare under a name, and what to say where one is missing."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from xrefd.cpp.binding.identity import symbol_of
from xrefd.model.facts import Flag, Key
from xrefd.model.sources import CPP_SUFFIXES, LIST_SUFFIXES, is_of_system, suffix_of
from xrefd.model.symbols import FUNCTION_KINDS, LOCAL_KINDS, Kind, Symbol, word_of
from xrefd.semantics.analysis import Analysis
from xrefd.workspace.library_choice import family_of

_REDECLARED_KINDS = FUNCTION_KINDS | {Kind.GLOBAL, Kind.MACRO}
_MOST_FILES_ASKED = 50  # for their missing headers
_HEADERS_NAMED = 3


def is_of_library(now: Analysis, symbol: Symbol) -> bool:
    return bool(symbol.origins) and now.workspace.in_library(symbol.origins[0].path)


def headers_seen(now: Analysis, paths: Iterable[str]) -> int:
    """The library headers that the files include, as the graph's bits."""
    headers = 0
    for path in paths if now.workspace.may_have_libraries() else ():
        now.workspace.check_cancelled()
        if suffix_of(path) in CPP_SUFFIXES:
            headers |= now.db.graph.view(path).headers
    return now.db.layout.library_headers.among(headers)


def all_with_word(now: Analysis, word: str) -> list[str]:
    """The files of the libraries that hold it. Of the system's, those that its users include."""
    db = now.db
    seen = db.layout.library_headers.holding(word, headers_seen(now, db.files_with_word(word)))
    return sorted({*db.graph.headers_in(seen), *_with_word(now, word)})


def _with_word(now: Analysis, word: str) -> list[str]:
    return now.workspace.library_files.files_with_word(word, now.workspace.check_cancelled)


def may_declare(now: Analysis, word: str, scope: str, headers: int) -> list[str]:
    """Those of the library headers that may declare the word in the scope, which may be empty."""
    known = now.db.layout.library_headers
    headers = known.holding(word, headers)
    if scope:
        headers = known.exporting(Key.MEMBER + scope, headers)
    found = known.exporting(Key.MEMBER + word, headers)
    if not scope:
        found |= known.exporting(Key.MACRO + word, headers)
    return sorted(now.db.graph.headers_in(found))


def may_redeclare(now: Analysis, symbol: Symbol) -> list[str]:
    """For a function, a variable or a macro of a library, the headers in sight that may have it."""
    if symbol.kind not in _REDECLARED_KINDS or not is_of_library(now, symbol):
        return []
    db, word, known = now.db, word_of(symbol.name), now.db.layout.library_headers
    headers = known.holding(word, headers_seen(now, db.files_with_word(word)))
    if symbol.kind is Kind.MACRO:
        return sorted(db.graph.headers_in(known.exporting(Key.MACRO + word, headers)))
    found = set(db.graph.headers_in(known.exporting(symbol.qualified_name, headers)))
    if owner := symbol.scope.rpartition("::")[2]:
        heads = re.compile(
            rb"%b(?:<[^;{}]*>)?::\s*~?%b\b" % (re.escape(owner).encode(), re.escape(word).encode())
        )
        holders = db.graph.headers_in(known.holding(owner, headers))
        found.update(path for path in holders if heads.search(now.workspace.text(path)))
    return sorted(found)


def may_declare_unseen(now: Analysis, word: str, scope: str) -> list[str]:
    """Also among those that the tree does not include."""
    graph, headers = now.db.graph, 0
    for path in _with_word(now, word):
        if suffix_of(path) in CPP_SUFFIXES:
            headers |= graph.bit(path)
    return may_declare(now, word, scope, now.db.layout.library_headers.among(headers))


def declared(now: Analysis, word: str, paths: Sequence[str], scope: str) -> Iterator[Symbol]:
    """Outside functions. `scope` is the name of what must be directly around it, if any."""
    for path in paths:
        now.workspace.check_cancelled()
        file = now.db.file(path)
        for index, decl in enumerate(list(file.decls)):
            is_inner = decl.kind in LOCAL_KINDS or decl.flags & Flag.IN_BODY
            if word_of(decl.name) == word and not is_inner and decl.kind is not Kind.USING:
                entity = file.entity(index)
                around = file.scopes[decl.scope].namespace, entity.owner and entity.owner.decl.name
                is_enumerator = decl.kind is Kind.ENUMERATOR
                if (
                    is_enumerator
                    or scope in around[0]
                    or scope == around[1]
                    or decl.qualifier is not None
                ):
                    yield symbol_of(now.db, entity, file)


def missing_header_notes(
    now: Analysis, paths: Iterable[str], *, of_any_library: bool = True
) -> list[str]:
    """For files in which a name was not bound. A header of no known family may be the build's."""
    workspace, graph = now.workspace, now.db.graph
    seen: dict[str, None] = {}
    for path in islice((p for p in paths if suffix_of(p) in CPP_SUFFIXES), _MOST_FILES_ASKED):
        if graph.has_gap(path):
            seen |= dict.fromkeys([path, *sorted(graph.headers_in(graph.view(path).headers))])
    missing: dict[str, dict[str, None]] = {}  # by what to do
    for path in filter(graph.lacks_include, seen):
        for include in workspace.includes(path):
            spelling = include.spelling
            is_passed_over = spelling.endswith(LIST_SUFFIXES) or is_of_system(include)
            if is_passed_over or graph.resolve(spelling, include.angled, path):
                continue
            if not (of_any_library or family_of(spelling)):
                continue
            if advice := workspace.library_files.advice_for_missing(spelling):
                missing.setdefault(advice, {})[spelling] = None
    return [f"{_some_of(list(headers))} not found: {advice}" for advice, headers in missing.items()]


def _some_of(headers: list[str]) -> str:
    *first, last = headers[: _HEADERS_NAMED + 1]
    if len(headers) > _HEADERS_NAMED + 1:
        last = f"{len(headers) - _HEADERS_NAMED:,} more headers"
    return f"{', '.join(first)} and {last} were" if first else f"{last} was"
