"""The journal as a file in MOOT_HOME."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, create_engine, event

from moot.store.database import Database, StoreError, Unavailable

FILE_NAME = "moot.db"
_BUSY_SECONDS = 30
_PASSING = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_BUSY)


class SQLite(Database):
    shared = False

    def __init__(self, home: Path) -> None:
        path = home / FILE_NAME
        self.name = f"The journal at {path}"
        self._locks = home / "locks"
        # SQLite makes a writer wait by sleeping, for longer each time. A lock wakes it at once.
        self._one_writer = threading.Lock()
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": _BUSY_SECONDS},
            hide_parameters=True,
        )
        event.listen(self._engine, "connect", _configure)
        with self._in_home():
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._locks.mkdir(exist_ok=True)
            # Switching to WAL ignores the busy time-out, so first uses take turns.
            with FileLock(f"{path}.lock"):
                self._migrate()

    @contextmanager
    def writing(self, turn: str = "") -> Iterator[Connection]:
        with self._one_writer, self.reading() as connection:
            # Take the write lock first: a deferred transaction can lose a concurrent update.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def lock(self, run_id: str) -> AbstractContextManager[object] | None:
        path, hold = self._locks / run_id, ExitStack()
        with self._in_home(), suppress(Timeout):
            hold.enter_context(FileLock(path, thread_local=False).acquire(blocking=False))
            hold.callback(_remove, path)
            return hold
        return None

    def _explain(self, error: BaseException) -> StoreError:
        passing = getattr(error, "sqlite_errorcode", 0) & 0xFF in _PASSING
        return (Unavailable if passing else StoreError)(
            f"{self.name} can't be used: {error}. "
            "Check its disk and permissions, or point MOOT_HOME at another folder."
        )

    @contextmanager
    def _in_home(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(
                f"Moot can't keep its data in {self._locks.parent}: {error.strerror}. "
                "Point MOOT_HOME at a folder that you can write to."
            ) from error


def _remove(lock: Path) -> None:
    """In a rare race two processes then each hold a lock, and the epoch stops the earlier."""
    with suppress(OSError):
        lock.unlink()


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")
