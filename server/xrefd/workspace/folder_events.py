"""Changes directly in chosen folders, from Linux's inotify."""

import errno
import os
import select
import sys
import threading
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress

from xrefd.model.paths import all_inside

_SECONDS_BETWEEN_CALLS = 0.2  # so that a checkout is taken in a few steps
_NO_FOLDER = errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.EACCES, errno.ENAMETOOLONG


class FolderEvents:
    """Its thread gathers the paths that `matters` accepts, and then calls `wake`. One other thread
    uses the methods. Raises `OSError` where the system cannot watch, or can watch no more."""

    def __init__(self, matters: Callable[[str], bool], wake: Callable[[], object]) -> None:
        if sys.platform != "linux":
            raise OSError(errno.ENOSYS, "only Linux has inotify")
        from inotify_simple import INotify, flags, masks

        self._matters, self._wake = matters, wake
        self._inotify = INotify()
        self._overflow, self._is_folder = int(flags.Q_OVERFLOW), int(flags.ISDIR)
        self._mask = masks.MOVE | flags.CREATE | flags.DELETE | flags.MODIFY | flags.ATTRIB
        self._mask |= flags.CLOSE_WRITE | flags.DELETE_SELF | flags.MOVE_SELF | flags.ONLYDIR
        self.watches: dict[str, int] = {}
        self._folders: dict[int, set[str]] = {}  # links may give one folder several paths
        self._changed: set[str] | None = set()
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._bell, self._rope = os.pipe()
        self._thread = threading.Thread(target=self._serve, name="xrefd watcher", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        os.write(self._rope, b".")
        self._thread.join()
        self._inotify.close()
        os.close(self._bell)
        os.close(self._rope)

    def add(self, folder: str) -> bool:
        """False if there is no such folder to read."""
        with self._lock:
            try:
                watch = self._inotify.add_watch(folder, self._mask)
            except OSError as error:
                if error.errno in _NO_FOLDER:
                    return False
                raise
            self.watches[folder] = watch
            self._folders.setdefault(watch, set()).add(folder)
        return True

    def remove(self, folders: Iterable[str]) -> None:
        with self._lock:
            for folder in folders:
                watch = self.watches.pop(folder)
                self._folders[watch].remove(folder)
                if not self._folders[watch]:
                    del self._folders[watch]
                    with suppress(OSError):  # it went with its folder
                        self._inotify.rm_watch(watch)

    def remove_trees(self, paths: Collection[str]) -> None:
        """A watch stays with its folder, and these paths may lead to other folders now."""
        if tops := self.watches.keys() & paths:
            watched = sorted(self.watches)
            self.remove(tops.union(*(all_inside(watched, top) for top in tops)))

    def take(self) -> set[str] | None:
        """All that has changed up to this moment; None if events were lost."""
        with self._lock:
            self._gather()
            changed, self._changed = self._changed, set()
        return changed

    def _serve(self) -> None:
        arrivals = select.poll()
        arrivals.register(self._inotify, select.POLLIN)
        arrivals.register(self._bell, select.POLLIN)
        while arrivals.poll():
            with self._lock:
                self._gather()
                has_news = self._changed != set()
            if has_news:
                self._wake()
            if self._closing.wait(_SECONDS_BETWEEN_CALLS):
                return

    def _gather(self) -> None:
        for watch, mask, _, name in set(self._inotify.read(timeout=0)):
            if mask & self._overflow:
                self._changed = None
            for folder in self._folders.get(watch, ()):
                path = os.path.join(folder, name) if name else folder
                is_folder = mask & self._is_folder or path in self.watches
                if self._changed is not None and (is_folder or self._matters(path)):
                    self._changed.add(path)
