"""What the server keeps beside the runs."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _run() -> sa.ForeignKey:
    return sa.ForeignKey("runs.id", ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "handovers",
        sa.Column("run_id", sa.String(32), _run(), primary_key=True),
        sa.Column("seq", sa.Integer, nullable=False),
    )
    op.create_table(
        "receipts",
        sa.Column("key", sa.String(64), primary_key=True),
        sa.Column("request", sa.String(64), nullable=False),
        sa.Column("run_id", sa.String(32), _run(), nullable=False),
    )
    op.create_index("receipts_by_run", "receipts", ["run_id"])
    op.create_table(
        "uploads",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("expires_at", sa.String(32), nullable=False),
        sa.Column("body", sa.Text, nullable=False),
    )
    op.create_table(
        "conversations",
        sa.Column("id", sa.String(128), primary_key=True),
        sa.Column("created_at", sa.String(32), nullable=False),
        sa.Column("header", sa.Text, nullable=False),
    )
    conversation = sa.ForeignKey("conversations.id", ondelete="CASCADE")
    op.create_table(
        "messages",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("conversation_id", sa.String(128), conversation, nullable=False),
        sa.Column("run_id", sa.String(32), _run()),
        sa.Column("body", sa.Text),
    )
    op.create_index("messages_by_conversation", "messages", ["conversation_id"])
    op.create_index("messages_by_run", "messages", ["run_id"])
