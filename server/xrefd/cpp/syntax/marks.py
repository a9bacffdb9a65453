"""What a file's text tells with no parse: its macros' bodies, and the keys among its exports that
lead to uses which spell no name."""

import re
from functools import lru_cache

from xrefd.model.facts import Key

_DEFINE = re.compile(rb"#[ \t]*+define[ \t]++(\w++)((?:[^\n\\]++|\\\n?)*+)")
_PASTE = re.compile(rb"##")
_WORD_BEFORE = re.compile(rb"(\w++)[ \t]*+\Z")
_WORD_AFTER = re.compile(rb"[ \t]*+(\w++)")
_STRUCTURED_BINDING = re.compile(rb"auto(?:\s++const)?[\s&]*+\[\s*+\w")
_LONGEST_WORD = 80


def marks_of(text: bytes) -> set[str]:
    """A few too many: comments count, and a parameter may be taken for a word."""
    keys = {Key.BINDS_PARTS} if _STRUCTURED_BINDING.search(text) else set()
    for paste in _PASTE.finditer(text):
        start, end = paste.span()
        if before := _WORD_BEFORE.search(text, max(start - _LONGEST_WORD, 0), start):
            keys.add(f"{Key.PASTES}{before[1].decode()}#")
        if after := _WORD_AFTER.match(text, end):
            keys.add(f"{Key.PASTES}#{after[1].decode()}")
    return keys


@lru_cache(maxsize=64)
def macro_bodies(text: bytes) -> dict[bytes, bytes]:
    bodies: dict[bytes, bytes] = {}
    for name, body in _DEFINE.findall(text):
        bodies[name] = bodies.get(name, b"") + b"\n" + body
    return bodies
