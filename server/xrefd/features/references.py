"""Find a symbol's references: bind each occurrence of its name, and keep those that are it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from typing import NamedTuple, TypeAlias

from msgspec import Struct

from xrefd.cpp.binding.entities import Entity, word_of
from xrefd.cpp.binding.identity import LOCAL_KINDS
from xrefd.cpp.binding.meanings import Meaning, Sought, meanings_at, meanings_in_snippets
from xrefd.features.candidates import with_generated_scope
from xrefd.features.gaps import Gaps
from xrefd.features.guessed_text import hidden_use_note, may_hide
from xrefd.features.judging import Judge, Related
from xrefd.features.locate import entity_of, symbols_at
from xrefd.features.notes import (
    unread_programs_note,
    unspelled_use_notes,
)
from xrefd.features.project import Project
from xrefd.features.remembered import Remembered
from xrefd.model.facts import Flag, Form
from xrefd.model.paths import shared_depth
from xrefd.model.sources import CPP_SUFFIXES, DIALECT_SUFFIXES, suffix_of
from xrefd.model.symbols import (
    DECLARING_ROLES,
    FUNCTION_KINDS,
    TYPE_KINDS,
    VARIABLE_KINDS,
    Certainty,
    Kind,
    Occurrence,
    Role,
    Symbol,
)
from xrefd.text import word_offsets

# Called after each candidate file, with its occurrences, the files done and their total.
OnFile: TypeAlias = Callable[[Sequence[Occurrence], int, int], None]

_USES_A_TURN = 200  # a table may hold a name a hundred thousand times
_FREE_KINDS = TYPE_KINDS | (VARIABLE_KINDS - {Kind.MEMBER}) | {Kind.FUNCTION, Kind.NAMESPACE}


class Answer(Struct):
    symbol: Symbol
    occurrences: list[Occurrence]  # by path, then by offset
    related: list[Related]
    notes: list[str]  # every cut, in words for the user
    elsewhere: int  # uses of the name, in the files that were searched, that are something else


class _Bound(NamedTuple):
    """The uses of a search's words in one file."""

    meanings: dict[str, tuple[list[Meaning], int]]  # with the number that were ruled out unbound
    new: list[str]  # the words that were not remembered
    doubted: list[str]  # the words of which a wrong guess at the encoding may hide a use
    content: bytes
    generation: int
    cuts: tuple[str, ...]


def find_references(
    project: Project,
    symbol: Symbol,
    *,
    macro_calls: bool = False,
    within: Sequence[str] | None = None,
    on_file: OnFile | None = None,
) -> Answer:
    """With `macro_calls`, the calls of macros whose bodies hold a use are listed as well.
    `within` names the only files to search."""
    search = _Search(project, symbol)
    total = search.file_count() if within is None else len(within)
    for done, found in enumerate(search.by_file(within), 1):
        if on_file:
            on_file(found, done, total)
    late = search.unspelled(within)
    if macro_calls and symbol.kind in (Kind.MEMBER, Kind.GLOBAL, Kind.METHOD):
        late += _macro_calls(project, search, within)
    if on_file and late:
        on_file(late, total, total)
    occurrences = sorted(search.found + late, key=lambda o: (o.path, o.offset))
    return Answer(
        symbol,
        occurrences,
        list(search.judge.related.values()),
        search.notes(is_whole=within is None),
        search.elsewhere,
    )


