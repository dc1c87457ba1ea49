"""The parts of a write-up that code writes, so that they hold whatever a chair says."""

from collections.abc import Sequence

from moot.core.text import conclusion, key_sentences, shorten
from moot.core.verdict import DecisionOption, Escalation, Verdict, View
from moot.core.voting import format_number

HEADLINE = "HUMAN DECISION REQUIRED"
_LONGEST_POINT = 240


def votes_in_words(votes: dict[str, int]) -> str:
    return ", ".join(f"{position} {seats}" for position, seats in votes.items())


def outcome_sentence(verdict: Verdict, seats: int) -> str:
    if found := verdict.estimate:
        median, lower, upper = map(
            format_number, (found.median, found.lower_quartile, found.upper_quartile)
        )
        return f"The median of {found.count} estimates is {median} (quartiles {lower} to {upper})."
    if verdict.final_vote and verdict.answer is None:
        return f"No answer carried. Of {seats} seats: {votes_in_words(verdict.final_vote)}."
    if verdict.final_vote:
        answer = verdict.answer
        answer = answer if isinstance(answer, str) else format_number(answer or 0)
        among = f"the {seats - len(verdict.unasked)} asked" if verdict.unasked else f"{seats} seats"
        return f"The panel's answer is {answer}, with {verdict.final_vote[answer]} of {among}."
    if not verdict.ranking:
        return "Only one member answered." if verdict.answer else "No answer was chosen."
    top = verdict.ranking[0]
    accepted = f"acceptable to {len(top.accepted_by)} of {seats} seats"
    if top.tied:
        tied = sum(place.place == 1 for place in verdict.ranking)
        return f"{tied} answers tied for first place. The one given is {accepted}."
    return f"The top-ranked answer is {accepted}."


def confidence_sentence(verdict: Verdict) -> str:
    """Empty where there is no confidence, or the answer is a person's."""
    if verdict.confidence is None or verdict.decision:
        return ""
    if verdict.confidence_kind == "uncalibrated":
        return (
            f"Confidence {verdict.confidence:.0%}, uncalibrated: "
            "a share of the seats, and not a chance of being right."
        )
    told = f"Confidence {min(verdict.confidence, 0.99):.0%}, calibrated on labelled questions."
    if verdict.max_error and verdict.status == "decided":
        bound = f"{verdict.max_error * 100:g}%"
        told += f" With 95% confidence, under {bound} of the answers decided so are wrong."
    return told


def summary(text: str, escalations: Sequence[Escalation], options: Sequence[DecisionOption]) -> str:
    if not escalations:
        return text
    needs = "\n".join(f"- {escalation.text}" for escalation in escalations)
    listed = [
        "\n".join(
            [
                f"Option {number}: {option.title}",
                *(f"- Pro: {pro}" for pro in option.pros),
                *(f"- Con: {con}" for con in option.cons),
            ]
        )
        for number, option in enumerate(options, 1)
    ]
    return "\n\n".join([HEADLINE, needs, text.removeprefix(HEADLINE).strip(), *listed])


def fallback_options(verdict: Verdict, seats: int) -> list[DecisionOption]:
    """Two or three options, drawn from what the members said."""
    camps = _camps(verdict)
    causes = {escalation.cause for escalation in verdict.escalations}
    room = 3 if causes <= {"split", "confidence"} and len(camps) > 1 else 2
    options = [_back(camp, camps, verdict, seats) for camp in camps[:room]]
    if len(options) < room and len(options) > 1:
        return options
    if "objection" in causes:
        title = "Hold off until the objection is resolved"
        pros = tuple(shorten(o.text, _LONGEST_POINT) for o in verdict.open_objections)
    elif "budget" in causes:
        title, pros = "Resume with a larger budget", ("The stages that were left out get run.",)
    elif "lost_seats" in causes:
        title, pros = "Retry the lost seats", ("The whole panel gets heard.",)
    else:
        title, pros = "Ask again with more evidence", ("The panel may then reach an answer.",)
    wait = DecisionOption(title=title, pros=pros, cons=("The decision is delayed.",))
    return [*options, wait][:3]


def _camps(verdict: Verdict) -> list[list[View]]:
    """Members by the answer that they hold, the strongest first."""
    order = [place.member for place in verdict.ranking]
    views = [journey.final for journey in verdict.members]
    views.sort(key=lambda view: order.index(view.member) if view.member in order else 0)
    camps: dict[str, list[View]] = {}
    for view in views:
        camps.setdefault(view.position or view.member, []).append(view)
    return sorted(camps.values(), key=len, reverse=True)


def _back(
    camp: list[View], camps: list[list[View]], verdict: Verdict, seats: int
) -> DecisionOption:
    lead = camp[0]
    accepted = {place.member: len(place.accepted_by) for place in verdict.ranking}
    backers = len(camp) if lead.position else accepted.get(lead.member, 1)
    cons = [f"Objection: {objection.text}" for objection in verdict.open_objections]
    if backers < seats:
        cons.append(f"It has only {backers} of {seats} seats behind it.")
    cons += [f"Others hold: {_reason(rival[0])}" for rival in camps[:2] if rival is not camp][:1]
    pros = dict.fromkeys(_reason(view) for view in camp[:2])
    if not lead.position:
        pros = dict.fromkeys(key_sentences(lead.text, 2))
    return DecisionOption(
        title=lead.position or shorten(conclusion(lead.text), _LONGEST_POINT),
        pros=tuple(shorten(pro, _LONGEST_POINT) for pro in pros) or ("A member proposed it.",),
        cons=tuple(shorten(con, _LONGEST_POINT) for con in cons) or ("The run did not finish.",),
    )


def _reason(view: View) -> str:
    return next(iter(key_sentences(view.text, 1)), view.text)
