"""For whatever supervises a server or a worker."""

import asyncio
from typing import Literal

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel

from moot.store.database import StoreError

router = APIRouter(tags=["server"])
_SECONDS_TO_ANSWER = 5


class Health(BaseModel):
    status: Literal["ok"] = "ok"


@router.get("/health", openapi_extra={"security": []})
async def health() -> Health:
    """The process is up. Needs no token."""
    return Health()


@router.get("/ready", openapi_extra={"security": []})
async def ready(request: Request) -> Health:
    """The database answers, and has this version's schema. Needs no token."""
    database = request.app.state.telemetry.store.database
    try:
        async with asyncio.timeout(_SECONDS_TO_ANSWER):
            is_current = await asyncio.to_thread(database.is_current)
    except TimeoutError:
        raise StoreError(f"{database.name} does not answer.") from None
    if not is_current:
        raise StoreError(f"{database.name} has an older schema. Restart Moot to bring it forward.")
    return Health()


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(request: Request) -> Response:
    """In Prometheus' text format."""
    text = await asyncio.to_thread(generate_latest, request.app.state.telemetry.registry)
    return Response(text, media_type=CONTENT_TYPE_LATEST)
