"""The trees that are open: each with its analysis, its indexer and its file events."""

import os
from collections import deque
from collections.abc import Callable, Collection, Iterator
from typing import Protocol

from xrefd.features.declared_names import DeclaredNames
from xrefd.features.project import Project
from xrefd.features.warming import Warming
from xrefd.lsp.client import Client, WorkDone
from xrefd.lsp.documents import Buffer, Snapshot
from xrefd.workspace.background import BackgroundIndexer
from xrefd.workspace.indexer import Progress, Stage
from xrefd.workspace.roots import find_project, is_too_wide
from xrefd.workspace.watcher import Watcher
from xrefd.workspace.workspace import Workspace

_WORDS_PERCENT = 10  # the first stage's part of the whole wait


class Turns(Protocol):
    """The running query, as analysis sees it."""

    def is_cancelled(self) -> bool: ...

    def take_turns(self) -> None: ...


class _SharedProject(Project):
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
        self.warming = Warming(self.project)
        self.root = self.workspace.root
        self.buffers: dict[str, Buffer] = {}  # by the tree's own spelling of the path
        self._client, self._wake = client, wake
        self._spellings: dict[str, str | None] = {}
        self._swaps = 0
        self._problems: set[str] = set()
        self._bar: WorkDone | None = None
        self.watcher = Watcher(self.workspace, wake, client.show)
        self._indexer = BackgroundIndexer(self.workspace, self._report, client.show)

    def start(self) -> None:
        self._indexer.start()
        self.tell_problems()

    def stop(self) -> None:
        self._indexer.stop()
        self.watcher.stop()

    @property
    def state(self) -> int:
        """Changes when the disk or the index does, but not when buffers are swapped."""
        return self.workspace.generation - self._swaps

    def spelling_of(self, path: str) -> str | None:
        """The tree's own spelling of the path; None if the tree does not hold it."""
        path = self.workspace.canonical(path)
        if self.workspace.shallow:
            return path if self.root in (path, os.path.dirname(path)) else None
        return path if (path + os.sep).startswith(os.path.join(self.root, "")) else None

    def show(self, snapshot: Snapshot) -> None:
        """Lay these buffers, and no others, over the files."""
        known = self._spellings
        self._spellings = {p: known[p] if p in known else self.spelling_of(p) for p in snapshot}
        wanted = {own: snapshot[path] for path, own in self._spellings.items() if own}
        workspace = self.workspace
        before = workspace.generation
        is_cancelled, workspace.is_cancelled = workspace.is_cancelled, bool
        try:
            for path in self.buffers.keys() - wanted.keys():
                workspace.drop_buffer(path)
            for path, buffer in wanted.items():
                if path not in self.buffers or self.buffers[path].text != buffer.text:
                    workspace.set_buffer(path, buffer.text)
        finally:
            workspace.is_cancelled = is_cancelled
        self.buffers = wanted
        self._swaps += workspace.generation - before

    def tell_problems(self) -> None:
        problems = set(self.workspace.problems)
        for problem in sorted(problems - self._problems):
            self._client.show(problem)
        self._problems = problems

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
        if stage is Stage.FACTS:
            percentage = _WORDS_PERCENT + share * (100 - _WORDS_PERCENT)
        else:
            percentage = share * _WORDS_PERCENT
        counts = f": {done}/{total}" if total and stage is not Stage.READY else ""
        self._bar.report(stage.value + counts, int(percentage))


class Folders:
    """The editor's workspace folders, and a guest for each open file that lies outside them.

    Only the analysis thread may use it, but for `note`.
    """

    def __init__(self, client: Client, turns: Turns, on_news: Callable[[], object]) -> None:
        self._client, self._turns, self._on_news = client, turns, on_news
        self._given: dict[str, Folder] = {}
        self._guests: dict[str, Folder] = {}
        self._snapshot: Snapshot = {}
        self._news: deque[Collection[str]] = deque()
        self._has_client_events = client.can("workspace.didChangeWatchedFiles.dynamicRegistration")

    def __iter__(self) -> Iterator[Folder]:
        return iter([*self._given.values(), *self._guests.values()])

    def set_roots(self, roots: Collection[str]) -> None:
        """A folder inside another is part of it. The home folder is no project."""
        roots = [root for root in roots if not is_too_wide(root)]
        outermost = [r for r in roots if not any(r.startswith(o + os.sep) for o in roots)]
        for root in self._given.keys() - outermost:
            self._given.pop(root).stop()
        for root in outermost:
            if root not in self._given:
                self._given[root] = self._open(root)
                self._given[root].watcher.has_editor_events = self._has_client_events

    def do_without_client_events(self) -> None:
        """For when the client turns out to send no file events."""
        self._has_client_events = False
        for folder in self:
            folder.watcher.has_editor_events = False

    def holding(self, path: str) -> tuple[Folder, str]:
        """The folder that answers for a file, and its spelling of the path."""
        for folder in self:
            if own := folder.spelling_of(path):
                return folder, own
        project = find_project(path)
        root = project or os.path.dirname(path)
        if root not in self._guests:
            self._guests[root] = self._open(root, shallow=project is None)
        return self._guests[root], self._guests[root].workspace.canonical(path)

    def show(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        for folder in self:
            folder.show(snapshot)

    def follow(self, snapshot: Snapshot) -> None:
        """After a file is opened or closed: guests come and go with their files."""
        self.show(snapshot)
        for path in snapshot:
            if not any(path in folder.buffers for folder in self):
                self.holding(path)
        given = {path for folder in self._given.values() for path in folder.buffers}
        for root, guest in list(self._guests.items()):
            if guest.buffers.keys() <= given:
                self._guests.pop(root).stop()

    def note(self, paths: Collection[str]) -> None:
        """The client says that these have changed on disk."""
        self._news.append(paths)
        self._on_news()

    def catch_up(self) -> None:
        """Take in all that the client and the system have told of."""
        news = {path for _ in range(len(self._news)) for path in self._news.popleft()}
        for folder in self:
            changed: set[str] = set()
            for path in news:
                if spelled := folder.spelling_of(path):  # a link counts, and so does its target
                    changed |= {spelled, path} if path.startswith(folder.root) else {spelled}
            if changed:
                folder.workspace.refresh(changed)
            folder.watcher.catch_up()

    def look(self) -> None:
        """Before a question: take in what nobody has told of yet, too."""
        for folder in self:
            folder.watcher.look()

    def stop(self) -> None:
        for folder in self:
            folder.stop()
        self._given, self._guests = {}, {}

    def _open(self, root: str, *, shallow: bool = False) -> Folder:
        project = _SharedProject(Workspace(root, shallow=shallow), self._turns)
        folder = Folder(project, self._client, self._on_news)
        folder.show(self._snapshot)
        folder.start()
        return folder
