"""One request while it is being answered: its view of the trees, its progress and its notices."""

import time
from collections.abc import Callable, Sequence

from xrefd.features.project import Project
from xrefd.lsp import params
from xrefd.lsp.client import Client, WorkDone
from xrefd.lsp.connection import Json, RequestId
from xrefd.lsp.documents import Snapshot
from xrefd.lsp.folder import Folder
from xrefd.lsp.folders import Folders
from xrefd.lsp.settings import Settings
from xrefd.lsp.uris import path_of, uri_of
from xrefd.model.errors import Cancelled
from xrefd.model.symbols import Occurrence, Place
from xrefd.text import Lines

_SECONDS_A_TURN = 0.05  # how long a query runs before it reports and lets others through
_SECONDS_BEFORE_A_BAR = 1.0


class NoSuchFile(Exception):
    """The request is about something that is not a file, so there is no answer."""


class Query:
    """It is answered for the buffers as they were when it was asked, whatever is typed later."""

    def __init__(
        self,
        request_id: RequestId,
        request: params.Request,
        client: Client,
        settings: Settings,
        snapshot: Snapshot,
        folders: Folders,
    ) -> None:
        self.id, self.request, self.snapshot = request_id, request, snapshot
        self.client, self.settings = client, settings
        self.is_cancelled = False
        self.let_others_through: Callable[[], object] = bool
        self.title = "Searching"
        self.bar: WorkDone | None = None
        self.streamed: set[tuple[str, int, int]] = set()  # it outlives an attempt
        self._folders = folders
        self._began = self._turn_began = 0.0
        self._files = 0, 0
        self.attempts = 0

    def begin_attempt(self) -> None:
        self.attempts += 1
        self.notices: list[str] = []  # shown with the answer, if the attempt stands
        self._states: dict[Folder, int] = {}
        self._folder: Folder | None = None
        self._lines: dict[str, Lines] = {}
        self._began = self._turn_began = time.monotonic()

    def is_sure(self) -> bool:
        """Did the files and the index hold still during this attempt?"""
        return all(folder.state == state for folder, state in self._states.items())

    def finish(self) -> None:
        if self.bar:
            self.bar.end()

    # The tree that is asked

    @property
    def folder(self) -> Folder:
        assert self._folder is not None
        return self._folder

    @property
    def project(self) -> Project:
        return self.folder.project

    def enter(self, folder: Folder) -> Project:
        self._folder, self._lines = folder, {}
        self._states.setdefault(folder, folder.state)
        return folder.project

    def folders(self) -> list[Folder]:
        return self._folders.distinct()

    def file(self, uri: str, root: object = None) -> str:
        """Enter the tree that holds the file, or the one with this root, and give its path."""
        path = path_of(uri)
        if path is None:
            raise NoSuchFile
        folder = next((folder for folder in self._folders if folder.root == root), None)
        folder, path = (
            (folder, folder.workspace.canonical(path)) if folder else self._folders.holding(path)
        )
        self.enter(folder).prepare(path)
        return path

    def cursor(self, request: params.AtPosition) -> tuple[str, int]:
        path = self.file(request.text_document.uri)
        if why := self.project.workspace.why_unparsed(path):
            self.notices.append(f"{path} was skipped: {why}")
        return path, self.offset(path, request.position)

    # Positions

    def lines(self, path: str) -> Lines:
        if path not in self._lines:
            self._lines = {path: Lines(self.project.workspace.text(path))}
        return self._lines[path]

    def offset(self, path: str, position: params.Position) -> int:
        return self.lines(path).offset(position.line, position.character, self.client.encoding)

    def uri(self, path: str) -> str:
        buffer = self.folder.buffers.get(path)
        return buffer.uri if buffer else uri_of(path)

    def span(self, path: str, start: int, end: int) -> Json:
        lines, encoding = self.lines(path), self.client.encoding
        return range_of(*lines.position(start, encoding), *lines.position(end, encoding))

    def range(self, place: Place | Occurrence) -> Json:
        return self.span(place.path, place.offset, place.offset + place.length)

    def location(self, place: Place | Occurrence) -> Json:
        return {"uri": self.uri(place.path), "range": self.range(place)}

    # Long work

    def on_file(self, _: Sequence[Occurrence], done: int, total: int) -> None:
        self.advance(done, total)

    def advance(self, done: int, total: int) -> None:
        self._files = done, total
        self.take_turns()

    def take_turns(self) -> None:
        """To be called between files. No entity may be held across it."""
        if self.is_turn_over():
            self._report(*self._files)
            self.let_others_through()
            self._turn_began = time.monotonic()
        if self.is_cancelled:
            raise Cancelled

    def is_turn_over(self) -> bool:
        return time.monotonic() - self._turn_began >= _SECONDS_A_TURN

    def _report(self, done: int, total: int) -> None:
        token = self.request.work_done_token
        is_slow = time.monotonic() - self._began >= _SECONDS_BEFORE_A_BAR
        if self.bar is None and (token is not None or is_slow):
            self.bar = WorkDone(self.client, self.title, token, cancellable=True)
        if self.bar:
            self.bar.report(f"{done}/{total} files", 100 * done // (total or 1))


def range_of(line: int, column: int, end_line: int, end_column: int) -> Json:
    return {
        "start": {"line": line, "character": column},
        "end": {"line": end_line, "character": end_column},
    }
