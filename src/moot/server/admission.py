"""A request as the first event of a run."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from moot.api.client import Moot
from moot.api.options import prepare
from moot.core.documents import Document
from moot.core.events import Event, RunStarted
from moot.core.question import Exchange
from moot.protocols.registry import find_protocol
from moot.server.offer import Offer
from moot.server.requests import RunRequest
from moot.store import progress, uploads


@dataclass(frozen=True)
class Background:
    """Text that came with a question: the conversation so far, and documents given in full."""

    history: Sequence[Exchange] = ()
    documents: Sequence[Document] = ()


async def admit_run(
    moot: Moot, offer: Offer, request: RunRequest, background: Background
) -> tuple[RunStarted, tuple[str, ...]]:
    """The run's start, and notices about its documents."""
    options = offer.options(request)
    earlier: list[Event] = []
    if request.follow:
        earlier, _ = await asyncio.to_thread(progress.tail, moot.store, request.follow, 0)
    given = [await asyncio.to_thread(uploads.get, moot.store, i) for i in request.documents or ()]
    options["documents"] = [*(upload.document for upload in given), *background.documents]
    start, _ = prepare(request.question, options, moot.config, earlier)
    if background.history:
        question = start.question.model_copy(update={"history": tuple(background.history)})
        start = start.model_copy(update={"question": question})
    start = offer.admit(start)
    if planner := getattr(find_protocol(start.settings.protocol), "planner", None):
        planner(start)  # A protocol refuses here what it could not carry out.
    return start, tuple(notice for upload in given for notice in upload.notices)
