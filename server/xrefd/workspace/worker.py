"""An indexing process. It takes jobs on standard input until that closes, and writes no file."""

import gc
import os
import signal
import sys
from contextlib import suppress
from typing import IO

from msgspec.msgpack import decode, encode

from xrefd.config.profile import Macros
from xrefd.store.keys import reader_version
from xrefd.workspace.jobs import Job, Result, extract, receive, scan, send
from xrefd.workspace.machine import (
    die_after,
    hold_on_to_memory,
    lower_priority,
    restrain,
    seconds_to_parse,
)
from xrefd.workspace.reading import read_source


def main() -> None:
    replies = become_background_process()
    restrain()
    hold_on_to_memory()
    gc.disable()  # a file's facts are many small objects that all die together
    with suppress(BrokenPipeError):
        send(replies, reader_version())
        gc.freeze()
        while message := receive(sys.stdin.buffer):
            job = decode(message, type=Job)
            send(replies, encode(_do(job)))
    os._exit(0)


def _do(job: Job) -> list[Result]:
    if job.macros is None:
        return scan(job.paths, job.codec)
    return [_extract(path, job.macros, job) for path in job.paths]


def _extract(path: bytes, macros: Macros, job: Job) -> Result:
    source = read_source(os.fsdecode(path), job.codec)
    die_after(seconds_to_parse(source.text if source else b"", job.patience))
    result = extract(path, source, macros)
    die_after(0)
    gc.collect(0)  # all that is left of this file
    return result


def become_background_process() -> IO[bytes]:
    """Returns the stream for replies."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not get into a reply
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # NumPy would reserve memory for each core
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    lower_priority()
    return replies


if __name__ == "__main__":
    main()
