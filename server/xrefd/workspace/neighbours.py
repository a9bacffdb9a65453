"""Whether one tree includes files of another, so that the two must be searched as one."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from xrefd.model.facts import Include
from xrefd.model.paths import (
    child,
    ending_of,
    is_inside,
    is_within,
    joined,
    name_in,
    name_of,
    parent_of,
    with_ending,
    with_slashes,
)
from xrefd.model.sources import CPP_SUFFIXES, is_test, suffix_of
from xrefd.workspace.workspace import Workspace

_MOST_FILES_TO_READ = 2000  # of those that the index does not speak for


class Tie(NamedTuple):
    spelling: str  # of an include, or of an include folder
    is_sure: bool  # or else the other tree merely has a header of that name


class Neighbours:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._known: dict[str, tuple[int, int, Tie | None]] = {}
        self._index: object = None
        self._of_index: set[tuple[str, str]] = set()

    def tie_to(self, other: Workspace) -> Tie | None:
        layouts = self._workspace.layout_generation, other.layout_generation
        if self._known.get(other.root, ())[:2] != layouts:
            tie = max(self._ties(other), key=lambda tie: tie.is_sure, default=None)
            self._known[other.root] = (*layouts, tie)
        return self._known[other.root][2]

    def _ties(self, other: Workspace) -> Iterator[Tie]:
        workspace = self._workspace
        one_a_folder = {parent_of(path): path for path in workspace.paths()}.values()
        for folder in {f for path in one_a_folder for f in workspace.include_folders(path)}:
            if is_within(folder, other.root):
                yield Tie(folder, True)
        parent, name = parent_of(other.root), name_of(other.root)
        for folder, spelling in sorted(self._leading_out(name)):
            bases = [folder]
            if f"/{name}/" in f"/{with_slashes(spelling)}":  # as with `-I..`, or `-I../lib/include`
                bases += [workspace.root, parent, other.root, child(other.root, "include")]
            paths = (joined(base, spelling) for base in bases)
            if any(is_inside(path, other.root) and os.path.isfile(path) for path in paths):
                yield Tie(spelling, True)
            elif folder and _has(other, spelling):
                yield Tie(spelling, False)

    def _leading_out(self, name: str) -> set[tuple[str, str]]:
        """The includes that the tree may not meet itself. A quoted one comes with its folder."""
        view = self._workspace.view()
        if view.index is not self._index:
            indexed = (path for path in view.paths if view.place_of(path))
            self._index, self._of_index = view.index, self._unmet(indexed)
        loose: Iterable[str] = view.loose
        if len(view.loose) > _MOST_FILES_TO_READ:
            loose = {*self._workspace.files_with_word(name), *self._workspace.open_paths()}
        return self._of_index | self._unmet(loose)

    def _unmet(self, paths: Iterable[str]) -> set[tuple[str, str]]:
        workspace = self._workspace
        return {
            ("" if include.angled else parent_of(path), include.spelling)
            for path in paths
            if suffix_of(path) in CPP_SUFFIXES
            for include in workspace.includes(path)
            if self._may_lead_out(include)
        }

    def _may_lead_out(self, include: Include) -> bool:
        spelling = include.spelling
        return spelling.startswith(("../", "/")) or not _has(self._workspace, spelling, True)


def _has(workspace: Workspace, spelling: str, in_tests_too: bool = False) -> bool:
    if "./" in spelling:  # it names one place, which its ending does not tell
        return False
    found = with_ending(workspace.files_named(name_in(spelling)), ending_of(spelling))
    return any(in_tests_too or not is_test(path, workspace.root) for path in found)
