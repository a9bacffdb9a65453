"""A symbol's references, with the calls of the macros that hold one."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from msgspec import Struct

from xrefd.features.project import Project
from xrefd.model.symbols import DECLARING_ROLES, Certainty, Kind, Occurrence, Role, Symbol
from xrefd.semantics import Depth, Related, Search

# Called after each candidate file, with its occurrences, the files done and their total.
OnFile: TypeAlias = Callable[[Sequence[Occurrence], int, int], None]


class Answer(Struct):
    symbol: Symbol
    occurrences: list[Occurrence]  # by path, then by offset
    related: list[Related]
    notes: list[str]  # every cut, in words for the user


def find_references(
    project: Project,
    symbol: Symbol,
    *,
    depth: Depth = Depth.CALLS,
    library_uses: bool = False,
    within: Sequence[str] | None = None,
    on_file: OnFile | None = None,
) -> Answer:
    """`within` names the only files to search. Of a library, only declarations are listed, unless
    `library_uses` or `within` asks for more."""
    search = project.semantics.search(symbol, project.trim, library_uses=library_uses, depth=depth)
    total = 0
    for done, (found, total) in enumerate(search.by_file(within), 1):
        if on_file:
            on_file(found, done, total)
    late = search.entries(within)
    if depth.has_macro_calls and symbol.kind in (Kind.MEMBER, Kind.GLOBAL, Kind.METHOD):
        late += _macro_calls(project, search, within)
    if on_file and late:
        on_file(late, total, total)
    occurrences = sorted(search.found + late, key=lambda o: (o.path, o.offset))
    return Answer(symbol, occurrences, search.related, search.notes())


def _macro_calls(
    project: Project, search: Search, within: Sequence[str] | None
) -> list[Occurrence]:
    """Where a macro's body uses the symbol, each call of the macro does, through any depth."""
    calls: dict[tuple[str, int, Role], Occurrence] = {}
    pending = [(o, (o.path, o.offset) in search.macro_values) for o in search.found]
    searches: dict[str, Search] = {}
    seen: set[tuple[str, Role, bool, Certainty]] = set()
    for use, is_value in pending:
        if use.container is None or use.container.kind is not Kind.MACRO:
            continue
        macro = next(iter(project.semantics.symbols_at(use.path, use.container.offset)), None)
        if macro is None or macro.kind is not Kind.MACRO:
            continue
        state = macro.id, use.role, is_value, use.certainty
        if state in seen:
            continue
        seen.add(state)
        if macro.id not in searches:
            inner = searches[macro.id] = project.semantics.search(macro, project.trim)
            for _ in inner.by_file():
                pass
        inner = searches[macro.id]
        for call in inner.found:
            if call.role in DECLARING_ROLES or (call.path, call.offset) in inner.in_directives:
                continue
            role = call.role if is_value and call.role in (Role.WRITE, Role.ADDRESS) else use.role
            certainty = max(call.certainty, use.certainty)
            row = Occurrence(
                call.path, call.offset, call.length, role, certainty, call.container, macro.name
            )
            row.how = use.how if role is use.role else call.how
            calls.setdefault((row.path, row.offset, role), row)
            pending.append((row, is_value and (call.path, call.offset) in inner.macro_values))
    return [row for row in calls.values() if within is None or row.path in within]
