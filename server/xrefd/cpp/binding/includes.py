"""Find included files with no flags, and work out which files each file sees."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from xrefd.config.profile import Profile
from xrefd.cpp.syntax.includes import MODULE_SUFFIX
from xrefd.model.paths import (
    all_inside,
    ending_of,
    folded,
    folder_of,
    folds_case,
    is_inside,
    joined,
    may_name,
    name_in,
    name_of,
    near_glob,
    prefix_of,
    relative,
    same_among,
    shared_depth,
    starting_with,
    with_ending,
    with_slashes,
)
from xrefd.model.sources import (
    CPP_SUFFIXES,
    LIST_SUFFIXES,
    MODULE_SUFFIXES,
    Sources,
    is_header,
    is_of_system,
    is_test,
    outside_tests,
    suffix_of,
)

if TYPE_CHECKING:
    from xrefd.cpp.binding.commands import Commands

_FRAGMENT_SUFFIXES = (*LIST_SUFFIXES, ".inl", ".ipp", ".tcc", ".tpp", ".txx")
_LONGEST_CHAIN = 8  # of headers that are followed up to a source file that includes them


class View(NamedTuple):
    """A set of files. Headers are bits, since a file sees hundreds and sets would be slow."""

    headers: int
    sources: frozenset[str]

    def joined(self, other: "View") -> "View":
        return View(self.headers | other.headers, self.sources | other.sources)


NOTHING = View(0, frozenset())


class IncludeGraph:
    """It holds while the set of files and their includes stay the same."""

    def __init__(self, sources: Sources, profile: Profile) -> None:
        self._sources, self._profile = sources, profile
        self._numbers: dict[str, int] = {}
        self._headers: list[str] = []
        self._resolved: dict[tuple[str, bool, str], Sequence[str]] = {}
        self._by_command: dict[tuple[str, bool, str], Sequence[str]] = {}
        self._only: dict[str, Sequence[str]] = {}  # spellings that mean one file from any folder
        self._edges: dict[str, list[str]] = {}
        self._views: dict[str, View] = {}
        self._includers: dict[str, str | None] = {}
        self._below: dict[str, Sequence[str]] = {}
        self._mapped: dict[str, Sequence[str]] = {}
        self._built: dict[str, list[str]] | None = None
        self._per_target: View | None = None
        self._broken: set[str] = set()
        self._broken_headers = 0
        self._unbuilt: dict[str, list[str]] = {}
        self._unbuilt_headers = 0

    def bit(self, header: str) -> int:
        number = self._numbers.get(header)
        if number is None:
            number = self._numbers[header] = len(self._headers)
            self._headers.append(header)
        return 1 << number

    def headers_in(self, bits: int) -> Iterator[str]:
        while bits:
            number = bits.bit_length() - 1
            bits ^= 1 << number
            yield self._headers[number]

    def holds(self, view: View, path: str) -> bool:
        number = self._numbers.get(path)
        return path in view.sources if number is None else bool(view.headers >> number & 1)

    def only(self, path: str) -> View:
        if path in self._numbers or is_header(path):
            return View(self.bit(path), NOTHING.sources)
        return View(0, frozenset((path,)))

    def resolve(self, spelling: str, angled: bool, asker: str) -> Sequence[str]:
        """One file; several where the profile maps a build's header to its sources; or none."""
        if spelling in self._profile.headers:
            return self._sources_of(spelling)
        if spelling.endswith(MODULE_SUFFIX):
            return self._modules.get(spelling, ())
        if not self._sources.has_commands():
            return self._uncommanded(spelling, angled, asker)
        key = spelling, angled, asker
        if key not in self._by_command:
            self._by_command[key] = self._commands.resolve(with_slashes(spelling), angled, asker)
        return self._by_command[key]

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._sources.paths_ending(MODULE_SUFFIXES):
            for spelling in self.modules_of(path):
                found.setdefault(spelling, []).append(path)
        return found

    def modules_of(self, path: str) -> list[str]:
        """How importers spell it."""
        includes = self._sources.includes(path) if path.endswith(MODULE_SUFFIXES) else ()
        return [i.spelling for i in includes if i.angled and i.spelling.endswith(MODULE_SUFFIX)]

    @cached_property
    def _commands(self) -> "Commands":
        from xrefd.cpp.binding.commands import Commands

        return Commands(self._sources, self._uncommanded, self._file_in, self._naming)

    def _uncommanded(self, spelling: str, angled: bool, asker: str) -> Sequence[str]:
        if self._sources.in_library(asker):
            return self._from_library(with_slashes(spelling), angled, asker)
        if folders := self._sources.set_folders(asker):
            for base in folders if angled else (folder_of(asker), *folders):
                if path := self._file_in(base, spelling):
                    return (path,)
        if found := self._only.get(spelling):
            return found
        folder = folder_of(asker)
        key = spelling, angled, folder
        found = self._resolved.get(key)
        if found is None:
            spelling = with_slashes(spelling)
            found = self._guess(spelling, angled, folder) or self._in_libraries(spelling)
            self._resolved[key] = found
        return found

    def _file_in(self, folder: str, spelling: str) -> str | None:
        """None for a file outside the tree that a build made from the tree's own lists."""
        sources = self._sources
        path = sources.file_in(folder, spelling)
        is_foreign_list = path and spelling.endswith(".inc") and sources.in_library(path)
        return None if is_foreign_list and path != sources.library_file(spelling) else path

    def _in_libraries(self, spelling: str) -> Sequence[str]:
        path = self._sources.library_file(spelling)
        return (path,) if path else ()

    def _from_library(self, spelling: str, angled: bool, asker: str) -> Sequence[str]:
        key = spelling, angled, folder_of(asker)
        if key not in self._resolved:
            sources = self._sources
            folders = [*([] if angled else [key[2]]), *sources.set_folders(asker)]
            found: Sequence[str] = ()
            for folder in folders:
                path = joined(folder, spelling)
                if not sources.in_library(path):
                    own = same_among(path, sources.files_named(name_of(path)))
                else:
                    own = sources.library_file(spelling, folder)
                if own:
                    found = (own,)
                    break
            self._resolved[key] = (
                found
                or self._in_libraries(spelling)
                or ("/" in spelling and self._guess(spelling, angled, key[2]))
                or ()
            )
        return self._resolved[key]

    def _guess(self, spelling: str, angled: bool, folder: str) -> Sequence[str]:
        named = self._sources.files_named(name_in(spelling))
        if not named or suffix_of(spelling) not in CPP_SUFFIXES:
            return ()
        tail = ending_of(spelling)
        beside = joined(folder, spelling) if "./" in spelling else folder + tail[1:]
        if own := same_among(beside, named):
            return (own,)
        root = self._sources.root
        named = with_ending(named, tail)
        if (
            len(named) == 1
            and "/" in spelling
            and "./" not in spelling
            and not is_test(named[0], root)
        ):
            self._only[spelling] = named
            return named
        ranked, include = [], prefix_of("include")
        for path in named:
            base = path[: 1 - len(tail)] if len(tail) > 1 else path
            above = is_inside(folder, base.removesuffix(include))
            # `<string.h>` is the system's, however many copies the tree holds.
            is_system = angled and "/" not in spelling
            if above or not (is_system or (is_test(path, root) and not is_test(folder, root))):
                ranked.append((not above, -shared_depth(folder, path), len(base), path))
        return (min(ranked)[-1],) if ranked else ()

    def _sources_of(self, header: str) -> Sequence[str]:
        if header not in self._mapped:
            found: dict[str, None] = {}
            for glob in self._profile.headers[header]:
                found |= dict.fromkeys(self._matching(glob))
            self._mapped[header] = list(found)
        return self._mapped[header]

    def _matching(self, glob: str) -> list[str]:
        """Each `{target}` in the glob stands for the same name."""
        glob = glob.replace("{target}", self._profile.target or "{target}")
        root = self._sources.root
        near = near_glob(self._sources.paths_in, root, glob)
        pattern = re.escape(glob).replace(r"\*", "[^/]*").replace(r"\{target\}", "([^/]+)", 1)
        matches = re.compile(pattern.replace(r"\{target\}", r"\1")).fullmatch
        return [path for path in near if matches(relative(path, root))]

    def built_from(self, path: str) -> list[str]:
        """The names of the headers that the build makes from the file."""
        if self._built is None:
            self._built = {}
            for header in self._profile.headers:
                for source in self._sources_of(header):
                    self._built.setdefault(source, []).append(name_in(header))
        return self._built.get(path, [])

    def _is_per_target(self, header: str) -> bool:
        return any(
            "{target}" in glob and glob.endswith(".h") for glob in self._profile.headers[header]
        )

    def per_target(self) -> View:
        """The headers of all the targets, of which a build would take one."""
        if self._per_target is None:
            bits = 0
            for header in filter(self._is_per_target, self._profile.headers):
                for path in filter(is_header, self._sources_of(header)):
                    bits |= self.bit(path)
            self._per_target = View(bits, NOTHING.sources)
        return self._per_target

    def forced(self, path: str) -> Sequence[str]:
        """What its compile command includes ahead of it."""
        return self._commands.forced(path) if self._sources.has_commands() else ()

    def forced_into(self, header: str) -> Sequence[str]:
        return self._commands.forced_into(header) if self._sources.has_commands() else ()

    def included_by(self, path: str) -> list[str]:
        edges = self._edges.get(path)
        if edges is None:
            mapped = self._profile.headers
            edges = list(self.forced(path))
            for include in self._sources.includes(path):
                spelling = include.spelling
                if spelling in mapped and self._is_per_target(spelling):
                    continue
                if targets := self.resolve(spelling, include.angled, path):
                    edges += targets
                elif spelling.endswith(LIST_SUFFIXES):
                    self._unbuilt.setdefault(path, []).append(spelling)
                    self._unbuilt_headers |= self.only(path).headers
                elif not (
                    spelling in mapped or is_of_system(include) or self._sources.in_library(path)
                ):
                    self._broken.add(path)
                    self._broken_headers |= self.only(path).headers
            self._edges[path] = edges
        return edges

    def unbuilt_by(self, path: str) -> Sequence[str]:
        """The lists that it includes and that were not found, so a build makes them."""
        self.included_by(path)
        return self._unbuilt.get(path, ())

    def with_unbuilt(self, view: View) -> View:
        sources = frozenset(path for path in view.sources if path in self._unbuilt)
        return View(view.headers & self._unbuilt_headers, sources)

    def lacks_include(self, path: str) -> bool:
        self.included_by(path)
        return path in self._broken

    def has_gap(self, path: str) -> bool:
        """Does it include, at any depth, a header of the project that was not found? Only a
        build can tell what that one includes. A generated list includes nothing."""
        view = self.view(path)
        return bool(view.headers & self._broken_headers or view.sources & self._broken)

    def includes(self, asker: str, path: str) -> bool:
        """Directly. It follows none of the asker's other includes."""
        if asker in self._edges:
            return path in self._edges[asker]
        name = folded(name_of(path))
        return path in self.forced(asker) or any(
            path in self.resolve(include.spelling, include.angled, asker)
            for include in self._sources.includes(asker)
            if folded(include.spelling).endswith(name)
        )

    def view(self, path: str) -> View:
        """The file and all that it includes, at any depth."""
        if path not in self._views:
            self._close_over(path)
        return self._views[path]

    def _close_over(self, start: str) -> None:
        """Tarjan's algorithm, without recursion: files in a cycle share one view."""
        views = self._views
        order, lowest, open_files = {start: 0}, {start: 0}, [start]
        walk = [(start, iter(self.included_by(start)))]
        while walk:
            path, edges = walk[-1]
            for target in edges:
                if target in views:
                    continue
                if target not in order:
                    order[target] = lowest[target] = len(order)
                    open_files.append(target)
                    walk.append((target, iter(self.included_by(target))))
                    break
                lowest[path] = min(lowest[path], order[target])
            else:
                walk.pop()
                if walk:
                    lowest[walk[-1][0]] = min(lowest[walk[-1][0]], lowest[path])
                if lowest[path] == order[path]:
                    cycle = [open_files.pop()]
                    while cycle[-1] != path:
                        cycle.append(open_files.pop())
                    views.update(dict.fromkeys(cycle, self._union(cycle)))

    def _union(self, cycle: list[str]) -> View:
        headers, sources = 0, NOTHING.sources
        for path in cycle:
            for view in (self.only(path), *map(self._views.get, self._edges[path])):
                if view is not None:
                    headers |= view.headers
                    if view.sources:
                        sources |= view.sources
        return View(headers, sources)

    def includers(self, path: str) -> Iterator[str]:
        """The files that include it directly, nearest first."""
        if self._sources.in_library(path):
            return self._library_includers(path)
        return (other for other in self._naming(path) if path in self.included_by(other))

    def _naming(self, path: str) -> Iterator[str]:
        """Those that may include it, nearest first."""
        name = name_of(path)
        stem = path.rpartition(".")[0] + "."
        root = self._sources.root
        indexed = self._sources.includers(name)

        def rank(other: str) -> tuple[int, bool, bool, str]:
            return -shared_depth(path, other), not other.startswith(stem), is_header(other), other

        for group in self._mentioning(path) if indexed is None else [indexed]:
            for other in sorted(group, key=rank):
                if other == path or (is_test(other, root) and not is_test(path, root)):
                    continue
                if suffix_of(other) not in CPP_SUFFIXES:
                    continue
                self._sources.check_cancelled()
                if indexed is not None or may_name(self._sources.text(other), name):
                    yield other

    def _library_includers(self, path: str) -> Iterator[str]:
        """A library's headers stand alone. Its fragments belong to a header beside them."""
        if path.endswith(_FRAGMENT_SUFFIXES):
            name = name_of(path)
            beside = self._sources.library_files_in(folder_of(path))
            for other in sorted(beside, key=lambda other: not path.startswith(other)):
                is_named = (
                    is_header(other) and other != path and may_name(self._sources.text(other), name)
                )
                if is_named and path in self.included_by(other):
                    yield other

    def _mentioning(self, path: str) -> Iterator[Sequence[str]]:
        """With no index, in the order of their rank: its namesakes, the other files beside and
        below it, and only then those of the whole tree."""
        folder, name = folder_of(path), name_of(path)
        paths, root, stem = self._sources.paths(), self._sources.root, path.rpartition(".")[0] + "."
        yield starting_with(paths, stem)
        if folder not in self._below:
            below = all_inside(paths, folder)
            self._below[folder] = below if is_test(path, root) else outside_tests(below, root)
        yield [other for other in self._below[folder] if not other.startswith(stem)]
        words = re.findall(r"(?<!\w)[A-Za-z_]\w*", name.rpartition(".")[0])
        is_exact = words and not folds_case()  # words have a case, though file names may not
        far = self._sources.files_with_word(max(words, key=len)) if is_exact else paths
        yield [other for other in far if not is_inside(other, folder)]

    def includer(self, path: str) -> str | None:
        if path not in self._includers:
            self._includers[path] = next(self.includers(path), None)
        return self._includers[path]

    def context(self, path: str) -> View:
        """What a file sees once it is included, as a header that includes nothing relies on."""
        view = self.view(path)
        for _ in range(_LONGEST_CHAIN):
            # A source file with includes of its own is seldom included, and finding out is dear.
            is_fragment = is_header(path) or not self._sources.includes(path)
            includer = self.includer(path) if is_fragment else None
            if includer is None:
                break
            view, path = view.joined(self.view(includer)), includer
        for header in self._sources.prelude_of(path) if self._sources.in_library(path) else ():
            view = view.joined(self.view(header))
        return view.joined(self.per_target())
