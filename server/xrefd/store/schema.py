"""Making the database file ready to be written."""

import sqlite3
from contextlib import closing

FILE_NAME = "index-1.sqlite"  # the number belongs to the schema below; keys carry other versions
_CREATE = """
    PRAGMA auto_vacuum = INCREMENTAL;
    PRAGMA journal_mode = {journal};
    CREATE TABLE IF NOT EXISTS entries (key BLOB UNIQUE, checksum INTEGER, value BLOB);
"""
_SETTINGS = """
    PRAGMA synchronous = NORMAL;
    PRAGMA secure_delete = OFF;
    PRAGMA journal_size_limit = 4194304;
"""
# WAL needs a second file that processes can map, which some file systems refuse.
_NO_SHARED_MEMORY = {
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_IOERR_SHMOPEN,
    sqlite3.SQLITE_IOERR_SHMMAP,
    sqlite3.SQLITE_IOERR_SHMLOCK,
}


def prepare(connection: sqlite3.Connection, journal: str = "WAL") -> None:
    """A file keeps the journal that it was made with."""
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'entries'").fetchall():
        connection.executescript(_CREATE.format(journal=journal))
    connection.executescript(_SETTINGS)


def refuses_wal(error: sqlite3.Error) -> bool:
    return error.sqlite_errorcode in _NO_SHARED_MEMORY


def leave_wal(connection: sqlite3.Connection) -> None:
    """Takes a new connection, and closes it."""
    with closing(connection):
        # Only a connection that keeps the file to itself can read WAL without shared memory.
        connection.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = DELETE;")
        prepare(connection, "DELETE")
