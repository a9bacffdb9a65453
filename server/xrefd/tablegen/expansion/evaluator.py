"""Evaluates values on demand. Names need few of a record's fields, so most are never touched."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Any

from xrefd.tablegen.expansion import values
from xrefd.tablegen.expansion.limits import MAX_BITS, MAX_VALUE_DEPTH, Budget, TooDeep, Unknown
from xrefd.tablegen.expansion.operators import MISUSE, OPERATORS, join_lists, join_texts
from xrefd.tablegen.expansion.special_forms import SPECIAL_FORMS
from xrefd.tablegen.expansion.values import (
    Bits,
    Call,
    Class,
    Dag,
    Deferred,
    Instantiation,
    Layout,
    Lets,
    Record,
    Scope,
    Spot,
    Value,
    as_list,
    as_number,
)
from xrefd.tablegen.syntax import tree

ANONYMOUS = "anonymous_0"  # TableGen numbers them, but no name that we keep depends on that

_CHARACTERS_PER_STEP = 32
_Assignment = tuple[tree.Field | tree.Override, Scope]


def enter(call: Call, record: Record | None = None) -> Scope:
    """The scope of a template's arguments."""
    home = call.template.scope
    return Scope(home.file, home, {}, record, None, call)


def within(record: Record, scope: Scope) -> Scope:
    """The scope of the arguments of a record's parents."""
    # The arguments of `Class<...>` as a value belong to the record that holds the value.
    return Scope(scope.file, scope, {}, scope.record or record)


def body_scope(record: Record, layout: Layout, scope: Scope) -> Scope:
    body = Scope(scope.file, scope, {}, record, layout)
    for item in layout.body:
        if isinstance(item, tree.Defvar):
            variable = Deferred(item.value, body, record.moment)
            body = Scope(body.file, body, {item.name.text: variable}, record)
    return body


