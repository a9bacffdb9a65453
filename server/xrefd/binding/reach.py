"""Which files can be compiled together with a header, and so can use its members."""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property

from xrefd.binding.includes import NOTHING, IncludeGraph, View
from xrefd.model.sources import CPP_SUFFIXES, Sources, is_header, suffix_of

_MOST_UNITS_JOINED = 400  # together, more files than these see nearly every header


class Reach:
    def __init__(self, sources: Sources, graph: IncludeGraph) -> None:
        self._sources, self._graph = sources, graph
        self._includers: dict[str, list[str]] = {}

    def seeing(self, homes: Collection[str]) -> set[str]:
        """The files themselves, and all that include one of them at any depth."""
        found, pending = set(homes), list(homes)
        for path in pending:
            new = [other for other in self._includers_of(path) if other not in found]
            found.update(new)
            pending += filter(is_header, new)
        return found

    def seen_by(self, paths: Collection[str]) -> View | None:
        """All that the files include. None stands for every header."""
        if len(paths) > _MOST_UNITS_JOINED:
            return None
        view = NOTHING
        for path in paths:
            view = view.joined(self._graph.view(path))
        return view.joined(self._graph.per_target())

    def _includers_of(self, path: str) -> list[str]:
        found = self._includers.get(path)
        if found is None:
            name = os.path.basename(path)
            found = list(self._naming(name))
            if len(self._sources.files_named(name)) > 1:
                found = [other for other in found if self._graph.includes(other, path)]
            for built in self._graph.built_from(path):
                found += self._naming(built)
            self._includers[path] = found
        return found

    def _naming(self, base_name: str) -> Sequence[str]:
        indexed = self._sources.includers(base_name)
        return self._scanned.get(base_name, ()) if indexed is None else indexed

    @cached_property
    def _scanned(self) -> dict[str, list[str]]:
        """With no index, every file must be read."""
        includers = defaultdict(list)
        for path in self._sources.paths():
            self._sources.check_cancelled()
            for include in self._sources.includes(path) if suffix_of(path) in CPP_SUFFIXES else ():
                includers[os.path.basename(include.spelling.replace("\\", "/"))].append(path)
        return includers
