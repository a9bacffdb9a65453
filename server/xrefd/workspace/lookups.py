"""Which files hold a word, include a header or export a name, in one state of a tree."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from xrefd.model.lru import SizedCache
from xrefd.model.sources import Sources
from xrefd.store.tree_index import includer_key

if TYPE_CHECKING:
    from xrefd.workspace.view import TreeView

# With more changed files than these, a query is better off without that part of the index.
_MOST_FILES_TO_SCAN = 5000
_MOST_FILES_TO_PARSE = 100
_PATHS_KEPT = 200_000


class Lookups:
    """Joins the index's answers with those of the loose files. Dropped at any change."""

    def __init__(
        self, view: "TreeView", sources: Sources, reader: bytes, exports: dict[str, Collection[str]]
    ) -> None:
        """`exports` outlives this object: it holds the keys of loose files already parsed."""
        self._view, self._sources, self._reader, self._exports = view, sources, reader, exports
        self._lists: SizedCache[Sequence[str]] = SizedCache(_PATHS_KEPT)

    def files_with_word(self, word: str, headers_only: bool) -> Sequence[str]:
        key = ("h" if headers_only else "w") + word
        found = self._lists.get(key)
        if found is None:
            found = self._view.files_with_word(word, headers_only)
            self._lists.put(key, found, len(found) + 10)
        return found

    def includers(self, base_name: str) -> Sequence[str] | None:
        found = self._lists.get("/" + base_name)
        if found is None and self._loose_includers is not None:
            indexed = self._view.index.includers(base_name) - self._view.masked
            found = sorted(indexed.union(self._loose_includers.get(includer_key(base_name), ())))
            self._lists.put("/" + base_name, found, len(found) + 10)
        return found

    def exporters(self, key: str) -> Collection[str] | None:
        """Binding remembers these."""
        if self._loose_exports is None:
            return None
        paths = self._view.index.exporters(key, self._reader) - self._view.masked
        if self._loose_exports:
            paths.update(path for path, keys in self._loose_exports if key in keys)
        return sorted(paths)

    @cached_property
    def _loose_includers(self) -> dict[bytes, list[str]] | None:
        if not self._view.has_index() or len(self._view.loose) > _MOST_FILES_TO_SCAN:
            return None
        includers = defaultdict(list)
        for path in self._view.loose:
            self._sources.check_cancelled()
            for include in self._sources.includes(path):
                includers[includer_key(include.spelling)].append(path)
        return includers

    @cached_property
    def _loose_exports(self) -> list[tuple[str, Collection[str]]] | None:
        unread = self._view.unread(self._reader)
        if unread is None or len(unread) > _MOST_FILES_TO_PARSE:
            return None
        return [(path, self._exports_of(path)) for path in unread]

    def _exports_of(self, path: str) -> Collection[str]:
        if path not in self._exports:
            self._sources.check_cancelled()
            self._exports[path] = frozenset(self._sources.facts(path).exports)
        return self._exports[path]
