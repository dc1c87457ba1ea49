"""Tables for analysts, derived from the events."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_NUMBER, _TEXT, _SHARE, _FLAG = sa.Integer, sa.Text, sa.Float, sa.Boolean
_SPOKEN = {"round": _NUMBER, "member": _TEXT}


def upgrade() -> None:
    _create(
        "argument_units",
        {"turn": _NUMBER, "unit": _NUMBER},
        {**_SPOKEN, "kind": _TEXT, "text": _TEXT, "confidence": _SHARE, "claim": _NUMBER},
    )
    stance = {"stance": _TEXT, "previous_stance": _TEXT, "confidence": _SHARE, "changed": _FLAG}
    cause = {"explanation": _TEXT, "persuaded_by": _NUMBER, "followed_crowd": _FLAG}
    _create("stance_history", {"turn": _NUMBER}, {**_SPOKEN, **stance, **cause})
    _create(
        "responsiveness_scores",
        {"turn": _NUMBER},
        {**_SPOKEN, "score": _SHARE, "addressed": _TEXT, "missed": _TEXT, "tags": _TEXT},
    )
    sides = {"turn": _NUMBER, "side": _TEXT, "majority": _TEXT, "blocking": _FLAG}
    _create(
        "dissents",
        {"dissent": _NUMBER, "member": _TEXT},
        {**sides, "status": _TEXT, "answered_by": _TEXT},
    )


def _create(name: str, key: dict[str, Any], columns: dict[str, Any]) -> None:
    run = sa.ForeignKey("runs.id", ondelete="CASCADE")
    op.create_table(
        name,
        sa.Column("run_id", sa.String(32), run, primary_key=True),
        *(sa.Column(column, kind, primary_key=True) for column, kind in key.items()),
        *(sa.Column(column, kind) for column, kind in columns.items()),
    )
