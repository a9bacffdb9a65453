"""A cache that is bounded by the sizes of its values."""

from operator import itemgetter
from typing import Generic, TypeVar

from cachetools import Cache, LRUCache

_Value = TypeVar("_Value")


class SizedCache(Generic[_Value]):
    """Drops the least recently used. The newest value stays, however large it is."""

    def __init__(self, budget: int) -> None:
        self._entries: LRUCache[str, tuple[_Value, int]] = LRUCache(max(budget, 1), itemgetter(1))

    def get(self, key: str) -> _Value | None:
        entry = self._entries.get(key)
        return None if entry is None else entry[0]

    def put(self, key: str, value: _Value, size: int) -> _Value:
        # cachetools refuses a value that is over the budget, so such a one counts as all of it.
        self._entries[key] = value, min(size, int(self._entries.maxsize))
        return value

    def values(self) -> list[_Value]:
        """It does not count as a use of any."""
        return [Cache.__getitem__(self._entries, key)[0] for key in self._entries]

    def drop(self, key: str) -> None:
        self._entries.pop(key, None)

    def clear(self) -> None:
        self._entries.clear()
