"""Which files belong to a tree."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection
from zlib import crc32

from xrefd.config.files import MAX_CONFIG_BYTES, Unreadable, read_regular
from xrefd.model.sources import CPP_SUFFIXES, DIALECT_SUFFIXES, is_header
from xrefd.store.records import Listing
from xrefd.text import clean
from xrefd.workspace.configuration import Selection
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
        self._found = Listing()
        self._texts: dict[str, bytes] = {}  # of the ignore files
        self._rules: dict[str, IgnoreRules] = {}

    def run(self) -> Listing:
        known, found, root = self._known, self._found, self._selection.root
        files, folders = _by_folder(known.paths), _by_folder(known.folders)
        skipped = _by_folder(known.skipped)
        # Each folder goes with the folders and ignore files that rule it, innermost first.
        pending = [(root, self._with_rules(root, os.path.join(".git", "info", "exclude"), ()))]
        while pending:
            self._poll()
            folder, rulers = pending.pop()
            if folder in known.folders and folder not in self._suspects:
                if folder + os.sep + IGNORE_NAME in known.ignore_files:
                    rulers = self._with_rules(folder, IGNORE_NAME, rulers)
                found.folders[folder] = known.folders[folder]
                found.paths += files.get(folder, ())
                found.skipped.update(
                    (path, known.skipped[path]) for path in skipped.get(folder, ())
                )
                inner = [other for other in folders.get(folder, ()) if other != folder]
            else:
                entries = self._entries(folder)
                if folder != root and _is_build_folder(entries):
                    continue
                if IGNORE_NAME in entries:
                    rulers = self._with_rules(folder, IGNORE_NAME, rulers)
                inner = self._sort_out(folder, entries, rulers)
            pending += [(other, rulers) for other in inner]
        found.paths.sort()
        return found

    def _with_rules(
        self, folder: str, name: str, rulers: tuple[tuple[str, str], ...]
    ) -> tuple[tuple[str, str], ...]:
        path = folder + os.sep + name
        self._texts[path] = _read_rules(path)
        self._found.ignore_files[path] = crc32(self._texts[path])
        return ((folder, path), *rulers) if self._texts[path] else rulers

    def _entries(self, folder: str) -> dict[str, os.DirEntry[str]]:
        self._found.folders[folder] = UNTRUSTED
        self._found.skipped.pop(folder, None)
        try:
            stamp = settled_stamp(os.stat(folder))
            with os.scandir(folder) as scan:
                entries = {entry.name: entry for entry in scan}
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except OSError as error:
            self._found.skipped[folder] = f"unreadable: {error.strerror}"
            return {}
        self._found.folders[folder] = stamp
        return entries

    def _sort_out(
        self,
        folder: str,
        entries: dict[str, os.DirEntry[str]],
        rulers: tuple[tuple[str, str], ...],
    ) -> list[str]:
        """Note the folder's files, and return the folders to go into."""
        inner: list[str] = []
        rules = [self._excluded] if self._selection.exclude else []
        rules += [self._rules_of(*ruler) for ruler in rulers]
        for name, entry in entries.items():
            is_link = entry.is_symlink()
            is_folder = os.path.isdir(entry.path) if is_link else entry.is_dir()
            if is_folder:
                if self._selection.shallow or name in VCS_FOLDERS:
                    continue
            elif not name.lower().endswith(_SUFFIXES) or not self._is_included(entry.path):
                continue
            path = entry.path
            if _is_ignored(rules, path, name, is_folder):
                continue
            if is_link:
                # What a link leads to can change with no change to this folder.
                self._found.folders[folder] = UNTRUSTED
                if not self._follows(path, is_folder):
                    continue
            if is_folder:
                inner.append(path)
            elif os.path.isfile(path) if is_link else entry.is_file():
                self._found.paths.append(path)
            else:
                is_broken = is_link and not os.path.exists(path)
                self._found.skipped[path] = "a broken link" if is_broken else "not a regular file"
        return inner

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


def _is_ignored(rules: list[IgnoreRules], path: str, name: str, is_folder: bool) -> bool:
    for rule in rules:
        if (verdict := rule.verdict(path, name, is_folder)) is not None:
            return verdict
    return False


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
