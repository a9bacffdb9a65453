"""Which files can be compiled together with a header, and so can use its members."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from xrefd.cpp.binding.includes import NOTHING, IncludeGraph, View
from xrefd.model.paths import folded, name_in, name_of
from xrefd.model.sources import CPP_SUFFIXES, Sources, is_test, outside_tests, suffix_of

_MOST_UNITS_JOINED = 400  # together, more files than these see nearly every header


class Includers:
    """The include graph, read backwards."""

    def __init__(self, sources: Sources, graph: IncludeGraph) -> None:
        self._sources, self._graph = sources, graph
        self._includers: dict[tuple[str, bool], list[str]] = {}

    def seeing(self, homes: Collection[str], *, with_tests: bool, most: int = 0) -> set[str]:
        """The files themselves, and all that include one of them at any depth. Only an index
        knows the tests among them. It may stop once it has more than `most`."""
        found, pending = set(homes), list(homes)
        for path in pending:
            new = [other for other in self._includers_of(path, with_tests) if other not in found]
            found.update(new)
            pending += new
            if most and len(found) > most:
                break
        return found

    def seen_with(self, homes: Collection[str]) -> View | None:
        """All that the product's files include which see one. None stands for every header."""
        paths = self.seeing(homes, with_tests=False, most=_MOST_UNITS_JOINED)
        if len(paths) > _MOST_UNITS_JOINED:
            return None
        view = NOTHING
        for path in paths:
            view = view.joined(self._graph.view(path))
        return view.joined(self._graph.per_target())

    def _includers_of(self, path: str, with_tests: bool) -> list[str]:
        found = self._includers.get((path, with_tests))
        if found is None:
            name = name_of(path)
            found = self._naming(name, with_tests)
            if len(self._sources.files_named(name)) > 1:
                found = [other for other in found if self._graph.includes(other, path)]
            for built in (*self._graph.built_from(path), *self._graph.modules_of(path)):
                found += self._naming(built, with_tests)
            found += self._graph.forced_into(path)
            self._includers[path, with_tests] = found
        return found

    def _naming(self, base_name: str, with_tests: bool) -> list[str]:
        indexed, root = self._sources.includers(base_name), self._sources.root
        if indexed is None:
            return list(self._scanned.get(folded(base_name), ()))
        return [path for path in indexed if with_tests or not is_test(path, root)]

    @cached_property
    def _scanned(self) -> dict[str, list[str]]:
        """With no index, every file must be read, but a compiler's many tests need not."""
        sources, includers = self._sources, defaultdict(list)
        for path in outside_tests(sources.paths(), sources.root):
            sources.check_cancelled()
            for include in sources.includes(path) if suffix_of(path) in CPP_SUFFIXES else ():
                includers[folded(name_in(include.spelling))].append(path)
        return includers