class _Search:
    def __init__(self, project: Project, symbol: Symbol) -> None:
        self.project, self.symbol = project, symbol
        self.found: list[Occurrence] = []
        self.macro_values: set[tuple[str, int]] = set()
        self.in_directives: set[tuple[str, int]] = set()
        self.elsewhere = 0
        self.doubts: list[str] = []
        self.dialect = project.dialect_of(symbol)
        self.gaps = Gaps(project, symbol)
        self.words = (
            list(self.dialect.cpp_names(symbol)) if self.dialect else [word_of(symbol.name)]
        )
        entity = None if self.dialect else entity_of(project, symbol)
        self.home = entity.file.path if entity and not entity.file.is_library else None
        self.span: tuple[int, int] | None = None
        if entity is not None and self.home is not None:
            self._find_span(entity)
        self.judge = Judge(project, symbol, entity if self.home else None, self.span is not None)
        self.users = self.judge.users
        # An anonymous union's members may belong to a namespace or a block.
        is_member = bool(entity and entity.owner and entity.owner.decl.name)
        self.sought = Sought(
            symbol.kind if symbol.kind in (Kind.CONSTRUCTOR, Kind.MACRO) else None,
            no_local=symbol.kind not in LOCAL_KINDS,
            no_member=symbol.kind in _FREE_KINDS and not self.dialect,
            only_member=is_member and symbol.kind in (Kind.MEMBER, Kind.METHOD),
            name="" if self.dialect or symbol.name in self.words else symbol.name,
        )

    def _find_span(self, entity: Entity) -> None:
        """What is declared in a body is sought only there."""
        if entity.kind in LOCAL_KINDS or entity.decl.flags & Flag.IN_BODY:
            outermost = entity
            while (owner := outermost.owner) and owner.kind is not Kind.NAMESPACE:
                outermost = owner
                if owner.kind in FUNCTION_KINDS and not owner.decl.flags & Flag.IN_BODY:
                    break
            is_whole = outermost is not entity and entity.kind is not Kind.TEMPLATE_PARAMETER
            self.span = (outermost.decl.start, outermost.decl.end) if is_whole else (0, 1 << 62)
            if entity.file.origins:
                self.home = next((place.path for place in entity.places), None)
                self.span = (0, 1 << 62)

    @cached_property
    def _words_in(self) -> dict[str, list[str]]:
        words_in = {self.home: self.words} if self.home else {}
        if self.home is None or (
            self.span is None and suffix_of(self.home) not in DIALECT_SUFFIXES
        ):
            for word in self.words:
                paths = self.project.binder.files_with_word(word)
                if self.dialect and self.symbol.qualified_name.endswith("::" + word):
                    paths = with_generated_scope(self.project, self.symbol, paths)
                for path in paths:
                    if path != self.home:
                        words_in.setdefault(path, []).append(word)
        return words_in

    def file_count(self) -> int:
        return len(self._words_in)

    def by_file(self, within: Sequence[str] | None = None) -> Iterator[list[Occurrence]]:
        """What is found in each file. The nearest come first, so that a long search has rows to
        show at once."""
        project, home = self.project, self.home or ""

        def bind(path: str) -> _Bound:
            project.workspace.check_cancelled()
            project.release()
            return self._bind(path, self._words_to_bind(path) if within is None else self.words)

        paths, self.judge.is_narrowed = within, within is not None
        if paths is None:
            paths = sorted(self._words_in, key=lambda p: (p != home, -shared_depth(home, p), p))
        with closing(project.workspace.helpers.map(bind, paths)) as results:
            for path, bound in zip(paths, results, strict=True):
                project.workspace.check_cancelled()
                yield self._sift(path, bound)
                project.trim()

    def _words_to_bind(self, path: str) -> list[str]:
        return self._words_in[path] if self.users is None or self.users.admits(path) else []

    def _bind(self, path: str, words: list[str]) -> _Bound:
        """A helper may do this, so it changes nothing that the answer needs."""
        project, workspace = self.project, self.project.workspace
        generation = workspace.generation
        meanings, new, doubted = {}, [], []
        for word in words:
            known = self.span is None and project.meanings.get(self._key(word))
            found = known and known.get(path)
            meanings[word] = found or self._meanings(path, word)
            if not found and self.span is None:
                new.append(word)
            if path in known.doubted if known and found else may_hide(workspace, path, word):
                doubted.append(word)
        content, cuts = workspace.content(path) if new else b"", project.binder.expansions.cuts
        return _Bound(meanings, new, doubted, content, generation, tuple(cuts))

    def _key(self, word: str) -> str:
        return f"{word} {self._sought_key}"

    @cached_property
    def _sought_key(self) -> str:
        return repr(self.sought)

    def _meanings(self, path: str, word: str) -> tuple[list[Meaning], int]:
        if dialect := self.project.dialect_for(path):
            return meanings_in_snippets(self.project.binder, dialect, path, word, self.sought)
        if suffix_of(path) not in CPP_SUFFIXES and path != self.home:
            return [], 0
        project, meanings, skipped = self.project, [], 0
        offsets = list(word_offsets(project.workspace.text(path), word.encode(), *self.span or ()))
        for first in range(0, len(offsets), _USES_A_TURN):
            if first:
                project.workspace.check_cancelled()
                project.trim()
            else:
                project.prepare(path)
            some = offsets[first : first + _USES_A_TURN]
            found, ruled_out = meanings_at(project.binder, path, some, self.sought)
            meanings += found
            skipped += ruled_out
        return meanings, skipped

    def _remember(self, path: str, bound: _Bound) -> None:
        project = self.project
        if project.workspace.generation != bound.generation:  # a file turned out to have changed
            return
        for word in bound.new:
            known = project.meanings.get(self._key(word)) or Remembered()
            known.put(path, *bound.meanings[word])
            if word in bound.doubted:
                known.doubted.add(path)
            project.meanings.put(self._key(word), known, known.size)

    def _sift(self, path: str, bound: _Bound) -> list[Occurrence]:
        if bound.new and bound.content != self.project.workspace.content(path):
            bound = self._bind(path, list(bound.meanings))  # it changed after a helper read it
        self._remember(path, bound)
        self.project.binder.expansions.cuts.update(bound.cuts)
        self.doubts += [hidden_use_note(path, word) for word in bound.doubted]
        found = []
        for word, (meanings, skipped) in bound.meanings.items():
            self.elsewhere += skipped
            length = len(word.encode())
            for meaning in meanings:
                occurrence = self.judge.occurrence(path, meaning, length)
                if occurrence is None:
                    self.elsewhere += 1
                    continue
                found.append(occurrence)
                if meaning.form == Form.MACRO:
                    self.in_directives.add((path, meaning.offset))
                if meaning.is_macro_value:
                    self.macro_values.add((path, meaning.offset))
        self.found += found
        return found

    def unspelled(self, within: Sequence[str] | None) -> list[Occurrence]:
        """Those that binding the word does not find: a dialect's, and a generated name's entry."""
        if self.dialect is not None:
            extra = list(self.dialect.occurrences(self.symbol))
        else:
            extra = [
                Occurrence(
                    place.path, place.offset, place.length, Role.DEFINITION, Certainty.BOUND, None
                )
                for place in self.symbol.origins[:1]
            ]
        homes = {occurrence.path for occurrence in extra}
        known = {(o.path, o.offset): o for o in self.found if o.path in homes}
        for occurrence in extra:
            if (same := known.get((occurrence.path, occurrence.offset))) and len(
                self.symbol.origins
            ) > 1:
                same.role, same.certainty = occurrence.role, occurrence.certainty
        return [
            o
            for o in extra
            if (o.path, o.offset) not in known and (within is None or o.path in within)
        ]

    def notes(self, *, is_whole: bool) -> list[str]:
        project, notes = self.project, list(self.doubts)
        notes += self.judge.notes()
        notes += unspelled_use_notes(self.symbol)
        if is_whole and self.span is None and self.users and self.users.unread_programs:
            notes.append(unread_programs_note(self.symbol, self.users.unread_programs))
        if self.symbol.kind is Kind.UNKNOWN:
            name = self.symbol.qualified_name
            notes.append(f"no declaration of {name} was found: these uses share its name")
        if self.span is None:
            for word in self.words:
                skipped = project.workspace.skipped_with_word(word)
                notes += [
                    f"{path} may hold {word}, but was skipped: {why}"
                    for path, why in skipped.items()
                ]
            notes += project.workspace.left_out
            notes += self.gaps.in_uses()
        return notes


