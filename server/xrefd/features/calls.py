"""Who calls a symbol, and what a function calls. To use a variable or a member is to call it."""

from collections.abc import Iterator

from msgspec import Struct

from xrefd.cpp.binding.entities import word_of
from xrefd.cpp.binding.meanings import Meaning, meaning_of
from xrefd.cpp.syntax.lexer import code_of, words_in
from xrefd.features.definitions import find_definitions
from xrefd.features.locate import symbols_at, use_at
from xrefd.features.project import Project
from xrefd.features.references import OnFile, find_references
from xrefd.model.facts import NONE, Form
from xrefd.model.sources import DIALECT_SUFFIXES, suffix_of
from xrefd.model.symbols import (
    DECLARING_ROLES,
    FUNCTION_KINDS,
    Certainty,
    Container,
    Kind,
    Occurrence,
    Place,
    Role,
    Symbol,
)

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
    answer = find_references(project, symbol, on_file=on_file)
    uses = [use for use in answer.occurrences if use.role not in DECLARING_ROLES]
    return Incoming(
        _by_caller([use for use in uses if use.certainty is not Certainty.UNDECIDED]),
        _by_caller([use for use in uses if use.certainty is Certainty.UNDECIDED]),
        answer.notes,
    )


def symbol_of_caller(project: Project, caller: Caller) -> Symbol | None:
    """To ask for its callers in turn."""
    if caller.container is None or is_made_by_macro(project, caller):
        return None
    return next(iter(symbols_at(project, caller.path, caller.container.offset)), None)


def is_made_by_macro(project: Project, caller: Caller) -> bool:
    """The name before the body of `TEST(Suite, Name) {` is the macro's, and not the function's."""
    if caller.container is None or suffix_of(caller.path) in DIALECT_SUFFIXES:
        return False
    pointed = use_at(project, caller.path, caller.container.offset)
    return pointed is not None and pointed.file.uses[pointed.use].form != Form.DECLARES


def outgoing_calls(project: Project, symbol: Symbol) -> Outgoing:
    """Those in all its definitions. To take a function's address counts, as among callers."""
    callees: dict[str, Callee] = {}
    undecided = []
    for definition in find_definitions(project, symbol):
        for site, meaning in _calls_in(project, definition):
            if meaning.certainty is Certainty.UNDECIDED or not meaning.symbols:
                undecided.append(site)
            elif (callee := meaning.symbols[0]).kind in _CALLED_KINDS and callee.origins:
                callees.setdefault(callee.id, Callee(callee, [])).sites.append(site)
    return Outgoing(list(callees.values()), undecided)


def _by_caller(uses: list[Occurrence]) -> list[Caller]:
    callers: dict[tuple[str, Container | None], Caller] = {}
    for use in uses:
        key = use.path, use.container
        callers.setdefault(key, Caller(*key, [])).sites.append(use)
    return list(callers.values())


def _calls_in(project: Project, name: Place) -> Iterator[tuple[Place, Meaning]]:
    pointed = use_at(project, name.path, name.offset)
    if pointed is None or pointed.file.origins:
        return
    file, named = pointed.file, pointed.file.uses[pointed.use]
    if named.form != Form.DECLARES:
        return
    end = file.decls[named.target].end
    code = code_of(project.workspace.text(name.path)[name.offset : end])
    for word in words_in(code, name.length, len(code)):
        index = file.facts.use_at(name.offset + word.start())
        if index == NONE or (use := file.uses[index]).target != NONE:
            continue
        project.workspace.check_cancelled()
        meaning = meaning_of(project.binder, file, index, Kind.CONSTRUCTOR)
        kind = meaning.symbols[0].kind if meaning.symbols else None
        is_macro_call = kind is Kind.MACRO and use.arguments is not None
        if meaning.role is Role.CALL or is_macro_call or kind in FUNCTION_KINDS:
            yield Place(name.path, use.offset, len(word_of(use.name).encode())), meaning
