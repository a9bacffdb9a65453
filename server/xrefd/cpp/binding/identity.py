"""From a declaration to its symbol.

An id is a qualified name, a signature for a function, and `@` and a *home*: the file or folder that
keeps it apart from its namesakes. What the linker would merge has no home. Namesakes in one file
are told apart by their ordinals, so that an edit elsewhere in it changes no id.
"""

from collections.abc import Iterator
from zlib import crc32

from msgspec.structs import replace

from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import Entity, File
from xrefd.cpp.binding.exports import anywhere, declared_in
from xrefd.cpp.binding.instances import definition_of
from xrefd.cpp.binding.names import qualified_name
from xrefd.cpp.binding.reads import Read, note
from xrefd.cpp.binding.redeclarations import canonical
from xrefd.cpp.binding.signatures import signature_of, written_signature
from xrefd.model.facts import NONE, Flag, Key
from xrefd.model.paths import folder_of, relative
from xrefd.model.sources import LIST_SUFFIXES, is_header, is_test
from xrefd.model.symbols import (
    FUNCTION_KINDS,
    LOCAL_KINDS,
    RECORD_KINDS,
    TAG_KINDS,
    Kind,
    Symbol,
    word_of,
)
from xrefd.model.terms import BuiltIn, Pointer, Reference, Term, parts_of

_LABELS = {kind: kind.label for kind in LOCAL_KINDS}


def symbol_of(db: Db, entity: Entity, asker: File) -> Symbol:
    """With its origins and its signature."""
    if entity.generated is not None:
        return identify(db, entity, asker)
    entity = _speaking_for(db, entity, asker)
    symbol, known = identify(db, entity, asker), entity.file.memos.described
    if entity not in known:
        is_function = entity.kind in FUNCTION_KINDS
        shown = written_signature(entity, db.text_of(entity.file)) if is_function else ""
        known[entity] = replace(symbol, origins=symbol.origins or entity.places, signature=shown)
    return known[entity]


def identify(db: Db, entity: Entity, asker: File) -> Symbol:
    """Without them. That is enough to tell symbols apart, and reads no text."""
    if entity.generated is not None:
        symbol = entity.generated.symbol
    elif (known := entity.file.memos.symbols.get(entity)) and (
        entity.is_definition or entity.kind not in TAG_KINDS
    ):
        symbol = known
    else:
        entity = _speaking_for(db, entity, asker)
        table = entity.file.memos.symbols
        symbol = table.get(entity) or table.setdefault(entity, _make(db, entity))
    if symbol.id not in db.memos.entities:
        db.memos.entities[symbol.id] = entity
        (entity.file.host.file if entity.file.host else entity.file).symbol_ids.append(symbol.id)
    return symbol


def _speaking_for(db: Db, entity: Entity, asker: File) -> Entity:
    if not entity.is_definition and entity.kind in TAG_KINDS:
        entity = _defined(db, entity, asker) or entity
    return canonical(db, entity)


def overload_key(db: Db, function: Entity) -> tuple[str, tuple[str, ...]]:
    known = function.file.memos.overload_keys
    if key := known.get(function):
        return key
    first = canonical(db, function)
    return db.keep(known, function, (_linked_name(db, first), signature_of(db, first)))


def is_private(entity: Entity) -> bool:
    """Is it hidden from the linker?"""
    flags = entity.decl.flags
    is_constant = entity.kind is Kind.GLOBAL and flags & Flag.CONST and not flags & Flag.EXTERN
    is_pointer = isinstance(entity.decl.type, (Pointer, Reference))  # as in `const char *name`
    return bool(flags & (Flag.STATIC | Flag.INTERNAL) or (is_constant and not is_pointer))


def has_home(symbol: Symbol) -> bool:
    return not symbol.id.endswith("@")


def share_home(one: Symbol, other: Symbol) -> bool:
    return one.id.partition("@")[2] == other.id.partition("@")[2]


