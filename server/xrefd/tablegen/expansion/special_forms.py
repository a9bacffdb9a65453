"""The bang operators that need a type or the records, or must not evaluate every operand."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from xrefd.tablegen.expansion import posix_regex
from xrefd.tablegen.expansion.limits import Unknown
from xrefd.tablegen.expansion.operators import dag_argument
from xrefd.tablegen.expansion.printing import printed
from xrefd.tablegen.expansion.typing_rules import has_type
from xrefd.tablegen.expansion.values import Dag, Scope, Value, as_list, as_number, as_text
from xrefd.tablegen.syntax import tree

if TYPE_CHECKING:
    from xrefd.tablegen.expansion.evaluator import Evaluator

_DIGITS = re.compile(r"[0-9]+")


def with_variables(scope: Scope, *bindings: tuple[tree.Expr, Value]) -> Scope:
    names = {name.text: value for name, value in bindings if isinstance(name, tree.Name)}
    return Scope(scope.file, scope, dict(names), scope.record)


def _if(evaluator: "Evaluator", operation: tree.Operation, scope: Scope) -> Value:
    test, then, otherwise = operation.operands
    holds = as_number(evaluator.evaluate(test, scope))
    return evaluator.evaluate(then if holds else otherwise, scope)


def _cond(evaluator: "Evaluator", operation: tree.Operation, scope: Scope) -> Value:
    for test, result in zip(operation.operands[::2], operation.operands[1::2], strict=True):
        if as_number(evaluator.evaluate(test, scope)):
            return evaluator.evaluate(result, scope)
    raise Unknown("no clause of a !cond holds")


def _applied(
    evaluator: "Evaluator", body: tree.Expr, scope: Scope, *bindings: tuple[tree.Expr, Value]
) -> Value:
    evaluator.budget.spend()
    return evaluator.evaluate(body, with_variables(scope, *bindings))


def _foreach(evaluator: "Evaluator", operation: tree.Operation, scope: Scope) -> Value:
    variable, sequence, result = operation.operands

    def mapped(item: Value) -> Value:
        return _applied(evaluator, result, scope, (variable, item))

    def mapped_dag(dag: Dag) -> Dag:
        arguments = [mapped_dag(a) if isinstance(a, Dag) else mapped(a) for a in dag.arguments]
        return replace(dag, operator=mapped(dag.operator), arguments=tuple(arguments))

    items = evaluator.evaluate(sequence, scope)
    return mapped_dag(items) if isinstance(items, Dag) else tuple(map(mapped, as_list(items)))


def _filter(evaluator: "Evaluator", operation: tree.Operation, scope: Scope) -> Value:
    variable, sequence, test = operation.operands
    items = as_list(evaluator.evaluate(sequence, scope))
    return tuple([item for item in items if _applied(evaluator, test, scope, (variable, item))])


def _foldl(evaluator: "Evaluator", operation: tree.Operation, scope: Scope) -> Value:
    start, sequence, accumulator, variable, step = operation.operands
    total = evaluator.evaluate(start, scope)
    for item in as_list(evaluator.evaluate(sequence, scope)):
        total = _applied(evaluator, step, scope, (accumulator, total), (variable, item))
    return total


def _typed(
    evaluator: "Evaluator", operation: tree.Operation, scope: Scope
) -> tuple[tree.Type, list[Value]]:
    if operation.type is None:
        raise Unknown(f"!{operation.operator} has no type")
    wanted = evaluator.aliases.get(operation.type.text, operation.type)
    return wanted, [evaluator.evaluate(operand, scope) for operand in operation.operands]


def _cast(evaluator: "Evaluator", operation: tree.Operation, scope: Scope) -> Value:
    wanted, (value,) = _typed(evaluator, operation, scope)
    if wanted.text in ("string", "code"):
        return as_text(value)
    if wanted.is_named and isinstance(value, str):
        if value not in evaluator.records:
            raise Unknown(f"there is no record {value[:80]}")
        return evaluator.records[value]
    return evaluator.converted(value, wanted)


def _isa(evaluator: "Evaluator", operation: tree.Operation, scope: Scope) -> Value:
    wanted, (value,) = _typed(evaluator, operation, scope)
    return int(has_type(evaluator, value, wanted))


def _get_dag_argument(evaluator: "Evaluator", operation: tree.Operation, scope: Scope) -> Value:
    wanted, operands = _typed(evaluator, operation, scope)
    argument = dag_argument(*operands)
    return argument if has_type(evaluator, argument, wanted) else None


def _exists(evaluator: "Evaluator", operation: tree.Operation, scope: Scope) -> Value:
    wanted, (name,) = _typed(evaluator, operation, scope)
    record = evaluator.records.get(as_text(name))
    is_later = record and scope.record and record.moment > scope.record.moment
    return int(record is not None and not is_later and record.is_a(wanted.text))


def _instances(evaluator: "Evaluator", operation: tree.Operation, scope: Scope) -> Value:
    wanted, patterns = _typed(evaluator, operation, scope)
    evaluator.listed_classes.add(wanted.text)
    evaluator.budget.spend(evaluator.moment)
    found = [record for record in evaluator.made[: evaluator.moment] if record.is_a(wanted.text)]
    for pattern in map(as_text, patterns):
        found = [record for record in found if posix_regex.occurs(pattern, record.name)]
    # By name, with `b9` before `b10`.
    found.sort(key=lambda record: _DIGITS.sub(lambda n: n[0].zfill(20), record.name))
    return tuple(found)


def _repr(evaluator: "Evaluator", operation: tree.Operation, scope: Scope) -> Value:
    (operand,) = operation.operands
    return printed(evaluator, evaluator.evaluate(operand, scope))


SPECIAL_FORMS: dict[str, Callable[["Evaluator", tree.Operation, Scope], Value]] = {
    "if": _if,
    "cond": _cond,
    "foreach": _foreach,
    "filter": _filter,
    "foldl": _foldl,
    "cast": _cast,
    "isa": _isa,
    "getdagarg": _get_dag_argument,
    "exists": _exists,
    "instances": _instances,
    "repr": _repr,
}
