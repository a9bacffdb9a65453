"""Calls that only a function's own list of callees has: references do not list them."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from xrefd.cpp.binding.classes import own_members
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.declared import declared_type
from xrefd.cpp.binding.entities import (
    CLASS,
    GENERIC,
    Entity,
    File,
    Type,
)
from xrefd.cpp.binding.identity import symbol_of
from xrefd.cpp.binding.instances import definition_of
from xrefd.cpp.binding.macro_calls import Unit, code_in
from xrefd.cpp.binding.macro_calls import calls_in as macro_calls_in
from xrefd.cpp.binding.names import type_named
from xrefd.cpp.binding.namespaces import macros_at
from xrefd.cpp.binding.unqualified import unqualified
from xrefd.cpp.syntax.lexer import KEYWORDS
from xrefd.model.facts import NONE, Decl, Form, Use
from xrefd.model.sources import is_header
from xrefd.model.symbols import (
    RECORD_KINDS,
    Certainty,
    Kind,
    Occurrence,
    Role,
    Symbol,
)
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.locating import cpp_entity_of

_LONE_WORD = re.compile(rb"(?<![\w.#])(?<!->)([A-Za-z_]\w*+)(?!\s*+(?:##|::))(\s*+\()?")
_MOST_MACROS = 200  # below one call
_OUTLIVES = re.compile(rb"\b(?:new|return|static)\b(?:\s*+\([^()]*+\))?[\w\s:<>,]*+\Z")
_LOOK_BACK = 100


class Call(NamedTuple):
    site: Occurrence
    symbol: Symbol | None  # None if it could not be bound, or goes through a local pointer


def destructions(now: Analysis, file: File, function: Decl, calls: list[Call]) -> Iterator[Call]:
    """Of the function's local objects, and of the temporaries that those calls construct."""
    db, code = now.db, code_in(now.db.text_of(file))
    made: list[tuple[int, int, Type | None]] = []
    for index, decl in enumerate(list(file.decls)):
        if decl.kind is Kind.LOCAL and function.offset < decl.offset < function.end:
            type_ = declared_type(db, file.entity(index))
            made.append((decl.offset, len(decl.name.encode()), type_))
    for site, symbol in calls:
        is_direct = symbol and symbol.kind is Kind.CONSTRUCTOR and site.how in (None, "conversion")
        constructor = cpp_entity_of(now, symbol) if symbol and is_direct else None
        if constructor and constructor.owner and constructor.owner.kind in RECORD_KINDS:
            made.append((site.offset, site.length, type_named(db, constructor.owner)))
    body = code.find(b"{", function.offset)  # what comes before it makes members and bases
    for offset, length, type_ in made:
        is_object = type_ and type_.shape is CLASS and not type_.reference and offset > body
        if not is_object or _OUTLIVES.search(code, max(offset - _LOOK_BACK, 0), offset):
            continue
        owner = type_ and type_.entity and definition_of(db, type_.entity, file)
        for destructor in own_members(db, owner, "~" + owner.decl.name)[:1] if owner else ():
            site = Occurrence(file.path, offset, length, Role.CALL, Certainty.LIKELY, None)
            site.is_implicit = True
            yield Call(site, symbol_of(db, destructor, file))


def in_other_arms(db: Db, file: File, unit: Unit) -> Iterator[Call]:
    """An expansion takes one definition of each macro, and a build may take another."""
    for call in macro_calls_in(db, file, unit):
        use = file.uses[file.facts.use_at(call.start)]
        for symbol in _called_by_alternatives(db, file, use):
            site = Occurrence(
                file.path, use.offset, len(use.name.encode()), Role.CALL, Certainty.LIKELY, None
            )
            site.via_macro = use.name
            yield Call(site, symbol)


def _called_by_alternatives(db: Db, file: File, call: Use) -> list[Symbol]:
    """What is called in, or below, the bodies of macros that have several definitions."""

    def definitions(name: str) -> list[Entity]:
        asked = Use(name, call.offset, call.scope, Form.MACRO, Role.READ)
        return macros_at(db, file, asked, wide=is_header(file.path))

    def function(macro: Entity, name: str, offset: int) -> Entity | None:
        index = macro.file.facts.use_at(offset)
        if index != NONE and macro.file.uses[index].base is not None:
            found = db.bind(macro.file, index).entities
        else:
            asked = Use(name, call.offset, call.scope, Form.PLAIN, Role.CALL)
            found = unqualified(db, file, asked, GENERIC).entities
        return found[0] if found and all(each.kind is Kind.FUNCTION for each in found) else None

    known, key = file.memos.summaries, ("alternatives", call.name)
    if key not in known:
        called, pending = dict[Entity, None](), [(call.name, False)]
        for name, is_below in islice(pending, _MOST_MACROS):
            macros = definitions(name)
            is_unsure = is_below or len(macros) > 1
            words = ((macro, *each) for macro in macros for each in _words_of(db, macro))
            for macro, word, offset, is_called in words:
                if definitions(word) and (word, is_unsure) not in pending:
                    pending.append((word, is_unsure))
                if is_unsure and is_called and (callee := function(macro, word, offset)):
                    called[callee] = None
        known[key] = [symbol_of(db, each, file) for each in called]
    symbols: list[Symbol] = known[key]
    return symbols


def _words_of(db: Db, macro: Entity) -> Iterator[tuple[str, int, bool]]:
    """Those of its body but members, each with its offset and whether it is called."""
    decl, code = macro.decl, code_in(db.text_of(macro.file))
    own = {each.decl.name for each in macro.parameters}
    for found in _LONE_WORD.finditer(code, decl.offset + len(decl.name), decl.end):
        if (word := found[1].decode()) not in own and found[1] not in KEYWORDS:
            yield word, found.start(), bool(found[2]) or decl.parameters is None
