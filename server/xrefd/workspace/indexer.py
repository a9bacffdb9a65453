"""Bringing a tree's stored index up to date, in two stages."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from enum import Enum
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from xrefd.model.errors import Cancelled
from xrefd.model.sources import C_SUFFIXES, CPP_SUFFIXES, suffix_of
from xrefd.store.database import Missing, Store
from xrefd.store.eviction import evict, note_use
from xrefd.store.keys import DIGEST_BYTES, facts_key, reader_id, reader_version, tree_key
from xrefd.store.location import cache_limit
from xrefd.store.packed_facts import decode_entry, pack_failure
from xrefd.store.postings import PostingsBuilder
from xrefd.store.records import Listing, Segment, TreeRecord, encode_tree, load_tree
from xrefd.store.tree_index import TreeIndex, write_includes
from xrefd.workspace.configuration import Configuration, Selection
from xrefd.workspace.freshness import is_unchanged, restamped
from xrefd.workspace.included import indexed_endings
from xrefd.workspace.jobs import Parsing, Result, extract, scan
from xrefd.workspace.library_facts import included_headers
from xrefd.workspace.listing import list_tree, relist, with_included
from xrefd.workspace.machine import PATIENCE
from xrefd.workspace.order import in_order_of_need, is_standalone_test
from xrefd.workspace.pool import Death, Pool, batches
from xrefd.workspace.workspace import Offer, Workspace

_SCANS_A_JOB = 256
_PARSES_A_JOB = 16
_SCANS_WITHOUT_WORKERS = 500  # they take less time than a worker takes to start
_SECONDS_A_COMMIT = 0.5  # the most work that a kill can lose
_SECONDS_A_REPORT = 0.1


class Stage(Enum):
    LISTING = "listing files"
    WORDS = "indexing words"
    READY = "ready"  # no query has to scan the tree any more
    FACTS = "reading declarations"
    LIBRARIES = "reading libraries"
    DONE = "done"


class Progress(NamedTuple):
    stage: Stage
    done: int = 0  # files
    total: int = 0


class Outcome(NamedTuple):
    files: int
    scanned: int  # files whose words were not yet indexed
    parsed: int  # files whose facts were not yet stored
    trouble: str  # why the index is only in memory, if it is


class Indexer:
    """Reads the disk, never the buffers, so it may run on a thread beside the workspace's own."""

    def __init__(
        self,
        workspace: Workspace,
        on_progress: Callable[[Progress], object] = bool,
        is_cancelled: Callable[[], bool] = bool,
        workers: int = 0,
    ) -> None:
        self._workspace, self._store = workspace, workspace.store
        self._on_progress, self._is_cancelled = on_progress, is_cancelled
        self._workers = workers
        self._version = reader_version()
        self._scanned = self._parsed = 0
        self._reported_at = 0.0
        self._codec = ""

    def run(self, *, quick: bool = False) -> Outcome:
        """With `quick`, end at `Stage.READY`. Raises `Cancelled`, or `UserError` if no worker
        starts. Whatever was stored by then is not done again."""
        self._scanned = self._parsed = 0
        for _ in range(3):  # again, if the store lost entries under us
            losses = self._store.losses()
            pool = Pool(self._version, self._workers)
            try:
                files = self._run(pool, quick)
                if losses == self._store.losses():
                    break
            except Missing:
                files = 0
            finally:
                pool.end_idle()
            self._store.delete([tree_key(repr(self._workspace.selection))])
        self._on_progress(Progress(Stage.DONE, files, files))
        return Outcome(files, self._scanned, self._parsed, self._store.trouble)

    def _run(self, pool: Pool, quick: bool) -> int:
        selection, macros = self._workspace.selection, self._workspace.profile.macros
        self._codec = selection.codec
        key, checked_at = tree_key(repr(selection)), time.monotonic()
        self._poll()
        self._on_progress(Progress(Stage.LISTING))
        saved = load_tree(self._store, key)
        if saved:
            listing = relist(selection, saved.listing, None, self._poll)
            segments = self._still_true(saved.segments, listing)
        else:
            listing, segments = list_tree(selection, self._poll), []

        def publish() -> None:
            nonlocal saved
            tree = TreeRecord(selection.root, listing, list(segments))
            if tree != saved:
                self._store.put({key: encode_tree(tree)})
                saved = tree
            self._workspace.offer(Offer(tree, selection, checked_at))

        segments = _worth_keeping(segments, len(listing.paths))
        indexed: set[str] = set().union(*(segment.paths for segment in segments))
        while True:  # a file that counts because it is included may include more such
            if missed := [path for path in listing.paths if path not in indexed]:
                segments.append(self._scan(pool, missed))
                indexed.update(missed)
            before = listing
            listing = with_included(selection, before, indexed_endings(segments), self._poll)
            if listing.paths == before.paths:
                break
        publish()
        note_use(self._store, key)
        self._on_progress(Progress(Stage.READY, len(listing.paths), len(listing.paths)))
        reader = reader_id(self._version, macros)
        if not quick and any(segment.reader != reader for segment in segments):
            segments = self._read(pool, segments, reader, Parsing(macros, PATIENCE))
            publish()
        if not quick:
            index = TreeIndex(self._store, segments)
            self._read_libraries(pool, selection, listing, index, reader, Parsing(macros, PATIENCE))
        evict(self._store, cache_limit(), key)
        return len(listing.paths)

    def _still_true(self, segments: list[Segment], listing: Listing) -> list[Segment]:
        """The segments without the files that have changed or gone."""
        listed, kept = {"", *listing.paths}, []
        for segment in segments:
            paths, stamps = (
                [path if path in listed else "" for path in segment.paths],
                segment.stamps,
            )
            segment = replace(segment, paths=paths, stamps=list(stamps))
            for number, stamp in restamped(segment, self._codec, self._poll):
                if stamp is None:
                    paths[number] = ""
                else:
                    segment.stamps[number] = stamp
            kept.append(segment)
        return kept

    def _scan(self, pool: Pool, paths: list[str]) -> Segment:
        """The first stage: the words and includes of each file."""
        numbers = {path: number for number, path in enumerate(paths)}
        results: Generator[tuple[str, Result | Death], None, None]
        if len(paths) <= _SCANS_WITHOUT_WORKERS:
            results = (each for each in zip(paths, scan(self._codec, paths), strict=True))
        else:
            results = pool.map(partial(scan, self._codec), batches(paths, _SCANS_A_JOB), self._poll)
        words, found = PostingsBuilder(), [Result()] * len(paths)
        with closing(results):
            for done, (path, result) in enumerate(results):
                self._report(Stage.WORDS, done, len(paths))
                if isinstance(result, Result):
                    words.add(numbers[path], result.keys)
                    result.keys = b""
                    found[numbers[path]] = result
        self._scanned += len(paths)
        return Segment(
            paths=[path if one.content else "" for path, one in zip(paths, found, strict=True)],
            stamps=[result.stamp for result in found],
            digests=b"".join(result.content or bytes(DIGEST_BYTES) for result in found),
            words=words.write(self._store),
            includes=write_includes(self._store, [result.includes for result in found]),
            unreadable={number: one.failure for number, one in enumerate(found) if one.failure},
            included={
                number: one.included
                for number, one in enumerate(found)
                if one.included and suffix_of(paths[number]) in CPP_SUFFIXES
            },
        )

    def _read(
        self, pool: Pool, segments: list[Segment], reader: bytes, parsing: Parsing
    ) -> list[Segment]:
        """The second stage: the facts of each file, and which files export each name."""
        readings = {id(s): _Reading(s, reader, self._codec) for s in segments if s.reader != reader}
        index, workspace = TreeIndex(self._store, segments), self._workspace
        can_wait = is_standalone_test(workspace.root, index)
        owners = {p: each for each in readings.values() for p in each.numbers if not can_wait(p)}
        order = in_order_of_need(owners, workspace.root, index, workspace.open_paths)
        unsaved: dict[bytes, bytes] = {}
        done = 0

        def finish(path: str, entry: bytes | None) -> None:
            nonlocal done
            owners[path].add(path, entry)
            self._report(Stage.FACTS, done, len(owners))
            done += 1

        def not_stored() -> Iterator[str]:
            # Asked as late as can be, so that processes on one tree share the work.
            for path in order:
                key = owners[path].key(path)
                if entry := unsaved.get(key) or self._store.get(key):
                    finish(path, entry)
                else:
                    yield path

        work = partial(extract, parsing, self._codec)
        results = pool.map(work, batches(not_stored(), _PARSES_A_JOB), self._poll)
        saved_at = time.monotonic()
        try:
            for path, result in results:
                entry = owners[path].entry_for(path, result)
                finish(path, entry)
                self._parsed += 1
                if entry:
                    unsaved[owners[path].key(path)] = entry
                if time.monotonic() - saved_at > _SECONDS_A_COMMIT:
                    self._store.put(unsaved)
                    unsaved.clear()
                    saved_at = time.monotonic()
        finally:
            results.close()
            self._store.put(unsaved)
        pool.end_idle()  # before the exports are sorted, or two peaks of memory would add up
        return [readings[id(s)].segment(self._store) if id(s) in readings else s for s in segments]

    def _read_libraries(
        self,
        pool: Pool,
        selection: Selection,
        listing: Listing,
        index: TreeIndex,
        reader: bytes,
        parsing: Parsing,
    ) -> None:
        """Only their facts are stored: no index speaks for them."""
        workspace = self._workspace
        own = Configuration(selection.root, (), True, "none", workspace.named_libraries)
        headers = included_headers(own, selection, listing.paths, index, self._poll)
        keys = {path: facts_key(reader, content, False) for path, content in headers}
        missed = [path for path, key in keys.items() if self._store.get(key) is None]
        self._on_progress(Progress(Stage.LIBRARIES, 0, len(missed)))
        if not missed:
            return
        work = partial(extract, parsing, self._codec)
        with closing(pool.map(work, batches(missed, _PARSES_A_JOB), self._poll)) as results:
            for done, (path, result) in enumerate(results):
                self._report(Stage.LIBRARIES, done, len(missed))
                if isinstance(result, Death):
                    self._store.put({keys[path]: pack_failure(result.reason)})
                elif result.content:
                    self._store.put({facts_key(reader, result.content, False): result.facts})

    def _report(self, stage: Stage, done: int, total: int) -> None:
        self._poll()
        if not done or time.monotonic() - self._reported_at > _SECONDS_A_REPORT:
            self._reported_at = time.monotonic()
            self._on_progress(Progress(stage, done, total))

    def _poll(self) -> None:
        if self._is_cancelled():
            raise Cancelled


