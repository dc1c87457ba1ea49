"""The forms that start a run: on a question, or on a case."""

import asyncio
from collections.abc import Callable
from pathlib import PurePath

from starlette.requests import Request
from starlette.responses import Response

from moot.api.juries import DEFAULT_PAIRS
from moot.core.errors import InputError, MootError
from moot.inputs.cases import EXAMPLE, EXAMPLES
from moot.inputs.text import decode
from moot.reports.plan import plan_blocks
from moot.server.menu import menu_of
from moot.server.requests import JuryRequest, RunRequest
from moot.server.service import Service
from moot.server.web import choices
from moot.server.web.forms import Typed, filled
from moot.server.web.pages import go_to, page, service_of
from moot.store import uploads

_CASE_FORMATS = {".toml": "toml", ".json": "json"}


async def ask(request: Request) -> Response:
    service, typed = service_of(request), await Typed.of(request)
    earlier = await service.verdict(typed.text("follow")) if typed.text("follow") else None
    first_visit = not await service.desk.runs(1)
    return await _start(request, typed, "ask", _question, earlier=earlier, first_visit=first_visit)


async def jury(request: Request) -> Response:
    example = (EXAMPLES / "case.yaml").read_text("utf-8")
    typed = await Typed.of(request)
    return await _start(request, typed, "jury", _case, example=example, pairs=DEFAULT_PAIRS)


async def _start(
    request: Request,
    typed: Typed,
    template: str,
    read: Callable[[Typed], RunRequest | JuryRequest],
    **context: object,
) -> Response:
    service, error, plan = service_of(request), None, None
    if request.method == "POST":
        try:
            refused = await _keep_files(service, typed)
            if refused:
                raise InputError(" ".join(refused))
            asked = read(typed)
            if typed.text("do") != "plan":
                verdict = await service.start(asked)
                for upload in asked.documents or ():  # The run has its own copy.
                    await asyncio.to_thread(uploads.remove, service.store, upload)
                return go_to(f"/runs/{verdict.run_id}")
            plan = plan_blocks(await service.plan(asked))[1:]
        except MootError as failure:
            error = failure
    context |= {"typed": typed, "menu": menu_of(service.offer), "choices": choices, "plan": plan}
    return page(request, template, error, **context)


async def _keep_files(service: Service, typed: Typed) -> list[str]:
    """A page can't fill in a file input, so files become fields. Returns why any were refused."""
    refused = []
    for field, files in typed.files.items():
        for name, data in files:
            try:
                if field == "case_file":
                    typed.values["case"] = decode(data, name)
                    ending = PurePath(name).suffix.lower()
                    typed.values["format"] = _CASE_FORMATS.get(ending, "yaml")
                    typed.values["source"] = "own"
                else:
                    upload = await service.upload(name, data)
                    typed.values.append("kept", f"{upload.id} {upload.document.name}")
            except InputError as error:
                refused.append(str(error))
    return refused


def _seating(typed: Typed) -> dict[str, object]:
    return {
        **typed.texts("panel", "chair", "seats", "budget", "max_calls", "seed"),
        "models": typed.all("models"),
        "documents": [kept.partition(" ")[0] for kept in typed.all("kept")],
        "stream_text": True,
    }


def _question(typed: Typed) -> RunRequest:
    """The form sends its hidden fields too, so take only those that apply."""
    kind, protocol = typed.text("kind"), typed.text("protocol")
    fields = _seating(typed) | typed.texts("question", "protocol", "follow")
    fields |= {"motion": kind == "motion", "number": kind == "number"}
    if kind == "choice":
        if not typed.lines("options"):
            raise InputError("A choice needs its options, one to a line.")
        fields["options"] = typed.lines("options")
    if protocol in ("delphi", "debate"):
        fields |= typed.texts("rounds")
    if protocol == "debate":
        fields |= typed.texts("mode", "sides")
    if protocol == "roundtable":
        fields["then"] = typed.lines("then")
    return filled(RunRequest, fields)


def _case(typed: Typed) -> JuryRequest:
    fields = _seating(typed) | typed.texts("case", "format", "juries", "rule")
    if typed.text("source") != "own":
        fields["case"] = EXAMPLE
    side, argument = typed.text("side"), typed.text("argument")
    if side or argument:
        if not (side and argument):
            raise InputError("To compare arguments, give both the side and its other argument.")
        fields["argument"] = {side: argument}
    return filled(JuryRequest, fields | {"without": typed.lines("without")})
