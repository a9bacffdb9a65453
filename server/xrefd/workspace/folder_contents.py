"""Which file an include names from a given folder, whichever links lie on the way."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from xrefd.model.paths import (
    as_in_tree,
    child,
    folded,
    folders_above,
    joined,
    name_of,
    relative,
    resolved,
    same_among,
    top_of,
    with_slashes,
)
from xrefd.model.sources import Sources


class FolderContents:
    """It holds while the tree's files stay the same."""

    def __init__(self, sources: Sources, roots: Sequence[str], links: Sequence[str]) -> None:
        self._sources, self._roots, self._links = sources, roots, links
        self._files: dict[tuple[str, str], str | None] = {}
        self._commanded: dict[str, Sequence[str]] = {}

    def file_in(self, folder: str, spelling: str) -> str | None:
        key = folder, spelling
        if key not in self._files:
            self._files[key] = self._find(folder, with_slashes(spelling))
        return self._files[key]

    def commanded(self, spelling: str) -> Sequence[str]:
        if spelling not in self._commanded:
            folders = self._folders_with.get(folded(top_of(spelling) or spelling), ())
            found = (self.file_in(folder, spelling) for folder in folders)
            self._commanded[spelling] = list(dict.fromkeys(filter(None, found)))
        return self._commanded[spelling]

    @cached_property
    def _folders_with(self) -> dict[str, list[str]]:
        """By the names in them. A build may name a thousand folders, too many to try each."""
        found = defaultdict(list)
        for folder in self._sources.command_folders():
            with suppress(OSError):
                for name in os.listdir(folder):
                    found[folded(name)].append(folder)
        return found

    def _find(self, folder: str, spelling: str) -> str | None:
        own, written = self._listed(joined(folder, spelling)), child(folder, spelling)
        if (own and ".." not in spelling) or "\0" in written or not os.path.isfile(written):
            return own
        real = resolved(written)
        path = as_in_tree(real, self._roots)
        if not self._sources.in_library(path):
            return self._listed(path)
        return self._behind_link(real) or self._sources.library_file(spelling, folder) or real

    def _listed(self, path: str) -> str | None:
        return same_among(path, self._sources.files_named(name_of(path)))

    def _behind_link(self, real: str) -> str | None:
        """The tree lists what its links lead to under their names."""
        for target in (real, *folders_above(real)) if self._links else ():
            if link := self._links_by_target.get(target):
                return self._listed(
                    link if target == real else joined(link, relative(real, target))
                )
        return None

    @cached_property
    def _links_by_target(self) -> dict[str, str]:
        return {resolved(link): link for link in reversed(self._links)}
