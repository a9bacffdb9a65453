"""Keeping a workspace true to the disk while a server runs."""

import errno
import os
import stat
import time
from collections.abc import Callable

from xrefd.store.records import Listing
from xrefd.workspace.folder_events import FolderEvents
from xrefd.workspace.listing import bears_on_listing
from xrefd.workspace.reading import stamp_of
from xrefd.workspace.workspace import Workspace

# With no events, the tree is compared before each question, unless that takes longer than this.
QUICK_COMPARISON_SECONDS = 0.1
_REST_PER_COMPARISON = 10  # then so many times as long passes between two
_LIMITS = {
    errno.ENOSPC: "the limit fs.inotify.max_user_watches is reached",
    errno.EMFILE: "the limit fs.inotify.max_user_instances is reached",
}


class Watcher:
    """It watches the listed folders and no others, each under the listing's own path. The few
    files that matter elsewhere, such as git's index, are compared before each question.

    Only the workspace's thread may use it. Another calls `wake` when `catch_up` has work.
    """

    def __init__(
        self, workspace: Workspace, wake: Callable[[], object], warn: Callable[[str], object]
    ) -> None:
        self.has_editor_events = False  # they are enough where the system offers us none
        self._workspace, self._warn = workspace, warn
        self._listing: Listing | None = None
        self._unwatched: set[str] = set()  # listed folders
        self._stamps: dict[str, object] = {}
        self._rests_until, self._has_warned = 0.0, False
        self._events: FolderEvents | None = None
        self._failure: OSError | None = None
        try:
            self._events = FolderEvents(self._matters, wake)
        except OSError as error:
            self._failure = error

    def stop(self) -> None:
        if self._events:
            self._events.close()
        self._events = None

    def catch_up(self) -> None:
        """Take in the changes that the system has told of."""
        if self._events:
            self._refresh(self._events.take())

    def look(self) -> None:
        """Before a question: take in every change up to this moment."""
        self.catch_up()
        self._refresh(self._changed_elsewhere())
        self._workspace.look_for_libraries()
        self._cover()
        if self._failure and not (self.has_editor_events and self._failure.errno == errno.ENOSYS):
            self._compare(self._failure)

    def prepare(self) -> None:
        """The first look is slow: better while idle than when asked."""
        self._refresh(self._changed_elsewhere())
        self._cover()

    def _cover(self) -> None:
        """Watch what is listed now. A folder may have changed before its watch began."""
        while self._events and (listing := self._workspace.listing):
            events = self._events
            if listing is not self._listing:
                events.remove(events.watches.keys() - listing.folders.keys())
                self._listing, self._unwatched = listing, listing.folders.keys() - events.watches
            try:
                added = set(filter(events.add, self._unwatched))
            except OSError as error:
                self._failure = error
                self.stop()  # other programs need watches too
                return
            if not added:
                return
            self._unwatched -= added
            self._workspace.refresh(None if self._workspace.root in added else added)

    def _refresh(self, paths: set[str] | None) -> None:
        if paths == set():
            return
        if events := self._events:
            events.remove_trees(events.watches if paths is None else paths)
            self._listing = None
        self._workspace.refresh(paths)

    def _matters(self, path: str) -> bool:
        return (
            bears_on_listing(path, self._workspace.included)
            or path in self._workspace.settings_files
            or os.path.islink(path)
        )

    def _changed_elsewhere(self) -> set[str]:
        workspace, before = self._workspace, self._stamps
        paths = {*workspace.settings_files, *workspace.unlisted_paths()}
        if listing := workspace.listing:
            paths.update(listing.rule_files(), listing.links)
        self._stamps = {path: _stamp(path) for path in (*workspace.selection.roots, *paths)}
        for root in workspace.selection.roots:
            before.setdefault(root, self._stamps[root])
        return {path for path, stamp in self._stamps.items() if before.get(path) != stamp}

    def _compare(self, failure: OSError) -> None:
        began = time.monotonic()
        if began >= self._rests_until:
            self._workspace.refresh()
            if (took := time.monotonic() - began) > QUICK_COMPARISON_SECONDS:
                self._rests_until = began + took * _REST_PER_COMPARISON
        elif not self._has_warned:
            self._has_warned = True
            why = _LIMITS.get(failure.errno or 0, failure.strerror)
            self._warn(
                f"{self._workspace.root} cannot be watched: {why}."
                " An answer may miss what changed on disk in the seconds before it"
            )


def _stamp(path: str) -> object:
    """Of a folder, only which one it is: its entries are watched."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ()
    return (status.st_dev, status.st_ino) if stat.S_ISDIR(status.st_mode) else stamp_of(status)
