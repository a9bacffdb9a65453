"""Spawned workers. One that dies is replaced, and the item that killed it is found.

The pools of `concurrent.futures`, loky and pebble will not do. Under `python -E`, as pipx runs us,
they import from the current folder, which may be an untrusted checkout. And a worker that is killed
while it sends a result hangs them for good.
"""

import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from queue import Empty, SimpleQueue
from subprocess import PIPE
from typing import Any, NamedTuple, TypeAlias, TypeVar

from xrefd.model.errors import UserError
from xrefd.workspace.machine import (
    core_count,
    hold_on_to_memory,
    resident_megabytes,
    restrain,
    workers_creation_flags,
)
from xrefd.workspace.worker import Finished, Started

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
Inbox: TypeAlias = "SimpleQueue[tuple[Worker, Any]]"

# -P keeps the current folder off the import path.
WORKER_COMMAND = [sys.executable, "-P", "-c", "from xrefd.workspace.worker import main; main()"]
MOST_WORKERS = 12  # one process stores their results, and each needs memory
IDLE_SECONDS = 2.0  # a query's next task comes sooner, and Python keeps the memory of its peak
HUNG_AFTER_POLLS = 12_000  # ten minutes; counted in polls, which a sleeping machine does not make
_POLL_SECONDS = 0.05


class NoWorker(UserError):
    """None can be had, and no task is to blame."""


class Death(NamedTuple):
    reason: str


def worker_count() -> int:
    return min(core_count(), MOST_WORKERS)


