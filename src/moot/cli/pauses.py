"""A paused debate's conversation with a person at the keyboard."""

import asyncio
import sys

import typer

from moot.api.desk import Desk
from moot.core.errors import InputError
from moot.core.events import Demand
from moot.core.verdict import Verdict
from moot.reports.blocks import printable

_COMMANDS: dict[str, Demand] = {
    "/steelman": "steelman",
    "/compare": "compare",
    "/require": "require",
    "/end": "end",
}
_HELP = {
    "approval": "Enter goes on, /end goes to the closing ballot, /later leaves it paused.",
    "messages": "Type to speak (@Name for one member), or /steelman, /compare, /require POINT, "
    "/end or /later. An empty line goes on.",
}


def take_part(verdict: Verdict) -> bool:
    """Store what the person says. Returns whether to go on now."""
    if not verdict.awaits:
        return False
    print(f"\n{printable(verdict.summary)}\n{_HELP[verdict.awaits]}", file=sys.stderr)
    while True:
        try:
            line = typer.prompt("You", default="", show_default=False, err=True).strip()
        except typer.Abort:
            return False
        if line in ("", "/later"):
            return not line
        command, _, rest = line.partition(" ")
        kind = _COMMANDS.get(command, "say")
        try:
            if kind == "say" and line.startswith("/"):
                raise InputError(_HELP[verdict.awaits])
            asyncio.run(_say(verdict.run_id, line if kind == "say" else rest, kind))
        except InputError as error:
            print(printable(str(error)), file=sys.stderr)
        if kind == "end":
            return True


async def _say(run_id: str, text: str, kind: Demand) -> None:
    async with Desk() as desk:
        await desk.say(run_id, [(kind, text)])
