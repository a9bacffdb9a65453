"""A stretch of code while it is being rewritten for the parser."""

import re
from enum import Enum, auto
from typing import NamedTuple

_WINDOW = 200
_NESTING = 12  # of parentheses in a macro call; a deeper one is left to the parser
PARENS = rb"\((?:[^()]++|" * _NESTING + rb"\([^()]*+\)" + rb")*+\)" * _NESTING
MACRO_NAME = rb"(?:_*+[A-Z][A-Z0-9_]{2,}+|__\w++|_[A-Z]\w++)(?![\w$])"
_MACRO_NAME = re.compile(MACRO_NAME)


def looks_like_macro(name: bytes) -> bool:
    return _MACRO_NAME.fullmatch(name) is not None


class Cut(Enum):
    """What was taken out of the parser's sight, which says how to read it."""

    TOKENS = auto()  # not C++, or not C++ in this place
    MACRO = auto()  # a macro's name, perhaps with arguments
    SITE = auto()  # the same, standing among declarations
    ARGUMENTS = auto()  # what is between a call's parentheses
    OF_TYPE = auto()  # the parentheses of a macro that stands for a type
    ALONE = auto()  # a declaration that does not parse, and would derail its neighbours
    BRACES = auto()  # a body or an initialiser: its braces stay, and it is parsed by itself


class Island(NamedTuple):
    start: int
    end: int
    cut: Cut


class Draft:
    """Offsets count from the start of `text`; adding `base` gives the offset in the file."""

    def __init__(self, text: bytes, base: int) -> None:
        self.text = bytearray(text)
        self.base = base
        self.islands: list[Island] = []
        self._last_before = 0, -1

    def put(self, start: int, end: int, replacement: bytes = b"") -> None:
        self.text[start:end] = replacement.ljust(end - start)
        if start < self._last_before[0]:
            self._last_before = 0, -1

    def take(self, start: int, end: int, cut: Cut, replacement: bytes = b"") -> None:
        self.islands.append(Island(start + self.base, end + self.base, cut))
        if cut is Cut.BRACES:
            replacement = b"{".ljust(end - start - 1) + b"}"
        self.put(start, end, replacement)

    def before(self, offset: int) -> int:
        """The offset of the last byte before this one that is not a space, or -1."""
        # Each entry of a list is blanked in turn, and must not be walked again for the next.
        floor, found = self._last_before if self._last_before[0] <= offset else (0, -1)
        for end in range(offset, floor, -_WINDOW):
            start = max(floor, end - _WINDOW)
            if kept := len(self.text[start:end].rstrip()):
                found = start + kept - 1
                break
        self._last_before = offset, found
        return found


def indentation(text: bytes | bytearray, offset: int) -> int:
    """That of the line that holds the offset."""
    line = text[text.rfind(b"\n", 0, offset) + 1 : offset + 1].expandtabs()
    return len(line) - len(line.lstrip())
