"""One line in the syntax of `.gitignore`."""

import re
from typing import NamedTuple

_UP_TO_TRAILING_SPACES = re.compile(rb"((?: *(?:\\.|[^\\ ]))*+) *", re.DOTALL)
_RUN_OF_STARS = re.compile(rb"(?<![^/])\*{3,}(?![^/])")


class Glob(NamedTuple):
    regex: bytes  # for a whole name or path, with a slash after a folder's
    is_negated: bool
    on_name: bool  # it has no slash, so the entry's own name decides


def read_glob(line: bytes) -> Glob | None:
    """None for a comment or an empty line. Raises `ValueError` if it is malformed."""
    if line.startswith(b"#") or not (line := line.removesuffix(b"\r")):
        return None
    from dulwich.wildmatch import MalformedPattern, translate

    if not (trimmed := _UP_TO_TRAILING_SPACES.fullmatch(line)):
        raise ValueError("it ends in a backslash")
    glob = trimmed[1].removeprefix(b"!")
    ending = b"/" if glob.endswith(b"/") else b"/?"
    glob = glob.removesuffix(b"/")
    try:
        regex = translate(_RUN_OF_STARS.sub(b"**", glob.removeprefix(b"/")))
    except MalformedPattern:
        raise ValueError("a bracket is malformed") from None
    return Glob(regex + b"(?<!/)" + ending, line.startswith(b"!"), b"/" not in glob)
