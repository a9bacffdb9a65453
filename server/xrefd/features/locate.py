"""From what a user points at or types to symbols, and from a symbol to its declaration."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from xrefd.cpp.binding.entities import Entity, File, word_of
from xrefd.cpp.binding.identity import LOCAL_KINDS
from xrefd.cpp.binding.meanings import meaning_of, meanings_in, snippet_file, undeclared
from xrefd.cpp.binding.scopes import spelled
from xrefd.features.project import Project
from xrefd.model.facts import NONE, Form
from xrefd.model.sources import CPP_SUFFIXES, DIALECT_SUFFIXES, LIST_SUFFIXES, is_test, suffix_of
from xrefd.model.symbols import Certainty, Kind, Place, Symbol
from xrefd.text import IDENTIFIER, word_around, word_offsets

_OPERATOR = re.compile(rb"operator\s*+(?:\(\s*\)|[^\s\w(]*+)\Z")


class Pointed(NamedTuple):
    """The C++ use under a cursor."""

    file: File
    use: int
    place: Place


def place_at(project: Project, path: str, offset: int) -> Place:
    """The word at the offset; in `operator<<`, that is `operator`. It may be empty."""
    text = project.workspace.text(path)
    start, end = word_around(text, offset)
    if start == end and text[offset : offset + 1] == b"~":
        start, end = word_around(text, offset + 1)
    elif start == end and (operator := _OPERATOR.search(text, max(0, offset - 16), offset)):
        start, end = word_around(text, operator.start())
    return Place(path, start, end - start)


def _word_at(project: Project, place: Place) -> str:
    return project.workspace.text(place.path)[place.offset : place.offset + place.length].decode()


def use_at(project: Project, path: str, offset: int) -> Pointed | None:
    place, shift = place_at(project, path, offset), 0
    if not place.length:
        return None
    if suffix_of(path) in DIALECT_SUFFIXES:
        dialect = project.dialect_for(path)
        snippets = dialect.snippets(path, _word_at(project, place)) if dialect else ()
        snippet = next((s for s in snippets if s.start <= place.offset < s.end), None)
        if dialect is None or snippet is None:
            return None
        file, shift = snippet_file(project.binder, dialect, path, snippet)
    else:
        file = project.binder.file(path)
    index = file.facts.use_at(place.offset - shift)
    return None if index == NONE else Pointed(file, index, place)


def symbols_at(project: Project, path: str, offset: int) -> list[Symbol]:
    """The first is the one for a standard reply. There are more where a place names several:
    a class and its constructor, tied overloads, or all that a list's entry generates.

    A name that could not be bound gives a symbol of kind UNKNOWN; no name gives none.
    """
    binder, dialect = project.binder, project.dialect_for(path)
    own = list(dialect.symbols_at(path, offset)) if dialect else []
    pointed = use_at(project, path, offset)
    if pointed is None:
        return own
    file, index, place = pointed
    found = list(meaning_of(binder, file, index).symbols)
    use = file.uses[index]
    if use.arguments is not None:
        found += meaning_of(binder, file, index, Kind.CONSTRUCTOR).symbols
    if not dialect and (use.form == Form.LOOSE or path.endswith(LIST_SUFFIXES)):
        born = [binder.identity.symbol(entity, file) for entity in binder.generated.born_at(place)]
        found = [s for s in born if s.name == use.name] + found + born
    return _distinct([*own, *found]) or [undeclared(use.name)]


def entity_of(project: Project, symbol: Symbol) -> Entity | None:
    """The declaration that speaks for a C++ symbol, in the project's present binder."""
    entities = project.binder.identity.entities
    if symbol.id not in entities:
        for origin in symbol.origins[:1]:
            symbols_at(project, origin.path, origin.offset)
    return entities.get(symbol.id)


