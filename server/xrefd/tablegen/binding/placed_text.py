"""One text that a blueprint gave, placed in a tree: where its names come from."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from operator import attrgetter

from msgspec.structs import replace

from xrefd.model.symbols import TAG_KINDS, Kind, Place, Symbol
from xrefd.tablegen.binding.symbols import Expansion, cpp_only
from xrefd.tablegen.expansion.cpp_texts import CppText
from xrefd.tablegen.expansion.rules import ANY_SCOPE
from xrefd.tablegen.expansion.values import Spot


class Text:
    """A `GeneratedText`."""

    def __init__(self, expansion: Expansion, number: int) -> None:
        self.expansion, self._number = expansion, number
        order = expansion.catalog.orders[number]
        self.record, self.source, self.key = (
            order.record,
            expansion.root,
            f"{expansion.root}:{number}",
        )
        is_placed = not order.scope.startswith(ANY_SCOPE)
        self.namespace = order.scope + "::" * bool(order.scope) if is_placed else None

    @property
    def stored(self) -> CppText:
        return self.expansion.text(self._number)

    @property
    def text(self) -> bytes:
        return self.stored.text

    @cached_property
    def _record_places(self) -> tuple[Place, ...]:
        return self.expansion.places(self.expansion.catalog.records[self.record].origins)

    def origins(self, offset: int, length: int) -> tuple[Place, ...]:
        marks, paths = self.stored.marks, self.expansion.paths
        first = bisect_right(marks, offset, key=attrgetter("end"))
        inside = [mark for mark in marks[first : first + 4] if mark.start < offset + length]
        for mark in inside:
            if mark.is_verbatim and mark.start <= offset and offset + length <= mark.end:
                spot = mark.spot
                return (Place(paths[spot.file], spot.offset + offset - mark.start, length),)
        return self.expansion.places(tuple(m.spot for m in inside[:1])) or self._record_places

    def symbol(
        self, namespace: str, name: str, kind: Kind, span: tuple[int, int], overload: str
    ) -> Symbol:
        """Its id is the same wherever the text is included."""
        expansion = self.expansion
        qualified = (self.namespace or "") + name
        word = name if name.isidentifier() else name.rpartition("::")[2]
        for entry in expansion.catalog.names.get(word, ()):
            is_named = qualified.endswith(f"{entry.scope}::{word}".lstrip(":*"))
            is_type = kind in TAG_KINDS and entry.kind in TAG_KINDS
            if entry.record == self.record and is_type and is_named and not overload:
                return expansion.cpp_symbol(word, entry)
        symbol = cpp_only(expansion.files, qualified, kind, self.origins(*span))
        return replace(symbol, id=symbol.id + overload, qualified_name=namespace + name)

    def offsets_of(self, file: int, offset: int, *, verbatim_only: bool) -> Iterator[int]:
        """A mention of a label stands for the label."""
        for label, mention in () if verbatim_only else self.stored.mentions:
            if _holds(mention, file, offset):
                file, offset = label.file, label.offset
        for mark in self.stored.marks:
            if _holds(mark.spot, file, offset) and (mark.is_verbatim or not verbatim_only):
                yield mark.start + (offset - mark.spot.offset) * mark.is_verbatim


def _holds(spot: Spot, file: int, offset: int) -> bool:
    return spot.file == file and 0 <= offset - spot.offset < spot.length
