"""Which files belong to a tree."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cache
from itertools import filterfalse
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from xrefd.model.paths import (
    PathPattern,
    child,
    folded,
    inside_any,
    name_of,
    parent_of,
    prefix_of,
    relative,
    under,
)
from xrefd.model.sources import LISTED_SUFFIXES, is_source_name
from xrefd.store.records import Listing, RuleSources
from xrefd.workspace.configuration import Selection
from xrefd.workspace.ignore import IgnoreRules, verdicts
from xrefd.workspace.links import Links
from xrefd.workspace.reading import UNTRUSTED, has_stamp, settled_stamp
from xrefd.workspace.repository import GitFailed
from xrefd.workspace.roots import VCS_FOLDERS
from xrefd.workspace.scopes import RULE_NAMES, Rules, Scope, may_have_changed

_BUILD_MARKS = {"CMakeCache.txt": "CMakeLists.txt", "config.status": "configure"}
_LIBRARY_HEADER = PathPattern(r"/include/(?:.*/)?[a-z_][a-z0-9_]*$")  # such as `<vector>`
_BETWEEN_NAMES = "/"  # no name holds one, on any system
_NOT_REGULAR = "not a regular file"
_DECIDING_NAMES = RULE_NAMES | {*_BUILD_MARKS, *_BUILD_MARKS.values()}


def bears_on_listing(path: str, included: tuple[str, ...]) -> bool:
    """Can a file with this path, by coming or going, change which files are listed?"""
    is_deciding = os.path.basename(path) in _DECIDING_NAMES
    is_odd_source = folded(path).endswith(included) or bool(_LIBRARY_HEADER.search(path))
    return is_deciding or is_source_name(path) or is_odd_source


def list_tree(selection: Selection, poll: Callable[[], None]) -> Listing:
    return _Walk(selection, Listing(), (), poll).run()


def relist(
    selection: Selection, known: Listing, suspects: Collection[str] | None, poll: Callable[[], None]
) -> Listing:
    """The listing as it is now, given the folders that may have changed (None: any)."""
    if suspects is None:
        suspects = _changed_folders(known)
    if unsure := [folder for folder, sources in known.rules.items() if may_have_changed(sources)]:
        suspects = {*suspects, *unsure, *inside_any(known.filtered, unsure)}
    return _Walk(selection, known, suspects, poll).run() if suspects else known


def with_included(
    selection: Selection, known: Listing, endings: set[str], poll: Callable[[], None]
) -> Listing:
    """The listing in which files of no known kind count if their paths end in one of these."""
    if not (differing := endings.symmetric_difference(known.included)):
        return known
    suspects = {os.path.dirname(path) for path in files_ending_in(known, differing)}
    # Nobody has looked out for such files so far.
    suspects |= _changed_folders(known)
    return relist(selection, replace(known, included=tuple(sorted(endings))), suspects, poll)


def files_ending_in(listing: Listing, endings: Collection[str]) -> list[str]:
    """Among the files of no known kind, whether a rule ignores them or not. Sorted."""
    names, ends = set(map(name_of, endings)), tuple(endings)
    return sorted(
        path
        for folder, others in (listing.others.items() if names else ())
        if not names.isdisjoint(folded(others).split(_BETWEEN_NAMES))
        for name in others.split(_BETWEEN_NAMES)
        if folded(name) in names and folded(path := child(folder, name)).endswith(ends)
    )


def _changed_folders(known: Listing) -> set[str]:
    return {folder for folder, stamp in known.folders.items() if not has_stamp(folder, stamp)}


class _Root:
    """With what its settings say."""

    def __init__(self, selection: Selection) -> None:
        self.is_shallow = selection.shallow
        self.excluded = _globs(selection.root, (*selection.exclude, *_library_globs(selection)))
        self.is_included = _inclusion(selection)
        self._length = len(selection.root)

    def has_library_header(self, path: str) -> bool:
        return _LIBRARY_HEADER.search(path, self._length) is not None


class _Place(NamedTuple):
    """A folder, with what those above it say of it."""

    folder: str
    root: _Root
    rules: Rules | None = None  # None for a root
    is_ignored: bool = False  # so only what git tracks there counts
    has_new_rules: bool = False  # so nothing that is known of it holds


class _Folder(Struct):
    """What was found in one."""

    stamp: int = UNTRUSTED
    is_read: bool = True  # and not taken from the known listing
    files: list[str] = []
    inner: dict[str, bool] = {}  # the folders to go into: is each ignored?
    others: list[str] = []  # the names of files of no known kind
    links: list[str] = []  # to files and to folders, of which `inner` has the latter too
    skipped: dict[str, str] = {}
    rules: RuleSources | None = None  # if it has any of its own
    is_filtered: bool = False


class _Walk:
    """Reads the folders that are new or suspect, and takes the others from the known listing."""

    def __init__(
        self,
        selection: Selection,
        known: Listing,
        suspects: Collection[str],
        poll: Callable[[], None],
    ) -> None:
        self._selection, self._known, self._suspects, self._poll = selection, known, suspects, poll
        self._links = Links(selection.roots)
        self._linked_folders: list[_Place] = []
        self._linked_files: list[str] = []
        self._known_inner = _by_folder(known.folders)
        self._known_skipped = _by_folder(known.skipped)
        # Where a link leads, and whether another leads there first, is not its folder's doing.
        self._with_links = _by_folder([*known.links, *known.passed_over])
        self._found = Listing(included=known.included)
        self._included_names = set(map(name_of, known.included))
        self._read: set[str] = set()
        self._rules_at = cache(Rules)

    def run(self) -> Listing:
        known, found = self._known, self._found
        trees = self._selection, *self._selection.joined
        level = [_Place(tree.root, _Root(tree)) for tree in trees]
        while level:
            level = [each for place in level for each in self._take(place, self._look_into(place))]
            level = level or self._behind_links()
        self._take_linked_files()
        outdated = (f for f in known.folders if f in self._read or f not in found.folders)
        gone = {path for each in outdated for path in under(known.paths, prefix_of(each), 0)}
        if known.paths and gone == set(found.paths):
            found.paths = known.paths
        else:
            found.paths += filterfalse(gone.__contains__, known.paths)
            found.paths.sort()
        return found

    def _take(self, place: _Place, seen: _Folder) -> list[_Place]:
        found, (folder, root, rules, is_ignored, has_new_rules) = self._found, place
        found.folders[folder] = seen.stamp
        found.paths += seen.files
        found.skipped |= seen.skipped
        if seen.others:
            found.others[folder] = _BETWEEN_NAMES.join(seen.others)
        if seen.is_read:
            self._read.add(folder)
            has_new_rules |= _digest(seen.rules) != _digest(self._known.rules.get(folder))
        if seen.is_filtered or is_ignored:
            found.filtered[folder] = is_ignored
        if seen.rules:
            found.rules[folder] = seen.rules
            rules = self._rules_at(folder, rules)
        if not seen.inner and not seen.links:
            return []
        inner = {
            path: _Place(path, root, rules, ignored, has_new_rules)
            for path, ignored in seen.inner.items()
        }
        for link in seen.links:
            if linked := inner.pop(link, None):
                self._linked_folders.append(linked)
            else:
                self._linked_files.append(link)
        found.passed_over += (met := inner.keys() & self._links.met_elsewhere)
        return [place for path, place in inner.items() if path not in met]

    def _behind_links(self) -> list[_Place]:
        """Links come last, so that a file is listed under its most direct path."""
        places, self._linked_folders = sorted(self._linked_folders, key=lambda p: p.folder), []
        new = []
        for place in places:
            if self._links.leads_to_new_folder(place.folder):
                self._found.links.append(place.folder)
                new.append(place)
            else:
                self._found.passed_over.append(place.folder)
        return new

    def _take_linked_files(self) -> None:
        found = self._found
        for link in sorted(self._linked_files):
            if not os.path.isfile(link):
                found.skipped[link] = _NOT_REGULAR if os.path.exists(link) else "a broken link"
            elif self._links.leads_to_new_file(link):
                found.paths.append(link)
            else:
                found.passed_over.append(link)
                continue
            found.links.append(link)

    def _look_into(self, place: _Place) -> _Folder:
        self._poll()
        folder, known = place.folder, self._known
        if (
            folder in known.folders
            and folder not in self._suspects
            and folder not in self._with_links
            and not place.has_new_rules
            and place.is_ignored == known.filtered.get(folder, False)
        ):
            return self._as_known(folder)
        try:
            seen = _Folder(settled_stamp(os.stat(folder)))
            with os.scandir(folder) as scan:
                entries = {entry.name: entry for entry in scan}
        except (FileNotFoundError, NotADirectoryError):
            return _Folder()
        except OSError as error:
            return _Folder(skipped={folder: f"unreadable: {error.strerror}"})
        rules = place.rules
        if rules is None or not entries.keys().isdisjoint(RULE_NAMES):
            rules = self._rules_at(folder, rules)
            seen.rules = rules.sources
        if place.rules is not None and _is_build_folder(entries):
            place = place._replace(is_ignored=True)
        self._sort_out(place, entries, rules.scope, seen)
        return seen

    def _as_known(self, folder: str) -> _Folder:
        known = self._known
        inner = (other for other in self._known_inner.get(folder, ()) if other != folder)
        skipped = (p for p in self._known_skipped.get(folder, ()) if p not in known.folders)
        return _Folder(
            stamp=known.folders[folder],
            is_read=False,
            inner={other: known.filtered.get(other, False) for other in inner},
            skipped={path: known.skipped[path] for path in skipped},
            others=[known.others[folder]] if folder in known.others else [],
            rules=known.rules.get(folder),
            is_filtered=folder in known.filtered,
        )

    def _sort_out(
        self, place: _Place, entries: dict[str, os.DirEntry[str]], scope: Scope, seen: _Folder
    ) -> None:
        names = self._candidates(place.root, entries, seen)
        ignored = set(names if place.is_ignored else scope.ignored(place.folder, names))
        settings = verdicts(place.root.excluded, place.folder, names)
        for name in names:
            if settings.get(name):
                continue
            is_folder = name[-1] == "/"
            entry = entries[name[:-1] if is_folder else name]
            path, is_link, only_tracked = entry.path, entry.is_symlink(), False
            if name in ignored and name not in settings:
                if (tracked := _tracked(scope, path, seen)) is None:
                    continue
                only_tracked = tracked != scope.from_top(path)  # it is no submodule or link
            if is_folder:
                seen.inner[path] = only_tracked
            if is_link:
                seen.stamp = UNTRUSTED
                seen.links.append(path)
            elif entry.is_file():
                seen.files.append(path)
            elif not is_folder:
                seen.skipped[path] = _NOT_REGULAR

    def _candidates(
        self, root: _Root, entries: dict[str, os.DirEntry[str]], seen: _Folder
    ) -> list[str]:
        """The names of sources and folders, with a slash after a folder's."""
        names = []
        for name, entry in entries.items():
            if not entry.is_file(follow_symlinks=False) and (
                os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir()
            ):
                if not root.is_shallow and name not in VCS_FOLDERS:
                    names.append(name + "/")
                continue
            if name[name.rfind(".") :].lower() not in LISTED_SUFFIXES:
                seen.others.append(name)
                is_named = folded(name) in self._included_names
                is_included = is_named and folded(entry.path).endswith(self._known.included)
                if not (is_included or ("." not in name and root.has_library_header(entry.path))):
                    continue
            if root.is_included(entry.path):
                names.append(name)
        return names


