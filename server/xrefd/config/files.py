"""Reading files that anyone may have put in a checkout."""

import os
import stat

from xrefd.decoding import clean
from xrefd.model.errors import UserError

MAX_CONFIG_BYTES = 1 << 20
# Without O_NONBLOCK, opening a FIFO waits for a writer.
READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class Unreadable(Exception):
    """The file is there but cannot be used. The message says why."""


def read_regular(path: str, limit: int) -> tuple[bytes, os.stat_result] | None:
    """A regular file's bytes, and its status from before the read. None when it is gone."""
    try:
        descriptor = os.open(path, READ_FLAGS)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable("not a regular file")
            if status.st_size > limit:
                raise Unreadable(f"larger than {limit >> 20} MB")
            return os.read(descriptor, status.st_size), status
        finally:
            os.close(descriptor)
    except (FileNotFoundError, NotADirectoryError, ValueError):  # ValueError: a null in the path
        return None
    except OSError as error:
        raise Unreadable(f"unreadable: {error.strerror}") from None


def read_start(path: str, size: int) -> bytes:
    """The first bytes of a regular file. Anything else is empty."""
    try:
        descriptor = os.open(path, READ_FLAGS)
        try:
            return os.read(descriptor, size) if stat.S_ISREG(os.fstat(descriptor).st_mode) else b""
        finally:
            os.close(descriptor)
    except OSError:
        return b""


def read_config(path: str, limit: int = MAX_CONFIG_BYTES) -> bytes | None:
    """The clean text of a settings file, or None when there is none."""
    try:
        found = read_regular(path, limit)
    except Unreadable as error:
        raise UserError(f"{path}: {error}") from None
    return clean(found[0]) if found else None
