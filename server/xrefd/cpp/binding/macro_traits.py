"""What a macro may do to the names around its call, told from the words of its body.

This may say too much, since it only decides what is worth expanding.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import Entity, File
from xrefd.cpp.binding.expansions import leans_on_includer
from xrefd.cpp.binding.namespaces import macros_at
from xrefd.cpp.syntax.draft import PARENS
from xrefd.cpp.syntax.lexer import KEYWORDS, code_of, split_arguments, words_in
from xrefd.model.facts import Form, Use
from xrefd.model.symbols import TAG_KINDS, Kind, Role

_ANYWHERE = 1 << 40  # an offset
_DECLARED = re.compile(
    rb"\b(?!(?:return|else|case|goto|do|sizeof|new|delete|struct|union|enum)\b)\w++"
    rb"(?:\s*+>)?(?:\s++|\s*+[*&]++\s*+)(?=(\w++)\s*+(?:[;,)(\[{:#]|=(?!=)|\Z))"
    rb"|(?:,\s*+\*++|\b[A-Z][A-Z\d_]++\s*+\([^()]*+\)[\s*&]*+)\s*+(\w++)\s*+=(?!=)"
)
_PASTED_DECLARED = re.compile(rb"[\w*&]\s*?[ *&]\w++\s*+##\s*+(\w++)\s*+(?:[;\[]|=(?!=))")
_SELECTED = re.compile(rb"(?:\.|->|::|offsetof\s*+\([^,]*+,)\s*+(\w++)")
_CALLED_OR_CAPITALS = re.compile(
    rb"\b([A-Z_][A-Z\d_]++\b|[A-Za-z_]\w*+(?=\s*+\())(?=\s*+(%b)?)" % PARENS
)
_BLOCK = re.compile(rb"\{[^{}]*+\}")
_OPENS_NAMESPACE = re.compile(rb'\b(?:namespace\b[\w\s:#]*+|extern\s*+"[^"]*+"\s*+)\{')
_OWN_KINDS = (Kind.MACRO_PARAMETER, Kind.PARAMETER, Kind.TEMPLATE_PARAMETER)
_PASTES_NAME = re.compile(rb"\w\s*+##")
_FIRST_NAME = re.compile(rb"\s*+(\w++)")


class Traits(NamedTuple):
    """Of a macro, with all those that it calls."""

    words: frozenset[str] = frozenset()  # that it spells, less its parameters
    declared: frozenset[str] = frozenset()  # outside any block that it closes
    named: frozenset[int] = frozenset()  # the arguments that it declares, or selects as members
    leaks: bool = False  # it declares such an argument, or a pasted name, outside those blocks
    pastes: bool = False
    is_fragment: bool = False  # it opens or closes a block for the code around it


class _Callee(NamedTuple):
    name: str
    is_in_block: bool
    passed: dict[int, int]  # the parameter that each of its arguments starts with, by position


def macro_named(db: Db, file: File, name: str, *, is_called: bool = True) -> Entity | None:
    """In force anywhere in the file."""
    known, key = file.memos.macros, (name, is_called)
    if key not in known:
        asked = Use(name, _ANYWHERE, 0, Form.MACRO, Role.READ)
        found = macros_at(db, file, asked, wide=leans_on_includer(db, file.path))
        known[key] = next((m for m in found if is_called or m.decl.parameters is None), None)
    return known[key]


def traits_of(db: Db, caller: File, macro: Entity) -> Traits:
    known: dict[Entity, Traits] = caller.memos.traits
    return known.get(macro) or db.settle(known, macro, Traits(), _with_callees, caller, macro)


def _with_callees(db: Db, caller: File, macro: Entity) -> Traits:
    traits, callees = _own_traits(db, macro)
    for name, is_in_block, passed in callees:
        if (callee := macro_named(db, caller, name)) and callee is not macro:
            inner = traits_of(db, caller, callee)
            named = {position for at, position in passed.items() if at in inner.named}
            traits = Traits(
                traits.words | inner.words,
                traits.declared if is_in_block else traits.declared | inner.declared,
                traits.named | named,
                traits.leaks or (inner.leaks and not is_in_block),
                traits.pastes or inner.pastes,
                traits.is_fragment or (inner.is_fragment and len(callees) == 1),
            )
    return traits


def _own_traits(db: Db, macro: Entity) -> tuple[Traits, list[_Callee]]:
    known, key = macro.file.memos.summaries, ("traits", macro)
    if key not in known:
        known[key] = _read_body(db, macro)
    found: tuple[Traits, list[_Callee]] = known[key]
    return found


def _read_body(db: Db, macro: Entity) -> tuple[Traits, list[_Callee]]:
    decl = macro.decl
    positions = {each.decl.name: position for position, each in enumerate(macro.parameters)}
    body = code_of(db.text_of(macro.file)[decl.offset + len(decl.name.encode()) : decl.end])
    body = body if decl.parameters is None else body.partition(b")")[2]
    outside = _outside_blocks(body)
    words = _names(word[0] for word in words_in(body, 0, len(body))).difference(positions)
    leaked = _declared_in(outside)
    named = _declared_in(body) | _names(_SELECTED.findall(body))
    named |= _names(found[1] for found in _PASTED_DECLARED.finditer(outside))
    pastes = bool(_PASTES_NAME.search(body))
    traits = Traits(
        words,
        frozenset(name for name in leaked & words if not name.startswith("__")),
        frozenset(position for name, position in positions.items() if name in named),
        not leaked.isdisjoint(positions) or (bool(leaked) and pastes),
        pastes,
        body.count(b"{") != body.count(b"}"),
    )
    callees = [_Callee(name, False, {}) for name in words] if body.strip().isalnum() else []
    for call in _CALLED_OR_CAPITALS.finditer(body):
        if (name := call[1].decode()) in words:
            spans = split_arguments(body, call.start(2) + 1, call.end(2) - 1) if call[2] else []
            firsts = [
                (found := _FIRST_NAME.match(body, *span)) and found[1].decode() for span in spans
            ]
            passed = {at: positions[n] for at, n in enumerate(firsts) if n and n in positions}
            callees.append(_Callee(name, not outside.startswith(call[1], call.start()), passed))
    return traits, callees


def _declared_in(code: bytes) -> frozenset[str]:
    return _names(found[1] or found[2] for found in _DECLARED.finditer(code))


def _names(words: Iterable[bytes]) -> frozenset[str]:
    return frozenset(word.decode(errors="replace") for word in words if word not in KEYWORDS)


def macro_giving_out(db: Db, entity: Entity) -> Entity | None:
    """The macro whose body declares it for the code around each call."""
    outermost = entity
    while (owner := outermost.owner) and (owner.kind in TAG_KINDS or owner.kind is Kind.NAMESPACE):
        outermost = owner
    if not owner or owner.kind is not Kind.MACRO or entity.kind in _OWN_KINDS:
        return None
    start = owner.decl.offset
    body, at = (
        code_of(db.text_of(owner.file)[start : owner.decl.end]),
        outermost.decl.offset - start,
    )
    body = _OPENS_NAMESPACE.sub(lambda opener: b" " * len(opener[0]), body)
    return owner if _outside_blocks(body)[at : at + 1] == body[at : at + 1] else None


def _outside_blocks(code: bytes) -> bytes:
    """With the blocks that it closes made blank."""
    blocks = 1
    while blocks:
        code, blocks = _BLOCK.subn(lambda block: b";".ljust(len(block[0])), code)
    return code
