"""What a file's text tells with no parse: its macros' bodies, and the keys among its exports that
lead to uses which spell no name."""

import re
from functools import lru_cache

from xrefd.model.facts import Key

_DEFINE = re.compile(rb"#[ \t]*+define[ \t]++(\w++)((?:[^\n\\]++|\\\n?)*+)")
_WORD = re.compile(rb"\w++")
_PASTED_FIRST, _PASTED_LAST = re.compile(rb"\b(\w++)\s*+##"), re.compile(rb"##\s*+(\w++)")
_STRUCTURED_BINDING = re.compile(rb"auto(?:\s++const)?[\s&]*+\[\s*+\w")


def marks_of(text: bytes) -> set[str]:
    """A few too many, since comments count."""
    keys = {Key.BINDS_PARTS} if _STRUCTURED_BINDING.search(text) else set()
    for _, body in _DEFINE.findall(text) if b"##" in text else ():
        if b"##" in body:
            parameters = _WORD.findall(body.partition(b")")[0])
            heads = (word for word in _PASTED_FIRST.findall(body) if word not in parameters)
            tails = (word for word in _PASTED_LAST.findall(body) if word not in parameters)
            keys.update(f"{Key.PASTES}{word.decode()}#" for word in heads)
            keys.update(f"{Key.PASTES}#{word.decode()}" for word in tails)
    return keys


@lru_cache(maxsize=64)
def macro_bodies(text: bytes) -> dict[bytes, bytes]:
    bodies: dict[bytes, bytes] = {}
    for name, body in _DEFINE.findall(text):
        bodies[name] = bodies.get(name, b"") + b"\n" + body
    return bodies
