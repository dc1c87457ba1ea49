"""Conversations: asking in one, reading it back, and removing it."""

import asyncio
from contextlib import suppress
from functools import partial

from moot.core.history import verdict_of
from moot.core.question import Exchange
from moot.core.text import shorten
from moot.server.admission import Background
from moot.server.council.stages import Stages
from moot.server.replies import has_answer, reply_text, why_no_answer
from moot.server.requests import RunRequest
from moot.server.service import Service
from moot.store import conversations, progress
from moot.store.conversations import Conversation, Json, Message
from moot.store.store import Store, UnknownRun

_TITLE_CHARACTERS = 50
# Each run stores the history that it was given, which would otherwise grow with the square.
_MESSAGES_REMEMBERED = 40


async def ask(service: Service, conversation_id: str, content: str) -> tuple[str, str | None]:
    """Start a run that sees the conversation. Returns its id and, if it is the first, the title."""
    store = service.store

    def recall() -> tuple[Conversation, list[Exchange]]:
        conversation = conversations.get(store, conversation_id)
        return conversation, _history(store, conversation)

    conversation, history = await asyncio.to_thread(recall)
    title = None if conversation.messages else shorten(" ".join(content.split()), _TITLE_CHARACTERS)
    header = conversation.header | ({"title": title} if title else {})
    protocol = "delphi" if service.offer.settings.protocol == "delphi" else "council"
    verdict = await service.start(
        RunRequest(question=content, protocol=protocol),
        Background(history),
        link=partial(conversations.add_exchange, store, header, content),
    )
    return verdict.run_id, title


def read(store: Store, conversation_id: str) -> Json:
    conversation = conversations.get(store, conversation_id)
    return conversation.header | {"messages": [_shown(store, m) for m in conversation.messages]}


async def remove(service: Service, conversation_id: str) -> None:
    """Its runs go with it."""
    conversation = await asyncio.to_thread(conversations.get, service.store, conversation_id)
    for run_id in {message.run_id for message in conversation.messages if message.run_id}:
        with suppress(UnknownRun):
            await service.delete(run_id)
    await asyncio.to_thread(conversations.remove, service.store, conversation_id)


def _shown(store: Store, message: Message) -> Json:
    if message.body is not None:
        return message.body
    events, _ = progress.tail(store, message.run_id or "", 0)
    verdict, stages = verdict_of(events), Stages(events)
    shown = {"role": "assistant", **stages.reply(verdict).model_dump(mode="json")}
    if has_answer(verdict):
        return shown
    if verdict.status != "running":
        return shown | {"stage3": None, "error": why_no_answer(verdict)}
    pending = next((name for name in ("stage1", "stage2") if not shown[name]), "stage3")
    return shown | {"stage3": None, "loading": {pending: True}}


def _history(store: Store, conversation: Conversation) -> list[Exchange]:
    """The questions that got an answer."""
    exchanges, question = [], None
    for message in conversation.messages[-_MESSAGES_REMEMBERED:]:
        if message.body and message.body.get("role") == "user":
            question = message.body.get("content")
        elif isinstance(question, str) and (answer := _answer(store, message)):
            exchanges.append(Exchange(question=question, answer=answer))
    return exchanges


def _answer(store: Store, message: Message) -> str | None:
    if message.body is None:
        verdict = progress.standing(store, message.run_id or "").verdict
        return reply_text(verdict) if has_answer(verdict) else None
    synthesis = message.body.get("stage3")
    said = synthesis.get("response") if isinstance(synthesis, dict) else message.body.get("content")
    return said if isinstance(said, str) else None
