"""The shortest chains of calls between two symbols. The search works from both ends."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from xrefd.features.program.graph import CallGraph, Edge, Edges
from xrefd.model.symbols import Symbol
from xrefd.text import counted

MOST_FUNCTIONS = 3000  # whose callers or callees are sought
_CALLERS_A_BODY = 10  # the table gives the callers of so many in the time that binding a body takes


class Step(NamedTuple):
    caller: Symbol
    callee: Symbol
    edge: Edge


class Chains(Struct):
    chains: list[list[Step]]
    notes: list[str]


class _Side:
    def __init__(self, ends: Sequence[Symbol]) -> None:
        self.frontier = list(ends)
        self.distance = {symbol.id: 0 for symbol in ends}
        self.steps: dict[str, list[Step]] = {}  # that lead one nearer to the ends
        self.depth = 0

    def reach(self, symbol: Symbol, step: Step) -> None:
        if symbol.id not in self.distance:
            self.distance[symbol.id] = self.depth
            self.frontier.append(symbol)
        steps = self.steps.setdefault(symbol.id, [])
        is_new = all((s.caller.id, s.callee.id) != (step.caller.id, step.callee.id) for s in steps)
        if self.distance[symbol.id] == self.depth and is_new:
            steps.append(step)


class _Search:
    def __init__(
        self,
        graph: CallGraph,
        starts: Sequence[Symbol],
        goals: Sequence[Symbol],
        roles: Collection[str],
    ) -> None:
        self._graph, self._goals, self._roles = graph, goals, roles
        self.down, self.up = _Side(starts), _Side([])
        self.asked = self.undecided = 0
        self.stops: dict[str, None] = {}

    def begin(self) -> None:
        """The goals are not nodes themselves, so that a function can be found to reach itself."""
        self.up.depth = 1
        for goal in self._goals:
            self._climb(goal, self._graph.users(goal, self._roles))

    def widen(self) -> None:
        is_up = not 0 < _CALLERS_A_BODY * len(self.down.frontier) < len(self.up.frontier)
        side = self.up if is_up else self.down
        level, side.frontier = side.frontier, []
        side.depth += 1
        for symbol in level:
            if (asked := self.asked + 1) > MOST_FUNCTIONS:
                side.frontier.append(symbol)
            elif is_up:
                self._climb(symbol, self._graph.callers(symbol))
            else:
                self._descend(symbol)
            self.asked = asked

    def _climb(self, callee: Symbol, edges: Edges) -> None:
        edges = self._graph.past_macros(edges)
        self.undecided += len(edges.undecided)
        for edge in edges.sure:
            caller = self._graph.symbol_of(edge)
            if edge.stop:
                self.stops[edge.stop] = None
            elif caller:
                self.up.reach(caller, Step(caller, callee, edge))

    def _descend(self, caller: Symbol) -> None:
        edges = self._graph.callees(caller)
        self.undecided += len(edges.undecided)
        for edge in edges.sure:
            if edge.symbol:
                self.down.reach(edge.symbol, Step(caller, edge.symbol, edge))

    def meetings(self) -> list[str]:
        """Of the nodes on the shortest chains, those nearest to the start: each chain has one."""
        down, up = self.down.distance, self.up.distance
        ranks = {key: (down[key] + up[key], down[key]) for key in down if key in up}
        least = min(ranks.values(), default=None)
        return [key for key, rank in ranks.items() if rank == least]

    def chains(self) -> Iterator[list[Step]]:
        for key in self.meetings():
            for head in self._from_start(key):
                yield from (head + tail for tail in self._to_goal(key))

    def _from_start(self, key: str) -> Iterator[list[Step]]:
        if not self.down.distance[key]:
            yield []
        for step in self.down.steps.get(key, ()):
            yield from ([*head, step] for head in self._from_start(step.caller.id))

    def _to_goal(self, key: str) -> Iterator[list[Step]]:
        for step in self.up.steps[key]:
            tails = self._to_goal(step.callee.id) if self.up.distance[key] > 1 else [list[Step]()]
            yield from ([step, *tail] for tail in tails)


def find_paths(
    graph: CallGraph,
    starts: Sequence[Symbol],
    goals: Sequence[Symbol],
    roles: Collection[str],
    longest: int,
    most: int,
) -> Chains:
    """`roles` are those of the last step."""
    search, notes = _Search(graph, starts, goals, roles), list[str]()
    search.begin()
    while not search.meetings() and search.up.frontier:
        if search.asked > MOST_FUNCTIONS:
            notes.append(f"the search stopped after {MOST_FUNCTIONS:,} functions")
        elif search.up.depth + search.down.depth >= longest:
            notes.append(f"chains of over {counted(longest, 'step')} were not sought")
        if notes:
            break
        search.widen()
    chains = list(islice(search.chains(), most + 1))
    if len(chains) > most:
        notes.append(f"there are more chains of this length than the {most:,} shown")
    if search.undecided:
        notes.append(f"not followed: {counted(search.undecided, 'undecided call')} on the way")
    return Chains(chains[:most], list(dict.fromkeys([*notes, *search.stops, *graph.notes])))
