"""Calls as a diagram, for Graphviz and Mermaid. Functions are clustered by class."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from xrefd.features.program.graph import Edge
from xrefd.features.program.paths import Step
from xrefd.features.program.walks import Level, Walk
from xrefd.model.paths import name_of
from xrefd.model.symbols import FUNCTION_KINDS, Certainty, Kind, Place, Symbol
from xrefd.text import counted

_IN_CLASSES = (Kind.METHOD, Kind.CONSTRUCTOR, Kind.MEMBER)
_MERMAID_SYNTAX = re.compile(r"[^A-Za-z0-9 ]")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class Box(NamedTuple):
    name: str  # in the diagram's language
    label: str
    cluster: str
    place: Place | None


class Picture:
    def __init__(self) -> None:
        self.boxes: dict[str, Box] = {}
        self._arrows: dict[tuple[str, str], str] = {}
        self._undrawn = 0

    @property
    def notes(self) -> list[str]:
        return [f"not drawn: {counted(self._undrawn, 'undecided call')}"] * bool(self._undrawn)

    def add_walk(self, walk: Walk, symbol: Symbol, level: Level) -> None:
        own = self._box_of(symbol)
        self._undrawn += 0 if walk.is_upwards else len(level.undecided)
        for branch in (*level.sure, *(level.undecided if walk.is_upwards else ())):
            other = walk.graph.symbol_of(branch.edge)
            box = self._box_of(other) if other else self._nameless(branch.edge)
            self._join(*((box, own) if walk.is_upwards else (own, box)), branch.edge, branch.stop)
            if other and branch.below:
                self.add_walk(walk, other, branch.below)

    def add_chains(self, chains: Iterable[Sequence[Step]]) -> None:
        for caller, callee, edge in (step for chain in chains for step in chain):
            self._join(self._box_of(caller), self._box_of(callee), edge, None)

    def _box_of(self, symbol: Symbol) -> Box:
        cluster = symbol.scope if symbol.kind in _IN_CLASSES else ""
        label = symbol.name if cluster else symbol.qualified_name
        label += "()" * (symbol.kind in FUNCTION_KINDS)
        return self._box(symbol.id, label, cluster, next(iter(symbol.origins), None))

    def _nameless(self, edge: Edge) -> Box:
        label = edge.other.qualified_name if edge.other else name_of(edge.place.path)
        return self._box(f"{edge.place.path} {label}", label, "", edge.place)

    def _box(self, key: str, label: str, cluster: str, place: Place | None) -> Box:
        return self.boxes.setdefault(key, Box(f"n{len(self.boxes)}", label, cluster, place))

    def _join(self, caller: Box, callee: Box, edge: Edge, stop: str | None) -> None:
        certainty = min(site.certainty for site in edge.sites)
        doubt = None if certainty is Certainty.BOUND or edge.via == "virtual" else certainty.label
        marks = ", ".join(filter(None, (edge.via, doubt, stop and "not followed")))
        self._arrows.setdefault((caller.name, callee.name), marks)

    def _clusters(self) -> dict[str, list[Box]]:
        clusters: dict[str, list[Box]] = {}
        for box in self.boxes.values():
            clusters.setdefault(box.cluster, []).append(box)
        return clusters

    def dot(self) -> list[str]:
        from graphviz import Digraph, escape

        def literal(text: str) -> str:
            return str(
                escape(_UNPRINTABLE.sub("?", text).replace("&", "&amp;").replace("<", "&lt;"))
            )

        graph = Digraph("calls", graph_attr={"rankdir": "LR"}, node_attr={"shape": "box"})
        for number, (cluster, boxes) in enumerate(self._clusters().items()):
            part = Digraph(f"cluster_{number}", graph_attr={"label": literal(cluster)})
            for box in boxes:
                (part if cluster else graph).node(box.name, literal(box.label))
            if cluster:
                graph.subgraph(part)
        for (caller, callee), marks in self._arrows.items():
            graph.edge(caller, callee, marks or None, style="dashed" if marks else None)
        return list(graph.source.splitlines())

    def mermaid(self) -> list[str]:
        lines = ["flowchart LR"]
        for number, (cluster, boxes) in enumerate(self._clusters().items()):
            nodes = [f"  {box.name}[{_quoted(box.label)}]" for box in boxes]
            opening = f"  subgraph c{number}[{_quoted(cluster)}]"
            lines += [opening, *("  " + node for node in nodes), "  end"] if cluster else nodes
        for (caller, callee), marks in self._arrows.items():
            lines.append(f"  {caller} {f'-.->|{_quoted(marks)}|' if marks else '-->'} {callee}")
        return lines


def _quoted(text: str) -> str:
    """Mermaid reads Markdown, HTML, maths and icons in a label, but none of them in an entity."""
    printable = _UNPRINTABLE.sub("?", text)
    return '"' + _MERMAID_SYNTAX.sub(lambda found: f"#{ord(found[0])};", printable) + '"'
