"""A file's facts as one blob, of which a query decodes only the entries that it touches."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, count
from operator import add, sub
from typing import TYPE_CHECKING, Generic, NamedTuple, Protocol, TypeVar

from msgspec import Raw, Struct
from msgspec.msgpack import Decoder, encode

from xrefd.model.facts import NONE, Decl, FileFacts, Scope, Table, Use
from xrefd.model.terms import Term
from xrefd.store.compression import compress, decompress
from xrefd.store.postings import hash_keys

# Entries lie in blocks, since an offset for each would make the index a third larger. Blocks lie
# in pages, which are compressed one by one: a search touches a few pages of a large file.
_BLOCK = 16
_PAGE = 16 * _BLOCK
_Entry = TypeVar("_Entry")


class FactsEntry(Struct, array_like=True, gc=False):
    """What the store keeps for one content."""

    failure: str = ""  # why the file has no facts
    exports: bytes = b""  # the hashes of its keys
    packed: bytes = b""


class _PackedTable(Struct, array_like=True, gc=False):
    size: int
    pages: list[memoryview]


class _Offsets(Struct, array_like=True, gc=False):
    """The uses in order of offset, in a form that compresses to about a byte each."""

    run_starts: memoryview  # the rank of the first one in each 256 bytes of text
    low_bytes: bytes  # the last byte of each one's offset
    shifts: memoryview  # each one's index, less its rank


class _Packed(Struct, array_like=True, gc=False):
    scopes: _PackedTable
    decls: _PackedTable
    uses: _PackedTable
    exports: memoryview
    errors: list[int]
    offsets: memoryview
    body_values: memoryview


decode_entry = Decoder(FactsEntry).decode
_decode_packed = Decoder(_Packed).decode
_decode_offsets = Decoder(_Offsets).decode
_decode_exports = Decoder(dict[str, tuple[int, ...]]).decode
_decode_values = Decoder(dict[int, Raw]).decode
_decode_term = Decoder(Term).decode
_split = Decoder(list[Raw]).decode


class _Decoders(NamedTuple, Generic[_Entry]):
    entry: "Decoder[_Entry]"
    page: "Decoder[list[list[_Entry]]]"


_SCOPES = _Decoders(Decoder(Scope), Decoder(list[list[Scope]]))
_DECLS = _Decoders(Decoder(Decl), Decoder(list[list[Decl]]))
_USES = _Decoders(Decoder(Use), Decoder(list[list[Use]]))


class _FreshFacts(FileFacts, Protocol):
    @property
    def use_index(self) -> dict[int, int]:
        """The use that starts at each offset."""

    @property
    def body_values(self) -> dict[int, Term]: ...


def pack(facts: _FreshFacts) -> bytes:
    """An encoded `FactsEntry`."""
    facts.complete()
    packed = _Packed(
        _pack_table(list(facts.scopes)),
        _pack_table(list(facts.decls)),
        _pack_table(list(facts.uses)),
        _compressed(facts.exports),
        facts.errors,
        _compressed(_offsets_of(facts.use_index)),
        _compressed(facts.body_values),
    )
    return encode(FactsEntry("", hash_keys(map(str.encode, facts.exports)), encode(packed)))


def pack_failure(reason: str) -> bytes:
    return encode(FactsEntry(reason))


def _pack_table(entries: Sequence[object]) -> _PackedTable:
    pages = [_compressed(_runs(page, _BLOCK)) for page in _runs(entries, _PAGE)]
    return _PackedTable(len(entries), pages)


def _runs(entries: Sequence[object], size: int) -> list[Sequence[object]]:
    return [entries[first : first + size] for first in range(0, len(entries), size)]


def _offsets_of(index_at: dict[int, int]) -> _Offsets:
    offsets = sorted(index_at)
    runs = (offsets[-1] >> 8) + 1 if offsets else 0
    return _Offsets(
        _integers([bisect_left(offsets, run << 8) for run in range(runs + 1)]),
        bytes([offset & 0xFF for offset in offsets]),
        _integers(list(map(sub, map(index_at.__getitem__, offsets), count()))),
    )


def _compressed(value: object) -> memoryview:
    return memoryview(compress(encode(value)))


def _integers(values: list[int]) -> memoryview:
    return memoryview(array("i", values).tobytes())


if TYPE_CHECKING:

    class _Memo(Generic[_Entry]):
        def __getitem__(self, index: int, /) -> _Entry: ...
        def __setitem__(self, index: int, entry: _Entry, /) -> None: ...
else:
    _Memo = dict  # so that an entry seen before is found with no Python call


class _LazyTable(_Memo[_Entry]):
    __slots__ = ("_blocks", "_decoders", "_pages", "_size")

    def __init__(self, table: _PackedTable, decoders: _Decoders[_Entry]) -> None:
        self._size, self._pages, self._decoders = table.size, table.pages, decoders
        self._blocks: dict[int, list[Raw]] = {}  # of each page that has been opened

    def __missing__(self, index: int) -> _Entry:
        if not 0 <= index < self._size:
            if -self._size <= index < 0:
                return self[index + self._size]
            raise IndexError(index)
        page = index // _PAGE
        blocks = self._blocks.get(page)
        if blocks is None:
            blocks = self._blocks[page] = _split(decompress(self._pages[page]))
        block = _split(blocks[index % _PAGE // _BLOCK])
        entry = self[index] = self._decoders.entry.decode(block[index % _BLOCK])
        return entry

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[_Entry]:
        """Keeps nothing, so that one pass over a file does not fill the memo."""
        pages = map(self._decoders.page.decode, map(decompress, self._pages))
        return chain.from_iterable(chain.from_iterable(pages))


class StoredFacts:
    """Implements `FileFacts`."""

    def __init__(self, entry: FactsEntry) -> None:
        packed = _decode_packed(entry.packed)
        self.weight = len(entry.packed) * 3 + 3000  # some pages get opened, and a little decoded
        self.scopes: Table[Scope] = _LazyTable(packed.scopes, _SCOPES)
        self.decls: Table[Decl] = _LazyTable(packed.decls, _DECLS)
        self.uses: Table[Use] = _LazyTable(packed.uses, _USES)
        self.errors = packed.errors
        self._exports, self._packed_offsets = packed.exports, packed.offsets
        self._packed_values = packed.body_values

    @cached_property
    def exports(self) -> Mapping[str, Sequence[int]]:
        return _decode_exports(decompress(self._exports))

    @cached_property
    def _offsets(self) -> tuple[memoryview, bytes, memoryview]:
        offsets = _decode_offsets(decompress(self._packed_offsets))
        return offsets.run_starts.cast("i"), offsets.low_bytes, offsets.shifts.cast("i")

    def use_at(self, offset: int) -> int:
        run, (starts, low_bytes, shifts) = offset >> 8, self._offsets
        if not 0 <= run < len(starts) - 1:
            return NONE
        rank = low_bytes.find(offset & 0xFF, starts[run], starts[run + 1])
        return NONE if rank < 0 else rank + shifts[rank]

    @cached_property
    def _values(self) -> dict[int, Raw]:
        return _decode_values(decompress(self._packed_values))

    def value_of_body(self, owner: int) -> Term | None:
        value: Term | None = _decode_term(self._values[owner]) if owner in self._values else None
        return value

    def complete(self) -> None:
        """Every body was read before the facts were stored."""

    def load_all(self) -> dict[int, int]:
        uses = self.uses = list(self.uses)
        self.decls, self.scopes = list(self.decls), list(self.scopes)
        return {uses[index].offset: index for index in map(add, count(), self._offsets[2])}
