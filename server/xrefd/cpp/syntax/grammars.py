"""The two tree-sitter grammars."""

import re
import threading
import time
from collections.abc import Iterator
from functools import cache

from tree_sitter import Language, Node, Parser, Range

_LONG_BLANK = re.compile(b" " * 64 + rb" *+\s*+")
_MOST_RANGES = 400  # the lexer searches them from the first whenever it steps back
# Recovery from errors can take quadratic time. Sound code takes a twentieth of this.
_SECONDS, _SECONDS_A_BYTE = 1.0, 8e-6
_CHUNK = 2048


class TooSlow(Exception):
    """The parser was stopped."""


class Grammar:
    def __init__(self, is_c: bool) -> None:
        self.is_c = is_c
        if is_c:
            import tree_sitter_c

            self.language = Language(tree_sitter_c.language())
        else:
            import tree_sitter_cpp

            self.language = Language(tree_sitter_cpp.language())
        self._parsers = threading.local()

    def parse(self, text: bytes | bytearray) -> Node:
        parser: Parser | None = getattr(self._parsers, "parser", None)
        if parser is None:
            parser = self._parsers.parser = Parser(self.language)
        text = bytes(text)
        parser.included_ranges = _without_blanks(text)
        if len(text) <= _CHUNK:
            return parser.parse(text).root_node
        deadline = time.thread_time() + _SECONDS + _SECONDS_A_BYTE * len(text)
        is_late = False

        def read(offset: int, _: object) -> bytes:
            nonlocal is_late
            is_late = is_late or time.thread_time() > deadline
            return b"" if is_late else text[offset : offset + _CHUNK]

        root = parser.parse(read).root_node
        if is_late:
            raise TooSlow
        return root


def _without_blanks(text: bytes) -> list[Range]:
    """The lexer takes half as long over a space as over code, and an outline is mostly spaces."""
    blanks = [found.span() for found in _LONG_BLANK.finditer(text)]
    if len(blanks) > _MOST_RANGES:
        blanks = sorted(sorted(blanks, key=lambda span: span[0] - span[1])[:_MOST_RANGES])
    ranges, start = [], 0
    for blank_start, blank_end in [*blanks, (len(text) - 1, 0)] if blanks else ():
        ranges.append(Range((0, start), (0, blank_start + 1), start, blank_start + 1))
        start = blank_end - 1
    return ranges


@cache
def grammar_for(is_c: bool) -> Grammar:
    return Grammar(is_c)


def errors_in(root: Node) -> Iterator[Node]:
    """The outermost error nodes and the missing tokens, in order."""
    pending = [root]
    while pending:
        node = pending.pop()
        faulty = [] if node.is_error else [child for child in node.children if child.has_error]
        if faulty:
            pending.extend(reversed(faulty))
        elif node.has_error:
            yield node
