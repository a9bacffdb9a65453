"""What a diff touches that is not in it: uses, overrides, and the tests that reach them."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from xrefd.features.program.declarations import Change, changes_in
from xrefd.features.program.diffs import Diff, Side
from xrefd.features.program.graph import CallGraph, Edge, Progress
from xrefd.features.project import Project
from xrefd.features.references import Answer, OnFile, find_references
from xrefd.model.sources import is_test
from xrefd.model.symbols import (
    FUNCTION_KINDS,
    Certainty,
    Kind,
    Occurrence,
    Place,
    Role,
    Symbol,
)
from xrefd.semantics import Depth
from xrefd.text import counted
from xrefd.workspace.workspace import Workspace

MOST_SYMBOLS = 1000  # each costs a search or two
MOST_FOLLOWED = 100  # functions, on the way to tests
_NAMED = 5
_FOLLOWED_KINDS = FUNCTION_KINDS | {Kind.MACRO, Kind.GLOBAL, Kind.MEMBER}


class Broken(NamedTuple):
    use: Occurrence
    why: str


class Affected(Struct):
    change: Change
    broken: list[Broken] = []
    uses: list[Occurrence] = []
    undecided: list[Occurrence] = []
    overrides: list[Symbol] = []


class Test(NamedTuple):
    edge: Edge
    chain: list[Symbol]  # from what the test calls, down to what was changed


class Impact(Struct):
    affected: list[Affected]  # those with broken uses first
    tests: list[Test]
    notes: list[str]


def find_impact(project: Project, diff: Diff, depth: int, progress: Progress) -> Impact:
    """`depth` is the most calls between a test and a change."""
    study = _Study(project, diff)
    changes = changes_in(study.old, project, diff.files)
    changes.sort(key=lambda change: (change.what == "added", change.part == "body"))
    affected = [Affected(change) for change in changes]
    for done, each in enumerate(affected[:MOST_SYMBOLS]):
        progress(done, len(affected) + 1)
        study.fill(each, partial(_report, progress, done, len(affected) + 1))
    affected.sort(key=lambda each: (not each.broken, not (each.uses or each.overrides)))
    notes = list(study.notes)
    if len(affected) > MOST_SYMBOLS:
        notes.append(f"uses were sought for only {MOST_SYMBOLS:,} of {len(affected):,} symbols")
    if unread := diff.unread:
        named = ", ".join(unread[:_NAMED]) + ", …" * (len(unread) > _NAMED)
        notes.append(f"not read, as no source of the tree: {named}")
    graph = CallGraph(project, lambda _, __: progress(len(affected), len(affected) + 1))
    tests = _tests(graph, affected[:MOST_SYMBOLS], depth, notes)
    return Impact(affected, tests, list(dict.fromkeys(notes)))


def _report(progress: Progress, done: int, total: int, *_: object) -> None:
    progress(done, total)


def _before(workspace: Workspace, diff: Diff) -> Project:
    old = Workspace.like(workspace.recipe)
    old.is_cancelled = workspace.is_cancelled
    for path in workspace.open_paths():
        old.set_buffer(path, workspace.text(path))
    for before, after in diff.files:
        if before.path != after.path:
            old.set_buffer(after.path, b"")
        old.set_buffer(before.path, before.text)
    return Project(old)


class _Study:
    def __init__(self, new: Project, diff: Diff) -> None:
        self.old, self.new = _before(new.workspace, diff), new
        self.notes: dict[str, None] = {}
        self._by_old_path = {before.path: (before, after) for before, after in diff.files}
        self._by_new_path: dict[str, Side] = {after.path: after for _, after in diff.files}

    def fill(self, affected: Affected, on_file: OnFile) -> None:
        change, rows = affected.change, dict[tuple[str, int], Occurrence]()
        if change.after and change.after.origins:
            answer = self._references(self.new, change.after, on_file)
            rows = {(u.path, u.offset): u for u in answer.occurrences if self._is_outside(u)}
            overrides = _overrides(answer)
            affected.overrides = [each for each in overrides if self._is_outside(each.origins[0])]
        if change.before and change.before.origins and change.part != "body":
            answer = self._references(self.old, change.before, on_file)
            affected.broken += self._lost_overrides(_overrides(answer), affected.overrides)
            for was in answer.occurrences:
                if (now := self._moved(was)) is None:
                    continue
                key = now.path, now.offset
                if why := self._why_broken(was, now, rows.get(key)):
                    affected.broken.append(Broken(now, why))
                    rows.pop(key, None)
                else:
                    rows.setdefault(key, now)
            affected.broken.sort(key=lambda each: (each.use.path, each.use.offset))
        for _, use in sorted(rows.items()):
            is_doubtful = use.certainty is Certainty.UNDECIDED
            if change.part != "body" or use.role not in (Role.DECLARATION, Role.DEFINITION):
                (affected.undecided if is_doubtful else affected.uses).append(use)

    def _references(self, project: Project, symbol: Symbol, on_file: OnFile) -> Answer:
        answer = find_references(project, symbol, depth=Depth.LABELLED, on_file=on_file)
        self.notes.update(dict.fromkeys(n for n in answer.notes if "broken" not in n))
        return answer

    def _is_outside(self, use: Occurrence | Place) -> bool:
        side = self._by_new_path.get(use.path)
        return side is None or side.line_of(use.offset) not in side.changed

    def _moved(self, was: Occurrence) -> Occurrence | None:
        """Where it is now. None if the diff has its line."""
        if was.path not in self._by_old_path:
            return was
        before, after = self._by_old_path[was.path]
        if (offset := before.offset_in(after, was.offset)) is None:
            return None
        meaning = self.new.semantics.meaning_at(after.path, offset)
        container = meaning.container if meaning else was.container
        return replace(was, path=after.path, offset=offset, container=container, line=-1)

    def _why_broken(self, was: Occurrence, now: Occurrence, row: Occurrence | None) -> str | None:
        """`row` is the one that the symbol's successor has there."""
        if was.certainty is Certainty.UNDECIDED or was.via_base:
            return None
        self.new.trim()
        semantics, is_spelled = self.new.semantics, not (was.is_implicit or was.via_macro)
        why = semantics.why_misfit(now.path, now.offset) if is_spelled else None
        if why and not self.old.semantics.why_misfit(was.path, was.offset):
            return why
        if row and row.certainty <= was.certainty:
            return None
        if not is_spelled:
            return "no longer uses it"
        meaning = semantics.meaning_at(now.path, now.offset)
        if meaning is None or not meaning.symbols or meaning.certainty > was.certainty:
            return "no longer binds"
        earlier, other = self.old.semantics.meaning_at(was.path, was.offset), meaning.symbols[0]
        if was.role in (Role.DECLARATION, Role.DEFINITION):
            return None if row else "has lost its other declaration"
        if earlier and any(symbol.id == other.id for symbol in earlier.symbols):
            return None
        return f"now means {other.qualified_name}{other.signature}"

    def _lost_overrides(self, before: list[Symbol], after: list[Symbol]) -> Iterator[Broken]:
        kept = {each.id for each in after}
        for at in (each.origins[0] for each in before if each.id not in kept):
            was = Occurrence(at.path, at.offset, at.length, Role.DECLARATION, Certainty.BOUND, None)
            meaning = self.old.semantics.meaning_at(at.path, at.offset)
            was.container = meaning.container if meaning else None
            if now := self._moved(was):
                yield Broken(now, "no longer overrides it")


