"""Bringing a tree's reference table up to date with its files on disk."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial

from xrefd.model.sources import DIALECT_SUFFIXES, is_header, is_test, suffix_of
from xrefd.semantics.linking.freshness import Freshness, linkable, setting_of, snapshot_of
from xrefd.semantics.linking.recording import local, stored
from xrefd.semantics.linking.shards import Shard, ShardWriter
from xrefd.semantics.linking.whole_files import Bound, Job, bind_runs
from xrefd.store import tables
from xrefd.store.compression import compress
from xrefd.store.database import Missing
from xrefd.store.eviction import evict
from xrefd.store.keys import reader_version, tree_key
from xrefd.store.location import cache_limit
from xrefd.store.records import join_paths, split_paths
from xrefd.store.tables import Outside, ShardRecord, TableRecord
from xrefd.workspace.pool import Death, Pool, worker_count
from xrefd.workspace.workspace import Workspace

# A shard starts with no memos, which costs about a second. But each of its files depends on all
# that was looked up for headers before it, and an interrupted run loses the shards under way.
BYTES_A_SHARD = 4 << 20
_FEWEST_BYTES_A_SHARD = 400 << 10
_MOST_FILES_A_SHARD = 400
_FEW_FILES, _MOST_SMALL_SHARDS = 8, 100
_LEAST_SHARE_FRESH = 0.05
_MEGABYTES_A_WORKER = 340  # its heap never shrinks, and a new one takes a second to warm up
_BYTES_A_WRITE = 8 << 20
_CHANGES_OF_A_NEW_VERSION = 20  # with more, the old table is another branch, and worth keeping


class Outdated(Exception):
    """The files are no longer those that the index, or this run, began with."""


class Linker:
    """Two at once may repeat each other's work, but whatever either stores is true."""

    def __init__(
        self, workspace: Workspace, on_progress: Callable[[int, int], object], workers: int = 0
    ) -> None:
        """The workspace must have no buffers. Progress is in files, linked and in all."""
        self._workspace, self._store, self._on_progress = workspace, workspace.store, on_progress
        self._workers = workers or worker_count()
        self._tree = tree_key(repr(workspace.selection))

    def run(self, only: Collection[str] | None = None) -> int:
        """Returns how many files it bound, of all or of `only` those. Raises `Outdated`,
        `Cancelled` or `NoWorker`."""
        workspace = self._workspace
        try:
            paths = linkable(workspace)
        except Missing:
            raise Outdated from None
        if not workspace.is_done():
            raise Outdated
        self._wanted, self._generation = set(paths), workspace.generation
        self._start_table()
        self._wanted &= self._wanted if only is None else set(only)
        before = len(self._missing())
        self._report()
        if before:
            self._bind(list(_runs(sorted(self._missing()), workspace.root, self._workers)))
            evict(self._store, cache_limit(), self._tree)
        return before - len(self._missing())

    def _start_table(self) -> None:
        """With all of earlier tables that holds: this tree's last, then other branches' and
        worktrees'."""
        workspace, store = self._workspace, self._store
        contents, setting = snapshot_of(workspace), setting_of(workspace)
        key, snapshot = tables.encode_snapshot(contents)
        self._table = TableRecord(setting, key, [], Outside(), len(self._wanted))
        self._linked: set[str] = set()
        latest = tables.latest_table(store, self._tree)
        keys = [self._table.key, *filter(None, [latest]), *tables.recent_tables(store, setting)]
        earlier = {t.key: t for t in filter(None, map(partial(tables.load_table, store), keys))}
        replaced = None
        for table in earlier.values():
            with suppress(Missing):
                if table.setting == setting and self._missing():
                    is_like = self._adopt(table) <= _CHANGES_OF_A_NEW_VERSION
                    if is_like and latest and latest.startswith(table.key):
                        replaced = table.key
        if self._table.key not in earlier:
            self._keep_texts(contents)
        self._save({key: snapshot})
        tables.remember_table(store, self._table, replaced)

    def _adopt(self, table: TableRecord) -> int:
        """Returns how many files differ."""
        workspace, missing = self._workspace, self._missing()
        freshness = Freshness(workspace, table)
        changes = freshness.changes()
        gains = missing.difference(change.path for change in changes)
        shards = [Shard(self._store, record, workspace.root) for record in table.shards]
        shards = [shard for shard in shards if not gains.isdisjoint(shard.paths)]
        is_worth_it = sum(path in gains for s in shards for path in s.paths) >= len(changes)
        outside = freshness.changed_outside(table.outside) if shards and is_worth_it else None
        if outside is None:
            return len(changes)
        for shard, numbers in _worth_keeping(freshness.fresh(shards, changes, outside)):
            paths = [p if n in numbers and p in gains else "" for n, p in enumerate(shard.paths)]
            if any(paths) and shard.is_whole():
                names = join_paths(stored(path, workspace.root) for path in paths)
                self._take(ShardRecord(shard.record.pieces, names, shard.record.unbound))
        for path in outside:
            del table.outside.files[os.fsencode(stored(path, workspace.root))]
        self._table.outside.take(table.outside)
        return len(changes)

    def _keep_texts(self, contents: dict[str, bytes]) -> None:
        workspace, unsaved, size = self._workspace, dict[bytes, bytes](), 0
        for name, content in contents.items():
            workspace.check_cancelled()
            if self._store.get(key := tables.text_key(content)) is None:
                unsaved[key] = compress(workspace.text(local(name, workspace.root)), tightly=True)
                size += len(unsaved[key])
                self._check_current()
            if size > _BYTES_A_WRITE:
                self._store.put(unsaved)
                unsaved, size = {}, 0
        self._store.put(unsaved)

    def _bind(self, runs: list[list[str]]) -> None:
        """A run that ends its worker is halved, until the file to blame is left to searches."""
        job = Job(self._workspace.recipe, self._table.setting, self._table.snapshot)
        pool = Pool(reader_version(), self._workers, _MEGABYTES_A_WORKER)
        poll = self._workspace.check_cancelled
        try:
            while runs:
                pending = ([run] for run in runs if not self._linked.issuperset(run))
                runs = []
                with closing(pool.map(partial(bind_runs, job), pending, poll)) as results:
                    for run, result in results:
                        if result is None:
                            raise Outdated
                        if not isinstance(result, Death):
                            self._add(result)
                        elif half := len(run) // 2:
                            runs += [run[:half], run[half:]]
                        else:
                            self._add(_left_to_searches(run[0], self._workspace))
        finally:
            pool.end_idle()

    def _add(self, bound: Bound) -> None:
        theirs = tables.load_table(self._store, self._table.key)
        if not all(_agree(self._table.outside, o.outside) for o in (bound, theirs) if o):
            raise Outdated
        known = {shard.pieces.id for shard in self._table.shards}
        for shard in theirs.shards if theirs else ():
            if shard.pieces.id not in known and theirs:
                self._take(shard)
                self._table.outside.take(theirs.outside)
        self._take(bound.record)
        self._table.outside.take(bound.outside)
        self._save(bound.entries)
        self._report()

    def _take(self, shard: ShardRecord) -> None:
        self._table.shards.append(shard)
        self._linked.update(local(name, self._workspace.root) for name in split_paths(shard.paths))

    def _save(self, entries: dict[bytes, bytes]) -> None:
        self._check_current()
        self._store.put(entries | tables.table_entries(self._table, self._tree))

    def _check_current(self) -> None:
        """A table in this process's memory would be of use to nobody."""
        if self._workspace.generation != self._generation or self._store.trouble:
            raise Outdated

    def _missing(self) -> set[str]:
        return self._wanted - self._linked

    def _report(self) -> None:
        self._on_progress(len(self._wanted & self._linked), len(self._wanted))


