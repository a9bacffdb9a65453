"""A workspace, with the analysis of its present state."""

from xrefd.binding.binder import Binder
from xrefd.binding.generated import Expanded
from xrefd.binding.includes import IncludeGraph
from xrefd.model.dialects import Dialect
from xrefd.model.sources import DIALECT_SUFFIXES, suffix_of
from xrefd.model.symbols import Symbol
from xrefd.workspace.workspace import Workspace

# A binder keeps every file that it touched. Past this many bytes of facts it starts afresh.
_BINDER_BUDGET = 100_000_000


class Project:
    """Not safe for threads: ask one question at a time.

    Any change to the tree drops the binder and its memos whole, so none can be stale. That is
    cheap, since the facts, the include graph and the expansions outlive it.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._binder: Binder | None = None
        self._graph: IncludeGraph | None = None
        self._expansions: dict[tuple[str, int], Expanded] = {}
        self._generation = self._layout = -1
        self._loaded_before = 0

    @property
    def binder(self) -> Binder:
        workspace = self.workspace
        if self._binder is None or workspace.generation != self._generation:
            self._generation = workspace.generation
            if self._graph is None or workspace.layout_generation != self._layout:
                self._layout = workspace.layout_generation
                self._graph, self._expansions = IncludeGraph(workspace, workspace.profile), {}
            self._binder = Binder(workspace, workspace.profile, self._graph, self._expansions)
            self._loaded_before = workspace.facts_bytes_loaded
        return self._binder

    def trim(self) -> None:
        """Let go of what has been loaded, if it is too much. Hold no entity across this."""
        if self.workspace.facts_bytes_loaded - self._loaded_before > _BINDER_BUDGET:
            self._binder = None

    def dialect_for(self, path: str) -> Dialect | None:
        if suffix_of(path) not in DIALECT_SUFFIXES:
            return None
        return next((dialect for dialect in self.binder.dialects if dialect.handles(path)), None)

    def dialect_of(self, symbol: Symbol) -> Dialect | None:
        entity = self.binder.identity.entities.get(symbol.id)
        if entity is not None and entity.generated is None:
            return None
        return next((dialect for dialect in self.binder.dialects if dialect.owns(symbol)), None)
