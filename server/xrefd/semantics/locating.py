"""From what a user points at to symbols, and from a symbol to its declaration."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from xrefd.cpp.binding.built import built_at
from xrefd.cpp.binding.derived import born_as, born_at
from xrefd.cpp.binding.entities import Entity, File
from xrefd.cpp.binding.identity import identify, symbol_of
from xrefd.cpp.binding.instantiations import in_heirs
from xrefd.cpp.binding.meanings import as_instantiated, meaning_of
from xrefd.cpp.binding.snippets import snippet_file
from xrefd.cpp.binding.unfolding import locals_declared_at
from xrefd.model.dialects import Dialect
from xrefd.model.facts import NONE, Form, Use
from xrefd.model.meanings import undeclared
from xrefd.model.sources import CPP_SUFFIXES, DIALECT_SUFFIXES, LIST_SUFFIXES, suffix_of
from xrefd.model.symbols import LOCAL_KINDS, Certainty, Kind, Place, Symbol
from xrefd.semantics.analysis import Analysis
from xrefd.text import word_around

_OPERATOR = re.compile(rb"operator\s*+(?:\(\s*\)|[^\s\w(]*+)\Z")


_MAY_BE_SIGN = re.compile(rb"[-+*/%^&|~!=<>\[]|delete\b")
_LONGEST_SIGN = len("<<=")


class Pointed(NamedTuple):
    """The C++ use under a cursor."""

    file: File
    number: int
    place: Place

    @property
    def use(self) -> Use:
        return self.file.uses[self.number]


def place_at(now: Analysis, path: str, offset: int) -> Place:
    text = now.workspace.text(path)
    start, end = word_around(text, offset)
    if start == end and text[offset : offset + 1] == b"~":
        start, end = word_around(text, offset + 1)
    elif start == end and (operator := _OPERATOR.search(text, max(0, offset - 16), offset)):
        start, end = word_around(text, operator.start())
    return Place(path, start, end - start)


def word_at(now: Analysis, place: Place) -> str:
    return now.workspace.text(place.path)[place.offset : place.offset + place.length].decode()


def use_at(now: Analysis, path: str, offset: int) -> Pointed | None:
    place, shift = place_at(now, path, offset), 0
    if not place.length:
        return _operator_at(now, path, offset)
    if suffix_of(path) in DIALECT_SUFFIXES:
        dialect = now.dialect_for(path)
        texts = dialect.texts if dialect else None
        for file, index in built_at(now.db, texts, place, verbatim_only=True):
            return Pointed(file, index, place)
        snippets = dialect.snippets(path, word_at(now, place)) if dialect else ()
        snippet = next((s for s in snippets if s.start <= place.offset < s.end), None)
        if dialect is None or snippet is None:
            return None
        file, shift = snippet_file(now.db, dialect, path, snippet)
    else:
        file = now.db.file(path)
    index = file.facts.use_at(place.offset - shift)
    if index == NONE:
        return _operator_at(now, path, place.offset) if not file.origins else None
    return Pointed(file, index, place)


def _operator_at(now: Analysis, path: str, offset: int) -> Pointed | None:
    """A sign, `delete` or a literal's suffix, if it calls a function."""
    text = now.workspace.text(path)
    if suffix_of(path) in DIALECT_SUFFIXES or not _MAY_BE_SIGN.match(text, offset):
        return None
    file = now.db.file(path)
    file.facts.use_at(offset)  # reads the body
    for index, use in enumerate(file.uses):
        if use.form is Form.OPERATOR and 0 <= offset - use.offset < _LONGEST_SIGN:
            length = len(use.name.removeprefix("operator").removeprefix('""').removesuffix("]"))
            if offset < use.offset + length and now.db.bind(file, index).entities:
                return Pointed(file, index, Place(path, use.offset, length))
    return None


def symbols_at(now: Analysis, path: str, offset: int) -> list[Symbol]:
    db, dialect = now.db, now.dialect_for(path)
    own = list(dialect.symbols_at(path, offset)) if dialect else []
    own += _built_from(now, dialect, place_at(now, path, offset)) if dialect else ()
    pointed = use_at(now, path, offset)
    if pointed is None:
        return distinct(own)
    (file, index, place), use = pointed, pointed.use
    meaning = meaning_of(db, file, index)
    found = list(meaning.symbols)
    if use.form is Form.OPERATOR:
        return found
    if meaning.certainty is not Certainty.BOUND:
        every = as_instantiated(db, file, index, meaning, symbol_of)
        found = [symbol for each in every for symbol in each.symbols]
        found += [symbol_of(db, each.entities[0], file) for each, _ in in_heirs(db, file, index)]
    if use.arguments is not None:
        found += meaning_of(db, file, index, Kind.CONSTRUCTOR).symbols
    in_macro = file.scopes[use.scope].kind is Kind.MACRO
    if not dialect and (
        use.form is Form.LOOSE or path.endswith(LIST_SUFFIXES) or (in_macro and not found)
    ):
        born = [symbol_of(db, entity, file) for entity in born_at(db, place)]
        found = [s for s in born if s.name == use.name] + found + born
    return distinct([*own, *found]) or [undeclared(use.name)]


def _built_from(now: Analysis, dialect: Dialect, place: Place) -> list[Symbol]:
    """A label or a string may give several names, and a base class's gives them to each record."""
    if word_at(now, place).startswith("$"):
        place = Place(place.path, place.offset + 1, place.length - 1)
    uses = built_at(now.db, dialect.texts, place, verbatim_only=False) if place.length else ()
    symbols = [symbol for use in uses for symbol in meaning_of(now.db, *use).symbols]
    return [symbol for symbol in symbols if symbol.kind not in LOCAL_KINDS]


def entity_of(now: Analysis, symbol: Symbol) -> Entity | None:
    """The declaration that speaks for a C++ symbol, in the present `Db`."""
    handed_out = now.db.memos.entities
    known = handed_out.get(symbol.id)
    # Two headers may declare one function, and each speaks for it to its own includers.
    if symbol.origins and not (known and known.places[:1] == symbol.origins[:1]):
        handed_out.pop(symbol.id, None)
        symbols_at(now, symbol.origins[0].path, symbol.origins[0].offset)  # hands it out again
        if symbol.id not in handed_out and symbol.kind in LOCAL_KINDS:
            for local in locals_declared_at(now.db, symbol.origins[0]):
                identify(now.db, local, local.file)
        elif symbol.id not in handed_out and all(
            suffix_of(at.path) in CPP_SUFFIXES for at in symbol.origins
        ):
            for made in born_as(now.db, symbol.name, symbol.origins):
                identify(now.db, made, made.file)
    elif not known:  # the model of the standard library gives no origins
        library = now.db.library
        for index, decl in enumerate(list(library.decls)):
            if decl.name == symbol.name:
                identify(now.db, library.entity(index), library)
    return now.db.memos.entities.get(symbol.id) or known


def cpp_entity_of(now: Analysis, symbol: Symbol) -> Entity | None:
    return None if now.dialect_of(symbol) else entity_of(now, symbol)


def distinct(symbols: Iterable[Symbol]) -> list[Symbol]:
    by_id: dict[str, Symbol] = {}
    for symbol in symbols:
        by_id.setdefault(symbol.id, symbol)
    return list(by_id.values())
