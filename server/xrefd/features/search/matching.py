"""Run a query. Its operators pick files; the lines shown are those that match a wanted term."""

import os
from collections.abc import Callable, Sequence

from xrefd.features.project import Project
from xrefd.features.search.documents import Document
from xrefd.features.search.hits import Matches
from xrefd.features.search.patterns import Span, TextPattern, path_test
from xrefd.features.search.query import All, Not, Query, Term, parse_query, terms_of
from xrefd.features.search.unread import unread_note
from xrefd.model.paths import all_inside, inside_any, relative

_PATH_FIELDS = ("path", "type")
_SKIPPED_FILES_NAMED = 10


def search(
    project: Project,
    query: str,
    paths: Sequence[str] | None = None,
    *,
    annotate: bool = True,
    every_mention: bool = False,
    on_file: Callable[[int, int], object] | None = None,
) -> Matches:
    """`paths` are the only files and folders to search. A bad query raises `UserError`.

    Without `annotate`, hits have no container or role, which saves parsing their files. With
    `every_mention`, `defs:` shows each place of the word in a file that defines it.
    """
    run, matches = _Run(project, parse_query(query)), Matches([], [], [])
    files = run.files(paths)
    for done, path in enumerate(files):
        project.workspace.check_cancelled()
        if on_file:
            on_file(done, len(files))
        document = Document(project, path)
        found: dict[Term, list[Span]] = {}
        if run.holds(run.query, document, found):
            spans = run.shown(document, found, every_mention)
            matches.files.append(path)
            matches.occurrences += document.hits(spans, is_annotated=annotate)
        project.trim()
    matches.notes = run.notes(paths) + run.unread(paths)
    return matches


def asks_for_definitions(query: str) -> bool:
    return any(term.field == "defs" and wanted for term, wanted in terms_of(parse_query(query)))


class _Run:
    def __init__(self, project: Project, query: Query) -> None:
        self._workspace, self.query = project.workspace, query
        self._root = project.workspace.root
        terms = list(terms_of(query))
        self._path_tests = {t: path_test(t) for t, _ in terms if t.field in _PATH_FIELDS}
        self._patterns = {t: TextPattern(t) for t, _ in terms if t.field not in _PATH_FIELDS}
        self._filters = [term for term, wanted in terms if wanted and term in self._path_tests]
        self._wanted = {term for term, wanted in terms if wanted and term in self._patterns}

    def files(self, paths: Sequence[str] | None) -> list[str]:
        """A file that is named is searched even if it is no part of the tree."""
        folders = _folders(paths)
        files = {path for path in paths or () if not os.path.isdir(path)}
        if folders:
            candidates = self._candidates(self.query)
            listed = self._workspace.paths() if candidates is None else candidates
            files.update(inside_any(listed, folders))
        return sorted(path for path in files if self._by_path(self.query, path) is not False)

    def _candidates(self, query: Query) -> set[str] | None:
        """The files that the word index allows; None if it cannot tell."""
        if isinstance(query, Not):
            return None
        if isinstance(query, Term):
            words = self._patterns[query].words if query in self._patterns else []
            exact = [word.exact for word in words if word.exact]
            return set(self._workspace.files_with_word(max(exact, key=len))) if exact else None
        known = [files for files in map(self._candidates, query.operands) if files is not None]
        if isinstance(query, All):
            return set.intersection(*known) if known else None
        return set.union(*known) if len(known) == len(query.operands) else None

    def _by_path(self, query: Query, path: str) -> bool | None:
        """The verdict on a file that has not been read, if its path is enough for one."""
        if isinstance(query, Term):
            test = self._path_tests.get(query)
            return test and bool(test(relative(path, self._root)))
        if isinstance(query, Not):
            verdict = self._by_path(query.operand, path)
            return None if verdict is None else not verdict
        verdicts = {self._by_path(operand, path) for operand in query.operands}
        decisive = not isinstance(query, All)
        return decisive if decisive in verdicts else None if None in verdicts else not decisive

    def holds(self, query: Query, document: Document, found: dict[Term, list[Span]]) -> bool:
        if isinstance(query, Not):
            return not self.holds(query.operand, document, found)
        if not isinstance(query, Term):
            verdicts = (self.holds(operand, document, found) for operand in query.operands)
            return all(verdicts) if isinstance(query, All) else any(verdicts)
        if query in self._path_tests:
            return bool(self._by_path(query, document.path))
        if query not in found:
            found[query] = document.spans(query.field, self._patterns[query])
        return bool(found[query])

    def shown(
        self, document: Document, found: dict[Term, list[Span]], every_mention: bool
    ) -> list[Span]:
        spans = []
        for term in self._wanted:
            if not self.holds(term, document, found):
                continue
            spans += found[term]
            if every_mention and term.field == "defs":
                defined = {document.text[start:end] for start, end in found[term]}
                mentions = document.spans("full", self._patterns[term])
                spans += [span for span in mentions if document.text[slice(*span)] in defined]
        return list(dict(sorted(spans)).items())  # the longest at each place

    def notes(self, paths: Sequence[str] | None) -> list[str]:
        workspace, folders = self._workspace, _folders(paths)
        words = [self._patterns[term].words for term in self._wanted]
        exact = [phrase[0].exact for phrase in words if phrase and phrase[0].exact]
        if len(exact) < len(words):
            skipped = workspace.skipped()
        else:
            skipped = {p: why for w in exact for p, why in workspace.skipped_with_word(w).items()}
        needs_parse = any(term.field == "defs" for term in self._patterns)
        notes = [
            f"{path} may match, but was skipped: {why}"
            for path, why in sorted(skipped.items())
            if (inside_any([path], folders) or path in (paths or ()))
            and self._by_path(self.query, path) is not False
            and (needs_parse or not workspace.text(path))
        ]
        if len(notes) > _SKIPPED_FILES_NAMED:
            more = len(notes) - _SKIPPED_FILES_NAMED
            notes[_SKIPPED_FILES_NAMED:] = [f"so may {more:,} more: `xrefd doctor` lists them"]
        return notes

    def unread(self, paths: Sequence[str] | None) -> list[str]:
        """A note, if a `path:`, a `type:` or a named folder takes in files that are not read."""
        folders, named = _folders(paths), set(paths or ())
        if not folders or not (self._filters or paths):
            return []

        def is_asked_for(path: str) -> bool:
            if self._filters and not any(self._by_path(term, path) for term in self._filters):
                return False
            return path not in named and self._by_path(self.query, path) is not False

        # Only sources have names in code, so there it matters only if a filter takes in no source.
        if self._wanted and all(term.field != "full" for term in self._wanted):
            sources = self._workspace.paths()
            filters: Sequence[Query] = self._filters or [self.query]
            if all(
                any(self._passes(term, path) for path in all_inside(sources, folder))
                for term in filters
                for folder in folders
            ):
                return []
        return unread_note(self._workspace, folders, is_asked_for)

    def _passes(self, part: Query, path: str) -> bool:
        return all(self._by_path(query, path) is not False for query in (part, self.query))


def _folders(paths: Sequence[str] | None) -> tuple[str, ...]:
    """Those in which the tree's files are to be searched. The folder "" holds all."""
    if paths is None:
        return ("",)
    return tuple(filter(os.path.isdir, paths))
