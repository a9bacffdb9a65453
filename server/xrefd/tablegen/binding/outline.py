"""A file's outline, and a declaration's text for a hover."""

from collections.abc import Iterator
from textwrap import dedent

from xrefd.model.symbols import Kind, OutlineItem
from xrefd.tablegen.binding.symbols import written_name
from xrefd.tablegen.syntax import tree

_MAX_LINES = 16


def outline_of(statements: tuple[tree.Statement, ...], text: bytes) -> Iterator[OutlineItem]:
    """`let`, `foreach` and `if` only hold other statements, so they add no level."""
    for statement in statements:
        children = list(outline_of(tree.nested(statement), text))
        match statement:
            case tree.Def(name=None):
                continue
            case tree.Def():
                name, start = written_name(statement, text), statement.name_start
                span = start, statement.name_end - start, statement.start, statement.end
                yield OutlineItem(name, Kind.RECORD, *span, _parents(statement), _fields(statement))
            case tree.Class():
                yield _item(statement, Kind.CLASS, _parents(statement), _fields(statement))
            case tree.Multiclass():
                yield _item(statement, Kind.MULTICLASS, _parents(statement), children)
            case tree.Defset():
                yield _item(statement, Kind.GLOBAL, str(statement.type), children)
            case tree.Defvar():
                yield _item(statement, Kind.GLOBAL, "", [])
            case tree.Deftype():
                yield _item(statement, Kind.ALIAS, str(statement.type), [])
            case _:
                yield from children


def _item(
    statement: tree.Class | tree.Multiclass | tree.Defset | tree.Defvar | tree.Deftype,
    kind: Kind,
    detail: str,
    children: list[OutlineItem],
) -> OutlineItem:
    name = statement.name
    span = name.offset, len(name.text), statement.start, statement.end
    return OutlineItem(name.text, kind, *span, detail, children)


def _parents(statement: tree.Class | tree.Multiclass | tree.Def) -> str:
    return ", ".join(parent.name.text for parent in statement.parents)


def _fields(statement: tree.Class | tree.Def) -> list[OutlineItem]:
    items = []
    for field in statement.body:
        if isinstance(field, tree.Field):
            name, offset = field.name.text, field.name.offset
            span = offset, len(name), field.type.offset, offset + len(name)
            items.append(OutlineItem(name, Kind.MEMBER, *span, str(field.type)))
    return items


def declaration_at(document: tree.Document, text: bytes, offset: int) -> str:
    """The statement that the name at the offset heads, or else the line that it is on."""
    for statement in tree.enclosing(document.statements, offset):
        match statement:
            case tree.Def() if statement.name_start == offset:
                return _excerpt(text, statement.start, statement.end)
            case tree.Class() | tree.Multiclass() | tree.Defset() | tree.Defvar() | tree.Deftype():
                if statement.name.offset == offset:
                    return _excerpt(text, statement.start, statement.end)
    end = text.find(b"\n", offset)
    return _excerpt(text, text.rfind(b"\n", 0, offset) + 1, len(text) if end < 0 else end).strip()


def _excerpt(text: bytes, start: int, end: int) -> str:
    indent = " " * (start - text.rfind(b"\n", 0, start) - 1)
    lines = (indent + text[start:end].decode(errors="replace")).split("\n", _MAX_LINES)
    return dedent("\n".join(lines[:_MAX_LINES])).lstrip() + ("\n..." if lines[_MAX_LINES:] else "")
