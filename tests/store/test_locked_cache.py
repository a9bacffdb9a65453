"""A cache that another process has locked, or that cannot have a write-ahead log."""

import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from xrefd.cli.app import run
from xrefd.store import turns
from xrefd.store.database import Store
from xrefd.store.schema import FILE_NAME

pytestmark = pytest.mark.slow

HOLDER = """
import sqlite3, sys
connection = sqlite3.connect(sys.argv[1], isolation_level=None)
connection.executescript(sys.argv[2])
print(flush=True)
sys.stdin.read()
"""
WRITE_LOCK = "BEGIN IMMEDIATE"
EVERY_LOCK = "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE"


@contextmanager
def locked(folder, how):
    command = [sys.executable, "-c", HOLDER, folder / FILE_NAME, how]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        yield


class Clock:
    """Only waiting moves it, so the load on the machine does not."""

    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += 0.25


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(turns, "time", clock := Clock())
    return clock


@pytest.mark.parametrize("lock", [WRITE_LOCK, EVERY_LOCK])
@pytest.mark.parametrize("is_new", [False, True])
def test_questions_wait_for_a_lock_only_once(tmp_path, monkeypatch, capsys, clock, lock, is_new):
    monkeypatch.setenv("XREFD_CACHE_DIR", str(tmp_path))
    (tree := tmp_path / "tree").mkdir()
    monkeypatch.chdir(tree)
    (tree / "a.td").write_text(f"class C;\ndef d : C; // {tmp_path}\n")
    for number in range(201):  # enough for a question to start the indexer
        (tree / f"{number}.c").write_text("extern int common;\n")
    if not is_new:
        with closing(Store(str(tmp_path))) as store:
            store.put({b"key": b"value"})
    with locked(tmp_path, lock):
        assert run(["def", "d", "-f", "vimgrep"]) == 0
        assert capsys.readouterr().out.startswith("a.td:2:5:")
        assert run(["refs", "common", "-f", "vimgrep"]) == 0
        assert len(capsys.readouterr().out.splitlines()) == 201
    assert 0 < clock.now < 5


def test_what_met_a_lock_is_saved_once_the_lock_is_gone(tmp_path, clock):
    store = Store(str(tmp_path))
    store.put({b"before": b"1"})
    with locked(tmp_path, WRITE_LOCK):
        store.put({b"during": b"2"})
        assert "holds its lock" in store.trouble
        assert (store.get(b"before"), store.get(b"during")) == (b"1", b"2")
    clock.now += 60
    store.put({b"after": b"3"})
    assert not store.trouble
    assert Store(str(tmp_path)).sizes().keys() == {b"before", b"during", b"after"}


@pytest.mark.parametrize("had_wal", [False, True])
def test_a_folder_that_refuses_shared_memory_gets_a_rollback_journal(tmp_path, had_wal):
    if had_wal:
        with closing(Store(str(tmp_path))) as store:
            store.put({b"old": b"0"})
    (tmp_path / f"{FILE_NAME}-shm").symlink_to("no/such/file")
    one, other = Store(str(tmp_path)), Store(str(tmp_path))
    assert other.get(b"one") is None
    one.put({b"one": b"1"})
    other.put({b"other": b"2"})
    assert (one.trouble, other.trouble) == ("", "")
    assert (other.get(b"one"), one.get(b"other")) == (b"1", b"2")
    assert one.get(b"old") == (b"0" if had_wal else None)
    with closing(sqlite3.connect(one.path)) as connection:
        assert connection.execute("PRAGMA journal_mode").fetchone() == ("delete",)
