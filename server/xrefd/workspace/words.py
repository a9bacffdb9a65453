"""Words in files that no index speaks for."""

import os
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from functools import cache
from itertools import accumulate, chain, pairwise
from typing import TYPE_CHECKING, NamedTuple

from xrefd.config.files import Unreadable
from xrefd.decoding import clean
from xrefd.model.sources import CPP_SUFFIXES, is_header, suffix_of
from xrefd.text import word_offsets, words_of
from xrefd.workspace.included import endings_in
from xrefd.workspace.machine import core_count
from xrefd.workspace.reading import MAX_FILE_BYTES, read_listed

if TYPE_CHECKING:
    from xrefd.workspace.pool import Pool

BATCHES_WORTH_WORKERS = 60  # fewer are read in the time that it takes to start two
_BATCHES_A_TASK = 4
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


class _Scan(NamedTuple):
    paths: Sequence[str]
    word: bytes
    codec: str
    buffers: Mapping[str, bytes]
    surveyed: set[str]
    most_bytes_kept: int

    def run(self) -> _Searched:
        unreadable: dict[str, str] = {}
        texts = {path: _text(path, self.codec, self.buffers, unreadable) for path in self.paths}
        included = {p: _endings(p, text) for p, text in texts.items() if p not in self.surveyed}
        if sum(map(len, texts.values())) <= self.most_bytes_kept:
            batch = _Batch.of(self.paths, list(texts.values()))
            return _Searched(batch.holders(self.word), unreadable, included, batch)
        holders = [path for path, text in texts.items() if holds_word(text, self.word)]
        return _Searched(holders, unreadable, included)


def _text(path: str, codec: str, buffers: Mapping[str, bytes], unreadable: dict[str, str]) -> bytes:
    if path in buffers:
        return buffers[path]
    try:
        return clean(read_listed(path), codec)
    except Unreadable as error:
        unreadable[path] = str(error)
        return b""


def _endings(path: str, text: bytes) -> list[str]:
    return endings_in(text) if suffix_of(path) in CPP_SUFFIXES else []


def _run_all(scans: Sequence[_Scan]) -> list[_Searched]:
    return [scan.run() for scan in scans]


def _in_workers(scans: Iterable[_Scan], poll: Callable[[], None]) -> Iterator[_Searched]:
    """In any order. What no worker delivers is done here."""
    from xrefd.workspace.pool import Death, NoWorker, batches

    rest, handed_out = iter(scans), dict[str, _Scan]()
    noted = (handed_out.setdefault(scan.paths[0], scan) for scan in rest)
    results = _pool().map(_run_all, batches(noted, _BATCHES_A_TASK), poll)
    with suppress(NoWorker), closing(results):
        for scan, result in results:
            if not isinstance(result, Death):
                del handed_out[scan.paths[0]]
                yield result
    yield from map(_Scan.run, chain(handed_out.values(), rest))


@cache
def _pool() -> "Pool":
    from xrefd.store.keys import reader_version
    from xrefd.workspace.pool import Pool

    return Pool(reader_version())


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
        found, unread = [], []
        for first in range(0, len(paths), _FILES_A_BATCH):
            some = paths[first : first + _FILES_A_BATCH]
            if (kept := self._kept.get(some[0])) and kept.paths == some:
                self._poll()
                found += kept.holders(word)
            else:
                unread.append(some)
        scans = (self._scan_of(some, word, small) for some in unread)
        is_long = len(unread) >= BATCHES_WORTH_WORKERS and core_count() > 1
        results = _in_workers(scans, self._poll) if is_long else map(_Scan.run, scans)
        for holders, unreadable, included, batch in results:
            self._poll()
            found += holders
            self.unreadable |= unreadable
            self.note(included)
            if batch and len(batch.text) <= self._room:
                self._keep(batch)
        return found

    def _scan_of(self, paths: Sequence[str], word: bytes, small: int) -> _Scan:
        buffers = {path: self._buffers[path] for path in self._buffers.keys() & paths}
        most = min(self._room, small * len(paths))
        return _Scan(paths, word, self._codec, buffers, self.surveyed.intersection(paths), most)

    def survey(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._poll()
            if path not in self.surveyed:
                text = _text(path, self._codec, self._buffers, self.unreadable)
                self.note({path: _endings(path, text)})

    def note(self, included: Mapping[str, list[str]]) -> None:
        self.surveyed.update(included)
        self.included |= {path: endings for path, endings in included.items() if endings}

    def forget(self, path: str) -> None:
        self._last = None
        self.surveyed.discard(path)
        self.included.pop(path, None)
        self.unreadable.pop(path, None)
        for first, batch in list(self._kept.items()):
            if first <= path <= batch.paths[-1]:
                self._room += len(self._kept.pop(first).text)

    def _keep(self, batch: _Batch) -> None:
        if replaced := self._kept.get(batch.paths[0]):
            self._room += len(replaced.text)
        self._kept[batch.paths[0]] = batch
        self._room -= len(batch.text)

    def _condense(self) -> None:
        for batch in [batch for first, batch in self._kept.items() if is_header(first)]:
            self._poll()
            self._keep(batch.condensed())