def _worth_keeping(fresh: dict[Shard, set[int]]) -> Iterator[tuple[Shard, set[int]]]:
    """Each save adds a small shard, and leaves a hole in an old one. Neither may add up."""
    are_many = sum(0 < len(each) <= _FEW_FILES for each in fresh.values()) > _MOST_SMALL_SHARDS
    for shard, numbers in fresh.items():
        is_hollow = len(numbers) < _LEAST_SHARE_FRESH * len(shard.paths)
        if not is_hollow and not (are_many and len(numbers) <= _FEW_FILES):
            yield shard, numbers


def _agree(one: Outside, other: Outside) -> bool:
    """They do not if a library changed while the tree was linked."""
    answers, files = one.answers.keys() & other.answers, one.files.keys() & other.files
    return all(one.answers[question] == other.answers[question] for question in answers) and all(
        one.files[name][1] == other.files[name][1] for name in files
    )


def _left_to_searches(path: str, workspace: Workspace) -> Bound:
    writer = ShardWriter(workspace.root, {})
    writer.add(b"", (), (), ())
    pieces, entries = writer.pieces()
    return Bound(
        ShardRecord(pieces, join_paths([stored(path, workspace.root)]), [0]), entries, Outside()
    )


def _runs(paths: Sequence[str], root: str, workers: int) -> Iterator[list[str]]:
    """Neighbours need the same headers. The dialects' files come after C++'s, and tests last."""
    sizes = dict(zip(paths, map(_size_of, paths), strict=True))
    share = sum(sizes.values()) // (2 * workers) if workers > 1 else BYTES_A_SHARD
    most, run, size = min(max(share, _FEWEST_BYTES_A_SHARD), BYTES_A_SHARD), list[str](), 0
    for path in sorted(paths, key=lambda p: (is_test(p, root), suffix_of(p) in DIALECT_SUFFIXES)):
        run.append(path)
        size += sizes[path]
        if size >= most or len(run) == _MOST_FILES_A_SHARD:
            yield _sources_first(run)
            run, size = [], 0
    if run:
        yield _sources_first(run)


def _sources_first(run: Iterable[str]) -> list[str]:
    """All that a header looks up goes into the log, which every later file depends on."""
    return sorted(run, key=is_header)


def _size_of(path: str) -> int:
    try:
        return os.stat(path).st_size
    except OSError:
        return 0
