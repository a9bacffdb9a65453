"""A file's includes, without a parse."""

import re

from xrefd.model.facts import Include

_INCLUDE = re.compile(
    rb'#[ \t]*(?:include(?:_next)?|import)[ \t]*(?:(["<])(?=[^">\n]+[">])|(?<=[ \t])(?=[A-Z_]{2}))'
    rb'((?(1)[^">\n]+|\w+))'
)


def scan_includes(text: bytes) -> list[Include]:
    """Those in every arm of an `#if`. One at the start of a line in a block comment counts too.
    Where a macro gives the header, its name stands for the spelling, and leads to no file."""
    return [
        Include(found[2].decode(), found.start(2), found[1] == b"<")
        for found in _INCLUDE.finditer(text)
        if not text[text.rfind(b"\n", 0, found.start()) + 1 : found.start()].strip()
    ]
