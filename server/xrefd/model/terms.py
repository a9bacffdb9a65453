"""Types and expressions share one small language, since the parser cannot tell them apart."""

from enum import StrEnum
from typing import TypeAlias, assert_never

from msgspec import Struct


class Special(StrEnum):
    UNKNOWN = "?"
    AUTO = "auto"
    THIS = "this"
    GLOBAL = "::"  # the qualifier of `::name`


UNKNOWN, AUTO, THIS, GLOBAL = Special


class _Node(Struct, frozen=True, array_like=True, gc=False):
    pass


class BuiltIn(_Node, frozen=True, tag=0):
    """A type, or a constant such as `3`, `true` or `nullptr`."""

    name: str


class Pointer(_Node, frozen=True, tag=1):
    """Or an array, or the address of its operand."""

    operand: "Term"
    is_array: bool = False


class Reference(_Node, frozen=True, tag=2):
    operand: "Term"
    is_rvalue: bool = False


class Const(_Node, frozen=True, tag=3):
    operand: "Term"


class Unsigned(_Node, frozen=True, tag=4):
    """`unsigned HOST_WIDE_INT`, where a macro gives the width."""

    operand: "Term"


class Function(_Node, frozen=True, tag=5):
    result: "Term"
    parameters: tuple["Term", ...] = ()


class Value(_Node, frozen=True, tag=6):
    """It has its operand's type, and is not the operand itself: a cast, `-x`, `decltype(x)`."""

    operand: "Term"


class Pack(_Node, frozen=True, tag=7):
    """`x...`"""

    operand: "Term"


class Dereference(_Node, frozen=True, tag=8):
    operand: "Term"


class Element(_Node, frozen=True, tag=9):
    """What a `for` takes from a range."""

    operand: "Term"


class Part(_Node, frozen=True, tag=10):
    """A field by its number, in a structured binding."""

    operand: "Term"
    position: int


class Subscript(_Node, frozen=True, tag=11):
    operand: "Term"
    indexes: tuple["Term", ...] = ()


class Call(_Node, frozen=True, tag=12):
    """Of anything but a name, whose use holds its own arguments."""

    operand: "Term"
    arguments: tuple["Term", ...]


class Binary(_Node, frozen=True, tag=13):
    operator: str
    left: "Term"
    right: "Term"


class Either(_Node, frozen=True, tag=14):
    """The arms of `?:`."""

    left: "Term"
    right: "Term"


class Braces(_Node, frozen=True, tag=15):
    items: tuple["Term", ...] = ()


class CastOrCall(_Node, frozen=True, tag=16):
    """The `(T) (x)` of `(T) (x)->field`. Only lookup can tell whether T is a type or a function."""

    name: "Term"
    argument: "Term"


class CastOrField(_Node, frozen=True, tag=17):
    """The whole of `(T) (x)->field`."""

    name: "Term"
    field: "Term"


class Choice(_Node, frozen=True, tag=18):
    """What a function returns, where `if constexpr` decides that."""

    condition: "Term"
    if_true: "Term"
    if_false: "Term"


class Expected(_Node, frozen=True, tag=19):
    """What a call or a braced list wants as one of its arguments."""

    use: int
    position: int


class Passed(_Node, frozen=True, tag=20):
    """What a lambda's `auto` parameter gets. The use is the call that the lambda is given to, or
    the variable that holds it."""

    use: int
    position: int


class Selection(_Node, frozen=True, tag=21):
    """`_Generic`. The type of `default` is `auto`."""

    operand: "Term"
    types: tuple["Term", ...]
    values: tuple["Term", ...]


Compound: TypeAlias = (
    Pointer | Reference | Const | Unsigned | Function | Value | Pack | Dereference | Element | Part
    | Subscript | Call | Binary | Either | Braces | CastOrCall | CastOrField | Choice
    | Expected | Passed | Selection
)  # fmt: skip
# An `int` is the index of one of the file's uses. Most terms are, so it is not wrapped.
Term: TypeAlias = int | Special | BuiltIn | Compound

BOOL, INT, STRING = BuiltIn("bool"), BuiltIn("int"), BuiltIn("string")
ANY_ARGUMENTS = (Pack(UNKNOWN),)


def parts_of(term: Term) -> tuple[Term, ...]:
    """The terms directly inside it, in the order of the text."""
    match term:
        case int() | Special() | BuiltIn() | Expected() | Passed():
            return ()
        case Pointer() | Reference() | Const() | Unsigned() | Value() | Pack():
            return (term.operand,)
        case Dereference() | Element() | Part():
            return (term.operand,)
        case Function(first, rest) | Subscript(first, rest) | Call(first, rest):
            return (first, *rest)
        case Binary(_, left, right) | Either(left, right):
            return (left, right)
        case CastOrCall(name, other) | CastOrField(name, other):
            return (name, other)
        case Choice(condition, if_true, if_false):
            return (condition, if_true, if_false)
        case Selection(operand, types, values):
            return (operand, *types, *values)
        case Braces(items):
            return items
        case _:
            assert_never(term)


def without_const(term: Term) -> Term:
    return term.operand if type(term) is Const else term


def is_deduced(term: Term | None) -> bool:
    """Is it `auto`, perhaps behind pointers and references?"""
    while isinstance(term, (Pointer, Reference, Const)):
        term = term.operand
    return term is AUTO
