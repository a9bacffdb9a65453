"""Work that an idle server does ahead of the user's first question."""

from collections.abc import Iterator

from xrefd.model.sources import CPP_SUFFIXES, is_test, suffix_of
from xrefd.semantics.analysis import Analysis

_USES_A_FILE = 5000  # by then, the classes and the generated names that it needs are loaded
_FILES_OF_A_LONG_SEARCH = 600


class Warming:
    """It opens the reference table, binds each open file once, and follows the tree's includes.
    Answers never depend on it."""

    def __init__(self, now: Analysis) -> None:
        self._now = now
        self._layout = -1
        self._bound: set[str] = set()
        self._followed = 0

    def steps(self) -> Iterator[None]:
        now, workspace = self._now, self._now.workspace
        if not workspace.is_done():
            return
        if self._layout != workspace.layout_generation:
            self._layout, self._bound, self._followed = workspace.layout_generation, set(), 0
        now.linked(_FILES_OF_A_LONG_SEARCH)
        yield
        for path in workspace.open_paths():
            if path not in self._bound and suffix_of(path) in CPP_SUFFIXES:
                db = now.db
                file = db.file(path)
                file.facts.complete()
                for index in range(0, len(file.uses), len(file.uses) // _USES_A_FILE + 1):
                    db.bind(file, index)
                    yield
                self._bound.add(path)
        for path in workspace.paths()[self._followed :]:
            if suffix_of(path) in CPP_SUFFIXES and not is_test(path, workspace.root):
                now.db.graph.view(path)
                yield
            self._followed += 1
