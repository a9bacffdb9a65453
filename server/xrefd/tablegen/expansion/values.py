"""What TableGen computes with. A record holds no values, only what is needed to work one out."""

from collections.abc import Callable, Container, Iterator, Sequence
from functools import cached_property
from typing import TypeAlias

from msgspec import Struct

from xrefd.tablegen.expansion.limits import Unknown
from xrefd.tablegen.syntax import tree


class Spot(Struct, array_like=True, frozen=True, gc=False):
    file: int  # an index into the unit's paths
    offset: int
    length: int


class Bits(int):
    width: int


def bits(number: int, width: int) -> Bits:
    value = Bits(number & ((1 << width) - 1))
    value.width = width
    return value


class Written(str):
    """A string that is still as it was written, so a name made from it can lead there."""

    spot: Spot


class Code(str):
    """A string that came from a `[{ }]` block. Only `!repr` tells it from another."""


class _WrittenCode(Written, Code):
    pass


class _Pasted(Code):
    """It remembers its pieces, so the names in them still lead to where they were written."""

    pieces: Sequence[str]


def pasted(pieces: Sequence[str]) -> Code:
    value = _Pasted("".join(pieces))
    value.pieces = [each for piece in pieces for each in pieces_of(piece) if each]
    return value


def pieces_of(text: str) -> Sequence[str]:
    return text.pieces if isinstance(text, _Pasted) else (text,)


def written(text: str, spot: Spot, is_code: bool = False) -> Written:
    value = _WrittenCode(text) if is_code else Written(text)
    value.spot = spot
    return value


class EmptyList(tuple[()]):
    """It has no item to tell its type by."""

    element: tree.Type


def empty_list(element: tree.Type) -> EmptyList:
    value = EmptyList()
    value.element = element
    return value


class Dag(Struct, frozen=True):
    operator: "Value"
    arguments: tuple["Value", ...]
    labels: tuple[str | None, ...]
    operator_label: str | None = None


class Deferred:
    """A variable that is evaluated when it is first read."""

    __slots__ = ("expression", "mentions_name", "moment", "scope", "value")

    def __init__(
        self, expression: tree.Expr, scope: "Scope", moment: int, mentions_name: bool = False
    ) -> None:
        self.expression = expression
        self.moment = moment  # as a record's
        self.scope: Scope | None = scope  # None once `value` is known
        self.mentions_name = mentions_name
        self.value: Value = None


class Scope(Struct):
    file: int
    parent: "Scope | None" = None
    variables: dict[str, "Value | Deferred"] = {}
    record: "Record | None" = None  # whose fields a name may mean
    body: "Layout | None" = None  # set in the body of a class or def
    call: "Call | None" = None  # set where template arguments are bound


class Template:
    """The part that classes and multiclasses share."""

    def __init__(self, parameters: tuple[tree.Field, ...], scope: Scope, lets: "Lets") -> None:
        self.parameters = {field.name.text: (at, field) for at, field in enumerate(parameters)}
        self.scope = scope  # where it is defined
        self.lets = lets  # those around its definition


class Call(Struct):
    template: Template
    instance: tree.Instance
    caller: Scope
    name: str  # the value of NAME


# For each field, the assignments of the `let`s in force, outermost first.
Lets: TypeAlias = dict[str, tuple[tuple[tree.Override, Scope], ...]]


class Layout:
    """The parents and the body of a class, def or defm, whatever its arguments."""

    def __init__(
        self,
        parents: list[tuple[tree.Instance, "Class"]],
        body: tuple[tree.BodyItem, ...],
        unknown_parent: str = "",
    ) -> None:
        self.parents = parents
        self.body = body
        inherited = (parent.layout.unknown_ancestor for _, parent in parents)
        self.unknown_ancestor: str = unknown_parent or next(filter(None, inherited), "")

    @cached_property
    def assignments(self) -> dict[str, list[tree.Field | tree.Override]]:
        found: dict[str, list[tree.Field | tree.Override]] = {}
        for item in self.body:
            if isinstance(item, tree.Field | tree.Override):
                found.setdefault(item.name.text, []).append(item)
        return found

    @cached_property
    def inherited(self) -> Container[str]:
        if len(self.parents) == 1:
            return self.parents[0][1].fields
        return {name for _, parent in self.parents for name in parent.fields}

    def type_of(self, field: str) -> tree.Type | None:
        for _, parent in self.parents:
            if field in parent.fields:
                return parent.fields[field]
        own = self.assignments.get(field, ())
        return next((item.type for item in own if isinstance(item, tree.Field)), None)


class Class(Template):
    def __init__(self, statement: tree.Class, layout: Layout, scope: Scope, lets: Lets) -> None:
        super().__init__(statement.parameters, scope, lets)
        self.name = statement.name.text
        self.layout = layout
        parents = [parent for _, parent in layout.parents]
        self.depth: int = 1 + max((parent.depth for parent in parents), default=0)
        self.ancestors: frozenset[str] = frozenset([self.name]).union(
            *(parent.ancestors for parent in parents)
        )
        self.fields: dict[str, tree.Type] = {
            item.name.text: item.type for item in statement.body if isinstance(item, tree.Field)
        }
        for parent in reversed(parents):
            self.fields.update(parent.fields)


# What one def or defm adds to a record.
Layer: TypeAlias = tuple[Layout, Scope, Lets]


class Record:
    __slots__ = ("layers", "moment", "name", "origins", "values")

    def __init__(
        self, name: str, layers: tuple[Layer, ...], moment: int, origins: tuple[Spot, ...] = ()
    ) -> None:
        self.name = name
        # How many records came before it. Its fields are evaluated late, but see only those.
        self.moment = moment
        self.layers = layers  # the outermost defm's first, since it has the last word
        self.origins = origins  # likewise; empty when the record is anonymous
        self.values: dict[str, Value] = {}

    def classes(self) -> Iterator[Class]:
        """Its direct parents."""
        for layout, _, _ in reversed(self.layers):
            for _, parent in layout.parents:
                yield parent

    def is_a(self, class_name: str) -> bool:
        return any(class_name in parent.ancestors for parent in self.classes())

    def type_of(self, field: str) -> tree.Type | None:
        for layout, _, _ in reversed(self.layers):
            if found := layout.type_of(field):
                return found
        return None


class Instantiation(Record):
    """`Class<...>` as a value. Two are one record if they were given the same arguments."""

    identify: Callable[[], int]

    @cached_property
    def identity(self) -> int:
        return self.identify()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Instantiation) and self.identity == other.identity

    def __hash__(self) -> int:
        return self.identity


# None is `?`, and a tuple is a list.
Value: TypeAlias = int | str | tuple["Value", ...] | Dag | Record | None


def as_text(value: Value) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, int):
        return str(int(value))
    if isinstance(value, Record):
        return value.name
    raise Unknown("a value is not a string")


def as_number(value: Value) -> int:
    if isinstance(value, int):
        return value
    raise Unknown("a value is not a number")


def as_list(value: Value) -> tuple[Value, ...]:
    if isinstance(value, tuple):
        return value
    raise Unknown("a value is not a list")


def as_dag(value: Value) -> Dag:
    if isinstance(value, Dag):
        return value
    raise Unknown("a value is not a dag")
