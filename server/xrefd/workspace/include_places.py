"""The part of `Sources` that tells where includes are: in commands' folders, and in libraries."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from xrefd.model.paths import joined, relative
from xrefd.model.search_path import SearchPath
from xrefd.model.sources import Library, Sources
from xrefd.workspace.configuration import Configuration, Selection

if TYPE_CHECKING:
    from xrefd.workspace.folder_contents import FolderContents
    from xrefd.workspace.libraries import Libraries
    from xrefd.workspace.view import TreeView


class IncludePlaces(ABC):
    """`Workspace` adds the rest. Nothing here is looked at until a query needs it."""

    root: str
    selection: Selection
    _configuration: Configuration
    _libraries: "Libraries | None" = None
    _contents: "FolderContents | None" = None

    @abstractmethod
    def view(self) -> "TreeView": ...

    @abstractmethod
    def check_cancelled(self) -> None: ...

    def _forget_places(self) -> None:
        self._libraries = self._contents = None

    def include_folders(self, path: str) -> Sequence[str]:
        return self._configuration.include_folders(path)

    def set_folders(self, path: str) -> Sequence[str]:
        return self._configuration.holding(path).set_folders

    def has_commands(self) -> bool:
        return self._configuration.has_commands

    def search_path(self, path: str, *, or_neighbours: bool = False) -> SearchPath | None:
        commands = self._configuration.holding(path).commands
        return (commands.borrowed if or_neighbours else commands.own)(path) if commands else None

    def search_paths(self) -> Sequence[SearchPath]:
        return self._configuration.search_paths

    def summary_of_folders(self) -> str:
        return self._configuration.summary_of_folders

    def command_folders(self) -> Sequence[str]:
        return self._configuration.command_folders

    def commanded_files(self, spelling: str) -> Sequence[str]:
        return self._folder_contents().commanded(spelling)

    def file_in(self, folder: str, spelling: str) -> str | None:
        return self._folder_contents().file_in(folder, spelling)

    def _folder_contents(self) -> "FolderContents":
        links = self.view().listing.links
        if self._contents is None:
            from xrefd.workspace.folder_contents import FolderContents

            self._contents = FolderContents(cast(Sources, self), self.selection.roots, links)
        return self._contents

    def libraries(self) -> Sequence[Library]:
        return self.library_files.choice.in_use

    def may_have_libraries(self) -> bool:
        return self.library_files.choice.may_have_any

    def library_file(self, spelling: str, folder: str = "") -> str | None:
        files = self.library_files
        return files.file_at(joined(folder, spelling)) if folder else files.find(spelling)

    def library_files_in(self, folder: str) -> Sequence[str]:
        return self.library_files.files_in(folder)

    def library_files_with_word(self, word: str) -> Sequence[str]:
        return self.library_files.files_with_word(word, self.check_cancelled)

    def prelude_of(self, path: str) -> Sequence[str]:
        return self.library_files.prelude_of(path)

    def unbuilt_tables(self) -> Sequence[str]:
        return self.library_files.unbuilt_tables

    def in_library(self, path: str) -> bool:
        return not self.selection.spans(path)

    def portable(self, path: str) -> str:
        place = self.library_files.place_of(path) if self.in_library(path) else None
        return f"<{place[1]}>" if place else relative(path, self.root)

    def library_of(self, path: str) -> Library | None:
        place = self.library_files.place_of(path) if self.in_library(path) else None
        return place[0] if place else None

    @property
    def library_files(self) -> "Libraries":
        if self._libraries is None:
            from xrefd.workspace.libraries import Libraries
            from xrefd.workspace.library_choice import Choice

            self._libraries = Libraries(Choice(cast(Sources, self), self._configuration))
        return self._libraries
