"""What a language says of its files, before any of its code is loaded."""

from typing import NamedTuple


class FileKind(NamedTuple):
    suffix: str
    search_types: tuple[str, ...]  # its name after `type:`, then other names for it
    highlighting: str  # the tag of a block of code in Markdown
    prose: bytes = b""  # a pattern for its comments and strings, unless they are C's
    is_shared: bool = False  # files of another kind have this suffix too
