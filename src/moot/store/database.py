"""What the store asks of a database, and the schema's upkeep, which is the same on both."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from sqlalchemy import Connection, Engine, inspect, text
from sqlalchemy.exc import DBAPIError, TimeoutError

from moot.core.errors import MootError

MIGRATIONS = Path(__file__).with_name("migrations")
REVISIONS = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


class StoreError(MootError):
    """The journal can't be read or written."""


class Unavailable(StoreError):
    """It may work later: the disk is full, or the server is away."""


class Database(ABC):
    name: str
    """For messages. It holds no password."""
    shared: bool
    """Other machines can reach it, so it can hold a queue for workers."""
    _engine: Engine

    @contextmanager
    def reading(self, *, at_length: bool = False) -> Iterator[Connection]:
        """Each statement stands alone, unless `at_length` asks for one view and for cursors."""
        try:
            with self._engine.connect() as connection:
                if at_length:
                    connection.exec_driver_sql("BEGIN")
                yield connection
        except DBAPIError as error:
            raise self._explain(error.orig or error) from error
        except TimeoutError as error:
            raise Unavailable(f"{self.name} is too slow to answer.") from error

    @abstractmethod
    def writing(self, turn: str = "") -> AbstractContextManager[Connection]:
        """One transaction. Those that name the same `turn` never overlap."""

    @abstractmethod
    def lock(self, run_id: str) -> AbstractContextManager[object] | None:
        """A hold that ends if this process dies. None if someone else has it."""

    @abstractmethod
    def _explain(self, error: BaseException) -> StoreError: ...

    def close(self) -> None:
        self._engine.dispose()

    def is_current(self) -> bool:
        """Whether the schema is this version's. One that it doesn't know raises StoreError."""
        with self.reading() as connection:
            revision = None
            if inspect(connection).has_table("alembic_version"):
                revision = connection.scalar(text("SELECT version_num FROM alembic_version"))
        if revision is None or revision in REVISIONS:
            return revision == REVISIONS[-1]
        if len(revision) == 4 and revision.isdecimal():
            raise StoreError(f"{self.name} was written by a newer Moot. Upgrade Moot to open it.")
        raise StoreError(f"{self.name} holds another program's tables. Give Moot one of its own.")

    def _migrate(self) -> None:
        if self.is_current():
            return
        from alembic import command
        from alembic.config import Config

        config = Config()
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        # Alembic looks again once it has its turn, so a process that comes second does nothing.
        with self.writing("schema") as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
