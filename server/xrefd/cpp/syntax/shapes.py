"""Recognise macros by their shape and their place, and by the profile, before any parse."""

import re
from functools import cache

from xrefd.config.profile import Macros
from xrefd.cpp.syntax.blocks import Blocks
from xrefd.cpp.syntax.draft import MACRO_NAME, PARENS, Cut, Draft, indentation
from xrefd.cpp.syntax.lexer import KEYWORDS
from xrefd.text import WORD_BYTES, word_offsets

_CALL = rb"(?:\s*+(?P<arguments>%b))?" % PARENS
_MACRO = re.compile(rb"(?P<name>%b)%b" % (MACRO_NAME, _CALL))
# A literal is found many times faster than a set, so this is sought in a copy that has
# "A" for a capital or an underscore, "0" for a digit and "a" for any other part of a word.
_MACRO_START = re.compile(rb"A(?<![Aa0]A)[A0]")
_SORTS = bytes(
    65 if 65 <= byte <= 90 or byte == 95 else 48 if 48 <= byte <= 57 else 97 * (byte in WORD_BYTES)
    for byte in range(256)
)
_ENUM_ITEM = re.compile(rb"(?<![\w$])\w++\s*+%b" % PARENS)
_NEXT = re.compile(rb"\s*+(\w++|::|\+\+|--|.|\Z)")
_NAME = rb"(?:::)?\w++(?:\s*+<[^;{}()]*>)?(?:\s*+::\s*+\w++(?:\s*+<[^;{}()]*>)?)*+"
_TYPE_AND_NAME = re.compile(
    rb"\s*+(?:const\s++)?%b[\s*&]++(?:const\b[\s*&]*+)?(?!%b\s*+[;,)=])[A-Za-z_]"
    % (_NAME, MACRO_NAME)
)
_TYPE_AND_WRAPPED_NAME = re.compile(rb"\s*+(?:const\s++)?\w++[\s*&]*+\(\s*+\w++\s*+\)\s*+\(")
_CLASS_NAME = re.compile(
    rb"(?:\s*+(?:%b%b|\[\[[^]]*+\]\]))*?\s*+(?!final\b)%b\s*+(?:final\b|[{:])"
    % (MACRO_NAME, _CALL, _NAME.replace(b"[^;{}()]", b"[^;{}]"))
)
_WRAPPER = re.compile(
    rb"\n[ \t]*+(?P<opener>%b\()\s*+\w[\w:<>,\s*&]*[\s*&]\w++%b[\s\w]*+" % (MACRO_NAME, PARENS)
    + rb'(?P<closer>,(?:\s*+"[^"]*+")++\s*+\))'
)
_ENUM_HEAD = re.compile(
    rb"\n[ \t]*+(?P<opener>[A-Z_]*ENUM[A-Z_]*+ ?\()\w++(?P<closer>\))\s*+\{[^;{}]*+\}"
)
_CALLED = re.compile(rb"\s++(\w++)\s*+\(")
_BEFORE_NAMESPACE = re.compile(rb"(?:\s++%b%b){0,8}+\s++namespace\b" % (MACRO_NAME, _CALL))
_FORWARD = re.compile(rb"\s*+\w++(?:<[^;{}]*>)?\s*+;")
_DECLARATOR = re.compile(
    rb"[ \t]*+(?:const\b)?(?:[*&]|\s*+[*&]*+\s*+(?!%b)\w++\s*+[;:=,\[(])" % MACRO_NAME
)
_STARTS_DECLARATION = frozenset(
    b"""auto bool char class constexpr double enum explicit extern float friend inline int long
    namespace private protected public short signed static static_assert struct template typedef
    typename union unsigned using virtual void } ~""".split()
) | {b""}
_CLASS_KEYS = frozenset({b"class", b"struct", b"union", b"enum"})
_SPECIFIERS = frozenset(b"static inline extern virtual explicit friend constexpr".split())
_BEFORE_DECLARATION = _SPECIFIERS | {b">"}
_BEFORE_TYPE = _BEFORE_DECLARATION | {b"typedef", b"const"}
_NAMED = re.compile(rb"[\s*&]*+[a-z]")
_AFTER_SIGNATURE = frozenset({b"const", b"noexcept", b"override", b"final", b"throw", b":", b"="})
_STATEMENT_START = re.compile(rb"\s*+(?:[{}A-Za-z_]|(?:\+\+|--)\s*+[\w(*])")
_VARIABLE = re.compile(rb"[ \t]++[*&]*+(?P<name>[A-Za-z_]\w*+)\s*+(?P<mark>[;(]|=(?!=))")
_CONTROLS = re.compile(
    rb"(?i)\Afor|each|loop|(?<![a-z])(?:if|unless|when|while|with|do|case|op|asm|typeof)(?![a-z])"
)
_OPENS = re.compile(rb"\s*+\(")
_HOLDS_STATEMENTS = re.compile(rb"\(\s*+(?:for|if|while|switch|do)\b|[^{;]*+;")


