"""Tell code from comments, strings and directives. Every function here keeps offsets."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xrefd.text import IDENTIFIER, word_around

KEYWORDS = frozenset(
    b"""alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await
    co_return co_yield compl concept const const_cast consteval constexpr constinit continue
    decltype default delete do double dynamic_cast else enum explicit extern false float for friend
    goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq
    private protected public register reinterpret_cast requires restrict return short signed sizeof
    static static_assert static_cast struct switch template this thread_local throw true try typedef
    typeid typename union unsigned using virtual void volatile while xor xor_eq
    __asm __asm__ __volatile__ __inline __inline__ _Alignas _Alignof _Atomic _Bool _Generic
    _Noreturn""".split()
)

_NOT_CODE = re.compile(
    rb"""/(?:/(?:[^\n\\]++|\\\n?)*+(?:\n[ \t]*+//(?:[^\n\\]++|\\\n?)*+)*+|\*(?s:.*?)(?:\*/|\Z))
    |"(?:(?:(?<=\bR")|(?<=\b[uUL]R")|(?<=\bu8R"))
            (?P<raw>[^()\s\\]{0,16})\((?s:.*?)(?:\)(?P=raw)"|\Z)
        |(?:[^"\\\n]++|\\(?s:.))*+"?)
    |'(?:(?<=[0-9a-fA-F]')(?<!u8')(?<!case')(?P<separator>)(?=[0-9a-fA-F])|(?:[^'\\\n]|\\.){1,12}')
    |\#[ \t]*+(?P<prose>error|warning|include(?:_next)?(?=[ \t]*<)|pragma[ \t]+mark)\b
        (?:[^\n\\/]++|\\\n?|/(?![*/]))*+
    """,
    re.VERBOSE,
)
_DIGRAPHS = {b"<%": b"{ ", b"%>": b" }", b"<:": b"[ ", b":>": b" ]", b"%:": b"# "}
_DIGRAPH = re.compile(rb"<%|%>|<:(?!:)|(?<!:):>|%:")
# Merge-conflict markers work like the directives of an `#if`.
_DIRECTIVE = re.compile(rb"\n[ \t\f]*+(?:#[ \t]*+(\w*)|(<{7}|={7}|\|{7}|>{7})(?![<=|>]))(.*)")
_CONFLICT = {b"<": b"if", b"|": b"else", b"=": b"else", b">": b"endif"}
# Numbers and the prefixes of literals come first, so that their letters make no name.
_WORD = re.compile(rb"""\d[\w.']*|(?:u8|[uUL])?R?["']|(""" + IDENTIFIER + rb")")
_ARGUMENT_MARK = re.compile(rb"[(){},]")
_LONGEST_GAP = 200  # between a name and its parenthesis


class Directive(NamedTuple):
    word: bytes
    start: int
    rest: int  # where the text after the word starts
    end: int


def _blanked(found: re.Match[bytes]) -> bytes:
    text = found[0]
    first = text[0]
    if first == 47:  # a comment
        return b" " * len(text)
    if first == 34:
        if found["raw"] is not None and len(text) >= 4:
            return b'"(' + b" " * (len(text) - 4) + b')"'
        return b'"' + b" " * (len(text) - 2) + b'"' if len(text) > 1 else b" "
    if first == 39:
        return b"0" if len(text) == 1 else b"'" + b" " * (len(text) - 2) + b"'"
    return text[: found.end("prose") - found.start()].ljust(len(text))


def code_of(text: bytes) -> bytes:
    """The text with comments, the insides of literals and line continuations made spaces."""
    code = _NOT_CODE.sub(_blanked, text).replace(b"\\\n", b"  ")
    if b"<%" in code or b"%:" in code or b":>" in code:
        code = _DIGRAPH.sub(lambda found: _DIGRAPHS[found[0]], code)
    return code


def directives_of(code: bytes) -> list[Directive]:
    found = []
    for line in _DIRECTIVE.finditer(b"\n" + code):
        start, end = line.start(), line.end() - 1
        if line[2]:
            found.append(Directive(_CONFLICT[line[2][:1]], start, end, end))
        else:
            found.append(Directive(line[1], start, line.start(3) - 1, end))
    return found


def words_in(code: bytes, start: int, end: int) -> Iterator[re.Match[bytes]]:
    """The identifiers and keywords of a stretch of `code_of`'s result."""
    return (found for found in _WORD.finditer(code, start, end) if found[1])


def searchable_code(text: bytes) -> bytes:
    """`code_of`, less the words of directives: each word left is a name or a keyword."""
    code = code_of(text)
    searchable = bytearray(code)
    for directive in directives_of(code):
        searchable[directive.start : directive.rest] = b" " * (directive.rest - directive.start)
    return bytes(searchable)


def split_arguments(code: bytes, start: int, end: int) -> list[tuple[int, int]]:
    """The spans between the outermost commas of what a call's parentheses hold."""
    pieces, depth = [], 0
    for mark in _ARGUMENT_MARK.finditer(code, start, end):
        if mark[0] != b",":
            depth += 1 if mark[0] in b"({" else -1
        elif not depth:
            pieces.append((start, mark.start()))
            start = mark.end()
    return [*pieces, (start, end)]


def word_before(code: bytes, offset: int) -> tuple[int, int]:
    """The span of the word that ends at the offset, or before the spaces there."""
    start = max(0, offset - _LONGEST_GAP)
    return word_around(code, start + len(code[start:offset].rstrip()))
