"""What is stored of a tree's reference table. Paths are relative, so that worktrees share it."""

from collections.abc import Iterator, Mapping

from msgspec import Struct
from msgspec.msgpack import Decoder, decode, encode

from xrefd.store.compression import compress, decompress
from xrefd.store.database import Store
from xrefd.store.keys import (
    DIGEST_BYTES,
    LATEST_TABLE,
    RECENT_TABLES,
    SNAPSHOT,
    TABLE,
    TEXT,
    digest,
)
from xrefd.store.postings import Pieces
from xrefd.store.records import join_paths, split_paths

_TABLES_REMEMBERED = 8  # for other worktrees, and for going back to a branch


class ShardRecord(Struct, array_like=True):
    """Files that were bound together. A file's number is its place in `paths`."""

    pieces: Pieces
    paths: bytes  # joined; one is empty once it is stale
    unbound: list[int]  # the files that each search binds for itself


class Outside(Struct, array_like=True):
    """What binding took from beyond the tree's files."""

    files: dict[bytes, tuple[int, bytes]] = {}  # the stamp and the content of each
    answers: dict[str, bytes] = {}  # a digest for each question about where a header is

    def take(self, other: "Outside") -> None:
        self.files.update(other.files)
        self.answers.update(other.answers)


class TableRecord(Struct, array_like=True):
    setting: bytes  # names the code, the profile and the settings
    snapshot: bytes  # the key of the files' contents, for which all its shards hold
    shards: list[ShardRecord]
    outside: Outside
    linkable: int = 0  # how many files its shards hold once it is whole

    @property
    def key(self) -> bytes:
        return TABLE + digest(self.setting, self.snapshot)


_decode_table = Decoder(TableRecord).decode


def latest_table(store: Store, tree_key: bytes) -> bytes | None:
    """It changes with each write, and starts with the table's key."""
    return store.get(LATEST_TABLE + tree_key)


def load_table(store: Store, key: bytes) -> TableRecord | None:
    value = store.get(key[: len(TABLE) + DIGEST_BYTES])
    return None if value is None else _decode_table(decompress(value))


def table_entries(table: TableRecord, tree_key: bytes) -> dict[bytes, bytes]:
    value = compress(encode(table))
    return {table.key: value, LATEST_TABLE + tree_key: table.key + digest(value)}


def recent_tables(store: Store, setting: bytes) -> list[bytes]:
    value = store.get(RECENT_TABLES + setting)
    return decode(value, type=list[bytes]) if value else []


def remember_table(store: Store, table: TableRecord, instead_of: bytes | None) -> None:
    others = [k for k in recent_tables(store, table.setting) if k not in (table.key, instead_of)]
    store.put({RECENT_TABLES + table.setting: encode([table.key, *others][:_TABLES_REMEMBERED])})


def encode_snapshot(contents: Mapping[str, bytes]) -> tuple[bytes, bytes]:
    """Its key and its value."""
    value = encode((join_paths(contents), b"".join(contents.values())))
    return SNAPSHOT + digest(value), compress(value)


def load_snapshot(store: Store, key: bytes) -> tuple[list[str], list[bytes]] | None:
    """The paths, and their contents."""
    if (value := store.get(key)) is None:
        return None
    paths, contents = decode(decompress(value), type=tuple[bytes, bytes])
    return split_paths(paths), split_digests(contents)


def split_digests(joined: bytes) -> list[bytes]:
    return [joined[at : at + DIGEST_BYTES] for at in range(0, len(joined), DIGEST_BYTES)]


def text_key(content: bytes) -> bytes:
    """A later text is compared with this one, to tell what the change means for other files."""
    return TEXT + content


def keys_of_table(store: Store, tree_key: bytes) -> Iterator[bytes]:
    latest = latest_table(store, tree_key)
    if table := latest and load_table(store, latest):
        yield from (LATEST_TABLE + tree_key, RECENT_TABLES + table.setting)
        yield from (table.key, table.snapshot)
        yield from map(text_key, (load_snapshot(store, table.snapshot) or ((), ()))[1])
        for shard in table.shards:
            yield from shard.pieces.keys()
