"""What `callers` prints: the functions that use a symbol, and those that call them."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from xrefd.cli.formats import (
    Json,
    Printout,
    as_json,
    container_json,
    faces_json,
    row_json,
    symbol_json,
)
from xrefd.cli.readable import face_lines, heading
from xrefd.cli.results import labels_of, name_of, title_of
from xrefd.cli.session import Position, Session
from xrefd.cli.terminal import Paint, counted
from xrefd.features.calls import (
    MADE_BY_MACRO,
    Caller,
    Incoming,
    incoming_calls,
    is_made_by_macro,
    symbol_of_caller,
)
from xrefd.features.groups import Row, grouped
from xrefd.features.targets import notes_of
from xrefd.model.spellings import Face
from xrefd.model.symbols import Place, Symbol


class Node(Struct):
    caller: Caller
    below: "Level | None" = None
    # Why it has nothing below it, other than the depth
    repeat: Literal["recursive", "shown above"] | None = None
    stop: str | None = None


class Level(Struct):
    callers: list[Node]
    undecided: list[Node]  # never followed: a doubt would spread to all below it


class _Walk:
    def __init__(self, session: Session) -> None:
        self._project = session.project
        self._incoming: dict[str, Incoming] = {}
        self._depths: dict[str, int] = {}  # how far each symbol has been followed

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(n for found in self._incoming.values() for n in found.notes))

    def level(self, symbol: Symbol, depth: int, above: tuple[str, ...] = ()) -> Level:
        if symbol.id not in self._incoming:
            self._incoming[symbol.id] = incoming_calls(self._project, symbol)
        self._depths[symbol.id] = depth
        incoming = self._incoming[symbol.id]
        return Level(
            [self._node(caller, depth - 1, (*above, symbol.id)) for caller in incoming.callers],
            [Node(caller) for caller in incoming.undecided],
        )

    def _node(self, caller: Caller, depth: int, above: tuple[str, ...]) -> Node:
        symbol = symbol_of_caller(self._project, caller) if depth else None
        if symbol is None:
            is_cut = depth and is_made_by_macro(self._project, caller)
            return Node(caller, stop=MADE_BY_MACRO if is_cut else None)
        if symbol.id in above:
            return Node(caller, repeat="recursive")
        if self._depths.get(symbol.id, 0) >= depth:
            earlier = self._incoming[symbol.id]
            return Node(
                caller, repeat="shown above" if earlier.callers or earlier.undecided else None
            )
        return Node(caller, self.level(symbol, depth, above))


def callers(session: Session, target: Position | str, depth: int, paint: Paint | None) -> Printout:
    """With no paint, as JSON."""
    walk = _Walk(session)
    trees = [(each, walk.level(each.symbol, depth)) for each in session.targets(target)]
    is_found = any(level.callers or level.undecided for _, level in trees)
    notes = [*dict.fromkeys(note for each, _ in trees for note in notes_of(each)), *walk.notes]
    faces_of = session.project.semantics.faces_of
    if paint is None:
        results = [
            {"title": title_of(each.symbol), "symbol": symbol_json(session, each.symbol)}
            | _level_json(session, level)
            | {"faces": faces_json(session, faces_of(each.symbol)), "guess": each.is_guess}
            for each, level in trees
        ]
        return Printout([as_json({"results": results, "notes": notes})], (), is_found)
    lines, earlier = [], list[Face]()
    for each, level in trees:
        summary = counted(len(level.callers), "caller") if level.callers else "no callers"
        summary += f", and {len(level.undecided):,} undecided" if level.undecided else ""
        lines += ["", heading(paint, title_of(each.symbol), summary, each.is_guess)]
        lines += _branches(session, level, paint)
        if (faces := faces_of(each.symbol)) != earlier:
            lines += face_lines(session, paint, earlier := faces)
    return Printout(lines[1:], session.warnings_for(notes), is_found)


def _branches(session: Session, level: Level, paint: Paint) -> Iterator[str]:
    nodes = [*level.callers, *level.undecided]
    for node in nodes:
        caller, first = node.caller, node.caller.sites[0]
        cells = (
            paint("group", name_of(caller.container) if caller.container else "(top level)"),
            paint("path", session.where(Place(first.path, first.offset, first.length))),
            paint("faint", counted(len(caller.sites), "use")) if len(caller.sites) > 1 else "",
            paint("label", labels_of(caller.sites)),
            paint("faint", f"({why})") if (why := node.repeat or node.stop) else "",
        )
        joint, rail = ("└─ ", "   ") if node is nodes[-1] else ("├─ ", "│  ")
        yield joint + "  ".join(filter(None, cells))
        if node.below:
            yield from (rail + line for line in _branches(session, node.below, paint))


def _level_json(session: Session, level: Level | None) -> Json:
    def listed(nodes: Sequence[Node]) -> list[Json]:
        return [
            container_json(node.caller.container)
            | {
                "path": session.shown(node.caller.path),
                "rows": [row_json(session, row) for row in _rows(session, node.caller)],
                "repeat": node.repeat,
                "stop": node.stop,
            }
            | _level_json(session, node.below)
            for node in nodes
        ]

    if level is None:
        return {"callers": None, "undecided": None}
    return {"callers": listed(level.callers), "undecided": listed(level.undecided)}


def _rows(session: Session, caller: Caller) -> list[Row]:
    [file] = grouped(session.workspace, caller.sites, "utf-8")
    return file.groups[0].rows
