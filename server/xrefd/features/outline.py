"""A file's declarations as a tree. It needs that file alone."""

import re

from xrefd.cpp.syntax.draft import PARENS
from xrefd.features.project import Project
from xrefd.model.containers import spelled
from xrefd.model.facts import NONE, Decl, FileFacts, Flag, Form
from xrefd.model.sources import DIALECT_SUFFIXES, suffix_of
from xrefd.model.symbols import (
    FUNCTION_KINDS,
    LOCAL_KINDS,
    TAG_KINDS,
    Kind,
    OutlineItem,
    Place,
    word_of,
)

_HOLDER_KINDS = TAG_KINDS | {Kind.NAMESPACE}
_DEEPEST = 64  # deeper items become siblings: JSON readers limit nesting
_LONGEST_DETAIL = 200
_PARAMETERS = re.compile(rb"(?:operator\s*\(\s*\)|[^(){};]*)(%b(?:\s*const\b)?)" % PARENS)
_KEYWORD = re.compile(rb"\w*")


def outline(project: Project, path: str) -> list[OutlineItem]:
    """In the order of the file. What is declared inside a function is left out."""
    if suffix_of(path) in DIALECT_SUFFIXES:
        dialect = project.semantics.dialect_for(path)
        return list(dialect.outline(path)) if dialect else []
    text, facts = project.workspace.text(path), project.workspace.facts(path)
    listed = [decl for decl in facts.decls if is_listed(decl)]
    top: list[OutlineItem] = []
    holders: list[OutlineItem] = []
    # By place and not by scope, since a macro has no scope.
    for decl in sorted(listed, key=lambda decl: (decl.start, -decl.end, decl.offset)):
        item = _item(facts, decl, text)
        while holders and item.end > holders[-1].end:
            holders.pop()
        (holders[-1].children if holders else top).append(item)
        if _has_members(decl) and len(holders) < _DEEPEST:
            holders.append(item)
    return top


def declared_span(project: Project, name: Place) -> tuple[int, int]:
    """The whole C++ declaration that has its name at the place; else just the place."""
    start, end = name.offset, name.offset + name.length
    if suffix_of(name.path) not in DIALECT_SUFFIXES:
        facts = project.workspace.facts(name.path)
        index = facts.use_at(name.offset)
        if index != NONE and facts.uses[index].form is Form.DECLARES:
            decl = facts.decls[facts.uses[index].target]
            return min(start, decl.start), max(end, decl.end)
    return start, end


def is_listed(decl: Decl) -> bool:
    """Is it a declaration that someone would look for by name?"""
    if decl.kind in LOCAL_KINDS or decl.kind is Kind.USING or decl.flags & Flag.IN_BODY:
        return False
    if decl.flags & Flag.FRIEND or decl.kind in TAG_KINDS:
        return bool(decl.flags & Flag.DEFINITION)
    return bool(decl.name) or _has_members(decl)


def _has_members(decl: Decl) -> bool:
    return decl.kind in _HOLDER_KINDS and decl.inner != NONE


def _item(facts: FileFacts, decl: Decl, text: bytes) -> OutlineItem:
    if decl.name:
        qualifier = spelled(facts, decl.qualifier)
        name = f"{qualifier}::{decl.name}" if qualifier else decl.name
        length = len(word_of(decl.name).encode())
    else:
        name = f"(anonymous {decl.kind.label})"
        keyword = _KEYWORD.match(text, decl.offset)
        length = len(keyword[0]) if keyword else 0
    start, end = min(decl.start, decl.offset), max(decl.end, decl.offset + length)
    return OutlineItem(name, decl.kind, decl.offset, length, start, end, _detail(decl, text))


def _detail(decl: Decl, text: bytes) -> str:
    """The parameters as written, which tell overloads apart."""
    if decl.kind not in FUNCTION_KINDS and decl.parameters is None:
        return ""
    is_in_the_name = "(" in decl.name.removesuffix("()")  # `TEST(Suite, Name) {}`
    if is_in_the_name or not (parameters := _PARAMETERS.match(text, decl.offset, decl.end)):
        return ""
    detail = " ".join(parameters[1].decode(errors="replace").split()).replace("( ", "(")
    return detail if len(detail) <= _LONGEST_DETAIL else detail[:_LONGEST_DETAIL] + "…"
