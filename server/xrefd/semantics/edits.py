"""Which of the recorded reads a change to one file can have changed."""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeAlias

from xrefd.config.profile import Macros
from xrefd.cpp.binding.reads import Read, words_in
from xrefd.cpp.binding.text_filter import word_of_key
from xrefd.cpp.syntax.includes import scan_includes
from xrefd.cpp.syntax.interface import ANY_NAME, Entry, changed_entries, interface_of
from xrefd.model.paths import folded, folders_above, name_in, name_of, prefix_of
from xrefd.model.sources import C_SUFFIXES, DIALECT_SUFFIXES, LIST_SUFFIXES, is_header, suffix_of
from xrefd.model.symbols import word_of
from xrefd.workspace.facts_cache import LARGEST_PARSE
from xrefd.workspace.workspace import Workspace

NEVER = sys.maxsize
# A log, as the number of the first of these reads in it, or `NEVER`.
First: TypeAlias = Callable[[frozenset[str]], int]
_ANYTHING = Entry((ANY_NAME,), True, ())


class _Interface(NamedTuple):
    entries: list[Entry]
    exports: frozenset[str]


class Edit:
    """Its interfaces are compared only if a read calls for that."""

    def __init__(
        self, workspace: Workspace, path: str, old: bytes | None, *, was_listed: bool | None = None
    ) -> None:
        """`old` is None if it is not known. `was_listed` is given if the file has come or gone."""
        self.path = path
        self._macros, self._is_known = workspace.profile.macros, old is not None
        self._old, self._new = old or b"", b"" if was_listed else workspace.text(path)
        self._changes_listing = was_listed is not None

    @property
    def is_undone(self) -> bool:
        return self._is_known and self._old == self._new

    @cached_property
    def names(self) -> frozenset[str]:
        """Those whose lookup may now give something else."""
        return frozenset(name for entry in self._changed for name in entry.names)

    def seen_from(self, first: First) -> int:
        """From which read of the log on other files look names up in this one."""
        return first(self._of_file(Read.SEEN if is_header(self.path) else Read.BORROWED))

    def first_changed(self, first: First, first_name: First | None = None) -> int:
        """The number of the first read of the log that may now give something else. A log may keep
        its names apart."""
        if not self._is_known:
            return -1
        changed = [first(self._plainly_changed)]
        if first(self._searches_of_its_words) < changed[0]:
            changed.append(first(self._searches_changed))
        if (seen := self.seen_from(first)) < min(changed) and self.names:
            is_any = ANY_NAME in self.names
            changed.append(seen if is_any else max((first_name or first)(self.names), seen))
        if (whole := first(self._of_file(Read.INTERFACE))) < min(changed) and self._changed:
            changed.append(whole)
        if (replayed := first(self._of_file(Read.MACROS))) < min(changed):
            changed += [replayed] * any(entry.is_directive for entry in self._changed)
        return min(changed)

    def _of_file(self, *kinds: Read) -> frozenset[str]:
        return frozenset(kind + self.path for kind in kinds)

    @cached_property
    def _words(self) -> tuple[set[str], set[str]]:
        return set(words_in(self._old)), set(words_in(self._new))

    @cached_property
    def _plainly_changed(self) -> frozenset[str]:
        path, (before, after) = self.path, self._words
        reads = {Read.TEXT + path, *(Read.WORD + word for word in before ^ after)}
        old, new = _includes(self._old), _includes(self._new)
        is_read_whole = suffix_of(path) in DIALECT_SUFFIXES or path.endswith(LIST_SUFFIXES)
        if is_read_whole or self._changes_listing or old != new:
            reads |= self._of_file(Read.SEEN, Read.BORROWED, Read.INTERFACE, Read.MACROS)
        for spelling, _ in {*old} ^ {*new}:
            reads.update(_below_each(path, Read.INCLUDERS, folded(name_in(spelling))))
        if self._changes_listing:
            reads |= {Read.NAMED + folded(name_of(path)), Read.ENDING + suffix_of(path)}
            reads.update(_below_each(path, Read.INSIDE, ""))
        return frozenset(reads)

    @cached_property
    def _searches_of_its_words(self) -> frozenset[str]:
        is_cpp = suffix_of(self.path) not in DIALECT_SUFFIXES
        return self._searches(self._words[0] | self._words[1] if is_cpp else ())

    @cached_property
    def _searches_changed(self) -> frozenset[str]:
        """Such a search opens only the files that export its key. A source file is then borrowed,
        which covers all other changes to it."""
        if self._interfaces is None:
            return self._searches_of_its_words
        words = {*map(word_of, self.names)}
        if ANY_NAME in self.names:
            before, after = (interface.exports for interface in self._interfaces)
            words.update(
                map(word_of_key, before | after if is_header(self.path) else before ^ after)
            )
        return self._searches(words)

    def _searches(self, words: Iterable[str]) -> frozenset[str]:
        """Of the whole tree, for a declaration."""
        kinds = (Read.ANYWHERE, Read.ANY_HEADER) if is_header(self.path) else (Read.ANYWHERE,)
        return frozenset(kind + word for word in words for kind in kinds)

    @cached_property
    def _changed(self) -> list[Entry]:
        both = self._interfaces
        return changed_entries(both[0].entries, both[1].entries) if both else [_ANYTHING]

    @cached_property
    def _interfaces(self) -> tuple[_Interface, _Interface] | None:
        if not self._is_known or max(len(self._old), len(self._new)) > 8 * LARGEST_PARSE:
            return None
        is_c = suffix_of(self.path) in C_SUFFIXES
        before, after = (_interface(text, self._macros, is_c) for text in (self._old, self._new))
        return (before, after) if before and after else None


def _includes(text: bytes) -> list[tuple[str, bool]]:
    return [(include.spelling, include.angled) for include in scan_includes(text)]


def _below_each(path: str, kind: Read, name: str) -> Iterator[str]:
    """No folder stands for the whole tree."""
    yield kind + name
    yield from (kind + prefix_of(folder) + name for folder in folders_above(path))


@lru_cache(maxsize=8)  # the text after one keystroke is the text before the next
def _interface(text: bytes, macros: Macros, is_c: bool) -> _Interface | None:
    from xrefd.cpp.syntax.grammars import TooSlow
    from xrefd.cpp.syntax.reader import read_facts
    from xrefd.cpp.syntax.units import TooLarge

    try:
        facts = read_facts(text, macros, is_c, LARGEST_PARSE)
        return _Interface(interface_of(facts, text), frozenset(facts.exports))
    except (TooLarge, TooSlow, RecursionError):
        return None
