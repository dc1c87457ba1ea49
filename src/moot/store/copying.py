"""Copies what one store holds into another."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from sqlalchemy import ColumnElement, Connection, Table, insert, select

from moot.store.store import RunBusy, Store
from moot.store.tables import conversations, events, handovers, messages, metadata, runs, uploads

_ROWS_AT_ONCE = 200
_BY_RUN = [
    table
    for table in metadata.sorted_tables
    if "run_id" in table.c and table not in (handovers, messages)
]


@dataclass
class Copied:
    """Runs are listed by id. A study stands for its juries too."""

    runs: list[str] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)
    """Of those, the ones that still need resuming."""
    already_there: list[str] = field(default_factory=list)
    differing: list[str] = field(default_factory=list)
    """Copied before, and carried on with in the source since. The copy was left as it is."""
    busy: list[str] = field(default_factory=list)
    conversations: int = 0


def copy_store(source: Store, target: Store) -> Copied:
    """Each run goes whole or not at all, and the source stays as it is, so this can be repeated."""
    copied = Copied()
    wholes = select(runs.c.id, runs.c.status).where(runs.c.part_of.is_(None))
    with source.database.reading() as connection:
        found = connection.execute(wholes.order_by(runs.c.created_at)).all()
    for run_id, status in found:
        outcome = copied.busy
        with suppress(RunBusy), source.lock(run_id):
            outcome = _copy_run(source, target, run_id, copied)
        outcome.append(run_id)
        if outcome is copied.runs and status in ("running", "paused"):
            copied.unfinished.append(run_id)
    with source.database.reading() as old, target.database.writing("import") as new:
        for upload in _missing(old, new, uploads):
            _copy(old, new, uploads, uploads.c.id == upload)
        in_use = select(messages.c.conversation_id).where(messages.c.run_id.in_(copied.busy))
        for talk in _missing(old, new, conversations) - set(old.scalars(in_use)):
            _copy(old, new, conversations, conversations.c.id == talk)
            _copy(old, new, messages, messages.c.conversation_id == talk, renumber=True)
            copied.conversations += 1
    return copied


def _copy_run(source: Store, target: Store, run_id: str, copied: Copied) -> list[str]:
    """Returns the list in which the run belongs."""
    with source.database.reading(at_length=True) as old, target.database.writing("import") as new:
        if new.scalar(select(runs.c.id).where(runs.c.id == run_id)):
            last = select(events.c.seq, events.c.body).where(events.c.run_id == run_id)
            seq, body = old.execute(last.order_by(events.c.seq.desc()).limit(1)).one()
            same = new.execute(last.where(events.c.seq == seq)).first() == (seq, body)
            return copied.already_there if same else copied.differing
        parts: Iterable[str] = old.scalars(select(runs.c.id).where(runs.c.part_of == run_id))
        for each in (run_id, *parts):
            _copy(old, new, runs, runs.c.id == each)
            for table in _BY_RUN:
                _copy(old, new, table, table.c.run_id == each)
    return copied.runs


def _missing(old: Connection, new: Connection, table: Table) -> set[str]:
    return set(old.scalars(select(table.c.id))) - set(new.scalars(select(table.c.id)))


def _copy(
    old: Connection,
    new: Connection,
    table: Table,
    which: ColumnElement[bool],
    renumber: bool = False,
) -> None:
    columns = [column for column in table.c if not (renumber and column.primary_key)]
    rows = old.execute(select(*columns).where(which).order_by(*table.primary_key))
    for some in rows.mappings().partitions(_ROWS_AT_ONCE):
        new.execute(insert(table), [dict(row) for row in some])
