"""One search for references: bind each occurrence of a symbol's name, and keep its own."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from enum import Enum, auto
from functools import cached_property

from xrefd.cpp.binding.entities import Entity
from xrefd.cpp.binding.meanings import sought_for
from xrefd.model.errors import UserError
from xrefd.model.facts import Flag, Form
from xrefd.model.paths import shared_depth
from xrefd.model.sources import DIALECT_SUFFIXES, suffix_of
from xrefd.model.symbols import (
    DECLARING_ROLES,
    FUNCTION_KINDS,
    LOCAL_KINDS,
    Certainty,
    Kind,
    Occurrence,
    Role,
    Symbol,
    is_conversion,
    word_of,
)
from xrefd.semantics import in_libraries
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.candidates import with_generated_scope
from xrefd.semantics.file_meanings import FileMeanings
from xrefd.semantics.guessed_text import hidden_use_note
from xrefd.semantics.judging import Judge, Related
from xrefd.semantics.kept_meanings import InFile
from xrefd.semantics.locating import cpp_entity_of, word_at
from xrefd.semantics.notes import (
    Gaps,
    given_out_notes,
    hidden_member_note,
    unlisted_lists_note,
    unread_programs_note,
    unspelled_use_notes,
)
from xrefd.semantics.pasting import Pasting, files_that_paste, pasted_in, pastings_of
from xrefd.semantics.through_macros import local_in_macros
from xrefd.semantics.unspelled_search import UnspelledSearch, sorts_of
from xrefd.text import NAME

FILES_WORTH_LINKING = 100
_NEVER_PASTED = (Kind.MACRO, Kind.UNKNOWN, Kind.NAMESPACE, Kind.CONSTRUCTOR)
_WHOLE_FILE = 0, 1 << 62


class Depth(Enum):
    """Which of the uses that do not spell the name a search is for."""

    SPELLED = auto()
    CALLS = auto()  # also unspelled calls, structured bindings and pasted names
    LISTS = auto()  # also the fields that a braced list writes, whose rows stand on other names
    MACRO_CALLS = auto()  # as CALLS, with the calls of macros whose bodies hold a use
    LABELLED = auto()  # all of these
    RENAMING = auto()  # as CALLS, and a guess at another symbol is doubted

    @property
    def has_macro_calls(self) -> bool:
        return self in (Depth.MACRO_CALLS, Depth.LABELLED)


class Search:
    """`pause` is called between files and in long ones. No entity is held across it."""

    def __init__(
        self,
        now: Analysis,
        symbol: Symbol,
        pause: Callable[[], None],
        *,
        library_uses: bool = False,
        depth: Depth = Depth.CALLS,
    ) -> None:
        self.found: list[Occurrence] = []
        self.macro_values: set[tuple[str, int]] = set()  # the macro stands for this very use
        self.in_directives: set[tuple[str, int]] = set()
        self._now, self._symbol, self._pause = now, symbol, pause
        self._library_uses = library_uses
        self._doubts: list[str] = []
        self._dialect = now.dialect_of(symbol)
        self._gaps = Gaps(now, symbol)
        self._words = (
            list(self._dialect.cpp_names(symbol)) if self._dialect else [word_of(symbol.name)]
        )
        entity = cpp_entity_of(now, symbol)
        own = entity if entity and not entity.file.is_library else None
        self._declared_in, self._body = _whereabouts(own) if own else (None, None)
        self._is_local = self._body is not None
        self._judge = Judge(now, symbol, own if self._declared_in else None, self._is_local)
        self._sought = sought_for(symbol, entity, is_generated=self._dialect is not None)
        self._judge.doubts_guesses, self._depth = depth is Depth.RENAMING, depth
        self._unspelled: UnspelledSearch | None = None
        if own and depth is not Depth.SPELLED and self._declared_in:
            sorts = sorts_of(now, own, with_lists=depth in (Depth.LISTS, Depth.LABELLED))
            homes = self._judge.homes
            self._unspelled = UnspelledSearch(now, symbol, own, sorts, homes) if sorts else None

    @property
    def related(self) -> list[Related]:
        return list(self._judge.related.values())

    def by_file(
        self, within: Sequence[str] | None = None
    ) -> Iterator[tuple[list[Occurrence], int]]:
        """What is found in each file, with the number of files. The nearest come first, so that a
        long search has rows to show at once."""
        now, first, candidates = self._now, self._declared_in or "", self._judge.candidates

        self._judge.is_narrowed = within is not None
        self._library_uses |= within is not None
        words_in = self._words_in if within is None else dict.fromkeys(within, self._words)
        linked, unlinked = self._from_table(words_in)
        paths = [path for path in words_in if path in linked or path in unlinked]
        if within is None:
            paths.sort(key=lambda path: (path != first, -shared_depth(first, path), path))
        meanings = FileMeanings(now, self._sought, self._declared_in, self._body, self._pause)
        for path in paths:
            now.workspace.check_cancelled()
            if within is None and candidates and not candidates.admits(path):
                by_word = {}
            elif path in unlinked:
                now.trim()
                by_word = {word: meanings.of(path, word) for word in unlinked[path]}
            else:
                by_word = linked[path]
            yield self._own_among(path, by_word), len(paths)
            self._pause()
        if self._depth is not Depth.SPELLED:
            yield from self._unspelled_by_file(within, len(paths))

    def _unspelled_by_file(
        self, within: Sequence[str] | None, total: int
    ) -> Iterator[tuple[list[Occurrence], int]]:
        """They come last, since they may take far longer to find."""
        now, search, name = self._now, self._unspelled, self._symbol.name
        linked, unlinked = search.plan(within, self._judge.may_matter) if search else ({}, [])
        is_long = len(unlinked) > FILES_WORTH_LINKING and now.workspace.is_done()
        if search and is_long and now.link_files:
            with suppress(UserError):  # with no worker, they are bound here
                now.link_files(unlinked)
            linked, unlinked = search.plan(within, self._judge.may_matter)
        pasting, pastings = self._pasting(within)
        total += len(linked) + len(unlinked) + len(pasting)
        for path in sorted(linked):
            yield self._own_among(path, {name: InFile(linked[path])}), total
        for path in unlinked:
            assert search
            now.trim()
            yield self._own_among(path, {name: InFile(search.in_file(path, self._pause))}), total
            self._pause()
        for path, macros in pasting.items():
            now.trim()
            instances = self._judge.templates.instances()
            meanings = list(pasted_in(now.db, path, name, macros, pastings, instances))
            yield self._own_among(path, {name: InFile(meanings)}), total
            self._pause()

    def _pasting(self, within: Sequence[str] | None) -> tuple[dict[str, set[str]], list[Pasting]]:
        """The files that may paste the name together, and how they would."""
        symbol, candidates = self._symbol, self._judge.candidates
        if self._is_local or symbol.kind in _NEVER_PASTED or not symbol.name.isidentifier():
            return {}, []
        pastings = pastings_of(self._now, symbol.name)
        files = files_that_paste(self._now, pastings)
        is_open = not candidates or self._judge.templates
        wanted = [p for p in sorted(files) if within is None or p in within]
        admitted = [p for p in wanted if is_open or (candidates and candidates.admits(p))]
        return {path: files[path] for path in admitted}, pastings

    def _in_macros(self) -> list[Occurrence]:
        """Where a local is named by the bodies of the macros that its function calls."""
        symbol, found = self._symbol, list[Occurrence]()
        is_variable = (
            symbol.kind in (Kind.LOCAL, Kind.PARAMETER) and self._depth is not Depth.SPELLED
        )
        entity = cpp_entity_of(self._now, symbol) if is_variable else None
        if entity is None:
            return []
        known = {(use.path, use.offset) for use in self.found}
        for path, meaning, is_repeat in local_in_macros(self._now.db, entity):
            is_wanted = self._depth.has_macro_calls or not is_repeat
            use = self._judge.occurrence(path, meaning, len(symbol.name.encode()))
            if use and is_wanted and (path, use.offset) not in known:
                known.add((path, use.offset))
                found.append(use)
        return found

    def _from_table(
        self, words_in: dict[str, list[str]]
    ) -> tuple[dict[str, dict[str, InFile]], dict[str, list[str]]]:
        """The files where the table has uses that matter, and those that are left to bind."""
        sought, judge = self._sought, self._judge
        is_spelled_variously = sought.special_name[:1] == "~" or is_conversion(sought.special_name)
        is_stored = sought.no_local and not is_spelled_variously and not self._is_local
        is_stored = is_stored and all(NAME.fullmatch(w.encode()) for w in self._words)
        if not (table := self._now.linked(len(words_in)) if is_stored else None):
            return {}, words_in
        if judge.candidates:
            judge.candidates.table = table
        linked: dict[str, dict[str, InFile]] = {}
        left: set[str] = set()
        for word in self._words:
            paths = [path for path, words in words_in.items() if word in words]
            found, unlinked = table.look_up(word, sought, paths, judge.may_matter)
            left |= unlinked
            if sought.special_name:  # its word is that of every operator, so the table only sifts
                left.update(found)
                continue
            for path, meanings in found.items():
                linked.setdefault(path, {})[word] = InFile(meanings)
        return linked, {path: words_in[path] for path in left}

    def entries(self, within: Sequence[str] | None) -> list[Occurrence]:
        """Those that binding the word does not find: a dialect's, and a generated name's entry."""
        origins = self._symbol.origins
        if self._dialect is not None:
            also_in = within or ()
            if (
                within is None
                and self._library_uses
                and in_libraries.is_of_library(self._now, self._symbol)
            ):
                also_in = in_libraries.all_with_word(self._now, self._symbol.name)
            extra = list(self._dialect.occurrences(self._symbol, also_in))
        else:
            extra = [
                Occurrence(at.path, at.offset, at.length, Role.DEFINITION, Certainty.BOUND, None)
                for at in origins[:1]
            ]
            if self._is_local and extra and len(origins) > 1:  # a macro's body declares it
                extra[0].is_implicit, extra[0].via_macro = True, word_at(self._now, origins[0])
                extra[0].container = next((use.container for use in self.found), None)
            extra += self._in_macros()
        homes = {occurrence.path for occurrence in extra}
        known = {(o.path, o.offset): o for o in self.found if o.path in homes}
        for occurrence in extra if len(origins) > 1 else ():
            same = known.get((occurrence.path, occurrence.offset))
            if same and (self._dialect or same.role not in DECLARING_ROLES):
                same.role, same.certainty = occurrence.role, occurrence.certainty
        unknown = [o for o in extra if (o.path, o.offset) not in known and self._is_listed(o)]
        return [o for o in unknown if within is None or o.path in within]

    def _is_listed(self, use: Occurrence) -> bool:
        is_asked = self._library_uses or self._is_local or use.role in DECLARING_ROLES
        return is_asked or not self._now.workspace.in_library(use.path)

    def notes(self) -> list[str]:
        """Every cut, in words for the user."""
        symbol, judge, workspace = self._symbol, self._judge, self._now.workspace
        notes = [*self._doubts, *judge.notes(), *unspelled_use_notes(self._now, symbol)]
        notes += given_out_notes(self._now, symbol) if self._is_local else []
        if self._unspelled and self._unspelled.is_cut:
            notes.append(unlisted_lists_note(symbol))
        if judge.templates.hidden_in and not any(use.via_instance for use in self.found):
            notes.append(hidden_member_note(symbol, judge.templates.hidden_in))
        if symbol.kind is Kind.UNKNOWN:
            name = symbol.qualified_name
            notes.append(f"no declaration of {name} was found: these uses share its name")
        unsure = sorted({use.path for use in self.found if use.certainty is not Certainty.BOUND})
        is_short = not symbol.origins or any(u.certainty is Certainty.UNDECIDED for u in self.found)
        notes += in_libraries.missing_header_notes(self._now, unsure, of_any_library=is_short)
        if self._is_local:
            return notes
        if not judge.is_narrowed and judge.candidates and judge.candidates.unread_programs:
            notes.append(unread_programs_note(symbol, judge.candidates.unread_programs))
        for word in self._words:
            skipped = workspace.skipped_with_word(word).items()
            notes += [f"{path} may hold {word}, but was skipped: {why}" for path, why in skipped]
            self._now.db.cuts.update(self._now.kept.cuts(word, self._sought))
        notes += workspace.left_out
        if symbol.kind is Kind.UNKNOWN:
            return notes + self._gaps.of_undeclared(self.found)
        return notes + self._gaps.in_uses()

    @cached_property
    def _words_in(self) -> dict[str, list[str]]:
        own, symbol = self._declared_in, self._symbol
        words_in = {own: self._words} if own else {}
        if own is None or (not self._is_local and suffix_of(own) not in DIALECT_SUFFIXES):
            for word in self._words:
                paths = self._now.db.files_with_word(word)
                if self._dialect and symbol.qualified_name.endswith("::" + word):
                    paths = with_generated_scope(self._now, symbol, paths)
                if self._library_uses and in_libraries.is_of_library(self._now, symbol):
                    paths = [*paths, *in_libraries.all_with_word(self._now, word)]
                elif not self._dialect:
                    paths = [*paths, *in_libraries.may_redeclare(self._now, symbol)]
                for path in paths:
                    if path != own:
                        words_in.setdefault(path, []).append(word)
        return words_in

    def _own_among(self, path: str, by_word: dict[str, InFile]) -> list[Occurrence]:
        found, is_own = list[Occurrence](), not self._now.workspace.in_library(path)
        for word, uses in by_word.items():
            self._doubts += [hidden_use_note(path, word)] if uses.may_hide_more else []
            length = len(word.encode())
            for meaning in uses.meanings:
                occurrence = self._judge.occurrence(path, meaning, length)
                if occurrence is None or not (is_own or self._is_listed(occurrence)):
                    continue
                if found and found[-1].offset == occurrence.offset:
                    # A template's use and its instantiation, or an expansion that has it twice
                    found[-1] = min(found[-1], occurrence, key=lambda use: use.certainty)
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
