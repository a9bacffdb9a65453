"""Work that an idle server does ahead of the user's first question."""

from collections.abc import Iterator

from xrefd.features.project import Project
from xrefd.model.sources import CPP_SUFFIXES, is_test, suffix_of

_USES_A_FILE = 5000  # by then, the classes and the generated names that it needs are loaded


class Warming:
    """It binds each open file once, and follows the tree's includes. Answers never depend on it."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._layout = -1
        self._bound: set[str] = set()
        self._followed = 0

    def steps(self) -> Iterator[None]:
        """It may be dropped at any step, and goes on from there when it is called again."""
        project, workspace = self._project, self._project.workspace
        if not workspace.is_done():
            return
        if self._layout != workspace.layout_generation:
            self._layout, self._bound, self._followed = workspace.layout_generation, set(), 0
        for path in workspace.open_paths():
            if path not in self._bound and suffix_of(path) in CPP_SUFFIXES:
                binder = project.binder
                file = binder.file(path)
                file.facts.complete()
                for index in range(0, len(file.uses), len(file.uses) // _USES_A_FILE + 1):
                    binder.bind(file, index)
                    yield
                self._bound.add(path)
        for path in workspace.paths()[self._followed :]:
            if suffix_of(path) in CPP_SUFFIXES and not is_test(path, workspace.root):
                project.binder.graph.view(path)
                yield
            self._followed += 1
