"""Finds includes as the compiler would, given a compile database.

A header has no command. It takes that of a file which includes it, and since finding one is dear,
that is done only for an include whose meaning depends on it.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from xrefd.model.facts import Include
from xrefd.model.paths import (
    folded,
    folder_of,
    folders_above,
    name_in,
    name_of,
    prefix_of,
    with_slashes,
)
from xrefd.model.search_path import SearchPath
from xrefd.model.sources import Sources, is_header, is_of_system

_MOST_HEADERS_CLIMBED = 40  # on the way from one header to a file with a command
_MOST_FILES_WALKED = 1500


class _Opened(NamedTuple):
    """How a compiler comes to read a file."""

    search: SearchPath
    files: tuple[str, ...]  # that are open then: itself, its includer, and so on


class Commands:
    def __init__(
        self,
        sources: Sources,
        guess: Callable[[str, bool, str], Sequence[str]],
        file_in: Callable[[str, str], str | None],
        naming: Callable[[str], Iterator[str]],
    ) -> None:
        """`guess` resolves an include with no command. `naming` gives the files that may include
        one, nearest first."""
        self._sources, self._guess, self._file_in, self._naming = sources, guess, file_in, naming
        self._opened: dict[str, _Opened | None] = {}

    def resolve(self, spelling: str, angled: bool, asker: str) -> Sequence[str]:
        sources = self._sources
        is_outside = sources.in_library(asker)
        if not is_outside and (own := sources.search_path(asker)):
            return self._as_commanded(spelling, angled, _Opened(own, (asker,)))
        if is_outside or is_header(asker):
            if (found := self._under_any_command(spelling, angled, asker)) is not None:
                return found
            if opened := self._opening(asker):
                return self._as_commanded(spelling, angled, opened)
        if near := self._nearest_command(asker):
            unsure = near._replace(is_whole=False)
            return self._as_commanded(spelling, angled, _Opened(unsure, (asker,)))
        return self._guess(spelling, angled, asker)

    def forced(self, path: str) -> list[str]:
        search = None if self._sources.in_library(path) else self._sources.search_path(path)
        return [each for each in self._forced_by(search, path) if each != path] if search else []

    def forced_into(self, header: str) -> list[str]:
        if folded(name_of(header)) not in self._forced_names:
            return []
        return [path for path in self._sources.paths() if header in self.forced(path)]

    @cached_property
    def _forced_names(self) -> set[str]:
        searches = self._sources.search_paths()
        return {folded(name_in(spelling)) for search in searches for spelling in search.forced}

    def _forced_by(self, search: SearchPath, source: str) -> Iterator[str]:
        first = [search.directory]
        if search.beside == "open files":
            first.append(folder_of(source))
        for spelling in search.forced:
            if found := next(self._hits(spelling, (*first, *search.quoted), search), None):
                yield found

    def _as_commanded(self, spelling: str, angled: bool, opened: _Opened) -> Sequence[str]:
        """What the command does not find may be guessed, as a database is often out of date."""
        if found := self._find(spelling, angled, opened):
            return (found,)
        search, asker = opened.search, opened.files[0]
        guessed = self._guess(spelling, angled, asker)
        if not (angled and guessed and search.is_whole):
            return guessed
        if guessed[0] in self._files_in(self._sources.set_folders(asker), spelling):
            return guessed
        for_quotes = self._files_in((folder_of(asker), *search.quoted), spelling)
        if guessed[0] in for_quotes or is_of_system(Include(spelling, 0, angled)):
            path = self._sources.library_file(spelling)
            return (path,) if path else ()
        return guessed

    def _find(self, spelling: str, angled: bool, opened: _Opened) -> str | None:
        search, files = opened
        if name_in(spelling) == name_of(files[0]):
            hits = list(self._hits(spelling, () if angled else search.quoted, search))
            if files[0] in hits[:-1]:  # `#include_next`; else it would include itself
                return hits[hits.index(files[0]) + 1]
        beside = {"file": files[:1], "open files": files, "none": ()}[search.beside]
        first = () if angled else (*map(folder_of, beside), *search.quoted)
        return next(self._hits(spelling, first, search), None)

    def _hits(self, spelling: str, first: Sequence[str], search: SearchPath) -> Iterator[str]:
        yield from self._files_in((*first, *search.angled), spelling)
        for path in self._files_in(search.after, spelling):
            yield (search.has_machines_own and self._sources.library_file(spelling)) or path

    def _files_in(self, folders: Sequence[str], spelling: str) -> Iterator[str]:
        return filter(None, (self._file_in(folder, spelling) for folder in folders))

    def _under_any_command(self, spelling: str, angled: bool, header: str) -> Sequence[str] | None:
        """None if it matters which command reads the header."""
        beside = None if angled else self._file_in(folder_of(header), spelling)
        if beside and beside != header and "none" not in self._ways_beside:
            return (beside,)
        if "./" in spelling:
            return None
        named, guessed = self._named(spelling), self._guess(spelling, angled, header)
        own = [path for path in {*named, *guessed} if not self._sources.in_library(path)]
        if "open files" in self._ways_beside and not angled:
            own = [*{*own, *self._sources.files_named(name_in(spelling))}]
        if len({*named, *own}) > 1:
            return None
        if angled and own and (not named or is_of_system(Include(spelling, 0, angled))):
            return None  # the system may have one too
        if angled and not self._only_quoted.isdisjoint(f for p in named for f in folders_above(p)):
            return None
        return named or guessed

    def _named(self, spelling: str) -> list[str]:
        named = self._sources.commanded_files(spelling)
        return [path for path in named if self._file_in(folder_of(path), name_of(path))]

    @cached_property
    def _ways_beside(self) -> set[str]:
        return {search.beside for search in self._sources.search_paths()}

    @cached_property
    def _only_quoted(self) -> set[str]:
        searches = self._sources.search_paths()
        quoted = {folder for search in searches for folder in search.quoted}
        return quoted.difference(*(search.angled for search in searches))

    def _opening(self, header: str) -> _Opened | None:
        if header not in self._opened:
            is_outside = self._sources.in_library(header)
            climbed = None if is_outside else self._climb((header,), {header})
            self._opened[header] = climbed or self._walked.get(header)
        return self._opened[header]

    def _climb(self, below: tuple[str, ...], seen: set[str]) -> _Opened | None:
        """`below` ends with the header, and each file in it may include the next. Whether it does
        is known only at the top, so no other header's result is used, and no order matters."""
        for source in self.forced_into(below[0])[:1]:
            search = self._sources.search_path(source)
            if search and (opened := self._descend(_Opened(search, (below[0], source)), below[1:])):
                return opened
        headers = []
        for other in self._naming(below[0]):
            if other in below or not self._includes_of(other, below[0]):
                continue
            if not (search := self._sources.search_path(other)):
                headers += [other] * is_header(other)
            elif opened := self._descend(_Opened(search, (other,)), below):
                return opened
        for other in headers:
            if other not in seen and len(seen) < _MOST_HEADERS_CLIMBED:
                seen.add(other)
                if opened := self._climb((other, *below), seen):
                    return opened
        return None

    def _descend(self, opened: _Opened, chain: tuple[str, ...]) -> _Opened | None:
        for path in chain:
            includes = self._includes_of(opened.files[0], path)
            found = (self._find(with_slashes(i.spelling), i.angled, opened) for i in includes)
            if path not in found:
                return None
            opened = _Opened(opened.search, (path, *opened.files))
        return opened

    def _includes_of(self, includer: str, path: str) -> list[Include]:
        name, includes = folded(name_of(path)), self._sources.includes(includer)
        return [include for include in includes if folded(name_in(include.spelling)) == name]

    @cached_property
    def _walked(self) -> dict[str, _Opened]:
        """Nothing lists who includes a header among those outside the tree. So this goes down from
        the sources, as far as is cheap."""
        sources, found = self._sources, dict[str, _Opened]()
        if not any(map(sources.in_library, map(prefix_of, sources.command_folders()))):
            return found
        for source in sources.paths():
            search = None if is_header(source) else sources.search_path(source)
            if search is None:
                continue
            pending = [_Opened(search, (source,))]
            pending += [_Opened(search, (header, source)) for header in self.forced(source)]
            while pending:
                opened = pending.pop()
                if found.setdefault(opened.files[0], opened) is not opened:
                    continue
                if len(found) >= _MOST_FILES_WALKED:
                    return found
                sources.check_cancelled()
                for include in reversed(sources.includes(opened.files[0])):
                    if path := self._find(with_slashes(include.spelling), include.angled, opened):
                        pending.append(_Opened(search, (path, *opened.files)))
        return found

    def _nearest_command(self, path: str) -> SearchPath | None:
        """A neighbour's. Outside the tree, the first that names a folder above the file."""
        if not self._sources.in_library(path):
            return self._sources.search_path(path, or_neighbours=True)
        return next(filter(None, map(self._first_naming.get, folders_above(path))), None)

    @cached_property
    def _first_naming(self) -> dict[str, SearchPath]:
        searches = reversed(self._sources.search_paths())
        return {folder: search for search in searches for folder in search.folders}
