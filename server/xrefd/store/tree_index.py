"""Questions to a tree's stored index. Any of them may raise `Missing`."""

from collections.abc import Sequence
from functools import cached_property
from itertools import count
from zlib import crc32

from msgspec import Raw
from msgspec.msgpack import Decoder, encode

from xrefd.model.facts import Include
from xrefd.model.paths import folded, name_in
from xrefd.store.compression import compress, decompress
from xrefd.store.database import Store
from xrefd.store.keys import digest
from xrefd.store.postings import Pieces, Postings
from xrefd.store.records import Segment
from xrefd.store.word_codes import word_code

_FILES_A_PIECE = 64
_split_piece = Decoder(list[Raw]).decode
_decode_includes = Decoder(list[Include]).decode


def includer_key(spelling: str) -> bytes:
    """Includes lie among the words, under a key that no word has."""
    return b"/" + folded(name_in(spelling)).encode(errors="replace")


def write_includes(store: Store, encoded: Sequence[bytes]) -> Pieces:
    """Takes each file's list of includes, as MessagePack."""
    values = [
        compress(encode([Raw(one) for one in encoded[first : first + _FILES_A_PIECE]]))
        for first in range(0, len(encoded), _FILES_A_PIECE)
    ]
    pieces = Pieces(digest(*values), len(values))
    store.put(dict(zip(pieces.keys(), values, strict=True)))
    return pieces


class TreeIndex:
    """Speaks of files as they were when indexed. The caller knows which have changed since."""

    def __init__(self, store: Store, segments: Sequence[Segment]) -> None:
        self.segments = segments
        self._store = store
        self._includes: dict[tuple[bytes, int], list[Raw]] = {}
        self._words = [(s, Postings(store, s.words)) for s in segments]
        self._exports: dict[bytes, list[tuple[Segment, Postings]]] = {}  # by reader
        for segment in segments:
            if segment.exports:
                postings = Postings(store, segment.exports, keeps=True)
                self._exports.setdefault(segment.reader, []).append((segment, postings))

    @cached_property
    def _numbers(self) -> list[tuple[Segment, dict[str, int]]]:
        return [(s, dict(zip(s.paths, count(), strict=False))) for s in self.segments]

    def find(self, path: str) -> tuple[Segment, int] | None:
        for segment, numbers in self._numbers:
            if path in numbers and path:
                return segment, numbers[path]
        return None

    def includes(self, segment: Segment, number: int) -> list[Include]:
        piece, place = divmod(number, _FILES_A_PIECE)
        key = segment.includes.id, piece
        if key not in self._includes:
            value = self._store.require(segment.includes.key(piece))
            self._includes[key] = _split_piece(decompress(value))
        return _decode_includes(self._includes[key][place])

    def files_with_word(self, word: bytes) -> set[str]:
        return _files_with(word_code(word), self._words)

    def includers(self, base_name: str) -> set[str]:
        return _files_with(crc32(includer_key(base_name)), self._words)

    def exporters(self, key: str, reader: bytes) -> set[str]:
        """Among the segments that this reader has read."""
        return _files_with(crc32(key.encode(errors="replace")), self._exports.get(reader, []))


def _files_with(code: int, where: list[tuple[Segment, Postings]]) -> set[str]:
    found: set[str] = set()
    for segment, postings in where:
        if numbers := postings.files_with(code):
            found.update(map(segment.paths.__getitem__, numbers))
    found.discard("")
    return found
