"""A TableGen file as plain data. Offsets count bytes of its text."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import TypeAlias

from msgspec import Struct


class _Node(Struct, array_like=True, frozen=True, gc=False, tag=True, tag_field="node"):
    pass


class Name(_Node, frozen=True):
    text: str
    offset: int


class Type(_Node, frozen=True):
    text: str  # "int", "bits", "list" and the like, or the name of a class or a deftype
    offset: int
    is_named: bool = False
    element: "Type | None" = None
    width: int = 0

    def __str__(self) -> str:
        if self.element:
            return f"list<{self.element}>"
        return f"bits<{self.width}>" if self.text == "bits" else self.text


class Binary(_Node, frozen=True):
    """A `0b` literal, which has a width."""

    value: int
    width: int


class Text(_Node, frozen=True):
    """A string or a `[{ code }]` block. The span leaves out the delimiters."""

    value: str
    start: int
    end: int
    is_code: bool = False


class ListOf(_Node, frozen=True):
    items: tuple["Expr", ...]
    element: Type | None = None


class BitsOf(_Node, frozen=True):
    items: tuple["Expr", ...]


class Range(_Node, frozen=True):
    first: "Expr"
    last: "Expr"


class DagOf(_Node, frozen=True):
    """The operator comes first in both tuples. A label's offset is after its `$`."""

    items: tuple["Expr", ...]
    labels: tuple[Name | None, ...]


class Instance(_Node, frozen=True):
    """A class or multiclass with its arguments: a parent, or an anonymous record as a value."""

    name: Name
    arguments: tuple["Expr", ...] = ()
    named: tuple[tuple[Name, "Expr"], ...] = ()


class Operation(_Node, frozen=True):
    """A bang operator. Each clause of `!cond` gives two operands."""

    operator: str
    operands: tuple["Expr", ...]
    type: Type | None = None


class Paste(_Node, frozen=True):
    """The parts after the first are read as a record's name is: globals stand for themselves."""

    parts: tuple["Expr", ...]


class Member(_Node, frozen=True):
    base: "Expr"
    name: Name


class Slice(_Node, frozen=True):
    base: "Expr"
    pieces: tuple["Expr", ...]
    of_bits: bool
    is_single: bool  # `a[0]` is an element, but `a[0,]` is a list


class Invalid(_Node, frozen=True):
    """A value that did not parse, or is nested too deeply."""


# None is `?`.
Expr: TypeAlias = (
    int
    | Name
    | Binary
    | Text
    | ListOf
    | BitsOf
    | Range
    | DagOf
    | Instance
    | Operation
    | Paste
    | Member
    | Slice
    | Invalid
    | None
)


class Field(_Node, frozen=True):
    """The declaration of a field or of a template argument."""

    name: Name
    type: Type
    value: Expr = None
    has_keyword: bool = False  # `field`


class Override(_Node, frozen=True):
    """One assignment of a `let`."""

    name: Name
    value: Expr
    bits: tuple[Expr, ...] = ()


class _Statement(_Node, frozen=True):
    start: int
    end: int


class Defvar(_Statement, frozen=True):
    name: Name
    value: Expr


class Check(_Statement, frozen=True):
    """An `assert` or a `dump`."""

    values: tuple[Expr, ...]


BodyItem: TypeAlias = Field | Override | Defvar | Check


class Class(_Statement, frozen=True):
    name: Name
    parameters: tuple[Field, ...]
    parents: tuple[Instance, ...]
    body: tuple[BodyItem, ...]

    @property
    def is_empty(self) -> bool:
        """Such a class may be a forward declaration."""
        return not (self.parameters or self.parents or self.body)


class Multiclass(_Statement, frozen=True):
    name: Name
    parameters: tuple[Field, ...]
    parents: tuple[Instance, ...]
    body: tuple["Statement", ...]


class Def(_Statement, frozen=True):
    """A `def` or a `defm`. If it has no name, the name's span is the keyword's."""

    is_defm: bool
    name: Expr
    name_start: int
    name_end: int
    parents: tuple[Instance, ...]
    body: tuple[BodyItem, ...]


class Defset(_Statement, frozen=True):
    name: Name
    type: Type
    body: tuple["Statement", ...]


