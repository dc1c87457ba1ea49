"""One question, one call."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Unpack

from moot.api.blocking import run_blocking
from moot.api.client import Moot
from moot.api.options import Options
from moot.core.events import Event, Passing
from moot.core.verdict import Verdict


async def ask_async(question: str, **options: Unpack[Options]) -> Verdict:
    """Put a question to a panel and wait for the verdict."""
    async with Moot() as moot:
        return await moot.ask(question, **options)


def ask(question: str, **options: Unpack[Options]) -> Verdict:
    """Like `ask_async`, but it blocks. It works in a notebook too."""
    return run_blocking(ask_async(question, **options))


async def stream(
    question: str, **options: Unpack[Options]
) -> AsyncGenerator[Event | Passing, None]:
    """Put a question to a panel and hear each event. The last one holds the verdict."""
    async with Moot() as moot, aclosing(moot.stream(question, **options)) as events:
        async for event in events:
            yield event
