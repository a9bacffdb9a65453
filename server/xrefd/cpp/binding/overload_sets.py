"""Hundreds of overloads, sorted once so that a call need not look at each."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Sequence

from xrefd.cpp.binding.entities import Entity, File
from xrefd.model.symbols import FUNCTION_KINDS, Certainty

MANY = 16  # fewer overloads are ranked sooner than they are sorted
ANY = ""  # stands for the type of a parameter that is not plainly one class or enum


class OverloadSet(list[Entity]):
    """Functions alone, and many. It never changes, so what is learnt of it is kept with it."""

    def __init__(self, functions: Sequence[Entity]) -> None:
        super().__init__(functions)
        # The outcome of calls that no shortlist settled, which are often alike.
        self.narrowed: dict[tuple[object, ...], tuple[list[Entity], Certainty, str]] = {}
        self._takers: dict[int, dict[str, list[int]]] = {}  # by position, then by type
        self._offsets: dict[File, list[int]] = {}

    def count_after(self, file: File, offset: int) -> int:
        """How many the file declares after the offset."""
        if file not in self._offsets:
            self._offsets[file] = sorted(each.decl.offset for each in self if each.file is file)
        return len(self._offsets[file]) - bisect_right(self._offsets[file], offset)

    def shortlist(
        self, passed: Sequence[Collection[str] | None], taken: Callable[[Entity, int], str]
    ) -> list[Entity]:
        """Those that can take the most telling argument with no conversion of a user's.

        `passed` has the classes and enums that each argument is, or None if it may be any.
        """
        fewest: list[list[int]] = []
        least = len(self)
        for position, names in enumerate(passed):
            if names is None or least <= MANY:
                continue
            takers = self._takers_at(position, taken)
            groups = [takers[name] for name in {ANY, *names} if name in takers]
            if (count := sum(map(len, groups))) < least:
                fewest, least = groups, count
        if least == len(self):
            return self
        return [self[number] for number in sorted(n for group in fewest for n in group)]

    def _takers_at(
        self, position: int, taken: Callable[[Entity, int], str]
    ) -> dict[str, list[int]]:
        if position not in self._takers:
            takers: dict[str, list[int]] = {}
            for number, function in enumerate(self):
                takers.setdefault(taken(function, position), []).append(number)
            self._takers[position] = takers
        return self._takers[position]


def as_set_if_many(entities: list[Entity]) -> list[Entity]:
    is_many = len(entities) > MANY and all(each.kind in FUNCTION_KINDS for each in entities)
    return OverloadSet(entities) if is_many else entities
