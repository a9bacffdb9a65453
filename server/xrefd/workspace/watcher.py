"""File events from the system, for clients that send none."""

import os
import threading
from collections.abc import Callable, Collection

import watchfiles

from xrefd.workspace.configuration import configuration_files
from xrefd.workspace.listing import bears_on_listing
from xrefd.workspace.roots import VCS_FOLDERS

POLL_SECONDS = 5.0  # when the system cannot watch the tree, as when it has run out of watches
_VCS_PARTS = tuple(os.sep + name + os.sep for name in VCS_FOLDERS)


class Watcher:
    """Calls `on_change`, on its own thread, with what to pass to `Workspace.refresh`.

    The first call passes None, since anything may have changed before the watch began.
    """

    def __init__(
        self,
        root: str,
        on_change: Callable[[Collection[str] | None], object],
        shallow: bool = False,
    ) -> None:
        self._root, self._on_change, self._shallow = root, on_change, shallow
        self._real_root = os.path.realpath(root)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._serve, name="xrefd watcher", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()

    def _serve(self) -> None:
        try:
            self._watch()
        except (OSError, RuntimeError):
            while not self._stopping.wait(POLL_SECONDS):
                self._on_change(None)

    def _watch(self) -> None:
        has_begun = False
        for changes in watchfiles.watch(
            self._real_root,
            watch_filter=self._matters,
            debounce=200,
            step=20,
            stop_event=self._stopping,
            rust_timeout=200,
            yield_on_timeout=True,
            recursive=not self._shallow,
            ignore_permission_denied=True,
        ):
            if not has_begun:
                has_begun = True
                self._on_change(None)
            elif changes:
                self._on_change({self._as_listed(path) for _, path in changes})

    def _matters(self, change: watchfiles.Change, path: str) -> bool:
        if any(part in path[len(self._real_root) :] for part in _VCS_PARTS):
            return False
        return (
            bears_on_listing(path)
            or path in configuration_files(self._real_root)
            or not os.path.isfile(path)  # a folder, or what may have been one
        )

    def _as_listed(self, path: str) -> str:
        return os.path.normpath(os.path.join(self._root, os.path.relpath(path, self._real_root)))
