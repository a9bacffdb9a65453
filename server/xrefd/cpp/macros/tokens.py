"""Preprocessing tokens."""

import re
from collections.abc import Sequence
from typing import Final

from msgspec import Struct

from xrefd.model.symbols import Place
from xrefd.text import IDENTIFIER

# Each of these runs to the end of its line or file when it is not closed, so nothing backtracks.
COMMENT: Final = rb"/\*.*?(?:\*/|\Z)|//(?:[^\\\n]++|\\.)*+"
QUOTED: Final = rb""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
RAW_STRING_TAIL: Final = rb'(?P<fence>[^\s()\\"]{0,16})\(.*?(?:\)(?P=fence)"|\Z)'

_TOKEN = re.compile(
    rb"(?:\s++|\\\n|%b)*+(?:((?:u8|[uUL])?(?:R\"%b|%b))|(%b)|(%b)|\Z)"
    % (
        COMMENT,
        RAW_STRING_TAIL,
        QUOTED,
        IDENTIFIER,
        rb"\.?\d(?:[eEpP][-+]|'\w|[\w.])*+|\.\.\.|<<=|>>=|->\*?|##|::|\+\+|--|&&|\|\||<<|>>"
        rb"|[-+*/%&|^!=<>]=|.",
    ),
    re.DOTALL,
)
_NAME_GROUP: Final = 3
_NAME = re.compile(IDENTIFIER)


class Written:
    """Where a token stands. The lower, the better a place to land on."""

    IN_TEXT: Final = 0  # outside directives
    IN_LIST_MACRO: Final = 1  # the `a` of `#define LIST(X) X(a) X(b)`
    IN_MACRO: Final = 2


class Token(Struct, gc=False):
    text: bytes
    is_name: bool
    path: str
    offset: int
    written: int
    parts: tuple["Token", ...] = ()  # what it was pasted or quoted from; it then has no place
    spent: bool = False  # it named a macro that was being expanded, so it never expands

    @property
    def place(self) -> Place:
        return Place(self.path, self.offset, len(self.text))

    def follows(self, other: "Token") -> bool:
        """Is it written right after the other, with no space between?"""
        return (
            self.offset == other.offset + len(other.text)
            and self.path == other.path
            and not (self.parts or other.parts)
        )


def tokenize(text: bytes, path: str, start: int, end: int, written: int) -> list[Token]:
    return [
        Token(found[group], group == _NAME_GROUP, path, found.start(group), written)
        for found in _TOKEN.finditer(text, start, end)
        if (group := found.lastindex)
    ]


def spell(tokens: Sequence[Token]) -> bytes:
    return b"".join(
        token.text if not index or token.follows(tokens[index - 1]) else b" " + token.text
        for index, token in enumerate(tokens)
    )


def paste(left: Token, right: Token) -> Token:
    text = left.text + right.text
    parts = (left.parts or (left,)) + (right.parts or (right,))
    return Token(
        text, _NAME.fullmatch(text) is not None, left.path, left.offset, left.written, parts
    )


def quote(operator: Token, tokens: Sequence[Token]) -> Token:
    text = spell(tokens).replace(b"\\", b"\\\\").replace(b'"', b'\\"')
    parts = (tokens[0].parts or (tokens[0],)) if tokens else (operator,)
    return Token(b'"%b"' % text, False, operator.path, operator.offset, operator.written, parts)
