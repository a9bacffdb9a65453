"""A cache that is bounded by the sizes of its values."""

from collections import OrderedDict
from typing import Generic, TypeVar

_Value = TypeVar("_Value")


class SizedCache(Generic[_Value]):
    """Drops the least recently used. The newest value stays, however large it is."""

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._used = 0
        self._entries: OrderedDict[str, tuple[_Value, int]] = OrderedDict()

    def get(self, key: str) -> _Value | None:
        entry = self._entries.get(key)
        if entry is None:
            return None
        self._entries.move_to_end(key)
        return entry[0]

    def put(self, key: str, value: _Value, size: int) -> _Value:
        self.drop(key)
        while self._entries and self._used + size > self._budget:
            self._used -= self._entries.popitem(last=False)[1][1]
        self._entries[key] = value, size
        self._used += size
        return value

    def drop(self, key: str) -> None:
        if entry := self._entries.pop(key, None):
            self._used -= entry[1]

    def clear(self) -> None:
        self._entries.clear()
        self._used = 0
