"""A file, as directives and the runs of text between them."""

import re
from functools import cached_property, lru_cache

from xrefd.cpp.macros.definitions import Macro, read_macro
from xrefd.cpp.macros.tokens import (
    COMMENT,
    QUOTED,
    RAW_STRING_TAIL,
    Token,
    Written,
    tokenize,
)
from xrefd.model.paths import name_in
from xrefd.text import IDENTIFIER

_DIRECTIVE_OR_OPAQUE = re.compile(
    rb'%b|"(?<=R")%b|%b|#[ \t]*(?P<keyword>\w*)[ \t]*(?=(?P<name>%b)?)'
    rb"(?:[^\n\\/\"']++|\\.|%b|%b|/)*+"
    % (COMMENT, RAW_STRING_TAIL, QUOTED, IDENTIFIER, COMMENT, QUOTED),
    re.DOTALL,
)
_CALLED = re.compile(rb"(?<![\w$])(\w++)[ \t]*+\(")
_HEADER_NAME = re.compile(rb'\s*(["<])([^">\n]+)[">]')
_HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh")

OPENERS = frozenset({b"if", b"ifdef", b"ifndef"})
ALTERNATIVES = frozenset({b"elif", b"elifdef", b"elifndef", b"else"})
INCLUDES = frozenset({b"include", b"include_next", b"import"})


def header_name(text: bytes) -> tuple[str, bool] | None:
    """The spelling at the start of the text, and whether it is angled."""
    found = _HEADER_NAME.match(text)
    return (found[2].decode(errors="replace"), found[1] == b"<") if found else None


def is_list_name(path: str) -> bool:
    """`Foo.def` and `Foo.inc` are named as lists; `foo.h` and `vector` are not."""
    return "." in name_in(path) and not path.lower().endswith(_HEADER_SUFFIXES)


class Piece:
    """A directive, or a run of text, which has no keyword."""

    def __init__(
        self, path: str, text: bytes, start: int, end: int, keyword: bytes | None, name: bytes = b""
    ) -> None:
        self.path = path
        self._text = text
        self.start = start  # after the keyword
        self.end = end
        self.keyword = keyword
        self.name = name  # the word after the keyword
        self.arm_end = len(text)  # of a conditional's arm
        self.group_end = len(text)  # of the conditional that it opens

    @cached_property
    def tokens(self) -> list[Token]:
        written = Written.IN_TEXT if self.keyword is None else Written.IN_MACRO
        return tokenize(self._text, self.path, self.start, self.end, written)

    @cached_property
    def macro(self) -> Macro:
        return read_macro(self.tokens)

    @cached_property
    def header(self) -> tuple[str, bool] | None:
        return header_name(self._text[self.start : self.end])


class ScannedFile:
    def __init__(self, path: str, text: bytes) -> None:
        self.path = path
        self.text = text
        self.pieces: list[Piece] = []
        self.changes: dict[bytes, list[Piece]] = {}  # each macro's `#define`s and `#undef`s
        self.list_includes: list[Piece] = []  # those that may be lists, and so undefine macros
        self.in_force_at_end: dict[bytes, Piece] | None = None  # once they are worked out
        self._split()
        self._link_conditionals()

    def _split(self) -> None:
        path, text, done = self.path, self.text, 0
        previous: bytes | None = None
        for found in _DIRECTIVE_OR_OPAQUE.finditer(text):
            keyword = found["keyword"]
            if keyword is None:
                continue
            start = found.start()
            before = text[max(done, text.rfind(b"\n", done, start) + 1) : start].strip()
            if before and not before.endswith(b"*/"):
                continue
            if text[done:start].strip():
                self.pieces.append(Piece(path, text, done, start, None))
            done = found.end()
            piece = Piece(path, text, found.end("keyword"), done, keyword, found["name"] or b"")
            if keyword in (b"define", b"undef"):
                if not piece.name or text.startswith((b'"', b"'"), found.end("name")):
                    continue
                self.changes.setdefault(piece.name, []).append(piece)
            elif keyword in INCLUDES and (
                previous == b"define" or not piece.header or is_list_name(piece.header[0])
            ):
                self.list_includes.append(piece)
            self.pieces.append(piece)
            previous = keyword
        self.pieces.append(Piece(path, text, done, len(text), None))

    def _link_conditionals(self) -> None:
        groups: list[list[Piece]] = []
        for piece in self.pieces:
            if piece.keyword in OPENERS:
                groups.append([piece])
            elif groups and piece.keyword in ALTERNATIVES:
                groups[-1][-1].arm_end = piece.start
                groups[-1].append(piece)
            elif groups and piece.keyword == b"endif":
                arms = groups.pop()
                arms[0].group_end = arms[-1].arm_end = piece.start

    @cached_property
    def is_guarded(self) -> bool:
        """Is it read only once, as an ordinary header is?"""
        directives = [piece for piece in self.pieces if piece.keyword is not None]
        if any(piece.keyword == b"pragma" and piece.name == b"once" for piece in directives):
            return True
        return (
            len(directives) > 2
            and directives[0].keyword == b"ifndef"
            and directives[1].keyword == b"define"
            and directives[0].name == directives[1].name
            and directives[0].group_end == directives[-1].start
            and directives[1].macro.parameters is None
        )

    @cached_property
    def _called(self) -> frozenset[bytes]:
        return frozenset(_CALLED.findall(self.text))

    def expects_from_includer(self, name: bytes) -> bool:
        """Tells the macros that drive a list from a build's switches, which it only tests."""
        return name in self.changes or name in self._called


@lru_cache(maxsize=64)  # the lists and macro headers that one query meets
def scan(path: str, text: bytes) -> ScannedFile:
    return ScannedFile(path, text)