class _Reading:
    """One segment on its way through the second stage."""

    def __init__(self, segment: Segment, reader: bytes, codec: str) -> None:
        self._codec = codec
        self.numbers = {p: number for number, p in segment.files() if suffix_of(p) in CPP_SUFFIXES}
        self._segment = replace(segment, paths=list(segment.paths), reader=reader, unparsed={})
        self._exports = PostingsBuilder()

    def key(self, path: str) -> bytes:
        content = self._segment.digest(self.numbers[path])
        return facts_key(self._segment.reader, content, suffix_of(path) in C_SUFFIXES)

    def entry_for(self, path: str, result: Result | Death) -> bytes | None:
        """None if the file has changed since the first stage."""
        number = self.numbers[path]
        if isinstance(result, Death):
            is_same = is_unchanged(self._segment, number, self._codec)
            return pack_failure(result.reason) if is_same else None
        return result.facts if result.content == self._segment.digest(number) else None

    def add(self, path: str, encoded: bytes | None) -> None:
        number = self.numbers[path]
        if encoded is None:
            self._segment.paths[number] = ""
            return
        entry = decode_entry(encoded)
        self._exports.add(number, entry.exports)
        if entry.failure:
            self._segment.unparsed[number] = entry.failure

    def segment(self, store: Store) -> Segment:
        return replace(self._segment, exports=self._exports.write(store))


def _worth_keeping(segments: list[Segment], file_count: int) -> list[Segment]:
    """Files of the other segments are indexed again, with the new ones. Each segment that stays
    is over twice the size of the next, so there are few, and a file is seldom done again."""
    kept = [segment for segment in segments if 2 * segment.file_count() > len(segment.paths)]
    missed = file_count - sum(segment.file_count() for segment in kept)
    while kept and kept[-1].file_count() <= 2 * missed:
        missed += kept.pop().file_count()
    return kept
