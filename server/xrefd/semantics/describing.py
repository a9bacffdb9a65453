"""What is known of one use or one declaration, as plain values."""

from collections.abc import Iterator
from typing import NamedTuple

from xrefd.cpp.binding.entities import GENERIC, Entity
from xrefd.cpp.binding.identity import symbol_of
from xrefd.cpp.binding.meanings import meaning_of
from xrefd.cpp.binding.overrides import is_virtual as overrides_or_is_virtual
from xrefd.cpp.binding.unspelled import unspelled_in
from xrefd.cpp.syntax.lexer import code_of, words_in
from xrefd.model.facts import NONE, Form
from xrefd.model.meanings import Meaning, Unspelled
from xrefd.model.symbols import FUNCTION_KINDS, Kind, Place, Role, Symbol, word_of
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.definitions import nearest_definition
from xrefd.semantics.locating import cpp_entity_of, use_at


class Declaration(NamedTuple):
    """As a file of the tree spells it."""

    path: str
    kind: Kind
    start: int
    offset: int  # of its name
    end: int
    template_start: int | None  # of its first template parameter
    is_definition: bool


def meaning_at(now: Analysis, path: str, offset: int) -> Meaning | None:
    pointed = use_at(now, path, offset)
    return meaning_of(now.db, pointed.file, pointed.number) if pointed else None


def type_at(now: Analysis, path: str, offset: int) -> str:
    pointed = use_at(now, path, offset)
    if pointed is None:
        return ""
    use = pointed.use
    if use.arguments is not None and use.form not in (Form.DECLARES, Form.INITIALISER):
        return ""
    type_ = now.db.type_of(pointed.file, pointed.number, GENERIC, use.scope)
    return "" if type_ is None or "?" in str(type_) else str(type_)


def declaration_of(now: Analysis, symbol: Symbol) -> Declaration | None:
    return _as_written(cpp_entity_of(now, symbol))


def nearest_definition_of(now: Analysis, symbol: Symbol) -> Declaration | None:
    return _as_written(nearest_definition(now, symbol))


def is_virtual(now: Analysis, symbol: Symbol) -> bool:
    entity = cpp_entity_of(now, symbol)
    return entity is not None and overrides_or_is_virtual(now.db, entity)


def calls_in(now: Analysis, name: Place) -> Iterator[tuple[Place, Meaning]]:
    pointed = use_at(now, name.path, name.offset)
    if pointed is None or pointed.file.origins or pointed.use.form is not Form.DECLARES:
        return
    file = pointed.file
    code = code_of(now.workspace.text(name.path)[name.offset : file.decls[pointed.use.target].end])
    for word in words_in(code, name.length, len(code)):
        index = file.facts.use_at(name.offset + word.start())
        if index == NONE or (use := file.uses[index]).target != NONE:
            continue
        now.workspace.check_cancelled()
        meaning = meaning_of(now.db, file, index, Kind.CONSTRUCTOR)
        kind = meaning.symbols[0].kind if meaning.symbols else None
        is_macro_call = kind is Kind.MACRO and use.arguments is not None
        if meaning.role is Role.CALL or is_macro_call or kind in FUNCTION_KINDS:
            yield Place(name.path, use.offset, len(word_of(use.name).encode())), meaning
    calls = Unspelled.CONSTRUCTION | Unspelled.CONVERSION | Unspelled.OPERATOR | Unspelled.LOOP
    span = name.offset, name.offset + len(code)
    for _, meaning in unspelled_in(now.db, file, calls, span=span, naming=symbol_of):
        if meaning.symbols and meaning.detail:
            yield Place(name.path, meaning.offset, meaning.detail.implicit_length), meaning


def _as_written(entity: Entity | None) -> Declaration | None:
    if entity is None or entity.file.origins or entity.file.is_library:
        return None
    decl, template = entity.decl, entity.template
    span = decl.start, decl.offset, decl.end, template[0].decl.start if template else None
    return Declaration(entity.file.path, decl.kind, *span, entity.is_definition)
