"""The macro calls of one function, and what each may do to the names around it.

This is told from the words of the macros' bodies. It may say too much, since it only decides what
is worth expanding.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.declared import value_of_macro
from xrefd.cpp.binding.entities import Entity, File
from xrefd.cpp.binding.namespaces import macros_at
from xrefd.cpp.syntax.interface import start_with_template
from xrefd.cpp.syntax.lexer import KEYWORDS, code_of, words_in
from xrefd.model.facts import ACCESS_FORMS, NONE, Flag, Form, Use
from xrefd.model.symbols import TAG_KINDS, Kind, Role

_NOTHING = frozenset[str]()
_ANYWHERE = 1 << 40  # an offset
_DECLARED = re.compile(
    rb"\b(?!(?:return|else|case|goto|do|sizeof|new|delete|struct|union|enum)\b)\w++"
    rb"(?:\s*+>)?(?:\s++|\s*+[*&]++\s*+)(?=(\w++)\s*+(?:[;,)(\[{:]|=(?!=)|\Z))"
    rb"|,\s*+\*++\s*+(\w++)\s*+=(?!=)"
)
_SELECTED = re.compile(rb"(?:\.|->|::|offsetof\s*+\([^,]*+,)\s*+(\w++)")
_CALLED_OR_CAPITALS = re.compile(rb"\b(?:[A-Z_][A-Z\d_]++\b|[A-Za-z_]\w*+(?=\s*+\())")
_PASTES_NAME = re.compile(rb"[\w]\s*+##")
_PARENTHESIS = re.compile(rb"[()]")
_OPENS = re.compile(rb"\s*+\(")

code_in = lru_cache(maxsize=4)(code_of)


class Traits(NamedTuple):
    """Of a macro, with all those that it calls."""

    words: frozenset[str] = _NOTHING  # that it spells, less its parameters
    declared: frozenset[str] = _NOTHING
    pastes: bool = False
    names_arguments: bool = False  # it declares one, or looks one up as a member
    is_fragment: bool = False  # of a statement or a declaration

    @property
    def is_opaque(self) -> bool:
        """Can its call not be read as a function's?"""
        return self.pastes or self.names_arguments or self.is_fragment or bool(self.declared)


class Unit(NamedTuple):
    """A function, a variable with its initialiser, or a macro call among declarations."""

    scope: int  # that it stands in
    start: int
    end: int
    inner: int  # its own scope, if it has one


class MacroCall(NamedTuple):
    start: int
    end: int
    macro: Entity
    traits: Traits
    is_opaque: bool


def unit_of(db: Db, file: File, scope: int, offset: int) -> Unit | None:
    if file.origins or file.is_library:
        return None
    outermost, index = NONE, scope
    while index and (around := file.scopes[index]).kind is not Kind.NAMESPACE:
        if around.kind is Kind.MACRO:
            return None
        if around.kind not in TAG_KINDS and not file.decls[around.owner].flags & Flag.IN_BODY:
            outermost = around.owner
        index = around.parent
    if outermost == NONE:
        sites = (s for s in file.scopes[scope].sites if s.start <= offset < s.end)
        return next((Unit(scope, s.start, s.end, scope) for s in sites if not s.is_include), None)
    decl = file.decls[outermost]
    heading = [file.uses[each].offset for each in file.scopes[decl.inner].macro_statements[:3]]
    start = start_with_template(file.facts, decl, db.text_of(file))
    return Unit(decl.scope, min(start, *heading) if heading else start, decl.end, decl.inner)


def calls_in(db: Db, file: File, unit: Unit) -> list[MacroCall]:
    """In order, with those inside the arguments of others."""
    known: list[MacroCall] | None = file.memos.calls.get(unit.start)
    if known is None:
        known = file.memos.calls[unit.start] = list(_calls(db, file, unit))
    return known


