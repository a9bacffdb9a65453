"""What a listing shows, whatever its format."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct

from xrefd.features.groups import Row
from xrefd.features.search.hits import Hit
from xrefd.model.spellings import Face
from xrefd.model.symbols import Occurrence, Symbol
from xrefd.semantics import Related
from xrefd.text import counted


class Result(Struct):
    """The answer for one symbol, or for one query."""

    title: str
    noun: str  # what a row is
    symbol: Symbol | None
    rows: list[Occurrence]  # by path, then by offset
    undecided: list[Occurrence] = []
    related: list[Related] = []
    notes: list[str] = []
    lacks_library_uses: bool = False
    addresses_left_out: int = 0  # by asking for writes alone
    bare_files: list[str] = []  # they match a query, but none of their lines does
    faces: list[Face] = []
    is_guess: bool = False  # that the typed text means this symbol


class Line(NamedTuple):
    """The rows of one line."""

    number: int  # from 0
    rows: list[Row]


def by_line(rows: Iterable[Row]) -> Iterator[Line]:
    return (Line(line, list(same)) for line, same in groupby(rows, key=lambda row: row.line))


def role_of(occurrence: Occurrence) -> str | None:
    is_text = isinstance(occurrence, Hit) and not occurrence.is_code
    return None if is_text else occurrence.role.label


def left_out_line(result: Result) -> str:
    uses = counted(result.addresses_left_out, "more use")
    return f"{uses} may change it elsewhere, through a reference or a pointer: add --role address"
