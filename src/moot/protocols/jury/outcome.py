"""From a jury's ballots to the run's verdict."""

from collections.abc import Sequence

from moot.core.cases import CAVEAT, Case, votes_needed
from moot.core.juries import FormAnswer, JuryFindings, Poll, fill_form
from moot.core.personas import break_down
from moot.core.summaries import summary, votes_in_words
from moot.core.verdict import DecisionOption, Escalation, Journey, StopReason, Verdict
from moot.protocols.counting import count
from moot.protocols.roundtable.chair import sum_up
from moot.protocols.roundtable.findings import discussion_of
from moot.protocols.roundtable.table import Table
from moot.protocols.roundtable.talk import Stop

_AGAIN = {"budget": "Resume with a larger budget", "incomplete": "Retry the jurors who failed"}


async def verdict_of_jury(table: Table, case: Case, polls: Sequence[Poll], stop: Stop) -> Verdict:
    chamber, jurors = table.chamber, len(table.chamber.panel.members)
    needed = votes_needed(case.rule, jurors)
    # Only the last ballot is a vote. A jury that was cut short before it has cast none.
    last = polls[-1] if polls[-1].moment == "after" else None
    form = fill_form(case, last.ballots if last else (), jurors, needed)
    deciding = next(answer for answer in form if answer.id == case.sides)
    spoken = await count(chamber)
    journeys = [_with_ballot(journey, last, case) for journey in spoken.members]
    reason, escalations = _ending(form, stop, needed, chamber.out_of_budget)
    verdict = Verdict(
        status="needs_human" if escalations else "decided",
        needs_human_review=bool(escalations),
        answer=None if deciding.answer is None else str(deciding.answer),
        stop_reason=reason,
        stop_detail=chamber.out_of_budget or (escalations[0].text if escalations else stop.detail),
        first_vote=polls[0].votes,
        final_vote=deciding.votes,
        escalations=tuple(escalations),
        members=tuple(journeys),
        minority_report=tuple(
            j.final
            for j in journeys
            if deciding.answer and j.final.position not in (None, deciding.answer)
        ),
        quotes=spoken.quotes,
    )
    personas = {member.name: member.persona for member in chamber.panel.members}
    groups = break_down(
        (persona, j.first.position, j.final.position)
        for j in journeys
        if (persona := personas[j.first.member])
    )
    told = {"summary": _in_words(deciding, jurors, case.rule), "groups": groups}
    discussion = discussion_of(table, stop, verdict).model_copy(update=told)
    if not chamber.start.part_of:
        discussion = await sum_up(table, discussion)
    findings = JuryFindings.model_validate(
        {
            "title": case.title,
            "rule": case.rule,
            "needed": needed,
            "foreperson": table.foreperson,
            "sides": case.sides,
            "outcome": deciding.outcome,
            "form": form,
            "polls": polls,
            "discussion": discussion,
        }
    )
    options = _options(form, reason, jurors, needed) if escalations else []
    return verdict.model_copy(
        update={
            "jury": findings,
            "summary": f"{summary(discussion.summary, escalations, options)}\n\n{CAVEAT}",
            "decision_options": tuple(options),
            "written_by": discussion.written_by,
        }
    )


def _with_ballot(journey: Journey, last: Poll | None, case: Case) -> Journey:
    """Its last position is its last ballot, whatever it said aloud."""
    vote = last.vote_of(journey.final.member, case.sides) if last else None
    unspoken = vote not in (None, journey.final.position)
    changes = {"position": vote} | ({"confidence": None} if unspoken else {})
    return journey.model_copy(
        update={
            "final": journey.final.model_copy(update=changes),
            "moved": journey.moved or unspoken,
            "stale": vote is None,
        }
    )


def _ending(
    form: Sequence[FormAnswer], stop: Stop, needed: int, out_of_budget: str | None
) -> tuple[StopReason, list[Escalation]]:
    if out_of_budget:
        return "budget", [Escalation(cause="budget", text=out_of_budget)]
    if not (escalations := left_open(form, needed)):
        return stop.reason, []
    return "hung" if escalations[0].cause == "hung" else "incomplete", escalations


def left_open(form: Sequence[FormAnswer], needed: int) -> list[Escalation]:
    return [
        Escalation(
            cause="hung" if answer.outcome == "hung" else "lost_seats",
            text=f"The jury is {answer.outcome} on “{answer.text}” "
            f"({votes_in_words(answer.votes) or 'no answers'}). A verdict needs {needed} votes.",
        )
        for answer in form
        if answer.outcome in ("hung", "incomplete")
    ]


def _options(
    form: Sequence[FormAnswer], reason: StopReason, jurors: int, needed: int
) -> list[DecisionOption]:
    """For the first question that the jury left open."""
    unsettled = next(answer for answer in form if answer.outcome in ("hung", "incomplete"))
    sides = [
        DecisionOption(
            title=answer if unsettled is form[0] else f"{unsettled.text} {answer}",
            pros=(f"{votes} of {jurors} jurors voted so.",),
            cons=(f"A verdict needs {needed}.",),
        )
        for answer, votes in list(unsettled.votes.items())[:2]
    ]
    again = DecisionOption(
        title=_AGAIN.get(reason, "Put the case to more juries"),
        pros=("The question may get a verdict.",),
        cons=("It takes more calls.",),
    )
    leave = DecisionOption(
        title="Leave it open", pros=("It costs nothing more.",), cons=("There is no verdict.",)
    )
    return [*sides, again] if sides else [again, leave]


def _in_words(deciding: FormAnswer, jurors: int, rule: str) -> str:
    votes = f"Of {jurors} jurors: {votes_in_words(deciding.votes) or 'no last ballot'}."
    did = f"answers {deciding.answer}" if deciding.answer else f"is {deciding.outcome}"
    return f"The jury {did}. {votes} The rule is {rule}."
