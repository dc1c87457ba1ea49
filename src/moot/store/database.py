"""Opens the database and brings its schema up to date."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, Connection, create_engine, event, inspect, text
from sqlalchemy.exc import DBAPIError

from moot.core.errors import MootError

MIGRATIONS = Path(__file__).with_name("migrations")
REVISIONS = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
_BUSY_SECONDS = 30


class StoreError(MootError):
    """The journal can't be read or written."""


class Database:
    def __init__(self, path: Path) -> None:
        self._path = path
        # SQLite makes a writer wait by sleeping, for longer each time. A lock wakes it at once.
        self._one_writer = threading.Lock()
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)), connect_args={"timeout": _BUSY_SECONDS}
        )
        event.listen(self._engine, "connect", _configure_sqlite)
        # Switching to WAL ignores the busy time-out, so first uses take turns.
        with FileLock(f"{path}.lock"):
            self._migrate()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            raise StoreError(
                f"The journal at {self._path} can't be used: {error.orig}. "
                "Check its disk and permissions, or point MOOT_HOME at another folder."
            ) from error

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._one_writer, self.reading() as connection:
            # Take the write lock first: a deferred transaction can lose a concurrent update.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def close(self) -> None:
        self._engine.dispose()

    def _migrate(self) -> None:
        with self.reading() as connection:
            revision = None
            if inspect(connection).has_table("alembic_version"):
                revision = connection.scalar(text("SELECT version_num FROM alembic_version"))
        if revision == REVISIONS[-1]:
            return
        if revision not in (None, *REVISIONS):
            raise StoreError(
                f"The journal at {self._path} was written by a newer Moot. Upgrade Moot to open it."
            )
        from alembic import command
        from alembic.config import Config

        config = Config()
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        with self.writing() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")
