"""What a run would call and cost, worked out without calling anything."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from moot.core.base import Record
from moot.core.errors import InputError
from moot.core.events import RunStarted
from moot.core.panel import Member
from moot.engine.briefing import brief
from moot.engine.seats import Models, Seat, take_seats
from moot.engine.seats import notices as seat_notices

_CHARACTERS_PER_TOKEN = 4
_TOKENS_PER_WORD = 1.4
_TASK_TOKENS = 250
_FIELD_TOKENS = 80


@dataclass(frozen=True)
class Stage:
    name: str
    members: Sequence[Member]
    reads: float = 0
    """How many answers' worth of text each prompt holds."""
    certain: bool = True
    words: int | None = None
    """The length of an answer, where the protocol caps it."""


Planner = Callable[[RunStarted], Sequence[Stage]]
P = TypeVar("P")


def planned(planner: Planner) -> Callable[[P], P]:
    """Give a protocol the list of stages that `--dry-run` shows.

    The planner also runs before the run is stored, so it can refuse it with an InputError.
    """

    def attach(protocol: P) -> P:
        vars(protocol)["planner"] = planner
        return protocol

    return attach


def stages_of(protocol: object, start: RunStarted) -> Sequence[Stage]:
    """Empty for a protocol that declares none."""
    planner: Planner | None = getattr(protocol, "planner", None)
    return planner(start) if planner else ()


class PlannedStage(Record):
    name: str
    calls: int
    certain: bool


class PlannedSeat(Record):
    member: str
    model: str
    destination: str
    on_this_machine: bool
    calls: int
    likely_cost: float | None


class Plan(Record):
    """Figures are for a run that goes through every stage and needs no repair."""

    protocol: str
    calls: int
    fewest_calls: int
    likely_cost: float | None
    """In US dollars. None when a price is unknown."""
    stages: tuple[PlannedStage, ...]
    seats: tuple[PlannedSeat, ...]
    notices: tuple[str, ...]


async def make_plan(
    start: RunStarted, stages: Sequence[Stage], models: Models, notes: Sequence[str]
) -> Plan:
    if not stages:
        raise InputError(f"The protocol {start.settings.protocol} does not declare its calls.")
    seats = await take_seats(start.panel, start.settings, models)
    return _priced(start, stages, seats, [*notes, *seat_notices(seats, start.settings)])


def repeated(protocol: str, plans: Sequence[Plan], times: int, notices: Sequence[str] = ()) -> Plan:
    """The plan for carrying out each of these so many times."""
    seats: defaultdict[tuple[str, str], list[PlannedSeat]] = defaultdict(list)
    for seat in (seat for plan in plans for seat in plan.seats):
        seats[seat.member, seat.model].append(seat)
    notices = [*notices, *(notice for plan in plans for notice in plan.notices)]

    def total(costs: Iterable[float | None]) -> float | None:
        listed = list(costs)
        return None if None in listed else times * sum(cost or 0 for cost in listed)

    return Plan(
        protocol=protocol,
        calls=times * sum(plan.calls for plan in plans),
        fewest_calls=times * sum(plan.fewest_calls for plan in plans),
        likely_cost=total(plan.likely_cost for plan in plans),
        stages=tuple(
            stage.model_copy(update={"calls": times * stage.calls})
            for plan in plans
            for stage in plan.stages
        ),
        seats=tuple(
            alike[0].model_copy(
                update={
                    "calls": times * sum(seat.calls for seat in alike),
                    "likely_cost": total(seat.likely_cost for seat in alike),
                }
            )
            for alike in seats.values()
        ),
        notices=tuple(dict.fromkeys(notices)),
    )


def _priced(
    start: RunStarted, stages: Sequence[Stage], seats: Mapping[str, Seat], notices: Sequence[str]
) -> Plan:
    members = [seats[member.name] for member in start.panel.members]
    usual = sum(seat.max_words for seat in members) / len(members)
    documents = sum(len(page) for document in start.question.documents for page in document.pages)

    def answer(stage: Stage) -> float:
        return (stage.words or usual) * _TOKENS_PER_WORD

    def plan_seat(name: str, seat: Seat) -> PlannedSeat:
        own = [stage for stage in stages for member in stage.members if member.name == name]
        prefix = len(brief(start.question, seat, ())) + min(documents, seat.document_characters)
        read = sum(prefix / _CHARACTERS_PER_TOKEN + _TASK_TOKENS + s.reads * answer(s) for s in own)
        written = sum((s.words or seat.max_words) * _TOKENS_PER_WORD + _FIELD_TOKENS for s in own)
        cost = seat.price.of(round(read), round(written)) if seat.price else None
        return PlannedSeat(
            member=name,
            model=seat.member.model,
            destination=seat.traits.destination,
            on_this_machine=seat.traits.on_this_machine,
            calls=len(own),
            likely_cost=cost,
        )

    used = [seat for name in seats if (seat := plan_seat(name, seats[name])).calls]
    costs = [seat.likely_cost for seat in used if seat.likely_cost is not None]
    calls = sum(len(stage.members) for stage in stages)
    if (cap := start.settings.max_calls) and cap < calls:
        notices = [*notices, f"The cap of {cap} calls may cut the run short."]
    return Plan(
        protocol=start.settings.protocol,
        calls=calls,
        fewest_calls=sum(len(stage.members) for stage in stages if stage.certain),
        likely_cost=sum(costs) if len(costs) == len(used) else None,
        stages=tuple(
            PlannedStage(name=s.name, calls=len(s.members), certain=s.certain) for s in stages
        ),
        seats=tuple(used),
        notices=tuple(notices),
    )
