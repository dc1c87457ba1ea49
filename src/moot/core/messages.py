"""Checks what a person says: a message in a paused debate, or a decision."""

import re
from collections.abc import Sequence

from moot.core.errors import InputError, unknown
from moot.core.events import Demand, Event, PersonSpoke
from moot.core.history import start_of, verdict_of
from moot.core.verdict import Decision, Verdict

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


def decision_on(verdict: Verdict, choice: str, reason: str, by: str | None) -> Decision:
    """`choice` is an option's number, as "2" or "option 2", or the choice in the person's words."""
    choice, reason = choice.strip(), reason.strip()
    if not choice or not reason:
        raise InputError("A decision needs both a choice and a reason.")
    titles = {str(n): option.title for n, option in enumerate(verdict.decision_options, 1)}
    number = choice.casefold().removeprefix("option ")
    is_an_answer = choice in titles.values() or verdict.kind == "number"
    if number == choice and is_an_answer and titles.get(number, choice) != choice:
        raise InputError(
            f'{choice} could be an answer or an option. For the latter, say "option {choice}".'
        )
    if titles and number.isdecimal() and number not in titles and not is_an_answer:
        raise InputError(f"There is no option {number}. They run from 1 to {len(titles)}.")
    if not titles and number.isdecimal() and not is_an_answer and choice not in verdict.final_vote:
        raise InputError("This run offers no numbered options. Give your choice in words.")
    chosen = choice if choice in titles.values() else titles.get(number, choice)
    return Decision(choice=chosen, reason=reason, by=by)
