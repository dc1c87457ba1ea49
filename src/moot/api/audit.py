"""Audits of finished discussions that Moot did not hold."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterable
from pathlib import Path

from moot.api.blocking import run_blocking
from moot.core.thresholds import Thresholds
from moot.inputs.transcripts import parse_talks, read_talks
from moot.judges import Judge, OnNotice, open_judge
from moot.moderator.audit import Audit, audit_talk
from moot.moderator.talk import Talk
from moot.protocols import registry

__all__ = ["Audit", "audit", "audit_talks", "parse_talks", "read_talks"]

_TALKS_AT_ONCE = 4


def audit(
    path: str | Path,
    *,
    question: str | None = None,
    judge: Judge | str = "local",
    thresholds: Thresholds | None = None,
) -> list[Audit]:
    """Audit every transcript in a file. `question` serves those that carry none."""
    talks = read_talks(path, question)

    async def audit_all() -> list[Audit]:
        return [each async for each in audit_talks(talks, judge=judge, thresholds=thresholds)]

    return run_blocking(audit_all())


async def audit_talks(
    talks: Iterable[Talk],
    *,
    judge: Judge | str = "local",
    thresholds: Thresholds | None = None,
    on_notice: OnNotice | None = None,
) -> AsyncIterator[Audit]:
    """Audit a few talks at a time, and yield each in order. A judge's notice joins its notes."""
    thresholds, monitors = thresholds or Thresholds(), registry.monitors()
    notices: list[str] = []

    def notice(text: str) -> None:
        notices.append(text)
        if on_notice:
            on_notice(text)

    opened = open_judge(judge, thresholds, notice)
    running: deque[asyncio.Task[Audit]] = deque()

    async def oldest() -> Audit:
        done = await running.popleft()
        return done.model_copy(update={"notes": (*notices, *done.notes)})

    try:
        for talk in talks:
            running.append(asyncio.create_task(audit_talk(talk, opened, thresholds, monitors)))
            if len(running) >= _TALKS_AT_ONCE:
                yield await oldest()
        while running:
            yield await oldest()
    finally:
        for task in running:
            task.cancel()
