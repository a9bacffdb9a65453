"""Stretches of a file to fold or to select. They come from its text, so broken code has them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple, TypeAlias

from xrefd.cpp.syntax.brackets import bracket_pairs
from xrefd.cpp.syntax.lexer import code_of, directives_of
from xrefd.features.outline import outline
from xrefd.features.project import Project
from xrefd.model.languages import FILE_KINDS
from xrefd.model.sources import DIALECT_SUFFIXES, suffix_of
from xrefd.model.symbols import OutlineItem
from xrefd.text import word_around

Span: TypeAlias = tuple[int, int]

_SEPARATOR = re.compile(rb"[][(){};,]|\n[ \t]*#.*")
_CONTINUES_STATEMENT = re.compile(rb"\s*(?:[;,)]|else\b|catch\b)")
_INCLUDE_LINE = re.compile(rb"\s*#?\s*include\b")
_NOT_LIKE_C = {suffix for suffix, kind in FILE_KINDS.items() if kind.prose}
_DEEPEST_SELECTION = 100  # JSON readers limit nesting


class Fold(NamedTuple):
    start: int
    end: int
    kind: Literal["brackets", "comment", "imports", "region", "record"]


def folds(project: Project, path: str) -> list[Fold]:
    """Those of more than one line, in order. Brackets themselves stay in sight."""
    text, found = project.workspace.text(path), []
    if suffix_of(path) in DIALECT_SUFFIXES:
        found += [Fold(i.start, i.end, "record") for i in _flattened(outline(project, path))]
    if suffix_of(path) not in _NOT_LIKE_C:
        code = code_of(text)
        found += [Fold(start + 1, end, "brackets") for start, end in bracket_pairs(code)]
        found += [*_runs_of_lines(text, code), *_arms(code)]
    found = [fold for fold in found if text.find(b"\n", fold.start, fold.end) >= 0]
    return sorted(found, key=lambda fold: (fold.start, -fold.end))


def selections(project: Project, path: str, offsets: Sequence[int]) -> list[list[Span]]:
    """For each offset, ever wider spans: the word, an argument, a statement, a block, and so on."""
    text = project.workspace.text(path)
    code = text if suffix_of(path) in _NOT_LIKE_C else code_of(text)
    partners = dict(bracket_pairs(code))
    declarations = [(item.start, item.end) for item in _flattened(outline(project, path))]
    chains = []
    for offset in offsets:
        around = [(start, end) for start, end in partners.items() if start < offset <= end]
        spans = [word_around(text, offset), (0, len(text)), *declarations]
        for start, end in [(-1, len(text)), *around][-_DEEPEST_SELECTION:]:
            spans += [(max(start, 0), min(end + 1, len(text))), _trimmed(code, start + 1, end)]
            spans += _parts_around(code, partners, (start + 1, end), offset)
        chains.append(_nested(spans, offset))
    return chains


def _flattened(items: Iterable[OutlineItem]) -> Iterator[OutlineItem]:
    for item in items:
        yield item
        yield from _flattened(item.children)


def _runs_of_lines(text: bytes, code: bytes) -> Iterator[Fold]:
    def lines() -> Iterator[tuple[Literal["comment", "imports"] | None, int, int]]:
        start = 0
        for line in text.split(b"\n"):
            end = start + len(line)
            if _INCLUDE_LINE.match(code, start, end):
                yield "imports", start, end
            else:
                # A line end that is not one in the code lies inside a comment.
                is_filled = line.strip() or code[end : end + 1] == b" "
                yield "comment" if is_filled and not code[start:end].strip() else None, start, end
            start = end + 1

    for kind, run in groupby(lines(), key=lambda line: line[0]):
        if kind:
            listed = list(run)
            yield Fold(listed[0][1], listed[-1][2], kind)


def _arms(code: bytes) -> Iterator[Fold]:
    starts: list[int] = []
    for directive in directives_of(code):
        if starts and directive.word.startswith((b"el", b"endif")):
            yield Fold(starts.pop(), directive.start - 1, "region")
        if directive.word.startswith((b"if", b"el")):
            starts.append(directive.end)


def _parts_around(code: bytes, partners: dict[int, int], inside: Span, offset: int) -> list[Span]:
    """The statement and the item between commas that hold the offset, among a bracket's own."""
    statement = item = at = inside[0]
    items = []
    while found := _SEPARATOR.search(code, at, inside[1]):
        token, at = found[0], partners.get(found.start(), found.end() - 1) + 1
        ends_block = token == b"{" and not _CONTINUES_STATEMENT.match(code, at)
        ends_statement = token == b";" or ends_block or len(token) > 1
        if ends_statement or token == b",":
            items.append(_trimmed(code, item, at if ends_block else found.start()))
            item = at
        if ends_statement and at > offset:
            return [*items, _trimmed(code, statement, at)]
        statement = at if ends_statement else statement
    return [*items, _trimmed(code, item, inside[1]), _trimmed(code, statement, inside[1])]


def _trimmed(code: bytes, start: int, end: int) -> Span:
    part = code[start:end]
    return end - len(part.lstrip()), start + len(part.rstrip())


def _nested(spans: list[Span], offset: int) -> list[Span]:
    holding = {(start, end) for start, end in spans if start <= offset <= end and start < end}
    chain: list[Span] = []
    for start, end in sorted(holding, key=lambda span: (span[1] - span[0], -span[0])):
        if not chain or (start <= chain[-1][0] and chain[-1][1] <= end):
            chain.append((start, end))
    return chain[:_DEEPEST_SELECTION] or [(offset, offset)]
