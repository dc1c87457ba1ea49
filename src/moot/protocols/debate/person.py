"""A person's part between rounds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from moot.core.events import PersonSpoke, SubPointPolled
from moot.core.question import AGAINST, FOR, Question
from moot.core.tally import count_choice
from moot.core.verdict import View
from moot.engine.asking import Ask
from moot.engine.forms import Form
from moot.protocols import fields
from moot.protocols.floor import Floor
from moot.protocols.ledger import view_of
from moot.protocols.prompting import PROMPTS


@dataclass(frozen=True)
class Wishes:
    messages: Sequence[PersonSpoke] = ()
    """For the next round only."""
    settled: Sequence[SubPointPolled] = ()
    end: bool = False


async def consult(floor: Floor, round: int, before: Wishes, *, going_on: bool) -> Wishes:
    """Pause, if the mode says so. A sub-point that finds no agreement pauses the run again."""
    chamber = floor.chamber
    if chamber.settings.mode == "autonomous":
        return before
    messages: list[PersonSpoke] = []
    settled = list(before.settled)
    following = f"round {round + 1}" if going_on else "the closing ballot"
    text: str | None = f"Round {round} is over. Next is {following}."
    while text:
        said, text = chamber.pause(text), None
        messages += [message for message in said if message.kind not in ("require", "end")]
        if any(message.kind == "end" for message in said):
            return Wishes(messages, settled, end=True)
        for point in (message.text for message in said if message.kind == "require"):
            poll = await _poll(floor, point)
            if poll.answer:
                settled.append(poll)
            else:
                text = f"The members do not agree on “{point}”. Next is {following}."
    return Wishes(messages, settled)


async def _poll(floor: Floor, point: str) -> SubPointPolled:
    chamber = floor.chamber
    number = 1 + sum(isinstance(event, SubPointPolled) for event in chamber.events)
    parts = fields.answer(Question(text=point, kind="motion"), "Your reasons, briefly.")
    form = Form(parts, partial(fields.speech, chamber.settings))
    asks = [
        Ask(member, PROMPTS["sub_point"], form, {"point": point, "view": view_of(floor, member)})
        for member in chamber.present
    ]
    replies = await chamber.ask("sub_point", asks, number)
    firm = {name: s.position for name, s in replies.items() if s.position in (FOR, AGAINST)}
    counted = count_choice(firm, chamber.panel.weights, chamber.settings.majority)
    poll = SubPointPolled(
        point=point,
        views=tuple(View(member=n, position=s.position, text=s.text) for n, s in replies.items()),
        answer=None if counted.answer is None else str(counted.answer),
    )
    chamber.emit(poll)
    return poll
