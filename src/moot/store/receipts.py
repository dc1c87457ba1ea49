"""Which run each idempotency key started. A receipt is stored with its run, and lasts as long."""

from dataclasses import dataclass
from hashlib import sha256
from typing import Self

from sqlalchemy import Connection, select, text

from moot.core.errors import InputError
from moot.store.database import Database
from moot.store.tables import receipts

_KEEP = text(
    "INSERT INTO receipts (key, request, run_id) VALUES (:key, :request, :run_id) "
    "ON CONFLICT DO NOTHING"
)


@dataclass(frozen=True)
class Receipt:
    key: str
    request: str

    @classmethod
    def of(cls, key: str, request: str) -> Self:
        return cls(sha256(key.encode()).hexdigest(), sha256(request.encode()).hexdigest())


def find(database: Database, receipt: Receipt) -> str | None:
    with database.reading() as connection:
        row = connection.execute(select(receipts).where(receipts.c.key == receipt.key)).first()
    if row and row.request != receipt.request:
        raise InputError("This Idempotency-Key came with a different request. Use a new key.")
    return row.run_id if row else None


def keep(connection: Connection, receipt: Receipt, run_id: str) -> bool:
    """False if another run has the key."""
    return connection.execute(_KEEP, {**vars(receipt), "run_id": run_id}).rowcount == 1
