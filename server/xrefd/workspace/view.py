"""A tree's files and its index, with every change since the index was made laid over it."""

import os
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from itertools import filterfalse

from xrefd.model.paths import (
    all_inside,
    folded,
    folders_above,
    name_of,
    parent_of,
    with_ending,
)
from xrefd.model.sources import CPP_SUFFIXES, is_header, is_source_name, suffix_of
from xrefd.store.database import Store
from xrefd.store.keys import digest, tree_key
from xrefd.store.records import Listing, Segment, TreeRecord, load_tree
from xrefd.store.tree_index import TreeIndex
from xrefd.text import words_of
from xrefd.workspace.configuration import Selection
from xrefd.workspace.files import Buffers
from xrefd.workspace.freshness import is_unchanged, restamped
from xrefd.workspace.included import indexed_endings
from xrefd.workspace.listing import (
    bears_on_listing,
    files_ending_in,
    list_tree,
    relist,
    with_included,
)
from xrefd.workspace.words import WordScanner

_COMMONEST_SUFFIXES = (".c", ".cpp", ".cc", ".C")
_MOST_FILES_TO_SURVEY = 2000  # more are surveyed only as queries read them


class TreeView:
    """A *loose* file is one that the index does not speak for. With no index, all are loose."""

    def __init__(
        self,
        selection: Selection,
        store: Store,
        tree: TreeRecord,
        buffers: Buffers,
        poll: Callable[[], None],
    ) -> None:
        self.listing, self.index = tree.listing, TreeIndex(store, tree.segments)
        self._selection, self._store, self._buffers, self._poll = selection, store, buffers, poll
        self._scanner = WordScanner(buffers, selection.codec, poll)
        self._named: dict[str, dict[str, list[str]]] = {}  # by suffix
        self._by_endings: dict[tuple[str, ...], list[str]] = {}
        self._indexed: set[str] = set().union(*(segment.paths for segment in tree.segments))
        self._indexed.discard("")
        self._changed: set[str] = set()  # indexed files whose text is now another
        self.paths: Sequence[str] = []
        self.members: set[str] = set()
        self._listed: set[str] = set()
        self._is_surveyed = False
        self._take_paths()
        for path in buffers:
            self._check_text(path)

    @classmethod
    def open(
        cls,
        selection: Selection,
        store: Store,
        buffers: Buffers,
        poll: Callable[[], None],
    ) -> "TreeView":
        """The stored index, checked against the disk; or else a bare listing."""
        if tree := load_tree(store, tree_key(repr(selection))):
            view = cls(selection, store, tree, buffers, poll)
            view.check_all()
            return view
        tree = TreeRecord(selection.root, list_tree(selection, poll), [])
        view = cls(selection, store, tree, buffers, poll)
        view._take_included()
        return view

    def without_index(self) -> "TreeView":
        tree = TreeRecord(self._selection.root, self.listing, [])
        return TreeView(self._selection, self._store, tree, self._buffers, self._poll)

    def check_all(self) -> set[str]:
        """Compare everything with the disk. Returns the files that may have changed."""
        before = self.members
        self._set_listing(relist(self._selection, self.listing, None, self._poll))
        changed = {
            segment.paths[number]
            for segment in self.index.segments
            for number, stamp in restamped(segment, self._selection.codec, self._poll)
            if stamp is None
        }
        suspects, self._changed = changed | self._changed, changed
        for path in self._buffers:
            self._check_text(path)
        self._forget_derived()
        self._scanner = WordScanner(self._buffers, self._selection.codec, self._poll)
        self._take_included()
        suspects |= self.members - self._indexed
        return suspects if before is self.members else suspects | (before ^ self.members)

    def check_paths(self, paths: Collection[str]) -> set[str]:
        """Compare these files and folders with the disk. Returns the files among them."""
        files: set[str] = set()
        folders: set[str] = set()
        listed_folders: list[str] = []
        for path in paths:
            if path in self.listing.folders:
                listed_folders = listed_folders or sorted(self.listing.folders)
                folders.update(all_inside(listed_folders, path))
                folders.update((path, parent_of(path)))
                files.update(all_inside(self.paths, path))
            elif path in self._listed and os.path.isfile(path):
                files.add(path)
            elif bears_on_listing(path, self.listing.included) or os.path.isdir(path):
                files.add(path)
                folders.add(self._nearest_folder(path))
        before = self.members
        if folders or not self.listing.rule_files().isdisjoint(paths):
            self._set_listing(relist(self._selection, self.listing, folders - {""}, self._poll))
        if before is not self.members:
            files |= before ^ self.members
        for path in files:
            self._check_text(path)
        self._take_included()
        if before is not self.members:
            files |= before ^ self.members
        return {path for path in files if path in before or path in self.members}

    def check_file(self, path: str) -> None:
        """Note a change to the file's text or to its buffer."""
        self._check_text(path)
        self._take_included()

    def note_included(self, path: str, endings: list[str]) -> None:
        """A query is about to follow the includes of this file."""
        if path in self.members and _is_cpp(path):
            self._scanner.note({path: endings})
            if files_ending_in(self.listing, set(endings).difference(self.listing.included)):
                self._take_included()

    def _take_included_with(self, word: bytes) -> None:
        """Files that are listed in the midst of a query make it start again, which doubles its
        cost. So they wait until a query needs one."""
        scanner, endings = self._scanner, set(self.listing.included)
        while new := set().union(*scanner.included.values()) - endings:
            endings |= new
            if scanner.search(word, files_ending_in(self.listing, new)):
                self._take_included()
                return

    def _take_included(self) -> None:
        """List the files of no known kind that sources include, and those that they include."""
        scanner, paths = self._scanner, None
        while paths is not self.paths:
            paths = self.paths
            self._is_surveyed = len(self.loose) - len(scanner.surveyed) <= _MOST_FILES_TO_SURVEY
            endings = indexed_endings(self.index.segments, self.masked)
            if self._is_surveyed:
                scanner.survey([path for path in self.loose if path not in scanner.surveyed])
            else:
                endings.update(self.listing.included)
            endings.update(*(some for p, some in scanner.included.items() if p in self.members))
            self._set_listing(with_included(self._selection, self.listing, endings, self._poll))

    def _check_text(self, path: str) -> None:
        self._scanner.forget(path)
        if place := self.index.find(path):
            buffer = self._buffers.get(path)
            same = (
                is_unchanged(*place, self._selection.codec)
                if buffer is None
                else digest(buffer) == _digest_at(place)
            )
            if same == (path in self._changed):
                self._changed ^= {path}
                self._forget_derived()
        if (path in self.members) != (path in self._listed or self._is_extra(path)):
            self._take_paths()

    def place_of(self, path: str) -> tuple[Segment, int] | None:
        """Where the index has the file, if it is still the same."""
        return None if path in self._changed else self.index.find(path)

    def has_index(self) -> bool:
        return bool(self.index.segments)

    def unread(self, reader: bytes) -> list[str] | None:
        """The C and C++ files whose exports the index lacks; None if it has nobody's."""
        behind = [segment for segment in self.index.segments if segment.reader != reader]
        if len(behind) == len(self.index.segments):
            return None
        waiting = (path for segment in behind for _, path in segment.files())
        return [
            *self.loose_cpp,
            *(path for path in waiting if path not in self.masked and _is_cpp(path)),
        ]

    def __contains__(self, path: str) -> bool:
        return path in self.members

    def files_named(self, base_name: str) -> Sequence[str]:
        """Nearly every name that is asked for is a header's, and few files are headers."""
        base_name = folded(base_name)
        suffix = base_name[base_name.rfind(".") :] if is_source_name(base_name) else ""
        if suffix not in self._named:
            named = self._named[suffix] = {}
            paths = self.paths if suffix in _COMMONEST_SUFFIXES else self._less_common
            if not suffix:
                paths = list(filterfalse(is_source_name, paths))
            for path in with_ending(paths, suffix):
                named.setdefault(folded(name_of(path)), []).append(path)
        return self._named[suffix].get(base_name, ())

    def paths_ending(self, endings: tuple[str, ...]) -> Sequence[str]:
        if endings not in self._by_endings:
            self._by_endings[endings] = [path for path in self.paths if path.endswith(endings)]
        return self._by_endings[endings]

    @cached_property
    def _less_common(self) -> list[str]:
        return [path for path in self.paths if not path.endswith(_COMMONEST_SUFFIXES)]

    @cached_property
    def loose(self) -> Sequence[str]:
        if not self._indexed:
            return self.paths
        return sorted((self.members - self._indexed) | (self._changed & self.members))

    @cached_property
    def loose_cpp(self) -> Sequence[str]:
        return [path for path in self.loose if _is_cpp(path)]

    @cached_property
    def masked(self) -> set[str]:
        """The files about which the index must not be believed."""
        return self._changed | (self._indexed - self.members)

    def files_with_word(self, word: str, headers_only: bool) -> list[str]:
        """A name such as `*addsi3` or `-fno-rtti` is looked up by its parts."""
        parts = sorted(words_of(word.encode(errors="replace")), key=len)
        headers, others, _ = self._loose_by_kind
        if not parts:
            return [path for path in self.paths if not headers_only or is_header(path)]
        indexed = set.intersection(*map(self.index.files_with_word, parts)) - self.masked
        found = list(filter(is_header, indexed) if headers_only else indexed)
        found += self._scanner.search_headers(parts[-1], headers)
        if not headers_only:
            found += self._scanner.search_rest(parts[-1], others)
        if not self._is_surveyed and not headers_only:
            self._take_included_with(parts[-1])
        return sorted(found + self._scanner.search(parts[-1], self._loose_by_kind[2]))

    def skipped(self, reader: bytes) -> dict[str, str]:
        """What the listing, the index and searches so far have found."""
        found = self.listing.skipped | self._scanner.unreadable
        for segment in self.index.segments:
            unparsed = segment.unparsed if segment.reader == reader else {}
            for number, reason in (segment.unreadable | unparsed).items():
                if (path := segment.paths[number]) and path not in self.masked:
                    found[path] = reason
        return found

    @cached_property
    def _loose_by_kind(self) -> tuple[list[str], list[str], list[str]]:
        """Headers, other sources, and files of no known kind. Finding more of the last must not
        shift the scanner's batches of the rest."""
        headers = list(filter(is_header, self.loose if self._indexed else self._less_common))
        others = list(filterfalse(set(headers).__contains__, self.loose))
        unknown = list(filterfalse(is_source_name, headers))
        return list(filter(is_source_name, headers)), others, unknown

    def _set_listing(self, listing: Listing) -> None:
        same_files = listing.paths is self.listing.paths or listing.paths == self.listing.paths
        self.listing = listing
        if not same_files:
            self._take_paths()

    def _take_paths(self) -> None:
        self._listed = set(self.listing.paths)
        extra = {path for path in self._buffers if self._is_extra(path)} - self._listed
        members = self._listed | extra if extra else self._listed
        if members != self.members:
            self.members = members
            self.paths = sorted([*self.listing.paths, *extra]) if extra else self.listing.paths
            self._named.clear()
            self._by_endings.clear()
            self._forget_derived()

    def _is_extra(self, path: str) -> bool:
        """An open file under the root counts even if it is unsaved, excluded or oddly named."""
        is_code = is_source_name(path) or path not in self._buffers.in_other_languages
        return is_code and path in self._buffers and self._selection.spans(path)

    def _nearest_folder(self, path: str) -> str:
        return next(filter(self.listing.folders.__contains__, folders_above(path)), "")

    def _forget_derived(self) -> None:
        for name in ("loose", "loose_cpp", "masked", "_loose_by_kind", "_less_common"):
            self.__dict__.pop(name, None)


def _is_cpp(path: str) -> bool:
    return suffix_of(path) in CPP_SUFFIXES


def _digest_at(place: tuple[Segment, int]) -> bytes:
    return place[0].digest(place[1])
