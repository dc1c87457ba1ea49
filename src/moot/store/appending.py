"""Adds events to runs, for those drivers alone that still hold them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from moot.core.events import Event, RunStarted
from moot.core.verdict import Verdict
from moot.store.database import StoreError
from moot.store.derived import derive
from moot.store.receipts import Receipt, keep
from moot.store.tables import events, runs


class Fence(NamedTuple):
    """A driver's right to a run, which ends when the run's epoch moves on."""

    run_id: str
    epoch: int


class TakenOver(StoreError):
    def __init__(self, run_id: str) -> None:
        super().__init__(f"Run {run_id} was deleted or taken over by another process.")


@dataclass(frozen=True)
class Append:
    """The next events of one run, and its verdict if they change its status."""

    run_id: str
    epoch: int
    events: Sequence[Event]
    verdict: Verdict | None
    queued: bool = False
    """For as long as the run is running, the workers owe it an outcome."""
    whole: Fence | None = None
    """For a part: the writer must still hold the whole as well."""
    receipt: Receipt | None = None
    """For a new run, which is refused if another has this key."""
    again: bool = False
    """An earlier try was cut off, so it may be stored already."""


_INSERT_EVENTS = insert(events)
_ADVANCE = (
    update(runs)
    .where(runs.c.id == bindparam("run"))
    .where(runs.c.epoch == bindparam("held"))
    .where(runs.c.last_seq == bindparam("after"))
)


def write(connection: Connection, appends: Sequence[Append]) -> list[bool]:
    accepted = [True] * len(appends)
    new: list[Event] = []
    # In one order everywhere, so that two transactions never wait for each other.
    for place, append in sorted(enumerate(appends), key=lambda pair: pair[1].run_id):
        if append.again and _is_stored(connection, append.events[-1]):
            continue
        accepted[place] = _advance(connection, append)
        new += append.events if accepted[place] else ()
    if new:
        rows = [
            {"run_id": e.run_id, "seq": e.seq, "type": e.type, "body": e.model_dump_json()}
            for e in new
        ]
        connection.execute(_INSERT_EVENTS, rows)
        derive(connection, new)
    return accepted


def holds(connection: Connection, fence: Fence) -> bool:
    held = select(runs.c.id).where(runs.c.id == fence.run_id, runs.c.epoch == fence.epoch)
    return connection.scalar(held) is not None


def _is_stored(connection: Connection, event: Event) -> bool:
    # A commit that was cut off may still be under way. Its hold on the run's row ends with it.
    connection.execute(select(runs.c.id).where(runs.c.id == event.run_id).with_for_update())
    query = select(events.c.body).where(events.c.run_id == event.run_id, events.c.seq == event.seq)
    return event.model_dump_json() in connection.scalars(query).all()


def _advance(connection: Connection, append: Append) -> bool:
    if append.whole and not holds(connection, append.whole):
        return False
    run_id, first, verdict = append.run_id, append.events[0], append.verdict
    values: dict[str, object] = {"last_seq": append.events[-1].seq}
    if verdict:
        values |= {"status": verdict.status, "verdict": verdict.model_dump_json()}
        values["queued"] = append.queued and verdict.status == "running"
        if not values["queued"]:
            values |= {"job": None, "crashes": 0}
        if verdict.finished:
            values["cancel_requested"] = False
    if isinstance(first, RunStarted) and verdict and first.at:
        if connection.scalar(select(runs.c.id).where(runs.c.id == run_id)):
            return False
        values |= {
            "id": run_id,
            "created_at": first.at.isoformat(timespec="microseconds"),
            "question": verdict.question,
            "part_of": first.part_of,
            "epoch": append.epoch,
            "cancel_requested": False,
        }
        connection.execute(insert(runs), values)
        if append.receipt and not keep(connection, append.receipt, run_id):
            connection.execute(delete(runs).where(runs.c.id == run_id))
            return False
        return True
    fence = {"run": run_id, "held": append.epoch, "after": first.seq - 1}
    return connection.execute(_ADVANCE, values | fence).rowcount == 1
