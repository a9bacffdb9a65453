"""What a name is: its declaration as written, its type, its owner and its comment."""

import re
from textwrap import dedent

from msgspec import Struct

from xrefd.cpp.syntax.lexer import code_of
from xrefd.features.groups import line_text
from xrefd.features.project import Project
from xrefd.model.symbols import (
    FUNCTION_KINDS,
    LOCAL_KINDS,
    TAG_KINDS,
    VARIABLE_KINDS,
    Certainty,
    Kind,
    Place,
    Symbol,
)
from xrefd.semantics import Declaration

_DEFINED_APART = FUNCTION_KINDS | {Kind.GLOBAL, Kind.MEMBER}
_MOST_LINES = 30
_MOST_BYTES = 4000
_LONGEST_LINES = 400  # three together, usually
_HEAD_TOKEN = re.compile(rb"[(){]|(?<!:):(?!:)")
_TEMPLATE_OPENS = re.compile(rb"template\s*<\s*\Z")
_TRAILING_COMMENT = re.compile(rb"[,; \t]*(//[^\n]*|/\*.*?\*/)", re.DOTALL)
_LINE_MARKER = re.compile(r"^[ \t]*//[/!]?<? ?", re.MULTILINE)
_BLOCK_MARKER = re.compile(r"\A/\*[*!]?<?|^[ \t]*\*(?!/)|\*+/\Z", re.MULTILINE)


class Description(Struct):
    place: Place  # of the name that was pointed at
    symbol: Symbol
    certainty: Certainty
    declaration: str  # empty when it is not in the tree
    type: str  # without `const` and references; empty when it is not known
    owner: str
    comment: str


def describe(project: Project, path: str, offset: int) -> Description | None:
    symbol = next(iter(project.semantics.symbols_at(path, offset)), None)
    if symbol is None or symbol.kind is Kind.UNKNOWN:
        return None
    semantics = project.semantics
    found = Description(
        semantics.place_at(path, offset), symbol, Certainty.BOUND, "", "", symbol.scope, ""
    )
    meaning = semantics.meaning_at(path, offset)
    if meaning and any(named.id == symbol.id for named in meaning.symbols):
        found.certainty = meaning.certainty
    if symbol.kind in VARIABLE_KINDS or symbol.kind is Kind.ALIAS:
        found.type = semantics.type_at(path, offset)
    if symbol.origins:
        found.declaration, found.comment = _as_written(project, symbol)
    return found


def _as_written(project: Project, symbol: Symbol) -> tuple[str, str]:
    origin, semantics = symbol.origins[0], project.semantics
    text = project.workspace.text(origin.path)
    line_start = text.rfind(b"\n", 0, origin.offset) + 1
    if dialect := semantics.dialect_of(symbol):
        return _cut(dialect.describe(symbol)), _comment_before(text, line_start)
    declared = semantics.declaration_of(symbol)
    declared = declared if declared and declared.path == origin.path else None
    declaration, comment = written_at(project, origin, declared)
    if declared and not comment and not declared.is_definition and declared.kind in _DEFINED_APART:
        # GCC describes a function where it is defined, and LLVM does so for many methods.
        definition = semantics.nearest_definition_of(symbol)
        comment = _comment_of(project, definition) if definition else ""
    return declaration, comment


def written_at(project: Project, name: Place, declared: Declaration | None) -> tuple[str, str]:
    """The declaration, or else the name's line, and its comment."""
    text = project.workspace.text(name.path)
    if declared is None:
        line_start = text.rfind(b"\n", 0, name.offset) + 1
        return _cut(line_text(text, name.offset).strip()), _comment_before(text, line_start)
    start, end = _head(declared, text)
    indent = " " * min(start - text.rfind(b"\n", 0, start) - 1, _MOST_BYTES)
    declaration = dedent(indent + text[start:end].decode(errors="replace").expandtabs()).strip()
    return _cut(declaration.removesuffix(";")), _comment_of(project, declared)


def _head(decl: Declaration, text: bytes) -> tuple[int, int]:
    """The declaration with its template parameters and without its body."""
    start, end = decl.start, min(decl.end, decl.offset + _MOST_BYTES + 1)
    if (first := decl.template_start) is not None:
        opening = _TEMPLATE_OPENS.search(text, max(first - 100, 0), first)
        start = min(start, opening.start()) if opening else start
    if decl.kind in FUNCTION_KINDS or decl.kind in TAG_KINDS or decl.kind is Kind.NAMESPACE:
        depth = 0
        for token in _HEAD_TOKEN.finditer(code_of(text[decl.offset : end])):
            depth += (token[0] == b"(") - (token[0] == b")")
            begins_body = token[0] == b"{" or (token[0] == b":" and decl.kind in FUNCTION_KINDS)
            if begins_body and not depth:
                return start, decl.offset + token.start()
    return start, end


def _comment_of(project: Project, decl: Declaration) -> str:
    if decl.kind is Kind.NAMESPACE:
        return ""  # it would be that of whichever file opened it first
    text = project.workspace.text(decl.path)
    trailing = _TRAILING_COMMENT.match(text, decl.end, decl.end + _MOST_BYTES)
    if trailing and not (decl.is_definition and decl.kind in FUNCTION_KINDS | TAG_KINDS):
        return _without_markers(trailing[1])
    return _comment_before(text, _head(decl, text)[0], is_local=decl.kind in LOCAL_KINDS)


def _comment_before(text: bytes, start: int, *, is_local: bool = False) -> str:
    """The comment that ends on the line above. GNU style leaves one line empty after a block."""
    near = text[max(start - _LONGEST_LINES, 0) : start].rsplit(b"\n", 3)
    if len(near) > 3 and not any(b"/" in line for line in near[1:3]):
        return ""  # as for most, which spares splitting a page
    earliest = max(start - 4 * _MOST_BYTES, 0)
    *lines, indentation = text[earliest:start].split(b"\n")
    if indentation.strip():
        return ""
    block = b"\n".join(lines[:-1] if lines and not is_local and not lines[-1].strip() else lines)
    if block.rstrip(b" \t").endswith(b"*/") and (opening := block.rfind(b"/*")) >= 0:
        margin = block[block.rfind(b"\n", 0, opening) + 1 : opening]
        is_file_heading = earliest + opening == 0 and not lines[-1].strip()
        return "" if margin.strip() or is_file_heading else _without_markers(block[opening:])
    first = len(lines)
    while first and lines[first - 1].lstrip().startswith(b"//"):
        first -= 1
    return _without_markers(b"\n".join(lines[first:]))


def _without_markers(comment: bytes) -> str:
    text = comment.decode(errors="replace").strip().expandtabs()
    if not text.startswith("/*"):
        return _cut(_LINE_MARKER.sub("", text).strip())
    first, _, rest = _BLOCK_MARKER.sub("", text).partition("\n")
    return _cut(f"{first.strip()}\n{dedent(rest)}".strip())


def _cut(text: str) -> str:
    kept = "\n".join(text[:_MOST_BYTES].split("\n")[:_MOST_LINES])
    return text if kept == text else kept + "\n…"
