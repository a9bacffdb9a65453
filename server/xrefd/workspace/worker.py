"""A worker's own side. It takes pickled tasks on standard input, and ends when that closes."""

import gc
import os
import pickle
import signal
import sys
import threading
from queue import SimpleQueue
from typing import IO, Any, NamedTuple

from xrefd.store.keys import reader_version
from xrefd.workspace.machine import lower_priority

# Tasks make many small objects that all die together, and few cycles.
_GC_THRESHOLDS = (500_000, 10, 10)

from_parent: SimpleQueue[Any] = SimpleQueue()
_to_parent: IO[bytes]


class Started(NamedTuple):
    version: bytes


class Finished(NamedTuple):
    result: Any


def main() -> None:
    global _to_parent
    _to_parent = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not get into a message
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # NumPy would reserve memory for each core
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    lower_priority()
    gc.set_threshold(*_GC_THRESHOLDS)
    threading.Thread(target=_listen, args=(os.fdopen(os.dup(0), "rb"),), daemon=True).start()
    tell_parent(Started(reader_version()))
    while True:
        if callable(task := from_parent.get()):  # else it was for a task that has ended
            tell_parent(Finished(task()))


def tell_parent(message: object) -> None:
    try:
        _to_parent.write(pickle.dumps(message))
        _to_parent.flush()
    except OSError:  # it has gone
        os._exit(0)


def ask_parent(question: object) -> Any:
    tell_parent(question)
    return from_parent.get()


def _listen(stream: IO[bytes]) -> None:
    """On a thread, so that a worker ends with its parent even in the middle of a task."""
    try:
        while True:
            from_parent.put(pickle.load(stream))
    except (EOFError, pickle.UnpicklingError):
        os._exit(0)
    except BaseException:
        sys.excepthook(*sys.exc_info())
        os._exit(1)
