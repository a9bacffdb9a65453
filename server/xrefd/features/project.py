"""A workspace, with the analysis of its present state."""

from xrefd.cpp.binding.binder import Binder
from xrefd.cpp.binding.expansions import Expansions
from xrefd.cpp.binding.includes import IncludeGraph
from xrefd.cpp.binding.reach import Reach
from xrefd.features.remembered import Remembered
from xrefd.model.dialects import Dialect
from xrefd.model.lru import SizedCache
from xrefd.model.sources import DIALECT_SUFFIXES, suffix_of
from xrefd.model.symbols import Symbol
from xrefd.workspace.workspace import Workspace

# A binder keeps every header that it touched. Past this many bytes of facts it starts afresh.
_BINDER_BUDGET = 45_000_000
_BUDGET_WHILE_PARSING = 200_000_000  # with no index, starting afresh is a hundred times dearer
_RELEASED_BUDGET = 100_000_000  # only a search for a common name gets near it
_SOURCES_KEPT = 40  # a search for a common name goes through thousands, each needed once
_MEANINGS_KEPT = 40_000_000  # bytes


class Project:
    """Not safe for threads: ask one question at a time.

    Any change to the tree drops the binder and its memos whole, so none can be stale. That is
    cheap, since the facts, the include graph and the expansions outlive it.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._binder: Binder | None = None
        self._generation = self._layout = -1
        self._meanings: SizedCache[Remembered] = SizedCache(_MEANINGS_KEPT)
        self._outdated: list[Binder] = []  # a running query may still be using one

    def _catch_up(self) -> None:
        workspace = self.workspace
        if workspace.generation != self._generation:
            self._generation = workspace.generation
            self._outdated += filter(None, [self._binder])
            self._binder = None
            self._meanings.clear()
            if workspace.layout_generation != self._layout:
                self._layout = workspace.layout_generation
                self._graph = IncludeGraph(workspace, workspace.profile)
                self._expansions = Expansions()
                self._reach = Reach(workspace, self._graph)
            self._expansions.cuts.clear()

    @property
    def binder(self) -> Binder:
        self._catch_up()
        if self._binder is None:
            self._binder = Binder(
                self.workspace, self.workspace.profile, self._graph, self._expansions
            )
        return self._binder

    @property
    def reach(self) -> Reach:
        self._catch_up()
        return self._reach

    @property
    def meanings(self) -> SizedCache[Remembered]:
        """What searches have bound in the present state of the tree."""
        self._catch_up()
        return self._meanings

    def trim(self) -> None:
        """To be called between files. A server lets other requests through here."""
        self.release()

    def prepare(self, path: str) -> None:
        """Parse the file if that may take long, and `trim` while waiting."""
        self.workspace.prepare(path, self.trim)

    def release(self) -> None:
        """Let go of what has been loaded, if it is too much. Hold no entity across this."""
        if (binder := self._binder) is not None:
            binder.release_sources(_SOURCES_KEPT)
            if binder.weight > self._budget or binder.released.weight > _RELEASED_BUDGET:
                binder.reset()
        while self._outdated:
            self._outdated.pop().reset()

    @property
    def _budget(self) -> int:
        return _BINDER_BUDGET if self.workspace.has_stored_facts else _BUDGET_WHILE_PARSING

    def dialect_for(self, path: str) -> Dialect | None:
        if suffix_of(path) not in DIALECT_SUFFIXES:
            return None
        return next((dialect for dialect in self.binder.dialects if dialect.handles(path)), None)

    def dialect_of(self, symbol: Symbol) -> Dialect | None:
        entity = self.binder.identity.entities.get(symbol.id)
        if entity is not None and entity.generated is None:
            return None
        return next((dialect for dialect in self.binder.dialects if dialect.owns(symbol)), None)
