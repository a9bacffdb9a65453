"""What is stored about one tree: its listing, and the segments that index its files."""

import os
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.msgpack import Decoder, encode
from msgspec.structs import replace

from xrefd.store.compression import compress, decompress
from xrefd.store.database import Store
from xrefd.store.keys import DIGEST_BYTES
from xrefd.store.postings import Pieces


class Listing(Struct):
    """The files of a tree, and the stamps that tell whether those are still all of them."""

    paths: list[str] = []  # sorted
    folders: dict[str, int] = {}
    ignore_files: dict[str, int] = {}
    skipped: dict[str, str] = {}


class Segment(Struct):
    """Files that were indexed together. A file's number is its place in `paths`."""

    paths: list[str]  # "" once the file has changed or gone
    stamps: list[int]
    digests: bytes
    words: Pieces
    includes: Pieces
    unreadable: dict[int, str]
    # The second stage fills in the rest.
    reader: bytes = b""
    exports: Pieces | None = None
    unparsed: dict[int, str] = {}

    def digest(self, number: int) -> bytes:
        return self.digests[number * DIGEST_BYTES : (number + 1) * DIGEST_BYTES]

    def files(self) -> Iterator[tuple[int, str]]:
        return ((number, path) for number, path in enumerate(self.paths) if path)

    def file_count(self) -> int:
        return len(self.paths) - self.paths.count("")


class TreeRecord(Struct):
    root: str
    listing: Listing
    segments: list[Segment]


# Paths need not be UTF-8, which MessagePack's strings are. Joined, they also load faster.
class _StoredSegment(Struct, array_like=True):
    paths: bytes
    rest: Segment


class _StoredTree(Struct, array_like=True):
    root: bytes
    paths: bytes
    folders: tuple[bytes, list[int]]
    ignore_files: tuple[bytes, list[int]]
    skipped: tuple[bytes, list[str]]
    segments: list[_StoredSegment]


_decode_tree = Decoder(_StoredTree).decode


def load_tree(store: Store, key: bytes) -> TreeRecord | None:
    value = store.get(key)
    return None if value is None else decode_tree(value)


def encode_tree(tree: TreeRecord) -> bytes:
    listing = tree.listing
    stored = _StoredTree(
        os.fsencode(tree.root),
        _join(listing.paths),
        (_join(listing.folders), list(listing.folders.values())),
        (_join(listing.ignore_files), list(listing.ignore_files.values())),
        (_join(listing.skipped), list(listing.skipped.values())),
        [_StoredSegment(_join(s.paths), replace(s, paths=[])) for s in tree.segments],
    )
    return compress(encode(stored))


def decode_tree(value: bytes) -> TreeRecord:
    stored = _decode_tree(decompress(value))
    for segment in stored.segments:
        segment.rest.paths = _split(segment.paths)
    listing = Listing(
        _split(stored.paths),
        dict(zip(_split(stored.folders[0]), stored.folders[1], strict=True)),
        dict(zip(_split(stored.ignore_files[0]), stored.ignore_files[1], strict=True)),
        dict(zip(_split(stored.skipped[0]), stored.skipped[1], strict=True)),
    )
    return TreeRecord(os.fsdecode(stored.root), listing, [s.rest for s in stored.segments])


def _join(paths: Iterable[str]) -> bytes:
    return os.fsencode("\0".join(["", *paths]))


def _split(joined: bytes) -> list[str]:
    return os.fsdecode(joined).split("\0")[1:]
