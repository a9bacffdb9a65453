"""Which headers of the libraries may declare a name. No index speaks for them, and a file sees
hundreds, so each is cut down to its words once."""

import re

from xrefd.cpp.binding.includes import IncludeGraph
from xrefd.cpp.binding.text_filter import may_export, words_needed
from xrefd.model.facts import Key
from xrefd.model.sources import Sources
from xrefd.text import words_of

_DEFINED = re.compile(rb"define(?:\s++([\w$\x80-\xff]++)|\s*+[/\\])")
_MOST_KEPT = 100_000


class LibraryHeaders:
    """Sets of headers are the graph's bits. It outlives edits, as it holds no file of the tree."""

    def __init__(self, sources: Sources, graph: IncludeGraph) -> None:
        self._sources, self._graph = sources, graph
        self._placed = self._all = 0
        self._is_indexed = False
        self._words: dict[str, bytes] = {}  # by path, each between spaces
        self._defining: dict[bytes, int] = {}  # b"" stands for a name that is hard to tell
        # Both give the headers that were looked at, and those of them that passed.
        self._holding: dict[str, tuple[int, int]] = {}
        self._exporting: dict[str, tuple[int, int]] = {}

    def among(self, headers: int) -> int:
        if unplaced := headers & ~self._placed:
            for path in filter(self._sources.in_library, self._graph.headers_in(unplaced)):
                self._take(path)
            self._placed |= unplaced
        return headers & self._all

    def exporting(self, key: str, headers: int) -> int:
        """Of what `among` gave. It may hold too many, but never too few."""
        seen, found = self._exporting.get(key, (0, 0))
        if suspects := headers & ~seen:
            if key.startswith(Key.MACRO):
                suspects &= self._defining.get(key[1:].encode(), 0) | self._defining.get(b"", 0)
            for word in words_needed(key):
                suspects = self.holding(word, suspects)
            for path in self._graph.headers_in(suspects):
                if self._may_export(path, key):
                    found |= self._graph.bit(path)
            _keep(self._exporting, key, (seen | headers, found))
        return found & headers

    def _may_export(self, path: str, key: str) -> bool:
        """Indexing stores the libraries' facts, which are then quicker to ask than the text."""
        sources = self._sources
        self._is_indexed = self._is_indexed or sources.exporters("") is not None
        if self._is_indexed:
            return key in sources.facts(path).exports
        return may_export(sources.text(path), key)

    def holding(self, word: str, headers: int) -> int:
        """Of what `among` gave."""
        seen, found = self._holding.get(word, (0, 0))
        if unseen := headers & ~seen:
            needle, words = b" %b " % word.encode(), self._words
            for path in self._graph.headers_in(unseen):
                if needle in words[path]:
                    found |= self._graph.bit(path)
            _keep(self._holding, word, (seen | headers, found))
        return found & headers

    def _take(self, path: str) -> None:
        text, bit = self._sources.text(path), self._graph.bit(path)
        self._all |= bit
        self._words[path] = b" %b " % b" ".join(words_of(text))
        for name in set(_DEFINED.findall(text)):
            self._defining[name] = self._defining.get(name, 0) | bit


def _keep(memo: dict[str, tuple[int, int]], key: str, value: tuple[int, int]) -> None:
    if len(memo) >= _MOST_KEPT:
        memo.clear()
    memo[key] = value
