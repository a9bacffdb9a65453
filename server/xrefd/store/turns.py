"""Waiting for a lock that another process may never give back, as when it is stopped."""

import sqlite3
import time
from collections.abc import Callable
from typing import TypeVar

_Result = TypeVar("_Result")

SECONDS_A_QUESTION_WAITS = 1.0  # every writer holds the lock for well under a second
SECONDS_INDEXING_WAITS = 20.0
_SECONDS_BETWEEN_TRIES = 0.005
_SECONDS_BETWEEN_LATER_TRIES = 1.0

# For each lock that was waited for in vain, when it was last tried. All trees share the file.
_refused_at: dict[str, float] = {}


class Locked(Exception):
    pass


def in_turn(lock: str, work: Callable[[], _Result], seconds: Callable[[], float]) -> _Result:
    """After one wait in vain there is no other, until the lock has been had again."""
    began, refused_at = time.monotonic(), _refused_at.get(lock)
    if refused_at is not None and began - refused_at < _SECONDS_BETWEEN_LATER_TRIES:
        raise Locked
    while True:
        try:
            result = work()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                raise
            if refused_at is not None or time.monotonic() - began >= seconds():
                _refused_at[lock] = time.monotonic()
                raise Locked from None
            time.sleep(_SECONDS_BETWEEN_TRIES)
        else:
            _refused_at.pop(lock, None)
            return result
