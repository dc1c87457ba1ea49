"""Documents that wait for a run. A run keeps its own copy, so these can expire."""

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from sqlalchemy import delete, func, insert, select

from moot.core.base import Record, Text, storable
from moot.core.documents import Document
from moot.core.errors import InputError
from moot.store.store import Store
from moot.store.tables import uploads

KEPT_FOR = timedelta(hours=24)


class Upload(Record):
    id: str
    expires_at: datetime
    document: Document
    notices: tuple[Text, ...]


def add(store: Store, document: Document, notices: Sequence[str], most: int) -> Upload | None:
    """None if `most` are already kept."""
    now = datetime.now(UTC)
    upload = Upload(
        id=secrets.token_hex(12),
        expires_at=now + KEPT_FOR,
        document=document,
        notices=tuple(notices),
    )
    row = {"id": upload.id, "expires_at": upload.expires_at.isoformat()}
    with store.database.writing("uploads") as connection:
        connection.execute(delete(uploads).where(uploads.c.expires_at < now.isoformat()))
        if connection.execute(select(func.count()).select_from(uploads)).scalar_one() >= most:
            return None
        connection.execute(insert(uploads), {**row, "body": upload.model_dump_json()})
    return upload


def get(store: Store, upload_id: str) -> Upload:
    query = select(uploads.c.body).where(
        uploads.c.id == storable(upload_id), uploads.c.expires_at >= datetime.now(UTC).isoformat()
    )
    with store.database.reading() as connection:
        body = connection.scalar(query)
    if body is None:
        raise InputError(f"There is no document {upload_id!r}. It may have expired: upload it.")
    return Upload.model_validate_json(body)


def remove(store: Store, upload_id: str) -> bool:
    with store.database.writing() as connection:
        return (
            connection.execute(delete(uploads).where(uploads.c.id == storable(upload_id))).rowcount
            == 1
        )
