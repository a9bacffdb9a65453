"""Writing to a terminal or a pipe. Whatever comes from the tree goes through `inert`."""

import os
import re
import sys
from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

import click

Style: TypeAlias = Literal["title", "path", "group", "number", "match", "label", "faint"]

_STYLES: dict[Style, dict[str, Any]] = {
    "title": {"bold": True},
    "path": {"fg": "magenta"},
    "group": {"fg": "cyan"},
    "number": {"fg": "green"},
    "match": {"fg": "red", "bold": True},
    "label": {"fg": "yellow"},
    "faint": {"dim": True},
}
# Control codes but the tab, those that reorder text, and the same as stray bytes of a file's name.
_ACTIVE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\udc80-\udc9f]")


def inert(text: str) -> str:
    """The text with each character that a terminal would obey spelled out, as in `\\x1b`."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text)


class Paint:
    """Makes text inert, and colours it if colour is wanted."""

    def __init__(self, when: str = "auto") -> None:
        is_wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        is_on = when == "always" or (when == "auto" and is_wanted and sys.stdout.isatty())
        self._templates = {
            name: click.style("%s", **style) if is_on else "%s" for name, style in _STYLES.items()
        }

    def __call__(self, style: Style, text: str) -> str:
        return self._templates[style] % inert(text) if text else ""


def show(lines: Iterable[str]) -> None:
    """A file's name keeps its bytes, so that a script can open it."""
    sys.stdout.flush()
    out = sys.stdout.buffer
    out.writelines(f"{line}\n".encode(errors="surrogateescape") for line in lines)
    out.flush()


def warn(message: str) -> None:
    print(f"xrefd: {inert(message)}", file=sys.stderr, flush=True)


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"
