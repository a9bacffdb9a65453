"""The way in: a file's text to its facts."""

import sys
from bisect import bisect_right

from xrefd.config.profile import Macros
from xrefd.cpp.syntax.builder import Body
from xrefd.cpp.syntax.units import Reader
from xrefd.model.facts import NONE
from xrefd.model.terms import Term

# A chain of calls takes four frames a link, and LLVM has `.Case(...)` chains of over a thousand.
_FRAMES = 12_000
_BYTES_A_BYTE = 12  # of memory for each of text: its copies, and the facts that a query reads


class ParsedFacts:
    """`FileFacts` that read each body when it is first needed."""

    def __init__(self, reader: Reader) -> None:
        self.scopes, self.decls, self.uses = reader.scopes, reader.decls, reader.uses
        self.exports, self.errors, self.use_index = reader.exports, reader.errors, reader.use_index
        self.weight = _BYTES_A_BYTE * len(reader.code) + 3000
        self.body_values, self._reader = reader.body_values, reader
        reader.bodies.sort(key=lambda body: body.start)
        # A macro may be defined inside a function, so the two kinds of body can overlap.
        self._unread: list[Body | None] = list(reader.bodies)
        self._starts = [body.start for body in reader.bodies]
        self._enclosing = _enclosing_bodies(reader.bodies)
        reader.bodies = []

    def use_at(self, offset: int) -> int:
        number = bisect_right(self._starts, offset) - 1
        if number >= 0:
            for candidate in (number, self._enclosing[number]):
                body = self._unread[candidate]
                if body is not None and offset < body.end:
                    self._read(candidate)
        return self.use_index.get(offset, NONE)

    def value_of_body(self, owner: int) -> Term | None:
        self.use_at(self.decls[owner].end - 1)  # reads the body
        return self.body_values.get(owner)

    def complete(self) -> None:
        for number in range(len(self._unread)):
            self._read(number)

    def load_all(self) -> dict[int, int]:
        self.complete()
        return self.use_index

    def _read(self, number: int) -> None:
        body, self._unread[number] = self._unread[number], None
        if body is not None:
            self._reader.read_body(body)


def _enclosing_bodies(bodies: list[Body]) -> list[int]:
    """For each body, the one around it, or itself."""
    enclosing: list[int] = []
    for number, body in enumerate(bodies):
        inside = enclosing and body.start < bodies[enclosing[-1]].end
        enclosing.append(enclosing[-1] if inside else number)
    return enclosing


def read_facts(text: bytes, macros: Macros, is_c: bool, largest: int = sys.maxsize) -> ParsedFacts:
    """Raises `TooLarge` if the outline or a body has more bytes than `largest`, and `TooSlow`
    if the parser gets lost in the outline. A body that it gets lost in is read as tokens."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES))
    return ParsedFacts(Reader(text, macros, is_c, largest))
