"""Which files can be compiled together with a header, and so can use its members."""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property

from xrefd.binding.includes import NOTHING, IncludeGraph, View
from xrefd.model.sources import CPP_SUFFIXES, Sources, is_header, suffix_of

_MOST_UNITS_JOINED = 400  # together, more files than these see nearly every header


class Reach:
    """Includes are followed upwards by their last part alone, which can only add files."""

    def __init__(self, sources: Sources, graph: IncludeGraph) -> None:
        self._sources, self._graph = sources, graph
        self._includers: dict[str, Sequence[str]] = {}

    @property
    def is_cheap(self) -> bool:
        return self._sources.includers("") is not None

    def seeing(self, homes: Collection[str]) -> set[str]:
        """The files themselves, and all that include one of them at any depth."""
        found, pending, followed = set(homes), list(homes), set()
        for path in pending:
            for name in (path[path.rfind("/") + 1 :], *self._graph.built_from(path)):
                if name not in followed:
                    followed.add(name)
                    new = [other for other in self._includers_of(name) if other not in found]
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

    def _includers_of(self, name: str) -> Sequence[str]:
        if name not in self._includers:
            indexed = self._sources.includers(name)
            self._includers[name] = self._scanned.get(name, ()) if indexed is None else indexed
        return self._includers[name]

    @cached_property
    def _scanned(self) -> dict[str, list[str]]:
        """With no index, every file must be read."""
        includers = defaultdict(list)
        for path in self._sources.paths():
            self._sources.check_cancelled()
            for include in self._sources.includes(path) if suffix_of(path) in CPP_SUFFIXES else ():
                includers[os.path.basename(include.spelling.replace("\\", "/"))].append(path)
        return includers
