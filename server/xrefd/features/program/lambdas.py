"""Whether a place is in the body of a lambda, which facts do not tell from a block."""

import re
from functools import lru_cache

from xrefd.cpp.syntax.draft import PARENS
from xrefd.cpp.syntax.lexer import code_of

_HEAD = re.compile(
    rb"(?:[=(,{?:]|\breturn)\s*+\[(?!\[)[^\[\];{}]*+\]\s*+(?:<[^;{}()]*+)?(?:%b)?[\w\s:<>*&-]*+\{"
    % PARENS
)
_BRACE = re.compile(rb"[{}]")


def is_in_lambda(text: bytes, offset: int) -> bool:
    return any(start <= offset < end for start, end in _bodies(text))


@lru_cache(maxsize=8)
def _bodies(text: bytes) -> list[tuple[int, int]]:
    """The outermost."""
    code, spans, at = code_of(text), [], 0
    while head := _HEAD.search(code, at):
        depth, at = 1, len(code)
        for brace in _BRACE.finditer(code, head.end()):
            if not (depth := depth + (1 if brace[0] == b"{" else -1)):
                at = brace.end()
                break
        spans.append((head.end(), at))
    return spans
