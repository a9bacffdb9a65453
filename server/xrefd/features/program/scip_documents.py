"""Files as SCIP documents."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from operator import itemgetter
from typing import Any, TypeAlias

from xrefd.features.hover import written_at
from xrefd.features.program import scip_schema as scip
from xrefd.features.project import Project
from xrefd.model.paths import relative, with_slashes
from xrefd.model.sources import C_SUFFIXES, CPP_SUFFIXES, is_test, suffix_of
from xrefd.model.symbols import (
    DECLARING_ROLES,
    FUNCTION_KINDS,
    LOCAL_KINDS,
    TAG_KINDS,
    TYPE_KINDS,
    Certainty,
    Kind,
    Place,
    Role,
    Symbol,
)
from xrefd.semantics import BoundFiles, Declaration, has_home

_Use: TypeAlias = tuple[
    int, int, str, int, Symbol | None
]  # offset, length, name, roles; if declared
_ROLES = {
    Role.DECLARATION: scip.FORWARD_DEFINITION,
    Role.DEFINITION: scip.DEFINITION,
    Role.READ: scip.READ_ACCESS,
    Role.WRITE: scip.WRITE_ACCESS,
    Role.CALL: 0,
    Role.ADDRESS: 0,
}
_SUFFIXES = dict.fromkeys(TYPE_KINDS | {Kind.MULTICLASS}, "#") | {
    Kind.NAMESPACE: "/",
    Kind.MACRO: "!",
}
_IN_CLASSES = (Kind.MEMBER, Kind.METHOD, Kind.CONSTRUCTOR)
_SIMPLE = re.compile(r"[\w+$-]+", re.ASCII)
_PURE = re.compile(rb"=\s*+0\s*+;?\Z")
_LANGUAGES = (
    dict.fromkeys(CPP_SUFFIXES, "CPP") | dict.fromkeys(C_SUFFIXES, "C") | {".td": "TableGen"}
)


@lru_cache(maxsize=1 << 16)
def name_of(symbol: Symbol) -> str:
    """It depends on the symbol's id alone, and so on no offset and no absolute path."""
    kind, scopes = symbol.kind, list(filter(None, symbol.scope.split("::")))
    marks = ["/"] * len(scopes)
    marks[-1:] = ["#"] if scopes and kind in _IN_CLASSES else marks[-1:]
    way = "".join(_escaped(scope) + mark for scope, mark in zip(scopes, marks, strict=True))
    digest = blake2b(symbol.id.encode(errors="surrogatepass"), digest_size=8).hexdigest()
    if kind in FUNCTION_KINDS:
        return f"xrefd . . . {way}{_escaped(symbol.name)}({digest})."
    home = f"{digest}:" if has_home(symbol) or kind is Kind.ALIAS else ""
    return f"xrefd . . . {home}{way}{_escaped(symbol.name)}{_SUFFIXES.get(kind, '.')}"


def _escaped(name: str) -> str:
    return name if _SIMPLE.fullmatch(name) else f"`{_valid(name or '?').replace('`', '``')}`"


def _valid(text: str) -> str:
    return text.encode(errors="replace").decode()


def documents(project: Project, paths: Sequence[str], on_files: Callable[[int], None]) -> bytes:
    """An index that holds only these. Protobuf reads several in a row as one."""
    parts = []
    for files in project.semantics.bound_files(paths, on_files, with_lists=False):
        uses = _by_file(files)
        for path in sorted({*paths} & {*files.paths}):
            index = scip.Index()
            _Document(project, path, index.documents.add()).write(uses.pop(path, []))
            parts.append(index.SerializeToString())
            project.workspace.let_go_of(path)
            project.trim()
    return b"".join(parts)


def _by_file(files: BoundFiles) -> dict[str, list[_Use]]:
    uses: list[list[_Use]] = [[] for _ in files.paths]
    undecided = Certainty.UNDECIDED
    for word, symbols, rows in files.groups:
        size = len(word)
        for number, symbol in enumerate(symbols):
            if symbol.kind is Kind.UNKNOWN:
                continue
            name, is_own = name_of(symbol), not number or symbol.kind not in TYPE_KINDS
            for row in rows:
                if row.certainty is not undecided:
                    length = (row.detail.implicit_length if row.detail else 0) or size
                    role = row.role if is_own else Role.READ
                    declared = symbol if role in DECLARING_ROLES else None
                    uses[row.file].append((row.offset, length, name, _ROLES[role], declared))
    return {path: some for path, some in zip(files.paths, uses, strict=True) if some}


