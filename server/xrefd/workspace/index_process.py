"""An indexing run in a process of its own.

On a thread it would wait for the interpreter's lock after each system call, so that steady queries
would all but stop it, and its peak of memory would stay with the server.
"""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO

from msgspec import convert
from msgspec.msgpack import decode, encode

from xrefd.model.errors import Cancelled, UserError
from xrefd.store.keys import tree_key
from xrefd.store.records import decode_tree, encode_tree
from xrefd.store.turns import SECONDS_INDEXING_WAITS
from xrefd.workspace.configuration import Selection
from xrefd.workspace.indexer import Indexer, Progress
from xrefd.workspace.jobs import receive, send
from xrefd.workspace.pool import RUN_MODULE, start_process
from xrefd.workspace.worker import become_background_process
from xrefd.workspace.workspace import Offer, Workspace

# A report, or else an index with its key.
_Message = tuple[Progress | None, bytes, bytes]


class IndexProcess:
    def __init__(self, workspace: Workspace, on_progress: Callable[[Progress], object]) -> None:
        self._workspace, self._on_progress = workspace, on_progress
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._is_stopped = False

    def run(self) -> bool:
        """Did it index the tree? It cannot when, for one, the cache is not writable."""
        workspace, checked_at = self._workspace, time.monotonic()
        selection, told = workspace.selection, None
        folder = os.path.dirname(workspace.store.path)
        with self._lock:
            if self._is_stopped:
                raise Cancelled
            command = [*RUN_MODULE, __name__, json.dumps(selection), folder]
            process = self._process = start_process(command)
        assert process.stdin and process.stdout
        try:
            while message := receive(process.stdout):
                progress, key, tree = decode(message, type=_Message)
                if progress:
                    self._on_progress(progress)
                elif key == tree_key(repr(selection)):
                    workspace.store.losses()  # so that it lets go of a file that was replaced
                    workspace.offer(Offer(decode_tree(tree), selection, checked_at))
                else:  # the settings or xrefd itself have changed
                    return False
                if (open_paths := workspace.open_paths()) != told:
                    told = open_paths
                    with self._lock, suppress(OSError, ValueError):  # it is ending
                        send(process.stdin, encode([os.fsencode(path) for path in told]))
        finally:
            self._hang_up()
            process.stdout.close()
            process.wait()
        return process.returncode == 0

    def stop(self) -> None:
        """From any thread."""
        self._is_stopped = True
        self._hang_up()

    def _hang_up(self) -> None:
        with self._lock, suppress(OSError):
            if self._process and self._process.stdin:
                self._process.stdin.close()


class _ServersWorkspace(Workspace):
    """Stands for the workspace of the parent process."""

    def __init__(self, selection: Selection, replies: IO[bytes]) -> None:
        super().__init__(selection.root, shallow=selection.shallow, joined=selection.joined)
        self.has_hung_up = False
        self.store.patience = SECONDS_INDEXING_WAITS
        self._replies = replies
        self._open: Sequence[str] = ()

    def listen(self) -> None:
        while message := receive(sys.stdin.buffer):
            self._open = [os.fsdecode(path) for path in decode(message, type=list[bytes])]
        self.has_hung_up = True
        self.store.patience = 0  # the server waits for this process to end

    def open_paths(self) -> Sequence[str]:
        return self._open

    def report(self, progress: Progress) -> None:
        self._tell((progress, b"", b""))

    def offer(self, offer: Offer) -> None:
        self._tell((None, tree_key(repr(offer.selection)), encode_tree(offer.tree)))

    def _tell(self, message: _Message) -> None:
        if self.store.trouble:  # the parent could not read an index in our memory
            raise Cancelled
        send(self._replies, encode(message))


def main() -> None:
    described, os.environ["XREFD_CACHE_DIR"] = sys.argv[1:]
    selection = convert(json.loads(described), Selection)
    workspace = _ServersWorkspace(selection, become_background_process())
    threading.Thread(target=workspace.listen, daemon=True).start()
    status = 1
    with suppress(Cancelled, UserError, BrokenPipeError):
        Indexer(workspace, workspace.report, lambda: workspace.has_hung_up).run()
        status = 0
    workspace.store.close()
    os._exit(status)  # the listener still holds standard input


if __name__ == "__main__":
    main()
