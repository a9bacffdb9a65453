"""Reading a source file, and telling cheaply whether it has changed since."""

import os
import time
from typing import NamedTuple

from xrefd.config.files import Unreadable, read_regular
from xrefd.text import clean

MAX_FILE_BYTES = 32 << 20  # five times the largest source of GCC or LLVM
# A file written this recently can be written again with no change to its time stamp.
SETTLING_SECONDS = 2.0
UNTRUSTED = 0  # a stamp that matches no file, so that contents must be compared


class Source(NamedTuple):
    text: bytes
    stamp: int
    failure: str = ""


def read_source(path: str) -> Source | None:
    """None when the file is gone."""
    try:
        found = read_regular(path, MAX_FILE_BYTES)
    except Unreadable as error:
        return Source(b"", UNTRUSTED, str(error))
    return Source(clean(found[0]), settled_stamp(found[1])) if found else None


def stamp_of(status: os.stat_result) -> int:
    """The change time gives away tools that put the modification time back."""
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


def settled_stamp(status: os.stat_result) -> int:
    """A stamp that is fit to keep."""
    changed = status.st_mtime if os.name == "nt" else status.st_ctime
    return stamp_of(status) if time.time() - changed >= SETTLING_SECONDS else UNTRUSTED


def has_stamp(path: str, stamp: int) -> bool:
    try:
        return stamp_of(os.stat(path)) == stamp
    except OSError:
        return False
