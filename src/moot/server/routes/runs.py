"""The native API for runs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, Header, Query, Request, Response
from pydantic import BaseModel

from moot.core.base import Text
from moot.core.events import Event, Passing
from moot.core.verdict import Status, Verdict
from moot.reports.exports import EXPORTS
from moot.server.errors import problems
from moot.server.requests import DecisionRequest, MessageRequest, RunRequest, Spending
from moot.server.routes.shared import IdempotencyKey, Serving, event_stream, frame, located, streams
from moot.store.store import UnknownRun

router = APIRouter(prefix="/v1/runs", tags=["runs"])

_MEDIA_TYPES = {
    "md": "text/markdown",
    "json": "application/json",
    "html": "text/html",
    "csv": "text/csv",
}
_LARGEST = 2**31 - 1


class Deleted(BaseModel):
    run_id: str
    status: Literal["deleted"] = "deleted"


@router.post("", status_code=202, responses=problems(404, 429))
async def start_run(
    body: RunRequest, service: Serving, response: Response, idempotency_key: IdempotencyKey = None
) -> Verdict:
    """Put a question to a panel. The run goes on whether or not anyone stays connected."""
    return located(await service.start(body, key=idempotency_key), response)


@router.get("")
async def list_runs(
    service: Serving,
    request: Request,
    response: Response,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
    offset: Annotated[int, Query(ge=0, le=_LARGEST)] = 0,
    search: Annotated[Text, Query(max_length=200, description="Text in the question.")] = "",
    status: Status | None = None,
) -> list[Verdict]:
    """Newest first. A `Link` header points to the next page, if there is one."""
    found = await service.desk.runs(limit + 1, offset, search, status or "")
    if len(found) > limit:
        following = request.url.include_query_params(offset=offset + limit)
        response.headers["Link"] = f'<{following.path}?{following.query}>; rel="next"'
    return found[:limit]


@router.get("/{run_id}", responses=problems(404))
async def get_run(run_id: str, service: Serving) -> Verdict:
    return await service.verdict(run_id)


@router.get(
    "/{run_id}/events",
    response_class=Response,
    responses={
        200: streams("Each frame's data is one event as JSON, and its id is the event's `seq`."),
        204: {"description": "The run has ended, and the reader has had every event."},
        **problems(404),
    },
)
async def stream_events(
    run_id: str,
    service: Serving,
    last_event_id: Annotated[int | None, Header(ge=0, le=_LARGEST)] = None,
    after: Annotated[int, Query(ge=0, le=_LARGEST, description="Last-Event-ID wins.")] = 0,
    text: Annotated[bool, Query(description="Add replies as they arrive, without ids.")] = False,
) -> Response:
    """The run's events from the start, and then as they happen. It ends when the run does."""
    after = after if last_event_id is None else last_event_id
    now = await service.standing(run_id)
    if now.verdict.finished and after >= now.last_seq:
        return Response(status_code=204)  # A browser would reconnect for ever after a 200.

    async def frames() -> AsyncIterator[bytes]:
        with suppress(UnknownRun):
            async with service.follow(run_id, after, text=text, through_pauses=True) as events:
                async for event in events:
                    seq = None if isinstance(event, Passing) else event.seq
                    yield frame(event.model_dump_json(), seq)

    return event_stream(frames())


@router.get("/{run_id}/journal", responses=problems(404))
async def get_journal(run_id: str, service: Serving) -> list[Event]:
    """The events so far, without waiting for more."""
    return await service.events(run_id)


@router.post("/{run_id}/cancel", responses=problems(404, 409))
async def cancel_run(run_id: str, service: Serving) -> Verdict:
    return await service.cancel(run_id)


@router.post("/{run_id}/messages", responses=problems(404, 409, 429))
async def send_message(run_id: str, body: MessageRequest, service: Serving) -> Verdict:
    """Speak in a paused debate, and let it go on."""
    return await service.say(run_id, body)


@router.post("/{run_id}/decision", responses=problems(404, 409))
async def record_decision(run_id: str, body: DecisionRequest, service: Serving) -> Verdict:
    return await service.decide(run_id, body)


@router.post("/{run_id}/resume", status_code=202, responses=problems(404, 409, 429))
async def resume_run(run_id: str, service: Serving, body: Spending | None = None) -> Verdict:
    """Carry on with a run that was paused, cancelled, or cut short by its budget."""
    return await service.resume(run_id, body or Spending())


@router.post("/{run_id}/retry", status_code=202, responses=problems(404, 429))
async def retry_run(run_id: str, service: Serving, body: Spending | None = None) -> Verdict:
    """Ask the failed seats again, in a linked run that reuses every unchanged call."""
    return await service.retry(run_id, body or Spending())


@router.get(
    "/{run_id}/export",
    response_class=Response,
    responses={200: {"content": {_MEDIA_TYPES[name]: {} for name in EXPORTS}}, **problems(404)},
)
async def export_run(
    run_id: str,
    service: Serving,
    format: Annotated[str, Query(pattern=f"^({'|'.join(EXPORTS)})$")] = "md",
) -> Response:
    """The whole run as a file."""
    content = await asyncio.to_thread(EXPORTS[format], await service.events(run_id))
    headers = {
        "Content-Disposition": f'attachment; filename="moot-{run_id}.{format}"',
        "X-Content-Type-Options": "nosniff",
    }
    return Response(content, media_type=_MEDIA_TYPES[format], headers=headers)


@router.delete("/{run_id}", responses=problems(404, 409))
async def delete_run(run_id: str, service: Serving) -> Deleted:
    """Remove a run, with its prompts and documents, for good. One that is running is stopped."""
    await service.delete(run_id)
    return Deleted(run_id=run_id)
