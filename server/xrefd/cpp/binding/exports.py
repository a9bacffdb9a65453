"""Which files declare a name.

The index, or a filter on the text of the files that it lacks, offers candidates. Facts decide.
"""

from collections.abc import Iterable, Iterator
from itertools import filterfalse

from xrefd.cpp.binding.db import Db, Exporters
from xrefd.cpp.binding.entities import Entity, File
from xrefd.cpp.binding.includes import NOTHING, View
from xrefd.cpp.binding.reads import Read, note
from xrefd.cpp.binding.text_filter import may_export, word_of_key, words_needed
from xrefd.model.facts import Key
from xrefd.model.paths import depth_of, folder_of, parent_of, shared_depth
from xrefd.model.sources import CPP_SUFFIXES, is_header, is_test, is_test_program, suffix_of
from xrefd.model.symbols import Kind


def declared_in(file: File, key: str) -> list[Entity]:
    indexes = file.facts.exports.get(key)
    return list(map(file.entity, indexes)) if indexes else []


def each(db: Db, key: str, paths: Iterable[str]) -> Iterator[Entity]:
    for path in paths:
        yield from declared_in(db.file(path), key)


def candidates(db: Db, key: str, view: View) -> tuple[list[str], int]:
    """The source files of the view that may export the key, and its headers as bits."""
    exporters = db.memos.exporters.get(key) or _exporters(db, key)
    unindexed = (
        (db.memos.unindexed.get(view) or _unindexed(db, view)) if exporters.is_indexed else view
    )
    if unindexed.headers:
        _filter(db, key, exporters, unindexed.headers)
    sources = view.sources & exporters.sources | unindexed.sources
    return sorted(sources) if sources else [], exporters.headers & view.headers


def candidate_paths(db: Db, key: str, view: View) -> list[str]:
    sources, headers = candidates(db, key, view)
    return sources + sorted(db.graph.headers_in(headers))


def visible(db: Db, key: str, view: View) -> list[Entity]:
    """Those in source files come first. Of a namespace or a forward declaration, which
    hundreds of files may repeat, one is enough."""
    memos = db.memos
    found: list[Entity] = []
    exporters = memos.exporters.get(key) or _exporters(db, key)
    unindexed = (
        (memos.unindexed.get(view) or _unindexed(db, view)) if exporters.is_indexed else view
    )
    if unindexed is NOTHING and not (exporters.headers or exporters.sources):
        return declared_in(db.library, key)
    if unindexed.sources or not view.sources.isdisjoint(exporters.sources):
        found += each(db, key, sorted(view.sources & exporters.sources | unindexed.sources))
        if found and found[0].kind is Kind.NAMESPACE:
            return found[:1]
    if known := exporters.namespace & view.headers:
        headers = 1 << known.bit_length() - 1
    else:
        if unindexed.headers:
            _filter(db, key, exporters, unindexed.headers)
        headers = exporters.headers & view.headers
    if not headers:
        return found or declared_in(db.library, key)
    in_headers = db.memos.in_headers.get((key, headers))
    if in_headers is None:
        in_headers = []
        for entity in each(db, key, sorted(db.graph.headers_in(headers))):
            in_headers.append(entity)
            if entity.kind is Kind.NAMESPACE:
                exporters.namespace |= db.graph.bit(entity.file.path)
                break
            if key.startswith(Key.FORWARD):
                break
        db.memos.in_headers[key, headers] = in_headers
    return found + in_headers or declared_in(db.library, key)


def anywhere(db: Db, key: str, near: str, *, headers_only: bool) -> Iterator[Entity]:
    """In the whole tree, nearest first. Only a test sees into the test suites."""
    root = db.sources.root
    in_test = is_test(near, root)
    note(db.reads, (Read.ANY_HEADER if headers_only else Read.ANYWHERE) + word_of_key(key))
    ranked = []
    tests = folder_of(near) if in_test else None
    for path in candidates_anywhere(db, key, headers_only=headers_only, tests=tests):
        depth = shared_depth(near, path)
        if not is_test(path, root) or (in_test and depth >= depth_of(near)):
            ranked.append((-depth, not is_header(path), depth_of(path), path))
    for *_, path in sorted(ranked):
        if path != near:
            db.borrow(path)
        yield from declared_in(db.file(path), key)


