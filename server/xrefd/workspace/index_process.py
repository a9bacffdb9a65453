"""An indexing run in a worker, which has a pool of its own.

On a thread it would wait for the interpreter's lock after each system call, so that steady queries
would all but stop it, and its peak of memory would stay with the server.
"""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from queue import SimpleQueue
from typing import NamedTuple

from xrefd.model.errors import Cancelled, UserError
from xrefd.store.keys import reader_version, tree_key
from xrefd.store.records import decode_tree, encode_tree
from xrefd.store.turns import SECONDS_INDEXING_WAITS
from xrefd.workspace.indexer import Indexer, Progress
from xrefd.workspace.pool import Inbox, Worker
from xrefd.workspace.worker import Finished, from_parent, tell_parent
from xrefd.workspace.workspace import Offer, Recipe, Workspace


class _Index(NamedTuple):
    key: bytes
    tree: bytes


class IndexProcess:
    def __init__(self, workspace: Workspace, on_progress: Callable[[Progress], object]) -> None:
        self._workspace, self._on_progress = workspace, on_progress
        self._version = reader_version()
        self._lock = threading.Lock()
        self._worker: Worker | None = None
        self._is_stopped = False

    def run(self) -> bool:
        """Did it index the tree? It cannot when, for one, the cache is not writable."""
        workspace, checked_at = self._workspace, time.monotonic()
        selection, told = workspace.selection, None
        task = partial(_index, workspace.recipe)
        inbox: Inbox = SimpleQueue()
        with self._lock:
            if self._is_stopped:
                raise Cancelled
            worker = self._worker = Worker(self._version, task, inbox)
        try:
            while True:
                match inbox.get()[1]:
                    case Progress() as progress:
                        self._on_progress(progress)
                    case _Index(key, tree) if key == tree_key(repr(selection)):
                        workspace.store.losses()  # so that it lets go of a file that was replaced
                        workspace.offer(Offer(decode_tree(tree), selection, checked_at))
                    case Finished(has_indexed):
                        return bool(has_indexed)
                    case _:  # it has died, or the settings or xrefd itself have changed
                        return False
                if (open_paths := workspace.open_paths()) != told:
                    worker.send(told := open_paths)
        finally:
            worker.end()

    def stop(self) -> None:
        """From any thread. What the run has stored stays."""
        with self._lock:
            self._is_stopped = True
            if self._worker:
                self._worker.process.kill()


class _ServersWorkspace(Workspace):
    """Stands for the workspace of the parent process."""

    _open: Sequence[str] = ()

    def open_paths(self) -> Sequence[str]:
        while not from_parent.empty():
            self._open = from_parent.get()
        return self._open

    def offer(self, offer: Offer) -> None:
        self.tell(_Index(tree_key(repr(offer.selection)), encode_tree(offer.tree)))

    def tell(self, message: Progress | _Index) -> None:
        if self.store.trouble:  # the parent could not read an index in our memory
            raise Cancelled
        tell_parent(message)


def _index(recipe: Recipe) -> bool:
    workspace = _ServersWorkspace.like(recipe)
    workspace.store.patience = SECONDS_INDEXING_WAITS
    with closing(workspace.store):
        try:
            Indexer(workspace, workspace.tell).run()
        except (Cancelled, UserError):
            return False
    return True
