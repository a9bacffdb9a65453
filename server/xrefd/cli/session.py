"""Open the tree that a command is about, and turn its arguments into places and symbols."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from xrefd.cli.options import NothingFound
from xrefd.cli.progress import ProgressBars, index_with_bars
from xrefd.cli.terminal import warn
from xrefd.cli.trees import PathNames, existing, open_workspace
from xrefd.features.lines import declared_between
from xrefd.features.project import Project
from xrefd.features.targets import find_targets, is_name, sought_as
from xrefd.model.errors import UserError
from xrefd.model.paths import inside_any
from xrefd.model.sources import DIALECT_SUFFIXES, is_source_name, suffix_of
from xrefd.model.spellings import Target, is_spelling
from xrefd.model.symbols import Place, Symbol, word_of
from xrefd.text import IDENTIFIER, Lines, counted, positions, word_offsets

_Answer = TypeVar("_Answer")
_ATTEMPTS = 4  # at an answer, while files keep changing
_SECONDS_BEFORE_A_BAR = 2
_FILES_WORTH_AN_INDEX = 200
_LONGEST_NAME = 1000
_LONGEST_MESSAGE = 4096
_BYTES_TO_SUGGEST_FROM = 400
_POSITION = re.compile(r"(.*?[^:]):([0-9]{1,9}):([0-9]{1,9}|[^\W\d]\w*):?", re.DOTALL)
_LINE = re.compile(r"(.{1,5000}):([0-9]{1,9}):?", re.DOTALL)


class Position(NamedTuple):
    path: str
    line: int  # from 1
    column: int | str  # in bytes, from 1; a name on the line; or empty, for what the line declares


def parse_target(target: str) -> Position | str:
    """FILE:LINE:COLUMN, FILE:LINE:NAME, or else a name, a flag or a message."""
    if len(target) <= _LONGEST_NAME * 5 and (found := _POSITION.fullmatch(target)):
        column = int(found[3]) if found[3].isdecimal() else found[3]
        return Position(found[1], int(found[2]), column)
    if (found := _LINE.fullmatch(target)) and os.path.isfile(found[1]):
        return Position(found[1], int(found[2]), "")
    name = target.strip()
    noun, limit = ("message", _LONGEST_MESSAGE) if " " in name else ("name", _LONGEST_NAME)
    if len(target) > limit:
        raise UserError(f"a {noun} may have at most {limit} characters")
    if not name.endswith("operator()") and is_name(name.removesuffix("()")):
        name = name.removesuffix("()")
    if not (is_name(name) or is_spelling(name)) or re.search(r"^[^-].*:\d+:?$", name):
        raise no_target(target)
    return name


def no_target(text: str) -> UserError:
    return UserError(f"expected FILE:LINE:COLUMN or a name such as Class::member, got '{text}'")


class Session:
    def __init__(self, *about: Position | str) -> None:
        """`about` holds the files and folders that the user named, which lead to the root."""
        paths = [existing(one.path if isinstance(one, Position) else one) for one in about]
        self.workspace = open_workspace(paths)
        self.project = Project(self.workspace)
        self.bars = ProgressBars(_SECONDS_BEFORE_A_BAR)
        self.project.semantics.link_for_searches(partial(self.bars.show, "linking"))
        self.shown = PathNames(self.workspace.root)
        self._asked_at = 0

    @classmethod
    def on(cls, target: Position | str, paths: Sequence[str] = ()) -> "Session":
        return cls(target, *paths) if isinstance(target, Position) else cls(*paths)

    def settled(self, ask: Callable[[], _Answer], *, warns: bool = True) -> _Answer:
        """Ask again if a file changed meanwhile, so that no answer mixes two states of the tree."""
        try:
            for _ in range(_ATTEMPTS):
                self._asked_at = self.workspace.generation
                try:
                    answer = ask()
                except (UserError, LookupError):
                    if self.workspace.generation == self._asked_at:
                        raise
                else:
                    if self.workspace.generation == self._asked_at:
                        return answer
            raise UserError("the files keep changing: try again when they have settled")
        finally:
            self.bars.close()
            for problem in self.workspace.left_out if warns else ():
                warn(problem)

    def warnings_for(self, notes: Iterable[str]) -> list[str]:
        """The distinct notes that `settled` does not warn of by itself."""
        return [note for note in dict.fromkeys(notes) if note not in self.workspace.left_out]

    def get_ready_for(self, word: str) -> None:
        """With no index, a common name costs more scans of the tree than the first stage does.
        Call it before any result is gathered."""
        workspace = self.workspace
        if len(workspace.files_with_word(word)) > _FILES_WORTH_AN_INDEX:
            if not workspace.view().has_index():
                index_with_bars(workspace, quick=True)
                self._asked_at = workspace.generation
            if not workspace.is_done() and sys.stderr.isatty():
                warn(f"{word} is a common name: `xrefd index` makes such answers faster")

    def source(self, given: str) -> str:
        """The workspace's path for a file that the user named."""
        path = self.workspace.canonical(given)
        if os.path.isdir(path):
            raise UserError(f"{given}: is a folder, not a file")
        if not self.workspace.text(path) and (why := self.workspace.skipped().get(path)):
            raise UserError(f"{given}: {why}")
        return path

    def files_under(self, given: Sequence[str]) -> list[str]:
        paths = [self.workspace.canonical(path) for path in given]
        files = {self.source(path) for path in given if not os.path.isdir(path)}
        if folders := list(filter(os.path.isdir, paths)):
            files.update(inside_any(self.workspace.paths(), folders))
        return sorted(files)

    def place(self, position: Position) -> Place:
        """The word at the position."""
        given, number, column = position
        if column == "":
            raise no_target(f"{given}:{number}")
        path = self.source(given)
        if number < 1 or column == 0:
            raise UserError(f"{given}:{number}:{column}: lines and columns count from 1")
        line, start = self._line_at(path, position)
        if isinstance(column, str):
            offsets = [start + at for at in word_offsets(line, column.encode())]
            offsets.sort(key=lambda offset: not self.project.semantics.symbols_at(path, offset))
        else:
            offsets = [start + column - 1] if column <= len(line) + 1 else []
        if offsets and self.project.semantics.symbols_at(path, offsets[0]):
            return self.project.semantics.place_at(path, offsets[0])
        raise UserError(
            f"{given}:{number}:{column}: {self._why_no_name(path, start, line, offsets)}"
        )

    def _line_at(self, path: str, position: Position) -> tuple[bytes, int]:
        """With the offset of its start."""
        given, number, _ = position
        lines = Lines(text := self.workspace.text(path))
        line_count = len(lines) - text.endswith(b"\n")
        if not 1 <= number <= line_count:
            raise UserError(f"{given}:{number}: the file has {counted(line_count, 'line')}")
        return lines.line(number - 1), lines.offset(number - 1, 0, "utf-8")

    def _declared_on(self, position: Position) -> list[Symbol]:
        given, number, _ = position
        line, start = self._line_at(path := self.source(given), position)
        if symbols := declared_between(self.project, path, start, start + len(line)):
            return symbols
        names = self._why_no_name(path, start, line, []).replace(
            "no name here", "it declares nothing"
        )
        raise UserError(f"{given}:{number}: {names}")

    def why_unread(self, path: str) -> str | None:
        if why := self.workspace.skipped().get(path):
            return f"the file was skipped: {why}"
        if suffix_of(path) in DIALECT_SUFFIXES and self.project.semantics.dialect_for(path) is None:
            return "xrefd does not read this kind of file in this tree"
        return None

    def _why_no_name(self, path: str, start: int, line: bytes, offsets: list[int]) -> str:
        if why := self.why_unread(path):
            return why
        names = [
            f"{word[0].decode(errors='ignore')} (column {word.start() + 1})"
            for word in re.finditer(IDENTIFIER, line[:_BYTES_TO_SUGGEST_FROM])
            if self.project.semantics.symbols_at(path, start + word.start())
        ]
        cause = "no name here"
        if offsets and (place := self.project.semantics.place_at(path, offsets[0])).length:
            word = line[place.offset - start :][: min(place.length, 80)].decode(errors="replace")
            cause = f"'{word}' names no symbol here"
        return f"{cause}; the line has {', '.join(names[:6])}" if names else cause

    def targets(self, target: Position | str, within: Sequence[str] | None = None) -> list[Target]:
        """A bare name with `within` means the symbols that those files declare or use."""
        if isinstance(target, Position) and target.column == "":
            return list(map(Target, self._declared_on(target)))
        if isinstance(target, Position):
            place = self.place(target)
            return list(map(Target, self.project.semantics.symbols_at(place.path, place.offset)))
        if is_name(target) and (within is None or "::" in target):
            self.get_ready_for(word_of(target.rpartition("::")[2]))
        found = find_targets(self.project, target, within)
        if found.targets:
            return found.targets
        if not is_name(target) and (os.path.exists(target) or is_source_name(target)):
            raise no_target(target)
        word = word_of(target.rpartition("::")[2])
        holders = within or (self.workspace.files_with_word(word) if is_name(target) else ())
        self.warn_of_gaps(holders)
        hint = f"; did you mean {' or '.join(found.near)}?" if found.near else ""
        where = self.workspace.root if within is None or not is_name(target) else "those paths"
        raise NothingFound(f"no {sought_as(target)} in {where}{hint}")

    def warn_of_gaps(self, paths: Sequence[str] = ()) -> None:
        """Why a symbol that was not found may exist all the same. The files hold its name."""
        semantics = self.project.semantics
        for note in semantics.missing_headers(paths) + semantics.gaps(None).in_definitions():
            warn(note)

    def position_of(self, place: Place) -> Position:
        [(line, column)] = positions(self.workspace.text(place.path), [place.offset], "utf-8")
        return Position(self.shown(place.path), line + 1, column + 1)

    def where(self, place: Place) -> str:
        return ":".join(map(str, self.position_of(place)))
