"""Uploads, for runs to name by id."""

import asyncio
from datetime import datetime

from fastapi import APIRouter, UploadFile
from pydantic import BaseModel

from moot.core.base import storable
from moot.server.errors import Refusal, problems
from moot.server.requests import Id
from moot.server.routes.shared import Serving
from moot.store import uploads

router = APIRouter(prefix="/v1/documents", tags=["documents"])


class Uploaded(BaseModel):
    id: str
    name: str
    pages: int
    characters: int
    notices: list[str]
    expires_at: datetime


@router.post("", status_code=201, responses=problems(429))
async def upload_document(file: UploadFile, service: Serving) -> Uploaded:
    """Read a file's text, and keep it for a day. A run that names it keeps its own copy."""
    upload = await service.upload(storable(file.filename or "")[-200:], await file.read())
    return Uploaded(
        id=upload.id,
        name=upload.document.name,
        pages=len(upload.document.pages),
        characters=sum(map(len, upload.document.pages)),
        notices=list(upload.notices),
        expires_at=upload.expires_at,
    )


@router.delete("/{document_id}", status_code=204, responses=problems(404))
async def delete_document(document_id: Id, service: Serving) -> None:
    if not await asyncio.to_thread(uploads.remove, service.store, document_id):
        raise Refusal(404, f"There is no document {document_id!r}.")
