"""What outlives an edit. Every key is a hash of content, so nothing here can go stale."""

import hashlib
import os
from collections import OrderedDict
from collections.abc import Callable
from functools import cache
from threading import Lock
from typing import Generic, TypeVar

import msgspec

from xrefd import __version__
from xrefd.model.sources import Sources
from xrefd.syntax.tablegen import parser
from xrefd.syntax.tablegen.tree import Document

_Value = TypeVar("_Value")

_WORTH_STORING = 16 << 10  # a smaller file is parsed in about the time that a write takes


class Recent(Generic[_Value]):
    """Keeps the most recently used values, up to a total weight."""

    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._entries: OrderedDict[str, tuple[_Value, int]] = OrderedDict()
        self._lock = Lock()

    def get(self, key: str) -> _Value | None:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def keep(self, key: str, value: _Value, weight: int) -> _Value:
        with self._lock:
            if key not in self._entries:
                self._entries[key] = value, weight
                self._room -= weight
            while self._room < 0 and len(self._entries) > 1:
                self._room += self._entries.popitem(last=False)[1][1]
        return value


def digest(data: bytes) -> str:
    return hashlib.sha1(data, usedforsecurity=False).hexdigest()


def by_content(scan: Callable[[bytes], _Value]) -> Callable[[bytes], _Value]:
    """Remember a scan's small result without holding on to the text."""
    recent: Recent[_Value] = Recent(4096)

    def remembered(text: bytes) -> _Value:
        # Python's own hash is keyed, has 64 bits, and is computed once for each bytes object.
        key = f"{hash(text)}:{len(text)}"
        found = recent.get(key)
        return recent.keep(key, scan(text), 1) if found is None else found

    return remembered


digest_of = by_content(digest)


@cache
def code_version(*modules: str) -> str:
    """Changes with the parser and the modules' packages, in a checkout as well as in a release."""
    parts = [__version__.encode(), parser.grammar_version().encode()]
    for folder in map(os.path.dirname, (parser.__file__, *modules)):
        for name in sorted(os.listdir(folder)):
            if name.endswith(".py"):
                with open(os.path.join(folder, name), "rb") as file:
                    parts.append(file.read())
    return digest(b"\0".join(parts))


def load(sources: Sources, key: str, kind: type[_Value]) -> _Value | None:
    """A garbled value is a missing one."""
    stored = sources.derived(key)
    try:
        return None if stored is None else msgspec.msgpack.decode(stored, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None


_documents: Recent[Document] = Recent(3 << 19)  # bytes of source; each takes 15 as a tree


def document_of(sources: Sources, text: bytes) -> Document:
    content = digest_of(text)
    if document := _documents.get(content):
        return document
    sources.check_cancelled()
    if len(text) < _WORTH_STORING:
        return _documents.keep(content, parser.parse(text), len(text) + 1024)
    key = f"tablegen-document:{code_version()}:{content}"
    if not (document := load(sources, key, Document)):
        document = parser.parse(text)
        sources.keep_derived(key, msgspec.msgpack.encode(document))
    return _documents.keep(content, document, len(text))
