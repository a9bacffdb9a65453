"""One search for references: bind each occurrence of a symbol's name, and keep its own."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from typing import NamedTuple

from xrefd.cpp.binding.entities import Entity
from xrefd.cpp.binding.meanings import meanings_at
from xrefd.cpp.binding.reads import note_all, since
from xrefd.cpp.binding.snippets import meanings_in_snippets
from xrefd.model.facts import Flag, Form
from xrefd.model.meanings import Meaning, Sought
from xrefd.model.paths import shared_depth
from xrefd.model.sources import CPP_SUFFIXES, DIALECT_SUFFIXES, suffix_of
from xrefd.model.symbols import (
    FUNCTION_KINDS,
    LOCAL_KINDS,
    TYPE_KINDS,
    VARIABLE_KINDS,
    Certainty,
    Kind,
    Occurrence,
    Role,
    Symbol,
    word_of,
)
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.candidates import with_generated_scope
from xrefd.semantics.guessed_text import hidden_use_note, may_hide
from xrefd.semantics.judging import Judge, Related
from xrefd.semantics.kept_meanings import InFile
from xrefd.semantics.locating import cpp_entity_of
from xrefd.semantics.notes import Gaps, unread_programs_note, unspelled_use_notes
from xrefd.text import word_offsets

_USES_A_TURN = 200  # a table may hold a name a hundred thousand times
_FREE_KINDS = TYPE_KINDS | (VARIABLE_KINDS - {Kind.MEMBER}) | {Kind.FUNCTION, Kind.NAMESPACE}
_WHOLE_FILE = 0, 1 << 62


class _Bound(NamedTuple):
    """The uses of a search's words in one file, with all else that a fork has learnt."""

    by_word: dict[str, InFile]
    new: list[str]  # the words that were not kept
    content: bytes
    generation: int
    cuts: tuple[str, ...]
    own_reads: set[str]
    shared_reads: list[str]  # since the process's last file


