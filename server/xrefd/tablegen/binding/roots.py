"""Which root a file is read through, and what is known of each root."""

import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property

from msgspec.msgpack import encode

from xrefd.model.derived import by_content, digest, load
from xrefd.model.paths import ending_of, folders_above, parent_of
from xrefd.tablegen.binding.declarations import Declarations
from xrefd.tablegen.binding.symbols import Expansion
from xrefd.tablegen.expansion.caches import code_version
from xrefd.tablegen.expansion.catalog import catalog_key, catalog_source
from xrefd.tablegen.expansion.rules import Generator, Rules
from xrefd.tablegen.expansion.units import Files, nearest
from xrefd.tablegen.expansion.user_rules import Scan, bounded_scans
from xrefd.text import word_offsets

_SUFFIXES = (".td", ".TD", ".Td", ".tD")
_ROOTS_KEPT = 2  # a target's syntax trees take up to 60 MB


def is_tablegen(path: str) -> bool:
    return path.endswith(_SUFFIXES)


@cache
def matches_of(pattern: str) -> Callable[[bytes], frozenset[str]]:
    """A remembered scan for the pattern's last group, or for all of it if it has none."""
    regex = re.compile(pattern.encode())
    return by_content(
        lambda text: frozenset(m[m.lastindex or 0].decode("latin-1") for m in regex.finditer(text))
    )


def _knows_own_parents(files: Files, root: str) -> bool:
    return Declarations(files, root).knows_parents_in(root)


class Roots:
    def __init__(self, files: Files, rules: Rules) -> None:
        self.files = files
        self.rules = rules
        self._users_scans = bounded_scans(rules.file)
        self.expansions: dict[str, Expansion] = {}  # those that were asked for
        self._sources = files.sources
        self._homes: dict[str, str] = {}
        self._generators: dict[str, Generator | None] = {}
        self._declarations: dict[str, Declarations] = {}
        self._included: dict[str, set[str]] = {}

    @cached_property
    def paths(self) -> list[str]:
        return list(self._sources.paths_ending(_SUFFIXES))

    @cached_property
    def generating(self) -> list[str]:
        """The files whose generated names no header gives."""
        return [*self.paths, *self._sources.unbuilt_tables()]

    @cached_property
    def by_folder(self) -> dict[str, list[str]]:
        """Also those of a library that no build has made headers from."""
        found: dict[str, list[str]] = {}
        for path in self.generating:
            found.setdefault(parent_of(path), []).append(path)
        return found

    def with_word(self, word: str) -> list[str]:
        sources, wanted = self._sources, word.encode()
        is_indexed = sources.is_ready()
        # With no index, reading these files alone beats a search of the whole tree.
        paths = filter(is_tablegen, sources.files_with_word(word)) if is_indexed else self.paths
        return [path for path in paths if next(word_offsets(sources.text(path), wanted), -1) >= 0]

    def scan(self, pattern: str) -> Scan:
        """For a regular expression of the rules."""
        return self._users_scans.get(pattern) or matches_of(pattern)

    def claims(self, generator: Generator, path: str) -> bool:
        if generator.roots:
            return path.endswith(tuple(map(ending_of, generator.roots)))
        return bool(self.scan(generator.holds)(self._sources.text(path)))

    def generator_of(self, root: str) -> Generator | None:
        if root not in self._generators:
            claiming = (each for each in self.rules.generators if self.claims(each, root))
            self._generators[root] = next(claiming, None)
        return self._generators[root]

    def backend_of(self, root: str) -> Generator | None:
        """A root that only lists a dialect's files shows its generator through those."""
        if generator := self.generator_of(root):
            return generator
        paths = self.files.unit(root).paths
        writers = (each for each in self.rules.generators if each.blueprints)
        return next((each for each in writers if any(self.claims(each, p) for p in paths)), None)

    def declarations(self, root: str) -> Declarations:
        if root not in self._declarations:
            if len(self._declarations) >= _ROOTS_KEPT:
                del self._declarations[next(iter(self._declarations))]
            self._declarations[root] = Declarations(self.files, root)
        return self._declarations[root]

    def expansion(self, root: str) -> Expansion:
        if root not in self.expansions:
            paths, generator = list(self.files.unit(root).paths), self.backend_of(root)
            own = self._own_files(root, paths) if generator and generator.blueprints else []
            key = catalog_key(self.files, root, generator, self.rules, own)
            catalog = catalog_source(self.files, root, generator, own, key)
            cuts = catalog().cuts
            self.expansions[root] = Expansion(
                self.files, root, paths, catalog, cuts, generator, key
            )
        return self.expansions[root]

    def _own_files(self, root: str, paths: list[str]) -> list[int]:
        return [
            number
            for number, path in enumerate(paths)
            if path == root or (parent_of(path) in self.by_folder and self.home(path) == root)
        ]

    def home(self, path: str) -> str:
        """The root through which the file is bound."""
        if path not in self._homes:
            climbed = [path]
            while (above := self._above(climbed[-1])) and above not in climbed:
                climbed.append(above)
                if above in self._homes:
                    climbed.append(self._homes[above])
                    break
            # An include that `#ifdef` disables leads to a root that never reads the file.
            self._homes[path] = next(
                root for root in reversed(climbed) if root == path or self._reads(root, path)
            )
        return self._homes[path]

    def _reads(self, root: str, path: str) -> bool:
        return path in self.files.unit(root).paths

    def _above(self, path: str) -> str | None:
        """A file belongs to an includer beside or above it. A library that others include from
        afar, such as Target.td, is its own root, unless it cannot stand alone."""
        self._sources.check_cancelled()
        generator = self.generator_of(path)
        if generator and generator.roots:
            return None
        if not generator:
            for folder in folders_above(path):
                if near := self._includers(path, self.by_folder.get(folder, ())):
                    return near[0]
        elif generator.blueprints:  # a dialect's files often rely on what its main file includes
            beside = self._includers(path, self.by_folder.get(parent_of(path), ()))
            if beside:
                return min(beside, key=len)
        if generator and generator.scopes:  # a target; spare it the parse below
            return None
        if self._stands_alone(path):
            return None
        return nearest(self._includers(path, self.paths), path)

    def _stands_alone(self, path: str) -> bool:
        read = digest(repr((code_version(__file__), self.files.contents(path))).encode())
        key = f"tablegen-stands-alone:{read}"
        known = load(self._sources, key, bool)
        if known is None:
            known = self.files.work_on(path, _knows_own_parents)
            self._sources.keep_derived(key, encode(known))
        return known

    def homes_using(self, path: str) -> list[str]:
        """Its own root, and those of the files beside it that include it."""
        beside = self._includers(path, self.by_folder.get(parent_of(path), ()))
        return list(map(self.home, (path, *beside)))

    def _includers(self, path: str, candidates: Sequence[str]) -> list[str]:
        for candidate in candidates:
            if candidate not in self._included:
                lines = self.files.include_lines(candidate)
                self._included[candidate] = {target for _, target in lines}
        return [each for each in candidates if path in self._included[each] and each != path]
