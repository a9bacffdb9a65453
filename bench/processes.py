"""The time and memory of a command and all that it starts."""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

Command = Sequence[str | Path]
_SAMPLE_SECONDS = 0.2  # a sample takes about 4 ms from what is measured


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int
    output: bytes


def xrefd(*arguments: str | Path) -> Command:
    """The one that is installed beside this Python."""
    return [Path(sys.executable).with_name("xrefd"), *arguments]


def cache_in(folder: Path) -> dict[str, str]:
    return {"XREFD_CACHE_DIR": str(folder)}


def resident_bytes(pid: int) -> int:
    """Of a process and its descendants. Pages that they share count once for each."""
    total = 0
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.Error):
                total += process.memory_info().rss
    return total


def weigh_until(ended: threading.Event, pid: int, samples: list[int]) -> None:
    def sample() -> None:
        # The first few come sooner, for commands that are over quickly.
        while not ended.wait(min(_SAMPLE_SECONDS, 0.02 * 2 ** min(len(samples), 9))):
            samples.append(resident_bytes(pid))

    threading.Thread(target=sample, daemon=True).start()


def run(
    command: Command,
    folder: Path,
    environment: Mapping[str, str] | None = None,
    *,
    weigh: bool = True,
) -> Cost:
    """Status 1 means "nothing found", as for grep. Any higher one ends the benchmark."""
    samples, ended = [0], threading.Event()
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        began = time.perf_counter()
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, **(environment or {})},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
        )
        if weigh:
            weigh_until(ended, process.pid, samples)
        status = process.wait()
        seconds = time.perf_counter() - began
        ended.set()
        output.seek(0)
        errors.seek(0)
        if status not in (0, 1) or b"Traceback" in errors.read():
            errors.seek(0)
            said = errors.read()[-2000:]
            sys.exit(f"{command[0]} ended with status {status}:\n{said.decode(errors='replace')}")
        return Cost(seconds, max(samples), output.read())


def median_of(
    times: int, command: Command, folder: Path, environment: Mapping[str, str] | None = None
) -> Cost:
    costs = [run(command, folder, environment, weigh=False) for _ in range(times)]
    return costs[-1]._replace(seconds=statistics.median(cost.seconds for cost in costs))


def bytes_under(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