def symbols_named(project: Project, name: str, paths: Iterable[str] | None = None) -> list[Symbol]:
    """Those whose qualified name ends in the given one. A function qualifies its locals,
    which come last."""
    binder, name = project.binder, name.strip()
    scope = name.partition("operator")[0].rpartition("::")[0]
    word = word_of(name.removeprefix(scope + "::") if "::" in name else name)
    if not re.fullmatch(IDENTIFIER, word.encode()):
        return []
    inner = scope.rpartition("::")[2].encode()
    candidates = [
        path
        for path in (binder.files_with_word(word) if paths is None else paths)
        if suffix_of(path) in CPP_SUFFIXES and inner in project.workspace.text(path)
    ]
    found = [symbol for symbol in _declared(project, candidates, word) if _fits(symbol, name)]
    # A local or a test's own name must not stand for one that a macro or a list makes.
    root = project.workspace.root
    if all(s.kind in LOCAL_KINDS or is_test(s.origins[0].path, root) for s in found if s.origins):
        product = [path for path in candidates if not (found and is_test(path, root))]
        found[:0] = _spelled_so(project, product, word, name)
    else:
        found += (s for s in _listed(project, candidates, word) if _fits(s, name))
    if not found or not scope:
        found += [symbol for dialect in binder.dialects for symbol in dialect.symbols_named(name)]
    # `Foo` means the class, and `Foo::size` its member: not `Foo::Foo` or `Foo::Foo::size`.
    outer = {s.qualified_name for s in found if s.kind not in LOCAL_KINDS | {Kind.CONSTRUCTOR}}

    def is_of_constructor(symbol: Symbol) -> bool:
        owner = symbol.qualified_name.rpartition("::")[0]
        if symbol.kind is Kind.CONSTRUCTOR:
            return owner in outer
        class_name, _, function = owner.rpartition("::")
        is_inside = symbol.kind in LOCAL_KINDS and class_name.rpartition("::")[2] == function
        return is_inside and bool(scope) and f"{class_name}::{symbol.name}" in outer

    named = _distinct(symbol for symbol in found if not is_of_constructor(symbol))
    whole = name.removeprefix("::")
    return sorted(named, key=lambda s: (s.kind in LOCAL_KINDS, s.qualified_name != whole))


def is_a_name(project: Project, word: str) -> bool:
    """Would `symbols_named` find anything? It stops at the first symbol."""
    binder = project.binder
    paths = [path for path in binder.files_with_word(word) if suffix_of(path) in CPP_SUFFIXES]
    declared = (symbol for symbol in _declared(project, paths, word) if _fits(symbol, word))
    return any(declared) or bool(symbols_named(project, word))


def _fits(symbol: Symbol, name: str) -> bool:
    return ("::" + symbol.qualified_name).endswith("::" + name.removeprefix("::")) and (
        not name.startswith("::") or symbol.qualified_name == name[2:]
    )


def _declared(project: Project, paths: list[str], word: str) -> Iterator[Symbol]:
    for path in paths:
        project.workspace.check_cancelled()
        binder = project.binder
        for offset in word_offsets(project.workspace.text(path), word.encode()):
            file = binder.file(path)
            index = file.facts.use_at(offset)
            if index != NONE and file.uses[index].form == Form.DECLARES:
                yield from meaning_of(binder, file, index).symbols[:1]


def _listed(project: Project, paths: list[str], word: str) -> Iterator[Symbol]:
    """Those that an entry of a list declares."""
    for path in paths:
        if path.endswith(LIST_SUFFIXES) and not is_test(path, project.workspace.root):
            for offset in islice(word_offsets(project.workspace.text(path), word.encode()), 1):
                yield from (s for s in symbols_at(project, path, offset) if s.origins)


def _spelled_so(project: Project, paths: list[str], word: str, name: str) -> Iterator[Symbol]:
    """A generated name has no declaration to find, but its uses lead to it."""
    for path in paths:
        binder = project.binder
        for meaning in meanings_in(binder, path, word)[0]:
            file = binder.file(path)
            is_written_so = spelled(file, file.facts.use_at(meaning.offset)) == name
            if meaning.certainty is not Certainty.UNDECIDED:
                yield from (s for s in meaning.symbols[:1] if is_written_so or _fits(s, name))


def _distinct(symbols: Iterable[Symbol]) -> list[Symbol]:
    by_id: dict[str, Symbol] = {}
    for symbol in symbols:
        by_id.setdefault(symbol.id, symbol)
    return list(by_id.values())