def _macro_calls(
    project: Project, search: _Search, within: Sequence[str] | None
) -> list[Occurrence]:
    """Where a macro's body uses the symbol, each call of the macro does, through any depth."""
    calls: dict[tuple[str, int, Role], Occurrence] = {}
    pending = [(o, (o.path, o.offset) in search.macro_values) for o in search.found]
    searches: dict[str, _Search] = {}
    seen: set[tuple[str, Role, bool, Certainty]] = set()
    for use, is_value in pending:
        if use.container is None or use.container.kind is not Kind.MACRO:
            continue
        macro = next(iter(symbols_at(project, use.path, use.container.offset)), None)
        if macro is None or macro.kind is not Kind.MACRO:
            continue
        state = macro.id, use.role, is_value, use.certainty
        if state in seen:
            continue
        seen.add(state)
        if macro.id not in searches:
            inner = searches[macro.id] = _Search(project, macro)
            for _ in inner.by_file():
                pass
        inner = searches[macro.id]
        for call in inner.found:
            if call.role in DECLARING_ROLES or (call.path, call.offset) in inner.in_directives:
                continue
            role = call.role if is_value and call.role in (Role.WRITE, Role.ADDRESS) else use.role
            certainty = max(call.certainty, use.certainty)
            row = Occurrence(
                call.path, call.offset, call.length, role, certainty, call.container, macro.name
            )
            calls.setdefault((row.path, row.offset, role), row)
            pending.append((row, is_value and (call.path, call.offset) in inner.macro_values))
    return [row for row in calls.values() if within is None or row.path in within]
