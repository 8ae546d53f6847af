"""A SQLite file of ours: its kind and format version, its transactions, and its errors in words."""

import os
import sqlite3
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from chalklearn.files import PathLike, refuse_address
from chalklearn.language import ChalkError, Message

WAIT_SECONDS = 120  # for another process to finish writing


class Layout(NamedTuple):
    """`steps[v]` has the statements that take a file from format v to v + 1. Steps are only added.

    A cache writes ahead, which is quicker, but keeps a second file while it is open and may lose
    its last writes in a power cut.
    """

    name: Message
    application_id: int
    steps: Sequence[Sequence[str]]
    is_cache: bool = False


class Database:
    """Threads may share it, and after a fork or `close` it opens the file again."""

    def __init__(self, path: PathLike, layout: Layout) -> None:
        refuse_address(path)
        self.path, self.layout = str(path), layout
        self._file = Path(path).resolve()
        self._connection: sqlite3.Connection | None = None
        self.lock = threading.RLock()
        with _forking:
            _databases.add(self)
        with self.reading():
            pass

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Every query in it sees the same state of the file."""
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of it is written, or none. Other writers wait."""
        with self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    def close(self) -> None:
        with self.lock:
            if self._connection:
                self._connection.close()
                self._connection = None

    def __del__(self) -> None:
        if hasattr(self, "lock"):
            self.close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self.lock, self._in_words():
            connection = self._connection = self._connection or self._open()
            if connection.in_transaction:
                yield connection
                return
            connection.execute(begin)
            with connection:
                yield connection

    def _open(self) -> sqlite3.Connection:
        if not self._file.parent.is_dir():
            raise ChalkError("no_folder", path=self.path)
        if self._file.exists() and not self._file.is_file():
            raise ChalkError("not_a_file", path=self.path)
        connection = sqlite3.connect(
            self._file, timeout=WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            with connection:
                connection.execute("BEGIN")
                version = self._version(connection)
            if version < len(self.layout.steps):
                self._migrate(connection)
            connection.execute("PRAGMA secure_delete = ON")  # what is forgotten leaves the file
            if self.layout.is_cache:
                _write_ahead(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _version(self, connection: sqlite3.Connection) -> int:
        """0 for an empty file. Another program's file is never touched."""
        kind, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        is_empty = (kind, version, tables) == (0, 0, 0) and self._file.stat().st_size != 1
        if kind != self.layout.application_id and not is_empty:
            raise ChalkError("symbolic.file_foreign", path=self.path, kind=self.layout.name)
        if version > (ours := len(self.layout.steps)):
            raise ChalkError("symbolic.file_newer", path=self.path, version=version, ours=ours)
        return int(version)

    def _migrate(self, connection: sqlite3.Connection) -> None:
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            for step in self.layout.steps[self._version(connection) :]:
                for statement in step:
                    connection.execute(statement)
            connection.execute(f"PRAGMA application_id = {self.layout.application_id:d}")
            connection.execute(f"PRAGMA user_version = {len(self.layout.steps):d}")

    @contextmanager
    def _in_words(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            path, code = self.path, getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_NOTADB:
                raise ChalkError(
                    "symbolic.file_foreign", path=path, kind=self.layout.name
                ) from None
            if code == sqlite3.SQLITE_BUSY:
                raise ChalkError("symbolic.file_busy", path=path, seconds=WAIT_SECONDS) from None
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR):
                raise ChalkError("symbolic.file_damaged", path=path) from error
            raise ChalkError("symbolic.file_failed", path=path, reason=str(error)) from error


def _write_ahead(connection: sqlite3.Connection) -> None:
    """Changing the journal does not wait for other processes. One of them will succeed."""
    try:
        connection.execute("PRAGMA journal_mode = WAL")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_READONLY):
            raise
    connection.execute("PRAGMA synchronous = NORMAL")


_databases: "weakref.WeakSet[Database]" = weakref.WeakSet()
_forking = threading.RLock()
_paused: list[Database] = []


def _before_fork() -> None:
    """No connection may cross a fork. The child's SQLite would believe that it held the parent's
    locks, and the parent, on closing, would delete the log that the child still writes to.
    """
    _forking.acquire()
    for database in list(_databases):
        database.lock.acquire()
        _paused.append(database)
        if not (database._connection and database._connection.in_transaction):
            database.close()


def _after_fork() -> None:
    while _paused:
        _paused.pop().lock.release()
    _forking.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork
    )
