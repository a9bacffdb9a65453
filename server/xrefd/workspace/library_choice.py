"""Which copy of each library a tree gets.

A family is chosen when one of its headers is first wanted. The choice rests on the tree's files and
the disk alone, so it is the same whatever was asked before.
"""

import os
import re
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import islice
from typing import Protocol
from zlib import crc32

from xrefd.config.library_places import Family, families, self_contained
from xrefd.config.settings import SETTINGS_NAME
from xrefd.model.facts import Include
from xrefd.model.paths import (
    child,
    ending_of,
    is_inside,
    name_in,
    parent_of,
    parts_of,
    prefix_of,
    relative,
    resolved,
    top_of,
    with_ending,
)
from xrefd.model.sources import CPP_SUFFIXES, Library, is_test, suffix_of
from xrefd.workspace import library_search as search
from xrefd.workspace.configuration import Configuration
from xrefd.workspace.library_search import Copy

_FILES_WORTH_A_SEARCH = 3000  # for the family's words; fewer are read one by one
_MOST_FILES_TO_SURVEY = 300
_MOST_FILES_TO_COMPARE = 100  # of the tree's, and as many of each copy's
_DECLARED = re.compile(rb"[ *&](\w{6,}+)\(")
_CALLED = re.compile(rb"[.>:](\w{6,}+)\(")


class Tree(Protocol):
    """The part of `Sources` that the choice rests on."""

    @property
    def root(self) -> str: ...
    def paths(self) -> Sequence[str]: ...
    def files_named(self, base_name: str) -> Sequence[str]: ...
    def includes(self, path: str) -> Sequence[Include]: ...
    def text(self, path: str) -> bytes: ...
    def files_with_word(self, word: str) -> Sequence[str]: ...
    def in_library(self, path: str) -> bool: ...


def family_of(spelling: str) -> Family | None:
    """The one that an include plainly belongs to."""
    top = top_of(spelling)
    return next((f for f in families() if top in f.prefixes or spelling in f.entry), None)


