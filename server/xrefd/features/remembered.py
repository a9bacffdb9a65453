"""The meanings of one word in each file, packed so that a server can keep a million."""

from msgspec.msgpack import Decoder, encode

from xrefd.cpp.binding.meanings import Meaning
from xrefd.model.symbols import Certainty, Container, Role, Symbol

_BYTES_A_FILE = 120
_BYTES_A_SYMBOL = 600
_Row = tuple[int, int, Certainty, Role, int, int, bool, bool, str]
_decode = Decoder(tuple[int, list[Container | None], list[_Row]]).decode


class Remembered:
    def __init__(self) -> None:
        self._files: dict[str, bytes] = {}
        self._symbols: list[tuple[Symbol, ...]] = []
        self._numbers: dict[tuple[str, ...], int] = {}
        self.doubted: set[str] = set()  # files that may hide more uses
        self.size = 0  # in bytes

    def get(self, path: str) -> tuple[list[Meaning], int] | None:
        """The meanings, and the number of uses that were ruled out unbound."""
        if path not in self._files:
            return None
        skipped, containers, rows = _decode(self._files[path])
        return [
            Meaning(row[0], self._symbols[row[1]], row[2], row[3], containers[row[4]], *row[5:])
            for row in rows
        ], skipped

    def put(self, path: str, meanings: list[Meaning], skipped: int) -> None:
        containers: dict[Container | None, int] = {}
        rows = [
            (
                *(each.offset, self._number_of(each.symbols), each.certainty, each.role),
                containers.setdefault(each.container, len(containers)),
                *(each.form, each.is_qualified, each.is_macro_value, each.missing_from),
            )
            for each in meanings
        ]
        packed = self._files[path] = encode((skipped, list(containers), rows))
        self.size += len(packed) + _BYTES_A_FILE

    def _number_of(self, symbols: tuple[Symbol, ...]) -> int:
        ids = tuple([symbol.id for symbol in symbols])
        if ids not in self._numbers:
            self._numbers[ids] = len(self._symbols)
            self._symbols.append(symbols)
            self.size += _BYTES_A_SYMBOL * len(symbols)
        return self._numbers[ids]
