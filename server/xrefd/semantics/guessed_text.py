"""What a wrong guess at a file's encoding would do to an answer."""

import re
from collections.abc import Sequence

from xrefd.config.settings import SETTINGS_NAME
from xrefd.cpp.syntax.lexer import code_of
from xrefd.model.symbols import Place
from xrefd.text import Encoding, Lines, word_around, word_offsets
from xrefd.workspace.workspace import Workspace

ADVICE = f"its encoding was only guessed: set `encoding` in {SETTINGS_NAME}"
# In Shift-JIS, GBK and Big5 that may be one character.
_BACKSLASH_OR_HALF = re.compile(rb"\\(?<=[\x80-\xff]\\)")


def may_be_misread(text: bytes) -> bool:
    return not text.isascii() and _BACKSLASH_OR_HALF.search(text) is not None


def may_hide(workspace: Workspace, path: str, word: str) -> bool:
    """Would another encoding put the word in code, where ours has it in a string or a comment?"""
    text, needle = workspace.text(path), word.encode()
    if not may_be_misread(text):
        return False

    def count(reading: bytes) -> int:
        return sum(1 for _ in word_offsets(code_of(reading), needle))

    others = workspace.other_readings(path)
    return bool(others) and max(map(count, others)) > count(text)


def hidden_use_note(path: str, word: str) -> str:
    return f"{path} may hold more uses of {word}, but {ADVICE}"


def first_unsure(workspace: Workspace, places: Sequence[Place], unit: Encoding) -> Place | None:
    """Of places in one file, one whose column in `unit` depends on the guess."""
    path = places[0].path
    # An editor that counts bytes opens such a file as Latin-1. Others take it for UTF-8.
    readings = workspace.other_readings(path, lossy=unit != "utf-8")
    text = workspace.text(path)
    for reading in readings:
        ours, theirs = Lines(text), Lines(reading)
        for place in places:
            offset = theirs.offset(*ours.position(place.offset, unit), unit)
            word = text[place.offset : place.offset + place.length]
            if not reading.startswith(word, offset) or word_around(reading, offset)[0] != offset:
                return place
    return None
