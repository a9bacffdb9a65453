"""Which files belong to a tree."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection
from itertools import filterfalse
from typing import TypeAlias
from zlib import crc32

from msgspec import Struct

from xrefd.config.files import MAX_CONFIG_BYTES, Unreadable, read_regular
from xrefd.decoding import clean
from xrefd.model.paths import under
from xrefd.model.sources import CPP_SUFFIXES, DIALECT_SUFFIXES, is_header
from xrefd.store.records import Listing
from xrefd.workspace.configuration import Selection
from xrefd.workspace.forks import Helpers
from xrefd.workspace.ignore import IgnoreRules
from xrefd.workspace.reading import UNTRUSTED, has_stamp, settled_stamp
from xrefd.workspace.roots import VCS_FOLDERS, is_too_wide

IGNORE_NAME = ".gitignore"
_BUILD_MARKS = {"CMakeCache.txt": "CMakeLists.txt", "config.status": "configure"}
_SUFFIXES = tuple(CPP_SUFFIXES | DIALECT_SUFFIXES)


def is_source_name(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def list_tree(selection: Selection, poll: Callable[[], None]) -> Listing:
    return _Walk(selection, Listing(), (), poll).run()


def relist(
    selection: Selection, known: Listing, suspects: Collection[str] | None, poll: Callable[[], None]
) -> Listing:
    """The listing as it is now, given the folders that may have changed (None: any)."""
    if suspects is None:
        suspects = {f for f, stamp in known.folders.items() if not has_stamp(f, stamp)}
    if any(crc32(_read_rules(path)) != stamp for path, stamp in known.ignore_files.items()):
        return list_tree(selection, poll)
    if not suspects:
        return known
    listing = _Walk(selection, known, suspects, poll).run()
    new_rules = listing.ignore_files.keys() - known.ignore_files.keys()
    if any(os.path.dirname(path) in known.folders for path in new_rules):
        return list_tree(selection, poll)
    return listing


def _read_rules(path: str) -> bytes:
    try:
        found = read_regular(path, MAX_CONFIG_BYTES)
    except Unreadable:
        return b""
    return clean(found[0]) if found else b""


# The folders and ignore files that rule a folder, innermost first.
_Rulers: TypeAlias = tuple[tuple[str, str], ...]


class _Folder(Struct):
    """What was found in one."""

    stamp: int = UNTRUSTED
    files: list[str] = []
    inner: list[str] = []  # the folders to go into
    skipped: dict[str, str] = {}
    rules: bytes | None = None  # the text of its ignore file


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
        self._real_root = os.path.join(os.path.realpath(selection.root), "")
        self._excluded = IgnoreRules(selection.root, selection.exclude)
        self._is_included = _inclusion(selection)
        self._known_inner = _by_folder(known.folders)
        self._known_skipped = _by_folder(known.skipped)
        self._found = Listing()
        self._texts: dict[str, bytes] = {}  # of the ignore files
        self._rules: dict[str, IgnoreRules] = {}

    def run(self) -> Listing:
        known, found, root = self._known, self._found, self._selection.root
        excludes = os.path.join(root, ".git", "info", "exclude")
        level = [(root, self._with_rules(root, excludes, _read_rules(excludes), ()))]
        while level:
            looks = zip(level, Helpers(self._poll).map(self._look_into, level), strict=True)
            level = [
                inner
                for (folder, rulers), seen in looks
                for inner in self._take(folder, rulers, seen)
            ]
        outdated = (f for f in known.folders if f in self._suspects or f not in found.folders)
        gone = {path for each in outdated for path in under(known.paths, os.path.join(each, ""), 0)}
        if known.paths and gone == set(found.paths):
            found.paths = known.paths
        else:
            found.paths += filterfalse(gone.__contains__, known.paths)
            found.paths.sort()
        return found

    def _take(self, folder: str, rulers: _Rulers, seen: _Folder) -> list[tuple[str, _Rulers]]:
        found = self._found
        found.folders[folder] = seen.stamp
        found.paths += seen.files
        found.skipped |= seen.skipped
        if seen.rules is not None:
            rulers = self._with_rules(folder, folder + os.sep + IGNORE_NAME, seen.rules, rulers)
        return [(inner, rulers) for inner in seen.inner]

    def _with_rules(self, folder: str, path: str, text: bytes, rulers: _Rulers) -> _Rulers:
        self._texts[path] = text
        self._found.ignore_files[path] = crc32(text)
        return ((folder, path), *rulers) if text else rulers

    def _look_into(self, place: tuple[str, _Rulers]) -> _Folder:
        """A helper may do this, so it only reports."""
        self._poll()
        (folder, rulers), known = place, self._known
        ignore_file = folder + os.sep + IGNORE_NAME
        if folder in known.folders and folder not in self._suspects:
            inner = [other for other in self._known_inner.get(folder, ()) if other != folder]
            skipped = (p for p in self._known_skipped.get(folder, ()) if p not in known.folders)
            rules = _read_rules(ignore_file) if ignore_file in known.ignore_files else None
            why = {path: known.skipped[path] for path in skipped}
            return _Folder(known.folders[folder], [], inner, why, rules)
        try:
            seen = _Folder(settled_stamp(os.stat(folder)))
            with os.scandir(folder) as scan:
                entries = {entry.name: entry for entry in scan}
        except (FileNotFoundError, NotADirectoryError):
            return _Folder()
        except OSError as error:
            return _Folder(skipped={folder: f"unreadable: {error.strerror}"})
        if folder == self._selection.root or not _is_build_folder(entries):
            if IGNORE_NAME in entries:
                seen.rules = self._texts[ignore_file] = _read_rules(ignore_file)
                rulers = ((folder, ignore_file), *rulers)
            self._sort_out(folder, entries, rulers, seen)
        return seen

    def _sort_out(
        self, folder: str, entries: dict[str, os.DirEntry[str]], rulers: _Rulers, seen: _Folder
    ) -> None:
        rules = [self._excluded] if self._selection.exclude else []
        rules += [self._rules_of(*ruler) for ruler in rulers]
        is_folder = {}  # by name, with a slash after a folder's
        for name, entry in entries.items():
            if entry.is_file(follow_symlinks=False):
                if name.lower().endswith(_SUFFIXES) and self._is_included(entry.path):
                    is_folder[name] = False
            elif os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir():
                if not self._selection.shallow and name not in VCS_FOLDERS:
                    is_folder[name + "/"] = True
            elif is_source_name(name) and self._is_included(entry.path):
                is_folder[name] = False
        for name in _ignored(rules, folder, is_folder):
            del is_folder[name]
        for name, goes_on in is_folder.items():
            entry = entries[name[:-1] if goes_on else name]
            path, is_link = entry.path, entry.is_symlink()
            if is_link:
                seen.stamp = UNTRUSTED  # what it leads to can change with no change to this folder
                if not self._follows(path, goes_on):
                    continue
            if goes_on:
                seen.inner.append(path)
            elif os.path.isfile(path) if is_link else entry.is_file():
                seen.files.append(path)
            else:
                is_broken = is_link and not os.path.exists(path)
                seen.skipped[path] = "a broken link" if is_broken else "not a regular file"

    def _rules_of(self, folder: str, path: str) -> IgnoreRules:
        if path not in self._rules:
            self._rules[path] = IgnoreRules(folder, self._texts[path].decode().split("\n"))
        return self._rules[path]

    def _follows(self, link: str, is_folder: bool) -> bool:
        """Not to what the walk meets anyway, and not from one outside folder to the next."""
        target = os.path.realpath(link)
        if not is_folder:
            # Includes can reach a header under its other name only if that is listed.
            renames = is_header(link) and os.path.basename(target) != os.path.basename(link)
            return renames or not self._is_inside(target) or not os.path.isfile(target)
        return not (
            self._is_inside(target)
            or self._real_root.startswith(os.path.join(target, ""))
            or is_too_wide(target)
            or not self._is_inside(os.path.realpath(os.path.dirname(link)))
        )

    def _is_inside(self, real_path: str) -> bool:
        return os.path.join(real_path, "").startswith(self._real_root)


def _is_build_folder(names: Collection[str]) -> bool:
    """A build among the sources leaves the same marks, but beside the script that it ran."""
    return any(mark in names and script not in names for mark, script in _BUILD_MARKS.items())


def _ignored(rules: list[IgnoreRules], folder: str, names: Collection[str]) -> set[str]:
    """The first rules that speak of a name decide. A folder's name ends in a slash."""
    verdicts: dict[str, bool] = {}
    for each in reversed(rules):
        verdicts |= each.verdicts(folder, names)
    return {name for name, ignores in verdicts.items() if ignores}


def _inclusion(selection: Selection) -> Callable[[str], bool]:
    if not selection.include:
        return bool
    from pathspec import GitIgnoreSpec

    spec, start = GitIgnoreSpec.from_lines(selection.include), len(os.path.join(selection.root, ""))
    return lambda path: spec.match_file(path[start:])


def _by_folder(paths: Collection[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for path in paths:
        groups[path.rpartition(os.sep)[0] or os.sep].append(path)
    return groups
