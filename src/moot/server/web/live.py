"""A run's events as changes to its page, sent over SSE.

Each event costs only what it adds. The verdict and the analysis are drawn again only when the
run's status changes.
"""

import asyncio
from collections.abc import AsyncIterator, Sequence

from sse_starlette import ServerSentEvent
from starlette.datastructures import MultiDict
from starlette.requests import Request
from starlette.responses import Response

from moot.core.errors import InputError
from moot.core.events import Event, Passing, TextDelta
from moot.core.history import Lifecycle, start_of
from moot.reports.html.flow import Flow
from moot.reports.html.view import RunView
from moot.server.routes.shared import event_stream, frame
from moot.server.web.forms import Typed
from moot.server.web.pages import service_of, templates
from moot.server.web.progress import Progress, holdup_at
from moot.store.store import UnknownRun


class Screen:
    """What one reader's page shows."""

    def __init__(self, seen: Sequence[Event], holdup: str = "") -> None:
        self._events = list(seen)
        self._start = start_of(seen)
        self._flow = Flow(self._start, seen)
        self._progress = Progress(self._start, seen, holdup)

    def afresh(self) -> str:
        """Replies under way are sent whole to each new connection, so clear what it had."""
        return self._render(progress=self._progress)

    def after(self, event: Event | Passing) -> str:
        if isinstance(event, TextDelta):
            draft = self._progress.drafts.get(event.key.member)
            if draft and draft.key == event.key:
                self._progress.add(event)
                return self._render(draft=draft, text=event.text)
        progress = self._progress if self._progress.add(event) else None
        if isinstance(event, Passing):
            return self._render(progress=progress)
        self._events.append(event)
        added = self._flow.add(event)
        if not isinstance(event, Lifecycle):
            return self._render(progress=progress, added=added)
        run = RunView(self._events, linked=True, flow=self._flow)
        return self._render(run=run, progress=self._progress, typed=Typed(MultiDict()), error=None)

    def _render(self, **changed: object) -> str:
        template = templates().get_template("update.html")
        return template.render(changed, question=self._start.question).strip()


async def updates(request: Request) -> Response:
    service, run_id = service_of(request), request.path_params["run_id"]
    after = request.headers.get("last-event-id") or request.query_params.get("after", "1")
    if not (after.isdecimal() and len(after) < 10):
        raise InputError("An event's id is a whole number.")

    async def frames() -> AsyncIterator[bytes]:
        try:
            seen = (await service.events(run_id))[: max(1, int(after))]
            screen = await asyncio.to_thread(Screen, seen, await holdup_at(service))
            yield frame(screen.afresh())
            async with service.follow(run_id, len(seen), text=True, through_pauses=True) as events:
                async for event in events:
                    if isinstance(event, Lifecycle):
                        html = await asyncio.to_thread(screen.after, event)
                    else:
                        html = screen.after(event)
                    if html:
                        yield frame(html, None if isinstance(event, Passing) else event.seq)
        except UnknownRun:
            yield frame(templates().get_template("gone.html").render())
        yield ServerSentEvent("", event="done", sep="\n").encode()

    return event_stream(frames())
