"""An indexing process. It takes jobs on standard input until that closes, and writes no file."""

import gc
import os
import signal
import sys
from contextlib import suppress

from msgspec.msgpack import decode, encode

from xrefd.store.keys import reader_version
from xrefd.workspace.jobs import Job, Result, extract, receive, scan, send
from xrefd.workspace.reading import read_source

MEMORY_LIMIT = 3 << 30
_NICENESS = 10


def main() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not get into a reply
    _restrain()
    gc.disable()  # a file's facts are many small objects that all die together
    with suppress(BrokenPipeError):
        send(replies, reader_version())
        gc.freeze()
        while message := receive(sys.stdin.buffer):
            job = decode(message, type=Job)
            send(replies, encode([_do(job, path) for path in job.paths]))
    os._exit(0)


def _do(job: Job, path: bytes) -> Result:
    source = read_source(os.fsdecode(path))
    if job.macros is None:
        return scan(source)
    _die_after(job.patience * (1 + 2 * len(source.text if source else b"") / 1e6))
    result = extract(path, source, job.macros)
    _die_after(0)
    gc.collect(0)  # all that is left of this file
    return result


def _die_after(seconds: float) -> None:
    """CPU time, so that a busy or sleeping machine fails no file. The signal's default action
    ends the process even inside the parser's C code."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _restrain() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    if sys.platform != "win32":
        import resource

        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        os.nice(_NICENESS)
        for limit, value in ((resource.RLIMIT_DATA, MEMORY_LIMIT), (resource.RLIMIT_CORE, 0)):
            with suppress(ValueError, OSError):  # a lower limit is already in force
                resource.setrlimit(limit, (value, value))


if __name__ == "__main__":
    main()