def differ_only_in_home(one: Symbol, other: Symbol) -> bool:
    return one.id.partition("@")[0] == other.id.partition("@")[0]


def _defined(db: Db, entity: Entity, asker: File) -> Entity | None:
    """A class that no header defines may have its one definition in a source file."""
    definition = definition_of(db, entity, asker)
    if definition is None and not entity.decl.flags & (Flag.IN_BODY | Flag.INTERNAL):
        name, owner = qualified_name(db, entity), entity.owner
        is_nested = owner is not None and owner.kind in RECORD_KINDS
        key = Key.QUALIFIED + entity.decl.name if is_nested else name
        for found in anywhere(db, key, entity.file.path, headers_only=False):
            is_open = found.kind in TAG_KINDS and not found.decl.flags & Flag.INTERNAL
            if is_open and qualified_name(db, found) == name:
                return found
    return definition


def _make(db: Db, entity: Entity) -> Symbol:
    decl, kind = entity.decl, entity.kind
    if kind in LOCAL_KINDS:
        id_ = f"{_LABELS[kind]} {decl.name}@{_position(db, entity)}"
        return Symbol(id_, decl.name, _local_name(db, entity), kind)
    signature = f"({', '.join(signature_of(db, entity))})" if kind in FUNCTION_KINDS else ""
    if (built := entity.file.built) and kind is not Kind.NAMESPACE:
        name = qualified_name(db, entity).removeprefix(built.namespace)
        span = decl.offset - built.start, len(word_of(decl.name))
        return built.text.symbol(built.namespace, name, kind, span, signature)
    sort = "struct " if kind in TAG_KINDS else "#" if kind is Kind.MACRO else ""
    id_ = f"{sort}{_linked_name(db, entity)}{signature}@{_home(db, entity)}"
    return Symbol(id_, decl.name, qualified_name(db, entity), kind)


def _linked_name(db: Db, entity: Entity) -> str:
    """With C's linkage, a function or a variable is the same one in every namespace."""
    has_linkage = entity.kind in (Kind.FUNCTION, Kind.GLOBAL) and entity.decl.qualifier is None
    if has_linkage and entity.decl.flags & Flag.C_LINKAGE and not is_private(entity):
        return entity.decl.name
    return qualified_name(db, entity)


def _local_name(db: Db, entity: Entity) -> str:
    around = entity.file.container(entity.decl.scope)
    outer = around.qualified_name if around else ""
    if entity.kind is Kind.PARAMETER and (function := _prototype_of(entity)):
        outer = qualified_name(db, function)
    return f"{outer}::{entity.decl.name}" if outer else entity.decl.name


def _prototype_of(parameter: Entity) -> Entity | None:
    """A declaration with no body opens no scope. Its parameters come right after it."""
    file, own = parameter.file, parameter.decl
    for index in range(parameter.index, -1, -1) if not parameter.is_definition else ():
        decl = file.decls[index]
        if decl.kind is not Kind.PARAMETER:
            return file.entity(index) if decl.start <= own.offset < decl.end else None
    return None


def _position(db: Db, entity: Entity) -> str:
    """Its file, and the names and ordinals of all that it is written in."""
    decl, made = entity.decl, "+" if entity.made_by else ""
    return f"{_way_to(db, entity.file, decl.scope)}{decl.name}#{decl.ordinal}{made}"


def _way_to(db: Db, file: File, index: int) -> str:
    known, scope = file.memos.ways, file.scopes[index]
    if index not in known:
        if scope.kind is Kind.NAMESPACE:
            derived = f"+{crc32(file.text):x}" if file.origins and file.text else ""
            known[index] = f"{_own_file(db, file)}{derived}:{scope.namespace}"
        else:
            owner = file.decls[scope.owner]
            known[index] = f"{_way_to(db, file, owner.scope)}{owner.name}#{owner.ordinal}."
    return known[index]