def _any_of(names: tuple[str, ...]) -> bytes:
    patterns = [re.escape(name).replace(r"\*", r"\w*").encode() for name in names]
    return b"(?:" + b"|".join(patterns or [b"(?!)"]) + rb")(?![\w$])"


class Shapes:
    def __init__(self, macros: Macros) -> None:
        built_in = ("__attribute__", "__attribute", "__declspec", "_Pragma", "__extension__")
        self._attribute = re.compile(_any_of(built_in + macros.attribute) + _CALL)
        # Searching for each name's start is many times quicker than the alternation is.
        self._hints = {name.partition("*")[0][:6].encode() for name in built_in + macros.attribute}
        self._loop = re.compile(_any_of(macros.loop))
        self._statement = re.compile(
            rb"[\n{;][ \t]*+(?P<name>%b|%b)\s*+(?P<arguments>%b)"
            % (MACRO_NAME, _any_of(macros.loop + macros.statement), PARENS)
        )

    def take_attributes(self, draft: Draft) -> None:
        text = bytes(draft.text)
        starts, end = [], 0
        for hint in self._hints:
            at = -1
            while (at := text.find(hint, at + 1)) >= 0:
                starts.append(at)
        for start in sorted(starts):
            found = None if start < end else self._attribute.match(text, start)
            if found and (not start or text[start - 1] not in WORD_BYTES):
                end = found.end()
                keeps_arguments = found[0].startswith(b"__extension__")
                draft.take(start, start + 13 if keeps_arguments else found.end(), Cut.TOKENS)

    def rewrite_statements(self, draft: Draft) -> None:
        text = bytes(draft.text)
        at = 0
        while found := self._statement.search(text, at):
            at = found.end("name")
            following = _NEXT.match(text, found.end())
            assert following
            word = following[1]
            if word == b";":
                if _HOLDS_STATEMENTS.match(found["arguments"]):
                    at = found.end()
                    draft.take(found.start("arguments") + 1, at - 1, Cut.ARGUMENTS)
                continue
            start, is_loop = found.start("name"), self._loop.match(found["name"])
            if word == b":" and _starts_statement(draft, start):  # it stands for `case` labels
                at = following.end()
                draft.put(found.end(), at)
                draft.take(start, found.end(), Cut.MACRO, b";")
                continue
            if not is_loop and _is_type_of_variable(text, found):
                at = found.end()
                draft.take(found.start("arguments"), at, Cut.OF_TYPE)
                continue
            heads_statement = _STATEMENT_START.match(text, found.end())
            if not (heads_statement or is_loop) or not _starts_statement(draft, start):
                continue
            if found["name"].startswith((b"__asm", b"__typeof")):
                continue
            if word == b"{" or is_loop or _is_nested_under(text, start, following.start(1)):
                draft.take(start, at, Cut.MACRO, b"if" if word != b"}" else b"")
            else:
                at = found.end()
                draft.take(start, at, Cut.MACRO, b";")


