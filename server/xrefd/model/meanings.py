"""What one occurrence of a word means: the result of binding, as plain data."""

from collections.abc import Callable, Sequence
from enum import IntFlag, auto
from typing import NamedTuple, TypeAlias

from msgspec import Struct

from xrefd.model.facts import Form
from xrefd.model.symbols import Certainty, Container, Kind, Role, Symbol

DEFAULT_ARGUMENT, BY_DEFAULT = "default argument", "default initialiser"  # values of `how`


class Detail(Struct, frozen=True, array_like=True, gc=False):
    """What few uses have to say beyond their role."""

    how: str = ""  # it changes the object, hands it out, or comes to be used unspelled
    implicit_length: int = 0  # of the text that stands for it, where that is not the name
    via_instance: str = ""  # of the template that it is in
    via_macro: str = ""


class Meaning(Struct, gc=False):
    offset: int
    symbols: tuple[Symbol, ...]  # it is each of them, or if undecided, one of them
    certainty: Certainty
    role: Role
    container: Container | None
    form: Form
    is_qualified: bool = False
    is_macro_value: bool = False  # the macro whose body holds it stands for this very object
    missing_from: str = ""  # the class that has no such member, so that the use is broken
    detail: Detail | None = None
    line: int = -1  # as for an `Occurrence`
    column: int = -1

    @property
    def is_member_access(self) -> bool:
        return self.form in (Form.DOT, Form.ARROW)


class TableRow(Struct, array_like=True, gc=False, omit_defaults=True):
    """A `Meaning` as the reference table keeps it, among others of the same symbols."""

    file: int
    offset: int
    line: int  # -1 where columns depend on the encoding
    column: int
    container: int  # among the file's
    role: Role
    form: Form
    traits: int = 0
    certainty: Certainty = Certainty.BOUND
    missing_from: str = ""
    detail: Detail | None = None


Group: TypeAlias = tuple[bytes, tuple[Symbol, ...], list[TableRow]]  # of one word


class BoundFiles(NamedTuple):
    paths: Sequence[str]  # by the rows' numbers
    groups: list[Group]  # locals aside
    container_of: Callable[[TableRow], Container | None]


class Unspelled(IntFlag):
    """The sorts of use that do not spell their name."""

    CONSTRUCTION = auto()
    CONVERSION = auto()
    OPERATOR = auto()  # `delete` too
    LOOP = auto()
    BOUND_PART = auto()  # in a structured binding
    LISTED_FIELD = auto()  # in an aggregate's initialiser


ALL_SPELLED = Unspelled(0)


def unspelled_word(name: str) -> str:
    """What such uses are kept under."""
    return "." + name


class Sought(NamedTuple):
    """What a search is for, which spares binding the uses that cannot be it."""

    also_kind: Kind | None = None  # a place can name a constructor or a macro too, if that is asked
    only_ids: bool = False  # the symbols need no origins or signatures
    no_local: bool = False
    no_member: bool = False
    only_member: bool = False
    special_name: str = ""  # where the word is only a part of it: `operator<`, `~Foo`
    unspelled: Unspelled = ALL_SPELLED  # if it is for those alone


ANYTHING = Sought()


def undeclared(name: str, owner: str = "") -> Symbol:
    """What stands for a name whose declaration is not in the tree."""
    qualified = f"{owner.removesuffix('::')}::{name}" if owner else name
    return Symbol("?" + qualified, name, qualified, Kind.UNKNOWN)
