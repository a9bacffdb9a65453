"""Keeping a workspace's index up to date while it answers queries."""

import threading
from collections.abc import Callable

from xrefd.model.errors import Cancelled, UserError
from xrefd.workspace.index_process import IndexProcess
from xrefd.workspace.indexer import Indexer, Progress, Stage
from xrefd.workspace.workspace import Workspace

# Queries read a few changed files as fast as indexed ones, and taking up a new index empties
# their caches. So a save can wait, and a checkout waits only until it is over.
FEW_FILES = 20
QUIET_SECONDS_AFTER_FEW = 60.0
QUIET_SECONDS_AFTER_MANY = 1.0


class BackgroundIndexer:
    """Indexes at once, and again whenever `Workspace.refresh` has found changes.

    The callbacks are called on its thread. Each series of reports ends with `Stage.DONE`. `on_run`
    is told False before each run, and True after one whose index other processes can read.
    """

    def __init__(
        self,
        workspace: Workspace,
        on_progress: Callable[[Progress], object] = bool,
        on_trouble: Callable[[str], object] = bool,
        on_run: Callable[[bool], object] = bool,
    ) -> None:
        self._on_progress, self._on_trouble, self._on_run = on_progress, on_trouble, on_run
        self._indexer = Indexer(workspace, self._report, lambda: self._is_stopping)
        self._process = IndexProcess(workspace, self._report)
        self._store = workspace.store
        self._changed = threading.Condition()
        self._missed = 0
        self._is_stopping = False
        self._is_reporting = True
        self._troubles: set[str] = {""}
        self._thread = threading.Thread(target=self._serve, name="xrefd indexer", daemon=True)
        workspace.on_stale = self._wake

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Returns once nothing more is written."""
        with self._changed:
            self._is_stopping = True
            self._changed.notify()
        self._process.stop()
        if self._thread.is_alive():
            self._thread.join()

    def _wake(self, missed: int) -> None:
        with self._changed:
            self._missed += missed
            self._changed.notify()

    def _serve(self) -> None:
        while not self._is_stopping:
            try:
                self._on_run(False)
                trouble = self._index()
                self._on_run(not trouble)
            except Cancelled:
                return
            except UserError as error:
                trouble = str(error)
            finally:
                self._report(Progress(Stage.DONE))
            if trouble not in self._troubles:
                self._troubles.add(trouble)
                self._on_trouble(trouble)
            self._wait_for_changes()

    def _index(self) -> str:
        """Only this process can use an index that it has to keep in memory."""
        if not self._store.trouble and self._process.run():
            return ""
        trouble = self._indexer.run().trouble
        return trouble and f"{trouble}; the index is kept in memory"

    def _wait_for_changes(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._missed or self._is_stopping)
            while not self._is_stopping and self._changed.wait(
                QUIET_SECONDS_AFTER_FEW if self._missed <= FEW_FILES else QUIET_SECONDS_AFTER_MANY
            ):
                pass
            self._missed = 0

    def _report(self, progress: Progress) -> None:
        """After the first run, only work on many files is worth the user's notice."""
        if progress.stage in (Stage.WORDS, Stage.FACTS) and progress.total > FEW_FILES:
            self._is_reporting = True
        if self._is_reporting:
            self._on_progress(progress)
            self._is_reporting = progress.stage is not Stage.DONE
