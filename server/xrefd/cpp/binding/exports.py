"""Which files declare a name: from the index, or else from a look at their text."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from xrefd.cpp.binding.entities import Entity, File
from xrefd.cpp.binding.glance import may_export, word_of_key
from xrefd.cpp.binding.includes import View
from xrefd.model.facts import Key
from xrefd.model.paths import shared_depth
from xrefd.model.sources import CPP_SUFFIXES, is_header, is_test, is_test_program, suffix_of
from xrefd.model.symbols import Kind

if TYPE_CHECKING:
    from xrefd.cpp.binding.binder import Binder


class _Holders:
    """The files known to export one key."""

    __slots__ = ("checked", "headers", "indexed", "namespace", "sources")

    def __init__(self) -> None:
        self.indexed = False
        self.headers = 0
        self.sources: frozenset[str] = frozenset()
        self.checked = 0  # the headers whose text has been looked at, for want of an index
        self.namespace = 0  # headers in which the key is known to be a namespace


class Exports:
    def __init__(self, binder: "Binder") -> None:
        self._binder, self._sources, self._graph = binder, binder.sources, binder.graph
        self._holders: dict[str, _Holders] = {}
        self._in_headers: dict[tuple[str, int], list[Entity]] = {}
        self._mentions: dict[tuple[str, bool, str | None], list[str]] = {}
        self._with_word: dict[str, tuple[int, int]] = {}
        self._unindexed: dict[frozenset[str], frozenset[str]] = {}
        self._placed = self._foreign = 0

    def _holders_of(self, key: str) -> _Holders:
        holders = self._holders.get(key)
        if holders is None:
            holders = _Holders()
            paths = self._sources.exporters(key)
            if paths is not None:
                holders.indexed = True
                holders.sources = frozenset(path for path in paths if not is_header(path))
                for path in paths:
                    if path not in holders.sources:
                        holders.headers |= self._graph.bit(path)
            self._holders[key] = holders
        return holders

    def _headers_in(self, key: str, holders: _Holders, view: View) -> int:
        unindexed = self._foreign_in(view) if holders.indexed else view.headers
        unchecked = unindexed & ~holders.checked
        if unchecked:
            word = word_of_key(key)
            for path in self._graph.headers_in(self._mentioning(word, unchecked, key)):
                if may_export(self._sources.text(path), key):
                    holders.headers |= self._graph.bit(path)
            holders.checked |= unchecked
        return holders.headers & view.headers

    def _foreign_in(self, view: View) -> int:
        """Its headers that are not the tree's."""
        if unplaced := view.headers & ~self._placed:
            self._placed |= unplaced
            for path in self._graph.headers_in(unplaced):
                if not self._sources.holds(path):
                    self._foreign |= self._graph.bit(path)
        return self._foreign and view.headers & self._foreign

    def _mentioning(self, word: str, headers: int, key: str) -> int:
        """One name is looked up under many keys, and the text is searched only for the first."""
        if not word or key[0] in (Key.DIRECTIVES, Key.SITES):
            return headers
        checked, holding = self._with_word.get(word, (0, 0))
        needle = word.encode()
        for path in self._graph.headers_in(headers & ~checked):
            if needle in self._sources.text(path):
                holding |= self._graph.bit(path)
        self._with_word[word] = checked | headers, holding
        return holding & headers

    def _sources_in(self, holders: _Holders, view: View) -> list[str]:
        if not holders.indexed:
            return sorted(view.sources)
        unindexed = self._unindexed.get(view.sources)
        if unindexed is None:
            sources = self._sources
            unindexed = self._unindexed[view.sources] = frozenset(
                path
                for path in view.sources
                if is_test_program(path, sources.root) or not sources.holds(path)
            )
        if not unindexed and view.sources.isdisjoint(holders.sources):
            return []
        return sorted(view.sources & holders.sources | unindexed)

    def paths(self, key: str, view: View) -> list[str]:
        """The files of the view that may export the key."""
        sources, headers = self.holders(key, view)
        return sources + sorted(self._graph.headers_in(headers))

    def holders(self, key: str, view: View) -> tuple[list[str], int]:
        """The same, with the headers as bits."""
        holders = self._holders_of(key)
        return self._sources_in(holders, view), self._headers_in(key, holders, view)

    def declared_in(self, file: File, key: str) -> list[Entity]:
        return [file.entity(index) for index in file.facts.exports.get(key, ())]

    def each(self, key: str, paths: Iterable[str]) -> Iterator[Entity]:
        for path in paths:
            yield from self.declared_in(self._binder.file(path), key)

    def visible(self, key: str, view: View) -> list[Entity]:
        """Those in source files come first. Of a namespace or a forward declaration, which
        hundreds of files may repeat, one is enough."""
        holders = self._holders_of(key)
        found: list[Entity] = []
        if sources := self._sources_in(holders, view):
            found += self.each(key, sources)
            if found and found[0].kind is Kind.NAMESPACE:
                return found[:1]
        known = holders.namespace & view.headers
        headers = 1 << known.bit_length() - 1 if known else self._headers_in(key, holders, view)
        if not headers:
            return found or self.declared_in(self._binder.library, key)
        in_headers = self._in_headers.get((key, headers))
        if in_headers is None:
            in_headers = []
            for entity in self.each(key, sorted(self._graph.headers_in(headers))):
                in_headers.append(entity)
                if entity.kind is Kind.NAMESPACE:
                    holders.namespace |= self._graph.bit(entity.file.path)
                    break
                if key.startswith(Key.FORWARD):
                    break
            self._in_headers[key, headers] = in_headers
        return found + in_headers or self.declared_in(self._binder.library, key)

    def anywhere(self, key: str, near: str, *, headers_only: bool) -> Iterator[Entity]:
        """In the whole tree, nearest first. Only a test sees into the test suites."""
        root = self._sources.root
        in_test = is_test(near, root)
        tests = near[: near.rfind("/") + 1] if in_test else None
        paths = self.holders_anywhere(key, headers_only=headers_only, tests=tests)
        ranked = []
        for path in paths:
            depth = shared_depth(near, path)
            if not is_test(path, root) or (in_test and depth >= near.count("/")):
                ranked.append((-depth, not is_header(path), path.count("/"), path))
        return self.each(key, [path for *_, path in sorted(ranked)])

    def holders_anywhere(
        self, key: str, *, headers_only: bool, tests: str | None = ""
    ) -> list[str]:
        """Test programs are sure to be listed only if their paths start with `tests`."""
        memo = key, headers_only, None if headers_only else tests
        if memo not in self._mentions:
            self._mentions[memo] = self._find_holders(*memo)
        return self._mentions[memo]

    def _find_holders(self, key: str, headers_only: bool, tests: str | None) -> list[str]:
        sources = self._sources
        indexed = sources.exporters(key)
        found = {path for path in indexed or () if not headers_only or is_header(path)}
        if indexed is None or tests is not None:
            word = word_of_key(key)
            for path in self._binder.files_with_word(word, headers_only=headers_only):
                if is_test_program(path, sources.root):
                    is_wanted = tests is not None and path.startswith(tests)
                else:
                    is_wanted = indexed is None
                is_wanted = is_wanted and suffix_of(path) in CPP_SUFFIXES
                if is_wanted and may_export(sources.text(path), key):
                    found.add(path)
        return sorted(found)
