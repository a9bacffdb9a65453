"""Finds the records that computed names mean, as in `!cast<Instruction>(NAME # "rr")`.

That needs every pattern of a target, so it is a second expansion, which only references ask for.
"""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from xrefd.tablegen.expansion.evaluator import body_scope, enter, within
from xrefd.tablegen.expansion.expander import Context, Expander
from xrefd.tablegen.expansion.limits import Unknown
from xrefd.tablegen.expansion.operators import MISUSE
from xrefd.tablegen.expansion.register_sets import set_members
from xrefd.tablegen.expansion.special_forms import with_variables
from xrefd.tablegen.expansion.units import Files, Unit
from xrefd.tablegen.expansion.values import (
    Call,
    Class,
    Dag,
    Layout,
    Record,
    Scope,
    Spot,
    Template,
    Value,
    Written,
    as_dag,
    as_list,
    as_number,
)
from xrefd.tablegen.syntax import tree

# The dag operators that name records in strings, and the class of those records.
REGEX_OPERATOR, SEQUENCE_OPERATOR = "instregex", "sequence"
NAMED_BY = {REGEX_OPERATOR: "Instruction", SEQUENCE_OPERATOR: "Register"}


class Trace(Struct):
    names: dict[str, list[Spot]] = {}
    patterns: list[tuple[str, Spot]] = []  # each matches the start of instructions' names
    failures: list[tuple[Spot, str]] = []  # the computed names that could not be evaluated
    cuts: list[str] = []


def trace(files: Files, unit: Unit) -> Trace:
    tracer = _Tracer(files, unit)
    tracer.run()
    names = {name: list(spots) for name, spots in tracer.names.items()}
    cuts = [cut.encode(errors="replace").decode() for cut in tracer.cuts]
    return Trace(names, list(tracer.patterns), list(tracer.failures.items()), cuts)


def _computed_name(value: tree.Expr, file: int) -> Spot | None:
    """Where the value names the class or the operator that looks a name up, if it does."""
    match value:
        case tree.Operation("cast" | "exists", (operand,), tree.Type(is_named=True) as wanted):
            if not isinstance(operand, tree.Text):
                return Spot(file, wanted.offset, len(wanted.text))
        case tree.DagOf((tree.Name() as operator, _, *_)) if operator.text in NAMED_BY:
            return Spot(file, operator.offset, len(operator.text))
    return None


