"""What the readers of GCC's languages return.

A file is a list of records, which are cheap to find. A record's contents are read on demand.
"""

from enum import IntEnum, StrEnum

from msgspec import Struct


class Family(StrEnum):
    """Names of different families never clash."""

    PATTERN = "pattern"
    PREDICATE = "predicate"
    CONSTRAINT = "constraint"
    ATTRIBUTE = "attribute"
    ATTRIBUTE_VALUE = "attribute-value"  # named `attribute::value`
    CONSTANT = "constant"
    ENUM = "enum"
    ITERATOR = "iterator"
    ITERATOR_ATTRIBUTE = "iterator-attribute"
    SUBST = "subst"
    UNIT = "unit"  # a CPU unit or a reservation of some
    AUTOMATON = "automaton"
    INSN_RESERVATION = "insn-reservation"
    OPTION = "option"
    VARIABLE = "variable"
    MASK = "mask"
    OPTION_ENUM = "option-enum"
    LANGUAGE = "language"
    MODE = "mode"
    MATCH = "match"
    OPERATORS = "operators"
    MESSAGE = "message"  # a format string in C++
    BUILT = "built"  # any other name that a generator writes


class Record(Struct, frozen=True, array_like=True, gc=False):
    """A top-level form, or a paragraph of an option file."""

    keyword: str
    name: str  # as written; empty if it has none
    offset: int  # of the name, or else of the keyword
    start: int
    limit: int  # it ends here or before


class Word(Struct, frozen=True, gc=False):
    text: str
    offset: int

    @property
    def length(self) -> int:
        return len(self.text.encode())


class Mention(Struct, frozen=True, gc=False):
    """A place that refers to a name, if one is defined.

    A CONSTRAINT mention is a run of constraints, and a PATTERN mention is a C++ word that holds
    placeholders: only the target's definitions can take those apart.
    """

    family: Family
    name: str
    offset: int
    length: int


class Shape(IntEnum):
    EXPRESSION = 0
    STATEMENTS = 1
    TYPE = 2
    PREDICATE = 3  # a name, which is a C++ function unless the machine description defines it


class Code(Struct, frozen=True, array_like=True, gc=False):
    """A span of C++."""

    shape: Shape
    start: int
    end: int
    declared: str = ""  # C++ that declares what the enclosing forms bring into scope


class Contents:
    def __init__(self) -> None:
        self.mentions: list[Mention] = []
        self.code: list[Code] = []

    def mention(self, family: Family, word: Word, owner: str = "") -> None:
        name = f"{owner}::{word.text}" if owner else word.text
        self.mentions.append(Mention(family, name, word.offset, word.length))


def word_at(text: bytes, start: int, end: int) -> Word:
    return Word(text[start:end].decode(errors="replace"), start)
