"""What one definition calls."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from xrefd.cpp.binding.construction import callee_of
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import GENERIC, Entity, File
from xrefd.cpp.binding.identity import symbol_of
from xrefd.cpp.binding.instantiations import in_heirs
from xrefd.cpp.binding.macro_calls import Unit, code_in, unit_of
from xrefd.cpp.binding.macro_calls import calls_in as macro_calls_in
from xrefd.cpp.binding.meanings import as_instantiated, meaning_as_bound, meaning_of
from xrefd.cpp.binding.unfolding import unfold
from xrefd.cpp.binding.unspelled import unspelled_in
from xrefd.cpp.syntax.lexer import words_in
from xrefd.model.facts import NONE, Decl, Form, Use
from xrefd.model.meanings import BY_DEFAULT, DEFAULT_ARGUMENT, Detail, Meaning, Unspelled
from xrefd.model.sources import CPP_SUFFIXES, suffix_of
from xrefd.model.symbols import (
    DECLARING_ROLES,
    FUNCTION_KINDS,
    HOLDER_KINDS,
    Certainty,
    Kind,
    Occurrence,
    Place,
    Role,
    word_of,
)
from xrefd.model.terms import Function
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.holders import definition_around
from xrefd.semantics.lifetimes import (
    Part,
    copies,
    destructions,
    made_by_default,
    parts_left_out,
    parts_unlisted,
)
from xrefd.semantics.unseen_calls import Call, in_other_arms

_CALLS = Unspelled.CONSTRUCTION | Unspelled.CONVERSION | Unspelled.OPERATOR | Unspelled.LOOP
_USED_KINDS = FUNCTION_KINDS | HOLDER_KINDS
_INITIALISER = re.compile(rb"[^={,;]*+[={]")


def calls_in(now: Analysis, name: Place, *, expands: bool) -> Iterator[Call]:
    """Also the globals and members that it uses, which may hold functions. With `expands`, what a
    macro calls stands in place of the macro."""
    if suffix_of(name.path) not in CPP_SUFFIXES:
        return
    db, file = now.db, now.db.file(name.path)
    file.facts.use_at(name.offset)
    if (decl := definition_around(file, name.offset)) is None:
        return
    calls = list(_as_written(now, file, decl))
    is_function = expands and decl.kind in FUNCTION_KINDS and decl.inner != NONE
    calls += _not_written(now, file, decl) if is_function else ()
    yield from (c for c in calls if not (expands and c.symbol and c.symbol.kind is Kind.MACRO))
    if is_function and (unit := unit_of(db, file, decl.inner, decl.offset)):
        expanded = list(_expanded(db, file, unit))
        known = {call.symbol.id for call in expanded if call.symbol}
        others = in_other_arms(db, file, unit)
        yield from (*expanded, *(c for c in others if c.symbol and c.symbol.id not in known))
        yield from destructions(now, file, decl, calls)


def _uses_in(db: Db, file: File, decl: Decl) -> Iterator[int]:
    words = words_in(code_in(db.text_of(file)), decl.offset + 1, decl.end)
    return (index for word in words if (index := file.facts.use_at(word.start())) != NONE)


def _as_written(now: Analysis, file: File, decl: Decl) -> Iterator[Call]:
    db = now.db
    for index in _uses_in(db, file, decl):
        now.workspace.check_cancelled()
        yield from _written(db, file, index)
    span = decl.offset, decl.end
    for _, meaning in unspelled_in(db, file, _CALLS, span=span, naming=symbol_of):
        if meaning.symbols and meaning.detail:
            yield _call(file.path, meaning, meaning.detail.implicit_length)


def _not_written(now: Analysis, file: File, function: Decl) -> Iterator[Call]:
    """What the compiler adds to a function: copies, default arguments and default initialisers."""
    db, indexes = now.db, list(_uses_in(now.db, file, function))
    uses = [file.uses[index] for index in indexes]
    for index, use in zip(indexes, uses, strict=True):
        callee = None if use.arguments is None else callee_of(db, file, index, GENERIC)
        if not callee or callee.certainty is Certainty.UNDECIDED:
            continue
        yield from copies(db, file, use, callee)
        name = Place(file.path, use.offset, len(use.name.encode()))
        for declaration in callee.entities:
            for parameter in declaration.parameters[len(use.arguments or ()) :]:
                if _has_initialiser(db, parameter):
                    yield from _borrowed(now, parameter, name, DEFAULT_ARGUMENT)
    if function.kind is Kind.CONSTRUCTOR:
        name = Place(file.path, function.offset, len(function.name.encode()))
        left_out = parts_left_out(db, file, function, uses)
        yield from _by_default(now, file, name, function.inner, left_out)
    for use in list(file.uses):
        if use.form is Form.BRACED and function.offset < use.offset < function.end:
            brace = Place(file.path, use.offset, 1)
            yield from _by_default(now, file, brace, use.scope, parts_unlisted(db, file, use))


def _by_default(
    now: Analysis, file: File, at: Place, scope: int, parts: list[Part]
) -> Iterator[Call]:
    for type_, field in parts:
        if field and _has_initialiser(now.db, field):
            yield from _borrowed(now, field, at, BY_DEFAULT)
        else:
            yield from made_by_default(now.db, file, at, scope, type_)


def _has_initialiser(db: Db, variable: Entity) -> bool:
    if variable.file.is_library or variable.file.origins:
        return False
    decl = variable.decl
    return bool(_INITIALISER.match(code_in(db.text_of(variable.file)), decl.offset, decl.end))


def _borrowed(now: Analysis, variable: Entity, name: Place, how: str) -> Iterator[Call]:
    """The calls in its initialiser, as made at the name."""
    file, decl = variable.file, variable.decl
    beside = file.decls[min(variable.index + 1, len(file.decls) - 1)]  # as in `int a = f(), b;`
    is_beside = beside.scope == decl.scope and decl.offset < beside.offset < decl.end
    calls = list(_as_written(now, file, replace(decl, end=beside.offset) if is_beside else decl))
    calls += _written(now.db, file, decl.type) if isinstance(decl.type, int) else ()
    for site, callee in calls:
        if callee and callee.kind in FUNCTION_KINDS and site.role is Role.CALL:
            moved = Occurrence(name.path, name.offset, name.length, Role.CALL, site.certainty, None)
            moved.is_implicit, moved.how = True, how
            yield Call(moved, callee)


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
    for binding, instance in in_heirs(db, file, index):
        meaning = meaning_as_bound(db, file, index, binding, GENERIC)
        meaning.detail = Detail(via_instance=instance)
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
