"""Each answer as a tree of labelled places, which the text format and the editors show."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec import Struct

from xrefd.features.groups import line_text
from xrefd.features.labels import labels_of, name_of, title_of
from xrefd.features.program.graph import Edge
from xrefd.features.program.impact import Affected, Impact
from xrefd.features.program.paths import Step
from xrefd.features.program.unused import Dead
from xrefd.features.program.walks import Level, Walk
from xrefd.model.paths import relative
from xrefd.model.symbols import FUNCTION_KINDS, Occurrence, Place, Symbol
from xrefd.text import counted
from xrefd.workspace.workspace import Workspace

_LONGEST_LINE = 160
_KINDS_OF_DEAD = {
    "unused": "Unused",
    "only-written": "Only written",
    "only-in-tests": "Used only in tests",
}
_VIAS = {"address": "address taken", "lambda": "in a lambda"}


class Item(Struct):
    label: str
    place: Place | None = None
    count: str = ""
    marks: str = ""
    remark: str = ""
    children: list["Item"] = []


def _place(use: Occurrence) -> Place:
    return Place(use.path, use.offset, use.length)


def _line(workspace: Workspace, place: Place) -> str:
    line = line_text(workspace.text(place.path), place.offset).strip()
    return line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "…"


def _short(symbol: Symbol) -> str:
    return symbol.qualified_name + "()" if symbol.kind in FUNCTION_KINDS else title_of(symbol)


def _marks(edge: Edge) -> str:
    labels = labels_of(edge.sites)[1:-1]
    via = edge.via and _VIAS.get(edge.via, edge.via)
    is_told = edge.via == "virtual" and "via base" in labels
    return (
        f"[{both}]" if (both := ", ".join(filter(None, (None if is_told else via, labels)))) else ""
    )


def _of_edge(edge: Edge, label: str) -> Item:
    count = counted(len(edge.sites), "use") if len(edge.sites) > 1 else ""
    return Item(label, edge.place, count, _marks(edge))


def summary_of(walk: Walk, level: Level) -> str:
    summary = counted(len(level.sure), walk.noun) if level.sure else f"no {walk.noun}s"
    return summary + (f", and {len(level.undecided):,} undecided" if level.undecided else "")


def walk_items(walk: Walk, level: Level) -> list[Item]:
    items = []
    for branch in (*level.sure, *level.undecided):
        edge, workspace = branch.edge, walk.graph.project.workspace
        nameless = "(top level)" if walk.is_upwards else _line(workspace, edge.place)
        items.append(item := _of_edge(edge, name_of(edge.other) if edge.other else nameless))
        item.remark = branch.repeat or branch.stop or ""
        item.children = walk_items(walk, branch.below) if branch.below else []
    return items


def chain_summary(chains: Sequence[Sequence[Step]]) -> str:
    if not chains:
        return "no chain of calls"
    return f"{counted(len(chains), 'shortest chain')} of {counted(len(chains[0]), 'step')}"


def chain_items(workspace: Workspace, chains: Sequence[Sequence[Step]]) -> list[Item]:
    """Chains that begin alike share their beginning."""
    top: list[Item] = []
    known: dict[tuple[str, ...], Item] = {}
    for chain in chains:
        key: tuple[str, ...] = (chain[0].caller.id,)
        if key not in known:
            known[key] = Item(_short(chain[0].caller), next(iter(chain[0].caller.origins), None))
            top.append(known[key])
        for step in chain:
            parent, key = known[key], (*key, step.callee.id)
            if key not in known:
                known[key] = _of_edge(step.edge, _short(step.callee))
                known[key].remark = _line(workspace, step.edge.place)
                parent.children.append(known[key])
    return top


def _by_function(workspace: Workspace, uses: Sequence[tuple[Occurrence, str]]) -> list[Item]:
    groups: dict[object, Item] = {}
    for use, why in uses:
        label = name_of(use.container) if use.container else "(top level)"
        group = groups.setdefault((use.path, use.container), Item(label))
        marks = labels_of([use], explains=True)
        line = _line(workspace, _place(use))
        group.children.append(Item(line, _place(use), use.role.label, marks, why))
    return list(groups.values())


def _heading_of(affected: Affected, children: list[Item]) -> Item:
    change = affected.change
    what = f"{change.part} changed" if change.part else change.what
    return Item(title_of(change.symbol), change.place, marks=f"[{what}]", children=children)


def impact_items(workspace: Workspace, impact: Impact) -> list[Item]:
    broken = [
        _heading_of(a, _by_function(workspace, a.broken)) for a in impact.affected if a.broken
    ]
    changed = []
    for each in impact.affected:
        children = _by_function(workspace, [(use, "") for use in each.uses + each.undecided])
        children += [Item(_short(s), s.origins[0], marks="[override]") for s in each.overrides]
        changed.append(item := _heading_of(each, children))
        others = counted(len(each.uses), "other use" if each.broken else "use")
        item.count = others + " outside the diff"
    tests = [
        _of_edge(t.edge, name_of(t.edge.other) if t.edge.other else "(top level)")
        for t in impact.tests
    ]
    for item, test in zip(tests, impact.tests, strict=True):
        item.remark = " → ".join(symbol.name for symbol in test.chain)
    count = counted(sum(len(each.broken) for each in impact.affected), "use")
    sections = (
        Item("Broken", count=count, children=broken),
        Item("Changed", count=counted(len(changed), "symbol"), children=changed),
        Item("Tests that reach the change", count=counted(len(tests), "test"), children=tests),
    )
    return [section for section in sections if section.children]


def impact_summary(impact: Impact) -> str:
    broken = sum(len(each.broken) for each in impact.affected)
    uses = counted(broken + sum(len(each.uses) for each in impact.affected), "use")
    return f"{counted(len(impact.affected), 'symbol')}, {uses} outside the diff, {broken:,} broken"


def unused_items(workspace: Workspace, dead: Sequence[Dead]) -> Iterator[Item]:
    for why, label in _KINDS_OF_DEAD.items():
        some = [each for each in dead if each.why == why]
        files = [
            Item(relative(path, workspace.root), children=[_of_dead(each) for each in in_file])
            for path, in_file in groupby(some, key=lambda each: each.place.path)
        ]
        if some:
            yield Item(label, count=counted(len(some), "symbol"), children=files)


def _of_dead(dead: Dead) -> Item:
    return Item(
        title_of(dead.symbol), dead.place, counted(len(dead.uses), "use") if dead.uses else ""
    )