def _overrides(answer: Answer) -> list[Symbol]:
    return [r.symbol for r in answer.related if r.relation == "override" and r.symbol.origins]


def _tests(
    graph: CallGraph, affected: Sequence[Affected], depth: int, notes: list[str]
) -> list[Test]:
    root, tests = graph.project.workspace.root, dict[object, Test]()
    if not any(is_test(path, root) for path in graph.project.workspace.paths()):
        return []
    level = [(edge, [each.change.symbol]) for each in affected for edge in _edges_of(each)]
    seen, left = {each.change.symbol.id for each in affected}, 0
    room, stops = MOST_FOLLOWED, dict[str, None]()
    for steps in range(1, depth + 1):
        edges, level = level, []
        for edge, chain in edges:
            if is_test(edge.place.path, root):
                tests.setdefault((edge.place.path, edge.other), Test(edge, chain))
            elif edge.stop:
                stops[edge.stop] = None
            elif not edge.other or edge.other.kind not in _FOLLOWED_KINDS:
                continue
            elif steps == depth or not room:
                left += 1
            elif (caller := graph.symbol_of(edge)) and caller.id not in seen:
                seen.add(caller.id)
                room -= 1
                level += [(above, [caller, *chain]) for above in graph.callers(caller).sure]
    if left:
        limit = f"{counted(depth, 'call')} away" if room else f"past {MOST_FOLLOWED} functions"
        notes.append(f"more tests may reach the change: the search stopped {limit}")
    notes += stops
    return sorted(tests.values(), key=lambda test: (len(test.chain), test.edge.place))


def _edges_of(affected: Affected) -> list[Edge]:
    edges: dict[object, Edge] = {}
    for use in (*(each.use for each in affected.broken), *affected.uses):
        is_followed = not use.via_base and use.role not in (Role.DECLARATION, Role.DEFINITION)
        if is_followed:
            edges.setdefault((use.path, use.container), Edge(use.container, [])).sites.append(use)
    return list(edges.values())
