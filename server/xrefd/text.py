"""Words in clean text, and the one mapper between its offsets and positions."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import Literal, TypeAlias

Encoding: TypeAlias = Literal["utf-8", "utf-16", "utf-32"]  # what a column counts

WORD_BYTES = frozenset(
    b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$" + bytes(range(128, 256))
)
IDENTIFIER = rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*"
NAME = re.compile(rb"(?<![\w$\x80-\xff])" + IDENTIFIER)
_ONLY_WORDS = bytes(byte if byte in WORD_BYTES else ord(" ") for byte in range(256))
_SHORT_WORD = 3
_WORD_TAIL = re.compile(rb"[\w$\x80-\xff]*")


def word_offsets(text: bytes, word: bytes, start: int = 0, end: int | None = None) -> Iterator[int]:
    """Where the whole word stands, in comments and strings too."""
    size, length = len(word), len(text)
    if 0 < size < _SHORT_WORD:  # it is inside most longer words, too many to turn down one by one
        edge, last = rb"[\w$\x80-\xff]", length if end is None else end
        whole = re.compile(rb"%b(?<!%b%b)(?!%b)" % (re.escape(word), edge, b"." * size, edge))
        yield from (m.start() for m in whole.finditer(text, start, last + 1) if m.end() <= last)
        return
    at = text.find(word, start, end) if word else -1
    while at >= 0:
        after = at + size
        if (at == 0 or text[at - 1] not in WORD_BYTES) and (
            after == length or text[after] not in WORD_BYTES
        ):
            yield at
        at = text.find(word, after, end)


def name_offsets(text: bytes, word: bytes, start: int = 0, end: int | None = None) -> Iterator[int]:
    """The same; for an empty word, those of every word that could be a name."""
    if word:
        return word_offsets(text, word, start, end)
    last = len(text) if end is None else end
    return (name.start() for name in NAME.finditer(text, start, last + 1) if name.end() <= last)


def words_of(text: bytes) -> set[bytes]:
    return set(text.translate(_ONLY_WORDS).split())


def word_around(text: bytes, offset: int) -> tuple[int, int]:
    """The span of the word that holds or ends at the offset; empty when there is none."""
    start = offset = min(offset, len(text))
    while start and text[start - 1] in WORD_BYTES:
        start -= 1
    tail = _WORD_TAIL.match(text, offset)
    return start, tail.end() if tail else offset


def width(text: bytes, encoding: Encoding) -> int:
    if encoding == "utf-8" or text.isascii():
        return len(text)
    decoded = text.decode(errors="replace")
    return len(decoded) if encoding == "utf-32" else len(decoded.encode("utf-16-le")) // 2


def positions(text: bytes, offsets: list[int], encoding: Encoding) -> list[tuple[int, int]]:
    """The line and column, from 0, of each of the sorted offsets. Cheaper than a `Lines`."""
    found, line, counted = [], 0, 0
    for offset in offsets:
        line += text.count(b"\n", counted, offset)
        counted = offset
        found.append((line, width(text[text.rfind(b"\n", 0, offset) + 1 : offset], encoding)))
    return found


class Lines:
    """Lines and columns count from 0. Only LF ends a line: a form feed does not."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._starts = [0, *accumulate(len(line) + 1 for line in text.split(b"\n"))]

    def __len__(self) -> int:
        return len(self._starts) - 1

    def line(self, number: int) -> bytes:
        return self._text[self._starts[number] : self._starts[number + 1] - 1]

    def position(self, offset: int, encoding: Encoding) -> tuple[int, int]:
        number = min(bisect_right(self._starts, offset), len(self)) - 1
        return number, width(self._text[self._starts[number] : offset], encoding)

    def offset(self, number: int, column: int, encoding: Encoding) -> int:
        """A position past the end of its line or of the file means that end, as in LSP."""
        if number >= len(self):
            return len(self._text)
        line = self.line(number)
        if line.isascii():
            return self._starts[number] + min(column, len(line))
        offset = self._starts[number]
        for character in line.decode(errors="replace"):
            encoded = character.encode()
            column -= width(encoded, encoding)
            if column < 0:
                break
            offset += len(encoded)
        return offset


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
