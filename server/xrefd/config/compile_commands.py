"""Include folders from `compile_commands.json`. Its commands are read, and never run."""

import re
from collections.abc import Iterator

import msgspec
from msgspec import Raw, Struct

from xrefd.config.files import read_config
from xrefd.model.errors import UserError
from xrefd.model.paths import folded, joined, parent_of

MAX_BYTES = 256 << 20  # that of all of LLVM is about 20 MB
_FOLDER_FLAG = re.compile(r"(?:-I|-iquote|-isystem|-idirafter|--include-directory=?|/I)(.*)", re.S)
# Not shlex, which takes a millisecond a command and eats the backslashes of Windows paths.
_ARGUMENT = re.compile(r"""(?:"(?:\\.|[^"\\])*+"|'[^']*+'|\\.|[^\s"'\\])++""", re.S)
_QUOTING = re.compile(r"""\\([ "'\\])|["']""")


class _Entry(Struct, gc=False):
    directory: str
    file: str
    arguments: list[str] | None = None
    command: str = ""


class CompileCommands:
    def __init__(self, path: str = "") -> None:
        """Raises `UserError`, with the file and line, when the file is malformed."""
        self._home = parent_of(path)
        self._by_file: dict[str, _Entry] = {}
        self._by_folder: dict[str, _Entry] = {}
        for entry in _read_entries(path) if path else ():
            file = folded(joined(self._home, entry.directory, entry.file))
            self._by_file.setdefault(file, entry)
            self._by_folder.setdefault(parent_of(file), entry)

    def include_folders(self, path: str) -> list[str]:
        """A file with no command, such as a header, borrows that of a neighbour."""
        path = folded(path)
        entry = self._by_file.get(path) or self._by_folder.get(parent_of(path))
        if not entry:
            return []
        arguments = entry.arguments or [
            _QUOTING.sub(r"\1", argument) for argument in _ARGUMENT.findall(entry.command)
        ]
        return [
            joined(self._home, entry.directory, folder)
            for folder in _named_folders(iter(arguments))
        ]


def _named_folders(arguments: Iterator[str]) -> Iterator[str]:
    for argument in arguments:
        found = _FOLDER_FLAG.fullmatch(argument)
        if found and (folder := found[1] or next(arguments, "")) and "\0" not in folder:
            yield folder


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
