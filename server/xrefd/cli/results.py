"""What a listing shows, whatever its format."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct

from xrefd.cli.terminal import counted
from xrefd.features.groups import Row
from xrefd.features.search.hits import Hit
from xrefd.model.spellings import Face
from xrefd.model.symbols import FUNCTION_KINDS, Certainty, Container, Occurrence, Symbol
from xrefd.semantics import Related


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


def title_of(symbol: Symbol) -> str:
    return f"{symbol.kind.label} {symbol.qualified_name}{symbol.signature}"


def name_of(container: Container) -> str:
    if container.kind in FUNCTION_KINDS:
        is_macro_call = container.name.endswith(")") and not container.name.startswith("operator")
        return container.qualified_name + ("" if is_macro_call else "()")
    return f"{container.kind.label} {container.qualified_name}"


def by_line(rows: Iterable[Row]) -> Iterator[Line]:
    return (Line(line, list(same)) for line, same in groupby(rows, key=lambda row: row.line))


def role_of(occurrence: Occurrence) -> str | None:
    is_text = isinstance(occurrence, Hit) and not occurrence.is_code
    return None if is_text else occurrence.role.label


def certainty_of(occurrence: Occurrence) -> str | None:
    """A search binds nothing, so it claims nothing."""
    return None if isinstance(occurrence, Hit) else occurrence.certainty.label


def labels_of(occurrences: Iterable[Occurrence], *, explains: bool = False) -> str:
    """What sets rows apart from plain bound uses, as in `[likely, via macro BB_END]`.
    Formats that programs read keep a plain row free of labels, and so do not explain."""
    labels = []
    for occurrence in occurrences:
        if occurrence.certainty is not Certainty.BOUND and (label := certainty_of(occurrence)):
            labels.append(label)
        if occurrence.via_macro:
            labels.append(f"via macro {occurrence.via_macro}")
        if occurrence.via_base:
            labels.append(f"via base {occurrence.via_base}")
        if occurrence.via_instance:
            labels.append(f"in {occurrence.via_instance}")
        if occurrence.is_implicit:
            labels.append("implicit")
        if occurrence.how and explains:
            labels.append(occurrence.how)
    return f"[{', '.join(dict.fromkeys(labels))}]" if labels else ""


def left_out_line(result: Result) -> str:
    uses = counted(result.addresses_left_out, "more use")
    return f"{uses} may change it elsewhere, through a reference or a pointer: add --role address"
