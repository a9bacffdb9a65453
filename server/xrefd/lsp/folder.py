"""One tree that is open, with its analysis, its indexer and its watcher."""

import os
from collections.abc import Callable, Collection
from typing import Protocol

from xrefd.features.declared_names import DeclaredNames
from xrefd.features.project import Project
from xrefd.lsp.client import Client, WorkDone
from xrefd.lsp.documents import Buffer, Snapshot
from xrefd.lsp.uris import uri_of
from xrefd.model.paths import is_within, parent_of, prefix_of
from xrefd.model.sources import is_library_name
from xrefd.semantics import link
from xrefd.workspace.background import BackgroundIndexer
from xrefd.workspace.background_linking import BackgroundLinker, Linking
from xrefd.workspace.configuration import Selection
from xrefd.workspace.indexer import Progress, Stage
from xrefd.workspace.neighbours import Neighbours
from xrefd.workspace.watcher import Watcher
from xrefd.workspace.workspace import Workspace

_WORDS_PERCENT = 10  # the first stage's part of the whole wait


class Turns(Protocol):
    """The running query, as analysis sees it."""

    def is_cancelled(self) -> bool: ...

    def take_turns(self) -> None: ...


class SharedProject(Project):
    """Where analysis may be trimmed, it holds no entity, so another request can be served."""

    def __init__(self, workspace: Workspace, turns: Turns) -> None:
        super().__init__(workspace)
        workspace.is_cancelled, self._turns = turns.is_cancelled, turns

    def trim(self) -> None:
        self._turns.take_turns()
        super().trim()


class Folder:
    def __init__(self, project: Project, client: Client, wake: Callable[[], object]) -> None:
        """Other threads call `wake` when there are changes or a new index to take up."""
        self.project, self.workspace = project, project.workspace
        self.names = DeclaredNames(self.project)
        self.root = self.workspace.root
        self.buffers: dict[str, Buffer] = {}  # by the tree's own spelling of the path
        self.neighbours = Neighbours(self.workspace)
        self.opened: Collection[str] = ()  # the editor's folders in it, and their projects
        self.partners = {self}  # the trees that are searched as one with it
        self._hidden: list[str] = []  # of those that are opened, the ones that its rules leave out
        self._client, self._wake = client, wake
        self._spellings: dict[str, str | None] = {}
        self._swaps = 0
        self._problems: set[str] = set()
        self._bar: WorkDone | None = None
        self.watcher = Watcher(self.workspace, wake, client.show)
        self.linker = BackgroundLinker(self.workspace, link, self._tell_linking)
        self._indexer = BackgroundIndexer(
            self.workspace, self._report, client.show, self.linker.follow_indexing
        )

    def start(self) -> None:
        self._indexer.start()
        if not self.workspace.shallow:
            self.linker.start()
        self.tell_problems()

    def stop(self) -> None:
        self._indexer.stop()
        self.linker.stop()
        self.watcher.stop()

    @property
    def state(self) -> int:
        """Changes when the disk or the index does, but not when buffers are swapped."""
        return self.workspace.generation - self._swaps

    def spelling_of(self, path: str) -> str | None:
        """The tree's own spelling of the path; None unless it or a library of its holds it."""
        workspace = self.workspace
        path = workspace.canonical(path)
        if workspace.shallow and self.root in (path, parent_of(path)):
            return path
        if not workspace.shallow and workspace.selection.spans(prefix_of(path)):
            return path
        return path if is_library_name(path) and workspace.library_of(path) else None

    def forget_spellings(self) -> None:
        self._spellings = {}

    def reopen(self, folders: Collection[str]) -> None:
        self.opened, self.partners = folders, {self}
        self._hidden = [folder for folder in self._hidden if folder in folders]

    def own_trees(self) -> list[Selection]:
        """The root's, and one for each folder in it that was opened though it is left out."""
        for folder in sorted({*self.opened} - {self.root}):
            if not any(is_within(folder, other) for other in self._hidden):
                listing, own = self.workspace.view().listing, self.workspace.canonical(folder)
                if listing.filtered.get(own, own not in listing.folders) and os.path.isdir(own):
                    self._hidden.append(folder)
        hidden = (Selection(self.workspace.canonical(f), False, (), ()) for f in self._hidden)
        return [self.workspace.selection._replace(joined=()), *hidden]

    def join_partners(self) -> None:
        others = sorted(self.partners - {self}, key=lambda other: other.root)
        trees = tuple(tree for each in (self, *others) for tree in each.own_trees())[1:]
        if trees != self.workspace.selection.joined:
            self.workspace.join(trees)
            self._spellings = {}

    def show(self, snapshot: Snapshot) -> None:
        """Lay these buffers, and no others, over the files."""
        known = self._spellings
        workspace = self.workspace
        before = workspace.generation
        is_cancelled, workspace.is_cancelled = workspace.is_cancelled, bool
        try:
            self._spellings = {p: known[p] if p in known else self.spelling_of(p) for p in snapshot}
            wanted = {own: snapshot[path] for path, own in self._spellings.items() if own}
            for path in self.buffers.keys() - wanted.keys():
                workspace.drop_buffer(path)
            for path, buffer in wanted.items():
                shown = self.buffers.get(path)
                if not shown or (shown.text, shown.is_cpp) != (buffer.text, buffer.is_cpp):
                    workspace.set_buffer(path, buffer.text, is_cpp=buffer.is_cpp)
        finally:
            workspace.is_cancelled = is_cancelled
        self.buffers = wanted
        self._swaps += workspace.generation - before

    def tell_problems(self) -> None:
        problems = set(self.workspace.problems)
        for problem in sorted(problems - self._problems):
            self._client.show(problem)
        self._problems = problems

    def _tell_linking(self, status: Linking) -> None:
        """Not as progress, which would keep a spinner turning for a quarter of an hour."""
        if self._client.can("experimental.xrefdStatus"):
            params = {
                "root": uri_of(self.root),
                "linked": status.share,
                "linking": status.is_running,
            }
            self._client.notify("xrefd/status", params)
        if not status.is_running:
            self._wake()  # so that the table is opened before it is needed

    def _report(self, progress: Progress) -> None:
        stage, done, total = progress
        if stage is Stage.DONE:
            if self._bar:
                self._bar.end()
            self._bar = None
            self._wake()
            return
        self._bar = self._bar or WorkDone(self._client, "Indexing")
        share = done / (total or 1)
        if stage is Stage.LIBRARIES:
            percentage = 100.0
        elif stage is Stage.FACTS:
            percentage = _WORDS_PERCENT + share * (100 - _WORDS_PERCENT)
        else:
            percentage = share * _WORDS_PERCENT
        counts = f": {done}/{total}" if total and stage is not Stage.READY else ""
        self._bar.report(stage.value + counts, int(percentage))
