"""TableGen's regular expressions are POSIX's extended ones, which Python reads differently."""

import re
from functools import lru_cache
from math import prod
from typing import TYPE_CHECKING

from xrefd.tablegen.expansion.limits import TooDeep, Unknown

if TYPE_CHECKING:
    import regex

_SECONDS_A_MATCH = 1.0
MOST_REPEATS = 100_000  # the compiler writes out each `{n}`
_PIECE = re.compile(
    r"\\(?P<escaped>[^1-9])|(?P<bracket>\[\^?+\]?+(?:\[:\w+:\]|[^\]])*+\])|(?P<end>\$)", re.DOTALL
)
_COUNT = re.compile(r"\{(\d+)")


def occurs(pattern: str, text: str) -> bool:
    try:
        return _compiled(pattern).search(text, timeout=_SECONDS_A_MATCH) is not None
    except TimeoutError:
        raise TooDeep(f"a regular expression takes more than {_SECONDS_A_MATCH:g} s") from None


def repeats_of(pattern: str) -> int:
    return prod(max(1, int(count[:9])) for count in _COUNT.findall(pattern))


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> "regex.Pattern[str]":
    import regex

    if repeats_of(pattern) > MOST_REPEATS:
        raise TooDeep(f"a regular expression repeats more than {MOST_REPEATS:,} times")
    try:
        return regex.compile(_PIECE.sub(_in_python, pattern), regex.DOTALL)
    except regex.error:
        raise Unknown("a regular expression is malformed") from None


def _in_python(piece: re.Match[str]) -> str:
    """A backslash makes no class such as `\\d`, and is itself between brackets."""
    if piece["escaped"]:
        return re.escape(piece["escaped"])
    return piece[0].replace("\\", "\\\\") if piece["bracket"] else r"\Z"
