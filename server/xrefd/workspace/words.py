"""Words in files that no index speaks for."""

import os
from collections.abc import Callable, Iterable, Mapping

from xrefd.config.files import Unreadable, read_regular
from xrefd.text import WIDE_BOMS, WORD_BYTES, clean, word_offsets
from xrefd.workspace.reading import MAX_FILE_BYTES

_ONLY_WORDS = bytes(byte if byte in WORD_BYTES else ord(" ") for byte in range(256))
_KEPT_BYTES = 96 << 20  # LLVM's headers are 67 MB
_MOST_BYTES_TO_SEARCH = 256 << 20
# Cutting a text down to its distinct words costs as much as this many searches of it.
_SEARCHES_BEFORE_CONDENSING = 12


def words_of(text: bytes) -> set[bytes]:
    return set(text.translate(_ONLY_WORDS).split())


def holds_word(text: bytes, word: bytes) -> bool:
    return word in text and next(word_offsets(text, word), -1) >= 0


def may_hold(path: str, word: bytes, buffers: Mapping[str, bytes]) -> bool:
    """Asked of a skipped file or folder. One that cannot be read may hold anything."""
    if path in buffers:
        return holds_word(buffers[path], word)
    if not os.path.isfile(path):
        return os.path.isdir(path)
    try:
        if os.path.getsize(path) > _MOST_BYTES_TO_SEARCH:
            return True
        with open(path, "rb") as file:
            tail = b""
            while chunk := file.read(MAX_FILE_BYTES):
                if holds_word(tail + (chunk if tail else clean(chunk)), word):
                    return True
                tail = chunk[-len(word) - 1 :]
    except OSError:
        return True
    return False


class WordScanner:
    """Searches files one by one. A query asks about the headers often, so those are kept."""

    def __init__(self, on_unreadable: Callable[[str, str], None], poll: Callable[[], None]) -> None:
        self._on_unreadable, self._poll = on_unreadable, poll
        self._kept: dict[str, bytes] = {}
        self._room = _KEPT_BYTES
        self._searches = 0

    def search_headers(
        self, word: bytes, paths: Iterable[str], buffers: Mapping[str, bytes]
    ) -> list[str]:
        self._searches += 1
        if self._searches == _SEARCHES_BEFORE_CONDENSING:
            self._condense()
        found, kept = [], self._kept
        for path in paths:
            text = buffers[path] if path in buffers else kept.get(path)
            if text is None:
                text = clean(self._read(path))
                if len(text) <= self._room:
                    kept[path] = text
                    self._room -= len(text)
            if holds_word(text, word):
                found.append(path)
        return found

    def search(self, word: bytes, paths: Iterable[str], buffers: Mapping[str, bytes]) -> list[str]:
        found, is_plain = [], word.isascii()
        for path in paths:
            text = buffers[path] if path in buffers else self._read(path)
            # An ASCII word has the same bytes in every encoding but the wide ones.
            might = not is_plain or word in text or text.startswith(WIDE_BOMS)
            if might and holds_word(clean(text), word):
                found.append(path)
        return found

    def forget(self, path: str) -> None:
        self._room += len(self._kept.pop(path, b""))

    def _read(self, path: str) -> bytes:
        self._poll()
        try:
            found = read_regular(path, MAX_FILE_BYTES)
        except Unreadable as error:
            self._on_unreadable(path, str(error))
            return b""
        return found[0] if found else b""

    def _condense(self) -> None:
        for path, text in self._kept.items():
            self._poll()
            self._kept[path] = words = b" ".join(words_of(text))
            self._room += len(text) - len(words)
