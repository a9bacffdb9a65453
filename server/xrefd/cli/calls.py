"""What `callers`, `callees` and `paths` print."""

from collections.abc import Collection, Sequence
from functools import partial

from xrefd.cli.branches import branch_lines, section_lines
from xrefd.cli.formats import (
    Json,
    Printout,
    as_json,
    container_json,
    faces_json,
    rows_json,
    symbol_json,
)
from xrefd.cli.readable import face_lines, heading
from xrefd.cli.session import Position, Session, parse_target
from xrefd.cli.terminal import Paint
from xrefd.features.labels import title_of
from xrefd.features.program.graph import CallGraph
from xrefd.features.program.paths import Step, find_paths
from xrefd.features.program.pictures import Picture
from xrefd.features.program.reports import chain_items, chain_summary, summary_of, walk_items
from xrefd.features.program.walks import Branch, Level, Walk
from xrefd.features.targets import notes_of
from xrefd.model.spellings import Face, Target
from xrefd.model.symbols import TYPE_KINDS


def _graph(session: Session, is_wide: bool) -> CallGraph:
    return CallGraph(session.project, partial(session.bars.show, "searching"), is_wide=is_wide)


def _drawn(picture: Picture, format: str) -> list[str]:
    return picture.dot() if format == "dot" else picture.mermaid()


def print_walk(
    target: str,
    paths: Sequence[str],
    *,
    is_upwards: bool,
    depth: int,
    roles: Collection[str],
    is_wide: bool,
    format: str,
    color: str,
) -> int:
    asked = parse_target(target)
    session = Session.on(asked, paths)

    def ask() -> Printout:
        within = list(map(session.workspace.canonical, paths))
        walk = Walk(_graph(session, is_wide), is_upwards=is_upwards, roles=roles, within=within)
        targets = session.targets(asked)
        if not is_upwards:  # a constructor's name is also its class's, which calls nothing
            targets = [each for each in targets if each.symbol.kind not in TYPE_KINDS] or targets
        trees = [(each, walk.level(each.symbol, depth)) for each in targets]
        is_found = any(level.sure or level.undecided for _, level in trees)
        notes = [*dict.fromkeys(note for each, _ in trees for note in notes_of(each)), *walk.notes]
        if format == "json":
            results = [_tree_json(session, walk, *tree) for tree in trees]
            return Printout([as_json({"results": results, "notes": notes})], (), is_found)
        if format == "text":
            lines = _tree_lines(session, Paint(color), walk, trees)
        else:
            picture = Picture()
            for each, level in trees:
                picture.add_walk(walk, each.symbol, level)
            lines, notes = _drawn(picture, format), notes + picture.notes
        return Printout(lines, session.warnings_for(notes), is_found)

    return session.settled(ask).print()


def _tree_lines(
    session: Session, paint: Paint, walk: Walk, trees: Sequence[tuple[Target, Level]]
) -> list[str]:
    lines, earlier = [], list[Face]()
    for each, level in trees:
        lines += ["", heading(paint, title_of(each.symbol), summary_of(walk, level), each.is_guess)]
        lines += branch_lines(session, paint, walk_items(walk, level))
        if (faces := session.project.semantics.faces_of(each.symbol)) != earlier:
            lines += face_lines(session, paint, earlier := faces)
    return lines[1:]


def _tree_json(session: Session, walk: Walk, target: Target, level: Level) -> Json:
    faces = faces_json(session, session.project.semantics.faces_of(target.symbol))
    return (
        {"title": title_of(target.symbol), "symbol": symbol_json(session, target.symbol)}
        | _level_json(session, walk, level)
        | {"faces": faces, "guess": target.is_guess}
    )


def _level_json(session: Session, walk: Walk, level: Level | None) -> Json:
    def described(branch: Branch) -> Json:
        edge = branch.edge
        own = container_json(edge.other) | {
            "path": session.shown(edge.place.path),
            "rows": rows_json(session, [s for s in edge.sites if s.path == edge.place.path]),
            "repeat": branch.repeat,
            "stop": branch.stop,
            "via": edge.via,
        }
        if not walk.is_upwards:
            own["symbol"] = edge.symbol and symbol_json(session, edge.symbol)
        return own | _level_json(session, walk, branch.below)

    return {
        f"{walk.noun}s": level and list(map(described, level.sure)),
        "undecided": level and list(map(described, level.undecided)),
    }


def print_paths(
    start: str,
    goal: str,
    *,
    roles: Collection[str],
    depth: int,
    limit: int,
    is_wide: bool,
    format: str,
    color: str,
) -> int:
    asked = parse_target(start), parse_target(goal)
    session = Session(*(each for each in asked if isinstance(each, Position)))

    def ask() -> Printout:
        ends = [session.targets(each) for each in asked]
        starts, goals = ([target.symbol for target in end] for end in ends)
        found = find_paths(_graph(session, is_wide), starts, goals, roles, depth, limit)
        notes = [*(note for end in ends for each in end for note in notes_of(each)), *found.notes]
        if format == "json":
            chains = [{"steps": [_step_json(session, s) for s in chain]} for chain in found.chains]
            return Printout([as_json({"paths": chains, "notes": notes})], (), bool(chains))
        if format == "text":
            paint, items = Paint(color), chain_items(session.workspace, found.chains)
            title = heading(paint, f"{start} → {goal}", chain_summary(found.chains), False)
            lines = [title, *section_lines(session, paint, items)]
        else:
            (picture := Picture()).add_chains(found.chains)
            lines = _drawn(picture, format)
        return Printout(lines, session.warnings_for(notes), bool(found.chains))

    return session.settled(ask).print()


def _step_json(session: Session, step: Step) -> Json:
    place = step.edge.place
    return {
        "from": symbol_json(session, step.caller),
        "to": symbol_json(session, step.callee),
        "via": step.edge.via,
        "path": session.shown(place.path),
        "rows": rows_json(session, [s for s in step.edge.sites if s.path == place.path]),
    }