def _is_type_of_variable(text: bytes, call: re.Match[bytes]) -> bool:
    """`VEC (int) all = f ();` is wrongly taken for one if `VEC` is a loop by another name."""
    variable = _VARIABLE.match(text, call.end())
    if variable is None or variable["name"] in KEYWORDS or _CONTROLS.search(call["name"]):
        return False
    if variable["mark"] != b"(":
        return True
    later = next(word_offsets(text, variable["name"], variable.end()), None)
    return later is not None and not _OPENS.match(text, later + len(variable["name"]))


def _starts_statement(draft: Draft, offset: int) -> bool:
    last = draft.before(offset)
    if last >= 0 and draft.text[last] == 58:  # a label's colon, not that of `?:`
        line = draft.text[draft.text.rfind(b"\n", 0, last) + 1 : last]
        return b"?" not in line and bool(line.strip())
    return (
        last < 0
        or draft.text[last] in b";{})"
        or draft.text.endswith((b"else", b"do"), 0, last + 1)
    )


def _is_nested_under(text: bytes, head: int, statement: int) -> bool:
    if text[statement] == 125 or text.startswith((b"case", b"default", b"else"), statement):
        return False
    same_line = text.find(b"\n", head, statement) < 0
    return same_line or indentation(text, statement) > indentation(text, head)


@cache
def shapes_for(macros: Macros) -> Shapes:
    return Shapes(macros)


def rewrite_declarations(draft: Draft, blocks: Blocks) -> None:
    """For code whose bodies are hollow."""
    for start, end in blocks.enums:
        for item in _ENUM_ITEM.finditer(bytes(draft.text[start:end])):
            at = start + item.start()
            if draft.text[draft.before(at)] in b"{,":
                comma = _NEXT.match(draft.text, start + item.end())
                draft.take(at, start + item.end(), Cut.SITE)
                if comma and comma[1] == b",":
                    draft.put(comma.start(1), comma.end())
    text = bytes(draft.text)
    sorts, at = text.translate(_SORTS), 0
    while start_of_name := _MACRO_START.search(sorts, at):
        found = _MACRO.match(text, start_of_name.start())
        at = start_of_name.end() if found is None else found.end("name")
        if found and (found["name"] not in blocks.class_names or not found["arguments"]):
            constructor = None if found["arguments"] else _CALLED.match(text, at)
            if constructor and constructor[1] in blocks.class_names:  # `CONSTEXPR point (int);`
                draft.take(*found.span(), Cut.TOKENS)
            elif _is_before_declaration(text, found, blocks):
                draft.take(*found.span(), Cut.SITE)
                at = found.end()
            else:
                at = _rewrite_macro(draft, text, found) or at


def _is_before_declaration(text: bytes, macro: re.Match[bytes], blocks: Blocks) -> bool:
    """Of a namespace, or on a later line, of a constructor. Neither has a type."""
    if _BEFORE_NAMESPACE.match(text, macro.end()):
        return True
    called = _CALLED.match(text, macro.end()) if macro["arguments"] else None
    return bool(called and called[1] in blocks.class_names and b"\n" in called[0])


def unwrap_declarations(draft: Draft) -> None:
    """`DEPRECATED(int f(int), "why");` declares `f`."""
    text = bytes(draft.text)
    for found in _WRAPPER.finditer(text) if b'")' in text else ():
        draft.take(*found.span("opener"), Cut.TOKENS)
        draft.put(*found.span("closer"))


def unwrap_enums(draft: Draft) -> None:
    """`FLAGS_ENUM(Kind) { ... }` defines `Kind`. It must come before bodies are found."""
    text = bytes(draft.text)
    for found in _ENUM_HEAD.finditer(text) if b"ENUM" in text else ():
        draft.take(*found.span("opener"), Cut.TOKENS, b"enum")
        draft.put(*found.span("closer"))


