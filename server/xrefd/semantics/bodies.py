"""What one definition calls, and where the address of a function is kept."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.declared import declared_type
from xrefd.cpp.binding.entities import BUILT_IN, ENUM, FUNCTION, GENERIC, POINTER, Entity, File
from xrefd.cpp.binding.identity import symbol_of
from xrefd.cpp.binding.instantiations import (
    casts_itself,
    class_template_of,
    in_instance,
    instances_in_heirs,
    template_around,
)
from xrefd.cpp.binding.macro_calls import Unit, code_in, unit_of
from xrefd.cpp.binding.macro_calls import calls_in as macro_calls_in
from xrefd.cpp.binding.meanings import as_instantiated, meaning_as_bound, meaning_of
from xrefd.cpp.binding.namespaces import macros_at
from xrefd.cpp.binding.unfolding import unfold, written_head
from xrefd.cpp.binding.unqualified import unqualified
from xrefd.cpp.binding.unspelled import unspelled_in
from xrefd.cpp.syntax.lexer import KEYWORDS, words_in
from xrefd.model.facts import NONE, Decl, Flag, Form, Use
from xrefd.model.meanings import Detail, Meaning, Unspelled
from xrefd.model.sources import CPP_SUFFIXES, is_header, suffix_of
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
    word_of,
)
from xrefd.model.terms import Function
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.locating import cpp_entity_of, symbols_at
from xrefd.semantics.naming import symbols_named

_CALLS = Unspelled.CONSTRUCTION | Unspelled.CONVERSION | Unspelled.OPERATOR | Unspelled.LOOP
_HOLDER_KINDS = frozenset({Kind.GLOBAL, Kind.MEMBER})
_USED_KINDS = FUNCTION_KINDS | _HOLDER_KINDS
_DEFINING_KINDS = _USED_KINDS | {Kind.MACRO}
_CAST = rb"(?:\([\w\s:*]++\)\s*+)?&?\s*+"
_QUALIFIER = rb"(?:\w++::)*+"
_ASSIGNED = re.compile(rb"(\w++)(?:\[[^\[\]]*+\])?\s*+=\s*+%b%b\Z" % (_CAST, _QUALIFIER))
_VALUE = re.compile(rb"%b%b(\w++)\s*+[,;})]" % (_CAST, _QUALIFIER))
_ASSIGNS = re.compile(rb"(?:\[[^\[\]]*+\])?\s*+=\s*+")
_ENTRY_OPENS = re.compile(rb"%b%b\Z" % (_CAST, _QUALIFIER))
_LONE_WORD = re.compile(rb"(?<![\w.#])(?<!->)([A-Za-z_]\w*+)(?!\s*+(?:##|::))(\s*+\()?")
_LOOK_BACK = 200
_MOST_MACROS = 200  # below one call


class Call(NamedTuple):
    site: Occurrence
    symbol: Symbol | None  # None if it could not be bound, or goes through a local pointer


def _definition_around(file: File, offset: int) -> Decl | None:
    holders = (
        decl
        for decl in file.decls
        if decl.start <= offset < decl.end and decl.kind in _DEFINING_KINDS
        if not decl.flags & Flag.IN_BODY or decl.offset == offset
    )
    return min(holders, key=lambda decl: (decl.offset != offset, -decl.start), default=None)


def calls_in(now: Analysis, name: Place, *, expands: bool) -> Iterator[Call]:
    """Also the globals and members that it uses, which may hold functions. With `expands`, what a
    macro calls stands in place of the macro."""
    if suffix_of(name.path) not in CPP_SUFFIXES:
        return
    db, file = now.db, now.db.file(name.path)
    file.facts.use_at(name.offset)
    if (decl := _definition_around(file, name.offset)) is None:
        return
    for word in words_in(code_in(db.text_of(file)), decl.offset + 1, decl.end):
        if (index := file.facts.use_at(word.start())) != NONE:
            now.workspace.check_cancelled()
            for call in _written(db, file, index):
                if not (expands and call.symbol and call.symbol.kind is Kind.MACRO):
                    yield call
    span = decl.offset, decl.end
    for _, meaning in unspelled_in(db, file, _CALLS, span=span, naming=symbol_of):
        if meaning.symbols and meaning.detail:
            yield _call(file.path, meaning, meaning.detail.implicit_length)
    is_function = expands and decl.kind in FUNCTION_KINDS and decl.inner != NONE
    if is_function and (unit := unit_of(db, file, decl.inner, decl.offset)):
        expanded = list(_expanded(db, file, unit))
        known = {call.symbol.id for call in expanded if call.symbol}
        others = _in_other_arms(db, file, unit)
        yield from (*expanded, *(c for c in others if c.symbol and c.symbol.id not in known))


def _call(path: str, meaning: Meaning, length: int) -> Call:
    site = Occurrence(
        path, meaning.offset, length, meaning.role, meaning.certainty, meaning.container
    )
    if detail := meaning.detail:
        site.via_instance, site.via_macro = detail.via_instance or None, detail.via_macro or None
        site.is_implicit = detail.implicit_length > 0
        site.how = detail.how or None if site.is_implicit else None
    is_known = meaning.symbols and meaning.certainty is not Certainty.UNDECIDED
    return Call(site, meaning.symbols[0] if is_known else None)


def _written(db: Db, file: File, index: int) -> Iterator[Call]:
    use = file.uses[index]
    if use.form is Form.DECLARES or (use.target != NONE and use.arguments is None):
        return
    meanings = [meaning_of(db, file, index, Kind.CONSTRUCTOR)]
    if meanings[0].certainty is not Certainty.BOUND and use.arguments is not None:
        meanings = as_instantiated(db, file, index, meanings[0], symbol_of)
        meanings = list(_in_heirs(db, file, index)) or meanings
    for meaning in meanings:
        call = _call(file.path, meaning, len(word_of(use.name).encode()))
        if kept := _if_called(file, use, call):
            yield kept


def _if_called(file: File, use: Use, call: Call) -> Call | None:
    kind, is_called = call.symbol and call.symbol.kind, call.site.role is Role.CALL
    if call.site.role in DECLARING_ROLES:
        return None
    if kind in (Kind.LOCAL, Kind.PARAMETER):
        decl = file.decls[use.target] if use.target != NONE else None
        is_lambda = decl is not None and type(decl.value) is Function  # its calls are listed
        return Call(call.site, None) if is_called and not is_lambda else None
    is_macro_call = kind is Kind.MACRO and use.arguments is not None
    return call if is_called or is_macro_call or kind in _USED_KINDS else None


def _in_heirs(db: Db, file: File, index: int) -> Iterator[Meaning]:
    around = template_around(file, file.uses[index].scope)
    template = around and class_template_of(db, around)
    is_told = template is not None and casts_itself(db, template)
    for instance in instances_in_heirs(db, template) if template and is_told else ():
        if found := in_instance(db, file, index, instance):
            meaning = meaning_as_bound(db, file, index, found[0], GENERIC)
            meaning.detail = Detail(via_instance=found[1])
            yield meaning


def _expanded(db: Db, file: File, unit: Unit) -> Iterator[Call]:
    if not (macro_calls := macro_calls_in(db, file, unit)):
        return
    unfolded = unfold(db, file, unit, macro_calls)
    text, found = unfolded.file, list[tuple[int, Call]]()
    for offset, made in unfolded.made.items():
        if (index := text.facts.use_at(offset)) == NONE:
            continue
        use, is_written = text.uses[index], made.written_in(file.path) and not made.token.parts
        if use.arguments is not None or not is_written:
            found += [(offset, call) for call in _written(db, text, index)]
    for _, meaning in unspelled_in(db, text, _CALLS, naming=symbol_of):
        found += [(meaning.offset, _call(file.path, meaning, 0))] * bool(meaning.symbols)
    for offset, call in found:
        if (macro_call := unfolded.call_at(offset)) is None:
            continue
        site, name = call.site, macro_call.macro.decl.name
        made_name = unfolded.made.get(offset)
        if made_name and not made_name.token.parts and made_name.written_in(file.path):
            site.offset = made_name.token.offset
        else:
            site.offset, site.length, site.via_macro = macro_call.start, len(name.encode()), name
        if call.symbol is None or call.symbol.kind is not Kind.MACRO:
            yield call


def _in_other_arms(db: Db, file: File, unit: Unit) -> Iterator[Call]:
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


def variable_around(now: Analysis, path: str, offset: int) -> Symbol | None:
    """The global or static member whose initialiser holds the offset."""
    decl = _definition_around(now.db.file(path), offset)
    if decl is None or decl.kind not in _HOLDER_KINDS or offset <= decl.offset:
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
        return next((each for each in named[:1] if each.kind in _HOLDER_KINDS), None)
    decl, opening = (
        _definition_around(file, site.offset),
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
    decl = _definition_around(file, container.offset)
    head = written_head(now.db, file, decl.inner) if decl and decl.inner != NONE else None
    if head is None or head.decl.name != container.name:
        return None
    named = symbols_named(now, "::" + container.qualified_name)
    own = (s for s in named for at in s.origins[:1] if at.path == path)
    return next(own, named[0] if len(named) == 1 else None)
