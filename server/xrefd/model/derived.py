"""Results that are kept by the content that they were made from, and so cannot go stale."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import msgspec

from xrefd.model.lru import SizedCache
from xrefd.model.sources import Sources

_Value = TypeVar("_Value")


def digest(data: bytes) -> str:
    return hashlib.sha1(data, usedforsecurity=False).hexdigest()


def by_content(scan: Callable[[bytes], _Value]) -> Callable[[bytes], _Value]:
    """Remember a scan's small result without holding on to the text."""
    recent: SizedCache[_Value] = SizedCache(4096)

    def remembered(text: bytes) -> _Value:
        # Python's own hash is keyed, has 64 bits, and is computed once for each bytes object.
        key = f"{hash(text)}:{len(text)}"
        found = recent.get(key)
        return recent.put(key, scan(text), 1) if found is None else found

    return remembered


digest_of = by_content(digest)


def load(sources: Sources, key: str, kind: type[_Value]) -> _Value | None:
    """A garbled value is a missing one."""
    stored = sources.derived(key)
    try:
        return None if stored is None else msgspec.msgpack.decode(stored, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None


def save(sources: Sources, key: str, value: object) -> None:
    with suppress(UnicodeEncodeError):  # a path that is not UTF-8 cannot be stored
        sources.keep_derived(key, msgspec.msgpack.encode(value))
