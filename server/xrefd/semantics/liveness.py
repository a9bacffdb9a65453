"""Why a declaration may be needed though no code names it."""

import re

from xrefd.cpp.binding.ancestry import is_closed
from xrefd.cpp.binding.classes import own_members
from xrefd.cpp.binding.declared import declared_type
from xrefd.cpp.binding.entities import CLASS, UNDECLARED, Entity
from xrefd.cpp.binding.identity import is_private
from xrefd.cpp.binding.instances import definition_of
from xrefd.cpp.binding.names import type_named
from xrefd.cpp.binding.overrides import overridden_by
from xrefd.cpp.binding.scopes import surroundings
from xrefd.model.facts import Flag
from xrefd.model.symbols import FUNCTION_KINDS, Kind, Symbol
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.locating import cpp_entity_of

_STARTED = frozenset({"main", "wmain", "WinMain", "DllMain", "_start"})
# The language, or a template of the standard library, calls methods of these names.
_PROTOCOLS = frozenset(
    b"""begin end cbegin cend rbegin rend size empty data get swap push_back push_front pop_back
    insert front back lock unlock try_lock allocate deallocate construct destroy max_size
    what min max await_ready await_suspend await_resume await_transform get_return_object
    initial_suspend final_suspend return_void return_value yield_value
    unhandled_exception""".split()
)
_FOUND_BY_ARGUMENT = frozenset({"swap", "begin", "end", "get"})
_KEPT_ON_PURPOSE = re.compile(
    rb"maybe_unused|dllexport|visibility|\b(?:__)?(?:(?:un)?used|[cd]\w\w?structor|weak|alias)(?:__)?\b"
    rb"|\b\w*(?:API|EXPORT\w*|VISIBILITY|ATTRIBUTE_(?:UN)?USED|DUMP_METHOD|DEBUG_FUNCTION|KEEPALIVE)\b"
    rb"|=\s*+delete\b"
)
_GUARDS = re.compile(r"std::\w*(?:lock|guard|_ptr|thread|stream)")
# An enum that ends in its count numbers the rows of tables.
_COUNT = re.compile(r"(?i)(?:^k?|_)(?:num|count|max|last|end)|(?:count|max|last|end|size)_*$")
_PADDING = re.compile(r"(?i)(?:m_|_*+)(?:pad(?:ding)?|reserved)[\d_]*+$")
_LONGEST_HEAD = 300


def is_needed_unnamed(now: Analysis, symbol: Symbol) -> bool:
    """An entry point, an override, a part of a protocol, or a member that acts as it ends."""
    entity = cpp_entity_of(now, symbol)
    if entity is None or entity.file.origins or _is_marked(now, entity):
        return True
    db, decl, owner = now.db, entity.decl, entity.owner
    if surroundings(db, entity.file, decl.scope).macro:  # each call declares one of its own
        return True
    if entity.kind is Kind.MEMBER:
        is_for_layout = _PADDING.match(decl.name) or (owner and owner.kind is Kind.UNION)
        return bool(is_for_layout) or _acts_as_it_ends(now, entity)
    if entity.kind is Kind.ENUMERATOR and owner:
        names = list(owner.inner.names)
        return bool(names and _COUNT.search(names[-1]))
    if entity.kind is Kind.METHOD and owner:
        is_known = not owner.inner.bases or is_closed(db, type_named(db, owner), entity.file)
        return decl.name.encode() in _PROTOCOLS or not is_known or bool(overridden_by(db, entity))
    if entity.kind in FUNCTION_KINDS:
        is_exported = bool(decl.flags & Flag.C_LINKAGE) and not is_private(entity)
        return is_exported or decl.name in _STARTED | _FOUND_BY_ARGUMENT or decl.template == ()
    return False


def _is_marked(now: Analysis, entity: Entity) -> bool:
    """By an attribute, or a macro that is named like one."""
    text, decl = now.db.text_of(entity.file), entity.decl
    earliest = max(decl.offset - _LONGEST_HEAD, 0)
    ends = (text.rfind(end, earliest, decl.start) for end in (b";", b"{", b"}", b",", b"*/"))
    before = text[max(*ends, earliest) : decl.offset]
    before = re.sub(rb"//[^\n]*+|#[^\n]*+", b"", before)
    after = re.split(rb"[;{]", text[decl.offset + len(decl.name) : decl.end + 1], maxsplit=1)[0]
    return bool(_KEPT_ON_PURPOSE.search(before + b" " + after.rpartition(b")")[2]))


def _acts_as_it_ends(now: Analysis, member: Entity) -> bool:
    type_ = declared_type(now.db, member)
    while type_ is not None and type_.is_array:
        type_ = type_.first
    if type_ is None or type_.shape not in (CLASS, UNDECLARED):
        return False
    if type_.name.startswith("std::"):
        return _GUARDS.match(type_.name) is not None
    held = type_.entity and definition_of(now.db, type_.entity, member.file)
    if held is None:
        return type_.name[-2:] != "_t"
    is_container = bool(own_members(now.db, held, "size") or own_members(now.db, held, "begin"))
    return not is_container and bool(own_members(now.db, held, "~" + held.decl.name))
