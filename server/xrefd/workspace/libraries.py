"""Which libraries a tree gets, and finding headers in them.

A family is chosen when one of its headers is first wanted. The choice rests on the tree's files and
the disk alone, so it is the same whatever was asked before.
"""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property

from xrefd.config.library_places import NO_LIBRARIES, Family, families
from xrefd.model.paths import (
    child,
    ending_of,
    is_inside,
    is_within,
    joined,
    name_in,
    name_of,
    parent_of,
    relative,
    resolved,
    with_ending,
    with_slashes,
)
from xrefd.model.sources import (
    CPP_SUFFIXES,
    HEADER_SUFFIXES,
    Library,
    Sources,
    is_test,
    outside_tests,
    suffix_of,
)
from xrefd.workspace import library_search as search
from xrefd.workspace.library_search import Copy

_MOST_FILES_TO_SURVEY = 1000


class Libraries:
    """It holds while the tree's files and their includes stay the same."""

    def __init__(self, sources: Sources, named: Sequence[str] | None, named_by: str) -> None:
        """`named` holds the user's folders. An empty list, or `none` in it, stops the search."""
        self._sources, self._root = sources, sources.root
        self._named = [
            joined(self._root, os.path.expanduser(folder))
            for folder in named or ()
            if folder != NO_LIBRARIES
        ]
        self._named_by = named_by
        self._is_searched = named is None or bool(named and NO_LIBRARIES not in named)
        self._chosen: dict[str, list[Library]] = {}  # by family
        self._found: dict[str, str | None] = {}
        self._real_folders: dict[str, str] = {}
        self._mounts: dict[str, dict[str, str]] = {}

    def chosen(self) -> list[Library]:
        """Of the families that the tree is seen to include."""
        used = [f for f in families() if self._is_open(f) and self._wanted_from(f)]
        return self._given + [library for family in used for library in self._choice(family)]

    def find(self, spelling: str) -> str | None:
        if spelling not in self._found:
            paths = (joined(library.folder, spelling) for library in self._offering(spelling))
            self._found[spelling] = next(filter(None, map(self.file_at, paths)), None)
        return self._found[spelling]

    def file_at(self, path: str) -> str | None:
        """The one path of a file outside the tree, whichever links lead to its folder."""
        if "\0" in path or not os.path.isfile(path):
            return None
        folder = parent_of(path)
        if folder not in self._real_folders:
            self._real_folders[folder] = resolved(folder)
        return child(self._real_folders[folder], name_of(path))

    def files_in(self, folder: str) -> list[str]:
        try:
            names = sorted(os.listdir(folder))
        except OSError:
            return []
        return [child(folder, name) for name in names if name.endswith(tuple(HEADER_SUFFIXES))]

    def prelude_of(self, path: str) -> list[str]:
        return []

    def spelling_of(self, path: str) -> str | None:
        """How an include names a library's file."""
        for library in self._all_for(path):
            for real, top in self._mounts_of(library.folder).items():
                if is_inside(path, real):
                    return top + relative(path, real)
        return None

    def _all_for(self, path: str) -> Iterator[Library]:
        yield from self._given
        for family in families():
            yield from self._choice(family)

    def _mounts_of(self, folder: str) -> dict[str, str]:
        """Debian's `include/llvm` is a link to another place."""
        if folder not in self._mounts:
            tops = [top for family in families() for top in family.prefixes]
            linked = (top for top in tops if os.path.islink(child(folder, top)))
            mounts = {resolved(child(folder, top)): top + "/" for top in linked}
            self._mounts[folder] = mounts | {resolved(folder): ""}
        return self._mounts[folder]

    def _offering(self, spelling: str) -> Iterator[Library]:
        top = with_slashes(spelling).partition("/")[0]
        family = next((family for family in families() if top in family.prefixes), None)
        if family and self._has_own(family, top.removesuffix("-c")):
            return  # what it lacks is made by its build, and another version's would be wrong
        yield from self._given
        if family:
            yield from self._choice(family)

    @cached_property
    def _given(self) -> list[Library]:
        found = []
        for top in self._named:
            copies = ((family, search.folders_of(family, top)) for family in families())
            family, folders = next((copy for copy in copies if copy[1]), (None, ()))
            if family:
                found += _libraries(family, Copy(folders, self._named_by))
            else:
                folders = (top, child(top, "include"))
                found += [Library(f, "", self._named_by) for f in folders if os.path.isdir(f)]
        return found

    def _is_open(self, family: Family) -> bool:
        return self._is_searched and not self._has_own(family, next(iter(family.markers)))

    def _has_own(self, family: Family, part: str) -> bool:
        marker = family.markers.get(part)
        return marker is not None and self._holds(marker)

    def _holds(self, spelling: str) -> bool:
        named = with_ending(self._sources.files_named(name_in(spelling)), ending_of(spelling))
        return any(not is_test(path, self._root) for path in named)

    def _choice(self, family: Family) -> list[Library]:
        if family.name not in self._chosen:
            copy = self._choose(family) if self._is_open(family) else None
            self._chosen[family.name] = _libraries(family, copy) if copy else []
        return self._chosen[family.name]

    def _choose(self, family: Family) -> Copy | None:
        given = [each.folder for each in self._given if search.parts_in(family, each.folder)]
        if given:
            return _rest_of(family, given)
        if copy := next(search.configured(family, self._root), None):
            return copy
        copies = [*search.checked_out(family, self._root), *search.installed(family)]
        outside = (
            copy._replace(folders=tuple(f for f in copy.folders if not is_within(f, self._root)))
            for copy in copies
        )
        return self._best(family, [copy for copy in outside if copy.folders])

    def _best(self, family: Family, copies: list[Copy]) -> Copy | None:
        if len(copies) < 2:
            return copies[0] if copies else None
        wanted = self._wanted_from(family)

        def rank(copy: Copy) -> tuple[int, bool, int]:
            fit = sum(search.has_header(copy.folders, spelling) for spelling in wanted)
            version = int(search.version_of(family, copy.folders) or 0)
            return fit, copy.why != "installed", version

        ranks = {copy: rank(copy) for copy in copies}
        best = max(copies, key=ranks.__getitem__)
        fit = f"it has {ranks[best][0]} of {len(wanted)} headers that the tree includes"
        return best._replace(why=f"{best.why}; the best fit of {len(copies)}: {fit}")

    def _wanted_from(self, family: Family) -> list[str]:
        return [
            spelling
            for spelling in self._surveyed
            if spelling.partition("/")[0] in family.prefixes and not self._holds(spelling)
        ]

    @cached_property
    def _surveyed(self) -> list[str]:
        """What the tree includes. Of a large tree, files are taken at even steps."""
        paths = self._sources.paths()
        paths = outside_tests(paths, self._root) or paths
        paths = [path for path in paths if suffix_of(path) in CPP_SUFFIXES]
        sample = paths[:: len(paths) // _MOST_FILES_TO_SURVEY + 1]
        return sorted({each.spelling for path in sample for each in self._sources.includes(path)})


def _rest_of(family: Family, given: list[str]) -> Copy | None:
    """The part that all others need, if the user named only those: of their version or none."""
    marker, version = next(iter(family.markers.values())), search.version_of(family, given)
    if search.has_header(given, marker) or not version:
        return None
    for copy in search.installed(family):
        is_same = search.version_of(family, copy.folders) == version
        if is_same and search.has_header(copy.folders, marker):
            return copy._replace(why=f"installed; of the same version as {given[0]}")
    return None


def _libraries(family: Family, copy: Copy) -> list[Library]:
    name = f"{family.name} {search.version_of(family, copy.folders)}".rstrip()
    return [Library(folder, name, copy.why) for folder in copy.folders]
