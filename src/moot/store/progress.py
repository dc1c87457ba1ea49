"""How far runs have got, for a process that follows or takes over runs which it did not start."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import delete, insert, select

from moot.core.events import Event
from moot.core.verdict import Verdict
from moot.store.store import Store, UnknownRun
from moot.store.tables import events, handovers, runs


@dataclass(frozen=True)
class Standing:
    """The verdict as of the run's last change of status, and the number of its last event."""

    verdict: Verdict
    last_seq: int


def standing(store: Store, run_id: str) -> Standing:
    """Takes only a whole id."""
    row = None
    if run_id.isascii() and run_id.isalnum():
        query = select(runs.c.verdict, runs.c.last_seq).where(runs.c.id == run_id)
        with store.database.reading() as connection:
            row = connection.execute(query).first()
    if row is None:
        raise UnknownRun(f"There is no run {run_id[:40]!r}.")
    return Standing(Verdict.model_validate_json(row.verdict), row.last_seq)


def tail(store: Store, run_id: str, after: int) -> tuple[list[Event], str]:
    """The events past `after`, and the run's status as of the last of them."""
    now = standing(store, run_id)
    newer = store.events(run_id, after) if after < now.last_seq else []
    return [event for event in newer if event.seq <= now.last_seq], now.verdict.status


def last_seqs(store: Store, run_ids: Collection[str]) -> dict[str, int]:
    query = select(runs.c.id, runs.c.last_seq).where(runs.c.id.in_(run_ids))
    with store.database.reading() as connection:
        return {row.id: row.last_seq for row in connection.execute(query)}


def hand_over(store: Store, seqs: Mapping[str, int]) -> None:
    """Note that these runs are about to be interrupted, and not by a person's wish."""
    with store.database.writing() as connection:
        connection.execute(delete(handovers).where(handovers.c.run_id.in_(seqs)))
        rows = [{"run_id": run_id, "seq": seq} for run_id, seq in seqs.items()]
        connection.execute(insert(handovers), rows)


def unattended(store: Store) -> list[str]:
    """Runs that say they are running, or were handed over and not resumed since. Oldest first."""
    resumed_since = select(events.c.seq).where(
        events.c.run_id == handovers.c.run_id,
        events.c.seq > handovers.c.seq,
        events.c.type == "run_resumed",
    )
    handed_over = runs.c.id.in_(select(handovers.c.run_id).where(~resumed_since.exists()))
    query = select(runs.c.id).where(
        runs.c.part_of.is_(None),
        (runs.c.status == "running") | ((runs.c.status == "paused") & handed_over),
    )
    with store.database.reading() as connection:
        return list(connection.scalars(query.order_by(runs.c.created_at)))