def batches(items: Iterable[_Item], size: int) -> Iterator[list[_Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


class Worker:
    """A process that runs one task at a time. All that it says goes to `inbox`: what a task tells
    its parent, `Finished` after each task, and at last `Death` or `NoWorker`."""

    def __init__(self, version: bytes, task: Callable[[], object], inbox: Inbox) -> None:
        self.inbox, self.polls = inbox, 0
        flags = workers_creation_flags()
        first = pickle.dumps(task)
        try:
            self.process = subprocess.Popen(
                WORKER_COMMAND, stdin=PIPE, stdout=PIPE, creationflags=flags
            )
        except OSError as error:
            raise NoWorker(f"cannot start an indexing process: {error.strerror}") from None
        self._thread = threading.Thread(target=self._listen, args=(version, [first]), daemon=True)
        self._thread.start()

    def send(self, message: object) -> None:
        """The next task, or something that the present one expects."""
        self.polls = 0
        self._write(pickle.dumps(message))

    def end(self) -> None:
        assert self.process.stdin and self.process.stdout
        self.process.kill()
        self._thread.join()
        self.process.stdout.close()
        with suppress(OSError):
            self.process.stdin.close()

    def _write(self, pickled: bytes) -> None:
        assert self.process.stdin
        with suppress(OSError):  # it has died, which the thread reports
            self.process.stdin.write(pickled)
            self.process.stdin.flush()

    def _listen(self, version: bytes, first: list[bytes]) -> None:
        """The first task is sent from here, so that no caller waits for Python to start."""
        assert self.process.stdout
        greeting = None
        # A message that is cut short, or is not ours, can make `pickle` raise anything.
        with suppress(Exception):
            greeting = pickle.load(self.process.stdout)
            if greeting == Started(version):
                self._write(first.pop())
                while True:
                    message = pickle.load(self.process.stdout)  # `inbox` may change meanwhile
                    self.inbox.put((self, message))
        with suppress(subprocess.TimeoutExpired):  # its pipe closes before it has a status
            self.process.wait(1)
        self.process.kill()
        code = self.process.wait()
        last: Death | NoWorker = Death(_cause(code))
        if greeting is None and code >= 0:
            last = NoWorker(f"an indexing process failed to start (status {code})")
        elif greeting is not None and first:
            last = NoWorker("xrefd was changed while it ran: start it again")
        self.inbox.put((self, last))


class _Batch(NamedTuple):
    work: Callable[[Any], Sequence[Any]]
    items: Sequence[Any]
    is_last_try: bool = False

    def run(self) -> Sequence[Any]:
        restrain()
        hold_on_to_memory()
        return self.work(self.items)


class Pool:
    """Starts workers as tasks need them, and ends those that stay idle.

    Work, items and results are pickled. `poll` is called often: it may raise to stop the work, and
    may itself use the pool. Raises `NoWorker`.
    """

    def __init__(self, version: bytes, size: int = 0, most_megabytes: int = 0) -> None:
        """A worker that has grown past `most_megabytes` is given no further task."""
        self._version, self._size = version, size or worker_count()
        self._most_megabytes = most_megabytes
        self._idle: deque[Worker] = deque()  # the timer's thread takes from it too
        self._timer: threading.Timer | None = None

    def map(
        self,
        work: Callable[[Sequence[_Item]], Sequence[_Result]],
        batches: Iterable[Sequence[_Item]],
        poll: Callable[[], None],
    ) -> Generator[tuple[_Item, _Result | Death], None, None]:
        """Each item with its result, in any order. After a death, each item of the batch is tried
        alone: a `Death` is the result only for an item that has been there at two."""
        return self._run((_Batch(work, items) for items in batches), poll, bool)

    def call(
        self,
        task: Callable[[], _Result],
        poll: Callable[[], None],
        answer: Callable[[Any], object] = bool,
    ) -> _Result | Death:
        """It is tried once. `answer` replies, on this thread, to the task's `ask_parent`."""
        [(_, result)] = self._run([_Batch(_call_each, [task], is_last_try=True)], poll, answer)
        outcome: _Result | Death = result
        return outcome

    def end_idle(self) -> None:
        while worker := self._take_idle():
            worker.end()

    def _run(
        self, batches: Iterable[_Batch], poll: Callable[[], None], answer: Callable[[Any], object]
    ) -> Generator[tuple[Any, Any], None, None]:
        inbox: Inbox = SimpleQueue()
        busy: dict[Worker, _Batch] = {}
        fresh, retries = iter(batches), deque[_Batch]()

        def hand_out() -> None:
            while len(busy) < self._size:
                if not (batch := retries.popleft() if retries else next(fresh, None)):
                    return
                busy[self._start(batch.run, inbox)] = batch

        try:
            hand_out()
            while busy:
                worker, message = _next_message(inbox, busy, poll)
                done: Iterable[tuple[Any, Any]] = ()
                if isinstance(message, NoWorker):
                    raise message
                if isinstance(message, Finished):
                    done = zip(busy.pop(worker).items, message.result, strict=True)
                    self._release(worker)
                elif isinstance(message, Death):
                    work, items, is_last_try = busy.pop(worker)
                    worker.end()
                    if is_last_try:
                        done = [(items[0], message)]
                    else:
                        retries.extend(_Batch(work, [item], is_last_try=True) for item in items)
                else:
                    worker.send(answer(message))
                hand_out()
                yield from done
        finally:
            for worker in busy:
                worker.end()
            self._end_idle_later()

    def _start(self, task: Callable[[], object], inbox: Inbox) -> Worker:
        if self._timer:
            self._timer.cancel()
        while worker := self._take_idle():
            worker.inbox = inbox  # first, so that a death after the check is told here
            if worker.process.poll() is None:
                worker.send(task)
                return worker
            worker.end()
        return Worker(self._version, task, inbox)

    def _release(self, worker: Worker) -> None:
        if self._most_megabytes and resident_megabytes(worker.process.pid) > self._most_megabytes:
            worker.end()
        else:
            self._idle.append(worker)

    def _take_idle(self) -> Worker | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None

    def _end_idle_later(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(IDLE_SECONDS, self.end_idle)
        self._timer.daemon = True
        self._timer.start()


def _call_each(tasks: Sequence[Callable[[], object]]) -> list[object]:
    return [task() for task in tasks]


def _next_message(
    inbox: Inbox, busy: Collection[Worker], poll: Callable[[], None]
) -> tuple[Worker, Any]:
    while True:
        poll()
        with suppress(Empty):
            worker, message = inbox.get(timeout=_POLL_SECONDS)
            if worker in busy:
                return worker, message
        for worker in busy:
            worker.polls += 1
            if _is_hung(worker):
                worker.process.kill()


def _is_hung(worker: Worker) -> bool:
    """One that uses no CPU, as on a dead network disk, never meets its own limit."""
    return worker.polls > HUNG_AFTER_POLLS


def _cause(code: int) -> str:
    if code >= 0:
        return f"it ended a worker (status {code})"
    if -code == getattr(signal, "SIGPROF", None):
        return "it takes too long to parse"
    return f"it ended a worker ({signal.strsignal(-code)})"
