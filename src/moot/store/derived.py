"""Keeps the analysts' tables in step with the events."""

import json
from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import Connection, Table, delete, insert

from moot.core import events
from moot.store import tables

Row = Mapping[str, object]


def derive(connection: Connection, appended: Iterable[events.Event]) -> None:
    """A later event about the same turn or dissent replaces the earlier one's rows."""
    for event in appended:
        if found := _rows(event):
            table, key, rows = found
            key = {"run_id": event.run_id, **key}
            connection.execute(delete(table).filter_by(**key))
            if rows:
                connection.execute(insert(table), [{**key, **row} for row in rows])


def _rows(event: events.Event) -> tuple[Table, Row, Sequence[Row]] | None:
    if isinstance(event, events.DissentDetected | events.DissentUpdated):
        dissent = event.dissent
        shared = dissent.model_dump(include={"side", "majority", "blocking", "status"})
        shared["answered_by"] = json.dumps(dissent.answered_by)
        speakers = zip(dissent.speakers, dissent.evidence, strict=True)
        rows = [{"member": member, "turn": turn, **shared} for member, turn in speakers]
        return tables.dissents, {"dissent": dissent.id}, rows
    if not isinstance(event, events.StatementRead | events.Move | events.ResponsivenessScored):
        return None
    key, who = {"turn": event.turn}, {"round": event.round, "member": event.member}
    if isinstance(event, events.StatementRead):
        units = enumerate(event.reading.units)
        return tables.argument_units, key, [{**who, "unit": n, **dict(unit)} for n, unit in units]
    if isinstance(event, events.ResponsivenessScored):
        lists = {name: json.dumps(getattr(event, name)) for name in ("addressed", "missed", "tags")}
        return tables.responsiveness_scores, key, [{**who, "score": event.score, **lists}]
    stance = {
        "stance": event.position,
        "previous_stance": event.previous_position,
        "confidence": event.confidence,
        "changed": event.moved,
        "explanation": event.justification,
        "persuaded_by": event.persuaded_by,
        "followed_crowd": event.followed_crowd,
    }
    return tables.stance_history, key, [{**who, **stance}]