def _word_ending_at(text: bytearray, last: int) -> bytes:
    start = last
    while start >= 0 and text[start] in WORD_BYTES:
        start -= 1
    return bytes(text[start + 1 : last + 1] if start < last else text[max(last, 0) : last + 1])


def _rewrite_macro(draft: Draft, text: bytes, found: re.Match[bytes]) -> int:
    """Where to go on from, or 0 when the name stays."""
    start, end = found.span()
    last = draft.before(start)
    previous = _word_ending_at(draft.text, last)
    following = _NEXT.match(text, end)
    assert following
    word = following[1]
    if text.startswith(b"::", end):
        return 0
    if previous in _CLASS_KEYS:
        is_attribute = (
            _CLASS_NAME.match(text, end)
            or (previous == b"class" and _FORWARD.match(text, end))
            or (found["arguments"] and word == b"{")
        )
    elif previous == b")" or (
        previous in _AFTER_SIGNATURE - {b":", b"="} and _ends_signature(draft, last)
    ):
        is_attribute = word in (b";", b"{", b"override", b"final") and not _follows_cast(
            draft, last
        )
    elif previous in (b"", b";", b"{", b"}") or (previous == b":" and _ends_access(draft, last)):
        return _rewrite_leading_macro(draft, text, found, word, previous)
    else:
        is_attribute = (previous in _SPECIFIERS and word in _STARTS_DECLARATION) or (
            previous in _BEFORE_DECLARATION and _TYPE_AND_NAME.match(text, end)
        )
        is_type = previous in _BEFORE_TYPE and word not in KEYWORDS and _NAMED.match(text, end)
        if found["arguments"] and is_type and not is_attribute:
            draft.take(found.start("arguments"), end, Cut.OF_TYPE)
            return end
    if not is_attribute:
        return 0
    draft.take(start, end, Cut.TOKENS)
    return end


def _ends_access(draft: Draft, colon: int) -> bool:
    return _word_ending_at(draft.text, draft.before(colon)) in (b"public", b"protected", b"private")


def _ends_signature(draft: Draft, last: int) -> bool:
    earlier = draft.before(last + 1 - len(_word_ending_at(draft.text, last)))
    return earlier >= 0 and draft.text[earlier] == 41


def _follows_cast(draft: Draft, last: int) -> bool:
    """`int x = (int) LIMIT;` has no attribute."""
    line = draft.text[draft.text.rfind(b"\n", 0, last) + 1 : last]
    return b"=" in line.partition(b"(")[0] and b"operator" not in line


def _rewrite_leading_macro(
    draft: Draft, text: bytes, found: re.Match[bytes], word: bytes, previous: bytes
) -> int:
    start, end = found.span()
    if not found["arguments"]:
        if word == b"}" and previous == b"{":
            return 0  # the only enumerator, or the only value
        if word in _STARTS_DECLARATION or (
            word not in KEYWORDS
            and (_TYPE_AND_NAME.match(text, end) or _TYPE_AND_WRAPPED_NAME.match(text, end))
        ):
            draft.take(start, end, Cut.SITE)
            return end
        return 0
    if word in _AFTER_SIGNATURE - {b"const"} or word in (b",", b"(", b".", b"-", b"|"):
        return 0
    is_type = (word == b"const" or word not in KEYWORDS) and _DECLARATOR.match(text, end)
    if word == b"{" or is_type:
        arguments = found.start("arguments")
        if is_type:
            draft.take(arguments, end, Cut.OF_TYPE)
        else:
            draft.take(arguments + 1, end - 1, Cut.ARGUMENTS)
        return end
    draft.take(start, end, Cut.SITE)
    if word == b";":
        semicolon = text.index(b";", end)
        draft.put(semicolon, semicolon + 1)
    return end
