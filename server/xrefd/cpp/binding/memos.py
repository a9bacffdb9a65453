"""Memoising queries that call each other, so that no result depends on what was asked before.

A result that met a cycle or a limit depends on where its question began. It is kept only until
that question is answered. A long chain of plain queries meets no limit: its far end is answered
first, and the question is then asked again.
"""

import sys
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, Final, TypeVar

_Key = TypeVar("_Key", bound=Hashable)
_Value = TypeVar("_Value")
_File = TypeVar("_File")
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
    __slots__ = (
        *("_budget_level", "_is_resuming", "_open", "_outer_depth", "_provisional", "_tainted"),
        *("depth", "guesses", "steps"),
    )

    def __init__(self) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES))
        self.guesses = 0  # rises whenever a type rests on a guess
        self.depth = self.steps = 0  # of the present budget
        self._outer_depth, self._is_resuming = 0, False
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
            met, self._tainted, self.guesses = self._tainted, outer, guesses
            if met != _SETTLED:
                self._hand_up(met, level)
        return value

    def settle_use(
        self,
        table: dict[int, _Value],
        index: int,
        if_circular: _Value,
        compute: Callable[[Any, _File, int], _Value],
        file: _File,
    ) -> _Value:
        """The same for one use as it is written, which has a budget of its own. Most queries are
        such, so this repeats a part of `settle` to spare a call."""
        query, opened = (id(table), index), self._open
        if query in opened or (self._provisional and query in self._provisional):
            return self.settle(table, index, if_circular, compute, file, index)
        depth, steps, outer_depth, budget_level = (
            self.depth, self.steps, self._outer_depth, self._budget_level
        )  # fmt: skip
        if budget_level and outer_depth + depth > _DEEPEST_STACK:
            ask = partial(self.settle_use, table, index, if_circular, compute, file)
            raise _TooDeep(query, if_circular, ask)
        level = opened[query] = self._budget_level = len(opened) + 1
        self.depth, self.steps, self._outer_depth = 0, 0, outer_depth + depth + 1
        outer, guesses, self._tainted = self._tainted, self.guesses, _SETTLED
        try:
            value = compute(self, file, index)
            if self._tainted > level:
                table[index] = value
            elif self._tainted < level:
                self._provisional[query] = value, self._tainted
            return value
        except _TooDeep as stop:
            self._tainted, deepest = level, stop
            if budget_level or self._is_resuming:
                raise
        except BaseException:
            self._tainted = level
            raise
        finally:
            del opened[query]
            self.depth, self.steps, self.guesses = depth, steps, guesses
            self._outer_depth, self._budget_level = outer_depth, budget_level
            met, self._tainted = self._tainted, outer
            if met != _SETTLED:
                self._hand_up(met, level)
        return self._far_end_first(
            deepest, partial(self.settle_use, table, index, if_circular, compute, file)
        )

    def keep(self, table: dict[_Key, _Value], key: _Key, value: _Value) -> _Value:
        """For a cheap query that can come back to itself only through one that is settled."""
        if self._tainted == _SETTLED:
            table[key] = value
        return value

    def _hand_up(self, met: int, level: int) -> None:
        """The query at the level has ended, and met a cycle or a limit."""
        if met < level:
            self._tainted = min(self._tainted, met)
        elif self._provisional:
            self._forget_provisional(level)

    def _far_end_first(self, deepest: _TooDeep, ask: Callable[[], _Value]) -> _Value:
        pending, level, self._is_resuming = [deepest], len(self._open), True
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
            self._is_resuming = False
            self._forget_provisional(level)

    def _forget_provisional(self, level: int) -> None:
        self._provisional = {q: known for q, known in self._provisional.items() if known[1] < level}
