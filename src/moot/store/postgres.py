"""The journal in PostgreSQL, where several machines can share it."""

import re
import weakref
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from hashlib import sha256

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from sqlalchemy import Connection, create_engine

from moot.core.errors import InputError
from moot.store.database import Database, StoreError, Unavailable

APPLICATION = "moot"
CHANNEL = "moot_runs"
"""A trigger sends a run's id here when it gains events or is deleted."""

_SCHEME = re.compile(r"postgres(?:ql)?(?:\+\w+)?://")
_CONNECTIONS = 6
# So that a server which has vanished is noticed in seconds, not hours. The URL can overrule them.
_DEFAULTS = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 25_000,
}
# The same from the server's side, which frees the locks of a client that has vanished or frozen.
_SESSION = """
SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
SET idle_in_transaction_session_timeout = '30s';
SET default_transaction_isolation = 'read committed'
"""


class Postgres(Database):
    shared = True

    def __init__(self, url: str) -> None:
        given = _read_url(url)
        self.conninfo = make_conninfo("", **(_DEFAULTS | given | {"application_name": APPLICATION}))
        place = f"{given.get('host', 'localhost')}:{given.get('port', 5432)}"
        self.name = f"The database {place}/{given.get('dbname', '')}"
        self._engine = create_engine(
            "postgresql+psycopg://",
            creator=self._connect,
            isolation_level="AUTOCOMMIT",  # A read is then one round trip, not three.
            pool_size=_CONNECTIONS,
            max_overflow=0,
            pool_pre_ping=True,
            hide_parameters=True,
            use_native_hstore=False,
        )
        # One session holds every run's lock. One thread keeps takings and releases in order.
        self._holder: psycopg.Connection | None = None
        self._holding = ThreadPoolExecutor(1, "moot-locks")
        self._held: set[str] = set()
        self._migrate()

    @contextmanager
    def writing(self, turn: str = "") -> Iterator[Connection]:
        with self.reading() as connection:
            connection.exec_driver_sql("BEGIN")
            if turn:
                connection.exec_driver_sql("SELECT pg_advisory_xact_lock(%s)", (_number(turn),))
            yield connection
            connection.commit()

    def lock(self, run_id: str) -> AbstractContextManager[object] | None:
        if not self._holding.submit(self._take, run_id).result():
            return None
        hold = ExitStack()
        # Also when dropped unused, as it is if the task that asked for it was cancelled.
        hold.callback(weakref.finalize(hold, self._release_soon, run_id))
        return hold

    def close(self) -> None:
        self._holding.shutdown()
        if self._holder:
            self._holder.close()
        super().close()

    def _connect(self) -> psycopg.Connection:
        connection = psycopg.connect(self.conninfo, autocommit=True, client_encoding="utf8")
        if connection.info.parameter_status("server_encoding") not in ("UTF8", "SQL_ASCII"):
            connection.close()
            raise StoreError(f"{self.name} can't hold every character. Create it as UTF8.")
        connection.execute(_SESSION)
        return connection

    def _take(self, run_id: str) -> bool:
        if run_id in self._held:
            return False
        ask = partial(self._on_holder, "SELECT pg_try_advisory_lock(%s)", run_id)
        try:
            try:
                taken = ask()
            except psycopg.OperationalError:
                taken = ask()  # The session had been dropped while it was idle.
        except psycopg.Error as error:
            raise self._explain(error) from error
        if taken:
            self._held.add(run_id)
        return taken

    def _release_soon(self, run_id: str) -> None:
        def release() -> None:
            self._held.discard(run_id)
            self._on_holder("SELECT pg_advisory_unlock(%s)", run_id)

        with suppress(RuntimeError):  # Closed already, which released everything.
            self._holding.submit(release)

    def _on_holder(self, query: str, run_id: str) -> bool:
        if not self._holder or self._holder.closed:
            self._holder = self._connect()
        return self._holder.execute(query.encode(), [_number(run_id)]).fetchone() == (True,)

    def _explain(self, error: BaseException) -> StoreError:
        # Later lines can quote the rows, and so the prompts.
        cause = str(error).partition("\n")[0].rstrip(".")
        kind = Unavailable if _may_pass(error) else StoreError
        return kind(f"{self.name} can't be used: {cause}. Check it, and MOOT_DATABASE_URL.")


def conninfo_of(database: Database) -> str:
    """For the connections that listen or serve the queue, which SQLAlchemy does not make."""
    if not isinstance(database, Postgres):
        raise StoreError(f"{database.name} is not in PostgreSQL.")
    return database.conninfo


def _may_pass(error: BaseException) -> bool:
    dropped = psycopg.errors.IdleInTransactionSessionTimeout
    return isinstance(error, psycopg.OperationalError | psycopg.InterfaceError | dropped)


def _read_url(url: str) -> dict[str, str | int | None]:
    """No error repeats it, since it may hold a password."""
    if scheme := _SCHEME.match(url := url.strip()):
        with suppress(psycopg.ProgrammingError):
            given = conninfo_to_dict(f"postgresql://{url[scheme.end() :]}")
            # An unescaped @ or / leaves a part of the password in the host or the port.
            if "@" not in f"{given.get('host')}{given.get('port')}{given.get('dbname')}":
                return given
    raise InputError(
        "MOOT_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:5432/DATABASE, with any "
        "@, / or % in the password percent-encoded. Leave it unset to use SQLite."
    )


def _number(name: str) -> int:
    return int.from_bytes(sha256(name.encode()).digest()[:8], signed=True)
