"""Valid C and C++ that the stock grammars reject, respelled at the same length.

Names are always read from the original text, so a filler never shows.
"""

import re
from typing import NamedTuple

from xrefd.syntax.cpp.draft import PARENS, Cut, Draft


class _Gap(NamedTuple):
    hint: bytes  # a substring without which the pattern cannot match
    pattern: re.Pattern[bytes]  # its last group is what is replaced
    replacement: bytes
    filler: bytes


def _gap(hint: bytes, pattern: bytes, replacement: bytes = b"", filler: bytes = b" ") -> _Gap:
    return _Gap(hint, re.compile(pattern), replacement, filler)


_OPERATOR = rb"operator\b\s*+(?:\(\s*\)|[^\s\w(;]++|[\w\s:*&]+?)"
_STRING_MACRO = rb"[A-Z_]\w++"
_GAPS = [
    _gap(b"operator", rb"(?:\.|->)\s*+(%b)\s*+\(" % _OPERATOR, filler=b"o"),  # a.operator=(b)
    _gap(b"operator", rb"using\b[^;(]*::(operator\s++\w[^;(]*+);", filler=b"o"),
    _gap(b"->*", rb"(?<!operator)(->\*)", b"+"),
    _gap(b"::*", rb"(?<![\w:>])((?:\w++(?:<[^;(){}<>]*+>)?::)++)\*"),  # int S::*member
    _gap(b"template", rb"\b((?:extern\s++)?template)\s++(?:class|struct)\b"),
    _gap(b"template", rb"\b(extern)\s++template\b"),
    _gap(b"typename", rb"using\s++(typename)\b"),
    _gap(
        b"typename",
        rb"(?:[=(,]|return)\s*+(typename)\s++[\w:]++(?:<[^;(){}]*>)?[\w:]*+\s*+\((?![*&])",
    ),
    _gap(b" =", rb"[\w>] ?[*&]++( )=\s*+[\w{]", b"_"),  # an unnamed parameter with a default
    _gap(b"...", rb"(?:case\b[^:;]*?|\[[^\]\[;]*?)\s(\.\.\.)\s", b"+"),
    _gap(b"goto", rb"\b(goto\s*+)\*"),
    _gap(b"new", rb"\bnew\b(?:\s*+%b)?[^;(){}\[*]*+(\*[\s*]*+)[\[(]" % PARENS),
    _gap(b"new", rb"\bnew\b(?:\s*+%b)?\s*+(const)\b" % PARENS),
    _gap(b'"', rb'"\s*+(%b(?:\s*+%b)?)(?=\s*+[,)"; ])' % (_STRING_MACRO, PARENS)),  # "%" PRIu64
    _gap(b"signed", rb"[^\w\s]\s*+((?:un)?signed)\s*+\((?![*&])", b"int"),  # unsigned(x)
    _gap(b"enum", rb"\benum\s*+(:[\w\s:]++)\{"),
    _gap(b"operator", rb"(?:\breturn\s|[=(,!])\s*+[&*]?(%b)\s*+\(" % _OPERATOR, filler=b"o"),
    _gap(
        b":",
        rb"[;{]\s*+((?:unsigned|int|signed|char|short|long|u?int\d+_t)(?:\s++(?:int|char|short|long))*+\s*+:[^;:,]++;)",
    ),
    _gap(b":", rb"\w\s*+(:\s*+\d++)\s*+=\s*+\w++\s*+;"),  # a bit-field with a default
    _gap(b"[[", rb"(\[\[[\w\s:,]++(?:%b)?\]\])" % PARENS),
    _gap(b"alignas", rb"\b(alignas\s*+%b)" % PARENS),
    _gap(b"__typeof", rb"\b(__typeof(?:__)?)\s*+\(", b"decltype"),
    _gap(b"friend", rb"\b(?:constexpr|inline)\s++(friend)\b"),
    _gap(
        b"__",
        rb"\b(__(?:restrict|complex|real|imag|volatile|const|inline|signed)(?:__)?|_Complex)\b",
    ),
]
_BRACED_DEFAULT = re.compile(rb"=\s*+(\{[^{};]*+\})\s*+[,)]")
_HOLDS_NAME = re.compile(rb"[A-Za-z_]")


def bridge_gaps(draft: Draft) -> None:
    text = bytes(draft.text)
    for gap in _GAPS:
        if gap.hint in text:
            for found in gap.pattern.finditer(text):
                start, end = found.span(1)
                if gap.filler == b" " and _HOLDS_NAME.search(found[1]):
                    draft.take(start, end, Cut.TOKENS, gap.replacement)
                else:
                    draft.put(start, end, gap.replacement.ljust(end - start, gap.filler))
    for found in _BRACED_DEFAULT.finditer(text):
        statement = text[
            max(text.rfind(b";", 0, found.start()), 0, found.start() - 2000) : found.start()
        ]
        if statement.count(b"(") > statement.count(b")"):
            draft.take(*found.span(1), Cut.TOKENS, b"0")
