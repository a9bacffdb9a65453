"""What this process has of the machine."""

import os
import signal
import sys
import time
from contextlib import suppress

PATIENCE = 10.0  # seconds of CPU to parse a small file; LLVM's and GCC's take a hundredth of that
STALLED = "it crashed or stalled the parser"
_MEMORY_LIMIT = 3 << 30
_NICENESS, _LOWEST_NICENESS = 10, 19
_DARWIN_PROCESS, _DARWIN_BACKGROUND = 4, 0x1000
_MEGABYTES_OF_SLACK = 12
_SECONDS_BETWEEN_TRIMS = 1.0  # a large reply is freed by another thread, after its job
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3

_windows_priority = 0


def core_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def resident_megabytes(process_id: int | None = None) -> int:
    import psutil  # a short query never asks, and the import would be a tenth of its time

    try:
        return psutil.Process(process_id).memory_info().rss >> 20
    except psutil.Error:  # it has ended
        return 0


class Heap:
    """By itself, glibc returns only what is free at the very end of its heap."""

    def __init__(self) -> None:
        self._tidied_at, self._megabytes = 0.0, 0

    def tidy(self) -> None:
        """Give back what is free. That takes milliseconds, so most calls do nothing."""
        has_grown = resident_megabytes() > self._megabytes + _MEGABYTES_OF_SLACK
        if has_grown or time.monotonic() - self._tidied_at > _SECONDS_BETWEEN_TRIMS:
            _call_glibc("malloc_trim", 0)
            self._tidied_at, self._megabytes = time.monotonic(), resident_megabytes()


def hold_on_to_memory() -> None:
    """For a worker, which would give back after each file the pages that the next one needs."""
    _call_glibc("mallopt", _M_TRIM_THRESHOLD, 64 << 20)
    _call_glibc("mallopt", _M_MMAP_THRESHOLD, 16 << 20)


def lower_priority() -> None:
    if sys.platform != "win32":
        os.nice(max(0, _NICENESS - os.nice(0)))


def become_idle() -> None:
    """Run only when no other program wants to, as do the workers that this process starts."""
    global _windows_priority
    import psutil

    with suppress(OSError, psutil.Error):
        if sys.platform == "win32":
            psutil.Process().nice(_windows_priority := psutil.IDLE_PRIORITY_CLASS)
        elif sys.platform == "darwin":
            os.setpriority(_DARWIN_PROCESS, 0, _DARWIN_BACKGROUND)
        else:
            os.nice(_LOWEST_NICENESS)
            if sys.platform == "linux":
                os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
                psutil.Process().ionice(psutil.IOPRIO_CLASS_IDLE)


def workers_creation_flags() -> int:
    """On Windows a priority is given, and elsewhere inherited."""
    import subprocess

    return _windows_priority or getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0)


def is_on_battery() -> bool:
    import psutil

    with suppress(OSError, AttributeError):  # some systems cannot tell
        battery = psutil.sensors_battery()
        return battery is not None and battery.power_plugged is False
    return False


def restrain() -> None:
    """For a process that parses files which may be too much for it."""
    if sys.platform != "win32":
        import resource

        for limit, value in ((resource.RLIMIT_DATA, _MEMORY_LIMIT), (resource.RLIMIT_CORE, 0)):
            with suppress(ValueError, OSError):  # a lower limit is already in force
                resource.setrlimit(limit, (value, value))
        signal.signal(signal.SIGPROF, signal.SIG_DFL)


def die_after(seconds: float) -> None:
    """CPU time, so that a busy or sleeping machine fails no file. The signal's default action
    ends the process even inside the parser's C code."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _call_glibc(function: str, *arguments: int) -> None:
    if sys.platform == "linux":
        with suppress(ImportError, OSError, AttributeError):  # another C library
            import ctypes

            getattr(ctypes.CDLL(None), function)(*arguments)
