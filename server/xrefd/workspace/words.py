"""Words in files that no index speaks for."""

import os
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from xrefd.config.files import Unreadable
from xrefd.decoding import clean
from xrefd.model.sources import CPP_SUFFIXES, is_header, suffix_of
from xrefd.text import word_offsets, words_of
from xrefd.workspace.forks import Forks
from xrefd.workspace.included import endings_in
from xrefd.workspace.reading import MAX_FILE_BYTES, read_listed

_KEPT_BYTES = 160 << 20  # LLVM's headers are 67 MB, and GCC's small files as much
_FILES_A_BATCH = 128
_SMALL_FILE = 4096
_MOST_BYTES_TO_SEARCH = 256 << 20
# Cutting a text down to its distinct words costs as much as this many searches of it.
_SEARCHES_BEFORE_CONDENSING = 12


def holds_word(text: bytes, word: bytes) -> bool:
    return word in text and next(word_offsets(text, word), -1) >= 0


def may_hold(path: str, word: bytes, buffers: Mapping[str, bytes]) -> bool:
    """Asked of a skipped file or folder. One that cannot be read may hold anything."""
    if path in buffers:
        return holds_word(buffers[path], word)
    if not os.path.isfile(path):
        return os.path.isdir(path)
    try:
        if os.path.getsize(path) > _MOST_BYTES_TO_SEARCH:
            return True
        with open(path, "rb") as file:
            tail = b""
            while chunk := file.read(MAX_FILE_BYTES):
                if holds_word(tail + (chunk if tail else clean(chunk)), word):
                    return True
                tail = chunk[-len(word) - 1 :]
    except OSError:
        return True
    return False


class _Batch(NamedTuple):
    """The texts of a run of files, joined so that one search does for all."""

    paths: Sequence[str]
    text: bytes
    ends: list[int]

    @classmethod
    def of(cls, paths: Sequence[str], texts: Sequence[bytes]) -> "_Batch":
        return cls(paths, b" ".join(texts), list(accumulate(len(text) + 1 for text in texts)))

    def holders(self, word: bytes) -> list[str]:
        found, start = [], 0
        while (at := next(word_offsets(self.text, word, start), -1)) >= 0:
            number = bisect_right(self.ends, at)
            found.append(self.paths[number])
            start = self.ends[number]
        return found

    def condensed(self) -> "_Batch":
        texts = (self.text[start:end] for start, end in pairwise([0, *self.ends]))
        return _Batch.of(self.paths, [b" ".join(words_of(text)) for text in texts])


class _Searched(NamedTuple):
    holders: list[str]
    unreadable: dict[str, str]
    included: dict[str, list[str]]
    to_keep: _Batch | None = None


class WordScanner:
    """Searches files in batches. It keeps headers, which a query asks about often, and small
    files, which take longer to open than to search. In passing it notes what each file adds to
    `Listing.included`."""

    def __init__(self, buffers: Mapping[str, bytes], codec: str, poll: Callable[[], None]) -> None:
        self.unreadable: dict[str, str] = {}
        self.surveyed: set[str] = set()
        self.included: dict[str, list[str]] = {}  # of those, the few that add anything
        self._last: tuple[bytes, Sequence[str], list[str]] | None = None
        self._buffers, self._codec, self._poll = buffers, codec, poll
        self._kept: dict[str, _Batch] = {}  # by the first path
        self._room = _KEPT_BYTES
        self._header_searches = 0

    def search_headers(self, word: bytes, paths: Sequence[str]) -> list[str]:
        self._header_searches += 1
        if self._header_searches == _SEARCHES_BEFORE_CONDENSING:
            self._condense()
        return self.search(word, paths, MAX_FILE_BYTES)

    def search_rest(self, word: bytes, paths: Sequence[str]) -> list[str]:
        """The query that finds included files is asked again, and must not read all again."""
        if not self._last or self._last[:2] != (word, paths):
            self._last = word, paths, self.search(word, paths)
        return self._last[2]

    def search(self, word: bytes, paths: Sequence[str], small: int = _SMALL_FILE) -> list[str]:
        """A batch is kept if its files are `small` on average."""

        def search_batch(first: int) -> _Searched:
            self._poll()
            some = paths[first : first + _FILES_A_BATCH]
            if (kept := self._kept.get(some[0])) and kept.paths == some:
                return _Searched(kept.holders(word), {}, {})
            unreadable: dict[str, str] = {}
            texts = [self._text(path, unreadable) for path in some]
            included = self._survey(zip(some, texts, strict=True))
            if sum(map(len, texts)) <= min(self._room, small * len(some)):
                batch = _Batch.of(some, texts)
                return _Searched(batch.holders(word), unreadable, included, batch)
            pairs = zip(some, texts, strict=True)
            holders = [path for path, text in pairs if holds_word(text, word)]
            return _Searched(holders, unreadable, included)

        found = []
        firsts = range(0, len(paths), _FILES_A_BATCH)
        for holders, unreadable, included, batch in Forks().map(search_batch, firsts):
            found += holders
            self.unreadable |= unreadable
            self.note(included)
            if batch and len(batch.text) <= self._room:
                self._keep(batch)
        return found

    def survey(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._poll()
            self.note(self._survey([(path, self._text(path, self.unreadable))]))

    def note(self, included: Mapping[str, list[str]]) -> None:
        self.surveyed.update(included)
        self.included |= {path: endings for path, endings in included.items() if endings}

    def _survey(self, texts: Iterable[tuple[str, bytes]]) -> dict[str, list[str]]:
        return {
            path: endings_in(text) if suffix_of(path) in CPP_SUFFIXES else []
            for path, text in texts
            if path not in self.surveyed
        }

    def forget(self, path: str) -> None:
        self._last = None
        self.surveyed.discard(path)
        self.included.pop(path, None)
        self.unreadable.pop(path, None)
        for first, batch in list(self._kept.items()):
            if first <= path <= batch.paths[-1]:
                self._room += len(self._kept.pop(first).text)

    def _text(self, path: str, unreadable: dict[str, str]) -> bytes:
        if path in self._buffers:
            return self._buffers[path]
        try:
            return clean(read_listed(path), self._codec)
        except Unreadable as error:
            unreadable[path] = str(error)
            return b""

    def _keep(self, batch: _Batch) -> None:
        if replaced := self._kept.get(batch.paths[0]):
            self._room += len(replaced.text)
        self._kept[batch.paths[0]] = batch
        self._room -= len(batch.text)

    def _condense(self) -> None:
        for batch in [batch for first, batch in self._kept.items() if is_header(first)]:
            self._poll()
            self._keep(batch.condensed())
