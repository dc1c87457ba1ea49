"""Stored runs. Every method blocks: async code calls them in a thread."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import Connection, bindparam, delete, insert, select, update

from moot.core.errors import InputError
from moot.core.events import Event, RunStarted, parse_event
from moot.core.verdict import Verdict
from moot.store.database import Database, StoreError
from moot.store.derived import derive
from moot.store.tables import events, runs


class UnknownRun(InputError):
    pass


class RunBusy(InputError):
    """Another process is driving the run."""


@dataclass(frozen=True)
class Append:
    """The next events of one run, and its verdict if they change its status."""

    run_id: str
    epoch: int
    events: Sequence[Event]
    verdict: Verdict | None


_ADVANCE = (
    update(runs)
    .where(runs.c.id == bindparam("run"))
    .where(runs.c.epoch == bindparam("held"))
    .where(runs.c.last_seq == bindparam("after"))
)


class Store:
    def __init__(self, home: Path) -> None:
        self._locks = home / "locks"
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._locks.mkdir(exist_ok=True)
            self.database = Database(home / "moot.db")
        except OSError as error:
            raise StoreError(
                f"Moot can't keep its data in {home}: {error.strerror}. "
                "Point MOOT_HOME at a folder that you can write to."
            ) from error

    def close(self) -> None:
        self.database.close()

    def lock(self, run_id: str) -> AbstractContextManager[object]:
        """Become the run's only driver. The system frees the lock if this process dies."""
        try:
            return FileLock(self._locks / run_id, thread_local=False).acquire(blocking=False)
        except Timeout:
            raise RunBusy(
                f"Run {run_id} is being driven by another process. "
                f"Wait for it, or stop it with: moot cancel {run_id}"
            ) from None

    def claim(self, run_id: str) -> int:
        """Start a new epoch, after which no earlier driver can write."""
        with self.database.writing() as connection:
            epoch: int | None = connection.scalar(
                update(runs)
                .where(runs.c.id == run_id)
                .values(epoch=runs.c.epoch + 1)
                .returning(runs.c.epoch)
            )
        if epoch is None:
            raise _no_such_run(run_id)
        return epoch

    def append(self, appends: Sequence[Append]) -> set[str]:
        """Write several runs' events in one transaction. Returns the runs that refused them."""
        with self.database.writing() as connection:
            refused = {a.run_id for a in appends if not _advance(connection, a)}
            accepted = [event for a in appends if a.run_id not in refused for event in a.events]
            rows = [
                {"run_id": e.run_id, "seq": e.seq, "type": e.type, "body": e.model_dump_json()}
                for e in accepted
            ]
            if rows:
                connection.execute(insert(events), rows)
                derive(connection, accepted)
        return refused

    def find(self, prefix: str) -> str:
        """The id of the one run that starts with this, or of the newest for "last"."""
        query = select(runs.c.id).order_by(runs.c.created_at.desc())
        if prefix == "last":
            query = query.where(runs.c.part_of.is_(None)).limit(1)
        elif prefix.isascii() and prefix.isalnum():
            query = query.where(runs.c.id.between(prefix, prefix.ljust(32, "z"))).limit(2)
        else:
            raise _no_such_run(prefix)
        with self.database.reading() as connection:
            found: Sequence[str] = connection.scalars(query).all()
        if not found:
            raise _no_such_run(prefix)
        if len(found) > 1:
            raise InputError(f"Several runs start with {prefix!r}. Give more of the id.")
        return found[0]

    def events(self, run_id: str, after: int = 0, without: Collection[str] = ()) -> list[Event]:
        """`without` names types of event to leave out."""
        query = select(events.c.body).where(events.c.run_id == run_id, events.c.seq > after)
        if without:
            query = query.where(events.c.type.not_in(without))
        with self.database.reading() as connection:
            return [parse_event(body) for body in connection.scalars(query.order_by(events.c.seq))]

    def events_of_all(self, types: Collection[str]) -> Iterator[list[Event]]:
        """Each run's events of these types, one run at a time."""
        query = select(events.c.run_id, events.c.body).where(events.c.type.in_(types))
        query = query.order_by(events.c.run_id, events.c.seq).execution_options(yield_per=500)
        with self.database.reading() as connection:
            for _, rows in groupby(connection.execute(query), key=lambda row: row.run_id):
                yield [parse_event(row.body) for row in rows]

    def verdicts(
        self, limit: int | None = None, offset: int = 0, search: str = "", status: str = ""
    ) -> list[Verdict]:
        """Newest first."""
        query = select(runs.c.verdict).where(runs.c.part_of.is_(None))
        query = query.order_by(runs.c.created_at.desc())
        if search:
            query = query.where(runs.c.question.icontains(search, autoescape=True))
        if status:
            query = query.where(runs.c.status == status)
        with self.database.reading() as connection:
            rows = connection.scalars(query.limit(limit).offset(offset))
            return [Verdict.model_validate_json(row) for row in rows]

    def request_cancel(self, run_id: str) -> None:
        with self.database.writing() as connection:
            connection.execute(
                update(runs).where(runs.c.id == run_id).values(cancel_requested=True)
            )

    def cancel_requests(self, run_ids: Collection[str]) -> list[str]:
        query = select(runs.c.id).where(runs.c.id.in_(run_ids), runs.c.cancel_requested)
        with self.database.reading() as connection:
            return list(connection.scalars(query))

    def delete(self, run_id: str) -> None:
        with self.lock(run_id), self.database.writing() as connection:
            connection.execute(delete(runs).where(runs.c.id == run_id))
        # Only now is that safe: while the run existed, a new file would have been a second lock.
        with suppress(OSError):
            (self._locks / run_id).unlink()


def _advance(connection: Connection, append: Append) -> bool:
    first, verdict = append.events[0], append.verdict
    values: dict[str, object] = {"last_seq": append.events[-1].seq}
    if verdict:
        values |= {"status": verdict.status, "verdict": verdict.model_dump_json()}
        if verdict.finished:
            values["cancel_requested"] = False
    if isinstance(first, RunStarted) and verdict and first.at:
        values |= {
            "id": append.run_id,
            "created_at": first.at.isoformat(timespec="microseconds"),
            "question": verdict.question,
            "part_of": first.part_of,
            "epoch": append.epoch,
            "cancel_requested": False,
        }
        connection.execute(insert(runs), values)
        return True
    fence = {"run": append.run_id, "held": append.epoch, "after": first.seq - 1}
    return connection.execute(_ADVANCE, values | fence).rowcount == 1


def _no_such_run(run_id: str) -> UnknownRun:
    return UnknownRun(f"There is no run {run_id!r}. List them with: moot runs")
