"""Mend what still fails to parse, by trial: macros of shapes that no rule foresaw.

The code is cut into segments at `;`, `{` and `}`. A segment that an error touches is parsed
alone, with one guess after another about which of its words is a macro, until it parses.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from tree_sitter import Node

from xrefd.cpp.syntax.draft import PARENS, Cut, Draft, looks_like_macro
from xrefd.cpp.syntax.grammars import Grammar, errors_in
from xrefd.cpp.syntax.lexer import KEYWORDS

# Together these bound the trials at a constant times the cost of one parse.
_MOST_GUESSES = 40
_MOST_FAILURES = 30  # in one stretch; after that it is taken to be another language
_FAILURES_IN_A_ROW = 3  # after these, as in code that is broken on purpose, fewer guesses are tried
_FEWER_GUESSES = 6
_BYTES_TRIED = 1 << 18  # for one segment, which may be a whole table
_LONGEST_REMEMBERED = 300
_PUNCTUATION = re.compile(rb"[;{}()]")
_WORD = re.compile(rb"(?<![\w$])[A-Za-z_][\w$]*+(?=(?:\s*+(%b))?)" % PARENS)
_LIST_HEAD = re.compile(rb"(?:=|\breturn|\benum\b[^(){};]*+)\s*+\Z")
_CONTINUATION = re.compile(rb"\s*+(?:else\b|do\b|try\b|catch\b|(?:public|private|protected)\s*+:)")
_HOLLOW = re.compile(rb"\{\s*+\}")
_BASES = re.compile(rb"(?<!:):(?!:)[^;]*\{\Z")
_NAMED = re.compile(rb"[\s*&]*+[A-Za-z_]|\s*+[*&]")
_UNENDED_CALL = re.compile(
    rb"^[ \t]*+((?!if\b|for\b|while\b|switch\b)\w++ ?%b)(?=[ \t]*+\n\s*+[\w}])" % PARENS,
    re.MULTILINE,
)
_DECLARING_FOR = re.compile(
    rb"\bfor\s*+\([^;]*+;[^;=]*+=[^;]*+;(?P<step>(?:[^()]++|%b)*+)\)" % PARENS
)
_BRACES = re.compile(rb"\{(?:[^{}]++|" * 8 + rb"\{[^{}]*+\}" + rb")*+\}" * 8)


class _Edit(NamedTuple):
    start: int
    end: int
    cut: Cut
    replacement: bytes = b""


def repair(draft: Draft, root: Node, grammar: Grammar, in_body: bool) -> bool:
    """True if the draft changed."""
    text = bytes(draft.text)
    ends = _segment_ends(text)
    touched = {
        number
        for error in errors_in(root)
        for number in range(
            bisect_left(ends, draft.before(error.start_byte) + 1),
            min(bisect_right(ends, error.end_byte) + 1, len(ends)),
        )
    }
    islands, failures, in_a_row = len(draft.islands), 0, 0
    for number in sorted(touched):
        start = ends[number - 1] if number else 0
        while continuation := _CONTINUATION.match(text, start):
            start = continuation.end()
        segment = text[start : ends[number]]
        if _parses(segment, grammar, in_body):
            continue
        patience = _MOST_GUESSES if in_a_row < _FAILURES_IN_A_ROW else _FEWER_GUESSES
        patience = min(patience, _BYTES_TRIED // len(segment))
        in_a_row += 1
        for edits in islice(_guesses(segment, in_body), patience):
            trial = Draft(segment, 0)
            for edit in edits:
                trial.take(*edit)
            if _parses(bytes(trial.text), grammar, in_body):
                for edit in edits:
                    draft.take(start + edit.start, start + edit.end, edit.cut, edit.replacement)
                in_a_row = 0
                break
        else:
            failures += 1
            if failures > _MOST_FAILURES:
                break
            if not in_body:
                _set_apart(draft, start, ends[number])
    return len(draft.islands) > islands


def _set_apart(draft: Draft, start: int, end: int) -> None:
    """A function's head goes with its hollow body. Of a class's head, the bases go."""
    text = draft.text
    if hollow := _HOLLOW.match(text, end - 1):
        end = hollow.end()
    elif text[end - 1] != 59:
        if bases := _BASES.search(text, start, end):
            draft.take(bases.start(), end - 1, Cut.TOKENS)
        return
    if text.count(b"{", start, end) == text.count(b"}", start, end):
        draft.take(end - len(text[start:end].lstrip()), end, Cut.ALONE)


def _segment_ends(text: bytes) -> list[int]:
    """Parentheses, initialisers and the bodies of enums are not cut."""
    ends: list[int] = []
    depth = 0
    for found in _PUNCTUATION.finditer(text):
        mark, at = found[0], found.start()
        if depth:
            depth += 1 if mark in b"({" else -1 if mark != b";" else 0
        elif mark == b"(" or (
            mark == b"{" and _LIST_HEAD.search(text, max(ends[-1] if ends else 0, at - 200), at)
        ):
            depth = 1
        elif mark != b")":
            ends.append(at + 1)
    return [*ends, len(text)]


def _parses(segment: bytes, grammar: Grammar, in_body: bool) -> bool:
    """Code that needs repair repeats itself, and so do the guesses."""
    segment = b" ".join(segment.split())
    test = _remembered if len(segment) < _LONGEST_REMEMBERED else _parses_alone
    return test(segment, grammar, in_body)


def _parses_alone(segment: bytes, grammar: Grammar, in_body: bool) -> bool:
    if segment.endswith(b"{"):
        segment += b"};"
    elif segment.endswith(b"}") and segment.count(b"}") > segment.count(b"{"):
        segment = segment[:-1]
    if segment in (b"", b";"):
        return True
    if in_body:
        return not grammar.parse(b"void f(){%b}" % segment).has_error
    root = grammar.parse(segment)
    if not root.has_error and root.children[0].type != "expression_statement":
        return True
    return not grammar.parse(b"struct s{%b};" % segment).has_error


_remembered = lru_cache(maxsize=1 << 13)(_parses_alone)


def _guesses(segment: bytes, in_body: bool) -> Iterator[list[_Edit]]:
    """From the likeliest, and from the one that hides least."""
    words = [
        found
        for found in islice(_WORD.finditer(segment), 10 * _MOST_GUESSES)
        if found[0] not in KEYWORDS
    ]
    macros = [found for found in words if looks_like_macro(found[0])]
    calls = [found for found in words if found[1] and found[1][1:-1].strip()]
    opening = len(segment) - len(segment.lstrip())
    leader = words[0] if words and words[0].start() == opening else None

    def whole(found: re.Match[bytes]) -> _Edit:
        cut = Cut.MACRO if in_body else Cut.SITE
        return _Edit(found.start(), max(found.end(), found.end(1)), cut)

    def inside(found: re.Match[bytes]) -> _Edit:
        return _Edit(found.start(1) + 1, found.end(1) - 1, Cut.ARGUMENTS)

    if in_body:
        for braces in _BRACES.finditer(segment):
            if b";" in braces[0] and not segment[: braces.start()].rstrip().endswith(b"="):
                yield [_Edit(*braces.span(), Cut.BRACES)]
        if loop := _DECLARING_FOR.search(segment):  # the grammar allows that only in an `if`
            step = loop.start("step"), loop.end("step")
            yield [
                _Edit(loop.start(), loop.start() + 3, Cut.TOKENS, b"if"),
                _Edit(step[0] - 1, step[0], Cut.TOKENS),
                _Edit(*step, Cut.ARGUMENTS),
            ]
        if leader and leader[1] and len(leader[0]) > 1:
            yield [_Edit(*leader.span(), Cut.MACRO, b"if")]
    macro_calls = [inside(found) for found in calls if found in macros]
    if in_body:
        yield from ([edit] for edit in macro_calls)
    # A word with an underscore is likelier a macro than `FILE` or `SCEV` is.
    for found in sorted(macros, key=lambda found: (b"_" not in found[0], -found.start())):
        yield [whole(found)]
    if not in_body:
        yield from ([edit] for edit in macro_calls)
    if len(unended := list(_UNENDED_CALL.finditer(segment))) > 1:
        yield [_Edit(*found.span(1), Cut.MACRO if in_body else Cut.SITE) for found in unended]
    if len(macro_calls) > 1:
        yield _outermost(macro_calls)
    yield from ([_Edit(*found.span(1), Cut.TOKENS)] for found in macros if found[1])
    if len(macros) > 1:
        yield _outermost([whole(found) for found in macros if b"_" in found[0]])
        yield _outermost([whole(found) for found in macros[1:]])
        yield _outermost([whole(found) for found in macros])
    if in_body:
        yield from ([inside(found)] for found in reversed(calls) if found not in macros)
    types = [found for found in calls if _NAMED.match(segment, found.end(1)) and b"_" in found[0]]
    yield from ([_Edit(*found.span(1), Cut.TOKENS)] for found in types[:2] if found not in macros)
    if leader and leader[1]:
        yield [whole(leader)]
    yield from ([whole(found)] for found in words if b"_" in found[0] and found not in macros)


def _outermost(edits: list[_Edit]) -> list[_Edit]:
    kept: list[_Edit] = []
    for edit in edits:
        if not kept or edit.start >= kept[-1].end:
            kept.append(edit)
    return kept
