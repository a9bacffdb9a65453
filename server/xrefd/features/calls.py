"""Who calls a symbol, and what a function calls. To use a variable or a member is to call it."""

from msgspec import Struct

from xrefd.features.project import Project
from xrefd.features.references import OnFile, find_references
from xrefd.model.facts import NONE, Form
from xrefd.model.sources import DIALECT_SUFFIXES, suffix_of
from xrefd.model.symbols import (
    DECLARING_ROLES,
    FUNCTION_KINDS,
    VARIABLE_KINDS,
    Certainty,
    Container,
    Kind,
    Occurrence,
    Place,
    Role,
    Symbol,
)
from xrefd.semantics import Depth

MADE_BY_MACRO = "not followed: a macro makes this function"
_CALLED_KINDS = FUNCTION_KINDS | {Kind.MACRO, Kind.RECORD, Kind.MEMBER, Kind.GLOBAL}


class Caller(Struct):
    path: str
    container: Container | None  # None at the top level of the file
    sites: list[Occurrence]


class Incoming(Struct):
    callers: list[Caller]  # by path, then by first site
    undecided: list[Caller]
    notes: list[str]


class Callee(Struct):
    symbol: Symbol
    sites: list[Place]


class Outgoing(Struct):
    callees: list[Callee]  # by first site
    undecided: list[Place]  # calls that could not be bound


def incoming_calls(project: Project, symbol: Symbol, on_file: OnFile | None = None) -> Incoming:
    """A macro whose body holds a use is a caller, and has callers of its own."""
    answer = find_references(project, symbol, depth=Depth.LISTS, on_file=on_file)
    uses = [use for use in answer.occurrences if use.role not in DECLARING_ROLES]
    return Incoming(
        _by_caller([use for use in uses if use.certainty is not Certainty.UNDECIDED]),
        _by_caller([use for use in uses if use.certainty is Certainty.UNDECIDED]),
        answer.notes,
    )


def symbol_of_caller(project: Project, caller: Caller) -> Symbol | None:
    """To ask for its callers in turn."""
    if caller.container is None:
        return None
    if is_made_by_macro(project, caller):
        return project.semantics.function_headed_at(caller.path, caller.container)
    return next(iter(project.semantics.symbols_at(caller.path, caller.container.offset)), None)


def is_made_by_macro(project: Project, caller: Caller) -> bool:
    """The name before the body of `TEST(Suite, Name) {` is the macro's, and not the function's."""
    if caller.container is None or suffix_of(caller.path) in DIALECT_SUFFIXES:
        return False
    facts = project.workspace.facts(caller.path)
    index = facts.use_at(caller.container.offset)
    return index != NONE and facts.uses[index].form is not Form.DECLARES


def outgoing_calls(project: Project, symbol: Symbol) -> Outgoing:
    """Those in all its definitions. To take a function's address counts, as among callers."""
    callees: dict[str, Callee] = {}
    undecided = []
    for definition in project.semantics.definitions_of(symbol):
        for use, callee in project.semantics.calls_in(definition):
            site = Place(use.path, use.offset, use.length)
            if callee is None:
                undecided.append(site)
            elif callee.kind in VARIABLE_KINDS and use.role is not Role.CALL:
                continue
            elif callee.origins and callee.kind in _CALLED_KINDS:
                callees.setdefault(callee.id, Callee(callee, [])).sites.append(site)
    return Outgoing(list(callees.values()), undecided)


def _by_caller(uses: list[Occurrence]) -> list[Caller]:
    callers: dict[tuple[str, Container | None], Caller] = {}
    for use in uses:
        key = use.path, use.container
        callers.setdefault(key, Caller(*key, [])).sites.append(use)
    return list(callers.values())
