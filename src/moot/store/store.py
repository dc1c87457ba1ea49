"""Stored runs. Every method blocks: async code calls them in a thread."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import groupby
from pathlib import Path

from sqlalchemy import delete, select, update

from moot.core.base import storable
from moot.core.errors import InputError
from moot.core.events import Event, parse_event
from moot.core.verdict import Verdict
from moot.store.appending import Append, Fence, TakenOver, holds, write
from moot.store.database import Database
from moot.store.sqlite import SQLite
from moot.store.tables import events, runs


class UnknownRun(InputError):
    pass


class RunBusy(InputError):
    def __init__(self, run_id: str) -> None:
        super().__init__(
            f"Run {run_id} is being driven by another process. "
            f"Wait for it, or stop it with: moot cancel {run_id}"
        )


class Store:
    def __init__(self, home: Path, url: str | None = None) -> None:
        """In the PostgreSQL database at `url` or, without one, in `home`."""
        self.database: Database
        if url:
            from moot.store.postgres import Postgres

            self.database = Postgres(url)
        else:
            self.database = SQLite(home)

    def close(self) -> None:
        self.database.close()

    def lock(self, run_id: str) -> AbstractContextManager[object]:
        """Become the run's only driver, until the block ends or this process dies."""
        if hold := self.database.lock(run_id):
            return hold
        raise RunBusy(run_id)

    def claim(self, run_id: str, *, from_workers: bool = False, whole: Fence | None = None) -> int:
        """Start a new epoch, after which no earlier driver can write.

        A run that is with the workers is busy, unless `from_workers` takes it from them.
        """
        query = update(runs).where(runs.c.id == run_id).values(epoch=runs.c.epoch + 1, job=None)
        with self.database.writing() as connection:
            if whole and not holds(connection, whole):
                raise TakenOver(whole.run_id)
            query = query if from_workers else query.where(~runs.c.queued)
            epoch: int | None = connection.scalar(query.returning(runs.c.epoch))
            if epoch is not None:
                return epoch
            exists = connection.scalar(select(runs.c.id).where(runs.c.id == run_id))
        raise RunBusy(run_id) if exists else _no_such_run(run_id)

    def append(self, appends: Sequence[Append]) -> list[bool]:
        """Write several runs' events in one transaction. Says of each whether it was accepted."""
        with self.database.writing() as connection:
            return write(connection, appends)

    def find(self, prefix: str) -> str:
        """The id of the one run that starts with this, or of the newest for "last"."""
        ids = select(runs.c.id)
        if prefix == "last":
            newest = ids.where(runs.c.part_of.is_(None)).order_by(runs.c.created_at.desc())
            queries = [newest.limit(1)]
        elif prefix.isascii() and prefix.isalnum():
            starts = runs.c.id.startswith(prefix.lower())
            queries = [ids.where(runs.c.id == prefix), ids.where(starts).limit(2)]
        else:
            raise _no_such_run(prefix)
        with self.database.reading() as connection:
            for query in queries:
                found: Sequence[str] = connection.scalars(query).all()
                if len(found) > 1:
                    raise InputError(f"Several runs start with {prefix!r}. Give more of the id.")
                if found:
                    return found[0]
        raise _no_such_run(prefix)

    def events(self, run_id: str, after: int = 0, without: Collection[str] = ()) -> list[Event]:
        """`without` names types of event to leave out."""
        query = select(events.c.body).where(events.c.run_id == run_id, events.c.seq > after)
        if without:
            query = query.where(events.c.type.not_in(without))
        with self.database.reading() as connection:
            return [parse_event(body) for body in connection.scalars(query.order_by(events.c.seq))]

    def events_of_all(self, types: Collection[str]) -> Iterator[list[Event]]:
        """Each run's events of these types, one run at a time. Parts come after all the wholes."""
        query = select(events.c.run_id, events.c.body).where(events.c.type.in_(types))
        query = query.order_by(events.c.run_id, events.c.seq).execution_options(yield_per=500)
        with self.database.reading(at_length=True) as connection:
            for kind in (runs.c.part_of.is_(None), runs.c.part_of.is_not(None)):
                found = connection.execute(query.join(runs).where(kind))
                for _, rows in groupby(found, key=lambda row: row.run_id):
                    yield [parse_event(row.body) for row in rows]

    def verdicts(
        self, limit: int | None = None, offset: int = 0, search: str = "", status: str = ""
    ) -> list[Verdict]:
        """Newest first."""
        query = select(runs.c.verdict).where(runs.c.part_of.is_(None))
        query = query.order_by(runs.c.created_at.desc())
        if search:
            query = query.where(runs.c.question.icontains(storable(search), autoescape=True))
        if status:
            query = query.where(runs.c.status == storable(status))
        with self.database.reading() as connection:
            rows = connection.scalars(query.limit(limit).offset(offset))
            return [Verdict.model_validate_json(row) for row in rows]

    def request_cancel(self, run_id: str) -> None:
        """Not of one that has just ended, or the request would end it again once resumed."""
        unfinished = update(runs).where(
            runs.c.id == run_id, runs.c.status.in_(("running", "paused"))
        )
        with self.database.writing() as connection:
            connection.execute(unfinished.values(cancel_requested=True))

    def interruptions(self, held: Collection[Fence]) -> tuple[set[Fence], set[Fence]]:
        """Of the runs that a process holds, those that it should cancel, and those it has lost."""
        query = select(runs.c.id, runs.c.epoch, runs.c.cancel_requested)
        with self.database.reading() as connection:
            rows = connection.execute(query.where(runs.c.id.in_([f.run_id for f in held])))
            asked = {Fence(run_id, epoch): cancel for run_id, epoch, cancel in rows}
        return {fence for fence in held if asked.get(fence)}, set(held) - asked.keys()

    def delete(self, run_id: str, *, from_workers: bool = False) -> None:
        queued = select(runs.c.queued).where(runs.c.id == run_id).with_for_update()
        with self.lock(run_id), self.database.writing() as connection:
            if connection.scalar(queued) and not from_workers:
                raise RunBusy(run_id)
            connection.execute(delete(runs).where(runs.c.id == run_id))


def _no_such_run(run_id: str) -> UnknownRun:
    return UnknownRun(f"There is no run {run_id!r}. List them with: moot runs")
