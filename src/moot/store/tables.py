"""The schema. Change it only together with a migration."""

from sqlalchemy import (
    Boolean,
    Column,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    String,
    Table,
    Text,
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
    Index("runs_by_age", "created_at"),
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
