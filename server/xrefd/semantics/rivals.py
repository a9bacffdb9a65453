"""What another name would mean where a symbol is declared."""

import re

from xrefd.cpp.binding.entities import GENERIC, Entity
from xrefd.cpp.binding.identity import symbol_of
from xrefd.cpp.binding.namespaces import macros_at
from xrefd.cpp.binding.unqualified import unqualified
from xrefd.cpp.syntax.brackets import bracket_pairs
from xrefd.cpp.syntax.lexer import code_of
from xrefd.model.facts import NONE, Decl, Flag, Form, Use
from xrefd.model.symbols import LOCAL_KINDS, VARIABLE_KINDS, Certainty, Kind, Role, Symbol
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.locating import entity_of
from xrefd.text import word_offsets

_BLOCK_OR_END = re.compile(rb"[{;]")
_END_OF_FILE = 1 << 40


def rival_of(now: Analysis, symbol: Symbol, name: str) -> Symbol | None:
    entity = entity_of(now, symbol)
    rival = entity and (_local_rival(now, entity, name) or _visible_rival(now, entity, name))
    return symbol_of(now.db, rival, entity.file) if entity and rival else None


def macro_named(now: Analysis, path: str, name: str) -> Symbol | None:
    return next((symbol_of(now.db, macro, macro.file) for macro in _macros(now, path, name)), None)


def _macros(now: Analysis, path: str, name: str) -> list[Entity]:
    probe = Use(name, _END_OF_FILE, 0, Form.MACRO, Role.READ)
    return macros_at(now.db, now.db.file(path), probe, wide=False)


def _visible_rival(now: Analysis, entity: Entity, name: str) -> Entity | None:
    """To hide a function or a type of an outer namespace is harmless, unless a use changes."""
    db, file = now.db, entity.file
    if entity.kind in (Kind.LABEL, Kind.MACRO_PARAMETER):
        return None
    if macros := _macros(now, file.path, name):
        return macros[0]
    probe = Use(name, _END_OF_FILE, entity.decl.scope, Form.PLAIN, Role.READ)
    binding = unqualified(db, file, probe, GENERIC)
    if binding.certainty is not Certainty.BOUND or not binding.entities:
        return None
    rival = binding.entities[0]
    if entity.kind in LOCAL_KINDS:
        return rival if rival.kind in VARIABLE_KINDS else None
    own, other = (symbol_of(db, each, file).scope for each in (entity, rival))
    return rival if binding.owner is not None or own == other else None


def _local_rival(now: Analysis, entity: Entity, name: str) -> Entity | None:
    """Facts have no blocks, so brackets tell whether one local is in sight of another."""
    file, own = entity.file, entity.decl
    if own.kind not in LOCAL_KINDS and not own.flags & Flag.IN_BODY:
        return None
    text = now.workspace.text(file.path)
    indexes = (file.facts.use_at(offset) for offset in word_offsets(text, name.encode()))
    uses = [file.uses[index] for index in indexes if index != NONE]
    namesakes = [file.entity(use.target) for use in uses if use.form is Form.DECLARES]
    code = code_of(text)
    partners = dict(bracket_pairs(code))
    for other in namesakes:
        if other.decl.scope != own.scope or (other.kind is Kind.LABEL) != (own.kind is Kind.LABEL):
            continue
        first, second = sorted((own, other.decl), key=lambda decl: decl.offset)
        is_function_wide = own.kind in (Kind.LABEL, Kind.MACRO_PARAMETER)
        if is_function_wide or second.offset < _end_of_sight(first, code, partners):
            return other
    return None


def _end_of_sight(decl: Decl, code: bytes, partners: dict[int, int]) -> int:
    """The end of its block; for one in parentheses, that of the statement or body after them."""
    around = [start for start, end in partners.items() if start < decl.offset < end]
    if around and code[around[-1]] == ord("{") and decl.kind is not Kind.TEMPLATE_PARAMETER:
        return partners[around[-1]]
    is_in_head = around and code[around[-1]] == ord("(")
    found = _BLOCK_OR_END.search(code, partners[around[-1]] if is_in_head else decl.offset)
    return partners.get(found.start(), found.start()) if found else len(code)
