"""Read the names in text that has no tree, by the punctuation next to each."""

import re

from xrefd.cpp.syntax.builder import Builder
from xrefd.cpp.syntax.lexer import KEYWORDS, words_in
from xrefd.model.facts import Form
from xrefd.model.symbols import Role
from xrefd.model.terms import ANY_ARGUMENTS, GLOBAL, THIS, UNKNOWN, Term

_FOLLOWER = re.compile(rb"\s*+(::|\(|(?:[-+*/|&^%]|<<|>>)?=(?!=)|\+\+|--|)")
_LINKS = {b".": Form.DOT, b"->": Form.ARROW}
_TAG_WORDS = frozenset({b"struct", b"class", b"union", b"enum"})


def read_tokens(b: Builder, start: int, end: int, code: bytes) -> None:
    """Add a use for each name of `code[start:end]` that has none yet."""
    previous: Term = UNKNOWN
    previous_word, previous_end = b"", start
    for found in words_in(code, start, end):
        word, offset = found[0], found.start()
        gap = code[previous_end:offset].strip()
        term: Term = THIS if word == b"this" else UNKNOWN
        if offset in b.use_index:
            term = b.use_index[offset]
        elif word not in KEYWORDS:
            follower = _FOLLOWER.match(code, found.end(), end)
            mark = follower[1] if follower else b""
            form, base = _link(gap, previous, previous_word)
            if mark == b"::" and form in (Form.LOOSE, Form.PLAIN):
                form = Form.SCOPE
            term = b.add_use(word.decode(), offset, form, base)
            if mark == b"(":
                b.amend_use(term, role=Role.CALL, arguments=ANY_ARGUMENTS)
            elif mark not in (b"", b"::"):
                b.amend_use(term, role=Role.WRITE)
        previous, previous_word, previous_end = term, word, found.end()


def _link(gap: bytes, previous: Term, previous_word: bytes) -> tuple[Form, Term | None]:
    if gap.endswith(b"::"):
        return (
            Form.PLAIN,
            previous if gap == b"::" and previous_word else UNKNOWN if b">" in gap else GLOBAL,
        )
    for link, form in _LINKS.items():
        if gap.endswith(link) and not gap.endswith(b".."):
            return form, previous if gap.removesuffix(link).strip() in (b"", b"()") else UNKNOWN
    return Form.TAG if not gap and previous_word in _TAG_WORDS else Form.LOOSE, None
