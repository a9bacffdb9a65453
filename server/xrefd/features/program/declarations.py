"""Which symbols differ between two versions of some files."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from xrefd.features.lines import declared_between
from xrefd.features.outline import outline
from xrefd.features.program.diffs import Side
from xrefd.features.project import Project
from xrefd.model.symbols import FUNCTION_KINDS, LOCAL_KINDS, Kind, OutlineItem, Place, Symbol

What: TypeAlias = Literal["added", "removed", "changed"]
Part: TypeAlias = Literal["signature", "declaration", "body"]
_TOKEN = re.compile(
    rb"""//[^\n]*+|/\*.*?\*/|\\\n|("(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|\w++|\S)""", re.DOTALL
)
_ORDERED_KINDS = (Kind.MEMBER, Kind.ENUMERATOR)
_MOST_LOOSE_LINES = 2000  # of one file


class Change(NamedTuple):
    what: What
    part: Part | None
    before: Symbol | None
    after: Symbol | None
    place: Place | None  # in the tree as it is now

    @property
    def symbol(self) -> Symbol:
        symbol = self.after or self.before
        assert symbol
        return symbol


class _Entry(NamedTuple):
    names: tuple[str, ...]  # with those that it is written in
    tokens: tuple[bytes, ...]  # less those of its members
    item: OutlineItem


class _Declared(NamedTuple):
    symbol: Symbol
    place: Place
    tokens: list[tuple[bytes, ...]]  # of each declaration that differs


def _tokens(text: bytes) -> tuple[bytes, ...]:
    return tuple(filter(None, _TOKEN.findall(text)))


def _entries(text: bytes, items: Sequence[OutlineItem], outer: tuple[str, ...]) -> Iterator[_Entry]:
    for item in items:
        names, children = (*outer, item.name), item.children
        ends, starts = [item.start, *(c.end for c in children)], [c.start for c in children]
        own = b" ".join(text[a:b] for a, b in zip(ends, [*starts, item.end], strict=True))
        tokens = tuple(t for t in _tokens(own) if not children or t not in b",;")
        if item.kind is not Kind.NAMESPACE:
            yield _Entry(names, tokens, item)
        yield from _entries(text, children, names)


def _with_order(entries: list[_Entry], others: list[_Entry]) -> list[_Entry]:
    """To reorder its fields or enumerators changes a type."""
    known = {entry.names for entry in others}

    def order(entry: _Entry) -> Iterator[bytes]:
        parts = (c for c in entry.item.children if c.kind in _ORDERED_KINDS)
        return (part.name.encode() for part in parts if (*entry.names, part.name) in known)

    return [entry._replace(tokens=(*entry.tokens, *order(entry))) for entry in entries]


def _differing(
    project: Project, side: Side, own: list[_Entry], others: list[_Entry]
) -> Iterator[tuple[Symbol, Place, tuple[bytes, ...]]]:
    left = Counter(entry[:2] for entry in others)
    for entry in own:
        left[entry[:2]] -= 1
        place = Place(side.path, entry.item.offset, entry.item.length)
        if left[entry[:2]] < 0 and not entry.item.name.startswith("("):
            yield from ((s, place, entry.tokens) for s in _named(project, place, entry.item))
    covered = {
        line
        for entry in own
        if not entry.item.children and entry.item.kind is not Kind.MACRO
        for line in range(side.line_of(entry.item.start), side.line_of(entry.item.end - 1) + 1)
    }
    for line in sorted(side.changed - covered)[:_MOST_LOOSE_LINES]:  # the entries of lists
        start = side.starts[line]
        end = side.starts[line + 1] if line + 1 < len(side.starts) else len(side.text)
        tokens = _tokens(side.text[start:end])
        is_call = b"(" in tokens and tokens[0] not in (b"#", b"class", b"struct")
        for symbol in declared_between(project, side.path, start, end) if is_call else ():
            is_made = project.semantics.declaration_of(symbol) is None and symbol.origins
            if is_made and symbol.kind not in LOCAL_KINDS and symbol.origins[0].path == side.path:
                yield symbol, symbol.origins[0], tokens


def _named(project: Project, place: Place, item: OutlineItem) -> list[Symbol]:
    """A `defm` declares many. The name before a body that a macro heads is that macro's."""
    symbols = project.semantics.symbols_at(place.path, place.offset)
    if item.kind is Kind.RECORD:
        return [each for each in symbols if each.kind is Kind.RECORD]
    if symbols and symbols[0].kind in (Kind.MACRO, Kind.UNKNOWN) and item.kind in FUNCTION_KINDS:
        return [Symbol(f"?{item.name}@{place.path}", item.name, item.name, item.kind)]
    return [symbol for symbol in symbols[:1] if symbol.kind is not Kind.UNKNOWN]


def changes_in(old: Project, new: Project, files: Sequence[tuple[Side, Side]]) -> list[Change]:
    found: tuple[dict[str, _Declared], dict[str, _Declared]] = {}, {}
    for sides in files:
        one, other = (
            list(_entries(side.text, outline(project, side.path) if side.text else (), ()))
            for project, side in zip((old, new), sides, strict=True)
        )
        pair = _with_order(one, other), _with_order(other, one)
        for at, project in enumerate((old, new)):
            for symbol, place, tokens in _differing(project, sides[at], pair[at], pair[1 - at]):
                found[at].setdefault(symbol.id, _Declared(symbol, place, [])).tokens.append(tokens)
            project.trim()
    return list(_paired(*found))


def _paired(before: dict[str, _Declared], after: dict[str, _Declared]) -> Iterator[Change]:
    gone: dict[str, list[_Declared]] = {}
    for key, was in before.items():
        if key not in after:
            gone.setdefault(was.symbol.qualified_name, []).append(was)
    for key, now in after.items():
        namesakes = gone.get(now.symbol.qualified_name)
        if (earlier := before.get(key) or (namesakes.pop(0) if namesakes else None)) is None:
            yield Change("added", None, None, now.symbol, now.place)
        elif key not in before or sorted(earlier.tokens) != sorted(now.tokens):
            yield Change("changed", _part(earlier, now), earlier.symbol, now.symbol, now.place)
    for was in (each for some in gone.values() for each in some):
        yield Change("removed", None, was.symbol, None, None)


def _part(was: _Declared, now: _Declared) -> Part:
    if now.symbol.kind not in FUNCTION_KINDS:
        return "declaration"
    heads = [
        sorted(each[: each.index(b"{")] if b"{" in each else each for each in side.tokens)
        for side in (was, now)
    ]
    return "body" if was.symbol.id == now.symbol.id and heads[0] == heads[1] else "signature"
