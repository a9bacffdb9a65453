"""The files of a tree's libraries."""

import os
from collections.abc import Callable, Iterator
from functools import cached_property

from xrefd.config.files import Unreadable
from xrefd.config.library_places import families, header_meant
from xrefd.model.paths import (
    child,
    is_inside,
    is_within,
    joined,
    name_of,
    parent_of,
    relative,
    resolved,
    top_of,
)
from xrefd.model.sources import Library, is_library_name
from xrefd.workspace import library_search as search
from xrefd.workspace.library_choice import Choice, family_of
from xrefd.workspace.reading import read_listed
from xrefd.workspace.roots import is_too_wide
from xrefd.workspace.words import holds_word


class Libraries:
    """A file has one path, whichever links lead to its folder."""

    def __init__(self, choice: Choice) -> None:
        self.choice = choice
        self._found: dict[str, str | None] = {}
        self._real_folders: dict[str, str] = {}
        self._mounts: dict[str, dict[str, str]] = {}
        self._awaited: dict[str, object] = {}  # by family, what was on offer when it was missed
        self._placed: dict[str, tuple[Library, str] | None] = {}

    def find(self, spelling: str) -> str | None:
        if spelling not in self._found:
            header = header_meant(spelling) or ""
            offering = self.choice.offering(header) if header else ()
            paths = (joined(each.folder, header) for each in offering)
            self._found[spelling] = next(filter(None, map(self.file_at, paths)), None)
        return self._found[spelling]

    def file_at(self, path: str) -> str | None:
        if "\0" in path or not os.path.isfile(path):
            return None
        folder = parent_of(path)
        if folder not in self._real_folders:
            self._real_folders[folder] = resolved(folder)
        return child(self._real_folders[folder], name_of(path))

    def files_in(self, folder: str) -> list[str]:
        _, _, names = next(os.walk(folder), ("", [], []))
        return [child(folder, name) for name in sorted(names) if is_library_name(name)]

    def place_of(self, path: str) -> tuple[Library, str] | None:
        """The library that has the file, and how an include names it there."""
        if path not in self._placed:
            places = [
                (library, top + relative(path, real))
                for library in self.choice.near(path)
                for real, top in self._mounts_of(library.folder).items()
                if is_inside(path, real)
            ]
            self._placed[path] = min(places, key=lambda place: len(place[1]), default=None)
        return self._placed[path]

    def prelude_of(self, path: str) -> list[str]:
        library, _ = self.place_of(path) or (None, "")
        return [
            found
            for family in families()
            if library and family.prelude and search.parts_in(family, library.folder)
            for header in family.prelude
            if (found := self.file_at(joined(library.folder, header)))
        ]

    def files_with_word(self, word: str, poll: Callable[[], None]) -> list[str]:
        """It reads every file, but none of the system's, which hold every other package."""
        needle, found = word.encode(errors="replace"), []
        for path in self._files:
            poll()
            try:
                found += [path] * holds_word(read_listed(path), needle)
            except Unreadable:
                continue
        return found

    def has_news(self) -> bool:
        """Has a library come or gone since the user was told that it is missing?"""
        awaited = (family for family in families() if family.name in self._awaited)
        return any(self.choice.on_offer(each) != self._awaited[each.name] for each in awaited)

    def advice_for_missing(self, spelling: str) -> str | None:
        """What to do about a header that was not found; None if the tree's build may make it."""
        name = "name the folder with --library, or under `libraries` in the settings"
        family, top = family_of(spelling), top_of(spelling)
        if family is None:
            is_own = top in ("", ".", "..") or top in self.choice.folder_names
            return None if is_own else f"if that is a library, {name}"
        if self.choice.has_own(spelling) or self.choice.is_self_contained:
            return None
        if family.name not in self._awaited:
            self._awaited[family.name] = self.choice.on_offer(family)
        for library in self.choice.in_use:
            if search.has_header([library.folder], family.markers.get(top, family.marker)):
                return f"{library.name} is read from {library.folder}; for another version, {name}"
        if not self.choice.is_searching:
            return f"the search for libraries is off, so {name}"
        return f"install {family.name}'s headers (Debian: {family.packages}), or {name}"

    @cached_property
    def unbuilt_tables(self) -> list[str]:
        """The TableGen files of a checkout that no build has made headers from."""
        tops = [
            resolved(joined(library.folder, part))
            for family in families()
            for library in self.choice.unbuilt(family)
            for part, header in family.generated.items()
            if part in search.parts_in(family, library.folder) and not self.find(header)
            if not self.choice.has_own(header)
        ]
        return sorted({path for top in tops for path in _walk(top) if path.endswith(".td")})

    @cached_property
    def _files(self) -> list[str]:
        tops: set[str] = set()
        for library in self.choice.in_use:
            folder = library.folder
            # `-I..` names a folder that holds the tree, and perhaps every other project too.
            is_wide = is_within(self.choice.root, folder) or is_too_wide(folder)
            if not (library.is_fallback or is_wide):
                own = [t for f in families() if search.parts_in(f, folder) for t in f.prefixes]
                tops.update(resolved(joined(folder, top)) for top in own or ["."])
        return sorted({path for top in tops for path in _walk(top)})

    def _mounts_of(self, folder: str) -> dict[str, str]:
        """Debian's `include/llvm` is a link to another place."""
        if folder not in self._mounts:
            tops = [top for family in families() for top in family.prefixes]
            linked = (top for top in tops if os.path.islink(child(folder, top)))
            mounts = {resolved(child(folder, top)): top + "/" for top in linked}
            self._mounts[folder] = mounts | {resolved(folder): ""}
        return self._mounts[folder]


def _walk(top: str) -> Iterator[str]:
    for folder, _, names in os.walk(top):
        yield from (child(folder, name) for name in names if is_library_name(name))
