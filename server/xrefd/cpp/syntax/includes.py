"""A file's includes, without a parse."""

import re
from collections.abc import Iterator

from xrefd.model.facts import Include

MODULE_SUFFIX = ".module.cppm"  # `import a.b;` includes `a.b.module.cppm`, whichever file that is
_MODULE_LINES = [re.compile(word + rb" +([\w.:]+) *;") for word in (b"module", b"import")]

_INCLUDE = re.compile(
    rb'#[ \t]*(?:include(?:_next)?|import)[ \t]*(?:(["<])(?=[^">\n]+[">])|(?<=[ \t])(?=[A-Z_]{2}))'
    rb'((?(1)[^">\n]+|\w+))'
)


def scan_includes(text: bytes) -> list[Include]:
    """Those in every arm of an `#if`. One at the start of a line in a block comment counts too.
    Where a macro gives the header, its name stands for the spelling, and leads to no file."""
    includes = [
        Include(found[2].decode(), found.start(2), found[1] == b"<")
        for found in _INCLUDE.finditer(text)
        if not _line_before(text, found.start())
    ]
    return includes + list(_modules(text))


def _line_before(text: bytes, offset: int) -> bytes:
    return text[text.rfind(b"\n", 0, offset) + 1 : offset].strip()


def _modules(text: bytes) -> Iterator[Include]:
    """The one that the file itself provides is `angled`."""
    own = ""
    for pattern in _MODULE_LINES:
        for found in pattern.finditer(text):
            before, name = _line_before(text, found.start()), found[1].decode()
            if before not in (b"", b"export") or name.partition(".")[0] in ("std", ":private"):
                continue
            provides = pattern is _MODULE_LINES[0] and (bool(before) or ":" in name)
            own = name.partition(":")[0] if pattern is _MODULE_LINES[0] else own
            name = own + name if name.startswith(":") else name
            yield Include(name.replace(":", "-") + MODULE_SUFFIX, found.start(1), provides)
