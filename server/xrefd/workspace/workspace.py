"""One tree as it is now: files on disk, with unsaved buffers laid over them."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence

from xrefd.config.files import Unreadable, read_regular
from xrefd.config.settings import Settings, load_settings, profile_for
from xrefd.model.errors import Cancelled, UserError
from xrefd.model.facts import FileFacts, Include
from xrefd.model.sources import C_SUFFIXES, CPP_SUFFIXES, DIALECT_SUFFIXES, is_header, suffix_of
from xrefd.syntax.cpp.includes import scan_includes
from xrefd.text import clean, word_offsets
from xrefd.workspace.roots import find_project, find_root, is_too_wide

__all__ = ["Workspace", "find_project", "find_root"]

MAX_FILE_BYTES = 32 << 20


class Workspace:
    """Implements `Sources`. A shallow workspace holds only the files directly in its root."""

    def __init__(self, root: str, *, shallow: bool = False) -> None:
        self.root = os.path.abspath(root)
        self.shallow = shallow or is_too_wide(self.root)
        self.generation = 0  # grows when any text changes
        self.layout_generation = 0  # grows when the set of files or a file's includes change
        self.facts_bytes_loaded = 0
        self.is_cancelled: Callable[[], bool] = bool
        self.problems: list[str] = []  # of the settings: one line each, with file and line
        try:
            self.settings = load_settings(self.root)
        except UserError as error:
            self.settings = Settings()
            self.problems.append(str(error))
        self.profile = profile_for(self.root, self.settings)
        self._buffers: dict[str, bytes] = {}
        self._texts: dict[str, bytes] = {}
        self._facts: dict[str, FileFacts] = {}
        self._includes: dict[str, Sequence[Include]] = {}
        self._skipped: dict[str, str] = {}
        self._derived: dict[str, bytes] = {}
        self._paths: list[str] | None = None
        self._named: dict[str, list[str]] = {}

    def set_buffer(self, path: str, text: bytes) -> None:
        self._buffers[path] = text
        self.refresh([path])

    def drop_buffer(self, path: str) -> None:
        self._buffers.pop(path, None)
        self.refresh([path])

    def refresh(self, paths: Iterable[str] | None = None) -> None:
        """Look again at these files or folders, or at everything."""
        self._texts.clear()
        self._facts.clear()
        self._includes.clear()
        self._paths = None
        self.generation += 1
        self.layout_generation += 1

    def skipped(self) -> dict[str, str]:
        """The files that could not be read or parsed, with the reason for each."""
        return self._skipped

    def skipped_with_word(self, word: str) -> dict[str, str]:
        """The skipped files that hold the word, or may."""
        return self._skipped

    def paths(self) -> Sequence[str]:
        if self._paths is None:
            found = {path for path in self._buffers if path.startswith(self.root + os.sep)}
            for folder, folders, names in os.walk(self.root):
                folders[:] = [] if self.shallow else [f for f in folders if f != ".git"]
                found.update(
                    folder + os.sep + name
                    for name in names
                    if (suffix := suffix_of(name)) in CPP_SUFFIXES or suffix in DIALECT_SUFFIXES
                )
            self._paths, self._named = sorted(found), {}
            for path in self._paths:
                self._named.setdefault(path.rpartition(os.sep)[2], []).append(path)
        return self._paths

    def files_named(self, base_name: str) -> Sequence[str]:
        self.paths()
        return self._named.get(base_name, ())

    def text(self, path: str) -> bytes:
        if path not in self._texts:
            self._texts[path] = self._read(path)
        return self._texts[path]

    def _read(self, path: str) -> bytes:
        if path in self._buffers:
            return self._buffers[path]
        try:
            found = read_regular(path, MAX_FILE_BYTES)
        except Unreadable as error:
            self._skipped[path] = str(error)
            return b""
        return clean(found[0]) if found else b""

    def facts(self, path: str) -> FileFacts:
        if path not in self._facts:
            from xrefd.syntax.cpp.reader import read_facts

            is_c = suffix_of(path) in C_SUFFIXES
            self._facts[path] = read_facts(self.text(path), self.profile.macros, is_c)
        return self._facts[path]

    def includes(self, path: str) -> Sequence[Include]:
        if path not in self._includes:
            self._includes[path] = scan_includes(self.text(path))
        return self._includes[path]

    def files_with_word(self, word: str, *, headers_only: bool = False) -> Sequence[str]:
        wanted = word.encode()
        return [
            path
            for path in self.paths()
            if (not headers_only or is_header(path))
            and next(word_offsets(self._read(path), wanted), -1) >= 0
        ]

    def includers(self, base_name: str) -> Sequence[str] | None:
        return None

    def exporters(self, key: str) -> Collection[str] | None:
        return None

    def include_folders(self, path: str) -> Sequence[str]:
        return [os.path.normpath(os.path.join(self.root, f)) for f in self.settings.include_folders]

    def derived(self, key: str) -> bytes | None:
        return self._derived.get(key)

    def keep_derived(self, key: str, value: bytes) -> None:
        self._derived[key] = value

    def check_cancelled(self) -> None:
        if self.is_cancelled():
            raise Cancelled
