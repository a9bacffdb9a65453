"""The syntax of blueprints: C++ declarations with placeholders, and lines that repeat or skip.

docs/mlir.md explains it. A blueprint can only read records and write text.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import TypeAlias

from msgspec import Struct

from xrefd.tablegen.expansion.templates import FILTERS

Path: TypeAlias = tuple[str, ...]

_PLACEHOLDER = re.compile(r"\{([A-Za-z_][\w.]*(?: or [\w.]+)*)((?:\|[^|{}]+)*)\}")
_OPERAND = r'"[^"]*"|[\w.]+'
_TEST = re.compile(rf"(not )?(?:(has|known) ([\w.]+)|({_OPERAND})(?: (is|in|=) ({_OPERAND}))?)")
_DIRECTIVE = re.compile(r"@(\w+) ?(.*?)(?:: (.*))?")
_LOOP = re.compile(r"(\w+) in ([\w.]+)")
_ASSIGNMENT = re.compile(r"@(let|add) (\w+)(?: = (.*))?")
_DEEPEST = 40


class Placeholder(Struct, frozen=True):
    paths: tuple[Path, ...]  # the first that gives something is taken
    filters: tuple[tuple[str, str], ...]


Phrase: TypeAlias = tuple[str | Placeholder, ...]


class Test(Struct, frozen=True):
    is_negated: bool
    operator: str  # empty if it asks only whether there is a value
    left: Path | str
    right: Path | str = ""


Condition: TypeAlias = tuple[tuple[Test, ...], ...]  # any of: all of


class Line(Struct):
    phrase: Phrase


class Loop(Struct):
    variable: str
    path: Path
    body: list["Statement"]


class Choice(Struct):
    arms: list[tuple[Condition, list["Statement"]]]


class Assignment(Struct):
    variable: str
    phrase: Phrase
    appends: bool


class Inclusion(Struct):
    blueprint: str


Statement: TypeAlias = Line | Loop | Choice | Assignment | Inclusion


@cache
def parse(blueprint: str) -> list[Statement]:
    """Raises `ValueError`, which names the line."""
    top: list[Statement] = []
    open_blocks: list[tuple[list[Statement], Statement | None]] = [(top, None)]
    for line in filter(None, map(str.strip, blueprint.splitlines())):
        if not line.startswith("#"):
            _read(line, open_blocks)
    if len(open_blocks) > 1:
        raise ValueError("an `@end` is missing")
    return top


def included(statements: list[Statement]) -> Iterator[str]:
    for statement in statements:
        match statement:
            case Inclusion():
                yield statement.blueprint
            case Loop():
                yield from included(statement.body)
            case Choice():
                yield from (name for _, body in statement.arms for name in included(body))


def _read(line: str, open_blocks: list[tuple[list[Statement], Statement | None]]) -> None:
    body, around = open_blocks[-1]
    if not line.startswith("@"):
        return body.append(Line(_phrase(line + "\n")))
    if found := _ASSIGNMENT.fullmatch(line):
        return body.append(Assignment(found[2], _phrase(found[3] or ""), found[1] == "add"))
    found = _DIRECTIVE.fullmatch(line)
    keyword, head, rest = found.groups() if found else ("", "", None)
    inner: list[Statement] = []
    opened: Statement
    if keyword == "use" and rest is None:
        return body.append(Inclusion(head))
    if keyword == "end" and around:
        del open_blocks[-1]
        return None
    if keyword == "for" and (loop := _LOOP.fullmatch(head)):
        body.append(opened := Loop(loop[1], _path(loop[2]), inner))
    elif keyword == "if":
        body.append(opened := Choice([(_condition(head), inner)]))
    elif keyword in ("elif", "else"):
        # With a colon it continues the line before, and without one the open block.
        choice = around if rest is None else body[-1] if body else None
        if not isinstance(choice, Choice):
            raise ValueError(f"`{line}` follows no `@if`")
        del open_blocks[len(open_blocks) - (rest is None) :]
        choice.arms.append((_condition(head) if keyword == "elif" else ((),), inner))
        opened = choice
    else:
        raise ValueError(f"`{line}` is no directive")
    open_blocks.append((inner, opened))
    if len(open_blocks) > _DEEPEST:
        raise ValueError(f"blocks nest more than {_DEEPEST} deep")
    if rest is not None:
        depth = len(open_blocks)
        _read(rest, open_blocks)
        if len(open_blocks) != depth:
            raise ValueError(f"`{line}` must end on its line")
        del open_blocks[-1]
    return None


def _path(text: str) -> Path:
    return tuple(text.split("."))


def _condition(text: str) -> Condition:
    return tuple(tuple(map(_test, arm.split(" and "))) for arm in text.split(" or "))


def _test(text: str) -> Test:
    if not (found := _TEST.fullmatch(text)):
        raise ValueError(f"`{text}` is no condition")
    negation, prefix, subject, left, operator, right = found.groups()
    if prefix:
        return Test(bool(negation), prefix, _path(subject) if prefix == "has" else subject)
    other = right if operator == "is" else _operand(right or '""')
    return Test(bool(negation), operator or "", _operand(left), other)


def _operand(text: str) -> Path | str:
    return text.strip('"') if text.startswith('"') or text.isdigit() else _path(text)


def _phrase(text: str) -> Phrase:
    parts: list[str | Placeholder] = []
    at = 0
    for found in _PLACEHOLDER.finditer(text):
        filters = tuple(each.partition(":")[::2] for each in found[2].split("|")[1:])
        if unknown := {name for name, _ in filters} - FILTERS.keys():
            raise ValueError(f"`{min(unknown)}` is no filter")
        paths = tuple(map(_path, found[1].split(" or ")))
        parts += text[at : found.start()], Placeholder(paths, filters)
        at = found.end()
    return tuple(part for part in (*parts, text[at:]) if part)
