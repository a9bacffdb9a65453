"""Pair the brackets of code that may be broken."""

import re
from typing import NamedTuple

_BRACKET = re.compile(rb"[][(){}]|\n[ \t]*#[ \t]*(?:if|el|endif)")
_OPENER_OF = {b")": b"(", b"]": b"[", b"}": b"{"}


class _Open(NamedTuple):
    """A stack that costs nothing to keep a copy of."""

    bracket: bytes
    offset: int
    outer: "_Open | None"


def bracket_pairs(code: bytes) -> list[tuple[int, int]]:
    """The offsets of each bracket and its partner. Each arm of an `#if` starts from the same
    open brackets, since each may open its own copy of one."""
    pairs: dict[int, int] = {}
    innermost: _Open | None = None
    at_ifs: list[_Open | None] = []
    for found in _BRACKET.finditer(code):
        token = found[0]
        if token in _OPENER_OF:
            while token == b"}" and innermost and innermost.bracket != b"{":
                innermost = innermost.outer
            if innermost and innermost.bracket == _OPENER_OF[token]:
                pairs[innermost.offset], innermost = found.start(), innermost.outer
        elif len(token) == 1:
            innermost = _Open(token, found.start(), innermost)
        elif token.endswith(b"endif"):
            del at_ifs[-1:]
        elif token.endswith(b"if"):
            at_ifs.append(innermost)
        elif at_ifs:
            innermost = at_ifs[-1]
    return sorted(pairs.items())
