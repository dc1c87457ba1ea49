"""One job, one call."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from pathlib import Path
from typing import TypeVar, Unpack

from moot.api.blocking import run_blocking
from moot.api.client import Moot
from moot.api.evaluating import EvalOptions
from moot.api.options import Options
from moot.core.calibration import Calibration
from moot.core.evaluations import Evaluation
from moot.core.events import Event, Passing
from moot.core.verdict import Verdict

T = TypeVar("T")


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


def evaluate(path: str | Path, **options: Unpack[EvalOptions]) -> Evaluation:
    """Like `Moot.evaluate`, but it blocks."""
    return _blocking(lambda moot: moot.evaluate(path, **options))


def calibrate(
    path: str | Path, out: str | Path | None = None, **options: Unpack[EvalOptions]
) -> Calibration:
    """Like `Moot.calibrate`, but it blocks."""
    return _blocking(lambda moot: moot.calibrate(path, out, **options))


def _blocking(job: Callable[[Moot], Awaitable[T]]) -> T:
    async def run() -> T:
        async with Moot() as moot:
            return await job(moot)

    return run_blocking(run())
