"""The value of an `#if` expression, once its macros are expanded."""

import operator
import re
from collections.abc import Callable, Sequence

_MAX_NESTING = 64
_WORD = 1 << 64
_INTEGER = re.compile(
    rb"(0[xX][\da-fA-F]{1,32}|0[bB][01]{1,64}|0[0-7]{0,32}|[1-9]\d{0,32})[uUlLzZ]*"
)


def _divide(left: int, right: int) -> int:
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1) if right else 0


_BINARY: dict[bytes, tuple[int, Callable[[int, int], int]]] = {
    b"||": (1, lambda left, right: bool(left or right)),
    b"&&": (2, lambda left, right: bool(left and right)),
    b"|": (3, operator.or_),
    b"^": (4, operator.xor),
    b"&": (5, operator.and_),
    b"==": (6, operator.eq),
    b"!=": (6, operator.ne),
    b"<": (7, operator.lt),
    b">": (7, operator.gt),
    b"<=": (7, operator.le),
    b">=": (7, operator.ge),
    b"<<": (8, lambda left, right: left << right % 64),
    b">>": (8, lambda left, right: left >> right % 64),
    b"+": (9, operator.add),
    b"-": (9, operator.sub),
    b"*": (10, operator.mul),
    b"/": (10, _divide),
    b"%": (10, lambda left, right: left - right * _divide(left, right)),
}
_UNARY: dict[bytes, Callable[[int], int]] = {
    b"!": operator.not_,
    b"~": operator.invert,
    b"-": operator.neg,
    b"+": operator.pos,
}
_TIGHTEST = 11


class _Malformed(Exception):
    pass


def evaluate(words: Sequence[bytes]) -> int | None:
    """None unless the words are an expression of integers alone."""
    rest = list(reversed(words))
    try:
        value = _expression(rest, 0, 0)
    except _Malformed:
        return None
    return None if rest else value


def _expression(rest: list[bytes], loosest: int, depth: int) -> int:
    value = _operand(rest, depth)
    while rest and rest[-1] in _BINARY and _BINARY[rest[-1]][0] >= loosest:
        precedence, apply = _BINARY[rest.pop()]
        value = apply(value, _expression(rest, precedence + 1, depth + 1))
        value = (value + _WORD // 2) % _WORD - _WORD // 2
    if not loosest and rest and rest[-1] == b"?":
        rest.pop()
        if_true = _expression(rest, 0, depth + 1)
        _expect(rest, b":")
        if_false = _expression(rest, 0, depth + 1)
        return if_true if value else if_false
    return value


def _operand(rest: list[bytes], depth: int) -> int:
    if not rest or depth > _MAX_NESTING:
        raise _Malformed
    word = rest.pop()
    if word in _UNARY:
        return int(_UNARY[word](_expression(rest, _TIGHTEST, depth + 1)))
    if word == b"(":
        value = _expression(rest, 0, depth + 1)
        _expect(rest, b")")
        return value
    if len(word) == 3 and word[0] == word[2] == ord("'"):
        return word[1]
    number = _INTEGER.fullmatch(word.replace(b"'", b""))
    if not number:
        raise _Malformed
    digits = number[1]
    return int(digits, 8 if digits.isdigit() and digits.startswith(b"0") else 0)


def _expect(rest: list[bytes], word: bytes) -> None:
    if not rest or rest.pop() != word:
        raise _Malformed
