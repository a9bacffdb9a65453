"""A root's settings, profile and compile commands, as they were when first read."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from xrefd.config import NO_LIBRARIES
from xrefd.config.profile import Profile
from xrefd.config.settings import SETTINGS_NAME, load_settings, profile_for, profile_path
from xrefd.model.errors import UserError
from xrefd.model.paths import as_in_tree, is_inside, joined
from xrefd.model.search_path import SearchPath

if TYPE_CHECKING:
    from xrefd.config.compile_commands import CompileCommands

COMMANDS_NAME = "compile_commands.json"
_COMMANDS_PLACES = (COMMANDS_NAME, os.path.join("build", COMMANDS_NAME), "compile_flags.txt")
_MOST_WATCHED = 500  # files; some builds have a response file for each source


class Selection(NamedTuple):
    """All that decides a tree's files and their texts, beside what is on disk."""

    root: str
    shallow: bool
    include: tuple[str, ...]
    exclude: tuple[str, ...]
    codec: str = ""  # of the files that are not Unicode
    joined: tuple["Selection", ...] = ()  # further trees that are searched with this one
    libraries: tuple[str, ...] = ()  # the folders below the root that are not the tree's

    @property
    def roots(self) -> list[str]:
        return [self.root, *(tree.root for tree in self.joined)]

    def spans(self, path: str) -> bool:
        """Is the path below one of the roots, and in no library?"""
        if is_inside(path, self.root) and not any(is_inside(path, f) for f in self.libraries):
            return True
        return any(tree.spans(path) for tree in self.joined)


def _configuration_files(root: str) -> list[str]:
    return [os.path.join(root, name) for name in (SETTINGS_NAME, *_COMMANDS_PLACES)]


class Configuration:
    """What is malformed is left out, and named in `problems`."""

    def __init__(
        self,
        root: str,
        joined: Sequence[str] = (),
        shallow: bool = False,
        profile: str = "",
        libraries: Sequence[str] | None = None,
    ) -> None:
        """The files of a joined tree outside the root keep that tree's include folders. The
        profile and the libraries overrule those of the settings."""
        self._root, self._shallow, self._named_profile = root, shallow, profile
        outside = (other for other in joined if not is_inside(other, root))
        self._joined = {other: Configuration(other) for other in outside}
        self._stamps = {path: _stamp(path) for path in _configuration_files(root)}
        self.settings, self.problems = load_settings(root)
        self.profile_problem = ""
        self.profile = self._read_profile(profile or self.settings.profile)
        self._given_libraries = libraries
        self._read_libraries(self.settings.libraries if libraries is None else libraries)

    def _read_libraries(self, named: Sequence[str] | None) -> None:
        is_given = self._given_libraries is not None
        self.libraries_named_by = "named by the user" if is_given else f"named in {SETTINGS_NAME}"
        self.finds_libraries = named is None or bool(named and NO_LIBRARIES not in named)
        folders = (os.path.expanduser(name) for name in named or () if name != NO_LIBRARIES)
        self.named_libraries = [joined(self._root, folder) for folder in folders]
        for folder in self.named_libraries:
            if not os.path.isdir(folder):
                self.problems.append(
                    f"the library {folder}, {self.libraries_named_by}, is no folder"
                )
        self.submodules: list[str] = []
        if self.finds_libraries and os.path.isfile(joined(self._root, ".gitmodules")):
            from xrefd.workspace.library_search import submodules

            self.submodules = submodules(self._root)

    @property
    def inner_libraries(self) -> tuple[str, ...]:
        """Those below the root."""
        named = (as_in_tree(f, [self._root]) for f in self.named_libraries if os.path.isdir(f))
        return tuple(f for f in (*named, *self.submodules) if is_inside(f, self._root))

    @property
    def files(self) -> list[str]:
        return [*self._stamps, *(path for other in self._joined.values() for path in other.files)]

    def _read_profile(self, name: str) -> Profile:
        settings = replace(self.settings, profile=name)
        if path := profile_path(self._root, settings):
            self._stamps[path] = _stamp(path)
        try:
            return profile_for(self._root, settings, self._shallow)
        except UserError as error:
            self.profile_problem = str(error)
            self.problems.append(self.profile_problem)
            return self._read_profile("")

    def is_outdated(self) -> bool:
        if any(other.is_outdated() for other in self._joined.values()):
            return True
        if any(_stamp(path) != stamp for path, stamp in self._stamps.items()):
            return True
        now = Configuration(
            self._root, (), self._shallow, self._named_profile, self._given_libraries
        )
        return (now.settings, now.profile, now.submodules) != (
            self.settings,
            self.profile,
            self.submodules,
        )

    def holding(self, path: str) -> "Configuration":
        """That of the joined tree which holds the file, or else this one."""
        return next((other for root, other in self._joined.items() if is_inside(path, root)), self)

    @cached_property
    def has_commands(self) -> bool:
        return any(each.commands for each in (self, *self._joined.values()))

    @property
    def summary_of_folders(self) -> str:
        """All that the settings and the commands say of where includes are."""
        every = (self, *self._joined.values())
        return "".join(f"{c.set_folders}{c.commands and c.commands.summary}" for c in every)

    @cached_property
    def command_folders(self) -> list[str]:
        return list(dict.fromkeys(f for search in self.search_paths for f in search.folders))

    @cached_property
    def search_paths(self) -> list[SearchPath]:
        every = (each.commands for each in (self, *self._joined.values()))
        return [search for commands in every if commands for search in commands.search_paths]

    def include_folders(self, path: str) -> Sequence[str]:
        own = self.holding(path)
        search = own.commands and own.commands.borrowed(path)
        return [*search.folders, *own.set_folders] if search else own.set_folders

    def _watch(self, path: str) -> None:
        if len(self._stamps) < _MOST_WATCHED:
            self._stamps.setdefault(path, _stamp(path))

    @cached_property
    def commands(self) -> "CompileCommands | None":
        for path in _configuration_files(self._root)[1:]:
            if os.path.exists(path):
                from xrefd.config.compile_commands import CompileCommands

                try:
                    return CompileCommands(path, self._root, self._watch)
                except UserError as error:
                    self.problems.append(str(error))
        return None

    @cached_property
    def set_folders(self) -> Sequence[str]:
        folders = self.settings.include_folders
        return tuple(joined(self._root, folder) for folder in folders)


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):  # ValueError: a null in the path
        return None
    return status.st_size, status.st_mtime_ns
