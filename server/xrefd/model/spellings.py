"""Targets as engineers type them: a flag, a message, a dotted name. And a thing's other faces."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct

from xrefd.model.symbols import Place, Symbol

# How a dotted name is written in IR: `@llvm.ctpop.i32(`, `"comb.mux"`, `!hw.array<4xi8>`.
_DOTTED = re.compile(r"@?\"?([!#]?[A-Za-z_][\w$]*+(?:\.[\w$-]++)++)\"?(?:[<(].*)?", re.DOTALL)
_FLAG = re.compile(r"--?[\w#]\S*(?:\s+\S+){0,2}")


class Target(Struct, frozen=True):
    """A symbol that typed text leads to."""

    symbol: Symbol
    note: str = ""  # how, where that is not plain
    is_guess: bool = False


class Found(NamedTuple):
    targets: list[Target]
    near: Sequence[str] = ()  # only where there are no targets


class Face(Struct, frozen=True):
    """Another name or place of the same thing. It is not a reference."""

    relation: str
    name: str
    place: Place


class Message(Struct, frozen=True):
    """What a compiler printed, taken apart."""

    text: str
    severity: str = ""
    flags: tuple[str, ...] = ()  # of its tail, each as the flag that turns it on


class Typed(Struct, frozen=True):
    """Each way in which the text can be read."""

    text: str
    flags: tuple[str, ...] = ()  # as typed, and then as the profile rewrites it
    dotted: str = ""
    message: Message | None = None


class Speller(Protocol):
    """Knows one language's spellings."""

    def targets(self, typed: Typed, *, is_thorough: bool) -> Sequence[Target]:
        """Unless it is thorough, it may pass over files that do not spell a part of the text."""

    def spellings(self, typed: Typed) -> Iterable[str]:
        """Those of the text's sort, to find near names among."""

    def respelled(self, name: str) -> Sequence[str]:
        """Other spellings of a name that only a build declares."""

    def faces(self, symbol: Symbol) -> Sequence[Face]:
        """Asked of every symbol, so a miss must be cheap."""


def dotted_name(text: str) -> str:
    found = _DOTTED.fullmatch(text)
    return found[1] if found else ""


def is_flag(text: str) -> bool:
    """With its value, which may be a word apart."""
    return _FLAG.fullmatch(text) is not None


def is_spelling(text: str) -> bool:
    """Could it be a flag, a dotted name or a message?"""
    return is_flag(text) or bool(dotted_name(text)) or len(text.split(maxsplit=1)) > 1