class Search:
    """`pause` is called between files and in long ones. No entity is held across it."""

    def __init__(self, now: Analysis, symbol: Symbol, pause: Callable[[], None]) -> None:
        self.found: list[Occurrence] = []
        self.elsewhere = 0  # uses of the name that are something else
        self.macro_values: set[tuple[str, int]] = set()  # the macro stands for this very use
        self.in_directives: set[tuple[str, int]] = set()
        self._now, self._symbol, self._pause = now, symbol, pause
        self._doubts: list[str] = []
        self._reads_sent = 0
        self._dialect = now.dialect_of(symbol)
        self._gaps = Gaps(now, symbol)
        self._words = (
            list(self._dialect.cpp_names(symbol)) if self._dialect else [word_of(symbol.name)]
        )
        entity = cpp_entity_of(now, symbol)
        own = entity if entity and not entity.file.is_library else None
        self._home, self._span = _whereabouts(own) if own else (None, None)
        self._judge = Judge(now, symbol, own if self._home else None, self._span is not None)
        # An anonymous union's members may belong to a namespace or a block.
        is_member = bool(entity and entity.owner and entity.owner.decl.name)
        self._sought = Sought(
            symbol.kind if symbol.kind in (Kind.CONSTRUCTOR, Kind.MACRO) else None,
            no_local=symbol.kind not in LOCAL_KINDS,
            no_member=symbol.kind in _FREE_KINDS and not self._dialect,
            only_member=is_member and symbol.kind in (Kind.MEMBER, Kind.METHOD),
            name="" if self._dialect or symbol.name in self._words else symbol.name,
        )

    @property
    def related(self) -> list[Related]:
        return list(self._judge.related.values())

    def file_count(self) -> int:
        return len(self._words_in)

    def by_file(self, within: Sequence[str] | None = None) -> Iterator[list[Occurrence]]:
        """What is found in each file. The nearest come first, so that a long search has rows to
        show at once."""
        now, home, users = self._now, self._home or "", self._judge.users

        def bind(path: str) -> _Bound:
            now.workspace.check_cancelled()
            now.trim()
            if within is not None:
                return self._bind(path, self._words)
            return self._bind(path, self._words_in[path] if not users or users.admits(path) else [])

        def take_reads(bound: _Bound) -> None:
            note_all(now.db.reads, bound.shared_reads)

        paths, self._judge.is_narrowed = within, within is not None
        if paths is None:
            paths = sorted(self._words_in, key=lambda p: (p != home, -shared_depth(home, p), p))
        self._reads_sent = len(now.db.reads)
        with closing(now.workspace.helpers.map(bind, paths, take_reads)) as results:
            for path, bound in zip(paths, results, strict=True):
                now.workspace.check_cancelled()
                yield self._sift(path, bound)
                self._pause()

    def unspelled(self, within: Sequence[str] | None) -> list[Occurrence]:
        """Those that binding the word does not find: a dialect's, and a generated name's entry."""
        origins = self._symbol.origins
        if self._dialect is not None:
            extra = list(self._dialect.occurrences(self._symbol))
        else:
            extra = [
                Occurrence(at.path, at.offset, at.length, Role.DEFINITION, Certainty.BOUND, None)
                for at in origins[:1]
            ]
        homes = {occurrence.path for occurrence in extra}
        known = {(o.path, o.offset): o for o in self.found if o.path in homes}
        for occurrence in extra if len(origins) > 1 else ():
            if same := known.get((occurrence.path, occurrence.offset)):
                same.role, same.certainty = occurrence.role, occurrence.certainty
        unknown = [o for o in extra if (o.path, o.offset) not in known]
        return [o for o in unknown if within is None or o.path in within]

    def notes(self) -> list[str]:
        """Every cut, in words for the user."""
        symbol, judge, workspace = self._symbol, self._judge, self._now.workspace
        notes = [*self._doubts, *judge.notes(), *unspelled_use_notes(symbol)]
        if symbol.kind is Kind.UNKNOWN:
            name = symbol.qualified_name
            notes.append(f"no declaration of {name} was found: these uses share its name")
        if self._span is not None:
            return notes
        if not judge.is_narrowed and judge.users and judge.users.unread_programs:
            notes.append(unread_programs_note(symbol, judge.users.unread_programs))
        for word in self._words:
            skipped = workspace.skipped_with_word(word).items()
            notes += [f"{path} may hold {word}, but was skipped: {why}" for path, why in skipped]
            self._now.db.cuts.update(self._now.kept.cuts(word, self._sought))
        return notes + workspace.left_out + self._gaps.in_uses()

    @cached_property
    def _words_in(self) -> dict[str, list[str]]:
        home, symbol = self._home, self._symbol
        words_in = {home: self._words} if home else {}
        if home is None or (self._span is None and suffix_of(home) not in DIALECT_SUFFIXES):
            for word in self._words:
                paths = self._now.db.files_with_word(word)
                if self._dialect and symbol.qualified_name.endswith("::" + word):
                    paths = with_generated_scope(self._now, symbol, paths)
                for path in paths:
                    if path != home:
                        words_in.setdefault(path, []).append(word)
        return words_in

    def _bind(self, path: str, words: list[str]) -> _Bound:
        now, workspace = self._now, self._now.workspace
        generation, by_word, new, own_reads = workspace.generation, {}, [], set[str]()
        for word in words:
            kept = now.kept.get(word, self._sought, path) if self._span is None else None
            by_word[word] = kept or self._uses_of(path, word, own_reads)
            if not kept and self._span is None:
                new.append(word)
        shared_reads = since(now.db.reads, self._reads_sent)
        self._reads_sent += len(shared_reads)
        content = workspace.content(path) if new else b""
        return _Bound(
            by_word, new, content, generation, tuple(now.db.cuts), own_reads, shared_reads
        )

    def _uses_of(self, path: str, word: str, own_reads: set[str]) -> InFile:
        now, workspace = self._now, self._now.workspace
        meanings: list[Meaning] = []
        ruled_out = 0
        if dialect := now.dialect_for(path):
            meanings, ruled_out = meanings_in_snippets(now.db, dialect, path, word, self._sought)
        elif suffix_of(path) in CPP_SUFFIXES or path == self._home:
            offsets = list(word_offsets(workspace.text(path), word.encode(), *self._span or ()))
            for first in range(0, len(offsets), _USES_A_TURN):
                if first:
                    workspace.check_cancelled()
                    self._pause()
                else:
                    workspace.prepare(path, self._pause)
                db, some = now.db, offsets[first : first + _USES_A_TURN]
                found, skipped = meanings_at(db, path, some, self._sought)
                meanings += found
                ruled_out += skipped
                if (reads := db.file(path).reads) is not db.reads:
                    own_reads.update(reads)
        return InFile(meanings, ruled_out, may_hide(workspace, path, word))

    def _sift(self, path: str, bound: _Bound) -> list[Occurrence]:
        now, found = self._now, []
        if bound.new and bound.content != now.workspace.content(path):
            bound = self._bind(path, list(bound.by_word))  # it changed after a fork read it
        now.db.cuts.update(bound.cuts)
        for word, uses in bound.by_word.items():
            if word in bound.new and now.workspace.generation == bound.generation:
                now.kept.put(
                    word, self._sought, path, uses, bound.own_reads, now.db.reads, bound.cuts
                )
            self._doubts += [hidden_use_note(path, word)] if uses.may_hide_more else []
            self.elsewhere += uses.ruled_out
            length = len(word.encode())
            for meaning in uses.meanings:
                if (occurrence := self._judge.occurrence(path, meaning, length)) is None:
                    self.elsewhere += 1
                    continue
                found.append(occurrence)
                if meaning.form is Form.MACRO:
                    self.in_directives.add((path, meaning.offset))
                if meaning.is_macro_value:
                    self.macro_values.add((path, meaning.offset))
        self.found += found
        return found


def _whereabouts(entity: Entity) -> tuple[str | None, tuple[int, int] | None]:
    """Its file; and if it is declared in a body, the span there that it is sought in."""
    if entity.kind not in LOCAL_KINDS and not entity.decl.flags & Flag.IN_BODY:
        return entity.file.path, None
    if entity.file.origins:
        return next((place.path for place in entity.places), None), _WHOLE_FILE
    outermost = entity
    while (owner := outermost.owner) and owner.kind is not Kind.NAMESPACE:
        outermost = owner
        if owner.kind in FUNCTION_KINDS and not owner.decl.flags & Flag.IN_BODY:
            break
    is_known = outermost is not entity and entity.kind is not Kind.TEMPLATE_PARAMETER
    return entity.file.path, (outermost.decl.start, outermost.decl.end) if is_known else _WHOLE_FILE
