"""What this process has of the machine."""

import os
import sys
from contextlib import suppress

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def core_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def resident_megabytes() -> int:
    """0 where the system does not say."""
    try:
        with open("/proc/self/statm", "rb") as sizes:
            return int(sizes.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") >> 20
    except OSError:
        return 0


def give_back_memory() -> None:
    """By itself, glibc returns only what is free at the very end of its heap."""
    _call_glibc("malloc_trim", 0)


def hold_on_to_memory() -> None:
    """For a worker, which would give back after each file the pages that the next one needs."""
    _call_glibc("mallopt", _M_TRIM_THRESHOLD, 64 << 20)
    _call_glibc("mallopt", _M_MMAP_THRESHOLD, 16 << 20)


def _call_glibc(function: str, *arguments: int) -> None:
    if sys.platform == "linux":
        with suppress(ImportError, OSError, AttributeError):  # another C library
            import ctypes

            getattr(ctypes.CDLL(None), function)(*arguments)
