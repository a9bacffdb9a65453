"""Evaluates values on demand. Names need few of a record's fields, so most are never touched."""

from collections.abc import Callable, Iterator
from typing import Any

from xrefd.expansion.tablegen import values
from xrefd.expansion.tablegen.limits import MAX_BITS, MAX_VALUE_DEPTH, Budget, TooDeep, Unknown
from xrefd.expansion.tablegen.operators import MISUSE, OPERATORS, join_lists, join_texts
from xrefd.expansion.tablegen.values import (
    Bits,
    Call,
    Class,
    Dag,
    Deferred,
    Layout,
    Lets,
    Record,
    Scope,
    Spot,
    Value,
    as_list,
    as_number,
    as_text,
)
from xrefd.syntax.tablegen import tree

ANONYMOUS = "anonymous_0"  # TableGen numbers them, but no name that we keep depends on that

_CHARACTERS_PER_STEP = 32
_Assignment = tuple[tree.Field | tree.Override, Scope]


def enter(call: Call, record: Record | None = None) -> Scope:
    """The scope of a template's arguments."""
    home = call.template.scope
    return Scope(home.file, home, {}, record, None, call)


class Evaluator:
    def __init__(self, budget: Budget) -> None:
        self.classes: dict[str, Class] = {}
        self.records: dict[str, Record] = {}
        self.globals: dict[str, Value | Deferred] = {}
        self.aliases: dict[str, tree.Type] = {}
        self.budget = budget
        self._depth = 0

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
                raise Unknown(f"no field {name}")
            record.values[name] = self._converted(self._last_assigned(record, name), declared)
        return record.values[name]

    def _last_assigned(self, record: Record, name: str) -> Value:
        known = number = 0  # the bits that `let name{...}` set
        for layout, scope, lets in record.layers:
            # The arguments of `Class<...>` as a value belong to the record that holds the value.
            inner = Scope(scope.file, scope, {}, scope.record or record)
            for item, where in self._assignments(record, name, layout, inner, lets):
                value = self.evaluate(item.value, where)
                if not (isinstance(item, tree.Override) and item.bits):
                    return as_number(value or 0) & ~known | number if known else value
                for source, target in enumerate(reversed(self._bit_indexes(item.bits, where))):
                    if not known >> target & 1:
                        known |= 1 << target
                        number |= (as_number(value) >> source & 1) << target
        return number

    def _assignments(
        self, record: Record, name: str, layout: Layout, scope: Scope, lets: Lets
    ) -> Iterator[_Assignment]:
        """From the last, which wins, to the first."""
        self.budget.spend()
        if layout.body and name in layout.assignments:
            body = Scope(scope.file, scope, {}, record, layout)
            for item in layout.body:
                if isinstance(item, tree.Defvar):
                    variable = Deferred(item.value, body)
                    body = Scope(body.file, body, {item.name.text: variable}, record)
            for assignment in reversed(layout.assignments[name]):
                yield assignment, body
        yield from reversed(lets.get(name, ()))
        for instance, parent in reversed(layout.parents):
            if name in parent.fields:
                frame = enter(Call(parent, instance, scope, record.name), record)
                yield from self._assignments(record, name, parent.layout, frame, parent.lets)

    def _converted(self, value: Value, declared: tree.Type) -> Value:
        if isinstance(value, int):
            declared = self.aliases.get(declared.text, declared)
            if declared.text == "bits" and 0 <= declared.width <= MAX_BITS:
                return values.bits(value, declared.width)
            return int(value)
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
        raise Unknown(f"no variable {text}")

    def _forced(self, variable: Value | Deferred) -> Value:
        if not isinstance(variable, Deferred):
            return variable
        if variable.scope:
            variable.value, variable.scope = (
                self.evaluate(variable.expression, variable.scope),
                None,
            )
        return variable.value

    def _argument(self, name: str, call: Call, frame: Scope) -> Value:
        position, parameter = call.template.parameters[name]
        expression, scope = parameter.value, frame
        if position < len(call.instance.arguments):
            expression, scope = call.instance.arguments[position], call.caller
        for key, argument in call.instance.named:
            if key.text == name:
                expression, scope = argument, call.caller
        return self._converted(self.evaluate(expression, scope), parameter.type)

    # Literals and suffixes

    def _text(self, text: tree.Text, scope: Scope) -> Value:
        return values.written(text.value, Spot(scope.file, text.start, text.end - text.start))

    def _list(self, literal: tree.ListOf, scope: Scope) -> Value:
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
            raise Unknown("no such bit")
        return indexes

    def _dag(self, literal: tree.DagOf, scope: Scope) -> Value:
        head, *arguments = [self.evaluate(item, scope) for item in literal.items]
        labels = [
            values.written(label.text, Spot(scope.file, label.offset, len(label.text)))
            if label
            else None
            for label in literal.labels[1:]
        ]
        return Dag(head, tuple(arguments), tuple(labels))

    def _instance(self, instance: tree.Instance, scope: Scope) -> Value:
        parent = self.classes.get(instance.name.text)
        if parent is None:
            raise Unknown(f"no class {instance.name.text}")
        return Record(ANONYMOUS, ((Layout([(instance, parent)], ()), scope, {}),))

    def _member(self, member: tree.Member, scope: Scope) -> Value:
        record = self.evaluate(member.base, scope)
        if not isinstance(record, Record):
            raise Unknown("not a record")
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
            raise Unknown("no such element")
        return items[single] if isinstance(single, int) else tuple(items[i] for i in indexes)

    def _paste(self, paste: tree.Paste, scope: Scope) -> Value:
        first, rest = self.evaluate(paste.parts[0], scope), paste.parts[1:]
        if isinstance(first, tuple):
            return self._charged(join_lists(first, *[self.evaluate(part, scope) for part in rest]))
        return self._charged(join_texts(first, *[self.evaluate_as_name(p, scope) for p in rest]))

    def _invalid(self, invalid: tree.Invalid, scope: Scope) -> Value:
        raise Unknown("a syntax error")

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
            if name in _SPECIAL_FORMS:
                return _SPECIAL_FORMS[name](self, operation, scope)
            if name not in OPERATORS:
                raise Unknown(f"no operator !{name}")
            operands = [self.evaluate(operand, scope) for operand in operation.operands]
            return self._charged(OPERATORS[name](*operands))
        except MISUSE as error:
            raise Unknown(f"wrong operands for !{name}") from error

    def _if(self, operation: tree.Operation, scope: Scope) -> Value:
        test, then, otherwise = operation.operands
        return self.evaluate(then if as_number(self.evaluate(test, scope)) else otherwise, scope)

    def _cond(self, operation: tree.Operation, scope: Scope) -> Value:
        for test, result in zip(operation.operands[::2], operation.operands[1::2], strict=True):
            if as_number(self.evaluate(test, scope)):
                return self.evaluate(result, scope)
        raise Unknown("no clause holds")

    def _with(self, scope: Scope, *bindings: tuple[tree.Expr, Value]) -> Scope:
        self.budget.spend()
        names = {name.text: value for name, value in bindings if isinstance(name, tree.Name)}
        return Scope(scope.file, scope, dict(names), scope.record)

    def _foreach(self, operation: tree.Operation, scope: Scope) -> Value:
        variable, sequence, result = operation.operands

        def mapped(item: Value) -> Value:
            return self.evaluate(result, self._with(scope, (variable, item)))

        def mapped_dag(dag: Dag) -> Dag:
            arguments = [mapped_dag(a) if isinstance(a, Dag) else mapped(a) for a in dag.arguments]
            return Dag(mapped(dag.operator), tuple(arguments), dag.labels)

        items = self.evaluate(sequence, scope)
        return mapped_dag(items) if isinstance(items, Dag) else tuple(map(mapped, as_list(items)))

    def _filter(self, operation: tree.Operation, scope: Scope) -> Value:
        variable, sequence, test = operation.operands
        items = as_list(self.evaluate(sequence, scope))
        return tuple([i for i in items if self.evaluate(test, self._with(scope, (variable, i)))])

    def _foldl(self, operation: tree.Operation, scope: Scope) -> Value:
        start, sequence, accumulator, variable, step = operation.operands
        total = self.evaluate(start, scope)
        for item in as_list(self.evaluate(sequence, scope)):
            total = self.evaluate(step, self._with(scope, (accumulator, total), (variable, item)))
        return total

    def _typed_operand(self, operation: tree.Operation, scope: Scope) -> tuple[tree.Type, Value]:
        (operand,) = operation.operands
        if operation.type is None:
            raise Unknown("no type")
        return self.aliases.get(operation.type.text, operation.type), self.evaluate(operand, scope)

    def _cast(self, operation: tree.Operation, scope: Scope) -> Value:
        wanted, value = self._typed_operand(operation, scope)
        if wanted.text in ("string", "code"):
            return as_text(value)
        if wanted.is_named and isinstance(value, str):
            if value not in self.records:
                raise Unknown(f"no record {value}")
            return self.records[value]
        return self._converted(value, wanted)

    def _isa(self, operation: tree.Operation, scope: Scope) -> Value:
        wanted, value = self._typed_operand(operation, scope)
        if wanted.is_named:
            return int(isinstance(value, Record) and value.is_a(wanted.text))
        return int(isinstance(value, _BUILT_IN_TYPES.get(wanted.text, int)))

    def _exists(self, operation: tree.Operation, scope: Scope) -> Value:
        wanted, name = self._typed_operand(operation, scope)
        record = self.records.get(as_text(name))
        return int(record is not None and record.is_a(wanted.text))


_BUILT_IN_TYPES: dict[str, type] = {"string": str, "code": str, "list": tuple, "dag": Dag}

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

# These need a type or the records, or must not evaluate every operand.
_SPECIAL_FORMS: dict[str, Callable[[Evaluator, tree.Operation, Scope], Value]] = {
    "if": Evaluator._if,
    "cond": Evaluator._cond,
    "foreach": Evaluator._foreach,
    "filter": Evaluator._filter,
    "foldl": Evaluator._foldl,
    "cast": Evaluator._cast,
    "isa": Evaluator._isa,
    "exists": Evaluator._exists,
}
