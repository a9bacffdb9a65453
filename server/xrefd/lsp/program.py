"""Our requests about the whole program. Each answers with a tree of labelled places."""

from collections.abc import Iterable, Sequence

from xrefd.features.labels import title_of
from xrefd.features.program import reports
from xrefd.features.program.diffs import Diff
from xrefd.features.program.graph import CallGraph
from xrefd.features.program.impact import find_impact
from xrefd.features.program.paths import find_paths
from xrefd.features.program.pictures import Picture
from xrefd.features.program.reports import Item
from xrefd.features.program.unused import find_unused
from xrefd.features.program.walks import Walk
from xrefd.features.targets import find_targets, notes_of, sought_as
from xrefd.lsp import params
from xrefd.lsp.connection import Json
from xrefd.lsp.query import Query
from xrefd.lsp.uris import path_of, uri_of
from xrefd.model.errors import UserError
from xrefd.model.paths import inside_any, is_within, relative
from xrefd.model.spellings import Target
from xrefd.text import counted

_MOST_CHAINS = 20


def _enter(query: Query, request: params.OfProgram) -> None:
    if request.text_document and request.text_document.uri.startswith("file:"):
        query.file(request.text_document.uri)
    elif folders := query.folders():
        named = next(filter(None, map(path_of, request.within)), "")
        query.enter(next((f for f in folders if named and is_within(named, f.root)), folders[0]))
    else:
        raise UserError("there is no folder to search: open one, or a file")


def _named(query: Query, name: str) -> list[Target]:
    found = find_targets(query.project, name.strip())
    if not found.targets:
        hint = f"; did you mean {', '.join(found.near)}?" if found.near else ""
        raise UserError(f"there is no {sought_as(name)}{hint}")
    return found.targets


def _targets(query: Query, request: params.Calls) -> list[Target]:
    _enter(query, request)
    if request.target:
        return _named(query, request.target)
    if request.position is None or request.text_document is None:
        raise UserError("give a target, or a textDocument with a position")
    path = query.file(request.text_document.uri)
    symbols = query.project.semantics.symbols_at(path, query.offset(path, request.position))
    if not symbols:
        raise UserError("no name here")
    return list(map(Target, symbols))


def _within(query: Query, request: params.OfProgram) -> list[str]:
    paths = filter(None, map(path_of, request.within))
    return list(map(query.project.workspace.canonical, paths))


def callers(query: Query, request: params.Calls) -> Json:
    return _walked(query, request, is_upwards=True)


def callees(query: Query, request: params.Calls) -> Json:
    return _walked(query, request, is_upwards=False)


def _walked(query: Query, request: params.Calls, *, is_upwards: bool) -> Json:
    targets, picture, items = _targets(query, request), Picture(), list[Item]()
    graph = CallGraph(query.project, query.advance, is_wide=request.wide)
    walk = Walk(graph, is_upwards=is_upwards, roles=request.roles, within=_within(query, request))
    title = f"{walk.noun.capitalize()}s of {targets[0].symbol.qualified_name}"
    query.title = "Finding the " + title[0].lower() + title[1:]
    for symbol in (target.symbol for target in targets):
        level = walk.level(symbol, request.depth or 1)
        picture.add_walk(walk, symbol, level)
        item = Item(title_of(symbol), next(iter(symbol.origins), None))
        item.count, item.children = reports.summary_of(walk, level), reports.walk_items(walk, level)
        items.append(item)
    notes = [*(note for target in targets for note in notes_of(target)), *walk.notes]
    return _reply(query, title, items, notes, picture)


def paths(query: Query, request: params.Paths) -> Json:
    ends = _targets(query, request), _named(query, request.to)
    starts, goals = ([target.symbol for target in end] for end in ends)
    query.title = f"Finding chains of calls to {request.to}"
    graph = CallGraph(query.project, query.advance, is_wide=request.wide)
    found = find_paths(graph, starts, goals, request.roles, request.depth or 20, _MOST_CHAINS)
    (picture := Picture()).add_chains(found.chains)
    title = f"{starts[0].qualified_name} → {request.to}: {reports.chain_summary(found.chains)}"
    notes = [*(note for end in ends for each in end for note in notes_of(each)), *found.notes]
    items = reports.chain_items(query.project.workspace, found.chains)
    return _reply(query, title, items, notes, picture)


def impact(query: Query, request: params.Impact) -> Json:
    _enter(query, request)
    query.title, workspace = "Finding the impact of the diff", query.project.workspace
    diff = Diff(workspace, request.diff.replace("\r\n", "\n"))
    found = find_impact(query.project, diff, request.depth or 3, query.advance)
    items = reports.impact_items(workspace, found)
    return _reply(query, f"Impact: {reports.impact_summary(found)}", items, found.notes)


def unused(query: Query, request: params.OfProgram) -> Json:
    _enter(query, request)
    query.title, workspace = "Finding unused code", query.project.workspace
    files = workspace.paths()
    if within := _within(query, request):
        files = sorted({*inside_any(files, within), *filter(workspace.holds, within)})
    found = find_unused(query.project, files, query.advance)
    title = f"Not needed: {counted(len(found.dead), 'symbol')} in {counted(len(files), 'file')}"
    return _reply(query, title, reports.unused_items(workspace, found.dead), found.notes)


def _reply(
    query: Query,
    title: str,
    items: Iterable[Item],
    notes: Sequence[str],
    picture: Picture | None = None,
) -> Json:
    diagram = picture and {
        "mermaid": "\n".join(picture.mermaid()),
        "locations": {b.name: query.location(b.place) for b in picture.boxes.values() if b.place},
        "notes": picture.notes,
    }
    return {
        "title": title,
        "root": uri_of(query.folder.root),
        "items": [_item(query, item) for item in items],
        "notes": list(dict.fromkeys(notes)),
        "diagram": diagram,
    }


def _item(query: Query, item: Item) -> Json:
    place, remark = item.place, f"({item.remark})" if item.remark else ""
    location = query.location(place) if place else None
    where = ""
    if place and location:
        is_outside = query.project.workspace.in_library(place.path)
        path = place.path if is_outside else relative(place.path, query.folder.root)
        where = f"{path}:{location['range']['start']['line'] + 1}"
    return {
        "label": item.label,
        "detail": "  ".join(filter(None, (where, item.count, item.marks, remark))),
        "location": location,
        "children": [_item(query, child) for child in item.children],
    }
