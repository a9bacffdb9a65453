"""Finds where a record's strings name the labels of its dags: `$lhs`, or `"lhs"` alone."""

import re
from collections.abc import Iterable, Iterator

from xrefd.tablegen.expansion.evaluator import Evaluator
from xrefd.tablegen.expansion.limits import Unknown
from xrefd.tablegen.expansion.values import (
    Dag,
    Instantiation,
    Record,
    Spot,
    Value,
    Written,
    pieces_of,
)
from xrefd.tablegen.syntax import tree

_MENTION = re.compile(rb"\$(\w+)|\A(\w+)\Z")


def label_mentions(
    evaluator: Evaluator, record: Record, dags: Iterable[str], fields: Iterable[str]
) -> list[tuple[Spot, Spot]]:
    """Pairs of a label and a mention of it."""
    labels = {
        label.encode(): label.spot
        for dag in _values(evaluator, record, dags)
        if isinstance(dag, Dag)
        for label in dag.labels
        if isinstance(label, Written)
    }
    found: dict[tuple[Spot, Spot], None] = {}
    for text in _strings(evaluator, list(_values(evaluator, record, fields))) if labels else ():
        spot, code = text.spot, text.encode(errors="replace")
        for mention in _MENTION.finditer(code):
            word, start = mention[1] or mention[2], max(mention.start(1), 0)
            if word in labels:
                offset = spot.offset + start + _escapes(code[:start], text)
                found[labels[word], Spot(spot.file, offset, len(word))] = None
    return list(found)


def _escapes(before: bytes, text: Written) -> int:
    """The backslashes that a quoted string spent on this much of its value."""
    is_plain = len(text.encode(errors="replace")) == text.spot.length
    return 0 if is_plain else sum(map(before.count, b'\n\t"\\'))


def _values(evaluator: Evaluator, record: Record, fields: Iterable[str]) -> Iterator[Value]:
    for field in fields:
        try:
            yield evaluator.field(record, field)
        except Unknown:
            continue


def _strings(evaluator: Evaluator, pending: list[Value]) -> Iterator[Written]:
    """Those in the values, in their lists, and in the arguments of their `Class<...>`."""
    while pending:
        evaluator.budget.spend()
        value = pending.pop()
        if isinstance(value, str):
            yield from (piece for piece in pieces_of(value) if isinstance(piece, Written))
        elif isinstance(value, tuple):
            pending += value
        elif isinstance(value, Instantiation):
            ((layout, scope, _),) = value.layers
            for argument in tree.operands(layout.parents[0][0]):
                try:
                    pending.append(evaluator.evaluate(argument, scope))
                except Unknown:
                    continue
