"""Progress bars on standard error, when that is a terminal."""

import sys
import time
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from click._termui_impl import ProgressBar

    from xrefd.workspace.indexer import Outcome
    from xrefd.workspace.workspace import Workspace


class ProgressBars(ExitStack):
    """One bar for each stage that knows its total. None appears in the first `delay` seconds."""

    def __init__(self, delay: float = 0) -> None:
        super().__init__()
        self._quiet_until = time.monotonic() + delay
        self._stage = ""
        self._bar: ProgressBar[int] | None = None

    def show(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() < self._quiet_until:
            return
        if stage != self._stage:
            if self._bar is not None:
                self._bar.update((self._bar.length or 0) - self._bar.pos)
            self.close()
            self._stage, self._bar = stage, None
            if done < total and sys.stderr.isatty():
                bar = click.progressbar(
                    length=total, label=f"{stage.capitalize():20}", show_pos=True, file=sys.stderr
                )
                self._bar = self.enter_context(bar)
        if self._bar is not None:
            self._bar.update(done - self._bar.pos)


def index_with_bars(workspace: "Workspace", *, quick: bool = False, workers: int = 0) -> "Outcome":
    from xrefd.workspace.indexer import Indexer

    with ProgressBars() as bars:
        indexer = Indexer(
            workspace, lambda now: bars.show(now.stage.value, now.done, now.total), workers=workers
        )
        return indexer.run(quick=quick)


def link_with_bar(workspace: "Workspace", workers: int) -> int | None:
    from xrefd.semantics import link

    with ProgressBars() as bars:
        return link(workspace, partial(bars.show, "linking"), workers)