def _own_file(db: Db, file: File) -> str:
    if not file.memos.name:
        file.memos.name = "std" if file.is_library else db.sources.portable(file.path)
    return file.memos.name


def _home(db: Db, entity: Entity) -> str:
    decl, path, owner = entity.decl, entity.file.path, entity.owner
    if entity.kind is Kind.NAMESPACE and decl.type is None:
        return ""
    if entity.kind is Kind.MACRO:
        return _macro_home(db, entity)
    if owner is not None and owner.kind in TAG_KINDS and not decl.flags & Flag.FRIEND:
        has_namesakes = owner.decl.specialises is not None or (
            not owner.decl.name and owner.kind is not Kind.ENUM
        )
        return _position(db, owner) if has_namesakes else _home(db, owner)
    if decl.flags & Flag.IN_BODY:
        return _position(db, entity)
    own = _own_file(db, entity.file)
    if not is_header(path):
        if entity.kind not in (Kind.FUNCTION, Kind.GLOBAL) or is_private(entity):
            return own
        key, known = (
            (entity.kind, decl.qualifier is None, qualified_name(db, entity)),
            entity.file.memos.homes,
        )
        return known[key] if key in known else db.settle(known, key, own, _linked_home, entity)
    if is_test(path, db.sources.root) and not db.sources.in_library(path):
        return own
    if db.graph.holds(db.graph.per_target(), path):
        return ""
    if entity.kind in TAG_KINDS:
        return own if entity.is_definition else ""
    if entity.kind is not Kind.ALIAS and not is_private(entity):
        return ""
    if entity.file.is_library or db.sources.in_library(path):
        return own
    if entity.kind is Kind.ALIAS and entity.file.scopes[decl.scope].namespace:
        # Headers repeat such an alias, to spare an include. Its text needs no lookup.
        return "=" + "".join(sorted(_names_in(entity.file, decl.type)))
    return relative(folder_of(path), db.sources.root) or "."


def _names_in(file: File, term: Term | None) -> Iterator[str]:
    if isinstance(term, int):
        yield (use := file.uses[term]).name
        for argument in use.template_arguments or ():
            yield from _names_in(file, argument)
    elif term is not None:
        yield term.name if type(term) is BuiltIn else "*" * (type(term) is Pointer)
        for part in parts_of(term):
            yield from _names_in(file, part)


def _linked_home(db: Db, entity: Entity) -> str:
    """No header declares it. If several files define it, they are different programs."""
    path, own = entity.file.path, _own_file(db, entity.file)
    if is_test(path, db.sources.root) or entity.decl.qualifier is not None:
        return own
    key = qualified_name(db, entity)
    is_defined = any(each.is_definition for each in declared_in(entity.file, key))
    for other in anywhere(db, key, path, headers_only=False):
        if other.file.path == path or other.kind is not entity.kind or is_private(other):
            continue
        if other.is_definition and not is_private(canonical(db, other)):
            return own if is_defined else _home(db, canonical(db, other))
    return ""


def _macro_home(db: Db, macro: Entity) -> str:
    """A macro that is defined for a list to use is the list's own."""
    decl, path = macro.decl, macro.file.path
    if path.endswith(LIST_SUFFIXES):
        return ""
    for include in db.sources.includes(path):
        in_force = decl.offset < include.offset and not 0 <= decl.undefined_at < include.offset
        if in_force and include.spelling.endswith(LIST_SUFFIXES):
            for listed in db.graph.resolve(include.spelling, include.angled, path):
                note(db.reads, Read.TEXT + listed)
                if decl.name.encode() in db.sources.text(listed):
                    return ""
    own = _own_file(db, macro.file)
    if decl.undefined_at != NONE:  # those that one `#undef` ends are one
        ends = {other.decl.undefined_at for other in declared_in(macro.file, Key.MACRO + decl.name)}
        return f"{own}:#{sum(NONE < end < decl.undefined_at for end in ends)}"
    return own if not is_header(path) or is_test(path, db.sources.root) else ""
