"""The routes that llm-council's web client calls."""

import asyncio
import json
from collections.abc import AsyncIterator

from fastapi import APIRouter, Response
from pydantic_core import to_json

from moot.core.errors import MootError
from moot.core.events import Passing
from moot.core.history import verdict_of
from moot.server.council import talks
from moot.server.council.frames import frames_of
from moot.server.council.shapes import (
    Asked,
    Conversation,
    CouncilReply,
    DelphiReply,
    Listed,
    Removed,
)
from moot.server.council.stages import Stages
from moot.server.errors import Refusal, problems, refusal_for
from moot.server.replies import has_answer, why_no_answer
from moot.server.routes.shared import Serving, event_stream, frame, streams
from moot.store import conversations

router = APIRouter(prefix="/api/conversations", tags=["llm-council"])


@router.get("", response_model=list[Listed])
async def list_conversations(service: Serving) -> Response:
    """Newest first."""
    found = await asyncio.to_thread(conversations.listing, service.store)
    return _as_stored(
        [
            {"id": h["id"], "created_at": h["created_at"], "title": h["title"], "message_count": n}
            for h, n in found
        ]
    )


@router.post("")
async def create_conversation(service: Serving) -> Conversation:
    return Conversation(**await asyncio.to_thread(conversations.create, service.store), messages=[])


@router.get("/{conversation_id}", response_model=Conversation, responses=problems(404))
async def get_conversation(conversation_id: str, service: Serving) -> Response:
    return _as_stored(await asyncio.to_thread(talks.read, service.store, conversation_id))


@router.delete("/{conversation_id}", responses=problems(404, 409))
async def delete_conversation(conversation_id: str, service: Serving) -> Removed:
    """Its runs are deleted with it."""
    await talks.remove(service, conversation_id)
    return Removed(id=conversation_id)


@router.post("/{conversation_id}/message", responses=problems(404, 429, 502))
async def ask_council(
    conversation_id: str, body: Asked, service: Serving
) -> DelphiReply | CouncilReply:
    run_id, _ = await talks.ask(service, conversation_id, body.content)
    async with service.follow(run_id) as happening:
        events = [event async for event in happening if not isinstance(event, Passing)]
    if not has_answer(verdict := verdict_of(events)):
        raise Refusal(502, why_no_answer(verdict))
    return Stages(events).reply(verdict)


@router.post(
    "/{conversation_id}/message/stream",
    response_class=Response,
    responses={200: streams("The start and the result of each stage."), **problems(404, 429)},
)
async def stream_council(conversation_id: str, body: Asked, service: Serving) -> Response:
    run_id, title = await talks.ask(service, conversation_id, body.content)

    # The client decodes and parses each read by itself, so a frame is one write, in ASCII.
    async def frames() -> AsyncIterator[bytes]:
        try:
            async with service.follow(run_id) as happening:
                async for each in frames_of(happening, title):
                    yield frame(to_json(each, ensure_ascii=True).decode())
        except MootError as error:
            yield frame(json.dumps({"type": "error", "message": refusal_for(error).detail}))

    return event_stream(frames())


def _as_stored(data: object) -> Response:
    """Imported text may hold lone surrogates, which only escapes can carry."""
    return Response(json.dumps(data), media_type="application/json")
