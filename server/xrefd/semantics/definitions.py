"""Where a symbol is defined and declared."""

import re
from collections.abc import Iterator

from xrefd.cpp.binding.entities import Entity
from xrefd.cpp.binding.exports import anywhere, candidates_anywhere
from xrefd.cpp.binding.identity import has_home, symbol_of
from xrefd.cpp.binding.meanings import meaning_of
from xrefd.model.facts import NONE, Flag, Form, Key
from xrefd.model.paths import name_of, shared_depth
from xrefd.model.sources import CPP_SUFFIXES, suffix_of
from xrefd.model.symbols import FUNCTION_KINDS, LOCAL_KINDS, Kind, Place, Role, Symbol, word_of
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.in_libraries import may_redeclare
from xrefd.semantics.locating import cpp_entity_of
from xrefd.text import word_offsets


def find_definitions(now: Analysis, symbol: Symbol) -> list[Place]:
    entity = cpp_entity_of(now, symbol)
    if entity is None and symbol.kind in FUNCTION_KINDS and now.dialect_of(symbol):
        return _written_by_hand(now, symbol) or list(symbol.origins)
    if entity is None or entity.file.origins or entity.file.is_library:
        return list(symbol.origins)
    if (
        entity.kind in LOCAL_KINDS
        or entity.kind is Kind.NAMESPACE
        or entity.decl.flags & Flag.IN_BODY
    ):
        return list(symbol.origins)
    found = [
        Place(path, offset, symbol.origins[0].length)
        for path in _homes(now, symbol, entity)
        for offset in _definitions_in(now, symbol, path)
    ]
    return found or list(symbol.origins)


def _written_by_hand(now: Analysis, symbol: Symbol) -> list[Place]:
    """A build may only declare a method, such as an operation's `verify`."""
    word, owner = word_of(symbol.name), symbol.scope.rpartition("::")[2]
    if symbol.kind is Kind.FUNCTION or not owner:
        return []
    qualified = re.compile(rf"\b{re.escape(owner)}\s*::[\s~]*{re.escape(word)}\b".encode())
    return [
        Place(path, offset, len(word))
        for path in now.db.files_with_word(word)
        if suffix_of(path) in CPP_SUFFIXES and qualified.search(now.workspace.text(path))
        for offset in _definitions_in(now, symbol, path)
    ]


def nearest_definition(now: Analysis, symbol: Symbol) -> Entity | None:
    """Of a function or a variable. It stops at the first, and parses only files that look right."""
    db, home = now.db, symbol.origins[0].path
    for other in anywhere(db, symbol.qualified_name, home, headers_only=False):
        if other.is_definition and symbol_of(db, other, other.file).id == symbol.id:
            return other
    scope = symbol.qualified_name.removesuffix(symbol.name).removesuffix("::").rpartition("::")[2]
    if not scope:
        return None
    word, stem = word_of(symbol.name), name_of(home).rpartition(".")[0] + "."
    name = re.escape(word).encode()
    qualified = re.compile(
        rb"%b\s*+(?:<[^;{]*>\s*+)?::[\s~]*+%b\b" % (re.escape(scope).encode(), name)
    )
    paths = [path for path in db.files_with_word(word) if suffix_of(path) in CPP_SUFFIXES]
    for path in sorted(paths, key=lambda path: (stem not in path, -shared_depth(home, path))):
        now.workspace.check_cancelled()
        if qualified.search(now.workspace.text(path)):
            for offset in _definitions_in(now, symbol, path):
                file = db.file(path)
                return file.entity(file.uses[file.facts.use_at(offset)].target)
    return None


def _homes(now: Analysis, symbol: Symbol, entity: Entity) -> list[str]:
    db, owner = now.db, entity.owner
    if entity.is_definition and has_home(symbol):
        return [entity.file.path]
    if entity.kind is Kind.MACRO:
        paths = candidates_anywhere(db, Key.MACRO + symbol.name, headers_only=False)
    else:
        # An out-of-line definition names the class, which rules most files out unparsed.
        is_member = owner is not None and entity.kind in (FUNCTION_KINDS | {Kind.MEMBER}) - {
            Kind.FUNCTION
        }
        needle = owner.decl.name.encode() if owner and is_member else b""
        paths = [
            path
            for path in db.files_with_word(word_of(symbol.name))
            if suffix_of(path) in CPP_SUFFIXES and needle in now.workspace.text(path)
        ]
    return sorted({entity.file.path, *paths, *may_redeclare(now, symbol)})


def _definitions_in(now: Analysis, symbol: Symbol, path: str) -> Iterator[int]:
    now.workspace.check_cancelled()
    db, text, word = now.db, now.workspace.text(path), word_of(symbol.name).encode()
    for offset in word_offsets(text, word):
        if text.endswith((b".", b"->", b"= ", b"return "), 0, offset):
            continue
        file = db.file(path)
        index = file.facts.use_at(offset)
        use = None if index == NONE else file.uses[index]
        defines = use is not None and use.form is Form.DECLARES and use.role is Role.DEFINITION
        if defines and meaning_of(db, file, index).symbols[0].id == symbol.id:
            yield offset
