"""Reading a source file, and telling cheaply whether it has changed since."""

import os
import re
import time
from typing import NamedTuple

from xrefd.config.files import READ_FLAGS, Unreadable, read_regular
from xrefd.decoding import clean

MAX_FILE_BYTES = 32 << 20  # five times the largest source of GCC or LLVM
_FIRST_READ = 1 << 16
# MATLAB has the suffix too, and its calls read as those of C.
_SIGN_OF_OBJECTIVE_C = re.compile(rb"#[ \t]*(?:import|include)\b|@(?:import|interface|end)\b")
# A file written this recently can be written again with no change to its time stamp.
SETTLING_SECONDS = 2.0
UNTRUSTED = 0  # a stamp that matches no file, so that contents must be compared


class Source(NamedTuple):
    text: bytes
    stamp: int
    failure: str = ""


def read_source(path: str, codec: str) -> Source | None:
    """None when the file is gone."""
    try:
        found = read_regular(path, MAX_FILE_BYTES)
    except Unreadable as error:
        return Source(b"", UNTRUSTED, str(error))
    if not found:
        return None
    text = clean(found[0], codec)
    is_foreign = path.endswith(".m") and not _SIGN_OF_OBJECTIVE_C.search(text)
    return Source(b"" if is_foreign else text, settled_stamp(found[1]))


def read_listed(path: str) -> bytes:
    """The raw bytes of what was listed as a regular file. Most are small, and need no `stat`."""
    try:
        descriptor = os.open(path, READ_FLAGS)
        try:
            raw = os.read(descriptor, _FIRST_READ)
        finally:
            os.close(descriptor)
        if 0 < len(raw) < _FIRST_READ:
            return raw
    except (OSError, ValueError):
        pass  # the next read names the cause
    found = read_regular(path, MAX_FILE_BYTES)
    return found[0] if found else b""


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
