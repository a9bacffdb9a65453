"""Where one compile command looks for includes."""

from typing import Literal, NamedTuple


class SearchPath(NamedTuple):
    directory: str  # that the compiler runs in
    quoted: tuple[str, ...]  # tried first, and only for `"x.h"`
    angled: tuple[str, ...]
    after: tuple[str, ...]  # tried after the machine's own folders
    forced: tuple[str, ...]  # spellings that are included ahead of the source file
    # Before all these, `"x.h"` is sought beside its file, beside each that is open, or neither.
    beside: Literal["file", "open files", "none"]
    has_machines_own: bool  # it has no system root of its own, and no `-nostdinc`
    is_whole: bool  # every response file could be read

    @property
    def folders(self) -> tuple[str, ...]:
        return self.quoted + self.angled + self.after
