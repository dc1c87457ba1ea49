"""The rules that turn members' last positions into an answer and a status. No model has a say."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from moot.core.adaptive import Answers, Rule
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
    backers: Collection[str] = ()
    confidence: float | None = None
    """Only where a calibration gave it."""
    doubt: str | None = None
    """Why that confidence is not enough."""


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
    unasked: Collection[str] = (),
    rule: Rule | None = None,
) -> Verdict:
    """The verdict, short of its write-up.

    `lost` names members whose deciding vote failed, besides those who never answered.
    `same_terms` is the largest group of CONDITIONAL voters who share their terms.
    `unasked` members are not lost. A calibrated `rule` replaces the majority.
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
    blind = {journey.first.member: journey.first.position for journey in journeys}
    asked = {
        name: blind.get(name) for name in (rule.weights if rule else ()) if name not in unasked
    }
    if rule and (ruled := _count_by_rule(rule, asked, positions, question, settings)):
        count = ruled
    elif question.kind == "open":
        count = _count_open(
            {m: v.text for m, v in final.items()}, ranking, ballots, weights, settings
        )
    elif question.kind == "number":
        count = _count_number(positions, settings)
    else:
        barred = _cannot_win(positions, same_terms) if question.kind == "motion" else ()
        count = count_choice(positions, weights, settings.majority, barred)

    gone = [name for name in weights if name in lost or name not in (*final, *unasked)]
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
    if count.doubt:
        escalations.append(Escalation(cause="confidence", text=count.doubt))
    escalations += [
        Escalation(cause="objection", text=f"A blocking objection stands: {objection.text}")
        for objection in objections
    ]
    confidence = count.confidence
    if confidence is None and count.answer is not None:
        confidence = round(sum(weights[m] for m in count.backers) / sum(weights.values()), 4)
    return Verdict(
        status="needs_human" if escalations else "decided",
        needs_human_review=bool(escalations),
        answer=count.answer,
        confidence=confidence,
        confidence_kind="uncalibrated" if count.confidence is None else "calibrated",
        max_error=settings.max_error if rule else None,
        unasked=tuple(unasked),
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
            return Count(
                position, minority=[m for m in positions if m not in backers], backers=backers
            )
    split = f"The panel is split: no answer holds {_share(majority)} of the seats."
    for position, why in ((NEUTRAL, "never wins"), (CONDITIONAL, "wins only on shared terms")):
        if holds(majority, [m for m, held in positions.items() if held == position], weights):
            split += f" {position} {why}."
    return Count(split=split)


def _count_by_rule(
    rule: Rule, blind: Answers, final: Mapping[str, str], question: Question, settings: Settings
) -> Count | None:
    """A calibration speaks only of blind answers, so talk can withhold a decision but not make one.

    With no bound to keep, None hands a vote that talk has changed back to the majority.
    """
    first = rule.outcome(blind)
    moved = any(blind.get(member) != position for member, position in final.items())
    overturned = moved and rule.standing(final, len(rule.weights)).answer != first.answer
    sure = first.decides(rule.threshold)
    if settings.max_error is None and moved and (overturned or not sure):
        return None
    if overturned:
        return Count(
            doubt=f"The blind vote favoured {first.answer}, and the discussion overturned it. "
            "The bound on the error covers only blind answers."
        )
    bound = settings.max_error
    purpose = "is needed" if bound is None else f"is needed to hold the error under {bound:g}"
    doubt = f"The confidence is {first.confidence:.1%}, and {rule.threshold:.1%} {purpose}."
    is_number = question.kind == "number" and first.answer is not None
    return Count(
        answer=_plain(float(first.answer or 0)) if is_number else first.answer,
        minority=[member for member, held in final.items() if held != first.answer],
        confidence=first.confidence,
        doubt=None if sure else doubt,
    )


def _plain(number: float) -> int | float:
    return int(number) if number.is_integer() else number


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
        answer=_plain(found.median),
        split=split if spread > allowed * (1 + 1e-9) else None,
        minority=[m for m, held in positions.items() if held != format_number(found.median)],
        estimate=found,
        backers=[m for m, held in positions.items() if abs(float(held) - found.median) <= allowed],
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
        backers=ranking[0].accepted_by,
    )


def _share(majority: float) -> str:
    return "two thirds" if majority == 2 / 3 else f"{majority:.0%}"
