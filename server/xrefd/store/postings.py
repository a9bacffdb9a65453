"""Which files hold a key: sorted pairs of the key's 32-bit code and a file's number, in buckets.

Two keys can share a code, so an answer may hold a few files too many, and never too few.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from zlib import crc32

from msgspec import Struct

from xrefd.store.compression import compress, decompress
from xrefd.store.database import Store
from xrefd.store.keys import PIECE, digest

_BUCKET_PAIRS = 512  # about a page of the database, so that a lookup reads one or two
_BUCKETS_A_WRITE = 1024


def hash_keys(keys: Iterable[bytes]) -> bytes:
    """The code of a key that is not a word is its CRC-32."""
    return array("I", list(map(crc32, keys))).tobytes()


class Pieces(Struct, frozen=True, array_like=True):
    """Numbered entries that belong together. They are named by content, and never change."""

    id: bytes
    count: int

    def key(self, number: int) -> bytes:
        return PIECE + self.id + number.to_bytes(4)

    def keys(self) -> Iterator[bytes]:
        return map(self.key, range(self.count))


class Postings:
    """With `keeps`, each bucket is read once: for a small set that is asked very often."""

    def __init__(self, store: Store, pieces: Pieces, *, keeps: bool = False) -> None:
        self._store, self._pieces, self._keeps = store, pieces, keeps
        self._buckets: dict[int, memoryview] = {}

    def files_with(self, code: int) -> Sequence[int]:
        number = code * self._pieces.count >> 32
        codes_then_files = self._buckets.get(number)
        if codes_then_files is None:
            bucket = self._store.require(self._pieces.key(number))
            codes_then_files = memoryview(decompress(bucket)).cast("I")
            if self._keeps:
                self._buckets[number] = codes_then_files
        size = len(codes_then_files) // 2
        first = bisect_left(codes_then_files, code, 0, size)
        if first == size or codes_then_files[first] != code:
            return []
        last = bisect_right(codes_then_files, code, first, size)
        return codes_then_files[size + first : size + last].tolist()


class PostingsBuilder:
    def __init__(self) -> None:
        self._codes = bytearray()
        self._files: list[int] = []
        self._counts: list[int] = []

    def add(self, file: int, hashed_keys: bytes) -> None:
        self._codes += hashed_keys
        self._files.append(file)
        self._counts.append(len(hashed_keys) // 4)

    def write(self, store: Store) -> Pieces:
        # Both are slow to import, and only the indexer gets here.
        from concurrent.futures import ThreadPoolExecutor

        import numpy

        pairs = numpy.frombuffer(self._codes, numpy.uint32).astype(numpy.uint64)
        self._codes = bytearray()
        pairs <<= numpy.uint64(32)
        pairs |= numpy.repeat(numpy.array(self._files, numpy.uint32), self._counts)
        if half := len(pairs) // 2:  # NumPy lets another thread run while it sorts
            pairs.partition(half)
            with ThreadPoolExecutor(2) as threads:
                list(threads.map(numpy.ndarray.sort, (pairs[:half], pairs[half:])))
        count = 1 << (len(pairs) // _BUCKET_PAIRS // 2).bit_length()
        postings = Pieces(digest(pairs.view(numpy.uint8).data), count)
        lowest = numpy.array([(number << 64) // count for number in range(count)], numpy.uint64)
        bounds = [*pairs.searchsorted(lowest).tolist(), len(pairs)]
        halves = pairs.astype("<u8", copy=False).view("<u4")
        files, codes = (halves[half::2].astype(numpy.uint32, copy=False) for half in (0, 1))
        for first in range(0, count, _BUCKETS_A_WRITE):
            buckets = {}
            for number in range(first, min(first + _BUCKETS_A_WRITE, count)):
                span = slice(bounds[number], bounds[number + 1])
                bucket = codes[span].tobytes() + files[span].tobytes()
                buckets[postings.key(number)] = compress(bucket)
            store.put(buckets)
        return postings
