"""Conversations in llm-council's sense: imported messages as they were, and Moot's own runs."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from sqlalchemy import Connection, delete, func, insert, select, update

from moot.core.errors import InputError
from moot.store.store import Store
from moot.store.tables import conversations, messages

Json = dict[str, Any]
ID = re.compile(r"[\w.-]{1,128}", re.ASCII)
UNTITLED = "New Conversation"


class UnknownConversation(InputError):
    def __init__(self) -> None:
        super().__init__("Conversation not found")


@dataclass(frozen=True)
class Message:
    """An imported message has no run. The panel's reply has no body: its run's events are that."""

    run_id: str | None
    body: Json | None


@dataclass(frozen=True)
class Conversation:
    header: Json
    messages: Sequence[Message]


def create(store: Store) -> Json:
    now = datetime.now(UTC)
    header = {"id": str(uuid4()), "created_at": now.isoformat(), "title": UNTITLED}
    with store.database.writing() as connection:
        _insert(connection, header, now)
    return header


def get(store: Store, conversation_id: str) -> Conversation:
    with store.database.reading() as connection:
        found = _read(connection, conversation_id)
    if found is None:
        raise UnknownConversation
    return found


def listing(store: Store) -> list[tuple[Json, int]]:
    """Each one's header and its number of messages, newest first."""
    count = select(func.count()).where(messages.c.conversation_id == conversations.c.id)
    query = select(conversations.c.header, count.scalar_subquery())
    with store.database.reading() as connection:
        rows = connection.execute(query.order_by(conversations.c.created_at.desc())).all()
    # One parse for all of them is quicker than one for each.
    headers = json.loads(f"[{','.join(row[0] for row in rows)}]")
    return [(header, row[1]) for header, row in zip(headers, rows, strict=True)]


def add_exchange(store: Store, header: Json, content: str, run_id: str) -> None:
    """Add a question and the run that answers it, and save the header."""
    asked = json.dumps({"role": "user", "content": content})
    retitle = update(conversations).where(conversations.c.id == header["id"])
    with store.database.writing() as connection:
        if not connection.execute(retitle, {"header": json.dumps(header)}).rowcount:
            raise UnknownConversation
        shared = {"conversation_id": header["id"], "run_id": run_id}
        connection.execute(insert(messages), [{**shared, "body": body} for body in (asked, None)])


def remove(store: Store, conversation_id: str) -> None:
    with store.database.writing() as connection:
        connection.execute(delete(conversations).where(conversations.c.id == conversation_id))


def bring_in(store: Store, header: Json, created_at: datetime, bodies: Sequence[Json]) -> bool:
    """Store a conversation from elsewhere, or what it has gained. Returns whether any was new."""
    with store.database.writing("import") as connection:
        stored = _read(connection, header["id"])
        known = [m.body for m in stored.messages if m.run_id is None] if stored else []
        if any(old != new for old, new in zip(known, bodies, strict=False)):
            raise InputError(
                f"Conversation {header['id']} was imported with other messages. "
                "Delete it first, or give this one another id."
            )
        new = bodies[len(known) :]
        if not stored:
            _insert(connection, header, created_at)
        elif new:
            retitle = update(conversations).where(conversations.c.id == header["id"])
            connection.execute(retitle, {"header": json.dumps(stored.header | header)})
        if new:
            rows = [{"conversation_id": header["id"], "body": json.dumps(body)} for body in new]
            connection.execute(insert(messages), rows)
    return bool(new) or not stored


def _insert(connection: Connection, header: Json, created_at: datetime) -> None:
    in_utc = created_at.astimezone(UTC).isoformat(timespec="microseconds")
    row = {"id": header["id"], "created_at": in_utc, "header": json.dumps(header)}
    connection.execute(insert(conversations), row)


def _read(connection: Connection, conversation_id: str) -> Conversation | None:
    if not ID.fullmatch(conversation_id):
        return None
    query = (
        select(conversations.c.header, messages.c.id, messages.c.run_id, messages.c.body)
        .select_from(conversations.outerjoin(messages))
        .where(conversations.c.id == conversation_id)
    )
    rows = connection.execute(query.order_by(messages.c.id)).all()
    said = [Message(r.run_id, r.body and json.loads(r.body)) for r in rows if r.id is not None]
    return Conversation(json.loads(rows[0].header), said) if rows else None
