"""Replacing words in files on disk. All else in each file stays as it is, to the byte."""

import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from xrefd.decoding import clean, codec_of
from xrefd.model.errors import UserError
from xrefd.model.paths import parent_of, resolved
from xrefd.model.symbols import Place
from xrefd.text import positions
from xrefd.workspace.workspace import Workspace

_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_BOM = "\ufeff"


class Rewrite(NamedTuple):
    path: str
    codec: str
    old_lines: list[str]  # with their ends
    new_lines: list[str]

    def encoded(self, lines: list[str]) -> bytes:
        return "".join(lines).encode(self.codec)


def rewrite_of(workspace: Workspace, places: Sequence[Place], word: str) -> Rewrite:
    """The places are in one file, in order."""
    path, text = places[0].path, workspace.text(places[0].path)
    with open(path, "rb") as file:
        raw = file.read()
    if clean(raw, workspace.selection.codec) != text:
        raise UserError(f"{path} changed during the search")
    codec = codec_of(raw, workspace.selection.codec)
    old = _LINE.findall(raw.decode(codec, "replace"))
    rewrite = Rewrite(path, codec, old, list(old))
    starts = positions(text, [place.offset for place in places], "utf-32")
    for place, (line, column) in reversed(list(zip(places, starts, strict=True))):
        written, name = rewrite.new_lines[line], text[place.offset : place.offset + place.length]
        column += not line and written.startswith(_BOM)
        rewrite.new_lines[line] = written[:column] + word + written[column + len(name.decode()) :]
    with suppress(UnicodeEncodeError):
        if rewrite.encoded(rewrite.new_lines) and rewrite.encoded(old) == raw:
            return rewrite
    raise UserError(f"{path} cannot be written in {codec} without changing its other text")


def write_all(rewrites: Sequence[Rewrite]) -> None:
    """Or none. Each file is first written beside itself, and replaced only when all are."""
    drafts: dict[str, tuple[str, str]] = {}  # the new text and the old, by the file behind any link
    replaced = []
    try:
        for rewrite in rewrites:
            path = resolved(rewrite.path)
            if not os.access(path, os.W_OK):
                raise UserError(f"{rewrite.path} is read-only, so no file was changed")
            drafts[path] = _draft(path, rewrite.encoded(rewrite.new_lines)), ""
            drafts[path] = drafts[path][0], _draft(path, rewrite.encoded(rewrite.old_lines))
        for path, (new, _) in drafts.items():
            replaced.append(path)
            os.replace(new, path)
    except BaseException as error:
        for done in replaced:
            if not os.path.exists(drafts[done][0]):
                os.replace(drafts[done][1], done)
        if isinstance(error, OSError):
            raise UserError(f"{path}: {error.strerror}, so no file was changed") from None
        raise
    finally:
        for draft in (each for pair in drafts.values() for each in pair):
            with suppress(OSError):
                os.unlink(draft)


def _draft(path: str, content: bytes) -> str:
    descriptor, draft = tempfile.mkstemp(".tmp", ".xrefd-", parent_of(path))
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
        shutil.copymode(path, draft)
        with suppress(OSError, AttributeError):  # only root can, and Windows has no owners
            os.chown(draft, os.stat(path).st_uid, os.stat(path).st_gid)
    except BaseException:
        os.unlink(draft)
        raise
    return draft
