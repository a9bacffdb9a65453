"""What searches have bound, each result with what it read, so that it outlives most edits."""

from collections.abc import Collection, Iterable
from functools import lru_cache, partial
from typing import NamedTuple

from msgspec.msgpack import Decoder, encode
from msgspec.structs import replace

from xrefd.cpp.binding.reads import Read, Reads
from xrefd.model.facts import Form
from xrefd.model.lru import SizedCache
from xrefd.model.meanings import Detail, Meaning, Sought
from xrefd.model.symbols import Certainty, Container, Role, Symbol
from xrefd.semantics.edits import NEVER, Edit

_BUDGET = 40_000_000  # bytes
_BYTES_A_FILE = 240
_BYTES_A_SYMBOL = 600
_Row = tuple[int, int, Certainty, Role, int, Form, bool, bool, str, Detail | None]
_decode = Decoder(tuple[bool, list[Container | None], list[_Row]]).decode


class InFile(NamedTuple):
    """The uses of one word in one file."""

    meanings: list[Meaning]
    may_hide_more: bool = False  # if the guess at its encoding is wrong


class _Packed(NamedTuple):
    uses: bytes
    own_reads: str  # between line ends
    shared_reads: Reads
    shared_count: int  # it depends on the reads before this one


class _OfWord:
    """Packed, so that a server can keep a million."""

    def __init__(self) -> None:
        self.files: dict[str, _Packed] = {}
        self.cuts: set[str] = set()
        self.size = 0  # in bytes
        self._symbols: list[tuple[Symbol, ...]] = []
        self._numbers: dict[tuple[tuple[str, str, int], ...], int] = {}

    def unpacked(self, packed: bytes) -> InFile:
        may_hide_more, containers, rows = _decode(packed)
        meanings = [
            Meaning(row[0], self._symbols[row[1]], row[2], row[3], containers[row[4]], *row[5:])
            for row in rows
        ]
        return InFile(meanings, may_hide_more)

    def packed(self, found: InFile) -> bytes:
        containers: dict[Container | None, int] = {}
        rows = [
            (
                *(each.offset, self._number_of(each.symbols), each.certainty, each.role),
                containers.setdefault(each.container, len(containers)),
                *(each.form, each.is_qualified, each.is_macro_value, each.missing_from),
                each.detail,
            )
            for each in found.meanings
        ]
        return encode((found.may_hide_more, list(containers), rows))

    def _number_of(self, symbols: tuple[Symbol, ...]) -> int:
        key = tuple([(symbol.id, symbol.qualified_name, symbol.kind) for symbol in symbols])
        if key not in self._numbers:
            self._numbers[key] = len(self._symbols)
            self._symbols.append(tuple(replace(s, origins=(), signature="") for s in symbols))
            self.size += _BYTES_A_SYMBOL * len(symbols)
        return self._numbers[key]


class KeptMeanings:
    """Its symbols have no origins or signatures, which an edit in another file may change."""

    def __init__(self) -> None:
        self._words: SizedCache[_OfWord] = SizedCache(_BUDGET)

    def __bool__(self) -> bool:
        return bool(self._words.values())

    def get(self, word: str, sought: Sought, path: str) -> InFile | None:
        known = self._words.get(_key(word, sought))
        packed = known and known.files.get(path)
        return known.unpacked(packed.uses) if known and packed else None

    def cuts(self, word: str, sought: Sought) -> Collection[str]:
        """The limits that stopped expansions while it was bound."""
        known = self._words.get(_key(word, sought))
        return known.cuts if known else ()

    def put(
        self,
        word: str,
        sought: Sought,
        path: str,
        found: InFile,
        own: Iterable[str],
        shared: Reads,
        cuts: Iterable[str],
    ) -> None:
        known = self._words.get(_key(word, sought)) or _OfWord()
        packed = _Packed(known.packed(found), "\n".join(["", *own, ""]), shared, len(shared))
        known.files[path] = packed
        known.cuts.update(cuts)
        known.size += len(packed.uses) + len(packed.own_reads) + _BYTES_A_FILE
        self._words.put(_key(word, sought), known, known.size)

    def drop_changed_by(self, edit: Edit) -> None:
        by_log: dict[int, tuple[int, int]] = {}
        for known in self._words.values():
            count = len(known.files)
            for path, packed in list(known.files.items()):
                log = packed.shared_reads
                if id(log) not in by_log:
                    first = partial(_first_among, log)
                    by_log[id(log)] = edit.first_changed(first), edit.seen_from(first)
                first_changed, seen_from = by_log[id(log)]
                is_stale = path == edit.path or first_changed < packed.shared_count
                if not is_stale and seen_from < packed.shared_count:
                    is_stale = any(f"\n{name}\n" in packed.own_reads for name in edit.names)
                if is_stale:
                    del known.files[path]
                    known.size -= len(packed.uses) + len(packed.own_reads) + _BYTES_A_FILE
            if known.cuts and len(known.files) < count:  # the edit may have mended a cut
                known.files.clear()
                known.cuts.clear()

    def clear(self) -> None:
        self._words.clear()


def _first_among(log: Reads, reads: frozenset[str]) -> int:
    """The include graph is older than the log, so every header counts as having been in sight."""
    if any(read.startswith(Read.SEEN) for read in reads):
        return -1
    logged = (read for read in reads if read in log and not read.startswith(Read.ANY_HEADER))
    return min(map(log.__getitem__, logged), default=NEVER)


@lru_cache(maxsize=16)
def _key(word: str, sought: Sought) -> str:
    return f"{word} {sought!r}"
