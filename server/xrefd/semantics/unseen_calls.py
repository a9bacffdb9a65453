"""Calls that only a function's own list of callees has: references do not list them."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import (
    GENERIC,
    Entity,
    File,
)
from xrefd.cpp.binding.identity import symbol_of
from xrefd.cpp.binding.macro_calls import Unit, code_in
from xrefd.cpp.binding.macro_calls import calls_in as macro_calls_in
from xrefd.cpp.binding.namespaces import macros_at
from xrefd.cpp.binding.unqualified import unqualified
from xrefd.cpp.syntax.lexer import KEYWORDS
from xrefd.model.facts import NONE, Form, Use
from xrefd.model.sources import is_header
from xrefd.model.symbols import (
    Certainty,
    Kind,
    Occurrence,
    Role,
    Symbol,
)

_LONE_WORD = re.compile(rb"(?<![\w.#])(?<!->)([A-Za-z_]\w*+)(?!\s*+(?:##|::))(\s*+\()?")
_MOST_MACROS = 200  # below one call


class Call(NamedTuple):
    site: Occurrence
    symbol: Symbol | None  # None if it could not be bound, or goes through a local pointer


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
