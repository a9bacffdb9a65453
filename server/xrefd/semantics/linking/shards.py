"""The stored form of a shard. Its uses lie by word, and then by what they are bound to, so that a
search decodes little but its own rows."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from enum import IntEnum
from functools import cache, cached_property, lru_cache
from typing import TypeAlias
from zlib import crc32

from msgspec import Raw
from msgspec.msgpack import Decoder, encode

from xrefd.cpp.binding.reads import Read, Reads
from xrefd.model.meanings import Group, Meaning, Sought, TableRow, Unspelled
from xrefd.model.symbols import Container, Kind, Symbol
from xrefd.semantics.edits import NEVER
from xrefd.semantics.linking.recording import local, stored
from xrefd.store.compression import compress, decompress
from xrefd.store.database import Store
from xrefd.store.keys import digest
from xrefd.store.postings import Pieces
from xrefd.store.records import split_paths
from xrefd.store.tables import ShardRecord

Symbols: TypeAlias = tuple[Symbol, ...]
Use: TypeAlias = tuple[bytes, Meaning, int]  # a word, and its traits
# The pieces, in order: two logs, the pages of the files' containers, and the buckets of words.
_OTHER_READS, _NAMES_READ, _FIRST_PAGE = range(3)
_PAGES = 16
_FIRST_BUCKET = _FIRST_PAGE + _PAGES
_BYTES_A_BUCKET = 24_000
_OWN = 1 << 15  # in a file's number: that file alone made the read, not all from there on
_PREFIXES = frozenset(Read)
_SIGHT = "+"  # + a path, among the words: the files that see it


class Trait(IntEnum):
    """Bits of a row. A place has further rows if it also names a constructor or a macro."""

    ACCESS = 1  # so a search for what is no member passes over it
    NO_MEMBER = 2
    QUALIFIED = 4
    MACRO_VALUE = 8
    NOT_FOR_CONSTRUCTOR = 16
    NOT_FOR_MACRO = 32
    FOR_CONSTRUCTOR = 64
    FOR_MACRO = 128
    LISTED_FIELD = 256


_NOT_FOR: dict[Kind | None, int] = {
    None: Trait.FOR_CONSTRUCTOR | Trait.FOR_MACRO,
    Kind.CONSTRUCTOR: Trait.NOT_FOR_CONSTRUCTOR | Trait.FOR_MACRO,
    Kind.MACRO: Trait.NOT_FOR_MACRO | Trait.FOR_CONSTRUCTOR,
}


_decode_bucket = Decoder(dict[bytes, Raw]).decode
_decode_groups = Decoder(list[tuple[list[tuple[bytes, Kind]], Raw]]).decode
_decode_rows = Decoder(list[TableRow]).decode
_decode_container = Decoder(Container | None).decode
_decode_list, _decode_bytes = Decoder(list[Raw]).decode, Decoder(bytes).decode


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")  # a path need not be UTF-8


class ShardWriter:
    def __init__(self, root: str, shared: Reads) -> None:
        self._root, self._shared = root, shared
        self._rows: dict[bytes, dict[Symbols, list[TableRow]]] = defaultdict(dict)
        self._containers: list[list[Container | None]] = []
        self._seeing: dict[str, int] = defaultdict(int)
        self._log_sizes: list[int] = []
        self._own_reads: list[tuple[str, int]] = []

    def add(
        self, text: bytes, uses: Iterable[Use], seen: Iterable[str], own_reads: Collection[str]
    ) -> None:
        """The next file, with its uses in order. It depends on all of the shared log as that is
        now."""
        number, shared = len(self._containers), self._shared
        containers: dict[Container | None, int] = {}
        is_narrow, line, line_start, counted = text.isascii(), 0, 0, 0
        qualified, macro_value = int(Trait.QUALIFIED), int(Trait.MACRO_VALUE)
        rows, around, container = self._rows, None, containers.setdefault(None, 0)
        for word, meaning, traits in uses:
            at = meaning.offset
            if ends := text.count(b"\n", counted, at):
                line, line_start = line + ends, text.rfind(b"\n", counted, at) + 1
            counted = at
            if meaning.container is not around:
                around = meaning.container
                container = containers.setdefault(around, len(containers))
            if meaning.is_qualified or meaning.is_macro_value:
                traits |= qualified * meaning.is_qualified | macro_value * meaning.is_macro_value
            row = TableRow(
                number, at, line if is_narrow else -1, at - line_start, container, meaning.role,
                meaning.form, traits, meaning.certainty, meaning.missing_from, meaning.detail,
            )  # fmt: skip
            rows[word].setdefault(meaning.symbols, []).append(row)
        self._containers.append(list(containers))
        for path in seen:
            self._seeing[path] |= 1 << number
        self._log_sizes.append(len(shared))
        self._own_reads += [(read, number | _OWN) for read in own_reads if read not in shared]

    def groups(self) -> Iterator[Group]:
        return ((word, *group) for word, groups in self._rows.items() for group in groups.items())

    def container_of(self, row: TableRow) -> Container | None:
        return self._containers[row.file][row.container]

    def pieces(self) -> tuple[Pieces, dict[bytes, bytes]]:
        reads = [(read, bisect_left(self._log_sizes, at + 1)) for read, at in self._shared.items()]
        others = [each for each in reads if each[0][:1] in _PREFIXES]
        names = [each for each in reads if each[0][:1] not in _PREFIXES] + self._own_reads
        values = [self._packed(others), self._packed(names)]
        values += [encode(self._containers[page::_PAGES]) for page in range(_PAGES)]
        values = [compress(value, tightly=True) for value in [*values, *self._buckets()]]
        pieces = Pieces(digest(*values), len(values))
        return pieces, dict(zip(pieces.keys(), values, strict=True))

    def _packed(self, reads: list[tuple[str, int]]) -> bytes:
        pairs = sorted([(_code_of(read, self._root), number) for read, number in reads])
        codes, numbers = array("I", [p[0] for p in pairs]), array("H", [p[1] for p in pairs])
        return codes.tobytes() + numbers.tobytes()

    def _buckets(self) -> list[bytes]:
        entries = {
            word: encode([(list(map(_packed_symbol, key)), rows) for key, rows in groups.items()])
            for word, groups in self._rows.items()
        }
        for path, files in self._seeing.items():
            bits = files.to_bytes((files.bit_length() + 7) // 8)
            entries[_bytes(_SIGHT + stored(path, self._root))] = encode(bits)
        count = sum(map(len, entries.values())) // _BYTES_A_BUCKET + 1
        buckets: list[dict[bytes, Raw]] = [{} for _ in range(count)]
        for key, value in entries.items():
            buckets[crc32(key) % count][key] = Raw(value)
        return list(map(encode, buckets))


def _packed_symbol(symbol: Symbol) -> tuple[bytes, Kind]:
    return _bytes(f"{symbol.id}\0{symbol.name}\0{symbol.qualified_name}"), symbol.kind


@lru_cache(maxsize=4096)
def _symbol(packed: tuple[bytes, Kind]) -> Symbol:
    id_, name, qualified_name = packed[0].decode(errors="surrogatepass").rsplit("\0", 2)
    return Symbol(id_, name, qualified_name, packed[1])


def _code_of(read: str, root: str) -> int:
    """Two reads that share one only make a file stale for nothing."""
    return crc32(_bytes(stored(read, root)))


@lru_cache(maxsize=16)  # each is put to every shard in turn
def _codes_of(reads: frozenset[str], root: str) -> frozenset[int]:
    return frozenset(_code_of(read, root) for read in reads)


class _Log:
    def __init__(self, packed: bytes, root: str) -> None:
        size, whole, self._root = len(packed) // 6, memoryview(packed), root
        self._codes, self._numbers = whole[: 4 * size].cast("I"), whole[4 * size :].cast("H")

    def first(self, reads: frozenset[str]) -> int:
        return min((number for number in self._readers(reads) if number < _OWN), default=NEVER)

    def own_readers(self, reads: frozenset[str]) -> set[int]:
        return {number - _OWN for number in self._readers(reads) if number >= _OWN}

    def _readers(self, reads: frozenset[str]) -> Iterator[int]:
        codes, wanted = self._codes, _codes_of(reads, self._root)
        for code in wanted.intersection(codes) if 20 * len(wanted) > len(codes) else wanted:
            at = bisect_left(codes, code)
            while at < len(codes) and codes[at] == code:
                yield self._numbers[at]
                at += 1


class Shard:
    """Its logs count in files: a read stands at the first that depends on it. Whatever reads a
    piece may raise `Missing`."""

    def __init__(self, store: Store, record: ShardRecord, root: str) -> None:
        self.record, self._store, self._root = record, store, root
        self.paths = [local(path, root) for path in split_paths(record.paths)]

    @cached_property
    def other_reads(self) -> _Log:
        return _Log(self._piece(_OTHER_READS), self._root)

    def names_read(self) -> _Log:
        """Large, and seldom needed."""
        return _Log(self._piece(_NAMES_READ), self._root)

    def is_whole(self) -> bool:
        return all(self._store.get(key) is not None for key in self.record.pieces.keys())  # noqa: SIM118

    def seeing(self, path: str) -> int:
        """The files that include it at any depth, as bits."""
        entry = self._entry(_bytes(_SIGHT + stored(path, self._root)))
        return int.from_bytes(_decode_bytes(entry)) if entry else 0

    def meanings(
        self, word: str, sought: Sought, matters: Callable[[Symbols], bool]
    ) -> dict[int, list[Meaning]]:
        """By file, in no order."""
        entry, found = self._entry(word.encode()), defaultdict[int, list[Meaning]](list)
        unwanted = _NOT_FOR[sought.also_kind] | Trait.NO_MEMBER * sought.only_member
        unwanted |= Trait.ACCESS * sought.no_member
        unwanted |= Trait.LISTED_FIELD * (Unspelled.LISTED_FIELD not in sought.unspelled)
        qualified, macro_value = int(Trait.QUALIFIED), int(Trait.MACRO_VALUE)
        containers_in, file, number = self._containers(), -1, -1
        container: Container | None = None
        for packed_symbols, rows in _decode_groups(entry) if entry else ():
            symbols = tuple(map(_symbol, packed_symbols))
            for row in _decode_rows(rows) if matters(symbols) else ():
                if (traits := row.traits) & unwanted:
                    continue
                if row.container != number or row.file != file:
                    file, number = row.file, row.container
                    container = _decode_container(containers_in(file)[number])
                meaning = Meaning(
                    row.offset, symbols, row.certainty, row.role, container, row.form,
                    traits & qualified > 0, traits & macro_value > 0, row.missing_from,
                    row.detail, row.line, row.column,
                )  # fmt: skip
                found[file].append(meaning)
        return found

    def groups(self, files: Collection[int]) -> Iterator[Group]:
        """All that the files with these numbers hold."""
        is_all, sight = len(files) == len(self.paths), _bytes(_SIGHT)
        for bucket in range(_FIRST_BUCKET, self.record.pieces.count):
            for word, entry in _decode_bucket(self._piece(bucket)).items():
                for symbols, packed in () if word.startswith(sight) else _decode_groups(entry):
                    rows = _decode_rows(packed)
                    if rows := rows if is_all else [row for row in rows if row.file in files]:
                        yield word, tuple(map(_symbol, symbols)), rows

    def container_finder(self) -> Callable[[TableRow], Container | None]:
        containers_in = self._containers()
        for page in range(min(_PAGES, len(self.paths))):
            containers_in(page)  # or the finder would raise `Missing`
        return lambda row: _decode_container(containers_in(row.file)[row.container])

    def _containers(self) -> Callable[[int], list[Raw]]:
        """Those of a file, still encoded: a search needs few of them."""

        @cache
        def page(number: int) -> list[Raw]:
            return _decode_list(self._piece(_FIRST_PAGE + number))

        @cache
        def of_file(file: int) -> list[Raw]:
            place, number = divmod(file, _PAGES)
            return _decode_list(page(number)[place])

        return of_file

    def _entry(self, key: bytes) -> Raw | None:
        bucket = crc32(key) % (self.record.pieces.count - _FIRST_BUCKET)
        return _decode_bucket(self._piece(_FIRST_BUCKET + bucket)).get(key)

    def _piece(self, number: int) -> bytes:
        return decompress(self._store.require(self.record.pieces.key(number)))
