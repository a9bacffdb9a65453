"""Search paths from `compile_commands.json` or `compile_flags.txt`, read and never run."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

import msgspec
from msgspec import Raw, Struct

from xrefd.config.command_lines import split_response_file, split_shell, split_windows
from xrefd.config.files import read_config
from xrefd.config.include_flags import Driver, Flags, driver_of, flags_in, search_path
from xrefd.model.errors import UserError
from xrefd.model.paths import (
    as_in_tree,
    child,
    folded,
    is_within,
    joined,
    name_in,
    name_of,
    parent_of,
    resolved,
    with_slashes,
)
from xrefd.model.search_path import SearchPath

MAX_BYTES = 256 << 20  # that of all of LLVM is about 20 MB
_MOST_RESPONSE_FILES = 64  # of one command; they may name one another
_PLAIN_NAME = re.compile(r"\w[\w+-]*\.\w+")
_FROM_WINDOWS = re.compile(r"""[A-Za-z]:[\\/]|\\\\""")
_WINDOWS_PROGRAM = re.compile(r"""(?i)(?:"[^"]*|\S*)\.exe\b""")


class _Entry(Struct, gc=False):
    directory: str
    file: str
    arguments: list[str] | None = None
    command: str = ""


class CompileCommands:
    """Files and folders may be spelled through links. Each comes out as the tree spells it."""

    def __init__(self, path: str, root: str, on_read: Callable[[str], object] = bool) -> None:
        """Raises `UserError`, with the file and line, when the file is malformed. `on_read` is
        told of each response file before it is read."""
        self._home, self._root, self._on_read = parent_of(resolved(path)), root, on_read
        self._real_folders: dict[str, str] = {}
        self._places: dict[str, str] = {}
        self._responses: dict[tuple[str, bool], list[str] | None] = {}
        self._by_flags: dict[tuple[str, Flags, Driver, bool], SearchPath] = {}
        self._by_shape: dict[tuple[str, bool, str], SearchPath] = {}
        self._own: dict[str, SearchPath | None] = {}
        self._by_file: dict[str, _Entry] = {}
        self._by_folder: dict[str, _Entry] = {}
        self._for_all: _Entry | None = None
        if path.endswith(".txt"):
            lines = (read_config(path) or b"").decode().splitlines()
            self._for_all = _Entry(root, "", ["clang", *filter(None, map(str.strip, lines))])
            return
        for entry in _read_entries(path):
            if "\0" not in entry.directory + entry.file:
                file = self._key(child(child(self._home, entry.directory), entry.file))
                self._by_file.setdefault(file, entry)
                self._by_folder.setdefault(parent_of(file), entry)

    def own(self, path: str) -> SearchPath | None:
        if path not in self._own:
            entry = self._for_all or self._by_file.get(self._key(path))
            self._own[path] = self._search_path(entry) if entry else None
        return self._own[path]

    def borrowed(self, path: str) -> SearchPath | None:
        """Its own, or else that of a file in its folder."""
        entry = self._by_folder.get(parent_of(self._key(path)))
        return self.own(path) or (self._search_path(entry) if entry else None)

    @cached_property
    def search_paths(self) -> Sequence[SearchPath]:
        """Each that differs, in the order of the commands."""
        entries = [self._for_all] if self._for_all else self._by_file.values()
        return list({id(each): each for each in map(self._search_path, entries)}.values())

    @cached_property
    def summary(self) -> str:
        """All that the commands say of includes."""
        numbers = {id(search): number for number, search in enumerate(self.search_paths)}
        by_file = {file: numbers.get(id(self._search_path(e))) for file, e in self._by_file.items()}
        return repr((self.search_paths, by_file))

    def _key(self, path: str) -> str:
        folder = parent_of(path)
        if folder not in self._real_folders:
            self._real_folders[folder] = resolved(folder)
        path = child(self._real_folders[folder], name_of(path))
        return folded(resolved(path) if os.path.islink(path) else path)

    def _place(self, directory: str, spelling: str) -> str:
        written = child(directory, spelling)
        if written not in self._places:
            real, plain = resolved(written), joined(written)
            place = as_in_tree(real, [self._root])
            leads_out = is_within(plain, self._root) and not is_within(place, self._root)
            self._places[written] = plain if leads_out and resolved(plain) == real else place
        return self._places[written]

    def _search_path(self, entry: _Entry) -> SearchPath:
        """Most commands differ from another only in their file's name, and are not read again."""
        name = name_in(entry.file)
        command = "\1".join(entry.arguments) if entry.arguments else entry.command
        shape = command.replace(name, "\0") if _PLAIN_NAME.fullmatch(name) else command
        key = entry.directory, bool(entry.arguments), shape
        if known := self._by_shape.get(key):
            return known
        directory, responses = child(self._home, entry.directory), dict[str, bool]()
        is_windows = _FROM_WINDOWS.match(entry.directory) or _WINDOWS_PROGRAM.match(entry.command)
        given = entry.arguments or (split_windows if is_windows else split_shell)(entry.command)
        driver = driver_of(given)
        arguments = self._expanded(given, directory, driver == "cl", responses)
        flags = flags_in(map(with_slashes, arguments) if is_windows else arguments, driver)
        read = directory, flags, driver, all(responses.values())
        if read not in self._by_flags:
            self._by_flags[read] = search_path(*read[1:], partial(self._place, directory))
        if not any(name in each for each in (*responses, *(value for _, value in flags))):
            self._by_shape[key] = self._by_flags[read]
        return self._by_flags[read]

    def _expanded(
        self, arguments: Sequence[str], directory: str, is_cl: bool, responses: dict[str, bool]
    ) -> Iterator[str]:
        """`responses` gets each response file, and whether it could be read. One that comes again
        can name no new folder."""
        for argument in arguments:
            if argument[:1] != "@":
                yield argument
            elif (path := child(directory, with_slashes(argument[1:]))) not in responses:
                is_allowed = len(responses) < _MOST_RESPONSE_FILES
                inner = self._response(path, is_cl) if is_allowed else None
                responses[path] = inner is not None
                yield from self._expanded(inner or (), directory, is_cl, responses)

    def _response(self, path: str, is_cl: bool) -> list[str] | None:
        if (path, is_cl) not in self._responses:
            self._on_read(joined(path))
            try:
                content = read_config(path)
            except UserError:
                content = None
            split = split_windows if is_cl else split_response_file
            self._responses[path, is_cl] = None if content is None else split(content.decode())
        return self._responses[path, is_cl]


def _read_entries(path: str) -> list[_Entry]:
    text = read_config(path, MAX_BYTES)
    if text is None:
        return []
    try:
        return msgspec.json.decode(text, type=list[_Entry])
    except (msgspec.DecodeError, RecursionError) as error:
        line = text.count(b"\n", 0, _offset_of(str(error), text)) + 1
        raise UserError(f"{path}:{line}: {error}") from None


def _offset_of(message: str, text: bytes) -> int:
    """msgspec gives a byte for bad syntax, but only a path such as `$[3].file` for a bad value."""
    if found := re.search(r"\(byte (\d+)\)", message):
        return int(found[1])
    if "truncated" in message:
        return len(text.rstrip())
    found = re.search(r"`\$\[(\d+)\](?:\.(\w+))?", message)
    try:
        entries = msgspec.json.decode(text, type=list[Raw])[: int(found[1]) + 1] if found else []
    except (msgspec.DecodeError, RecursionError) as error:  # bad syntax further on
        return _offset_of(str(error), text)
    start = end = 0
    for entry in entries:
        start = text.find(bytes(entry), end)
        end = start + len(entry)
    return max(start, text.find(f'"{found[2]}"'.encode(), start, end)) if found else 0
