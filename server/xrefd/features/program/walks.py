"""The call graph as a tree below one symbol."""

from collections.abc import Collection, Sequence
from typing import Literal

from msgspec import Struct

from xrefd.features.program.graph import CallGraph, Edge, Edges
from xrefd.model.paths import is_within
from xrefd.model.symbols import Symbol
from xrefd.text import counted


class Branch(Struct):
    edge: Edge
    below: "Level | None" = None
    # Why it has nothing below it, other than the depth
    repeat: Literal["recursive", "shown above"] | None = None
    stop: str | None = None


class Level(Struct):
    sure: list[Branch]
    undecided: list[Branch]


class Walk:
    """`roles` picks the first level's sites; `within` the files and folders of every level's."""

    def __init__(
        self,
        graph: CallGraph,
        *,
        is_upwards: bool,
        roles: Collection[str] = (),
        within: Sequence[str] = (),
    ) -> None:
        self.graph, self.is_upwards, self._roles, self._within = graph, is_upwards, roles, within
        self._depths: dict[str, int] = {}  # how far each symbol has been followed
        self._dead_ends: set[str] = set()
        self._left_out = 0

    @property
    def noun(self) -> str:
        return "caller" if self.is_upwards else "callee"

    @property
    def notes(self) -> list[str]:
        outside = f"left out, with all beyond them: {counted(self._left_out, self.noun)} elsewhere"
        return self.graph.notes + [outside] * bool(self._left_out)

    def level(self, symbol: Symbol, depth: int, above: tuple[str, ...] = ()) -> Level:
        self._depths[symbol.id] = depth
        edges = self._edges(symbol, is_first=not above)
        if not edges.sure and not edges.undecided:
            self._dead_ends.add(symbol.id)
        return Level(
            [self._branch(edge, depth - 1, (*above, symbol.id)) for edge in edges.sure],
            [Branch(edge) for edge in edges.undecided],
        )

    def _edges(self, symbol: Symbol, *, is_first: bool) -> Edges:
        if not self.is_upwards:
            edges = self.graph.callees(symbol)
        else:
            edges = (
                self.graph.users(symbol, self._roles) if is_first else self.graph.callers(symbol)
            )
        sure = list(filter(self._is_inside, edges.sure))
        self._left_out += len(edges.sure) - len(sure)
        return Edges(sure, list(filter(self._is_inside, edges.undecided)))

    def _is_inside(self, edge: Edge) -> bool:
        homes = edge.symbol.origins if edge.symbol and not self.is_upwards else ()
        paths = [place.path for place in homes[:1] or [edge.place]]
        return not self._within or any(is_within(p, each) for p in paths for each in self._within)

    def _branch(self, edge: Edge, depth: int, above: tuple[str, ...]) -> Branch:
        symbol = self.graph.symbol_of(edge) if depth else None
        if symbol is None or edge.stop:
            return Branch(edge, stop=edge.stop if depth else None)
        if symbol.id in above:
            return Branch(edge, repeat="recursive")
        if self._depths.get(symbol.id, 0) >= depth:
            return Branch(edge, repeat=None if symbol.id in self._dead_ends else "shown above")
        if not self.is_upwards and (stop := self.graph.stop_at_many(symbol)):
            return Branch(edge, stop=stop)
        return Branch(edge, self.level(symbol, depth, above))