class Deftype(_Statement, frozen=True):
    name: Name
    type: Type


class Foreach(_Statement, frozen=True):
    name: Name
    values: Expr
    body: tuple["Statement", ...]


class If(_Statement, frozen=True):
    condition: Expr
    body: tuple["Statement", ...]
    otherwise: tuple["Statement", ...]


class Let(_Statement, frozen=True):
    overrides: tuple[Override, ...]
    body: tuple["Statement", ...]


class Include(_Statement, frozen=True):
    path: Text


Statement: TypeAlias = (
    Class | Multiclass | Def | Defset | Deftype | Defvar | Foreach | If | Let | Include | Check
)


class Document(_Node, frozen=True):
    statements: tuple[Statement, ...]
    errors: tuple[int, ...]  # offsets
    loose: tuple[Name, ...]  # the identifiers in text that did not parse or is nested too deeply
    is_cut: bool  # something is nested too deeply


def as_int64(number: int) -> int:
    """TableGen's integers have 64 bits and a sign."""
    return (number + (1 << 63)) % (1 << 64) - (1 << 63)


def operands(value: Expr) -> tuple[Expr, ...]:
    """The values directly inside a value."""
    match value:
        case DagOf() | ListOf() | BitsOf():
            return value.items
        case Instance():
            return value.arguments + tuple(argument for _, argument in value.named)
        case Operation():
            return value.operands
        case Paste():
            return value.parts
        case Member():
            return (value.base,)
        case Slice():
            return (value.base, *value.pieces)
        case Range():
            return (value.first, value.last)
    return ()


# The operands that are variables, each with the operand that gives its type and whether it runs
# over that. The last operand sees them.
_VARIABLES = {
    "foreach": ((0, 1, True),),
    "filter": ((0, 1, True),),
    "foldl": ((2, 0, False), (3, 1, True)),
}


def variables_of(operation: Operation) -> Iterator[tuple[Name, Expr, bool]]:
    """Each that it declares, the value that gives its type, and whether it runs over that."""
    values = operation.operands
    for position, source, is_element in _VARIABLES.get(operation.operator, ()):
        if max(position, source) < len(values) - 1 and isinstance(name := values[position], Name):
            yield name, values[source], is_element


def own_values(statement: Statement | BodyItem) -> tuple[Expr, ...]:
    """The values directly inside a statement or its record's body. Its parents are not values."""
    match statement:
        case Class() | Multiclass() | Def():
            head = [statement.name] if isinstance(statement, Def) else []
            items: tuple[BodyItem, ...] = () if isinstance(statement, Def) else statement.parameters
            items += () if isinstance(statement, Multiclass) else statement.body
            arguments = [value for parent in statement.parents for value in operands(parent)]
            return (*head, *arguments, *(value for item in items for value in own_values(item)))
        case Let():
            return tuple(item.value for item in statement.overrides)
        case Field() | Override() | Defvar():
            return (statement.value,)
        case Foreach():
            return (statement.values,)
        case If():
            return (statement.condition,)
        case Check():
            return statement.values
    return ()


def all_values(statements: tuple[Statement, ...]) -> Iterator[Expr]:
    """At any depth."""
    for statement in statements:
        pending = list(own_values(statement))
        while pending:
            yield (value := pending.pop())
            pending += operands(value)
        yield from all_values(nested(statement))


def nested(statement: Statement) -> tuple[Statement, ...]:
    """The statements directly inside a statement."""
    if isinstance(statement, If):
        return statement.body + statement.otherwise
    return statement.body if isinstance(statement, Let | Foreach | Defset | Multiclass) else ()


def flatten(statements: tuple[Statement, ...]) -> Iterator[Statement]:
    """Every statement at any depth, except those inside a multiclass."""
    for statement in statements:
        yield statement
        if not isinstance(statement, Def | Multiclass):
            yield from flatten(nested(statement))


def enclosing(statements: tuple[Statement, ...], offset: int) -> list[Statement]:
    """The statements around the offset, outermost first."""
    found: list[Statement] = []
    while at := bisect_right(statements, offset, key=lambda statement: statement.start):
        if offset >= statements[at - 1].end:
            break
        found.append(statements[at - 1])
        statements = nested(found[-1])
    return found
