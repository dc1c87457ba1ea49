"""The schema. Change it only together with a migration."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    String,
    Table,
    Text,
    false,
)

metadata = MetaData()

runs = Table(
    "runs",
    metadata,
    Column("id", String(32), primary_key=True),
    # ISO 8601 in UTC, as text: SQLite would drop a timestamp's zone.
    Column("created_at", String(32), nullable=False),
    Column("question", Text, nullable=False),
    Column("status", String(16), nullable=False),
    # A copy of what the events add up to, so that listing reads no events.
    Column("verdict", Text, nullable=False),
    Column("last_seq", Integer, nullable=False),
    # Rises whenever the run changes hands. An append under an older epoch is refused.
    Column("epoch", Integer, nullable=False),
    Column("cancel_requested", Boolean, nullable=False),
    Column("part_of", String(32), ForeignKey("runs.id", ondelete="CASCADE")),
    # The workers' part: see store/queue.py.
    Column("queued", Boolean, nullable=False, server_default=false()),
    Column("job", BigInteger),
    # Deaths of its worker in a row with no call finished between them, and `last_seq` at the last.
    Column("crashes", Integer, nullable=False, server_default="0"),
    Column("crash_seq", Integer, nullable=False, server_default="0"),
    Index("runs_queued", "queued"),
    Index("runs_by_age", "part_of", "created_at"),
    Index("runs_by_status", "status"),
)

events = Table(
    "events",
    metadata,
    Column("run_id", String(32), ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("seq", Integer, primary_key=True, autoincrement=False),
    Column("type", String(40), nullable=False),
    Column("body", Text, nullable=False),
)

# A server stopped while it held the run, which then had `seq` events. The next one resumes it.
handovers = Table(
    "handovers",
    metadata,
    Column("run_id", String(32), ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("seq", Integer, nullable=False),
)

# Hashes of an idempotency key and of the request that first came with it.
receipts = Table(
    "receipts",
    metadata,
    Column("key", String(64), primary_key=True),
    Column("request", String(64), nullable=False),
    Column("run_id", String(32), ForeignKey("runs.id", ondelete="CASCADE"), nullable=False),
    Index("receipts_by_run", "run_id"),
)

uploads = Table(
    "uploads",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("expires_at", String(32), nullable=False),
    Column("body", Text, nullable=False),
)

conversations = Table(
    "conversations",
    metadata,
    Column("id", String(128), primary_key=True),
    Column("created_at", String(32), nullable=False),
    # Everything but the messages, as JSON, so that an import keeps fields that Moot doesn't know.
    Column("header", Text, nullable=False),
)

messages = Table(
    "messages",
    metadata,
    Column("id", Integer, primary_key=True),
    Column(
        "conversation_id",
        String(128),
        ForeignKey("conversations.id", ondelete="CASCADE"),
        nullable=False,
    ),
    # Null for an imported message.
    Column("run_id", String(32), ForeignKey("runs.id", ondelete="CASCADE")),
    # Null for the panel's reply, which is read from its run's events.
    Column("body", Text),
    Index("messages_by_conversation", "conversation_id"),
    Index("messages_by_run", "run_id"),
)


def _derived(name: str, *columns: Column[Any]) -> Table:
    """A table for analysts. Its rows are written in the same transaction as their events."""
    run = Column("run_id", String(32), ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    return Table(name, metadata, run, *columns)


argument_units = _derived(
    "argument_units",
    Column("turn", Integer, primary_key=True),
    Column("unit", Integer, primary_key=True),
    Column("round", Integer),
    Column("member", Text),
    Column("kind", Text),
    Column("text", Text),
    Column("confidence", Float),
    Column("claim", Integer),
)

stance_history = _derived(
    "stance_history",
    Column("turn", Integer, primary_key=True),
    Column("round", Integer),
    Column("member", Text),
    Column("stance", Text),
    Column("previous_stance", Text),
    Column("confidence", Float),
    Column("changed", Boolean),
    Column("explanation", Text),
    Column("persuaded_by", Integer),
    Column("followed_crowd", Boolean),
)

responsiveness_scores = _derived(
    "responsiveness_scores",
    Column("turn", Integer, primary_key=True),
    Column("round", Integer),
    Column("member", Text),
    Column("score", Float),
    Column("addressed", Text),
    Column("missed", Text),
    Column("tags", Text),
)

dissents = _derived(
    "dissents",
    Column("dissent", Integer, primary_key=True),
    Column("member", Text, primary_key=True),
    Column("turn", Integer),
    Column("side", Text),
    Column("majority", Text),
    Column("blocking", Boolean),
    Column("status", Text),
    Column("answered_by", Text),
)
