"""Tries each seat with a tiny call, and names the fix for what fails."""

import asyncio
import time

from moot.api.desk import Desk
from moot.api.options import Options, arrange
from moot.core.base import Record
from moot.core.calls import OnDownload
from moot.core.errors import MootError
from moot.core.schemas import STRING, object_schema
from moot.engine.seats import Models, Seat, take_seats

_SMALL_MODEL_TOKENS = 8


class Check(Record):
    member: str
    model: str
    ok: bool
    message: str


async def check_seats(desk: Desk, options: Options, on_download: OnDownload) -> list[Check]:
    panel, settings = arrange(options, desk.config)
    seats = await take_seats(panel, settings, desk.models)
    checks = (_check(seat, desk.models, on_download) for seat in seats.values())
    return await asyncio.gather(*checks)


async def _check(seat: Seat, models: Models, on_download: OnDownload) -> Check:
    member = seat.member
    schema = None if seat.small else object_schema({"text": STRING})
    request = seat.request("This is a test.", 'Reply with the JSON {"text": "ok"}', schema, 0)
    # The seat's own cap is sent, as a provider may refuse it or the thinking that it allows.
    tokens = _SMALL_MODEL_TOKENS if seat.small else seat.max_tokens
    try:
        model = models.get(seat)
        await model.prepare(on_download)
        started = time.monotonic()
        reply = await model.complete(request.model_copy(update={"max_tokens": tokens}))
    except MootError as error:
        message = str(error).removeprefix(f"{member.name}: ")
        return Check(member=member.name, model=member.model, ok=False, message=message)
    # A reasoning model may spend all of a small cap on thought, and still be in good order.
    ok = reply.finish == "length" or (reply.finish == "stop" and bool(reply.text.strip()))
    message = f"{reply.model_version or 'It'} answered in {time.monotonic() - started:.1f} s."
    if not ok:
        message = "The reply was empty or broken. Try again, or seat another model."
    elif seat.price is None:
        message += " Its price is unknown."
    return Check(member=member.name, model=member.model, ok=ok, message=message)
