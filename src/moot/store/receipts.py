"""Which run each idempotency key started. A receipt lasts as long as its run."""

from dataclasses import dataclass
from hashlib import sha256
from typing import Self

from sqlalchemy import Connection, insert, select

from moot.core.errors import InputError
from moot.store.store import Store
from moot.store.tables import receipts


@dataclass(frozen=True)
class Receipt:
    key: str
    request: str

    @classmethod
    def of(cls, key: str, request: str) -> Self:
        return cls(sha256(key.encode()).hexdigest(), sha256(request.encode()).hexdigest())


def find(store: Store, receipt: Receipt) -> str | None:
    with store.database.reading() as connection:
        return _run_of(connection, receipt)


def keep(store: Store, receipt: Receipt, run_id: str) -> str:
    """Returns the run that the key now stands for: this one, unless another came first."""
    with store.database.writing(receipt.key) as connection:
        if earlier := _run_of(connection, receipt):
            return earlier
        connection.execute(insert(receipts), {**vars(receipt), "run_id": run_id})
    return run_id


def _run_of(connection: Connection, receipt: Receipt) -> str | None:
    row = connection.execute(select(receipts).where(receipts.c.key == receipt.key)).first()
    if row and row.request != receipt.request:
        raise InputError("This Idempotency-Key came with a different request. Use a new key.")
    return row.run_id if row else None