class Choice:
    """It holds while the tree's files and their includes stay the same."""

    def __init__(self, tree: Tree, configuration: Configuration) -> None:
        self._tree, self._configuration = tree, configuration
        self.root = tree.root
        self._chosen: dict[str, list[Library]] = {}  # by family
        self._installed: dict[str, list[Copy]] = {}
        self._found: dict[str, list[Copy]] = {}
        self._using: dict[str, list[str]] = {}
        self._held: dict[str, bool] = {}

    @property
    def is_searching(self) -> bool:
        return self._configuration.finds_libraries

    @cached_property
    def in_use(self) -> list[Library]:
        """Those that were named, and those of the families that the tree is seen to include."""
        used = [f for f in families() if self._is_wanted(f)]
        found = [*self.named, *(library for family in used for library in self.of(family))]
        known = {library.folder for library in found}
        more = (Library(f, "", why) for f, why in self._commanded.items() if f not in known)
        return sorted([*found, *more], key=lambda library: library.is_fallback)

    @cached_property
    def is_self_contained(self) -> bool:
        return any(map(self.holds, self_contained()))

    @property
    def may_have_any(self) -> bool:
        """Unlike `in_use`, it reads nothing of the tree."""
        return bool(self.named or self._commanded or any(map(self._copies, families())))

    def on_offer(self, family: Family) -> list[tuple[str, list[str]]]:
        """The folders of each copy that may be chosen, with the parts that they hold now."""
        afresh = Choice(self._tree, self._configuration)
        folders = (folder for copy in afresh._copies(family) for folder in copy.folders)
        return [(folder, search.parts_in(family, folder)) for folder in folders]

    def near(self, path: str) -> list[Library]:
        """Those that may hold the file. No family is chosen that plainly does not."""
        parts, found = set(parts_of(path)), list(self.named)
        for family in families():
            inside = (is_inside(path, resolved(f)) for c in self._copies(family) for f in c.folders)
            if not parts.isdisjoint(family.prefixes) if family.prefixes else any(inside):
                found += self.of(family)
        return found + [Library(folder, "", why) for folder, why in self._commanded.items()]

    def unbuilt(self, family: Family) -> list[Library]:
        """Its libraries, unless each copy that may be chosen has what a build generates, or the
        tree includes none of its headers."""
        is_built = (
            search.has_header(copy.folders, header)
            for copy in self._copies(family)
            for part, header in family.generated.items()
            if any(part in search.parts_in(family, folder) for folder in copy.folders)
        )
        return self.named + (
            [] if all(is_built) or not self._is_wanted(family) else self.of(family)
        )

    def offering(self, spelling: str) -> list[Library]:
        """Those that may have the header, in order."""
        if family := family_of(spelling):
            # What the tree lacks of its own copy is made by its build.
            return [] if self.has_own(spelling) else self.named + self.of(family)
        found = list(self.named)
        for family in families():
            if family.is_fallback or (family.entry and self._may_have(family, spelling)):
                found += self.of(family)
        return found

    def has_own(self, spelling: str) -> bool:
        """Is the tree itself the part of a family that the header belongs to?"""
        family, top = family_of(spelling), top_of(spelling)
        if family is None:
            return False
        return self.holds(family.markers.get(top.removesuffix("-c"), family.marker))

    def holds(self, spelling: str) -> bool:
        if spelling not in self._held:
            named = with_ending(self._tree.files_named(name_in(spelling)), ending_of(spelling))
            self._held[spelling] = any(not is_test(path, self._tree.root) for path in named)
        return self._held[spelling]

    @cached_property
    def folder_names(self) -> set[str]:
        """Of all the tree's folders, its root included."""
        above = parent_of(self._tree.root)
        folders = set(map(parent_of, self._tree.paths()))
        return {part for folder in folders for part in parts_of(folder.removeprefix(above))}

    @cached_property
    def named(self) -> list[Library]:
        found, why = [], self._configuration.libraries_named_by
        for top in self._configuration.named_libraries:
            copies = ((f, search.folders_of(f, top)) for f in families() if not f.is_fallback)
            family, folders = next((copy for copy in copies if copy[1]), (None, ()))
            if family:
                found += _libraries(family, Copy(folders, why))
            else:
                folders = (top, child(top, "include"))
                found += [Library(folder, "", why) for folder in folders if os.path.isdir(folder)]
        return found

    def of(self, family: Family) -> list[Library]:
        """Those that were not named."""
        if family.name not in self._chosen:
            is_due = not family.entry or self._is_wanted(family)
            copy = self._best(family, self._copies(family)) if is_due else None
            self._chosen[family.name] = _libraries(family, copy) if copy else []
        return self._chosen[family.name]

    def _is_open(self, family: Family) -> bool:
        return self.is_searching and not (self.is_self_contained or self.holds(family.marker))

    def _is_wanted(self, family: Family) -> bool:
        return family.is_fallback or bool(self._copies(family) and self._users(family))

    def _may_have(self, family: Family, spelling: str) -> bool:
        """Asked first, so that a tree which has no use for the family is not surveyed."""
        return any(search.has_header(copy.folders, spelling) for copy in self._copies(family))

    def _copies_installed(self, family: Family) -> list[Copy]:
        if family.name not in self._installed:
            self._installed[family.name] = list(search.installed(family))
        return self._installed[family.name]

    def _copies(self, family: Family) -> list[Copy]:
        """Those that may be chosen. Finding them reads nothing of the tree."""
        if family.name not in self._found:
            self._found[family.name] = self._find(family) if self._is_open(family) else []
        return self._found[family.name]

    def _find(self, family: Family) -> list[Copy]:
        root, installed = self._tree.root, self._copies_installed(family)
        if family.is_fallback:
            return installed[:1]
        if named := [each.folder for each in self.named if search.parts_in(family, each.folder)]:
            return _rest_of(family, named, installed)
        if any(search.parts_in(family, folder) for folder in self._commanded):
            own = [folder for folder in self._commanded if search.may_belong(family, folder)]
            return [Copy(tuple(own), self._commanded[own[0]])]
        submodules = (search.folders_of(family, top) for top in self._configuration.submodules)
        told = [
            *search.configured(family, root),
            *(Copy(folders, "a submodule") for folders in submodules),
        ]
        return self._outside(told)[:1] or self._outside(
            [*search.checked_out(family, root), *installed]
        )

    def _outside(self, copies: list[Copy]) -> list[Copy]:
        def trimmed(copy: Copy) -> Copy:
            outside = (f for f in copy.folders if self._tree.in_library(prefix_of(f)))
            return copy._replace(folders=tuple(outside))

        return [copy for copy in map(trimmed, copies) if copy.folders]

    def _best(self, family: Family, copies: list[Copy]) -> Copy | None:
        """Most of the tree's includes; then the version that it asks for; then most of the
        functions that it calls; then a checkout; then the newest."""
        if len(copies) < 2:
            return next(iter(copies), None)
        wanted = [
            spelling
            for spelling in sorted(
                {one.spelling for path in self._users(family) for one in self._tree.includes(path)}
            )
            if (family.entry or family_of(spelling) is family) and not self.holds(spelling)
        ]
        had = {copy: [s for s in wanted if search.has_header(copy.folders, s)] for copy in copies}
        if family.entry:
            wanted = sorted(set().union(*had.values()))
        most = max(map(len, had.values()))
        level = [copy for copy in copies if len(had[copy]) == most]
        asked = search.version_asked(family, self._tree.root)
        named = [
            copy for copy in level if asked and search.version_of(family, copy.folders) == asked
        ]
        level = named or level
        names = self._names_shared(family, level, had) if len(level) > 1 else {level[0]: 0}

        def rank(copy: Copy) -> tuple[int, bool, list[int]]:
            version = search.version_of(family, copy.folders)
            return names[copy], copy not in self._copies_installed(family), _numbers(version)

        best = max(level, key=rank)
        why = f"{best.why}; of {len(copies)} copies it fits best, with {most:,} of the "
        why += f"{len(wanted):,} headers that the tree includes"
        if named:
            why += ", and the version that CMakeLists.txt names"
        if len(set(names.values())) > 1:
            why += ", and the most of the functions that it calls"
        return best._replace(why=why)

    def _names_shared(
        self, family: Family, copies: list[Copy], had: dict[Copy, list[str]]
    ) -> dict[Copy, int]:
        """Headers seldom come or go between versions, but their functions do."""
        shared = sorted(set.intersection(*(set(had[copy]) for copy in copies)))
        headers = shared[:: len(shared) // (_MOST_FILES_TO_COMPARE + 1) + 1]
        own = b"\n".join(map(self._tree.text, self._users(family)[:_MOST_FILES_TO_COMPARE]))
        used = set(_CALLED.findall(own)).difference(_DECLARED.findall(own))
        texts = {copy: [search.header_text(copy.folders, s) for s in headers] for copy in copies}
        return {
            copy: len(used.intersection(_DECLARED.findall(b"\n".join(texts[copy]))))
            for copy in copies
        }

    @cached_property
    def _commanded(self) -> dict[str, str]:
        """The include folders outside the tree, and what names each."""
        configuration = self._configuration
        if not configuration.finds_libraries:
            return {}
        named = dict.fromkeys(configuration.command_folders, "in the compile database")
        named |= dict.fromkeys(configuration.set_folders, f"include_folders in {SETTINGS_NAME}")
        return {
            folder: why
            for folder, why in named.items()
            if self._tree.in_library(prefix_of(folder)) and os.path.isdir(folder)
        }

    def _users(self, family: Family) -> list[str]:
        """The files that include it, tests last. Of many, a sample that no index changes."""
        if family.name not in self._using:
            tree = self._tree

            def rank(path: str) -> tuple[bool, int, str]:
                return is_test(path, tree.root), crc32(os.fsencode(relative(path, tree.root))), path

            holders: Collection[str] = tree.paths()
            if len(holders) > _FILES_WORTH_A_SEARCH:
                words = family.entry or family.markers
                holders = {path for word in words for path in tree.files_with_word(word)}
            users = (
                path
                for path in sorted(holders, key=rank)
                if suffix_of(path) in CPP_SUFFIXES
                and any(family_of(each.spelling) is family for each in tree.includes(path))
            )
            self._using[family.name] = list(islice(users, _MOST_FILES_TO_SURVEY))
        return self._using[family.name]


def _numbers(version: str) -> list[int]:
    return [int(number) for number in version.split(".") if number]


def _rest_of(family: Family, named: list[str], installed: list[Copy]) -> list[Copy]:
    """The part that all others need, if the user named only those: of their version or none."""
    version = search.version_of(family, named)
    if search.has_header(named, family.marker) or not version:
        return []
    for copy in installed:
        is_same = search.version_of(family, copy.folders) == version
        if is_same and search.has_header(copy.folders, family.marker):
            return [copy._replace(why=f"{copy.why}; of the same version as {named[0]}")]
    return []


def _libraries(family: Family, copy: Copy) -> list[Library]:
    name = f"{family.name} {search.version_of(family, copy.folders)}".rstrip()
    return [Library(folder, name, copy.why, family.is_fallback) for folder in copy.folders]
