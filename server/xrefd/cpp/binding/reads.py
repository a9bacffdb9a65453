"""What binding has read from other files, so that an edit drops only what it can have changed.

Every lookup is by a name, so a name is the unit, and a miss counts like a hit. A source file keeps
the names that were looked up for it. What is worked out for headers is shared by all files, so
their reads go into one log, and a result depends on as much of the log as there was at its time.
"""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Any, TypeAlias, cast

from xrefd.model.facts import FileFacts
from xrefd.model.sources import Sources
from xrefd.text import words_of

# Each read with the number of reads before it.
Reads: TypeAlias = dict[str, int]


class Read(StrEnum):
    """Prefixes of the reads that are not names of an interface."""

    ANY_HEADER = "%"  # + a name's word: it was sought in headers that are out of sight
    ANYWHERE = "*"  # + a name's word: it was sought in source files too
    BORROWED = "="  # + a source file: another file sees it, as if it were a header
    MACROS = "#"  # + a file: the preprocessor replayed its directives
    INTERFACE = "<"  # + a file: all that is outside its bodies
    TEXT = "!"  # + a file: all of it
    WORD = "?"  # + a word: which files hold it
    # Only linking notes the rest. Other results go when the layout changes.
    SEEN = "+"  # + a file: it was opened, or its includes were followed
    INCLUDERS = "^"  # + a folder's prefix and a base name: which files below it include that
    NAMED = "/"  # + a base name: which files have it
    INSIDE = "&"  # + a folder's prefix: which files are below it
    ENDING = "|"  # + a suffix: which files have it


def note(reads: Reads, read: str) -> None:
    if read not in reads:
        reads[read] = len(reads)


def note_word(reads: Reads, word: str) -> None:
    """A name such as `*addsi3` is sought by its parts."""
    for part in [word] if word.isidentifier() else words_in(word.encode(errors="replace")):
        note(reads, Read.WORD + part)


def words_in(text: bytes) -> list[str]:
    return b" ".join(words_of(text)).decode(errors="replace").split(" ")


def note_all(reads: Reads, more: Iterable[str]) -> None:
    for read in more:
        note(reads, read)


class _NotingSources:
    def __init__(self, sources: Sources, reads: Reads) -> None:
        self._sources, self._reads = sources, reads

    def __getattr__(self, name: str) -> Any:
        return getattr(self._sources, name)

    def text(self, path: str) -> bytes:
        note(self._reads, Read.TEXT + path)
        return self._sources.text(path)

    def facts(self, path: str) -> FileFacts:
        note(self._reads, Read.TEXT + path)
        return self._sources.facts(path)

    def has_word(self, path: str, word: str) -> bool:
        note_word(self._reads, word)
        return self._sources.has_word(path, word)

    def files_with_word(self, word: str, *, headers_only: bool = False) -> Sequence[str]:
        note_word(self._reads, word)
        return self._sources.files_with_word(word, headers_only=headers_only)


def noting(sources: Sources, reads: Reads) -> Sources:
    """For a dialect, which may read any C++ file in any way."""
    return cast(Sources, _NotingSources(sources, reads))
