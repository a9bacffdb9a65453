"""Occurrences as users see them: by file, then by enclosing function, with their lines."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from msgspec import Struct

from xrefd.model.sources import Sources
from xrefd.model.symbols import Container, Occurrence
from xrefd.text import Encoding, positions, width


class Row(Struct, gc=False):
    occurrence: Occurrence
    line: int  # lines and columns count from 0
    column: int
    end_column: int


class Group(Struct):
    container: Container | None  # None at the top level of the file
    rows: list[Row]


class FileGroups(Struct):
    path: str
    groups: list[Group]  # in the order of their first rows


def grouped(
    sources: Sources, occurrences: Iterable[Occurrence], encoding: Encoding
) -> Iterator[FileGroups]:
    """The occurrences must be sorted by path, then by offset."""
    for path, in_file in groupby(occurrences, key=lambda occurrence: occurrence.path):
        listed, text, is_narrow = list(in_file), b"", True
        starts = [(o.line, o.column) for o in listed]
        if min(starts)[0] < 0:
            text = sources.text(path)
            is_narrow = encoding == "utf-8" or text.isascii()
            starts = positions(text, [o.offset for o in listed], "utf-8" if is_narrow else encoding)
        groups: dict[Container | None, Group] = {}
        for occurrence, (line, column) in zip(listed, starts, strict=True):
            length = occurrence.length
            if not is_narrow:
                length = width(text[occurrence.offset : occurrence.offset + length], encoding)
            group = groups.get(occurrence.container)
            if group is None:
                group = groups[occurrence.container] = Group(occurrence.container, [])
            group.rows.append(Row(occurrence, line, column, column + length))
        yield FileGroups(path, list(groups.values()))


def line_text(text: bytes, offset: int) -> str:
    """The line that holds the offset, as written."""
    end = text.find(b"\n", offset)
    line = text[text.rfind(b"\n", 0, offset) + 1 : end if end >= 0 else None]
    return line.decode(errors="replace")
