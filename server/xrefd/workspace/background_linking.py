"""Linking in a server, as a good guest on a laptop."""

import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from enum import Enum, auto
from functools import partial
from queue import Empty, SimpleQueue
from typing import NamedTuple, TypeAlias

from xrefd.model.errors import UserError
from xrefd.model.paths import child
from xrefd.store.keys import reader_version
from xrefd.store.turns import SECONDS_INDEXING_WAITS
from xrefd.workspace.machine import become_idle, core_count, is_on_battery
from xrefd.workspace.pool import Inbox, Worker
from xrefd.workspace.worker import Finished, tell_parent
from xrefd.workspace.workspace import Recipe, Workspace

Link: TypeAlias = Callable[[Workspace, Callable[[int, int], object], int], object]

QUIET_SECONDS = 5.0  # after indexing, which has itself waited for the files to settle
SECONDS_BETWEEN_TRIES = 30.0  # while on battery, or while another server links
_SECONDS_BETWEEN_LOOKS = 0.2
_MOST_WORKERS = 4
_LOCK_NAME = "linker.lock"


class Linking(NamedTuple):
    share: float  # of the files, as of the last run
    is_running: bool


class _End(Enum):
    OVER = auto()  # until the files change
    LATER = auto()


class BackgroundLinker:
    """It links the files on disk after each indexing. `on_status` is called on its thread."""

    def __init__(
        self, workspace: Workspace, link: Link, on_status: Callable[[Linking], object]
    ) -> None:
        """`link` is pickled."""
        self._workspace, self._link, self._on_status = workspace, link, on_status
        self._changed = threading.Condition()
        self._due_at: float | None = None
        self._round = 0  # grows whenever a running link is no longer wanted
        self._is_on, self._is_stopping = True, False
        self._status = Linking(0.0, False)
        self._thread = threading.Thread(target=self._serve, name="xrefd linker", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Returns once its processes are ended."""
        with self._changed:
            self._is_stopping = True
            self._changed.notify()
        if self._thread.is_alive():
            self._thread.join()

    def switch(self, *, is_on: bool) -> None:
        with self._changed:
            self._is_on = is_on
            self._changed.notify()

    def follow_indexing(self, is_over: bool) -> None:
        with self._changed:
            self._round += 1
            self._due_at = time.monotonic() + QUIET_SECONDS if is_over else None
            self._changed.notify()

    def _serve(self) -> None:
        while (round_ := self._wait_until_due()) is not None:
            end = _End.LATER if is_on_battery() else self._run(round_)
            self._tell(self._status._replace(is_running=False))
            with self._changed:
                if round_ == self._round and self._is_on:
                    later = time.monotonic() + SECONDS_BETWEEN_TRIES
                    self._due_at = later if end is _End.LATER else None

    def _wait_until_due(self) -> int | None:
        with self._changed:
            while not self._is_stopping:
                due_at = self._due_at if self._is_on else None
                if due_at is not None and due_at <= time.monotonic():
                    return self._round
                self._changed.wait(due_at and due_at - time.monotonic())
        return None

    def _run(self, round_: int) -> _End:
        inbox: Inbox = SimpleQueue()
        try:
            worker = Worker(
                reader_version(), partial(_link, self._link, self._workspace.recipe), inbox
            )
        except UserError:
            return _End.OVER
        checked_at = time.monotonic()
        try:
            while round_ == self._round and self._is_on and not self._is_stopping:
                if time.monotonic() - checked_at > SECONDS_BETWEEN_TRIES:
                    checked_at = time.monotonic()
                    if is_on_battery():
                        break
                with suppress(Empty):
                    match inbox.get(timeout=_SECONDS_BETWEEN_LOOKS)[1]:
                        case Linking() as status:
                            self._tell(status)
                        case Finished(_End() as end):
                            return end
                        case _:  # it has died; what it stored stays
                            break
        finally:
            worker.end()
        return _End.LATER

    def _tell(self, status: Linking) -> None:
        if status != self._status:
            self._status = status
            self._on_status(status)


def _link(link: Link, recipe: Recipe) -> _End:
    """In a process of its own, whose workers inherit its priority."""
    from filelock import FileLock, Timeout

    def report(done: int, total: int) -> None:
        tell_parent(Linking(done / total if total else 1.0, done < total))

    become_idle()
    workspace = Workspace.like(recipe)
    workspace.store.patience = SECONDS_INDEXING_WAITS
    try:
        with closing(workspace.store), FileLock(child(recipe.cache_folder, _LOCK_NAME), timeout=0):
            link(workspace, report, min(max(core_count() // 4, 1), _MOST_WORKERS))
    except Timeout:
        return _End.LATER
    except (OSError, UserError):  # the indexer has told of the same trouble
        pass
    return _End.OVER
