"""Read the names in text that has no tree, by the punctuation next to each."""

import re

from xrefd.cpp.syntax.builder import Builder
from xrefd.cpp.syntax.lexer import KEYWORDS, words_in
from xrefd.model.facts import OPAQUE, Form, Op, Term
from xrefd.model.symbols import Role

_FOLLOWER = re.compile(rb"\s*+(::|\(|(?:[-+*/|&^%]|<<|>>)?=(?!=)|\+\+|--|)")
_LINKS = {b".": Form.DOT, b"->": Form.ARROW}
_TAG_WORDS = frozenset({b"struct", b"class", b"union", b"enum"})


def read_tokens(b: Builder, start: int, end: int, code: bytes) -> None:
    """Add a use for each name of `code[start:end]` that has none yet."""
    previous: Term = OPAQUE
    previous_word, previous_end = b"", start
    for found in words_in(code, start, end):
        word, offset = found[0], found.start()
        gap = code[previous_end:offset].strip()
        term: Term = "this" if word == b"this" else OPAQUE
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
                b.uses[term].role, b.uses[term].arguments = Role.CALL, [Op("...", [OPAQUE])]
            elif mark not in (b"", b"::"):
                b.uses[term].role = Role.WRITE
        previous, previous_word, previous_end = term, word, found.end()


def _link(gap: bytes, previous: Term, previous_word: bytes) -> tuple[int, Term | None]:
    if gap.endswith(b"::"):
        return (
            Form.PLAIN,
            previous if gap == b"::" and previous_word else OPAQUE if b">" in gap else "",
        )
    for link, form in _LINKS.items():
        if gap.endswith(link) and not gap.endswith(b".."):
            return form, previous if gap.removesuffix(link).strip() in (b"", b"()") else OPAQUE
    return Form.TAG if not gap and previous_word in _TAG_WORDS else Form.LOOSE, None
