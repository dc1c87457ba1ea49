"""The rules that turn members' last positions into an answer and a status. No model has a say."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from moot.core.question import CONDITIONAL, NEUTRAL, Question
from moot.core.settings import Settings
from moot.core.verdict import Escalation, Journey, Objection, StopReason, Verdict
from moot.core.voting import (
    Ballot,
    Estimate,
    Place,
    count_votes,
    estimate,
    format_number,
    holds,
    rank_answers,
)


@dataclass(frozen=True)
class Count:
    answer: str | int | float | None = None
    split: str | None = None
    minority: Collection[str] = ()
    estimate: Estimate | None = None


def tally(
    question: Question,
    weights: Mapping[str, float],
    settings: Settings,
    journeys: Sequence[Journey],
    *,
    ballots: Sequence[Ballot] = (),
    objections: Sequence[Objection] = (),
    lost: Collection[str] = (),
    same_terms: Collection[str] = (),
    out_of_budget: str | None = None,
) -> Verdict:
    """The verdict, short of its write-up.

    `lost` names members whose deciding vote failed, besides those who never answered.
    `same_terms` is the largest group of CONDITIONAL voters who share their terms.
    """
    if not journeys:
        return Verdict(
            status="failed",
            stop_reason="budget" if out_of_budget else "lost_seats",
            stop_detail=out_of_budget or "No member answered.",
        )
    final = {journey.final.member: journey.final for journey in journeys}
    positions = {m: v.position for m, v in final.items() if v.position and m not in lost}
    ranking = rank_answers(list(final), ballots, weights) if ballots or len(final) == 1 else ()
    if question.kind == "open":
        count = _count_open(
            {m: v.text for m, v in final.items()}, ranking, ballots, weights, settings
        )
    elif question.kind == "number":
        count = _count_number(positions, settings)
    else:
        barred = _cannot_win(positions, same_terms) if question.kind == "motion" else ()
        count = count_choice(positions, weights, settings.majority, barred)

    gone = [name for name in weights if name not in final or name in lost]
    escalations = []
    stop_reason: StopReason = "completed"
    if len(gone) >= settings.lost_share * len(weights) - 1e-9:
        stop_reason = "lost_seats"
        text = f"{len(gone)} of {len(weights)} seats were lost."
        escalations.append(Escalation(cause="lost_seats", text=text))
    if out_of_budget:
        stop_reason = "budget"
        escalations.append(Escalation(cause="budget", text=out_of_budget))
    if count.split:
        escalations.append(Escalation(cause="split", text=count.split))
    escalations += [
        Escalation(cause="objection", text=f"A blocking objection stands: {objection.text}")
        for objection in objections
    ]
    return Verdict(
        status="needs_human" if escalations else "decided",
        needs_human_review=bool(escalations),
        answer=count.answer,
        stop_reason=stop_reason,
        first_vote=count_votes(journey.first.position for journey in journeys),
        final_vote=count_votes(positions.values()),
        open_objections=tuple(objections),
        escalations=tuple(escalations),
        ranking=ranking if ballots else (),
        estimate=count.estimate,
        minority_report=tuple(view for name, view in final.items() if name in count.minority),
        members=tuple(journeys),
    )


def count_choice(
    positions: Mapping[str, str],
    weights: Mapping[str, float],
    majority: float,
    barred: Collection[str] = (),
) -> Count:
    """The position that holds a majority. Members in `barred` add nothing to theirs."""
    for position in count_votes(positions.values()):
        backers = [m for m, held in positions.items() if held == position and m not in barred]
        if holds(majority, backers, weights):
            return Count(position, minority=[m for m in positions if m not in backers])
    split = f"The panel is split: no answer holds {_share(majority)} of the seats."
    for position, why in ((NEUTRAL, "never wins"), (CONDITIONAL, "wins only on shared terms")):
        if holds(majority, [m for m, held in positions.items() if held == position], weights):
            split += f" {position} {why}."
    return Count(split=split)


def _cannot_win(positions: Mapping[str, str], same_terms: Collection[str]) -> list[str]:
    return [
        member
        for member, position in positions.items()
        if position == NEUTRAL or (position == CONDITIONAL and member not in same_terms)
    ]


def _count_number(positions: Mapping[str, str], settings: Settings) -> Count:
    if not positions:
        return Count(split="No estimate was left to count.")
    found = estimate([float(position) for position in positions.values()])
    if found.count >= settings.quartiles_from:
        measure, spread = "interquartile range", found.upper_quartile - found.lower_quartile
    else:
        measure, spread = "range", found.highest - found.lowest
    allowed = settings.tolerance
    if allowed is None:
        allowed = settings.number_spread * abs(found.median)
    split = (
        f"The panel is split: the {measure} of the estimates is {spread:,.10g}, "
        f"and {allowed:,.10g} is the most allowed."
    )
    return Count(
        answer=int(found.median) if found.median.is_integer() else found.median,
        split=split if spread > allowed * (1 + 1e-9) else None,
        minority=[m for m, held in positions.items() if held != format_number(found.median)],
        estimate=found,
    )


def _count_open(
    texts: Mapping[str, str],
    ranking: Sequence[Place],
    ballots: Sequence[Ballot],
    weights: Mapping[str, float],
    settings: Settings,
) -> Count:
    if not ranking:
        return Count(split="The answers were not ranked, so none is known to be acceptable.")
    accepted = any(holds(settings.majority, place.accepted_by, weights) for place in ranking)
    split = (
        f"The panel is split: no answer is acceptable to {_share(settings.majority)} of the seats."
    )
    top = ranking[0].member
    return Count(
        answer=texts[top],
        split=None if accepted else split,
        minority=[ballot.member for ballot in ballots if top in ballot.unacceptable],
    )


def _share(majority: float) -> str:
    return "two thirds" if majority == 2 / 3 else f"{majority:.0%}"
