"""Checksummed blobs by key, in one SQLite file that many processes share."""

import os
import sqlite3
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any
from zlib import crc32

from xrefd.store import schema
from xrefd.store.turns import SECONDS_A_QUESTION_WAITS, Locked, in_turn

_BUSY_SECONDS = 0.02  # SQLite's own wait, in which a commit keeps new readers out
# These say nothing bad of the file's contents. Any other error does.
_OUTSIDE_CAUSES = {
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_PERM,
}
# A garbled page can also give an error message that is not UTF-8, or an absurd length.
_ERRORS = (sqlite3.Error, OSError, UnicodeDecodeError, MemoryError)


class Missing(Exception):
    """An entry that an index refers to is gone: evicted, cleaned or damaged."""


class _Link:
    """A connection and its lock. Readers have their own, so a writer never holds them up."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.connection: sqlite3.Connection | None = None
        self.inode = 0

    def close(self) -> None:
        with self.lock:
            if self.connection:
                self.connection.close()
            self.connection = None

    def __del__(self) -> None:
        """A connection is in a cycle of its own, so it would stay open until a collection."""
        self.close()


class Store:
    """Never fails: damage empties it, and what cannot be written is kept in memory.

    Safe to share between threads. Reading creates nothing on disk.
    """

    def __init__(self, folder: str) -> None:
        self.path = os.path.join(folder, schema.FILE_NAME)
        self.patience = SECONDS_A_QUESTION_WAITS  # for another process's lock
        self.trouble = ""  # why writes go to memory, while they do
        self._is_unwritable = False
        self._losses = 0
        self._memory: dict[bytes, bytes] = {}
        self._reader, self._writer = _Link(), _Link()

    def get(self, key: bytes) -> bytes | None:
        if (unsaved := self._memory.get(key)) is not None:
            return unsaved
        rows = self._select("SELECT checksum, value FROM entries WHERE key = ?", key)
        if not rows:
            return None
        checksum, value = rows[0]
        if isinstance(value, bytes) and checksum == crc32(value, crc32(key)):
            return value
        self._discard(self._reader)
        return None

    def require(self, key: bytes) -> bytes:
        value = self.get(key)
        if value is None:
            raise Missing
        return value

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        """All of the entries, or after a crash none of them."""

        def insert(connection: sqlite3.Connection) -> None:
            # These entries may refer to those that met a lock, so both go together.
            rows = [(k, crc32(v, crc32(k)), v) for k, v in (self._memory | dict(entries)).items()]
            connection.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)

        with self._writer.lock:
            if self._write(insert):
                self._memory, self.trouble = {}, ""
            else:
                self._memory.update(entries)

    def delete(self, keys: Collection[bytes]) -> None:
        with self._writer.lock:
            for key in keys:
                self._memory.pop(key, None)
        rows = [(key,) for key in keys]
        self._write(lambda c: c.executemany("DELETE FROM entries WHERE key = ?", rows))

    def shrink(self) -> None:
        """Give the space of deleted entries back to the file system."""
        script = "PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(PASSIVE);"
        self._write(lambda connection: connection.executescript(script))

    def sizes(self) -> dict[bytes, int]:
        """The size of every entry, oldest first."""
        rows = self._select("SELECT key, length(value) FROM entries ORDER BY rowid")
        in_memory = {key: len(value) for key, value in self._memory.copy().items()}
        return {key: size or 0 for key, size in rows if isinstance(key, bytes)} | in_memory

    def size(self) -> int:
        return self.size_on_disk() + sum(map(len, self._memory.copy().values()))

    def size_on_disk(self) -> int:
        total = 0
        for path in self._files():
            with suppress(OSError):
                total += os.path.getsize(path)
        return total

    def losses(self) -> int:
        """Grows when the file turns out damaged, or someone has removed it."""
        for link in (self._reader, self._writer):
            with link.lock:
                self._follow_file(link)
        return self._losses

    def remove(self) -> None:
        """Delete the file. Other processes notice, and start a new one."""
        self.close()
        self._memory.clear()
        self._unlink()

    def close(self) -> None:
        self._reader.close()
        self._writer.close()

    def _select(self, statement: str, *values: bytes) -> list[Any]:
        link = self._reader

        def select() -> list[Any]:
            rows = []
            if link.connection:
                rows = link.connection.execute(statement, values).fetchall()
            if not rows and self._follow_file(link):
                rows = self._connect(link).execute(statement, values).fetchall()
            return rows

        with link.lock:
            try:
                return in_turn(f"read {self.path}", select, lambda: self.patience)
            except Locked:
                return []
            except _ERRORS as error:
                # A new file has no table for a moment, and a read-only one is not damaged.
                if _code(error) not in _OUTSIDE_CAUSES | {
                    sqlite3.SQLITE_ERROR,
                    sqlite3.SQLITE_READONLY,
                }:
                    self._discard(link)
                link.close()  # a read that failed may have kept its lock on the file
                return []

    def _write(self, change: Callable[[sqlite3.Connection], object]) -> bool:
        def write() -> None:
            with self._transaction() as connection:
                change(connection)

        with self._writer.lock:
            for last_try in (False, False, True):
                if self._is_unwritable:
                    break
                try:
                    in_turn(f"write {self.path}", write, lambda: self.patience)
                    return True
                except Locked:
                    self.trouble = f"cannot write {self.path}: another process holds its lock"
                    break
                except _ERRORS as error:
                    if _code(error) not in _OUTSIDE_CAUSES:
                        self._discard(self._writer)
                    self._writer.close()
                    if last_try:
                        self._is_unwritable = True
                        self.trouble = f"cannot write {self.path}: {error}"
            return False

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        self._follow_file(self._writer)
        connection = self._writer.connection or self._open_to_write()
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def _open_to_write(self) -> sqlite3.Connection:
        os.makedirs(os.path.dirname(self.path), mode=0o700, exist_ok=True)
        try:
            return self._prepared()
        except sqlite3.OperationalError as error:
            if not schema.refuses_wal(error):
                raise
        schema.leave_wal(self._new_connection())
        return self._prepared()

    def _prepared(self) -> sqlite3.Connection:
        try:
            schema.prepare(connection := self._connect(self._writer))
        except sqlite3.Error:
            self._writer.close()
            raise
        return connection

    def _follow_file(self, link: _Link) -> bool:
        """Let go of a file that was replaced. Is there one that the link has yet to open?"""
        inode = self._inode()
        if link.connection and inode != link.inode:
            link.close()
            self._losses += 1
        return bool(inode) and not link.connection

    def _connect(self, link: _Link) -> sqlite3.Connection:
        link.connection = self._new_connection()
        link.inode = self._inode()
        link.connection.execute("PRAGMA trusted_schema = OFF")
        return link.connection

    def _new_connection(self) -> sqlite3.Connection:
        return sqlite3.connect(
            self.path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )

    def _discard(self, link: _Link) -> None:
        link.close()
        self._losses += 1
        if self._inode() == link.inode:  # else someone has already made a new one
            with suppress(OSError):
                self._unlink()

    def _unlink(self) -> None:
        for path in self._files():
            with suppress(FileNotFoundError, NotADirectoryError):
                os.unlink(path)

    def _files(self) -> tuple[str, ...]:
        return self.path + "-wal", self.path + "-shm", self.path + "-journal", self.path

    def _inode(self) -> int:
        try:
            return os.stat(self.path).st_ino
        except OSError:
            return 0


def _code(error: BaseException) -> int:
    if isinstance(error, OSError):
        return sqlite3.SQLITE_IOERR
    return int(getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)) & 0xFF
