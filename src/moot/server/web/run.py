"""A run's page, and what a person can do there."""

import asyncio

from starlette.requests import Request
from starlette.responses import Response

from moot.core.errors import InputError, MootError, unknown
from moot.core.events import Event
from moot.core.history import verdict_of
from moot.reports.exports import EXPORTS
from moot.reports.html.view import RunView
from moot.server.requests import DecisionRequest, InterviewRequest, MessageRequest, Spending
from moot.server.routes.runs import export_run
from moot.server.service import Service
from moot.server.web.forms import Typed, filled
from moot.server.web.pages import go_to, page, service_of
from moot.server.web.progress import Progress, holdup_at


async def run_page(request: Request) -> Response:
    """Its forms post back here, so that an error leaves the reader on the run."""
    service, run_id = service_of(request), request.path_params["run_id"]
    typed, error = await Typed.of(request), None
    if request.method == "POST":
        try:
            return go_to(await _act(service, run_id, typed))
        except MootError as failure:
            error = failure
    events = await _events_shown(service, run_id)
    holdup = await holdup_at(service)

    def render() -> Response:
        run = RunView(events, linked=True)
        progress = None if run.verdict.finished else Progress(run.start, events, holdup)
        return page(request, "run", error, run=run, progress=progress, typed=typed)

    return await asyncio.to_thread(render)


async def export(request: Request) -> Response:
    if (format := request.path_params["format"]) not in EXPORTS:
        raise unknown("format", format, EXPORTS)
    return await export_run(request.path_params["run_id"], service_of(request), format)


async def _events_shown(service: Service, run_id: str) -> list[Event]:
    """Calls hold every prompt, and so most of the bytes. A verdict has already summed them up."""
    if (await service.standing(run_id)).verdict.finished:
        events = await asyncio.to_thread(service.store.events, run_id, without=["call_finished"])
        if events and verdict_of(events).finished:  # It was not resumed or deleted meanwhile.
            return events
    return await service.events(run_id)


async def _act(service: Service, run_id: str, typed: Typed) -> str:
    """Returns the address to go to."""
    match typed.text("do"):
        case "cancel":
            verdict = await service.cancel(run_id)
        case "resume":
            spending = filled(Spending, typed.texts("budget", "max_calls"))
            await service.resume(run_id, spending)
            return f"/runs/{run_id}#drafts"
        case "retry":
            verdict = await service.retry(run_id, Spending())
        case "say" | "steelman" | "compare" | "require" | "end" as kind:
            message = filled(MessageRequest, {"kind": kind, "text": typed.text("text")})
            await service.say(run_id, message)
            return f"/runs/{run_id}#drafts"
        case "decide":
            choice = typed.text("option") or typed.text("choice")
            fields = {"choice": choice, **typed.texts("reason", "by")}
            verdict = await service.decide(run_id, filled(DecisionRequest, fields))
        case "interview":
            fields = {"run": run_id, "stream_text": True, **typed.texts("name", "question")}
            verdict = await service.start(filled(InterviewRequest, fields))
        case "delete":
            await service.delete(run_id)
            return "/history"
        case _:
            raise InputError("The form did not say what to do.")
    return f"/runs/{verdict.run_id}"