class Evaluator:
    def __init__(self, budget: Budget) -> None:
        self.classes: dict[str, Class] = {}
        self.records: dict[str, Record] = {}
        self.globals: dict[str, Value | Deferred] = {}
        self.aliases: dict[str, tree.Type] = {}
        self.made: list[Record] = []  # in order, with the anonymous ones that were kept
        self.listed_classes: set[str] = set()  # those that `!instances` was asked for
        self.budget = budget
        self._moment: int | None = None  # of the field or variable that is being evaluated
        self._identities: dict[Hashable, int] = {}
        self._depth = 0

    @property
    def moment(self) -> int:
        return len(self.made) if self._moment is None else self._moment

    def evaluate(self, expression: tree.Expr, scope: Scope) -> Value:
        if expression is None or isinstance(expression, int):
            return expression
        if self._depth >= MAX_VALUE_DEPTH:
            raise TooDeep(f"a value depends on others more than {MAX_VALUE_DEPTH} deep")
        self.budget.spend()
        self._depth += 1
        try:
            return _EVALUATORS[type(expression)](self, expression, scope)
        finally:
            self._depth -= 1

    def evaluate_as_name(self, expression: tree.Expr, scope: Scope) -> Value:
        """As in a record's name and after `#`, where a global stands for its own spelling."""
        if isinstance(expression, tree.Name):
            return self._name(expression, scope, sees_globals=False)
        if isinstance(expression, tree.Paste):
            parts = [self.evaluate_as_name(part, scope) for part in expression.parts]
            return self._charged(join_texts(*parts))
        return self.evaluate(expression, scope)

    def sequence(self, expression: tree.Expr, scope: Scope) -> tuple[Value, ...]:
        """What a `foreach` runs over."""
        if isinstance(expression, tree.BitsOf):
            return self._indexes(expression.items, scope)
        value = self.evaluate(expression, scope)
        return (value,) if isinstance(value, int) else as_list(value)

    # Fields

    def field(self, record: Record, name: str) -> Value:
        if name not in record.values:
            declared = record.type_of(name)
            if declared is None:
                raise Unknown(f"{name} is not defined")
            outer, self._moment = self._moment, record.moment
            try:
                record.values[name] = self.converted(self._last_assigned(record, name), declared)
            finally:
                self._moment = outer
        return record.values[name]

    def _last_assigned(self, record: Record, name: str) -> Value:
        known = number = 0  # the bits that `let name{...}` set
        for item, where in self.assignments(record, name):
            value = self.evaluate(item.value, where)
            if not (isinstance(item, tree.Override) and item.bits):
                return as_number(value or 0) & ~known | number if known else value
            for source, target in enumerate(reversed(self._bit_indexes(item.bits, where))):
                if not known >> target & 1:
                    known |= 1 << target
                    number |= (as_number(value) >> source & 1) << target
        return number

    def assignments(self, record: Record, name: str) -> Iterator[_Assignment]:
        """From the last, which wins, to the first."""
        for layout, scope, lets in record.layers:
            yield from self._assignments(record, name, layout, within(record, scope), lets)

    def _assignments(
        self, record: Record, name: str, layout: Layout, scope: Scope, lets: Lets
    ) -> Iterator[_Assignment]:
        self.budget.spend()
        if layout.body and name in layout.assignments:
            body = body_scope(record, layout, scope)
            for assignment in reversed(layout.assignments[name]):
                yield assignment, body
        yield from reversed(lets.get(name, ()))
        for instance, parent in reversed(layout.parents):
            if name in parent.fields:
                frame = enter(Call(parent, instance, scope, record.name), record)
                yield from self._assignments(record, name, parent.layout, frame, parent.lets)

    def converted(self, value: Value, declared: tree.Type) -> Value:
        if isinstance(value, int):
            declared = self.aliases.get(declared.text, declared)
            if declared.text == "bits" and 0 <= declared.width <= MAX_BITS:
                return values.bits(value, declared.width)
            return int(value)
        if isinstance(value, tuple) and not value:
            element = self.aliases.get(declared.text, declared).element
            return values.empty_list(element) if element else value
        return value

    # Names

    def _name(self, name: tree.Name, scope: Scope, sees_globals: bool = True) -> Value:
        text, record = name.text, scope.record
        body: Layout | None = None
        at: Scope | None = scope
        while at is not None:
            if text in at.variables:
                return self._forced(at.variables[text])
            if at.body and record:
                body = at.body
                if text in body.inherited:
                    return self.field(record, text)
            if call := at.call:
                if text in call.template.parameters:
                    value = at.variables[text] = self._argument(text, call, at)
                    return value
                if text == "NAME":
                    return call.name
            at = at.parent
        if record and body and text in body.assignments:
            return self.field(record, text)
        if not sees_globals:
            return text
        if text in self.records:
            return self.records[text]
        if text in self.globals:
            return self._forced(self.globals[text])
        if record:  # the arguments of a parent may use the fields of an earlier one
            return record.name if text == "NAME" else self.field(record, text)
        raise Unknown(f"{text} is not defined")

    def _forced(self, variable: Value | Deferred) -> Value:
        if not isinstance(variable, Deferred):
            return variable
        if variable.scope:
            outer, self._moment = self._moment, variable.moment
            try:
                variable.value = self.evaluate(variable.expression, variable.scope)
            finally:
                self._moment = outer
            variable.scope = None
        return variable.value

    def _argument(self, name: str, call: Call, frame: Scope) -> Value:
        position, parameter = call.template.parameters[name]
        expression, scope = parameter.value, frame
        if position < len(call.instance.arguments):
            expression, scope = call.instance.arguments[position], call.caller
        for key, argument in call.instance.named:
            if key.text == name:
                expression, scope = argument, call.caller
        return self.converted(self.evaluate(expression, scope), parameter.type)

    # Literals and suffixes

    def _text(self, text: tree.Text, scope: Scope) -> Value:
        spot = Spot(scope.file, text.start, text.end - text.start)
        return values.written(text.value, spot, text.is_code)

    def _list(self, literal: tree.ListOf, scope: Scope) -> Value:
        if literal.element and not literal.items:
            return values.empty_list(literal.element)
        return self._charged(tuple([self.evaluate(item, scope) for item in literal.items]))

    def _bits(self, literal: tree.BitsOf, scope: Scope) -> Value:
        number = width = 0
        for item in literal.items:
            piece = as_number(self.evaluate(item, scope))
            size = piece.width if isinstance(piece, Bits) else 1
            number, width = number << size | piece, width + size
            if width > MAX_BITS:
                raise TooDeep(f"a value has more than {MAX_BITS} bits")
        return values.bits(number, width)

    def _range(self, span: tree.Range, scope: Scope) -> Value:
        first = as_number(self.evaluate(span.first, scope))
        last = as_number(self.evaluate(span.last, scope))
        self.budget.spend(abs(last - first))
        step = 1 if first <= last else -1
        return tuple(range(first, last + step, step))

    def _indexes(self, pieces: tuple[tree.Expr, ...], scope: Scope) -> tuple[int, ...]:
        found = [self.evaluate(piece, scope) for piece in pieces]
        lists = [value if isinstance(value, tuple) else (value,) for value in found]
        return tuple(map(as_number, as_list(self._charged(join_lists(*lists)))))

    def _bit_indexes(self, pieces: tuple[tree.Expr, ...], scope: Scope) -> tuple[int, ...]:
        indexes = self._indexes(pieces, scope)
        if len(indexes) > MAX_BITS or not all(0 <= index < MAX_BITS for index in indexes):
            raise Unknown("a bit is out of range")
        return indexes

    def _dag(self, literal: tree.DagOf, scope: Scope) -> Value:
        head, *arguments = [self.evaluate(item, scope) for item in literal.items]
        head_label, *labels = [
            values.written(label.text, Spot(scope.file, label.offset, len(label.text)))
            if label
            else None
            for label in literal.labels
        ]
        return Dag(head, tuple(arguments), tuple(labels), head_label)

    def _instance(self, instance: tree.Instance, scope: Scope) -> Value:
        parent = self.classes.get(instance.name.text)
        if parent is None:
            raise Unknown(f"the class {instance.name.text} is not defined")
        record = Instantiation(
            ANONYMOUS, ((Layout([(instance, parent)], ()), scope, {}),), self.moment
        )
        record.identify = partial(self._identity, instance, parent, scope)
        return record

    def _identity(self, instance: tree.Instance, parent: Class, scope: Scope) -> int:
        """As in TableGen, an argument that is named or left out is not one given by position."""
        names = tuple(key.text for key, _ in instance.named)
        arguments = tuple([self.evaluate(each, scope) for each in tree.operands(instance)])
        key = parent, names, self._identity_of(arguments)
        return self._identities.setdefault(key, len(self._identities))

    def _identity_of(self, value: Value) -> int:
        """Part by part, so that a value whose parts are shared costs steps and not only time."""
        self.budget.spend()
        key: Hashable = value
        if isinstance(value, Dag):
            parts = value.operator, value.arguments, value.labels, value.operator_label
            key = Dag, self._identity_of(parts)
        elif isinstance(value, tuple):
            key = tuple([self._identity_of(item) for item in value])
        elif isinstance(value, Instantiation):
            return value.identity
        return self._identities.setdefault(key, len(self._identities))

    def _member(self, member: tree.Member, scope: Scope) -> Value:
        record = self.evaluate(member.base, scope)
        if not isinstance(record, Record):
            raise Unknown("a value is not a record")
        return self.field(record, member.name.text)

    def _slice(self, part: tree.Slice, scope: Scope) -> Value:
        base = self.evaluate(part.base, scope)
        if part.of_bits:
            number, indexes = 0, self._bit_indexes(part.pieces, scope)
            for index in indexes:
                number = number << 1 | as_number(base) >> index & 1
            return values.bits(number, len(indexes))
        items = as_list(base)
        single = self.evaluate(part.pieces[0], scope) if part.is_single else None
        indexes = (single,) if isinstance(single, int) else self._indexes(part.pieces, scope)
        if not all(0 <= index < len(items) for index in indexes):
            raise Unknown("an index is out of range")
        return items[single] if isinstance(single, int) else tuple(items[i] for i in indexes)

    def _paste(self, paste: tree.Paste, scope: Scope) -> Value:
        first, rest = self.evaluate(paste.parts[0], scope), paste.parts[1:]
        if isinstance(first, tuple):
            return self._charged(join_lists(first, *[self.evaluate(part, scope) for part in rest]))
        return self._charged(join_texts(first, *[self.evaluate_as_name(p, scope) for p in rest]))

    def _invalid(self, invalid: tree.Invalid, scope: Scope) -> Value:
        raise Unknown("a value does not parse")

    def _charged(self, value: Value) -> Value:
        """Large values cost steps, which bounds memory as well as time."""
        if isinstance(value, str):
            self.budget.spend(len(value) // _CHARACTERS_PER_STEP)
        elif isinstance(value, tuple | Dag):
            self.budget.spend(len(value.arguments if isinstance(value, Dag) else value))
        return value

    # Bang operators

    def _operation(self, operation: tree.Operation, scope: Scope) -> Value:
        name = operation.operator
        try:
            if name in SPECIAL_FORMS:
                return SPECIAL_FORMS[name](self, operation, scope)
            if name not in OPERATORS:
                raise Unknown(f"xrefd does not know the operator !{name}")
            operands = [self.evaluate(operand, scope) for operand in operation.operands]
            return self._charged(OPERATORS[name](*operands))
        except MISUSE as error:
            raise Unknown(f"!{name} has the wrong operands") from error


_EVALUATORS: dict[type, Callable[[Evaluator, Any, Scope], Value]] = {
    tree.Name: Evaluator._name,
    tree.Binary: lambda _, literal, scope: values.bits(literal.value, literal.width),
    tree.Text: Evaluator._text,
    tree.ListOf: Evaluator._list,
    tree.BitsOf: Evaluator._bits,
    tree.Range: Evaluator._range,
    tree.DagOf: Evaluator._dag,
    tree.Instance: Evaluator._instance,
    tree.Operation: Evaluator._operation,
    tree.Paste: Evaluator._paste,
    tree.Member: Evaluator._member,
    tree.Slice: Evaluator._slice,
    tree.Invalid: Evaluator._invalid,
}
