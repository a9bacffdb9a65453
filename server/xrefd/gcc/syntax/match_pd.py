"""match.pd: simplifications in parentheses, with C++ for their conditions."""

import re
from functools import lru_cache
from typing import Final

from xrefd.gcc.syntax.records import Code, Contents, Family, Record, Shape, Word, word_at

_TOKEN = re.compile(
    rb"/\*.*?(?:\*/|\Z)|//[^\n]*+|#(?:[^\n\\]++|\\.)*+"
    rb"""|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?|[@:]\w++|(\w++|[(){}])""",
    re.DOTALL,
)
_CAPTURE = re.compile(r"@(?=[@\w])|(?<=@)@")
_RULES: Final = frozenset({"simplify", "match"})
_TITLE_LENGTH: Final = 60
_MAX_DECLARED: Final = 4096  # bytes of enclosing `with` blocks that a snippet is given


def mask_captures(code: str) -> str:
    """`@0` becomes the identifier `_0`."""
    return _CAPTURE.sub("_", code)


class _Reader:
    """Reads the whole file at once, since a rule sees the variables of the forms around it."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._words = [word_at(text, *found.span()) for found in _TOKEN.finditer(text) if found[1]]
        self._closers = self._pair_brackets()
        self._predicates: set[str] = set()
        self._operators: set[str] = set()
        self.found: dict[Record, Contents] = {}
        # For each open form: its closer, its record's contents, and the C++ that it declares.
        self._open: list[tuple[int, Contents, str]] = []
        at = 0
        while at < len(self._words):
            while self._open and self._open[-1][0] <= at:
                self._open.pop()
            at = self._step(at)

    def _pair_brackets(self) -> dict[int, int]:
        closers, opened = {}, []
        for at, word in enumerate(self._words):
            if word.text in "({":
                opened.append(at)
            elif word.text in ")}" and opened:
                closers[opened.pop()] = at
        return closers

    def _word(self, at: int) -> Word:
        return self._words[at] if at < len(self._words) else Word("", len(self._text))

    def _closer(self, at: int) -> int:
        return self._closers.get(at, len(self._words))

    def _step(self, at: int) -> int:
        word = self._words[at]
        if word.text == "(":
            return self._form(at)
        if self._open:
            if word.text == "{":
                return self._code(at, Shape.STATEMENTS)
            self._name(word, self._open[-1][1])
        return at + 1

    def _form(self, at: int) -> int:
        keyword, closer = self._word(at + 1).text, self._closer(at)
        is_record = keyword in _RULES or not self._open
        found = self._start_record(at) if is_record else self._open[-1][1]
        declared = self._open[-1][2] if self._open else ""
        self._open.append((closer, found, declared))
        following, after = self._word(at + 2), at + 1
        if keyword == "if" and following.text == "(":
            return self._code(at + 2, Shape.EXPRESSION)
        if keyword == "with" and following.text == "{":
            after = self._code(at + 2, Shape.STATEMENTS)
            block = self._text[following.offset + 1 : self._word(after - 1).offset]
            declared += mask_captures(block[:_MAX_DECLARED].decode(errors="replace")) + "\n"
        elif keyword == "for":
            variable = at + 2
            while self._word(variable).text.isidentifier() and self._word(variable + 1).text == "(":
                declared += f"code_helper {self._word(variable).text}; "
                variable = self._closer(variable + 1) + 1
        elif keyword == "define_predicates" and len(self._open) == 1:
            self._predicates.update(
                word.text for word in self._words[at + 2 : closer] if word.text.isidentifier()
            )
        elif keyword == "define_operator_list":
            self._operators.add(following.text)
        if len(declared) <= _MAX_DECLARED:
            self._open[-1] = (closer, found, declared)
        return after

    def _start_record(self, at: int) -> Contents:
        keyword = self._word(at + 1)
        name = Word("", keyword.offset)
        if keyword.text in ("match", "define_operator_list"):
            name = self._word(at + 2 + (self._word(at + 2).text == "("))
        end = min(self._word(self._closer(at)).offset + 1, len(self._text))
        if not name.text.isidentifier():
            name = Word("", keyword.offset)
        title = keyword.text
        if title == "simplify" and self._word(at + 2).text == "(":
            start, close = self._word(at + 2).offset, self._word(self._closer(at + 2)).offset
            shape = b" ".join(self._text[start : min(close + 1, start + 400)].split())
            title += " " + shape[:_TITLE_LENGTH].decode(errors="ignore")
            title += "…" if len(shape) > _TITLE_LENGTH else ""
        record = Record(title, name.text, name.offset, self._words[at].offset, end)
        return self.found.setdefault(record, Contents())

    def _code(self, at: int, shape: Shape) -> int:
        closer = self._closer(at)
        _, found, declared = self._open[-1]
        start, end = self._words[at].offset + 1, self._word(closer).offset
        found.code.append(Code(shape, start, end, declared))
        return closer + 1

    def _name(self, word: Word, found: Contents) -> None:
        name = word.text
        if not name.isidentifier():
            return
        found.mention(Family.MATCH, word)
        found.mention(Family.OPERATORS, word)
        is_code = name.isupper() and "_" in name  # INTEGER_CST, BUILT_IN_SQRT, IFN_FMA
        if name in self._predicates or (is_code and name not in self._operators):
            found.code.append(Code(Shape.EXPRESSION, word.offset, word.offset + word.length))


@lru_cache(maxsize=2)
def _read(text: bytes) -> dict[Record, Contents]:
    return _Reader(text).found


def records(text: bytes) -> list[Record]:
    """The rules, and the top-level forms around them. An inner record follows its outer one."""
    return list(_read(text))


def contents(text: bytes, record: Record) -> Contents:
    return _read(text)[record]
