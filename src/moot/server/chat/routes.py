"""The routes that OpenAI's clients call."""

import json
from collections.abc import AsyncIterator

from fastapi import APIRouter, Response

from moot.core.errors import MootError
from moot.core.summaries import HEADLINE
from moot.core.verdict import Verdict
from moot.server.chat.reading import chat_models, find_model, read_chat
from moot.server.chat.shapes import (
    AboutRun,
    ChatCompletion,
    ChatModel,
    ChatModels,
    ChatRequest,
    Choice,
    Said,
    Tokens,
)
from moot.server.errors import OpenAIProblem, Refusal, problems, refusal_for
from moot.server.replies import has_answer, reply_text, why_no_answer
from moot.server.routes.shared import IdempotencyKey, Serving, event_stream, frame, streams
from moot.server.service import Service

router = APIRouter(prefix="/v1", tags=["openai"])

_CHARACTERS_PER_TOKEN = 4


@router.get("/models")
async def list_models(service: Serving) -> ChatModels:
    return ChatModels(data=[ChatModel(id=name) for name in chat_models(service.offer)])


@router.get("/models/{name:path}", responses=problems(404, shape=OpenAIProblem))
async def get_model(name: str, service: Serving) -> ChatModel:
    find_model(service.offer, name)
    return ChatModel(id=name)


@router.post(
    "/chat/completions",
    response_model=ChatCompletion,
    responses={
        200: streams("The panel's write-up, whole or as chunks."),
        **problems(404, 429, 502, shape=OpenAIProblem),
    },
)
async def complete_chat(
    chat: ChatRequest, service: Serving, idempotency_key: IdempotencyKey = None
) -> ChatCompletion | Response:
    """Put the last message to a panel, with the earlier ones as its history."""
    started = await service.start(*read_chat(chat, service.offer), key=idempotency_key)
    if chat.stream:
        return event_stream(_chunks(chat, service, started))
    return _completion(chat, await service.outcome(started.run_id))


async def _chunks(chat: ChatRequest, service: Service, started: Verdict) -> AsyncIterator[bytes]:
    """The text comes at the end: until then a write-up may be repaired, or change hands."""

    def chunk(delta: dict[str, str] | None, finish: str | None = None, **more: object) -> bytes:
        choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
        head = {"id": _id(started), "created": _created(started), "model": chat.model}
        return frame(
            json.dumps({**head, "object": "chat.completion.chunk", "choices": choices, **more})
        )

    yield chunk({"role": "assistant", "content": ""})
    try:
        whole = _completion(chat, await service.outcome(started.run_id))
    except (MootError, Refusal) as error:
        yield frame(refusal_for(error).for_openai().model_dump_json())
        return
    yield chunk({"content": whole.choices[0].message.content})
    yield chunk({}, whole.choices[0].finish_reason, moot=whole.moot.model_dump())
    if chat.stream_options and chat.stream_options.include_usage:
        yield chunk(None, usage=whole.usage.model_dump())
    yield frame("[DONE]")


def _completion(chat: ChatRequest, verdict: Verdict) -> ChatCompletion:
    if not has_answer(verdict):
        # Unless told, OpenAI's clients try twice more, and each try would be a new run.
        headers = {"X-Should-Retry": "false"}
        raise Refusal(502, why_no_answer(verdict), code=f"run_{verdict.status}", headers=headers)
    whole, usage = reply_text(verdict), verdict.usage
    most = chat.max_completion_tokens or chat.max_tokens
    shortest = len(HEADLINE) if verdict.needs_human_review else 0
    text = whole[: max(most * _CHARACTERS_PER_TOKEN, shortest)] if most else whole
    finish = "stop" if text == whole else "length"
    return ChatCompletion(
        id=_id(verdict),
        created=_created(verdict),
        model=chat.model,
        choices=[Choice(message=Said(content=text), finish_reason=finish)],
        usage=Tokens(
            prompt_tokens=usage.input_tokens,
            completion_tokens=usage.output_tokens,
            total_tokens=usage.input_tokens + usage.output_tokens,
        ),
        moot=AboutRun(
            run_id=verdict.run_id,
            status=verdict.status,
            needs_human_review=verdict.needs_human_review,
            calls=usage.calls,
            cost=usage.cost,
        ),
    )


def _id(verdict: Verdict) -> str:
    return f"chatcmpl-{verdict.run_id}"


def _created(verdict: Verdict) -> int:
    return int(verdict.created_at.timestamp()) if verdict.created_at else 0
