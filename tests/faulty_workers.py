"""Real workers, whose reader fails in the way that a file's text names."""

import subprocess
import sys

from xrefd.workspace import pool

_FAULTY_WORKER = """
import ctypes, os, signal
from xrefd.cpp.syntax import reader
from xrefd.workspace import worker

def read_facts(text, *rest, read=reader.read_facts):
    if b"crash" in text: ctypes.string_at(0)
    if b"spin" in text: sum(range(1 << 60))
    if b"hang" in text: os.kill(os.getpid(), signal.SIGSTOP)
    if b"swell" in text: bytearray(4 << 30)
    if b"raise" in text: raise KeyError("\\x1b")
    return read(text, *rest)

reader.read_facts = read_facts
worker.main()
"""


def make_workers_faulty(monkeypatch):
    monkeypatch.setattr(pool, "WORKER_COMMAND", [sys.executable, "-c", _FAULTY_WORKER])


def let_no_worker_start(monkeypatch):
    monkeypatch.setattr(pool, "WORKER_COMMAND", [sys.executable, "-c", "exit(3)"])


def is_stopped(worker):
    command = ["ps", "-o", "stat=", "-p", str(worker.process.pid)]
    return subprocess.run(command, capture_output=True).stdout.strip().startswith(b"T")
