"""Find declarations by a part of their name, whatever its case: `getpar`, `gPar`, `Instr::get`."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from xrefd.features.declared_names import Declared, DeclaredNames, Page, declared_as
from xrefd.features.project import Project
from xrefd.features.references import OnFile
from xrefd.model.sources import is_header
from xrefd.model.spellings import is_spelling
from xrefd.model.symbols import TYPE_KINDS, Kind

MOST_RESULTS = 100
_MOST_CANDIDATES = 20_000  # one letter matches a million names, too many to rank
_MOST_FILES_OPENED = 400
_BYTES_PARSED_A_QUERY = 500_000  # about half a second, while the index is being built


class Found(NamedTuple):
    symbols: list[Declared]  # the best first
    is_cut: bool  # there may be more
    unread: int  # files that were left to be read in the background


class _Candidate(NamedTuple):
    """In the order of merit."""

    is_test: bool
    is_other_scope: bool
    length: int
    name: str
    is_source: bool
    path: str


def workspace_symbols(
    project: Project, names: DeclaredNames, query: str, on_file: OnFile | None = None
) -> Found:
    """Whole names come first, then beginnings, inner parts and scattered letters. Each part
    before a `::` must begin the name of an enclosing scope."""
    if is_spelling(text := query.strip()) and (spelled := _spelled(project, text)):
        return Found(spelled[:MOST_RESULTS], len(spelled) > MOST_RESULTS, 0)
    *scopes, name = (" ".join(part.split()) for part in query.split("::"))
    unread = _read_names(project, names, name, on_file)
    scopes = [scope.lower() for scope in scopes if scope]
    pages = sorted(names.pages(), key=lambda page: all(page.are_tests))
    search = _Search(project, scopes, name)
    for pattern in _patterns(name.lower().encode(errors="replace")):
        candidates = list(islice(_candidates(pages, scopes, pattern), _MOST_CANDIDATES))
        if not search.take(sorted(candidates)) or len(candidates) == _MOST_CANDIDATES:
            return Found(search.found[:MOST_RESULTS], True, unread)
    is_behind = unread > len(names.postponed())
    is_spelled = any(symbol.name == name for symbol in search.found)
    generated = [] if is_spelled or is_behind else _generated(project, query.strip())
    is_own = any(f"::{s.scope}::{s.name}".endswith(f"::{text}") for s in search.found + generated)
    generated += _inherited(project, text) if scopes and not is_own and not is_behind else ()
    return Found(generated + search.found, False, unread)


def _read_names(project: Project, names: DeclaredNames, word: str, on_file: OnFile | None) -> int:
    """Returns the number of files left unread. Those that hold the very word are read first."""
    while names.step(with_tests=False):
        if on_file:
            on_file((), *names.progress())
    workspace, tests = project.workspace, set(names.postponed())
    holders = workspace.files_with_word(word) if tests and word.isidentifier() else ()
    wanted_tests = [path for path in holders if path in tests]
    waiting = names.unindexed(also=wanted_tests)
    if len(waiting) > MOST_RESULTS:
        opened = set(workspace.open_paths())
        likely = set(workspace.files_with_word(word)) if word.isidentifier() else set()
        waiting.sort(key=lambda path: (path not in opened, path not in likely, not is_header(path)))
    budget = _BYTES_PARSED_A_QUERY
    for done, path in enumerate(waiting):
        if budget < 0:
            return len(waiting) - done + len(tests) - len(wanted_tests)
        names.read(path)
        budget -= len(workspace.text(path))
    return len(tests) - len(wanted_tests)


def _patterns(name: bytes) -> Iterator[re.Pattern[bytes]]:
    """Each match ends inside a name, or at its end."""
    if not name:
        yield re.compile(rb"\n[^\n]")
        return
    whole = re.escape(name)
    yield from map(re.compile, (rb"\n%b(?=\n)" % whole, rb"\n" + whole, whole))
    first, *rest = (re.escape(name[at : at + 1]) for at in range(len(name)))
    yield re.compile(first + b"".join(rb"[^\n%b]*+%b" % (letter, letter) for letter in rest))


def _candidates(
    pages: Sequence[Page], scopes: list[str], pattern: re.Pattern[bytes]
) -> Iterator[_Candidate]:
    scope = b"\n" + scopes[-1].encode(errors="replace") if scopes else b""
    for page in pages:
        names, starts = page.names, page.starts
        for start, end in _files_with(page, scope) if scope else [(0, len(names))]:
            is_other_scope = bool(scope) and names.find(scope + b"\n", start, end) < 0
            while found := pattern.search(names, start, end):
                first, start = (
                    names.rfind(b"\n", 0, found.end()) + 1,
                    names.find(b"\n", found.end()),
                )
                number = bisect_right(starts, first) - 1
                path, name = page.paths[number], names[first:start].decode()
                yield _Candidate(
                    page.are_tests[number],
                    is_other_scope,
                    len(name),
                    name,
                    not path.endswith(".h"),
                    path,
                )


def _files_with(page: Page, needle: bytes) -> Iterator[tuple[int, int]]:
    end = 0
    while (at := page.names.find(needle, end)) >= 0:
        number = bisect_right(page.starts, at)
        end = page.starts[number]
        yield page.starts[number - 1], end


class _Search:
    def __init__(self, project: Project, scopes: list[str], name: str) -> None:
        self.found: list[Declared] = []
        self._project, self._scopes, self._name = project, scopes, name
        self._tried: set[tuple[str, str]] = set()
        self._opened: set[str] = set()

    def take(self, candidates: list[_Candidate]) -> bool:
        """Look at the files themselves. False if it stopped before the last candidate."""
        in_file: dict[str, set[str]] = {}
        for candidate in candidates:
            in_file.setdefault(candidate.path, set()).add(candidate.name)
        declared: dict[tuple[str, str], list[Declared]] = {}
        found: list[Declared] = []
        is_whole = True
        for name, path in ((candidate.name, candidate.path) for candidate in candidates):
            if (
                len(self.found) + len(found) > MOST_RESULTS
                or len(self._opened) > _MOST_FILES_OPENED
            ):
                is_whole = False
                break
            if (path, name) in self._tried:
                continue
            self._tried.add((path, name))
            if path in in_file:
                self._project.workspace.check_cancelled()
                self._opened.add(path)
                for each in filter(
                    self._is_in_scope, declared_as(self._project, path, in_file.pop(path))
                ):
                    declared.setdefault((path, each.name.lower()), []).append(each)
            found += declared.get((path, name), ())
        self.found += sorted(found, key=self._merit)
        return is_whole and len(self.found) <= MOST_RESULTS

    def _is_in_scope(self, declared: Declared) -> bool:
        parts = iter(declared.scope.lower().split("::"))
        return all(any(part.startswith(scope) for part in parts) for scope in self._scopes)

    def _merit(self, declared: Declared) -> tuple[bool, bool, bool]:
        """The sort is stable, so the candidates' order decides the rest."""
        return (
            bool(self._scopes) and declared.scope.lower().rpartition(":")[2] != self._scopes[-1],
            self._name not in declared.name,
            declared.name != self._name or declared.kind not in TYPE_KINDS | {Kind.FUNCTION},
        )


def _generated(project: Project, name: str) -> list[Declared]:
    """A name that no file spells, such as one that a `defm` makes, is found only whole."""
    if not name.replace("::", "").isidentifier():
        return []
    return [
        Declared(symbol.name, symbol.qualified_name.rpartition("::")[0], symbol.kind, origin)
        for symbol in project.semantics.generated_named(name)[:MOST_RESULTS]
        for origin in symbol.origins[:1]
    ]


def _spelled(project: Project, text: str) -> list[Declared]:
    """Editors filter the names by the query once more, so each is named as it was typed."""
    return [
        Declared(text, target.symbol.qualified_name, target.symbol.kind, origin, is_typed=True)
        for target in project.semantics.targets_spelled(text, may_guess=False).targets
        for origin in target.symbol.origins[:1]
    ]


def _inherited(project: Project, name: str) -> list[Declared]:
    return [
        Declared(name, symbol.scope, symbol.kind, origin, is_typed=True)
        for symbol in project.semantics.members_named(name)
        for origin in symbol.origins[:1]
    ]
