"""Where a symbol is defined and declared."""

import os
import re
from collections.abc import Iterator

from xrefd.cpp.binding.entities import Entity, word_of
from xrefd.cpp.binding.identity import LOCAL_KINDS
from xrefd.cpp.binding.meanings import meaning_of
from xrefd.features.locate import entity_of
from xrefd.features.project import Project
from xrefd.model.facts import NONE, Flag, Form, Key
from xrefd.model.paths import shared_depth
from xrefd.model.sources import CPP_SUFFIXES, suffix_of
from xrefd.model.symbols import FUNCTION_KINDS, Kind, Place, Role, Symbol
from xrefd.text import word_offsets


def find_definitions(project: Project, symbol: Symbol) -> list[Place]:
    """Each arm of an `#if` and each target may have one. With none, its declaration will do.
    A generated name gives its chain of origins."""
    entity = None if project.dialect_of(symbol) else entity_of(project, symbol)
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
        for path in _homes(project, symbol, entity)
        for offset in _definitions_in(project, symbol, path)
    ]
    return found or list(symbol.origins)


def find_declarations(symbol: Symbol) -> list[Place]:
    """The one in the class or in the header."""
    return list(symbol.origins[:1])


def nearest_definition(project: Project, symbol: Symbol) -> Entity | None:
    """Of a function or a variable. It stops at the first, and parses only files that look right."""
    binder, home = project.binder, symbol.origins[0].path
    for other in binder.exports.anywhere(symbol.qualified_name, home, headers_only=False):
        if other.is_definition and binder.identity.symbol(other, other.file).id == symbol.id:
            return other
    scope = symbol.qualified_name.removesuffix(symbol.name).removesuffix("::").rpartition("::")[2]
    if not scope:
        return None
    word, stem = word_of(symbol.name), home.rpartition(".")[0].rpartition(os.sep)[2] + "."
    name = re.escape(word).encode()
    qualified = re.compile(
        rb"%b\s*+(?:<[^;{]*>\s*+)?::[\s~]*+%b\b" % (re.escape(scope).encode(), name)
    )
    paths = [path for path in binder.files_with_word(word) if suffix_of(path) in CPP_SUFFIXES]
    for path in sorted(paths, key=lambda path: (stem not in path, -shared_depth(home, path))):
        project.workspace.check_cancelled()
        if qualified.search(project.workspace.text(path)):
            for offset in _definitions_in(project, symbol, path):
                file = binder.file(path)
                return file.entity(file.uses[file.facts.use_at(offset)].target)
    return None


def _homes(project: Project, symbol: Symbol, entity: Entity) -> list[str]:
    binder, owner = project.binder, entity.owner
    is_local = bool(symbol.id.rpartition("@")[2])
    if entity.is_definition and is_local:
        return [entity.file.path]
    if entity.kind is Kind.MACRO:
        paths = binder.exports.holders_anywhere(Key.MACRO + symbol.name, headers_only=False)
    else:
        # An out-of-line definition names the class, which rules most files out unparsed.
        is_member = owner is not None and entity.kind in (FUNCTION_KINDS | {Kind.MEMBER}) - {
            Kind.FUNCTION
        }
        needle = owner.decl.name.encode() if owner and is_member else b""
        paths = [
            path
            for path in binder.files_with_word(word_of(symbol.name))
            if suffix_of(path) in CPP_SUFFIXES and needle in project.workspace.text(path)
        ]
    return sorted({entity.file.path, *paths})


def _definitions_in(project: Project, symbol: Symbol, path: str) -> Iterator[int]:
    project.workspace.check_cancelled()
    binder, text, word = project.binder, project.workspace.text(path), word_of(symbol.name).encode()
    for offset in word_offsets(text, word):
        if text.endswith((b".", b"->", b"= ", b"return "), 0, offset):
            continue
        file = binder.file(path)
        index = file.facts.use_at(offset)
        use = None if index == NONE else file.uses[index]
        defines = use is not None and use.form == Form.DECLARES and use.role is Role.DEFINITION
        if defines and meaning_of(binder, file, index).symbols[0].id == symbol.id:
            yield offset
