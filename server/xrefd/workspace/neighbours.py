"""Whether one tree includes files of another, so that the two must be searched as one."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from xrefd.model.facts import Include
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
        workspace, inside = self._workspace, os.path.join(other.root, "")
        one_a_folder = {os.path.dirname(path): path for path in workspace.paths()}.values()
        for folder in {f for path in one_a_folder for f in workspace.include_folders(path)}:
            if os.path.join(folder, "").startswith(inside):
                yield Tie(folder, True)
        parent, name = os.path.split(other.root)
        for folder, spelling in sorted(self._leading_out(name)):
            bases = [folder]
            if name in spelling.split("/"):  # as with `-I..`, or `-I../lib/include`
                bases += [workspace.root, parent, other.root, os.path.join(other.root, "include")]
            paths = (os.path.normpath(os.path.join(base, spelling)) for base in bases)
            if any(path.startswith(inside) and os.path.isfile(path) for path in paths):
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
            ("" if include.angled else os.path.dirname(path), include.spelling)
            for path in paths
            if suffix_of(path) in CPP_SUFFIXES
            for include in workspace.includes(path)
            if self._may_lead_out(include)
        }

    def _may_lead_out(self, include: Include) -> bool:
        spelling = include.spelling
        return spelling.startswith(("../", "/")) or not _has(self._workspace, spelling, True)


def _has(workspace: Workspace, spelling: str, in_tests_too: bool = False) -> bool:
    return any(
        path.endswith("/" + spelling) and (in_tests_too or not is_test(path, workspace.root))
        for path in workspace.files_named(spelling.rpartition("/")[2])
    )