class _Tracer(Expander):
    def __init__(self, files: Files, unit: Unit) -> None:
        super().__init__(files, unit)
        self.names: dict[str, dict[Spot, None]] = {}
        self.patterns: dict[tuple[str, Spot], None] = {}
        self.failures: dict[Spot, str] = {}
        self._keeps_anonymous = True
        # By the identity of the value, which the entry keeps alive.
        self._values_computing: dict[int, tuple[tree.Expr, bool]] = {}
        self._layouts_computing: dict[Layout | Class, bool] = {}

    # Statements

    def _statement(self, statement: tree.Statement, scope: Scope, context: Context) -> Scope:
        if isinstance(statement, tree.Def):
            self._trace(statement.name, scope)
        elif not isinstance(statement, tree.Class | tree.Multiclass):
            self._trace_all(tree.own_values(statement), scope)
        return super()._statement(statement, scope, context)

    def _instantiate(self, instance: tree.Instance, caller: Scope, context: Context) -> None:
        if multiclass := self._multiclasses.get(instance.name.text):
            self._arguments(Call(multiclass, instance, caller, context.name or ""), None)
        super()._instantiate(instance, caller, context)

    def _add(self, record: Record) -> None:
        super()._add(record)
        self._record(record)

    # Records

    def _record(self, record: Record) -> None:
        fields = {
            name: None
            for layout, scope, _ in record.layers
            if self._layout_computes(layout)
            for name in self._fields(record, layout, within(record, scope))
        }
        for name in fields:
            for item, scope in self.evaluator.assignments(record, name):
                self._trace(item.value, scope)
                if not (isinstance(item, tree.Override) and item.bits):
                    break  # it overrules the rest

    def _fields(self, record: Record, layout: Layout, scope: Scope) -> Iterator[str]:
        """Those that compute a name. All else in the layout is traced on the way."""
        self.evaluator.budget.spend()
        for instance, parent in layout.parents:
            call = Call(parent, instance, scope, record.name)
            self._arguments(call, record)
            if self._layout_computes(parent.layout):
                yield from self._fields(record, parent.layout, enter(call, record))
        for item in layout.body:
            if any(map(self._computes, values := tree.own_values(item))):
                if isinstance(item, tree.Field | tree.Override):
                    yield item.name.text
                else:
                    self._trace_all(values, body_scope(record, layout, scope))

    def _arguments(self, call: Call, record: Record | None) -> None:
        given = call.instance
        self._trace_all(tree.operands(given), call.caller)
        for name, (position, parameter) in call.template.parameters.items():
            is_left_out = position >= len(given.arguments) and self._computes(parameter.value)
            if is_left_out and all(key.text != name for key, _ in given.named):
                self._trace(parameter.value, enter(call, record))

    # Which parts hold a computed name, so that no other is evaluated

    def _computes(self, value: tree.Expr) -> bool:
        if value is None or isinstance(value, (tree.Name, tree.Text, int)):
            return False
        known = self._values_computing.get(id(value))
        if known is None:
            computes = (
                _computed_name(value, 0) is not None
                or any(map(self._computes, tree.operands(value)))
                or self._class_computes(value)
            )
            known = self._values_computing[id(value)] = value, computes
        return known[1]

    def _class_computes(self, value: tree.Expr) -> bool:
        known = isinstance(value, tree.Instance) and self.evaluator.classes.get(value.name.text)
        if known and known not in self._layouts_computing:
            self._layouts_computing[known] = False  # a class may use itself
            self._layouts_computing[known] = self._layout_computes(known.layout) or any(
                map(self._computes, _defaults(known))
            )
        return bool(known and self._layouts_computing[known])

    def _layout_computes(self, layout: Layout) -> bool:
        if layout not in self._layouts_computing:
            self._layouts_computing[layout] = False
            values = [value for item in layout.body for value in tree.own_values(item)]
            values += [instance for instance, _ in layout.parents]
            self._layouts_computing[layout] = any(map(self._computes, values))
        return self._layouts_computing[layout]

    # Values

    def _trace_all(self, values: Iterable[tree.Expr], scope: Scope) -> None:
        for value in values:
            self._trace(value, scope)

    def _trace(self, value: tree.Expr, scope: Scope) -> None:
        if not self._computes(value):
            return
        self.evaluator.budget.spend()
        try:
            self._descend(value, scope)
            if spot := _computed_name(value, scope.file):
                self._note(value, spot, scope)
        except (Unknown, *MISUSE) as error:
            reason = str(error) if isinstance(error, Unknown) else "an operator is misused"
            pending = [value]
            while pending:
                if spot := _computed_name(inner := pending.pop(), scope.file):
                    self.failures.setdefault(spot, reason)
                pending += filter(self._computes, tree.operands(inner))

    def _descend(self, value: tree.Expr, scope: Scope) -> None:
        evaluate = self.evaluator.evaluate
        match value:
            case tree.Operation("if", (test, then, otherwise)):
                self._clauses((test, then, 1, otherwise), scope)
            case tree.Operation("cond", operands):
                self._clauses(operands, scope)
            case tree.Operation("foreach" | "filter", (variable, sequence, body)):
                self._trace(sequence, scope)
                for item in _items(evaluate(sequence, scope)) if self._computes(body) else ():
                    self._trace(body, with_variables(scope, (variable, item)))
            case tree.Operation("foldl", (start, sequence, accumulator, variable, step)):
                self._trace_all((start, sequence), scope)
                total = evaluate(start, scope)
                for item in as_list(evaluate(sequence, scope)):
                    inner = with_variables(scope, (accumulator, total), (variable, item))
                    self._trace(step, inner)
                    total = evaluate(step, inner)
            case tree.Instance() if isinstance(record := evaluate(value, scope), Record):
                self._record(record)
            case _:
                self._trace_all(tree.operands(value), scope)

    def _clauses(self, operands: tuple[tree.Expr, ...], scope: Scope) -> None:
        for test, result in zip(operands[::2], operands[1::2], strict=True):
            self._trace(test, scope)
            if as_number(self.evaluator.evaluate(test, scope)):
                self._trace(result, scope)
                return

    def _note(self, value: tree.Expr, spot: Spot, scope: Scope) -> None:
        if isinstance(value, tree.Operation):
            if isinstance(name := self.evaluator.evaluate(value.operands[0], scope), str):
                self.names.setdefault(str(name), {})[spot] = None
            return
        dag = as_dag(self.evaluator.evaluate(value, scope))
        if isinstance(dag.operator, Record) and dag.operator.name == SEQUENCE_OPERATOR:
            for name in set_members(self.evaluator, dag):
                self.names.setdefault(name, {})[spot] = None
            return
        for pattern in dag.arguments:
            if isinstance(pattern, str):
                place = pattern.spot if isinstance(pattern, Written) else spot
                self.patterns[str(pattern), place] = None


def _defaults(template: Template) -> list[tree.Expr]:
    return [parameter.value for _, parameter in template.parameters.values()]


def _items(sequence: Value) -> Iterator[Value]:
    if not isinstance(sequence, Dag):
        yield from as_list(sequence)
        return
    yield sequence.operator
    for argument in sequence.arguments:
        yield from _items(argument) if isinstance(argument, Dag) else (argument,)
