"""A file's includes and preprocessor lines, found without a parse."""

import re
from collections.abc import Sequence

from msgspec import Struct


class Directive(Struct, frozen=True, gc=False):
    keyword: str  # include, define, ifdef, ifndef, else or endif
    argument: str
    start: int
    end: int
    offset: int  # of the argument


_CANDIDATES = (re.compile(rb'include\s*"'), re.compile(rb"#(?:ifn?def|define|else|endif)\b"))
_TOKEN = re.compile(
    rb'//[^\n]*|"(?:[^"\\\n]|\\.)*+"?|(?P<comment>/\*)|(?P<code>\[\{)'
    rb'|(?<![\w$])include\s*+"(?P<path>[^"\n]*+)"'
    rb"|#(?P<bare>else|endif)\b"
    rb"|#(?P<keyword>ifn?def|define)\b[ \t]*+(?P<macro>\w*+)"
)
_COMMENT_MARK = re.compile(rb"/\*|\*/")
_NOT_NEWLINE = bytes(10 if byte == 10 else 32 for byte in range(256))


def scan_directives(text: bytes) -> tuple[Directive, ...]:
    """Those outside comments, strings and code blocks, in every arm of every `#ifdef`."""
    # Most large files have none, or only at the top; stop after the last that could be one.
    last = max((m.start() for pattern in _CANDIDATES for m in pattern.finditer(text)), default=-1)
    found, at = [], 0
    while at <= last and (token := _TOKEN.search(text, at)):
        at, group = token.end(), token.lastgroup
        if group == "comment":
            at = _comment_end(text, at)
        elif group == "code":
            at = close + 2 if (close := text.find(b"}]", at)) >= 0 else len(text)
        elif group == "bare":
            found.append(Directive(token[group].decode(), "", token.start(), at, at))
        elif group:
            keyword = "include" if group == "path" else token["keyword"].decode()
            argument = token[group].decode(errors="replace")
            found.append(Directive(keyword, argument, token.start(), at, token.start(group)))
    return tuple(found)


def _comment_end(text: bytes, at: int) -> int:
    depth = 1
    for mark in _COMMENT_MARK.finditer(text, at):
        depth += 1 if mark[0] == b"/*" else -1
        if not depth:
            return mark.end()
    return len(text)


def blank(text: bytes, spans: Sequence[tuple[int, int]]) -> bytes:
    """The text with spaces in place of the spans. Offsets and lines stay."""
    if not spans:
        return text
    edited = bytearray(text)
    for start, end in spans:
        edited[start:end] = text[start:end].translate(_NOT_NEWLINE)
    return bytes(edited)
