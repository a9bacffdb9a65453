"""Which files of a stored table still hold for the tree as it is now, buffers included."""

import os
import time
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from xrefd.cpp.binding.reads import Read
from xrefd.model.sources import DIALECT_SUFFIXES, suffix_of
from xrefd.semantics.edits import Edit
from xrefd.semantics.linking.recording import answer_to, local, stored
from xrefd.semantics.linking.shards import Shard
from xrefd.store.compression import decompress
from xrefd.store.database import Missing
from xrefd.store.keys import binder_version, digest
from xrefd.store.tables import (
    Outside,
    TableRecord,
    load_snapshot,
    split_digests,
    text_key,
)
from xrefd.workspace.order import is_standalone_test
from xrefd.workspace.reading import has_stamp
from xrefd.workspace.workspace import Workspace

_SECONDS_BETWEEN_LOOKS_OUTSIDE = 2.0  # nothing tells of a change there


class Change(NamedTuple):
    """None stands for a file that the tree does not hold."""

    path: str
    old: bytes | None
    new: bytes | None


def setting_of(workspace: Workspace) -> bytes:
    """Names all that binding depends on, but for files and where they are found."""
    root, profile = workspace.root, workspace.profile
    own_file = profile.file and replace(profile.file, path="")
    said = repr((workspace.selection, workspace.settings, replace(profile, file=own_file)))
    said += f"{list(workspace.named_libraries or ())}{workspace.summary_of_folders()}"
    return digest(binder_version(), workspace.reader, said.replace(repr(root)[1:-1], "\0").encode())


def linkable(workspace: Workspace) -> list[str]:
    """All but the test programs that indexing does not parse."""
    can_wait = is_standalone_test(workspace.root, workspace.view().index)
    return [p for p in workspace.paths() if suffix_of(p) in DIALECT_SUFFIXES or not can_wait(p)]


def snapshot_of(workspace: Workspace) -> dict[str, bytes]:
    return {stored(path, workspace.root): workspace.content(path) for path in workspace.paths()}


class Freshness:
    """For one snapshot. What it finds of a change and a shard is kept while the change stands."""

    def __init__(self, workspace: Workspace, table: TableRecord) -> None:
        """Raises `Missing`."""
        if (snapshot := load_snapshot(workspace.store, table.snapshot)) is None:
            raise Missing
        self._workspace, root = workspace, workspace.root
        self.contents = dict(zip([local(p, root) for p in snapshot[0]], snapshot[1], strict=True))
        self._index: object = None
        self._unlike_index: set[str] = set()
        self._stale: dict[Change, dict[bytes, set[int]]] = {}  # by the shard's id
        self._layout, self._answers = -1, dict[str, bytes]()
        self._looked_at, self._is_same = 0.0, dict[tuple[bytes, bytes], bool]()

    def changes(self) -> list[Change]:
        workspace, view = self._workspace, self._workspace.view()
        if self._index is not view.index:
            indexed: dict[str, bytes] = {}
            for segment in view.index.segments:
                indexed.update(zip(segment.paths, split_digests(segment.digests), strict=True))
            unlike = () if indexed == self.contents else indexed.items() ^ self.contents.items()
            self._index, self._unlike_index = view.index, {path for path, _ in unlike} - {""}
        suspects = sorted({*self._unlike_index, *view.masked, *view.loose})
        now = (workspace.content(path) if path in view else None for path in suspects)
        every = map(Change, suspects, map(self.contents.get, suspects), now)
        changes = [change for change in every if change.old != change.new]
        self._stale = {change: self._stale[change] for change in changes if change in self._stale}
        return changes

    def unjudged(self, changes: Iterable[Change]) -> int:
        """Each may take two parses."""
        return sum(change not in self._stale for change in changes)

    def changed_outside(self, outside: Outside) -> list[str] | None:
        """The files that have changed there. None if a header would now be found elsewhere."""
        workspace, now = self._workspace, time.monotonic()
        if self._layout != workspace.layout_generation:
            self._layout, self._answers, self._looked_at = workspace.layout_generation, {}, 0.0
        if not self._looked_at or now - self._looked_at > _SECONDS_BETWEEN_LOOKS_OUTSIDE:
            self._looked_at, self._is_same = now, {}
        for question in outside.answers.keys() - self._answers.keys():
            self._answers[question] = answer_to(question, workspace)
        if not outside.answers.items() <= self._answers.items():
            return None
        changed, open_paths = [], workspace.open_paths()
        for name, (stamp, content) in outside.files.items():
            if (is_same := self._is_same.get((name, content))) is not True:
                path = local(os.fsdecode(name), workspace.root)
                if is_same is None:
                    is_same = path not in open_paths and has_stamp(path, stamp)
                    is_same = is_same or workspace.content_now(path) == content
                    self._is_same[name, content] = is_same
                changed += [path] * (not is_same)
        return changed

    def fresh(
        self, shards: Iterable[Shard], changes: Sequence[Change], outside: Iterable[str]
    ) -> dict[Shard, set[int]]:
        """The numbers of each shard's files that still hold."""
        gone = {"", *(change.path for change in changes)}
        fresh = {s: {n for n, path in enumerate(s.paths) if path not in gone} for s in shards}
        seen_outside = frozenset(Read.SEEN + path for path in outside)
        for shard, numbers in fresh.items() if seen_outside else ():
            try:
                numbers -= {*range(shard.other_reads.first(seen_outside), len(shard.paths))}
            except Missing:
                numbers.clear()
        for change in changes:
            known, edit = self._stale.get(change, {}), None
            for shard, numbers in fresh.items():
                if numbers and (id_ := shard.record.pieces.id) not in known:
                    self._workspace.check_cancelled()
                    edit = edit or self._edit(change)
                    known[id_] = _stale_after(edit, shard)
                if numbers:
                    numbers -= known[shard.record.pieces.id]
            self._stale[change] = known
        return fresh

    def _edit(self, change: Change) -> Edit:
        path, old, new = change
        packed = self._workspace.store.get(text_key(old)) if old else None
        text = b"" if old is None else None if packed is None else decompress(packed)
        return Edit(self._workspace, path, text, was_listed=None if old and new else bool(old))


def _stale_after(edit: Edit, shard: Shard) -> set[int]:
    size, names = len(shard.paths), cache(shard.names_read)
    try:
        others = shard.other_reads.first
        first = max(edit.first_changed(others, lambda reads: names().first(reads)), 0)
        stale = {*range(first, size)}
        if (seen := edit.seen_from(others)) < min(first, size) and edit.names:
            stale.update(number for number in names().own_readers(edit.names) if number >= seen)
    except Missing:
        return {*range(size)}
    return stale