def in_libraries(db: Db, key: str) -> Iterator[Entity]:
    """In the library headers that any file includes which holds the name."""
    if not db.sources.may_have_libraries():
        return
    word, known, seen = word_of_key(key), db.layout.library_headers, 0
    note(db.reads, Read.WORD + word)
    for path in db.files_with_word(word):
        if suffix_of(path) in CPP_SUFFIXES and not is_test(path, db.sources.root):
            db.sources.check_cancelled()
            unseen = known.among(db.graph.view(path).headers) & ~seen
            seen |= unseen
            yield from each(db, key, sorted(db.graph.headers_in(known.exporting(key, unseen))))


def beside(db: Db, key: str, path: str) -> Iterator[Entity]:
    """In the headers next to one of a library."""
    if db.sources.in_library(path):
        known, headers = db.layout.library_headers, 0
        for other in db.sources.library_files_in(parent_of(path)):
            headers |= db.graph.bit(other) if suffix_of(other) in CPP_SUFFIXES else 0
        found = known.exporting(key, known.among(headers))
        yield from each(db, key, sorted(db.graph.headers_in(found)))


def candidates_anywhere(
    db: Db, key: str, *, headers_only: bool, tests: str | None = ""
) -> list[str]:
    """Test programs are sure to be listed only if their paths start with `tests`."""
    tests = None if headers_only else tests
    memo, sources = (key, headers_only, tests), db.sources
    if memo in db.memos.exporters_anywhere:
        return db.memos.exporters_anywhere[memo]
    indexed = sources.exporters(key)
    found = {path for path in indexed or () if not headers_only or is_header(path)}
    if indexed is None or tests is not None:
        for path in db.files_with_word(word_of_key(key), headers_only=headers_only):
            if is_test_program(path, sources.root):
                is_wanted = tests is not None and path.startswith(tests)
            else:
                is_wanted = indexed is None
            if (
                is_wanted
                and suffix_of(path) in CPP_SUFFIXES
                and may_export(sources.text(path), key)
            ):
                found.add(path)
    return db.memos.exporters_anywhere.setdefault(memo, sorted(found))


def _exporters(db: Db, key: str) -> Exporters:
    paths = db.sources.exporters(key)
    exporters = Exporters(is_indexed=paths is not None)
    if paths:
        exporters.sources = frozenset(filterfalse(is_header, paths))
        exporters.headers = sum(
            map(db.graph.bit, filterfalse(exporters.sources.__contains__, paths))
        )
    db.memos.exporters[key] = exporters
    return exporters


def _filter(db: Db, key: str, exporters: Exporters, unindexed: int) -> None:
    """Adds those of the headers whose text may export the key."""
    if unfiltered := unindexed & ~exporters.filtered:
        libraries = db.layout.library_headers
        if outside := libraries.among(unfiltered):
            exporters.headers |= libraries.exporting(key, outside)
        for path in db.graph.headers_in(_mentioning(db, key, unfiltered & ~outside)):
            if may_export(db.sources.text(path), key):
                exporters.headers |= db.graph.bit(path)
        exporters.filtered |= unfiltered


def _unindexed(db: Db, view: View) -> View:
    """Its test programs, and its files that are not the tree's."""
    memos, holds, root = db.memos, db.sources.holds, db.sources.root
    if unplaced := view.headers & ~memos.placed_headers:
        memos.placed_headers |= unplaced
        memos.foreign_headers |= sum(
            map(db.graph.bit, filterfalse(holds, db.graph.headers_in(unplaced)))
        )
    sources = frozenset(p for p in view.sources if is_test_program(p, root) or not holds(p))
    found = View(view.headers & memos.foreign_headers, sources)
    return memos.unindexed.setdefault(view, found if any(found) else NOTHING)


def _mentioning(db: Db, key: str, headers: int) -> int:
    """One name is looked up under many keys, and the text is searched only for the first."""
    for word in words_needed(key):
        headers = _holding(db, word, headers)
    return headers


def _holding(db: Db, word: str, headers: int) -> int:
    searched, holding = db.memos.mentioning.get(word, (0, 0))
    needle = word.encode()
    for path in db.graph.headers_in(headers & ~searched):
        if needle in db.sources.text(path):
            holding |= db.graph.bit(path)
    db.memos.mentioning[word] = searched | headers, holding
    return holding & headers
