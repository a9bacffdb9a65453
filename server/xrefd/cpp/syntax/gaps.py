"""Valid C and C++ that the stock grammars reject, respelled at the same length.

Names are always read from the original text, so a filler never shows.
"""

import re
from typing import NamedTuple

from xrefd.cpp.syntax.draft import PARENS, Cut, Draft
from xrefd.text import WORD_BYTES


class _Gap(NamedTuple):
    hint: bytes  # a substring without which the pattern cannot match
    pattern: re.Pattern[bytes]  # its first group is what is replaced
    replacement: bytes
    filler: bytes


def _gap(hint: bytes, pattern: bytes, replacement: bytes = b"", filler: bytes = b" ") -> _Gap:
    return _Gap(hint, re.compile(pattern), replacement, filler)


_OPERATOR = rb"operator\b\s*+(?:\(\s*\)|[^\s\w(;]++|[\w\s:*&<>]+?)"
_INTEGER = rb"(?:unsigned|signed|int|char|short|long|u?int\d+_t)"
_RESULT = rb"(?:void|int|long|char|double|float|bool|size_t)"
_ONE_POINTER = rb"\(\w++ ?\* ?\w++\);"
_TYPE_DEFAULT = rb"(?:typename|class)\s++\w*+\s*+= "
# A pattern that starts with a literal is searched for ten times as fast as one that does not.
_GAPS = [
    _gap(b"offsetof", rb"offsetof\s*+\([^,()]*+,\s*+\w++\s*+([.\[][^()]*+)\)"),
    _gap(b".operator", rb"\.(%b)\s*+\(" % _OPERATOR, filler=b"o"),
    _gap(b"->operator", rb"->(%b)\s*+\(" % _OPERATOR, filler=b"o"),
    _gap(b"operator", rb"return\s++[&*!]?(%b)\s*+\(" % _OPERATOR, filler=b"o"),
    _gap(b"::*", rb"::\*\s*+\w*+\s*+\)\s*+%b\s*+(const)\b" % PARENS),
    _gap(b") const;", rb"typedef\b[^;{}]*\) (const);"),
    _gap(b"if ", rb"if ([A-Z_]\w++)(?<!constexpr) ?\("),  # the macro has the parentheses
    _gap(b"asm", rb'(asm)\s*+\((?!\s*+")', filler=b"o"),
    _gap(b"::operator ", rb"using\b[^;(]*::(operator\s++\w[^;(]*+);", filler=b"o"),
    _gap(b"::operator ", rb"(inline|constexpr)\s++[\w:<>, ]+::operator\s++\w"),
    _gap(b"::*", rb"(?<![\w:>])((?:\w++(?:<[^;(){}<>]*+>)?::)++)\*"),  # int S::*member
    _gap(b"extern template", rb"(extern)\s++template\b"),
    _gap(b"template ", rb"(template)\s++(?:class|struct)\b"),
    _gap(b"using typename", rb"using (typename)\b"),
    _gap(
        b"typename",
        rb"(typename)(?:(?<=[=,n] typename)|(?<=\(typename))\s++"
        rb"[\w:]++(?:<[^;(){}]*>)?::[\w:]*+\s*+\((?![*&])",
    ),
    # `typename P = T *`: the reader finds the star in the original text.
    _gap(b"template", _TYPE_DEFAULT + rb"[\w\s:]++(?:<[^<>;]*+>\s*+)?([*&]++)\s*+[,>]"),
    _gap(b"= const", _TYPE_DEFAULT + rb"(const)\b"),
    _gap(b"* =", rb"\*(?<!operator\*)( )=", b"_"),  # an unnamed parameter with a default
    _gap(b"& =", rb"&(?<!operator&)( )=", b"_"),
    _gap(b"] = ", rb"[(,]\s*+(?:const )?\w++ ?\*?(\[\w*+\]) = "),
    _gap(b"(*)", rb"(\(\*\) ?%b) = " % PARENS),
    _gap(b"= new", rb"= new ?(\()[\w:<> ]++\)[;,)]"),
    _gap(b"= new", rb"= new ?\([\w:<> ]++(\))[;,)]"),
    _gap(b"requires", rb"(requires)(?=[,);.]|->)", filler=b"o"),
    _gap(b"= de", rb"(= de(?:lete|fault))\s*+;", b"{}"),
    _gap(b" ... ", rb"(?:case\b[^:;]*?|\[[^\]\[;]*?) (\.\.\.) ", b"+"),
    _gap(b"*...", rb"(\*)\.\.\."),
    _gap(b"goto *", rb"(goto )\*"),
    _gap(b"new", rb"new\b(?:\s*+%b)?[^;(){}\[*]*+(\*[\s*]*+)[\[(]" % PARENS),
    _gap(b"new", rb"new\b(?:\s*+%b)?\s*+(const)\b" % PARENS),
    _gap(b'" ', rb'"(?<= ")((?:\s++[A-Z_]\w++(?:\s*+%b)?)++)(?=\s*+[,)";])' % PARENS),  # "%" PRIu64
    _gap(b"enum", rb"enum\s*+(:[\w\s:]++)\{"),
    _gap(b" : ", rb"\n[ \t]*+(%b(?: %b)*+ ++:[^;:,]++;)" % (_INTEGER, _INTEGER)),  # padding bits
    _gap(b" = ", rb"(: \d++) = \w++;"),  # a bit-field with a default
    _gap(b"[[", rb"(\[\[[\w\s:,]++(?:%b)?\]\])" % PARENS),
    _gap(b"alignas", rb"(alignas\s*+%b)" % PARENS),
    _gap(b"__typeof", rb"(__typeof(?:__)?)\s*+\(", b"decltype"),
    _gap(b" friend", rb"(?:constexpr|inline) (friend)\b"),
    _gap(
        b"__",
        rb"(__(?:restrict|complex|real|imag|volatile|const|inline|signed|vector|bool)_*+)\b",
    ),
    _gap(b"_Complex", rb"(_Complex)\b"),
]
# These parse without an error, but as something else.
_MISREAD = [
    # `int (f) (State *s);` would be a cast that is called.
    _gap(b") (", rb"%b\s++(\()\w++\) %b" % (_RESULT, _ONE_POINTER)),
    _gap(b") (", rb"%b\s++\(\w++(\)) %b" % (_RESULT, _ONE_POINTER)),
    _gap(b"->*", rb"(->\*)(?<!operator->\*)", b"*"),
    _gap(b".*", rb"(\.\*)(?<![\d.]\.\*)", b"*"),
    _gap(b"__builtin_offsetof", rb"(__builtin_)offsetof\b", filler=b"\t"),
    _gap(b"unsigned(", rb"(unsigned)(?<!operator unsigned)\((?![*&])", b"int"),
]
_BODY_GAPS = [
    _gap(
        b"operator",
        rb"(?:[;{}=(,!]|\)(?=\s))\s*+(%b)\s*+\((?!\s*+\)\s*+(?:const|\{))" % _OPERATOR,
        filler=b"o",
    ),
    _gap(b"&", rb"[;{}]\s*+(?:const )?(?!return\b)[\w:<>]++ ?(&) ?\w++\("),  # T &x(*p);
    # `(a = b, c)` is taken for a fold.
    _gap(
        b"=",
        rb"(?:[^\w\s>]|while|if|return)\s*+\(\s*+[\w.>*-]++\s*+[-+|&]?=(?!=)(?:[^(),;{}]++|%b)++(,)"
        % PARENS,
        b"|",
    ),
]
_BRACED_DEFAULT = re.compile(rb"=\s*+(\{[^{};]*+\})\s*+[,)]")
_HOLDS_NAME = re.compile(rb"[A-Za-z_]")


