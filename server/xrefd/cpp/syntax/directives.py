"""Read directives: macros' definitions, the names in conditions, and includes as sites."""

import re
from bisect import bisect_right

from xrefd.cpp.syntax.builder import Body, Builder
from xrefd.cpp.syntax.lexer import KEYWORDS, Directive, words_in
from xrefd.model.facts import NONE, Decl, Flag, Form, Key, Site
from xrefd.model.sources import LIST_SUFFIXES
from xrefd.model.symbols import Kind
from xrefd.model.terms import INT
from xrefd.text import IDENTIFIER

_DEFINITION = re.compile(rb"\s*+(%b)(?:\(([^)]*+)\))?\s*+" % IDENTIFIER)
_HEADER = re.compile(rb'\s*+["<]([^">]++)[">]')
_INCLUDES = frozenset({b"include", b"include_next", b"import"})


def read_directives(b: Builder, text: bytes, directives: list[Directive]) -> None:
    """Call it when the outline is read: each directive is placed in the scope that it stands in."""
    owned = sorted(
        (b.decls[scope.owner].start, index) for index, scope in enumerate(b.scopes) if index
    )
    for directive in directives:
        before = bisect_right(owned, (directive.start, len(b.scopes)))
        b.scope = owned[before - 1][1] if before else 0
        while b.scope and b.decls[b.scopes[b.scope].owner].end <= directive.start:
            b.scope = b.scopes[b.scope].parent
        if directive.word == b"define":
            _define(b, directive)
        elif directive.word in _INCLUDES and (header := _HEADER.match(text, directive.rest)):
            spelling = header[1].decode()
            if b.scope or spelling.endswith(LIST_SUFFIXES):
                b.add_site(Site(directive.start, directive.end, True, spelling), b.scope)
        else:
            form = Form.LOOSE if directive.word == b"pragma" else Form.MACRO
            for found in words_in(b.code, directive.rest, directive.end):
                if found[0] not in KEYWORDS:
                    b.add_use(found[0].decode(), found.start(), form)
                if directive.word == b"undef":
                    _undefine(b, found[0].decode(), directive.end)
    b.scope = 0


def _undefine(b: Builder, name: str, offset: int) -> None:
    for index in reversed(b.exports.get(Key.MACRO + name, ())):
        if b.decls[index].undefined_at != NONE:
            break
        b.amend(index, undefined_at=offset)


def _define(b: Builder, directive: Directive) -> None:
    found = _DEFINITION.match(b.code, directive.rest, directive.end)
    if found is None:
        return
    end = directive.start + len(b.code[directive.start : directive.end].rstrip())
    name = found[1].decode()
    decl = Decl(name, Kind.MACRO, found.start(1), directive.start, end, b.scope, Flag.DEFINITION)
    index = b.declare(decl)
    b.export(Key.MACRO + name, index)
    body = b.code[found.end() : end]
    if found[2] is None and (not body or (body[:1].isdigit() and body.isalnum())):
        b.amend(index, type=INT if body else None)
        return
    b.open_scope(Kind.MACRO, index)
    visible = {}
    if found[2] is not None:
        parameters = []
        for word in words_in(b.code, *found.span(2)):
            span = word.start(), word.start(), word.end()
            parameter = Decl(
                word[0].decode(), Kind.MACRO_PARAMETER, *span, b.scope, Flag.DEFINITION
            )
            visible[parameter.name] = b.declare(parameter)
            parameters.append(visible[parameter.name])
        flags = b.decls[index].flags | (Flag.VARIADIC if b"..." in found[2] else 0)
        b.amend(index, parameters=tuple(parameters), flags=flags)
    if body:
        b.bodies.append(Body(found.end(), end, index, visible))
