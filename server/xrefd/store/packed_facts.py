"""A file's facts as one blob, of which a query decodes only the entries that it touches."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count, pairwise
from operator import sub
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

from msgspec import Raw, Struct
from msgspec.msgpack import Decoder, decode, encode

from xrefd.model.facts import NONE, Decl, FileFacts, Scope, Table, Use
from xrefd.store.compression import compress, decompress
from xrefd.store.postings import hash_keys

# Entries lie in blocks. An offset for each entry would make the index a third larger.
_BLOCK = 16
_Entry = TypeVar("_Entry")


class FactsEntry(Struct, array_like=True, gc=False):
    """What the store keeps for one content."""

    failure: str = ""  # why the file has no facts
    exports: bytes = b""  # the hashes of its keys
    packed: bytes = b""


class _PackedTable(Struct, array_like=True, gc=False):
    size: int
    block_starts: memoryview
    blocks: memoryview


class _Packed(Struct, array_like=True, gc=False):
    scopes: _PackedTable
    decls: _PackedTable
    uses: _PackedTable
    exports: memoryview
    errors: list[int]
    # The uses in order of offset, in a form that compresses to about a byte each:
    page_starts: memoryview  # the rank of the first one in each 256 bytes of text
    low_bytes: bytes  # the last byte of each one's offset
    shifts: memoryview  # each one's index, less its rank


decode_entry = Decoder(FactsEntry).decode
_decode_packed = Decoder(_Packed).decode
_split_block = Decoder(list[Raw]).decode
_SCOPES, _DECLS, _USES = Decoder(Scope), Decoder(Decl), Decoder(Use)


class _FreshFacts(FileFacts, Protocol):
    @property
    def use_index(self) -> dict[int, int]:
        """The use that starts at each offset."""


def pack(facts: _FreshFacts) -> bytes:
    """An encoded `FactsEntry`."""
    facts.complete()
    uses, index_at = list(facts.uses), facts.use_index
    offsets = sorted(index_at)
    pages = (offsets[-1] >> 8) + 1 if offsets else 0
    packed = _Packed(
        _pack_table(list(facts.scopes)),
        _pack_table(list(facts.decls)),
        _pack_table(uses),
        memoryview(encode(facts.exports)),
        facts.errors,
        _integers([bisect_left(offsets, page << 8) for page in range(pages + 1)]),
        bytes([offset & 0xFF for offset in offsets]),
        _integers(list(map(sub, map(index_at.__getitem__, offsets), count()))),
    )
    exports = hash_keys(map(str.encode, facts.exports))
    return encode(FactsEntry("", exports, compress(encode(packed))))


def pack_failure(reason: str) -> bytes:
    return encode(FactsEntry(reason))


def _pack_table(entries: Sequence[object]) -> _PackedTable:
    blocks, starts = bytearray(), [0]
    for first in range(0, len(entries), _BLOCK):
        blocks += encode(entries[first : first + _BLOCK])
        starts.append(len(blocks))
    return _PackedTable(len(entries), _integers(starts), memoryview(blocks))


def _integers(values: list[int]) -> memoryview:
    return memoryview(array("i", values).tobytes())


if TYPE_CHECKING:

    class _Memo(Generic[_Entry]):
        def __getitem__(self, index: int, /) -> _Entry: ...
        def __setitem__(self, index: int, entry: _Entry, /) -> None: ...
else:
    _Memo = dict  # so that an entry seen before is found with no Python call


class _LazyTable(_Memo[_Entry]):
    __slots__ = ("_blocks", "_decoder", "_size", "_starts")

    def __init__(self, table: _PackedTable, decoder: "Decoder[_Entry]") -> None:
        self._size, self._blocks = table.size, table.blocks
        self._starts = table.block_starts.cast("i")
        self._decoder = decoder

    def __missing__(self, index: int) -> _Entry:
        if not 0 <= index < self._size:
            if -self._size <= index < 0:
                return self[index + self._size]
            raise IndexError(index)
        number, place = divmod(index, _BLOCK)
        block = _split_block(self._blocks[self._starts[number] : self._starts[number + 1]])
        entry = self[index] = self._decoder.decode(block[place])
        return entry

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[_Entry]:
        """Keeps nothing, so that one pass over a file does not fill the memo."""
        for start, end in pairwise(self._starts):
            yield from map(self._decoder.decode, _split_block(self._blocks[start:end]))


class StoredFacts:
    """Implements `FileFacts`."""

    def __init__(self, entry: FactsEntry) -> None:
        raw = decompress(entry.packed)
        packed = _decode_packed(raw)
        self.weight = len(raw) * 5 // 4 + 3000  # a little gets decoded
        self.scopes: Table[Scope] = _LazyTable(packed.scopes, _SCOPES)
        self.decls: Table[Decl] = _LazyTable(packed.decls, _DECLS)
        self.uses: Table[Use] = _LazyTable(packed.uses, _USES)
        self.errors = packed.errors
        self._exports = packed.exports
        self._page_starts = packed.page_starts.cast("i")
        self._low_bytes = packed.low_bytes
        self._shifts = packed.shifts.cast("i")

    @cached_property
    def exports(self) -> dict[str, list[int]]:
        return decode(self._exports, type=dict[str, list[int]])

    def use_at(self, offset: int) -> int:
        page, starts = offset >> 8, self._page_starts
        if not 0 <= page < len(starts) - 1:
            return NONE
        rank = self._low_bytes.find(offset & 0xFF, starts[page], starts[page + 1])
        return NONE if rank < 0 else rank + self._shifts[rank]

    def complete(self) -> None:
        """Every body was read before the facts were stored."""
