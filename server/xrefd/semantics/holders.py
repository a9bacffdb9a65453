"""What holds a place: a definition; and what holds a function: a table or a pointer."""

import re

from xrefd.cpp.binding.declared import declared_type
from xrefd.cpp.binding.entities import BUILT_IN, ENUM, FUNCTION, POINTER, File
from xrefd.cpp.binding.identity import symbol_of
from xrefd.cpp.binding.unfolding import written_head
from xrefd.cpp.binding.unspelled import unspelled_in
from xrefd.model.facts import NONE, Decl, Flag
from xrefd.model.meanings import Unspelled
from xrefd.model.symbols import (
    FUNCTION_KINDS,
    HOLDER_KINDS,
    Container,
    Kind,
    Occurrence,
    Place,
    Symbol,
)
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.locating import cpp_entity_of, symbols_at
from xrefd.semantics.naming import symbols_named

_DEFINING_KINDS = FUNCTION_KINDS | HOLDER_KINDS | {Kind.MACRO}
_CAST = rb"(?:\([\w\s:*]++\)\s*+)?&?\s*+"
_QUALIFIER = rb"(?:\w++::)*+"
_ASSIGNED = re.compile(rb"(\w++)(?:\[[^\[\]]*+\])?\s*+=\s*+%b%b\Z" % (_CAST, _QUALIFIER))
_VALUE = re.compile(rb"%b%b(\w++)\s*+[,;})]" % (_CAST, _QUALIFIER))
_ASSIGNS = re.compile(rb"(?:\[[^\[\]]*+\])?\s*+=\s*+")
_ENTRY_OPENS = re.compile(rb"%b%b\Z" % (_CAST, _QUALIFIER))
_LOOK_BACK = 200


def definition_around(file: File, offset: int) -> Decl | None:
    known = file.memos.summaries
    count, defining = known.get("defining", (0, []))
    if count != len(file.decls):  # each body that is read adds to them
        defining = [decl for decl in file.decls if decl.kind in _DEFINING_KINDS]
        known["defining"] = len(file.decls), defining
    holders: list[Decl] = [
        decl
        for decl in defining
        if decl.start <= offset < decl.end
        if not decl.flags & Flag.IN_BODY or decl.offset == offset
    ]
    return min(holders, key=lambda decl: (decl.offset != offset, -decl.start), default=None)


def holder_around(now: Analysis, path: str, offset: int) -> Symbol | None:
    """The variable whose initialiser holds the offset, or the function whose declaration does."""
    decl = definition_around(now.db.file(path), offset)
    if decl is None or decl.kind is Kind.MACRO or offset <= decl.offset:
        return None
    return next(iter(symbols_at(now, path, decl.offset)), None)


def may_hold_function(now: Analysis, variable: Symbol, *, in_a_part: bool) -> bool:
    entity = cpp_entity_of(now, variable)
    type_ = declared_type(now.db, entity) if entity else None
    while type_ is not None and type_.shape is POINTER:
        type_ = type_.first
    if in_a_part:
        return type_ is None or type_.shape not in (BUILT_IN, ENUM) or type_.name == "void"
    return type_ is not None and type_.shape is FUNCTION


def receiver_of(now: Analysis, site: Occurrence) -> Symbol | None:
    """The member or the global that the function named at the site is stored in."""
    db, path = now.db, site.path
    file, text = db.file(path), now.workspace.text(path)
    earliest = max(site.offset - _LOOK_BACK, 0)
    if assigned := _ASSIGNED.search(text, earliest, site.offset):
        named = symbols_at(now, path, assigned.start(1))
        return next((each for each in named[:1] if each.kind in HOLDER_KINDS), None)
    decl, opening = (
        definition_around(file, site.offset),
        _ENTRY_OPENS.search(text, earliest, site.offset),
    )
    if decl is None or opening is None:
        return None
    span = decl.start, site.offset + 1
    for _, meaning in unspelled_in(db, file, Unspelled.LISTED_FIELD, span=span, naming=symbol_of):
        if opening.start() <= meaning.offset <= site.offset and meaning.symbols:
            return meaning.symbols[0]
    return None


def value_written(now: Analysis, write: Occurrence) -> Place | None:
    """Where the write's value is, if that is a lone name or number."""
    text, start = now.workspace.text(write.path), write.offset
    if not write.is_implicit:
        if (assigns := _ASSIGNS.match(text, start + write.length)) is None:
            return None
        start = assigns.end()
    value = _VALUE.match(text, start)
    return Place(write.path, value.start(1), len(value[1])) if value else None


def function_headed_at(now: Analysis, path: str, container: Container) -> Symbol | None:
    """The one whose head a macro writes, if the rest of the program can name it."""
    file = now.db.file(path)
    decl = definition_around(file, container.offset)
    head = written_head(now.db, file, decl.inner) if decl and decl.inner != NONE else None
    if head is None or head.decl.name != container.name:
        return None
    named = symbols_named(now, "::" + container.qualified_name)
    own = (s for s in named for at in s.origins[:1] if at.path == path)
    return next(own, named[0] if len(named) == 1 else None)
