"""Checks what a person wants to say in a paused debate."""

import re
from collections.abc import Sequence

from moot.core.errors import InputError, unknown
from moot.core.events import Demand, Event, PersonSpoke
from moot.core.history import start_of, verdict_of

MAX_MESSAGE_CHARACTERS = 10_000


def message_for(events: Sequence[Event], kind: Demand, text: str) -> PersonSpoke:
    verdict, text = verdict_of(events), text.strip()
    if not verdict.awaits:
        raise InputError(
            f"Run {verdict.run_id} is not waiting for a person: it is {verdict.status}."
        )
    if verdict.awaits == "approval" and kind != "end":
        raise InputError(
            "A supervised debate can only be resumed or ended. "
            "To speak in one, start it with --mode participatory."
        )
    if kind in ("say", "require") and not text:
        raise InputError("There is nothing to say. Give your words, or just resume the run.")
    if len(text) > MAX_MESSAGE_CHARACTERS:
        raise InputError(f"A message may have {MAX_MESSAGE_CHARACTERS:,} characters at most.")
    names = [member.name for member in start_of(events).panel.members]
    return PersonSpoke(kind=kind, text=text, mentions=_mentions(text, names))


def _mentions(text: str, names: Sequence[str]) -> tuple[str, ...]:
    by_spelling = {name.casefold(): name for name in names}
    known = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    found = []
    for tag in re.findall(rf"(?<![\w.])@((?:{known})(?!\w)|\w+)", text, re.I):
        if tag.casefold() not in by_spelling:
            raise unknown("member", tag, names)
        found.append(by_spelling[tag.casefold()])
    return tuple(dict.fromkeys(found))
