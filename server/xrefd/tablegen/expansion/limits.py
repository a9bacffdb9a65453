"""Where an expansion stops. docs/tablegen.md sets each limit against what LLVM needs."""

from collections.abc import Callable

MAX_RECORDS = 500_000  # from one root
MAX_STEPS = 5_000_000  # statements run, values evaluated and items built, for one root
MAX_INCLUSIONS = 2_000  # files read for one root, counting each time
MAX_INCLUDE_DEPTH = 32
MAX_BLOCK_DEPTH = 64  # of blocks and `defm`s inside one another; also of a class's ancestors
MAX_VALUE_DEPTH = 160  # of values that wait for one another; sized to fit Python's stack
MAX_BITS = 4096

_STEPS_BETWEEN_POLLS = 4096


class Unknown(Exception):
    """A value cannot be worked out. That costs only what needs the value."""


class TooDeep(Unknown):
    """As `Unknown`, but the cause is a limit, so the user is told."""


class Exhausted(Exception):
    """The whole expansion stops, and keeps what it has."""


class Budget:
    def __init__(self, check_cancelled: Callable[[], None]) -> None:
        self.steps = 0
        self._next_poll = 0
        self._check_cancelled = check_cancelled

    def renew(self, check_cancelled: Callable[[], None] | None = None) -> None:
        self._check_cancelled = check_cancelled or self._check_cancelled
        self.steps = self._next_poll = 0

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps >= self._next_poll:
            if self.steps > MAX_STEPS:
                raise Exhausted(f"more than {MAX_STEPS:,} steps")
            self._check_cancelled()
            self._next_poll = self.steps + _STEPS_BETWEEN_POLLS