def _is_build_folder(names: Collection[str]) -> bool:
    """A build among the sources leaves the same marks, but beside the script that it ran."""
    return any(mark in names and script not in names for mark, script in _BUILD_MARKS.items())


def _tracked(scope: Scope, path: str, seen: _Folder) -> str | None:
    if scope.repository is None:
        return None
    seen.is_filtered = True
    try:
        return scope.repository.tracked(scope.from_top(path))
    except GitFailed as failure:
        seen.stamp = UNTRUSTED
        seen.skipped[path] = f"it is ignored unless git tracks it, and {failure}"
        return None


def _digest(rules: RuleSources | None) -> int:
    return rules.digest if rules else 0


def _library_globs(selection: Selection) -> list[str]:
    below = (relative(folder, selection.root) for folder in selection.libraries)
    return ["/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", folder) + "/" for folder in below]


def _globs(root: str, globs: Collection[str]) -> list[IgnoreRules]:
    return [IgnoreRules(root, "\n".join(globs).encode())] if globs else []


def _inclusion(selection: Selection) -> Callable[[str], bool]:
    """The last glob that matches a file decides; else that of the nearest folder above it."""
    if not selection.include:
        return bool
    globs = _globs(selection.root, selection.include)

    def is_included(path: str, ending: str = "") -> bool:
        if len(path) <= len(selection.root):
            return False
        folder, name = os.path.split(path)
        verdict = verdicts(globs, folder, [name + ending]).get(name + ending)
        return is_folder_included(folder, "/") if verdict is None else verdict

    is_folder_included = cache(is_included)
    return is_included


def _by_folder(paths: Collection[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for path in paths:
        groups[parent_of(path)].append(path)
    return groups