def respell_misread(draft: Draft) -> None:
    _respell(draft, _MISREAD, draft.text)


def _respell(draft: Draft, gaps: list[_Gap], hints: bytes | bytearray) -> None:
    text = bytes(draft.text)
    for gap in gaps:
        for found in gap.pattern.finditer(text) if gap.hint in hints else ():
            if _starts_mid_word(text, found.start()):
                continue
            start, end = found.span(1)
            if gap.filler == b" " and _HOLDS_NAME.search(found[1]):
                draft.take(start, end, Cut.TOKENS, gap.replacement)
            else:
                draft.put(start, end, gap.replacement.ljust(end - start, gap.filler))


def bridge_gaps(draft: Draft, *, in_body: bool) -> None:
    text = bytes(draft.text)
    squeezed = b" ".join(text.split())  # an outline is mostly spaces
    _respell(draft, _GAPS + (_BODY_GAPS if in_body else _MISREAD), squeezed)
    for found in _BRACED_DEFAULT.finditer(text):
        statement = text[
            max(text.rfind(b";", 0, found.start()), 0, found.start() - 2000) : found.start()
        ]
        if statement.count(b"(") > statement.count(b")"):
            draft.take(*found.span(1), Cut.TOKENS, b"0")


def _starts_mid_word(text: bytes, offset: int) -> bool:
    return offset > 0 and text[offset] in WORD_BYTES and text[offset - 1] in WORD_BYTES
