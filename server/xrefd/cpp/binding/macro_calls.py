"""The macro calls of one function."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import Entity, File
from xrefd.cpp.binding.expansions import leans_on_includer
from xrefd.cpp.binding.macro_traits import Traits, macro_named, traits_of
from xrefd.cpp.binding.namespaces import macros_at
from xrefd.cpp.syntax.interface import start_with_template
from xrefd.cpp.syntax.lexer import KEYWORDS, code_of, split_arguments, words_in
from xrefd.model.facts import NONE, Flag, Form, Key
from xrefd.model.symbols import TAG_KINDS, Kind

_NOTHING = frozenset[str]()
_PARENTHESIS = re.compile(rb"[()]")
_FIRST_NAME = re.compile(rb"\s*+([A-Za-z_]\w*+)")
_OPENS = re.compile(rb"\s*+\(")

code_in = lru_cache(maxsize=4)(code_of)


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
    named: tuple[tuple[int, str], ...]  # the names that it declares or selects, with their offsets
    has_statements: bool  # among its arguments

    @property
    def may_declare(self) -> bool:
        """For the code after it."""
        traits = self.traits
        return bool(traits.declared or traits.is_fragment or (self.named and traits.leaks))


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
    known: list[MacroCall] | None = file.memos.calls.get(unit)
    if known is None:
        known = file.memos.calls[unit] = list(calls_between(db, file, unit))
    return known


def calls_between(
    db: Db, file: File, unit: Unit, *, only_likely: bool = False
) -> Iterator[MacroCall]:
    """`only_likely` spares a search of the headers for each plain word in lower case."""
    code, no_macros = code_in(db.text_of(file)), file.memos.no_macros
    for word in words_in(code, unit.start, unit.end):
        if word[0] in KEYWORDS or word[0] in no_macros:
            continue
        opener = _OPENS.match(code, word.end())
        index = file.facts.use_at(word.start())
        use = file.uses[index] if index != NONE else None
        if use is None or use.form is Form.MACRO or file.scopes[use.scope].kind is Kind.MACRO:
            continue
        if use.form is Form.DECLARES and file.decls[use.target].kind is Kind.MACRO:
            continue
        is_own = use.target != NONE and (
            not opener or (use.form is Form.DECLARES and not use.name.isupper())
        )
        is_plain = only_likely and not opener and not use.name.isupper()
        if is_plain and Key.MACRO + use.name not in file.facts.exports:
            continue
        if is_own:
            continue
        if not macro_named(db, file, use.name):
            no_macros.add(use.name.encode())
        if not macro_named(db, file, use.name, is_called=bool(opener)):
            continue
        for macro in macros_at(db, file, use, wide=leans_on_includer(db, file.path))[:1]:
            traits = traits_of(db, file, macro)
            end = _closer(code, opener.end(), unit.end) if opener else word.end()
            spans = split_arguments(code, opener.end(), end - 1) if opener and end else []
            firsts = (
                _FIRST_NAME.match(code, *s) for at, s in enumerate(spans) if at in traits.named
            )
            named = tuple((name.start(1), name[1].decode()) for name in firsts if name)
            has_statements = code.find(b";", word.end(), end) >= 0
            yield MacroCall(word.start(), end or word.end(), macro, traits, named, has_statements)


def _closer(code: bytes, start: int, end: int) -> int:
    depth = 1
    for mark in _PARENTHESIS.finditer(code, start, end):
        depth += 1 if mark[0] == b"(" else -1
        if not depth:
            return mark.end()
    return 0


def declared_by_macros(db: Db, file: File, scope: int) -> frozenset[str]:
    """The names that the macros which head a function, or are its statements, may declare."""
    known = file.memos.macro_declared.get(scope)
    if known is None:
        known, around = _NOTHING, file.scopes[scope]
        if around.kind is Kind.FUNCTION and not file.origins:
            owner = file.decls[around.owner]
            file.facts.use_at(owner.end - 1)  # reads the body
            for name in {file.uses[i].name for i in file.scopes[owner.inner].macro_statements}:
                if macro := macro_named(db, file, name):
                    known |= traits_of(db, file, macro).declared
        file.memos.macro_declared[scope] = known
    return known
