"""Which of the recorded reads an edit to one file can have changed."""

import sys
from functools import cached_property, lru_cache

from xrefd.config.profile import Macros
from xrefd.cpp.binding.reads import Read, Reads
from xrefd.cpp.syntax.interface import ANY_NAME, Entry, changed_entries, interface_of
from xrefd.model.sources import C_SUFFIXES, DIALECT_SUFFIXES, LIST_SUFFIXES, is_header, suffix_of
from xrefd.model.symbols import word_of
from xrefd.workspace.facts_cache import LARGEST_PARSE
from xrefd.workspace.words import holds_word
from xrefd.workspace.workspace import Workspace

NEVER = sys.maxsize
_ANYTHING = Entry((ANY_NAME,), True, ())


class Edit:
    """Its interfaces are compared only if a read calls for that."""

    def __init__(self, workspace: Workspace, path: str, old: bytes | None) -> None:
        self.path = path
        self._workspace, self._old, self._new = workspace, old, workspace.text(path)

    @property
    def is_undone(self) -> bool:
        return self._old == self._new

    @cached_property
    def names(self) -> frozenset[str]:
        """Those whose lookup may now give something else."""
        return frozenset(name for entry in self._changed for name in entry.names)

    def seen_from(self, reads: Reads) -> int:
        """From which read of the log on other files look names up in this one."""
        return -1 if is_header(self.path) else reads.get(Read.BORROWED + self.path, NEVER)

    def first_changed(self, reads: Reads) -> int:
        """The number of the first read of the log that may now give something else."""
        path = self.path
        if self._old is None or suffix_of(path) in DIALECT_SUFFIXES or path.endswith(LIST_SUFFIXES):
            return -1
        changed = [NEVER, reads.get(Read.TEXT + path, NEVER)]
        changed += [number for read, number in reads.items() if self._changes_search(read)]
        if (seen := self.seen_from(reads)) < NEVER:
            numbers = (-1 if name == ANY_NAME else reads.get(name, NEVER) for name in self.names)
            changed += [max(number, seen) for number in numbers]
        if Read.INTERFACE + path in reads and self._changed:
            changed.append(reads[Read.INTERFACE + path])
        if Read.MACROS + path in reads and any(entry.is_directive for entry in self._changed):
            changed.append(reads[Read.MACROS + path])
        return min(changed)

    def _changes_search(self, read: str) -> bool:
        """Is it a search of the whole tree, which now finds something else in this file?"""
        if not read.startswith((Read.WORD, Read.ANYWHERE)):
            return False
        word = word_of(read[1:]).encode(errors="replace")
        before, after = (holds_word(text or b"", word) for text in (self._old, self._new))
        if read.startswith(Read.WORD):
            return (
                before != after or not read[1:].isidentifier()
            )  # such a name is sought by its parts
        return (before or after) and not self.names.isdisjoint((read[1:], ANY_NAME))

    @cached_property
    def _changed(self) -> list[Entry]:
        workspace, path = self._workspace, self.path
        if self._old is None or max(len(self._old), len(self._new)) > 8 * LARGEST_PARSE:
            return [_ANYTHING]
        before = _interface(self._old, workspace.profile.macros, suffix_of(path) in C_SUFFIXES)
        after = _interface(self._new, workspace.profile.macros, suffix_of(path) in C_SUFFIXES)
        return [_ANYTHING] if before is None or after is None else changed_entries(before, after)


@lru_cache(maxsize=8)  # the text after one keystroke is the text before the next
def _interface(text: bytes, macros: Macros, is_c: bool) -> list[Entry] | None:
    from xrefd.cpp.syntax.grammars import TooSlow
    from xrefd.cpp.syntax.reader import read_facts
    from xrefd.cpp.syntax.units import TooLarge

    try:
        return interface_of(read_facts(text, macros, is_c, LARGEST_PARSE), text)
    except (TooLarge, TooSlow, RecursionError):
        return None
