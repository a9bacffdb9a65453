"""A file's interface: all of it that another file can depend on, with no offsets.

It is the file's code outside bodies, cut into one entry for each declaration. A body counts where
others can see into it: that of a macro, of a getter, or of a function whose result is deduced.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from xrefd.cpp.syntax.lexer import code_of
from xrefd.model.facts import NONE, Decl, FileFacts, Flag
from xrefd.model.symbols import FUNCTION_KINDS, LOCAL_KINDS, TAG_KINDS, Kind, is_conversion
from xrefd.model.terms import is_deduced

ANY_NAME = ""  # what code may declare that is no declaration: a macro call, `using namespace`
FIELDS = "."  # + a class's name: the order of its fields
GETTER_BODY = "{"  # + a method's name: what it does to its object
_MOST_ENTRIES_ALIGNED = 3000
_SAYS_NOTHING = re.compile(rb";|\b(?:public|protected|private)\s*+:(?!:)")
_TEMPLATE_OPENS = re.compile(rb"template\s*<\s*\Z")
_BRACKET = re.compile(rb"[(){]")
_SEEN_FROM_OUTSIDE = re.compile(rb"#\s*+(?:define|undef)\b")


class Entry(NamedTuple):
    names: tuple[str, ...]  # whose lookup it can change
    is_directive: bool
    content: tuple[object, ...]


def interface_of(facts: FileFacts, text: bytes) -> list[Entry]:
    code = code_of(text)
    spans = [
        (start_with_template(facts, decl, code), decl)
        for decl in facts.decls
        if _is_outside_bodies(decl)
    ]
    spans.sort(key=lambda span: (span[0], -span[1].end, span[1].offset))
    top = _Piece(None, 0, len(code))
    holders = [top]
    for start, decl in spans:
        while len(holders) > 1 and start >= holders[-1].end:
            holders.pop()
        piece, outer = _Piece(decl, start, decl.end), holders[-1]
        if outer.decl is not None and (outer.start, outer.end) == (start, decl.end):
            outer.also.append(decl)  # `int a, b;`
        else:
            outer.inside.append(piece)
            holders.append(piece)
    entries: list[Entry] = []
    for gap, inner in top.parts(code):
        entries += [Entry((ANY_NAME,), b"#" in word, (word,)) for word in gap]
        entries += _entries(facts, code, inner, ()) if inner else ()
    return entries


def changed_entries(old: Sequence[Entry], new: Sequence[Entry]) -> list[Entry]:
    """Those that have come, gone or moved."""
    first, most = 0, min(len(old), len(new))
    while first < most and old[first] == new[first]:
        first += 1
    last = 0
    while last < most - first and old[-1 - last] == new[-1 - last]:
        last += 1
    old, new = old[first : len(old) - last], new[first : len(new) - last]
    if max(len(old), len(new)) > _MOST_ENTRIES_ALIGNED:
        return [*old, *new]
    edits = SequenceMatcher(None, old, new).get_opcodes()
    return [e for tag, a, b, c, d in edits if tag != "equal" for e in (*old[a:b], *new[c:d])]


def has_errors_of_its_own(facts: FileFacts, record: Decl) -> bool:
    """Outside the bodies of its methods, which may not have been read yet."""
    errors = [offset for offset in facts.errors if record.start <= offset <= record.end]
    for scope in facts.scopes if errors else ():
        if scope.kind is Kind.FUNCTION or scope.kind is Kind.MACRO:
            owner = facts.decls[scope.owner]
            errors = [offset for offset in errors if not owner.offset < offset <= owner.end]
    return bool(errors)


class _Piece:
    """The text of a declaration, with the declarations in it."""

    def __init__(self, decl: Decl | None, start: int, end: int) -> None:
        self.decl, self.start, self.end = decl, start, end
        self.visible_end = end  # a function's body may lie after it
        self.also: list[Decl] = []
        self.inside: list[_Piece] = []

    def parts(self, code: bytes) -> Iterator[tuple[list[bytes], "_Piece | None"]]:
        """Each inner piece with its own words before it, and then the rest of those."""
        at = self.start
        for piece in self.inside:
            yield _SAYS_NOTHING.sub(b" ", code[at : piece.start]).split(), piece
            at = max(at, piece.end)
        yield _SAYS_NOTHING.sub(b" ", code[at : self.visible_end]).split(), None


def _entries(
    facts: FileFacts, code: bytes, piece: _Piece, around: tuple[object, ...]
) -> list[Entry]:
    decl = piece.decl
    assert decl is not None
    if decl.kind in FUNCTION_KINDS and not piece.also:
        piece.visible_end = _end_of_head(decl, code)
    own = b" ".join(word for gap, _ in piece.parts(code) for word in gap)
    traits: tuple[object, ...] = ()
    if decl.kind in TAG_KINDS and decl.inner != NONE:
        own = b" ".join(own.replace(b",", b" ").split()) if decl.kind is Kind.ENUM else own
        traits = not facts.scopes[decl.inner].names, has_errors_of_its_own(facts, decl)
    decls = [decl, *piece.also]
    said = tuple((d.kind, d.flags & ~Flag.GETTER, d.ordinal, d.undefined_at == NONE) for d in decls)
    names = tuple(name for each in decls for name in _names_of(facts, each))
    entries = [Entry(names, b"#" in own, (own, said, traits, around))]
    if decl.flags & Flag.GETTER:
        body = b" ".join(code[decl.offset : decl.end].split())
        entries.append(Entry((GETTER_BODY + decl.name,), False, (body, around)))
    head = (own.partition(b"{")[0], around)
    for inner in piece.inside:
        entries += _entries(facts, code, inner, head)
    return entries


def _names_of(facts: FileFacts, decl: Decl) -> Iterator[str]:
    scope = facts.scopes[decl.scope]
    yield (
        decl.name.removeprefix("~").partition("(")[0] if "operator" not in decl.name else decl.name
    )
    if scope.kind in TAG_KINDS:
        owner = facts.decls[scope.owner]
        if is_conversion(decl.name) or decl.flags & Flag.VIRTUAL:  # it ends an aggregate
            yield owner.name
        elif decl.kind is Kind.MEMBER:
            yield FIELDS + owner.name if owner.name else ANY_NAME
    has_sites = decl.kind is Kind.ENUM and decl.inner != NONE and facts.scopes[decl.inner].sites
    is_guide = decl.kind is Kind.FUNCTION and not decl.name
    if (
        has_sites or is_guide or "(" in decl.name.removeprefix("operator()")
    ):  # `TEST(Suite, Name) {`
        yield ANY_NAME


def _is_outside_bodies(decl: Decl) -> bool:
    is_local = decl.kind in LOCAL_KINDS or decl.flags & Flag.IN_BODY
    return not is_local and decl.kind is not Kind.NAMESPACE


def start_with_template(facts: FileFacts, decl: Decl, code: bytes) -> int:
    first = facts.decls[decl.template[0]].start if decl.template else 0
    opening = _TEMPLATE_OPENS.search(code, max(first - 100, 0), first)
    return min(decl.start, opening.start()) if opening else decl.start


def _end_of_head(function: Decl, code: bytes) -> int:
    """The brace that opens its body, if other files cannot see into that."""
    depth = 0
    has_plain_body = function.flags & Flag.DEFINITION and not is_deduced(function.type)
    for bracket in _BRACKET.finditer(code, function.offset, function.end) if has_plain_body else ():
        at = bracket.start()
        if bracket[0] != b"{":
            depth += 1 if bracket[0] == b"(" else -1
        elif not depth:
            result = code[function.offset : at].partition(b"->")[2]
            is_in_result = result.count(b"<") > result.count(b">")
            is_seen = is_in_result or _SEEN_FROM_OUTSIDE.search(code, at, function.end)
            return function.end if is_seen else at
    return function.end
