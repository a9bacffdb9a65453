"""The analysis of a workspace as it is now, and what of it outlives each change."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any

from xrefd.cpp.binding.binder import Binder
from xrefd.cpp.binding.db import Db, Layout
from xrefd.cpp.binding.entities import Entity
from xrefd.cpp.binding.includers import Includers
from xrefd.model.dialects import Dialect
from xrefd.model.sources import DIALECT_SUFFIXES, suffix_of
from xrefd.model.symbols import LOCAL_KINDS, Symbol
from xrefd.semantics.edits import Edit
from xrefd.semantics.kept_meanings import KeptMeanings
from xrefd.workspace.workspace import Workspace

if TYPE_CHECKING:
    from xrefd.semantics.linking.table import LinkedFiles, ReferenceTable

FILES_WORTH_THE_TABLE = 12  # fewer are bound in the time that opening it takes
_MOST_EDITS_COMPARED = 30  # more come from a checkout, and comparing costs as much as binding


def _is_built(entity: Entity) -> bool:
    return entity.file.built is not None and entity.kind not in LOCAL_KINDS


class Analysis:
    """Any change makes a new `Db`, so none of its memos can be stale. A change to the layout drops
    all else too. An edit drops only the kept meanings that read something which it changed."""

    def __init__(self, workspace: Workspace, *, uses_table: bool = True) -> None:
        self.workspace, self._uses_table = workspace, uses_table
        self._generation = self._layout_generation = -1
        self._db: Db | None = None
        self._outdated: list[Db] = []  # a running query may still be using one
        self._kept = KeptMeanings()
        self._until_changed: dict[object, Any] = {}
        self._table: ReferenceTable | None = None
        self.link_files: Callable[[Collection[str]], object] | None = None
        self._edits: dict[str, bytes | None] = {}  # not yet held against what is kept

    @property
    def db(self) -> Db:
        self._catch_up()
        if self._db is None:
            self._db = Binder(self._layout)
        return self._db

    @property
    def includers(self) -> Includers:
        self._catch_up()
        return self._includers

    @property
    def until_changed(self) -> dict[object, Any]:
        """For small results that hold no entity, and so outlive a trimmed `Db`."""
        self._catch_up()
        return self._until_changed

    @property
    def kept(self) -> KeptMeanings:
        self._catch_up()
        while self._edits:
            path = next(iter(self._edits))
            edit = Edit(self.workspace, path, self._edits[path])
            if not edit.is_undone:
                self._kept.drop_changed_by(edit)
            self._edits.pop(path, None)
            self._catch_up()  # reading it may have shown a further change
        return self._kept

    def linked(self, files: int) -> "LinkedFiles | None":
        """For a search of so many files, if the reference table is of use to it."""
        if self._table is None and self._uses_table and files >= FILES_WORTH_THE_TABLE:
            from xrefd.semantics.linking.table import ReferenceTable

            self._table = ReferenceTable(self.workspace)
        return self._table.linked(files) if self._table else None

    def trim(self) -> None:
        """Let go of what has been loaded, if it is too much. Hold no entity across this."""
        if self._db is not None:
            self._db.trim(has_stored_facts=self.workspace.has_stored_facts)
        while self._outdated:
            self._outdated.pop().reset()

    def dialect_for(self, path: str) -> Dialect | None:
        if suffix_of(path) not in DIALECT_SUFFIXES:
            return None
        return next((dialect for dialect in self.db.dialects if dialect.handles(path)), None)

    def dialect_of(self, symbol: Symbol) -> Dialect | None:
        entity = self.db.memos.entities.get(symbol.id)
        if entity is not None and entity.generated is None and not _is_built(entity):
            return None
        return next((dialect for dialect in self.db.dialects if dialect.owns(symbol)), None)

    def _catch_up(self) -> None:
        workspace = self.workspace
        if workspace.generation == self._generation:
            return
        self._generation = workspace.generation
        self._outdated += filter(None, [self._db])
        self._db, self._until_changed = None, {}
        self._edits = workspace.take_edits() | self._edits  # the earlier text wins
        is_rearranged = workspace.layout_generation != self._layout_generation
        if is_rearranged:
            self._layout_generation = workspace.layout_generation
            self._layout = Layout(workspace, workspace.profile)
            self._includers = Includers(workspace, self._layout.graph)
        if is_rearranged or not self._kept or len(self._edits) > _MOST_EDITS_COMPARED:
            self._kept.clear()
            self._edits.clear()
