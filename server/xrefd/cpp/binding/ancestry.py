"""Walking up a class's bases, in time that does not grow with the depth of a long chain."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from typing import Any, TypeVar

from xrefd.cpp.binding.entities import Entity, Substitution, Type

_Found = TypeVar("_Found")
_MOST_INSTANCES = 200  # of one template: ends a class that derives from ever new ones of itself
_STEPS_BETWEEN_MEMOS = 8  # a memo at each step would take memory for each name and each class
_LONGEST_KEPT = 64


class Instance:
    """A class with its template arguments in place."""

    __slots__ = ("ancestors", "bases", "definition", "found", "parents", "substitution", "type")

    def __init__(self, type_: Type, definition: Entity, substitution: Substitution) -> None:
        self.type, self.definition, self.substitution = type_, definition, substitution
        self.bases: list[Type | None] | None = None
        self.parents: list[Instance] | None = None  # the bases that are known classes
        self.ancestors: list[Instance] | None = None
        self.found: dict[Hashable, Any] = {}  # what `first_above` has found, by its key


class Walk:
    """One walk from a class through its bases, depth first, meeting each once."""

    def __init__(self, start: Instance, parents_of: Callable[[Instance], list[Instance]]) -> None:
        self.is_cut = False
        self._start, self._parents_of = start, parents_of
        self._seen = {start}
        self._instances: Counter[Entity] | None = None

    def _admits(self, above: Instance) -> bool:
        if above in self._seen:
            return False
        if len(self._seen) >= _MOST_INSTANCES:
            self._instances = self._instances or Counter(each.definition for each in self._seen)
            self._instances[above.definition] += 1
            if self._instances[above.definition] > _MOST_INSTANCES:
                self.is_cut = True
                return False
        self._seen.add(above)
        return True

    def __iter__(self) -> Iterator[Instance]:
        pending = [self._start]
        while pending:
            current = pending.pop()
            yield current
            pending += filter(self._admits, reversed(self._parents_of(current)))

    def first(
        self, key: Hashable, probe: Callable[[Instance], _Found | None]
    ) -> tuple[_Found | None, list[Instance]]:
        """The first thing that the probe finds, and some classes for which that is the answer:
        those on the way to it, or else any that were met."""
        found: _Found | None = None
        pending, way, met = [(self._start, 0)], list[Instance](), []
        while pending and found is None:
            current, depth = pending.pop()
            way[depth:] = [current]
            met.append(current)
            if key in current.found:
                found = current.found[key]
            elif (found := probe(current)) is None:
                above = filter(self._admits, reversed(self._parents_of(current)))
                pending += [(parent, depth + 1) for parent in above]
        return found, (met if found is None else way)[::_STEPS_BETWEEN_MEMOS]


def is_worth_keeping(ancestors: list[Instance]) -> bool:
    return len(ancestors) <= _LONGEST_KEPT
