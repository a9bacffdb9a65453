"""The text of string literals that stand side by side."""

import re

_LITERAL = rb'"(?:[^"\\\n]++|\\.)*+"'
_PIECE = re.compile(_LITERAL, re.DOTALL)
RUN = re.compile(rb"%b(?:[\s\\]*+%b)*+" % (_LITERAL, _LITERAL), re.DOTALL)
_ESCAPE = re.compile(rb"\\(.)", re.DOTALL)
_ESCAPED = {b"n": b"\n", b"t": b"\t", b"\n": b""}


def text_of_run(run: bytes) -> str:
    joined = b"".join(piece[1:-1] for piece in _PIECE.findall(run))
    return _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], found[1]), joined).decode(
        errors="replace"
    )
