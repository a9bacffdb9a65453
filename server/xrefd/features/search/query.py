"""Parse Lucene's classic syntax, as OpenGrok takes it. NOT binds tightest, then AND, then OR."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct

from xrefd.model.errors import UserError

LONGEST_QUERY = 2000  # characters
DEEPEST_QUERY = 32  # parentheses and negations
FIELDS = ("full", "defs", "refs", "path", "type")


class Term(Struct, frozen=True):
    field: str
    form: Literal["plain", "phrase", "regex"]
    text: str  # as typed, with its backslashes, less its quotes or slashes


class Not(Struct, frozen=True):
    operand: "Query"


class All(Struct, frozen=True):
    operands: tuple["Query", ...]


class AnyOf(Struct, frozen=True):
    operands: tuple["Query", ...]


Query: TypeAlias = Term | Not | All | AnyOf

_END = r"(?=[\s()]|\Z)"
_TOKEN = re.compile(
    rf"""(?P<open>\()|(?P<close>\))
    |(?P<and>(?:AND|&&){_END})|(?P<or>(?:OR|\|\|){_END})|(?P<not>NOT{_END}|[-!])|(?P<must>\+)
    |(?P<field>[A-Za-z]++):(?!:)
    |"(?P<phrase>(?:[^"\\]|\\.)*+)"(?![~^])
    |/(?P<regex>(?:[^/\\]|\\.)*+)/{_END}
    |(?P<plain>(?:[^\s()"\\]|\\.)++)
    |(?P<stray>\S)""",
    re.VERBOSE | re.DOTALL,
)
_UNSUPPORTED = re.compile(r"(?<!\\)[~^][\d.]*\Z|\A[\[{]")


class _Token(NamedTuple):
    kind: str
    text: str
    column: int


def parse_query(query: str) -> Query:
    """Raises `UserError`."""
    if len(query) > LONGEST_QUERY:
        raise bad_query(f"it has {len(query):,} characters, and the limit is {LONGEST_QUERY:,}")
    if not query.strip():
        raise bad_query("it is empty")
    parser = _Parser([*_tokens(query), _Token("end", "", len(query) + 1)])
    parsed = parser.alternatives("full", 0)
    if parser.next.kind != "end":
        raise bad_query(f"the ')' at column {parser.next.column} closes nothing")
    return parsed


def terms_of(query: Query, *, is_wanted: bool = True) -> Iterator[tuple[Term, bool]]:
    """Each term, and whether a file is better off for matching it."""
    if isinstance(query, Term):
        yield query, is_wanted
    elif isinstance(query, Not):
        yield from terms_of(query.operand, is_wanted=not is_wanted)
    else:
        for operand in query.operands:
            yield from terms_of(operand, is_wanted=is_wanted)


def bad_query(why: str) -> UserError:
    return UserError(f"bad query: {' '.join(why.splitlines())}")


def _tokens(query: str) -> Iterator[_Token]:
    for found in _TOKEN.finditer(query):
        kind, column = found.lastgroup or "", found.start() + 1
        text = found[kind]
        if kind == "stray" and text == "\\":
            raise bad_query("it ends in a backslash")
        if kind == "stray" and not re.search(r'"[~^]', query[column:]):
            raise bad_query(f"the quote at column {column} is never closed")
        if kind == "stray" or (kind == "plain" and _UNSUPPORTED.search(text)):
            raise bad_query(f"column {column}: ~, ^ and ranges are not supported; quote the term")
        if kind == "field" and text not in FIELDS:
            raise bad_query(f"no field {text}: (there are {', '.join(f + ':' for f in FIELDS)})")
        yield _Token(kind, text, column)


class _Parser:
    def __init__(self, tokens: list[_Token]) -> None:
        self._rest = tokens[::-1]

    @property
    def next(self) -> _Token:
        return self._rest[-1]

    def _take(self, kind: str) -> bool:
        is_there = self.next.kind == kind
        if is_there:
            self._rest.pop()
        return is_there

    def alternatives(self, field: str, depth: int) -> Query:
        operands = [self._requirements(field, depth)]
        while self._take("or"):
            operands.append(self._requirements(field, depth))
        return AnyOf(tuple(operands)) if len(operands) > 1 else operands[0]

    def _requirements(self, field: str, depth: int) -> Query:
        operands = [self._clause(field, depth)]
        while self._take("and") or self.next.kind not in ("or", "close", "end"):
            operands.append(self._clause(field, depth))
        return All(tuple(operands)) if len(operands) > 1 else operands[0]

    def _clause(self, field: str, depth: int) -> Query:
        if depth > DEEPEST_QUERY:
            raise bad_query(f"it is nested more than {DEEPEST_QUERY} deep")
        kind, text, column = self._rest.pop()
        match kind:
            case "not":
                return Not(self._clause(field, depth + 1))
            case "must":
                return self._clause(field, depth + 1)
            case "field":
                return self._clause(text, depth + 1)
            case "open":
                inner = self.alternatives(field, depth + 1)
                if not self._take("close"):
                    raise bad_query(f"the '(' at column {column} is never closed")
                return inner
            case "plain" if text.startswith("/") and field != "path":
                raise bad_query(f"the /regex/ at column {column} must end in a slash")
            case "phrase" | "regex" if not text.strip():
                raise bad_query(f"the {kind} at column {column} is empty")
            case "plain" | "phrase" | "regex":
                return Term(field, kind, text)
            case "end":
                raise bad_query("it ends where a term should be")
        raise bad_query(f"expected a term at column {column}, not '{text}'")
