"""Worker processes. One that dies is replaced, and the file that killed it is found.

`multiprocessing` would lose every pending job with one worker, and cannot end a stalled one.
"""

import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from subprocess import PIPE
from typing import NamedTuple

from msgspec.msgpack import Decoder, encode
from msgspec.structs import replace

from xrefd.model.errors import UserError
from xrefd.workspace.jobs import Job, Result, receive, send
from xrefd.workspace.machine import core_count

# -P keeps the current folder, which may be an untrusted checkout, off the import path.
RUN_MODULE = [sys.executable, "-P", "-m"]
WORKER_COMMAND = [*RUN_MODULE, "xrefd.workspace.worker"]
MOST_WORKERS = 12  # one process stores their results, and each needs memory
HUNG_AFTER_POLLS = 12_000  # ten minutes; counted in polls, which a sleeping machine does not make
_POLL_SECONDS = 0.05
_decode_results = Decoder(list[Result]).decode


class Death(NamedTuple):
    reason: str


def worker_count() -> int:
    return min(core_count(), MOST_WORKERS)


def start_process(command: list[str]) -> "subprocess.Popen[bytes]":
    flags = getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0)
    try:
        return subprocess.Popen(command, stdin=PIPE, stdout=PIPE, creationflags=flags)
    except OSError as error:
        raise UserError(f"cannot start an indexing process: {error.strerror}") from None


class _Worker:
    """A process, and a thread that waits for its replies."""

    def __init__(self, version: bytes, outcomes: "SimpleQueue[_Outcome]") -> None:
        self.job: Job | None = None
        self.is_retry = False
        self.polls = 0
        self.process = start_process(WORKER_COMMAND)
        self._thread = threading.Thread(target=self._listen, args=(version, outcomes), daemon=True)
        self._thread.start()

    def start(self, job: Job, is_retry: bool) -> None:
        assert self.process.stdin
        self.job, self.is_retry, self.polls = job, is_retry, 0
        with suppress(OSError):  # it has died, which the thread reports
            send(self.process.stdin, encode(job))

    def end(self) -> None:
        assert self.process.stdin and self.process.stdout
        self.process.kill()
        self._thread.join()
        self.process.stdout.close()
        with suppress(OSError):
            self.process.stdin.close()

    def _listen(self, version: bytes, outcomes: "SimpleQueue[_Outcome]") -> None:
        assert self.process.stdout
        greeting = receive(self.process.stdout)
        if greeting not in (None, version):
            outcomes.put((self, UserError("xrefd was changed while it ran: start it again")))
        while reply := receive(self.process.stdout):
            outcomes.put((self, _decode_results(reply)))
        code = self.process.wait()
        if greeting is None and code >= 0:  # no file is to blame
            outcomes.put((self, UserError(f"an indexing process failed to start (status {code})")))
        else:
            outcomes.put((self, Death(_cause(code))))


_Outcome = tuple[_Worker, list[Result] | Death | UserError]


class Pool:
    """Starts workers as jobs need them. `poll` is called often, and may raise to stop the work."""

    def __init__(self, size: int, version: bytes, poll: Callable[[], None]) -> None:
        self._size, self._version, self._poll = size, version, poll
        self._workers: list[_Worker] = []
        self._outcomes: SimpleQueue[_Outcome] = SimpleQueue()

    def close(self) -> None:
        while self._workers:
            self._workers.pop().end()

    def run(self, jobs: Iterator[Job]) -> Iterator[tuple[bytes, Result | Death]]:
        """Each path with its result, in any order. After a death, each file of the job is tried
        alone: a `Death` is the result only for a file that has been there at two."""
        retries: deque[Job] = deque()
        self._hand_out(jobs, retries)
        while any(worker.job for worker in self._workers):
            worker, outcome = self._next_outcome()
            job, worker.job = worker.job, None
            if isinstance(outcome, UserError):
                raise outcome
            done: list[tuple[bytes, Result | Death]] = []
            if isinstance(outcome, Death):
                self._workers.remove(worker)
                worker.end()
                if job and worker.is_retry:
                    done = [(job.paths[0], outcome)]
                elif job:
                    retries.extend(replace(job, paths=[path]) for path in job.paths)
            elif job:
                done = list(zip(job.paths, outcome, strict=True))
            self._hand_out(jobs, retries)
            yield from done

    def _hand_out(self, jobs: Iterator[Job], retries: deque[Job]) -> None:
        while (idle := [w for w in self._workers if not w.job]) or len(self._workers) < self._size:
            is_retry = bool(retries)
            job = retries.popleft() if retries else next(jobs, None)
            if job is None:
                return
            if not idle:
                idle = [_Worker(self._version, self._outcomes)]
                self._workers += idle
            idle[0].start(job, is_retry)

    def _next_outcome(self) -> _Outcome:
        while True:
            self._poll()
            with suppress(Empty):
                return self._outcomes.get(timeout=_POLL_SECONDS)
            for worker in self._workers:
                worker.polls += bool(worker.job)
                if _is_hung(worker):
                    worker.process.kill()


def _is_hung(worker: _Worker) -> bool:
    """One that uses no CPU, as on a dead network disk, never meets its own limit."""
    return worker.polls > HUNG_AFTER_POLLS


def _cause(code: int) -> str:
    if code >= 0:
        return f"it ended a worker (status {code})"
    if -code == getattr(signal, "SIGPROF", None):
        return "it takes too long to parse"
    return f"it ended a worker ({signal.strsignal(-code)})"
