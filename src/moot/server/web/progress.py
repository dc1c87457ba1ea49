"""How far a run has got: its stage, its cost, and the replies that are not yet statements."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from moot.core import events
from moot.core.calls import Download
from moot.core.errors import MootError
from moot.core.replies import prose_so_far
from moot.core.verdict import Usage, total_usage
from moot.engine.plan import stages_of
from moot.protocols.registry import find_protocol
from moot.server.service import Service

_ALIVE_SECONDS = 30
_QUEUED = "It begins as soon as a worker is free."
_NO_WORKER = "No worker is running. The run waits until this server's operator starts one."


@dataclass
class Draft:
    number: int
    text: str = ""
    key: events.CallKey | None = None
    done: bool = False
    error: str | None = None


class Progress:
    def __init__(
        self, start: events.RunStarted, so_far: Iterable[events.Event], holdup: str
    ) -> None:
        self.stages = _planned(start)
        self.stage: events.StageStarted | None = None
        self.drafts: dict[str, Draft] = {}
        self.download: Download | None = None
        self.parts: dict[str, events.PartReported] = {}
        self._own = Usage()
        for event in so_far:
            self.add(event)
        self.holdup = holdup if holdup == _NO_WORKER or not (self.stage or self.parts) else ""
        """Why nothing is happening, until something does."""

    @property
    def usage(self) -> Usage:
        return total_usage([self._own, *(part.usage for part in self.parts.values())])

    def add(self, event: events.Event | events.Passing) -> bool:
        """Whether it changes anything."""
        match event:
            case events.DownloadProgress():
                self.download = event.download
                return True
            case events.StageStarted():
                self.stage = event
                self.drafts = {name: Draft(n) for n, name in enumerate(event.members)}
            case events.TextDelta(key=key) if draft := self.drafts.get(key.member):
                # A repair starts the reply again.
                draft.text = draft.text + event.text if draft.key == key else event.text
                draft.key, draft.done, draft.error = key, False, None
            case events.CallFinished():
                self._own = total_usage([self._own, event.usage])
                if draft := self.drafts.get(event.key.member):
                    draft.text, draft.key = _words(event), None
                    draft.done, draft.error = True, event.error
            case events.StatementMade():
                self.drafts.pop(event.statement.speaker, None)
            case events.BallotCast():
                self.drafts.pop(event.ballot.member, None)
            case events.MemberFailed():
                self.drafts.pop(event.failure.member, None)
            case events.JuryPolled() | events.SubPointPolled():
                self.drafts = {}
            case events.PartReported():
                self.parts[event.part] = event
            case _:
                return False
        self.download, self.holdup = None, ""
        return True


async def holdup_at(service: Service) -> str:
    """What keeps runs in this server's queue, if anything does."""
    if not service.desk.runner.for_workers:
        return ""
    from moot.store.queue import backlog  # Only PostgreSQL has its dependencies.

    now = await asyncio.to_thread(backlog, service.store, _ALIVE_SECONDS)
    return _NO_WORKER if not now.workers else _QUEUED if now.waiting else ""


def _planned(start: events.RunStarted) -> list[str]:
    """Empty for a protocol that declares no stages, or is no longer installed."""
    with suppress(MootError):
        if not start.study:
            stages = stages_of(find_protocol(start.settings.protocol), start)
            return list(dict.fromkeys(s.name for s in stages if s.name != "judge"))
    return []


def _words(call: events.CallFinished) -> str:
    """A reply's prose, which a reader who reloads would lack until the whole round is in."""
    if call.fault or not call.completions:
        return ""
    return prose_so_far(call.assembled or call.completions[0].text)
