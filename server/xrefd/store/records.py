"""What is stored about one tree: its listing, and the segments that index its files."""

import os
from collections.abc import Iterable, Iterator
from typing import TypeVar

from msgspec import Struct
from msgspec.msgpack import Decoder, encode
from msgspec.structs import replace

from xrefd.store.compression import compress, decompress
from xrefd.store.database import Store
from xrefd.store.keys import DIGEST_BYTES
from xrefd.store.postings import Pieces

_Value = TypeVar("_Value")


class RuleSources(Struct):
    """Where the ignore rules that start at a folder come from."""

    digest: int = 0  # of the rules
    user: int = 0  # tells whose settings for git were used
    stamps: dict[str, int] = {}  # of ignore files, and of git's config and index


class Listing(Struct):
    """The files of a tree, and the stamps that tell whether those are still all of them."""

    paths: list[str] = []  # sorted
    folders: dict[str, int] = {}
    rules: dict[str, RuleSources] = {}  # by folder
    # The folders where git's index decides on some entry: True if a rule ignores the folder itself.
    filtered: dict[str, bool] = {}
    skipped: dict[str, str] = {}
    links: list[str] = []  # those that are listed, walked or skipped
    included: tuple[str, ...] = ()  # a file whose path ends so counts, whatever its suffix
    others: dict[str, str] = {}  # by folder: its files of no known kind, joined by slashes
    passed_over: list[str] = []  # links and folders that the walk meets by another path

    def rule_files(self) -> set[str]:
        return {path for sources in self.rules.values() for path in sources.stamps}


class Segment(Struct):
    """Files that were indexed together. A file's number is its place in `paths`."""

    paths: list[str]  # "" once the file has changed or gone
    stamps: list[int]
    digests: bytes
    words: Pieces
    includes: Pieces
    unreadable: dict[int, str]
    included: dict[int, list[str]]  # what each file adds to `Listing.included`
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
    rules: tuple[bytes, list[tuple[int, int, tuple[bytes, list[int]]]]]
    filtered: tuple[bytes, list[bool]]
    skipped: tuple[bytes, list[str]]
    links: bytes
    included: bytes
    others: tuple[bytes, bytes]
    passed_over: bytes
    segments: list[_StoredSegment]


_decode_tree = Decoder(_StoredTree).decode


def load_tree(store: Store, key: bytes) -> TreeRecord | None:
    value = store.get(key)
    return None if value is None else decode_tree(value)


def encode_tree(tree: TreeRecord) -> bytes:
    listing = tree.listing
    stored = _StoredTree(
        os.fsencode(tree.root),
        join_paths(listing.paths),
        _pack(listing.folders),
        _pack({f: (r.digest, r.user, _pack(r.stamps)) for f, r in listing.rules.items()}),
        _pack(listing.filtered),
        _pack(listing.skipped),
        join_paths(listing.links),
        join_paths(listing.included),
        (join_paths(listing.others), join_paths(listing.others.values())),
        join_paths(listing.passed_over),
        [_StoredSegment(join_paths(s.paths), replace(s, paths=[])) for s in tree.segments],
    )
    return compress(encode(stored))


def decode_tree(value: bytes) -> TreeRecord:
    stored = _decode_tree(decompress(value))
    for segment in stored.segments:
        segment.rest.paths = split_paths(segment.paths)
    listing = Listing(
        split_paths(stored.paths),
        _unpack(stored.folders),
        {
            folder: RuleSources(digest, user, _unpack(stamps))
            for folder, (digest, user, stamps) in _unpack(stored.rules).items()
        },
        _unpack(stored.filtered),
        _unpack(stored.skipped),
        split_paths(stored.links),
        tuple(split_paths(stored.included)),
        _unpack((stored.others[0], split_paths(stored.others[1]))),
        split_paths(stored.passed_over),
    )
    return TreeRecord(os.fsdecode(stored.root), listing, [s.rest for s in stored.segments])


def _pack(by_path: dict[str, _Value]) -> tuple[bytes, list[_Value]]:
    return join_paths(by_path), list(by_path.values())


def _unpack(packed: tuple[bytes, list[_Value]]) -> dict[str, _Value]:
    return dict(zip(split_paths(packed[0]), packed[1], strict=True))


def join_paths(paths: Iterable[str]) -> bytes:
    return os.fsencode("\0".join(["", *paths]))


def split_paths(joined: bytes) -> list[str]:
    return os.fsdecode(joined).split("\0")[1:]
