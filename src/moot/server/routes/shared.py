"""What the route modules have in common."""

from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import Depends, Header, Request, Response
from sse_starlette import EventSourceResponse, ServerSentEvent

from moot.core.verdict import Verdict
from moot.server.service import Service

HEARTBEAT_SECONDS = 15.0
_STALLED_SECONDS = 60


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Serving = Annotated[Service, Depends(_service)]
IdempotencyKey = Annotated[
    str | None,
    Header(min_length=1, max_length=255, description="Repeating it gives the same run."),
]


def located(verdict: Verdict, response: Response) -> Verdict:
    response.headers["Location"] = f"/v1/runs/{verdict.run_id}"
    return verdict


def event_stream(frames: AsyncIterator[bytes]) -> EventSourceResponse:
    """With heartbeats. A reader that takes nothing for a minute is dropped."""
    return EventSourceResponse(
        frames, ping=HEARTBEAT_SECONDS, sep="\n", send_timeout=_STALLED_SECONDS
    )


def frame(data: str, id: int | None = None) -> bytes:
    return ServerSentEvent(data, id=None if id is None else str(id), sep="\n").encode()


def streams(description: str) -> dict[str, Any]:
    """An event stream, for the schema."""
    return {"description": description, "content": {"text/event-stream": {}}}
