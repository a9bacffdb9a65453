"""Variables whose constructor names a flag, by their shape: a tree has thousands of them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xrefd.config.spellings import VariableRule
from xrefd.cpp.syntax.lexer import code_of
from xrefd.cpp.syntax.literals import RUN, text_of_run

_DECLARATION = (
    rb"(?:%b)\b\s*+(?:<[^;{}\"]{0,400}?>\s*+)?(?:\w++::)*+(?P<name>[A-Za-z_]\w*+)\s*+"
    rb"(?:=\s*+)?[({]"
)
_MARK = re.compile(rb"[(){},;]")
_PIECE = re.compile(rb'"[^"]*+"|\w++')
_PIECES = re.compile(rb"(?:\s*+(?:%b))++\s*+" % _PIECE.pattern)
_LONGEST_ARGUMENTS = 50_000


class Word(NamedTuple):
    text: str
    offset: int
    length: int


class FlagVariable(NamedTuple):
    name: Word
    flags: list[Word]  # without their dashes; each value of a nameless option is one
    is_joined: bool
    links: list[tuple[str, Word]]  # a relation, and a variable that an argument names


def flag_variables(text: bytes, rule: VariableRule) -> Iterator[FlagVariable]:
    code = code_of(text)
    for found in re.finditer(_DECLARATION % rule.types.encode(), code):
        if code[found.start() - 1 : found.start()].replace(b"_", b"a").isalnum():
            continue
        start = found.end()
        end, own = _arguments(text, code, start)
        flags = [own] if own else list(_values(text, code, start, end, rule))
        links = [
            (relation, _word(named))
            for function, relation in rule.links.items()
            for named in re.compile(
                rb"\b%b\s*\(\s*(?:\w+(?:::|\.))*(?P<name>\w+)\s*\)" % function.encode()
            ).finditer(code, start, end)
        ]
        is_joined = bool(rule.joined and re.search(rule.joined.encode(), code[start:end]))
        if flags:
            yield FlagVariable(_word(found), flags, is_joined, links)


def _arguments(text: bytes, code: bytes, start: int) -> tuple[int, Word | None]:
    """Where they end, and the first that is a string."""
    depth, first, argument = 0, None, start
    for mark in _MARK.finditer(code, start, start + _LONGEST_ARGUMENTS):
        if not depth and mark[0] == b";":
            break
        if not depth and mark[0] in b",)}":
            first = first or _constant(text, code, argument, mark.start())
            argument = mark.end()
        depth += (mark[0] in b"({") - (mark[0] in b")}")
        if depth < 0:
            return mark.start(), first
    return start, None


def _constant(text: bytes, code: bytes, start: int, end: int) -> Word | None:
    """Strings, and names that the file gives to strings, as in `DEBUG_TYPE "-limit"`."""
    if not _PIECES.fullmatch(code, start, end):
        return None
    pieces, flag = list(_PIECE.finditer(code, start, end)), ""
    for piece in pieces:
        at = piece.start()
        if not piece[0].startswith(b'"'):
            given = rb'(?:define\s+%b\s+|\b%b\s*(?:\[\s*\]\s*)?=\s*)"' % (piece[0], piece[0])
            if not (found := list(re.compile(given).finditer(code, 0, start))):
                return None
            at = found[-1].end() - 1
        is_literal = at == piece.start()
        run = RUN.match(text, at, piece.end() if is_literal else len(text))
        flag += text_of_run(run[0]) if run else ""
    first = pieces[0].start() + pieces[0][0].startswith(b'"')
    return Word(flag, first, len(pieces[0][0].strip(b'"'))) if flag else None


def _values(text: bytes, code: bytes, start: int, end: int, rule: VariableRule) -> Iterator[Word]:
    """`value(Name, "flag", "help")`, or `value(Name, "help")`."""
    call = rb'\b(?:%b)\s*\(\s*(?P<name>[^,"]+),\s*(?P<first>"[^"]*"\s*)+(?P<more>,)?'
    for found in re.compile(call % rule.values.encode()).finditer(code, start, end):
        if flag := _string(text, found.start("first")) if found["more"] else _word(found):
            yield flag


def _string(text: bytes, offset: int) -> Word | None:
    run = RUN.match(text, offset)
    flag = run and text_of_run(run[0])
    return Word(flag, offset + 1, len(run[0]) - 2) if run and flag else None


def _word(found: re.Match[bytes]) -> Word:
    return Word(found["name"].decode(errors="replace"), found.start("name"), len(found["name"]))
