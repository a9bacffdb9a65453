"""Memoising queries that call each other, so that no result depends on what was asked before.

A result that met a cycle or a limit depends on where its question began. It is kept only until
that question is answered. A long chain of plain queries meets no limit: its far end is answered
first, and the question is then asked again.
"""

import sys
from collections.abc import Callable, Hashable
from typing import Any, Final, TypeVar

_Key = TypeVar("_Key", bound=Hashable)
_Value = TypeVar("_Value")
_Query = tuple[int, Hashable]  # the id of its table, and its key

# Past these, inference says "cannot tell". LLVM's iterators, the deepest real case, need about
# 60 levels and 3,000 steps. Each use that is bound as written has a budget of its own.
DEEPEST: Final = 200
MOST_STEPS: Final = 50_000
_DEEPEST_STACK: Final = 250  # levels of all budgets together
_FRAMES: Final = 12_000
_SETTLED: Final = sys.maxsize


class _TooDeep(Exception):
    def __init__(self, query: _Query, if_circular: object, ask: Callable[[], object]) -> None:
        self.query, self.if_circular, self.ask = query, if_circular, ask


class Memos:
    def __init__(self) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES))
        self.guesses = 0  # rises whenever a type rests on a guess
        self.depth = self.steps = 0  # of the present budget
        self._outer_depth = 0
        self._open: dict[_Query, int] = {}  # the queries being answered, with their levels
        self._budget_level = 0  # that of the query that the present budget belongs to
        self._tainted = _SETTLED  # from this level on, results have met a cycle or a limit
        self._provisional: dict[_Query, tuple[Any, int]] = {}

    @property
    def is_in_budget(self) -> bool:
        return bool(self._budget_level)

    def meet_limit(self) -> None:
        self._tainted = min(self._tainted, self._budget_level + 1)

    def settle(
        self,
        table: dict[_Key, _Value],
        key: _Key,
        if_circular: _Value,
        compute: Callable[..., _Value],
        *arguments: object,
    ) -> _Value:
        """Work out what the table lacks, by `compute(self, *arguments)`."""
        query = id(table), key
        if (level := self._open.get(query)) is not None:
            self._tainted = min(self._tainted, level)
            return if_circular
        if self._provisional and query in self._provisional:
            known: _Value = self._provisional[query][0]
            self._tainted = min(self._tainted, self._provisional[query][1])
            return known
        level = self._open[query] = len(self._open) + 1
        outer, guesses, self._tainted = self._tainted, self.guesses, _SETTLED
        try:
            value = compute(self, *arguments)
            if self._tainted > level:
                table[key] = value
            elif self._tainted < level:
                self._provisional[query] = value, self._tainted
        except BaseException:
            self._tainted = level
            raise
        finally:
            del self._open[query]
            met, self.guesses = self._tainted, guesses
            self._tainted = min(outer, met) if met < level else outer
            if self._provisional and level <= met < _SETTLED:
                self._forget_provisional(level)
        return value

    def settle_afresh(
        self,
        table: dict[_Key, _Value],
        key: _Key,
        if_circular: _Value,
        compute: Callable[..., _Value],
        *arguments: object,
    ) -> _Value:
        """The same, for a query that nothing is given to. It has a budget of its own."""
        if not self._budget_level:
            return self._outermost(
                lambda: self._with_budget(table, key, if_circular, compute, arguments)
            )
        query = id(table), key
        is_new = query not in self._open and query not in self._provisional
        if self._outer_depth + self.depth > _DEEPEST_STACK and is_new:
            raise _TooDeep(
                query,
                if_circular,
                lambda: self._with_budget(table, key, if_circular, compute, arguments),
            )
        return self._with_budget(table, key, if_circular, compute, arguments)

    def _with_budget(
        self,
        table: dict[_Key, _Value],
        key: _Key,
        if_circular: _Value,
        compute: Callable[..., _Value],
        arguments: tuple[object, ...],
    ) -> _Value:
        outer = self.depth, self.steps, self._outer_depth, self._budget_level
        self._outer_depth += self.depth + 1
        self.depth, self.steps, self._budget_level = 0, 0, len(self._open) + 1
        try:
            return self.settle(table, key, if_circular, compute, *arguments)
        finally:
            self.depth, self.steps, self._outer_depth, self._budget_level = outer

    def _outermost(self, ask: Callable[[], _Value]) -> _Value:
        try:
            return ask()
        except _TooDeep as first:
            pending, level = [first], len(self._open)
        try:
            while True:
                try:
                    if not pending:
                        return ask()
                    self._provisional[pending[-1].query] = pending[-1].ask(), level
                    pending.pop()
                except _TooDeep as deeper:
                    if any(each.query == deeper.query for each in pending):
                        self._provisional[deeper.query] = deeper.if_circular, level
                    else:
                        pending.append(deeper)
        finally:
            self._forget_provisional(level)

    def _forget_provisional(self, level: int) -> None:
        self._provisional = {q: known for q, known in self._provisional.items() if known[1] < level}
