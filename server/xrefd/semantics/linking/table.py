"""The reference table as a search sees it. It speaks only for files that are fresh."""

from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from operator import attrgetter

from xrefd.model.meanings import Meaning, Sought
from xrefd.semantics.linking.freshness import Freshness, linkable, setting_of
from xrefd.semantics.linking.shards import Shard, Symbols
from xrefd.store.database import Missing
from xrefd.store.keys import tree_key
from xrefd.store.tables import TableRecord, latest_table, load_table
from xrefd.workspace.workspace import Workspace

FILES_A_CHANGE = 12  # a search binds so many in the time that it takes to judge one changed file

_OFFSET = attrgetter("offset")


class LinkedFiles:
    """Those that the table speaks for, in one state of the tree."""

    def __init__(
        self,
        fresh: Mapping[Shard, Collection[int]],
        linkable: Callable[[], Collection[str]],
        count: int | None,
    ) -> None:
        """`count` is that of the linkable files, if it is known without listing them."""
        self._count = count
        self._shards, self._linkable = [shard for shard in fresh if fresh[shard]], linkable
        self.places = {shard.paths[n]: (shard, n) for shard, some in fresh.items() for n in some}
        self._unbound = {s.paths[n] for s in fresh for n in s.record.unbound if n in fresh[s]}
        self._seeing: dict[tuple[Shard, str], int | None] = {}

    def sees(self, path: str, other: str) -> bool | None:
        """Does it include the other at any depth? None if the table cannot tell."""
        if (place := self.places.get(path)) is None or path in self._unbound:
            return None
        key = place[0], other
        if key not in self._seeing:
            try:
                self._seeing[key] = place[0].seeing(other)
            except Missing:
                self._seeing[key] = None
        bits = self._seeing[key]
        return None if bits is None else bits >> place[1] & 1 > 0

    def shard_of(self, path: str) -> Shard | None:
        place = None if path in self._unbound else self.places.get(path)
        return place[0] if place else None

    @cached_property
    def unlinked(self) -> set[str]:
        """The files that linking would bind, and that the table does not speak for."""
        others = () if len(self.places) == self._count else self._linkable()
        return {path for path in others if path not in self.places} | self._unbound

    def look_up_everywhere(
        self, word: str, sought: Sought, matters: Callable[[Symbols], bool]
    ) -> tuple[dict[str, list[Meaning]], set[str]]:
        """For uses that no word leads to."""
        return self._look_up(word, sought, self._shards, None, self.unlinked, matters)

    def look_up(
        self, word: str, sought: Sought, paths: Collection[str], matters: Callable[[Symbols], bool]
    ) -> tuple[dict[str, list[Meaning]], set[str]]:
        """The meanings that matter, by path; and the paths that are left to bind."""
        places = self.places
        left = {path for path in paths if path not in places or path in self._unbound}
        wanted = set(paths) - left
        shards = {places[path][0] for path in wanted}
        return self._look_up(word, sought, shards, wanted, left, matters)

    def _look_up(
        self,
        word: str,
        sought: Sought,
        shards: Collection[Shard],
        only: Collection[str] | None,
        left: set[str],
        matters: Callable[[Symbols], bool],
    ) -> tuple[dict[str, list[Meaning]], set[str]]:
        places, found = self.places, {}
        wanted = places if only is None else only
        for shard in shards:
            try:
                by_file = shard.meanings(word, sought, matters)
            except Missing:
                left = left | {path for path in wanted if places[path][0] is shard}
                continue
            for number, meanings in by_file.items():
                path = shard.paths[number]
                if path in wanted and places[path] == (shard, number):
                    meanings.sort(key=_OFFSET)
                    found[path] = meanings
        return found, left


class ReferenceTable:
    """It follows the tree, and what any linker stores for it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._latest: bytes | None = None
        self._record: TableRecord | None = None
        self._freshness: Freshness | None = None
        self._shards: list[Shard] = []
        self._setting = -1, b""
        self._linkable: tuple[object, Collection[str]] = None, ()
        self._known: tuple[object, LinkedFiles] | None = None

    def linked(self, files: int) -> LinkedFiles | None:
        """For a search of so many files. None if binding them is quicker, or nothing is linked."""
        workspace = self._workspace
        self._follow_store()
        record, freshness = self._record, self._freshness
        if not record or not freshness or not workspace.view().has_index():
            return None
        if self._setting[0] != workspace.layout_generation:
            self._setting = workspace.layout_generation, setting_of(workspace)
        if record.setting != self._setting[1]:
            return None
        if (outside := freshness.changed_outside(record.outside)) is None:
            return None
        changes = freshness.changes()
        state = self._latest, changes, outside
        if self._known is None or self._known[0] != state:
            if files < FILES_A_CHANGE * freshness.unjudged(changes):
                return None
            fresh = freshness.fresh(self._shards, changes, outside)
            count = None if changes else record.linkable
            self._known = state, LinkedFiles(fresh, self._linkable_now, count)
        return self._known[1]

    def _linkable_now(self) -> Collection[str]:
        """It outlives edits: in a compiler's tree, telling the tests apart takes long."""
        workspace = self._workspace
        state = workspace.view().index, workspace.layout_generation
        if self._linkable[0] != state:
            try:
                self._linkable = state, linkable(workspace)
            except Missing:
                return workspace.paths()
        return self._linkable[1]

    def _follow_store(self) -> None:
        workspace, before = self._workspace, self._record
        store, root = workspace.store, workspace.root
        latest = latest_table(store, tree_key(repr(workspace.selection)))
        if latest == self._latest:
            return
        self._latest, self._known = latest, None
        self._record = record = load_table(store, latest) if latest else None
        self._shards = [Shard(store, shard, root) for shard in record.shards] if record else []
        if not (record and before and record.snapshot == before.snapshot and self._freshness):
            try:
                self._freshness = Freshness(workspace, record) if record else None
            except Missing:
                self._freshness = None
