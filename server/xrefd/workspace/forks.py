"""Forked copies of this process, which start with all that it has loaded.

No answer depends on one: what a copy does not deliver, this process does itself. So it does all
the work where there is no safe `fork`.
"""

import gc
import os
import pickle
import select
import signal
import sys
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Generic, NoReturn, TypeVar

from xrefd.store.database import without_connections
from xrefd.workspace.machine import core_count, resident_megabytes

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

MOST_HELPERS = 5  # each loads headers for itself, so more would add memory and little speed
# Work must be this long to pay for a fork, and for copying each page that is then written to.
SECONDS_WORTH_A_FORK = 0.03
SECONDS_A_MEGABYTE = 0.0004
_ITEMS_A_RUN = 16  # neighbours need the same headers
_PIPE_BYTES = 1 << 20
_LENGTH_BYTES = 8

_may_fork = sys.platform == "linux"
_is_copy = False


def is_copy() -> bool:
    return _is_copy


class _Copy(Generic[_Result]):
    """It runs `work`, and sends back what that yields. Raises `OSError` if it cannot start."""

    def __init__(self, work: Callable[[], Iterable[_Result]]) -> None:
        self.is_over = False
        self._pipe, outlet = os.pipe()
        try:
            _widen(outlet)
            with without_connections():
                self._pid = os.fork()
            if not self._pid:
                _live(work, outlet)
        except OSError:
            os.close(self._pipe)
            raise
        finally:
            os.close(outlet)
        self._arrivals = select.poll()
        self._arrivals.register(self._pipe)

    def results(self) -> Iterator[_Result]:
        """Those that have come since the last call."""
        while not self.is_over and self._arrivals.poll(0):
            message = self._read(int.from_bytes(self._read(_LENGTH_BYTES)))
            if not self.is_over:
                yield pickle.loads(message)

    def _read(self, size: int) -> bytes:
        parts = []
        while size and not self.is_over:
            parts.append(os.read(self._pipe, size))
            size -= len(parts[-1])
            self.is_over = not parts[-1]
        return b"".join(parts)

    def end(self) -> None:
        os.close(self._pipe)
        with suppress(OSError):  # where SIGCHLD is ignored, it may be gone
            os.kill(self._pid, signal.SIGKILL)
            os.waitpid(self._pid, 0)


def _widen(pipe: int) -> None:
    """A copy must not have to wait while this process is busy with one long item."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)


def _live(work: Callable[[], Iterable[object]], outlet: int) -> NoReturn:
    global _may_fork, _is_copy
    try:
        _may_fork, _is_copy = False, True
        gc.freeze()  # a collection would write to every page, and so copy it
        # An editor or a worker must see its pipe close when the original ends.
        os.closerange(3, outlet)
        os.closerange(outlet + 1, os.sysconf("SC_OPEN_MAX"))
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard in {0, 1, 2} - {outlet}:
            os.dup2(nowhere, standard)
        with open(outlet, "wb") as stream:
            for result in work():
                message = pickle.dumps(result, pickle.HIGHEST_PROTOCOL)
                stream.writelines((len(message).to_bytes(_LENGTH_BYTES), message))
                stream.flush()
    finally:
        os._exit(0)


class Forks:
    """For work that changes no state but caches.

    `state` names all else that the work reads or changes. A copy's result counts only if that was
    the same before and after, there and here. `detach` is the first thing that a copy calls.
    """

    def __init__(
        self,
        state: Callable[[], object] = bool,
        detach: Callable[[], object] = bool,
    ) -> None:
        self._state, self._detach = state, detach

    def map(
        self,
        work: Callable[[_Item], _Result],
        items: Sequence[_Item],
        on_arrival: Callable[[_Result], object] = bool,
    ) -> Generator[_Result, None, None]:
        """In order. Once it proves long, copies work towards this process from the far end.
        `on_arrival` gets each copy's results in the order that it made them."""
        copies: list[_Copy[tuple[int, _Result]]] = []
        delivered: dict[int, _Result] = {}
        pace, forked_in = _Pace(), None
        try:
            for number, item in enumerate(items):
                if (copies or delivered) and self._state() != forked_in:
                    _end(copies)
                    delivered, pace = {}, _Pace()
                if pace.is_worth_help(len(items) - number):
                    forked_in, copies = self._state(), self._helpers(work, items, number + 1)
                for done, result in (each for copy in copies for each in copy.results()):
                    on_arrival(delivered.setdefault(done, result))
                if number in delivered:
                    yield delivered.pop(number)
                    continue
                began = time.monotonic()
                result = work(item)
                pace.add(time.monotonic() - began)
                yield result
        finally:
            _end(copies)

    def _helpers(
        self, work: Callable[[_Item], _Result], items: Sequence[_Item], first: int
    ) -> list[_Copy[tuple[int, _Result]]]:
        backwards = range(len(items) - 1, first - 1, -1)
        count = min(core_count() - 1, MOST_HELPERS, len(backwards) // 2)
        run = min(_ITEMS_A_RUN, len(backwards) // (4 * count + 1) + 1)

        def share(own: int) -> Callable[[], Iterator[tuple[int, _Result]]]:
            numbers = (each for at, each in enumerate(backwards) if at // run % count == own)
            return lambda: self._undisturbed(work, items, numbers)

        return self._copies(map(share, range(count)))

    def _copies(self, works: Iterable[Callable[[], Iterable[_Result]]]) -> list[_Copy[_Result]]:
        copies = []
        with suppress(OSError):  # too many processes, or too little memory
            for work in works if _may_fork else ():
                copies.append(_Copy(work))
        return copies

    def _undisturbed(
        self, work: Callable[[_Item], _Result], items: Sequence[_Item], numbers: Iterable[int]
    ) -> Iterator[tuple[int, _Result]]:
        before = self._state()
        self._detach()
        for number in numbers:
            result = work(items[number])
            if self._state() != before:
                return
            yield number, result


def _end(copies: list[_Copy[_Result]]) -> None:
    while copies:
        copies.pop().end()


class _Pace:
    """How long items take, less the slowest, which may have loaded what all of them need."""

    def __init__(self) -> None:
        self._count, self._seconds, self._slowest = 0, 0.0, 0.0
        self._price = 0.0
        self._has_help = False

    def add(self, seconds: float) -> None:
        self._count += 1
        self._seconds += seconds
        self._slowest = max(self._slowest, seconds)

    def is_worth_help(self, left: int) -> bool:
        """True once at most."""
        spent = self._seconds - self._slowest
        if self._has_help or self._count < 2 or spent < SECONDS_WORTH_A_FORK / 4:
            return False
        self._price = (
            self._price or SECONDS_WORTH_A_FORK + SECONDS_A_MEGABYTE * resident_megabytes()
        )
        self._has_help = (
            spent >= self._price / 6 and spent / (self._count - 1) * left >= self._price
        )
        return self._has_help
