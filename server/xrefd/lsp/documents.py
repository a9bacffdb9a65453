"""The editor's open texts. pygls's own are no use: it breaks lines at form feeds."""

import codecs
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from xrefd.decoding import clean
from xrefd.lsp.params import Change, Position
from xrefd.lsp.uris import path_of
from xrefd.text import Encoding, Lines, width

# As the protocol and Neovim name them.
_CPP_LANGUAGES = {"c", "cpp", "cuda-cpp", "cuda", "objective-c", "objective-cpp", "objc", "objcpp"}
_SURROGATE = re.compile("[\ud800-\udfff]")


class Buffer(NamedTuple):
    uri: str  # as the client spells it
    version: int | None
    text: bytes  # clean
    is_cpp: bool  # or C, as the editor says


Snapshot: TypeAlias = Mapping[str, Buffer]  # by path


class _Document:
    def __init__(self, uri: str, version: int | None, text: str, is_cpp: bool) -> None:
        self.uri, self.version, self._is_cpp = uri, version, is_cpp
        self.lines = _encoded(text).splitlines(keepends=True)  # bytes break only at CR and LF
        self.buffer: Buffer | None = None

    def apply(self, change: Change, encoding: Encoding) -> None:
        text = _encoded(change.text)
        if change.range is None:
            self.lines = text.splitlines(keepends=True)
            return
        ends = (self._find(end, encoding) for end in (change.range.start, change.range.end))
        (first, start), (last, end) = sorted(ends)
        # The line before may end in a CR that an inserted LF joins, or in no break at all.
        before = max(first - 1, 0)
        head = b"".join(self.lines[before:first]) + self._line(first)[:start]
        tail = self._line(last)[end:]
        self.lines[before : last + 1] = (head + text + tail).splitlines(keepends=True)

    def _line(self, number: int) -> bytes:
        return self.lines[number] if number < len(self.lines) else b""

    def _find(self, position: Position, encoding: Encoding) -> tuple[int, int]:
        number = min(position.line, len(self.lines))
        line = Lines(self._line(number).rstrip(b"\r\n"))
        return number, line.offset(0, position.character, encoding)

    def frozen(self, encoding: Encoding) -> Buffer:
        if self.buffer is None:
            text = b"".join(self.lines)
            if text.startswith(codecs.BOM_UTF8):  # the client counts it, so it keeps its width
                text = text.replace(codecs.BOM_UTF8, b" " * width(codecs.BOM_UTF8, encoding), 1)
            self.buffer = Buffer(self.uri, self.version, clean(text), self._is_cpp)
        return self.buffer


class Documents:
    """Used by the thread that reads messages. Analysis sees only snapshots."""

    def __init__(self, encoding: Encoding) -> None:
        self._encoding = encoding
        self._open: dict[str, _Document] = {}

    def open(self, uri: str, version: int | None, text: str, language: str | None = None) -> None:
        if path := path_of(uri):
            self._open[path] = _Document(uri, version, text, language in _CPP_LANGUAGES)

    def change(self, uri: str, version: int | None, changes: Sequence[Change]) -> None:
        """A change to a file that is not open is dropped."""
        if document := self._open.get(path_of(uri) or ""):
            document.version, document.buffer = version, None
            for change in changes:
                document.apply(change, self._encoding)

    def close(self, uri: str) -> None:
        self._open.pop(path_of(uri) or "", None)

    def snapshot(self) -> Snapshot:
        return {path: document.frozen(self._encoding) for path, document in self._open.items()}


def _encoded(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text).encode()
