"""The course of a debate."""

from dataclasses import dataclass

from moot.core.events import RunStarted
from moot.core.panel import JUDGE, Member
from moot.core.settings import Settings
from moot.core.signals import MetaDebate, Signal
from moot.core.verdict import StopReason, Verdict
from moot.engine.chamber import Chamber
from moot.engine.plan import Stage, planned
from moot.judges import OFFLINE_JUDGES
from moot.protocols.counting import count
from moot.protocols.debate import sides
from moot.protocols.debate.closing import closing_ballot
from moot.protocols.debate.consensus import settle_consensus
from moot.protocols.debate.findings import findings
from moot.protocols.debate.person import Wishes, consult
from moot.protocols.debate.steering import Steering
from moot.protocols.debate.turns import argue
from moot.protocols.floor import Floor
from moot.protocols.opening import answer_alone
from moot.protocols.ranking import rank
from moot.protocols.write_up import write_up


@dataclass(frozen=True)
class Ending:
    reason: StopReason
    detail: str
    wishes: Wishes
    """What a person said after the last round."""


def most_rounds(settings: Settings) -> int:
    return settings.rounds or settings.debate_rounds


def stages(start: RunStarted) -> list[Stage]:
    members, seats = start.panel.members, len(start.panel.members)
    assigned = sides.assign(start.question, members, start.settings)
    expected = [Stage("answer", members)] if assigned else []
    judges = [Member(name=JUDGE, model=start.panel.judge)] * seats
    for round in range(most_rounds(start.settings)):
        expected.append(Stage("debate", members, reads=min(round, 2) * seats, certain=not round))
        if start.panel.judge not in OFFLINE_JUDGES:
            expected.append(Stage("judge", judges, reads=seats, certain=False))
    expected.append(Stage("closing", members, reads=2 * seats))
    if start.question.kind == "open" and seats > 1:
        expected.append(Stage("rank", members, reads=seats - 1))
    return [*expected, Stage("write_up", [start.panel.chair], reads=seats)]


@planned(stages)
async def debate(chamber: Chamber) -> Verdict:
    """Moderated rounds of argument, with evidence checked, and then a private ballot."""
    assigned = sides.assign(chamber.question, chamber.panel.members, chamber.settings)
    floor = Floor(chamber, [member.name for member in chamber.panel.members], assigned)
    ending = None
    with chamber.within_budget():
        if assigned:
            # An assigned side is no belief, so the blind first vote is taken apart.
            await answer_alone(chamber)
        ending = await _argue_rounds(floor, assigned)
        floor.close()
        await closing_ballot(
            floor, ending.wishes, demand_recommendation=ending.reason == "meta_debate"
        )
        if chamber.question.kind == "open":
            await rank(chamber)
    floor.close()
    verdict = await count(
        chamber,
        beliefs=sides.beliefs(floor),
        lost=[failure.member for failure in chamber.failures if failure.stage == "closing"],
    )
    if ending and verdict.stop_reason == "completed":
        update = {"stop_reason": ending.reason, "stop_detail": ending.detail}
        verdict = verdict.model_copy(update=update)
    return await write_up(chamber, verdict.model_copy(update={"debate": findings(floor)}))


async def _argue_rounds(floor: Floor, assigned: dict[str, str]) -> Ending:
    chamber, last = floor.chamber, most_rounds(floor.chamber.settings)
    steering, wishes = Steering(floor), Wishes()
    round, ending = 0, None
    while not ending:
        round += 1
        members = chamber.present if assigned or round > 1 else chamber.panel.members
        demands = steering.demands(members, round)
        held = sides.positions(assigned, floor)
        statements = await argue(floor, round, demands, held, wishes)
        if ending := too_few(len(statements), round):
            await floor.hear(statements, last=True)
            break
        put = {name: demand.claims for name, demand in demands.items()}
        ruling = await floor.hear(statements, put, last=round == last)
        stop = await settle_consensus(floor, ruling, round)
        stop = steering.weigh(ruling, stop, last=round == last)
        wishes = await consult(floor, round, wishes, going_on=not stop and round < last)
        ending = ending_after(round, last, stop, wishes)
    return ending


def too_few(speakers: int, round: int) -> Ending | None:
    detail = f"Fewer than two members spoke in round {round}."
    return Ending("completed", detail, Wishes()) if speakers < 2 else None


def ending_after(round: int, last: int, stop: Signal | None, wishes: Wishes) -> Ending | None:
    """What a person has just said gets a round of its own, if one is left."""
    if wishes.end:
        return Ending("person", f"A person ended the debate after round {round}.", wishes)
    if stop and not (wishes.messages and round < last):
        again = isinstance(stop, MetaDebate) and stop.alarm == 2
        detail = f"Round {round}: {stop.in_words}.{' The refocus did not help.' if again else ''}"
        return Ending(stop.stop_reason, detail, wishes)
    return Ending("limit", f"It ran all of its {last} rounds.", wishes) if round == last else None