class _Document:
    def __init__(self, project: Project, path: str, message: Any) -> None:
        self._project, self._path, self._message = project, path, message
        self._text, self._is_cpp = project.workspace.text(path), suffix_of(path) in CPP_SUFFIXES
        self._declarations = project.semantics.declarations_in(path) if self._is_cpp else {}
        self._spans: dict[int, tuple[int, int]] = {}
        self._described: set[str] = set()

    def write(self, uses: list[_Use]) -> None:
        message, text, root = self._message, self._text, self._project.workspace.root
        message.relative_path = _valid(with_slashes(relative(self._path, root)))
        message.language = _LANGUAGES.get(suffix_of(self._path), "")
        message.position_encoding = scip.UTF8
        # Of two at one place the first is kept.
        uses[:0] = self._made_by_macros() if self._is_cpp else self._of_dialect()
        uses += self._locals() if self._is_cpp else ()
        uses.sort(key=itemgetter(0, 2))
        add, in_test = message.occurrences.add, scip.TEST * is_test(self._path, root)
        line, start, end, last = 0, 0, text.find(b"\n") % (len(text) + 1), (-1, "")
        for offset, length, name, roles, declared in uses:
            if (offset, name) == last:
                continue
            last = offset, name
            if offset > end:
                line += text.count(b"\n", end, offset)
                start = text.rfind(b"\n", end, offset) + 1
                end = text.find(b"\n", offset) % (len(text) + 1)
            span = line, offset - start, offset - start + length
            added = add(range=span, symbol=name, symbol_roles=roles | in_test)
            if declared:
                self._declare(declared, name, offset, line, added)

    def _locals(self) -> Iterator[_Use]:
        for use in self._project.semantics.locals_in(self._path):
            roles = scip.DEFINITION if use.offset == use.declared_at else _ROLES[use.role]
            yield use.offset, use.length, f"local {use.declared_at}", roles, None

    def _of_dialect(self) -> Iterator[_Use]:
        semantics = self._project.semantics
        if (dialect := semantics.dialect_for(self._path)) is None:
            return
        items = list(dialect.outline(self._path))
        for item in items:
            items += (child for child in item.children if child.kind is Kind.RECORD)
            self._spans[item.offset] = item.start, item.end
            for symbol in dialect.symbols_at(self._path, item.offset):
                yield item.offset, item.length, name_of(symbol), scip.DEFINITION, symbol
        for offset, length, role, symbol in dialect.uses_in(self._path):
            declared = symbol if role in DECLARING_ROLES else None
            yield offset, length, name_of(symbol), _ROLES[role], declared

    def _made_by_macros(self) -> Iterator[_Use]:
        for place, symbol in self._project.semantics.made_in(self._path):
            yield place.offset, place.length, name_of(symbol), scip.DEFINITION, symbol

    def _declare(self, symbol: Symbol, name: str, offset: int, line: int, occurrence: Any) -> None:
        text, declaration = self._text, self._declarations.get(offset)
        start, end = declaration[2:5:2] if declaration else self._spans.get(offset, (0, 0))
        if symbol.kind is Kind.METHOD and _PURE.search(text, max(end - 20, start), end):
            occurrence.symbol_roles ^= scip.FORWARD_DEFINITION | scip.DEFINITION
        if start <= offset < end and occurrence.symbol_roles & scip.DEFINITION:
            first, last = (
                line - text.count(b"\n", start, offset),
                line + text.count(b"\n", offset, end),
            )
            columns = [at - text.rfind(b"\n", 0, at) - 1 for at in (start, end)]
            occurrence.enclosing_range[:] = first, columns[0], last, columns[1]
        is_forward = symbol.kind in TAG_KINDS and not occurrence.symbol_roles & scip.DEFINITION
        if name not in self._described and not is_forward and symbol.kind not in LOCAL_KINDS:
            self._described.add(name)
            self._describe(symbol, name, offset, declaration)

    def _describe(self, symbol: Symbol, name: str, offset: int, decl: Declaration | None) -> None:
        written, comment = written_at(self._project, Place(self._path, offset, 0), decl)
        language = self._message.language
        information = self._message.symbols.add(
            symbol=name, kind=scip.KINDS.get(symbol.kind, 0), display_name=_valid(symbol.name)
        )
        information.signature_documentation.language = language
        information.signature_documentation.text = written
        information.documentation[:] = [_fenced(written, language.lower())]
        information.documentation.extend([_fenced(comment, "text")] if comment else [])
        may_derive = decl and (symbol.kind is Kind.METHOD or symbol.kind in TAG_KINDS)
        for base in (
            self._project.semantics.implemented_at(self._path, offset) if may_derive else ()
        ):
            information.relationships.add(
                symbol=name_of(base), is_implementation=True, is_reference=base.kind is Kind.METHOD
            )


def _fenced(text: str, language: str) -> str:
    """Documentation is Markdown, and the tree's text must stay text."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
