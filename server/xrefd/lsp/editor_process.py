"""Whether the editor's process still runs."""

import time
from contextlib import suppress

import psutil

_SECONDS_A_LOOK = 1.0


def find_editor(process_id: int) -> psutil.Process | None:
    try:
        return psutil.Process(process_id)
    except (psutil.Error, ValueError):  # the id may be negative
        return None


def wait_for_end(editor: psutil.Process) -> None:
    """`Process.wait` would go on waiting for an editor that has died but was not yet reaped."""
    with suppress(psutil.NoSuchProcess):
        while editor.is_running() and editor.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_SECONDS_A_LOOK)
