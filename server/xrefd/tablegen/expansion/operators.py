"""The bang operators whose result follows from their operands' values alone.

Wrong operands raise one of `MISUSE`, which the evaluator turns into `Unknown`.
"""

import operator
from collections.abc import Callable
from functools import reduce
from itertools import chain

from msgspec.structs import replace

from xrefd.tablegen.expansion import posix_regex
from xrefd.tablegen.expansion.limits import MAX_STEPS, Exhausted, Unknown
from xrefd.tablegen.expansion.values import (
    Code,
    Dag,
    Record,
    Value,
    as_dag,
    as_list,
    as_number,
    as_text,
    pasted,
)
from xrefd.tablegen.syntax.tree import as_int64

MISUSE = (TypeError, ValueError, IndexError, ArithmeticError)


def check_size(size: int) -> None:
    """Refuse before the memory is taken."""
    if size > MAX_STEPS:
        raise Exhausted(f"a value of more than {MAX_STEPS:,} items")


def join_texts(*values: Value, separator: str = "") -> str:
    texts = [as_text(value) for value in values]
    check_size(sum(map(len, texts)) + len(separator) * len(texts))
    if any(isinstance(text, Code) for text in texts):
        return pasted([piece for text in texts for piece in (separator, text)][1:])
    return separator.join(texts)


def join_lists(*values: Value) -> tuple[Value, ...]:
    lists = [as_list(value) for value in values]
    check_size(sum(map(len, lists)))
    return tuple(chain.from_iterable(lists))


def _arithmetic(step: Callable[[int, int], int]) -> Callable[..., Value]:
    return lambda *values: reduce(lambda a, b: as_int64(step(a, b)), map(as_number, values))


def _comparison(test: Callable[[int, int], bool]) -> Callable[..., Value]:
    def compare(left: Value, right: Value) -> Value:
        if isinstance(left, str) and isinstance(right, str):
            return int(test(left > right, left < right))
        return int(test(as_number(left), as_number(right)))

    return compare


def _equal(left: Value, right: Value) -> int:
    if left is None or right is None or isinstance(left, tuple | Dag):
        raise Unknown("two values cannot be compared")
    return int(left == right)


def _divide(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _size(value: Value) -> int:
    if isinstance(value, Dag):
        return len(value.arguments)
    return len(value if isinstance(value, str) else as_list(value))


def _range(*values: Value) -> Value:
    bounds = [len(value) if isinstance(value, tuple) else as_number(value) for value in values]
    numbers = range(*bounds)
    check_size(len(numbers))
    return tuple(numbers)


def _splat(value: Value, count: Value) -> Value:
    check_size(as_number(count))
    return (value,) * as_number(count)


def _substitute(target: Value, replacement: Value, value: Value) -> Value:
    if isinstance(value, str) and isinstance(target, str) and isinstance(replacement, str):
        check_size(value.count(target) * len(replacement))
        return value.replace(target, replacement) if target else value
    return replacement if isinstance(value, Record) and value == target else value


def _substring(text: Value, start: Value, length: Value = None) -> Value:
    return as_text(text)[as_number(start) :][: None if length is None else as_number(length)]


def _remove(items: Value, unwanted: Value) -> Value:
    dropped = {item for item in as_list(unwanted) if not isinstance(item, tuple | Dag)}
    return tuple(i for i in as_list(items) if isinstance(i, tuple | Dag) or i not in dropped)


def _flatten(items: Value) -> Value:
    return join_lists(*(item if isinstance(item, tuple) else (item,) for item in as_list(items)))


def _make_dag(head: Value, arguments: Value, labels: Value) -> Value:
    unset = (None,) * len(as_list(labels if arguments is None else arguments))
    return Dag(head, as_list(arguments or unset), tuple(map(_label, as_list(labels or unset))))


def _join_dags(*values: Value) -> Value:
    dags = [as_dag(value) for value in values]
    arguments = join_lists(*(dag.arguments for dag in dags))
    head = next((dag.operator for dag in dags if dag.operator is not None), None)
    labels = tuple(label for dag in dags for label in dag.labels)
    return Dag(head, arguments, labels, next(filter(None, (d.operator_label for d in dags)), None))


def _position(dag: Dag, key: Value) -> int:
    return dag.labels.index(key) if isinstance(key, str) else as_number(key)


def dag_argument(dag: Value, key: Value) -> Value:
    return as_dag(dag).arguments[_position(as_dag(dag), key)]


def _label(value: Value) -> str | None:
    return None if value is None else as_text(value)


def _set_dag_argument(value: Value, key: Value, argument: Value) -> Value:
    dag = as_dag(value)
    arguments = list(dag.arguments)
    arguments[_position(dag, key)] = argument
    return replace(dag, arguments=tuple(arguments))


def _set_dag_label(value: Value, key: Value, label: Value) -> Value:
    dag = as_dag(value)
    labels = list(dag.labels)
    labels[_position(dag, key)] = _label(label)
    return replace(dag, labels=tuple(labels))


def _set_dag_operator(dag: Value, head: Value) -> Value:
    return Dag(head, as_dag(dag).arguments, as_dag(dag).labels)


OPERATORS: dict[str, Callable[..., Value]] = {
    "add": _arithmetic(operator.add),
    "sub": _arithmetic(operator.sub),
    "mul": _arithmetic(operator.mul),
    "div": _arithmetic(_divide),
    "and": _arithmetic(operator.and_),
    "or": _arithmetic(operator.or_),
    "xor": _arithmetic(operator.xor),
    "shl": _arithmetic(lambda a, b: a << (b & 63)),
    "sra": _arithmetic(lambda a, b: a >> (b & 63)),
    "srl": _arithmetic(lambda a, b: (a % (1 << 64)) >> (b & 63)),
    "not": lambda value: int(not as_number(value)),
    "logtwo": lambda value: as_number(value).bit_length() - 1,
    "eq": _equal,
    "ne": lambda left, right: 1 - _equal(left, right),
    "lt": _comparison(operator.lt),
    "le": _comparison(operator.le),
    "gt": _comparison(operator.gt),
    "ge": _comparison(operator.ge),
    "initialized": lambda value: int(value is not None),
    "size": _size,
    "empty": lambda value: int(not _size(value)),
    "strconcat": join_texts,
    "interleave": lambda items, between: join_texts(*as_list(items), separator=as_text(between)),
    "subst": _substitute,
    "substr": _substring,
    "find": lambda text, part, start=0: as_text(text).find(as_text(part), as_number(start)),
    "match": lambda text, pattern: int(posix_regex.occurs(as_text(pattern), as_text(text))),
    "tolower": lambda text: as_text(text).lower(),
    "toupper": lambda text: as_text(text).upper(),
    "head": lambda items: as_list(items)[0],
    "tail": lambda items: as_list(items)[1:],
    "listconcat": join_lists,
    "listflatten": _flatten,
    "listremove": _remove,
    "listsplat": _splat,
    "range": _range,
    "dag": _make_dag,
    "con": _join_dags,
    "getdagop": lambda dag: as_dag(dag).operator,
    "getop": lambda dag: as_dag(dag).operator,
    "setdagop": _set_dag_operator,
    "setop": _set_dag_operator,
    "getdagopname": lambda dag: as_dag(dag).operator_label,
    "setdagopname": lambda dag, label: replace(as_dag(dag), operator_label=_label(label)),
    "getdagname": lambda dag, key: as_dag(dag).labels[as_number(key)],
    "setdagarg": _set_dag_argument,
    "setdagname": _set_dag_label,
}
