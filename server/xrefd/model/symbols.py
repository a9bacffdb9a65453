"""Symbols and their occurrences, in every language.

A path is absolute. An offset counts bytes of the file's clean text (see `xrefd.text`).
"""

import re
from enum import IntEnum

from msgspec import Struct

_ARGUMENTS = re.compile(r"<[^<>]*>")
_OPERATOR = re.compile(r"\boperator\b")


class _Labelled(IntEnum):
    @property
    def label(self) -> str:
        """The word that users see."""
        return self.name.lower().replace("_", "-")


class Kind(_Labelled):
    LOCAL = 0
    PARAMETER = 1
    MEMBER = 2
    GLOBAL = 3
    ENUMERATOR = 4
    FUNCTION = 5
    METHOD = 6
    CONSTRUCTOR = 7
    CLASS = 8
    STRUCT = 9
    UNION = 10
    ENUM = 11
    ALIAS = 12
    TEMPLATE_PARAMETER = 13
    NAMESPACE = 14
    MACRO = 15
    MACRO_PARAMETER = 16
    LABEL = 17
    USING = 18
    RECORD = 19  # a TableGen def, a machine description's pattern, an option
    MULTICLASS = 20
    UNKNOWN = 21  # used here, but declared outside the tree or by the build


RECORD_KINDS = frozenset({Kind.CLASS, Kind.STRUCT, Kind.UNION})
TAG_KINDS = RECORD_KINDS | {Kind.ENUM}
TYPE_KINDS = TAG_KINDS | {Kind.ALIAS, Kind.TEMPLATE_PARAMETER}
FUNCTION_KINDS = frozenset({Kind.FUNCTION, Kind.METHOD, Kind.CONSTRUCTOR})
LOCAL_KINDS = frozenset(
    {Kind.LOCAL, Kind.PARAMETER, Kind.TEMPLATE_PARAMETER, Kind.MACRO_PARAMETER, Kind.LABEL}
)
VARIABLE_KINDS = frozenset({Kind.LOCAL, Kind.PARAMETER, Kind.MEMBER, Kind.GLOBAL})
HOLDER_KINDS = frozenset({Kind.GLOBAL, Kind.MEMBER})  # variables that may hold a function


class Role(_Labelled):
    DECLARATION = 0
    DEFINITION = 1
    READ = 2
    WRITE = 3
    CALL = 4
    ADDRESS = 5


DECLARING_ROLES = (Role.DECLARATION, Role.DEFINITION)


class Certainty(_Labelled):
    BOUND = 0  # lookup reached this declaration
    LIKELY = 1  # inference stopped, and no other visible declaration fits
    UNDECIDED = 2  # the same name: cannot tell


class Place(Struct, frozen=True, order=True, gc=False):
    path: str
    offset: int
    length: int


class Symbol(Struct, frozen=True, gc=False, cache_hash=True):
    """Two symbols are the same when their ids are. An id can be stored: it holds no offset and no
    absolute path, and only the code that made it may take it apart."""

    id: str
    name: str
    qualified_name: str
    kind: Kind
    # Where it is declared. A generated name has a chain: its entry, then what expanded that.
    # Empty when the declaration is not in the tree.
    origins: tuple[Place, ...] = ()
    signature: str = ""  # as written, without names: "(const Twine &, bool) const"

    @property
    def scope(self) -> str:
        return self.qualified_name.removesuffix(self.name).removesuffix("::")


def word_of(name: str) -> str:
    """The word by which a name is found in text."""
    if name.startswith("operator") and not name.isidentifier():
        return "operator"
    return name.removeprefix("~").partition("(")[0].strip()


def scope_of(name: str) -> str:
    """Of a name as it is typed."""
    return _OPERATOR.split(name, maxsplit=1)[0].rpartition("::")[0]


def without_arguments(name: str) -> str:
    """`SmallVector<int, 4>::push_back` is declared as `SmallVector::push_back`."""
    scope = scope_of(name)
    rest, count = name[len(scope) :], 1
    while count:
        scope, count = _ARGUMENTS.subn("", scope)
    return scope + rest


def is_conversion(name: str) -> bool:
    """As `operator bool` is."""
    is_worded = name.startswith("operator ")
    return is_worded and name[9:].removesuffix("[]") not in ("new", "delete", "co_await")


class Container(Struct, frozen=True, gc=False):
    """What an occurrence is grouped under: a function, else a class, macro, record or pattern."""

    name: str
    qualified_name: str
    kind: Kind
    offset: int  # of its name, in the occurrence's file


class Occurrence(Struct, gc=False):
    path: str
    offset: int
    length: int
    role: Role
    certainty: Certainty
    container: Container | None
    via_macro: str | None = None  # set on the call site of a macro whose body holds the use
    via_base: str | None = None  # set on a call of the method that the symbol overrides
    via_instance: str | None = None  # the instantiation that gave a template's use this meaning
    how: str | None = None  # it changes the symbol, hands it out, or comes to use it unspelled
    is_implicit: bool = False  # the text there does not spell the name
    # From 0, if they are known without the file's text and are the same in every encoding.
    line: int = -1
    column: int = -1


class OutlineItem(Struct):
    name: str
    kind: Kind
    offset: int  # of the name
    length: int
    start: int  # of the whole declaration
    end: int
    detail: str = ""
    children: list["OutlineItem"] = []
