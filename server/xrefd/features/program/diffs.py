"""A unified diff that the tree has applied, and the texts from before it."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property

from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchedFile, PatchSet

from xrefd.model.errors import UserError
from xrefd.model.paths import absolute, folders_above, is_within, joined, parent_of, top_of
from xrefd.model.sources import is_source_name
from xrefd.workspace.workspace import Workspace

LARGEST_DIFF = 20 << 20  # bytes
_NO_FILE = "/dev/null"
_NOT_ASCII = re.compile(rb"[\x80-\xff]++")
_HAS_HEADING = re.compile(r"^(?:---|\+\+\+) \S.*\n(?:@@|\+\+\+ )|^@@ |^diff --", re.MULTILINE)


class Side:
    """One version of a file."""

    def __init__(self, path: str, text: bytes, changed: set[int]) -> None:
        self.path, self.text, self.changed = path, text, changed  # lines, from 0

    @cached_property
    def starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer(rb"\n", self.text))]

    @cached_property
    def kept(self) -> list[int]:
        return [line for line in range(len(self.starts)) if line not in self.changed]

    def line_of(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def offset_in(self, other: "Side", offset: int) -> int | None:
        """None in a line that the diff changed."""
        if (line := self.line_of(offset)) in self.changed:
            return None
        rank = min(bisect_right(self.kept, line), len(other.kept)) - 1
        return other.starts[other.kept[rank]] + offset - self.starts[line]


class Diff:
    def __init__(self, workspace: Workspace, text: str, folders: Sequence[str] = ()) -> None:
        """Its paths start from one of the folders, from the root, or from above that."""
        self._workspace = workspace
        self._folders = [*folders, workspace.root, *folders_above(workspace.root)]
        self.files: list[tuple[Side, Side]] = []  # before and after
        self.unread: list[str] = []
        for patched in _parsed(text):
            source, target = _name(patched.source_file), _name(patched.target_file)
            path = self._find(target or source, exists=bool(target))
            is_read = path and (is_source_name(path) or workspace.holds(path))
            if path and is_read and not patched.is_binary_file:
                self._add(patched, path, source, target)
            elif path or not is_source_name(target or source) or self._is_outside(target or source):
                self.unread.append(target or source)
            else:
                raise UserError(f"the diff does not fit the tree: there is no {target or source}")

    def _candidates(self, name: str) -> Iterator[str]:
        top = top_of(name)
        rest = name[len(top) + 1 :] if top else ""
        for spelling in (rest, name) if len(top) == 1 else (name, rest):  # git's prefix is a letter
            yield from (absolute(joined(folder, spelling)) for folder in self._folders if spelling)

    def _find(self, name: str, *, exists: bool) -> str | None:
        inside = [p for p in self._candidates(name) if is_within(p, self._workspace.root)]
        if exists:
            return next((self._workspace.canonical(p) for p in inside if os.path.isfile(p)), None)
        return next((p for p in inside if os.path.isdir(parent_of(p))), next(iter(inside), None))

    def _is_outside(self, name: str) -> bool:
        return any(map(os.path.isfile, self._candidates(name)))

    def _add(self, patched: PatchedFile, path: str, source: str, target: str) -> None:
        if any(after.path == path for _, after in self.files):
            raise UserError(
                f"the diff changes {target or source} twice: give one of the whole range"
            )
        if not target and os.path.exists(path):
            raise UserError(f"the diff does not fit the tree: it deletes {source}, which is there")
        text = self._workspace.text(path) if target else b""
        lines, old, at = text.split(b"\n"), list[bytes](), 0
        removed, added = set[int](), set[int]()
        for number, hunk in enumerate(patched, 1):
            start = _place_of(hunk, lines, at)
            if start is None:
                heading = str(hunk).partition("\n")[0].strip()
                raise UserError(
                    f"the diff does not fit the tree: {target} lacks the new text of hunk {number} "
                    f"({heading}); the diff must be applied already"
                )
            old += lines[at:start]
            at = start
            for line in hunk:
                if line.is_removed:
                    removed.add(len(old))
                    old.append(line.value.rstrip("\n").encode(errors="replace"))
                elif line.is_added or line.is_context:
                    added |= {at} if line.is_added else set()
                    old += lines[at : at + line.is_context]
                    at += 1
        is_moved = (
            source and target and patched.is_rename and "rename from" in str(patched.patch_info)
        )
        home = self._find(source, exists=False) if is_moved else None
        before = Side(home or path, b"\n".join(old + lines[at:]), removed)
        self.files.append((before, Side(path, text, added)))


def _name(written: str) -> str:
    """Git quotes a name that is not ASCII, with its bytes in octal."""
    if written.startswith('"'):
        return os.fsdecode(written[1:-1].encode().decode("unicode_escape").encode("latin-1"))
    return "" if written == _NO_FILE else written


def _parsed(text: str) -> PatchSet:
    if len(text) > LARGEST_DIFF:
        raise UserError(f"a diff may have at most {LARGEST_DIFF >> 20} MB")
    file, hunk = "", 0

    def lines() -> Iterator[str]:
        """The parser's errors tell neither the file nor the hunk."""
        nonlocal file, hunk
        for line in text.removesuffix("\n").split("\n"):
            yield line + "\n"
            if line.startswith("+++ "):
                file, hunk = line[4:].partition("\t")[0], 0
            hunk += line.startswith("@@")

    try:
        patches = PatchSet(lines())
    except UnidiffParseError as error:
        where = f" in {file}, hunk {max(hunk, 1)}" if file else ""
        raise UserError(f"the diff is malformed{where}: {str(error).strip()[:200]}") from None
    for patched in patches:
        if "\n@@" in f"\n{patched.patch_info or ''}" or not (patched or patched.patch_info):
            raise UserError(f"the diff is malformed in {patched.target_file}, hunk 1: bad heading")
    if text.strip() and not (patches and _HAS_HEADING.search(text)):
        raise UserError("the input is not a unified diff; one in colour needs `--no-color`")
    if len(re.findall(r"^@@", text, re.MULTILINE)) > sum(map(len, patches)):
        raise UserError(f"the diff is malformed in {file}: a hunk has a bad heading")
    return patches


def _place_of(hunk: Hunk, lines: list[bytes], earliest: int) -> int | None:
    """Where its new text is. As for `patch`, that may have moved."""
    wanted = [_plain(line.value.encode(errors="replace")) for line in hunk.target_lines()]
    stated = hunk.target_start - bool(wanted)
    starts = range(earliest, len(lines) - len(wanted) + 1)

    def fits(start: int) -> bool:
        return all(_plain(lines[start + at]) == line for at, line in enumerate(wanted))

    if stated in starts and fits(stated):
        return stated
    is_telling = any(line.is_added for line in hunk) or not any(line.is_removed for line in hunk)
    moved = (
        start for start in starts if wanted and (is_telling or len(wanted) > 1) and fits(start)
    )
    return min(moved, key=lambda start: abs(start - stated), default=None)


def _plain(line: bytes) -> bytes:
    """The diff and the file may have been read in different encodings."""
    return _NOT_ASCII.sub(b"", line).rstrip()