def _calls(db: Db, file: File, unit: Unit) -> Iterator[MacroCall]:
    code = code_in(db.text_of(file))
    for word in words_in(code, unit.start, unit.end):
        if word[0] in KEYWORDS:
            continue
        opener = _OPENS.match(code, word.end())
        name = word[0].decode(errors="replace")
        if not _macro_named(db, file, name, is_called=bool(opener)):
            continue
        index = file.facts.use_at(word.start())
        use = file.uses[index] if index != NONE else None
        if use is None or use.form is Form.MACRO or file.scopes[use.scope].kind is Kind.MACRO:
            continue
        for macro in macros_at(db, file, use, wide=False)[:1]:
            traits = traits_of(db, file, macro)
            end = _closer(code, opener.end(), unit.end) if opener else word.end()
            is_opaque = traits.is_opaque or use.form in ACCESS_FORMS
            yield MacroCall(word.start(), end or word.end(), macro, traits, is_opaque)


def _closer(code: bytes, start: int, end: int) -> int:
    depth = 1
    for mark in _PARENTHESIS.finditer(code, start, end):
        depth += 1 if mark[0] == b"(" else -1
        if not depth:
            return mark.end()
    return 0


def _macro_named(db: Db, file: File, name: str, *, is_called: bool = True) -> Entity | None:
    """In force anywhere in the file."""
    known, key = file.memos.macros, (name, is_called)
    if key not in known:
        found = macros_at(db, file, Use(name, _ANYWHERE, 0, Form.MACRO, Role.READ), wide=False)
        known[key] = next((m for m in found if is_called or m.decl.parameters is None), None)
    return known[key]


def traits_of(db: Db, caller: File, macro: Entity) -> Traits:
    known: Traits | None = caller.memos.traits.get(macro)
    if known is None:
        own, pending, reached = _own_traits(db, macro)[0], [macro], []
        for each in pending:
            traits, callees = _own_traits(db, each)
            reached.append(traits)
            found = (_macro_named(db, caller, name) for name in callees)
            pending += [inner for inner in found if inner and inner not in pending]
        known = caller.memos.traits[macro] = (
            own
            if len(reached) == 1
            else Traits(
                _NOTHING.union(*(each.words for each in reached)),
                _NOTHING.union(*(each.declared for each in reached)),
                any(each.pastes for each in reached),
                any(each.names_arguments for each in reached),
                own.is_fragment,
            )
        )
    return known


def _own_traits(db: Db, macro: Entity) -> tuple[Traits, list[str]]:
    """With the names in its body that may be macros."""
    memo, key = macro.file.memos.summaries, ("traits", macro)
    if key not in memo:
        decl, parameters = macro.decl, {each.decl.name for each in macro.parameters}
        body = code_of(db.text_of(macro.file)[decl.offset + len(decl.name.encode()) : decl.end])
        body = body if decl.parameters is None else body.partition(b")")[2]
        words = _decoded(word[0] for word in words_in(body, 0, len(body))) - parameters
        declared = _decoded(found[1] or found[2] for found in _DECLARED.finditer(body))
        is_path = decl.parameters is None and len(words) == 1
        callees = words if is_path else _decoded(_CALLED_OR_CAPITALS.findall(body)) - parameters
        traits = Traits(
            words,
            frozenset(name for name in declared & words if not name.startswith("__")),
            bool(_PASTES_NAME.search(body)),
            not parameters.isdisjoint(declared | _decoded(_SELECTED.findall(body))),
            bool(words) and value_of_macro(macro) is None,
        )
        memo[key] = traits, sorted(callees)
    found: tuple[Traits, list[str]] = memo[key]
    return found


def _decoded(words: "Iterator[bytes] | list[bytes]") -> frozenset[str]:
    return frozenset(word.decode(errors="replace") for word in words if word not in KEYWORDS)


def declared_by_macros(db: Db, file: File, scope: int) -> frozenset[str]:
    """The names that the macros which head a function, or are its statements, may declare."""
    known = file.memos.macro_declared.get(scope)
    if known is None:
        known, around = _NOTHING, file.scopes[scope]
        if around.kind is Kind.FUNCTION and not file.origins:
            owner = file.decls[around.owner]
            file.facts.use_at(owner.end - 1)  # reads the body
            for name in {file.uses[i].name for i in file.scopes[owner.inner].macro_statements}:
                if macro := _macro_named(db, file, name):
                    known |= traits_of(db, file, macro).declared
        file.memos.macro_declared[scope] = known
    return known
