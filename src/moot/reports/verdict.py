"""A verdict for a person: the answer first, then how the panel got there."""

from collections import defaultdict
from typing import NamedTuple

from moot.core.cases import CAVEAT
from moot.core.personas import IN_CHARACTER
from moot.core.summaries import HEADLINE, confidence_sentence, outcome_sentence
from moot.core.text import shorten
from moot.core.verdict import Journey, Verdict
from moot.reports.blocks import Block, Heading, Paragraph, Quotation, Table, section
from moot.reports.debate import debate_blocks, quote_blocks
from moot.reports.jury import jury_blocks, study_blocks
from moot.reports.room import roundtable_blocks
from moot.reports.wording import cost, counted, stage_title

_LONGEST_VIEW = 500


def verdict_blocks(verdict: Verdict) -> list[Block]:
    minority = [
        f"{view.member}{f' ({view.position})' if view.position else ''}: "
        f"{shorten(view.text, _LONGEST_VIEW)}"
        for view in verdict.minority_report
    ]
    in_character = verdict.protocol in IN_CHARACTER
    return [
        Heading("Verdict", 1),
        Paragraph(shorten(verdict.question, _LONGEST_VIEW), "quiet"),
        *([Paragraph(CAVEAT, "warning")] if CAVEAT in verdict.notices else ()),
        *_outcome(verdict),
        *(() if in_character else (*_votes(verdict), *_members(verdict))),
        *(roundtable_blocks(verdict.roundtable) if verdict.roundtable else ()),
        *(jury_blocks(verdict.jury) if verdict.jury else ()),
        *(study_blocks(verdict.study) if verdict.study else ()),
        *(debate_blocks(verdict.debate) if verdict.debate else ()),
        *quote_blocks(verdict.quotes),
        *section("Minority report", minority),
        *section("Open objections", [f"{o.member}: {o.text}" for o in verdict.open_objections]),
        *section("Failures", failure_lines(verdict)),
        Heading("Cost"),
        *cost_blocks(verdict),
        *section("Notes", [notice for notice in verdict.notices if notice != CAVEAT]),
        *section("Next", next_steps(verdict)),
    ]


def _outcome(verdict: Verdict) -> list[Block]:
    blocks: list[Block] = []
    if verdict.decision:
        who = verdict.decision.by or "a person"
        blocks += [
            Paragraph(f"Decided by {who}: {verdict.decision.choice}", "good"),
            Quotation(verdict.decision.reason),
            Paragraph("The panel had reported:"),
        ]
    elif verdict.protocol == "interview" and verdict.answer:
        return [Heading(f"{verdict.written_by} answers"), Quotation(verdict.summary)]
    elif verdict.status == "decided" and verdict.protocol in (*IN_CHARACTER, "evaluation"):
        pass  # The summary opens with the count, if there is one.
    elif verdict.status == "decided":
        blocks.append(Paragraph(f"DECIDED. {outcome_sentence(verdict, verdict.seats)}", "good"))
    elif verdict.status == "needs_human":
        blocks.append(Paragraph(HEADLINE, "warning"))
    else:
        return [Paragraph(f"{verdict.status.upper()}. {verdict.summary}".strip(), "warning")]
    if confidence := confidence_sentence(verdict):
        blocks.append(Paragraph(confidence))
    text = verdict.summary.removeprefix(HEADLINE).removesuffix(CAVEAT).strip()
    if verdict.written_by == "code" and not verdict.escalations and not verdict.decision:
        text = text.removeprefix(outcome_sentence(verdict, verdict.seats)).strip()
    if text:
        blocks += [Quotation(text), Paragraph(f"Written up by {verdict.written_by}.", "quiet")]
    if verdict.kind == "open" and verdict.ranking and verdict.written_by != "code":
        top = verdict.ranking[0].member
        best = next(journey.final for journey in verdict.members if journey.final.member == top)
        blocks += [Heading(f"Top-ranked answer, by {top}"), Quotation(best.text)]
    return blocks


class VoteRow(NamedTuple):
    answer: str | None
    """None stands for the seats that were asked and cast no vote."""
    first: int
    final: int


def vote_rows(verdict: Verdict) -> list[VoteRow]:
    first, final = verdict.first_vote, verdict.final_vote
    rows = [VoteRow(each, first.get(each, 0), final.get(each, 0)) for each in final | first]
    asked = verdict.seats - len(verdict.unasked)
    missing = [max(0, asked - sum(vote.values())) for vote in (first, final)]
    return [*rows, VoteRow(None, *missing)] if rows and any(missing) else rows


def _votes(verdict: Verdict) -> list[Block]:
    rows = [
        [row.answer or "(no vote)", str(row.first), str(row.final)] for row in vote_rows(verdict)
    ]
    if not rows:
        return []
    if unasked := len(verdict.unasked):
        rows.append(["(not asked)", str(unasked), str(unasked)])
    return [Heading("Votes"), Table(["Answer", "First, blind", "Final"], rows)]


def _members(verdict: Verdict) -> list[Block]:
    places = {place.member: place for place in verdict.ranking}
    order = list(places)
    journeys = sorted(verdict.members, key=lambda j: order.index(j.final.member) if order else 0)

    def row(journey: Journey) -> dict[str, str]:
        place = places.get(journey.final.member)
        return {
            "Place": f"{place.place}{' (tie)' if place.tied else ''}" if place else "",
            "Member": journey.final.member,
            "First": journey.first.position or "",
            "Final": journey.final.position or "",
            "Mean rank": f"{place.mean_rank:.2f}" if place and place.mean_rank else "",
            "Accepted by": f"{len(place.accepted_by)} of {verdict.seats}" if place else "",
            "Note": _note(journey),
        }

    rows = [row(journey) for journey in journeys]
    if not rows:
        return []
    columns = [column for column in rows[0] if any(row[column] for row in rows)]
    table = Table(columns, [[row[column] for column in columns] for row in rows])
    return [Heading("Ranking" if places else "Members"), table]


def _note(journey: Journey) -> str:
    notes = []
    if journey.persuaded_by:
        notes.append(f"moved by “{shorten(journey.persuaded_by, 100)}”")
    if journey.followed_crowd:
        notes.append("followed the crowd")
    if journey.stale:
        notes.append("stale")
    return "; ".join(notes)


def failure_lines(verdict: Verdict) -> list[str]:
    """One line for each distinct failure, however many members it struck."""
    struck = defaultdict(list)
    for failure in verdict.failures:
        stage = stage_title(failure.stage, failure.round).lower()
        struck[failure.model, stage, failure.error].append(failure.member)
    return [
        f"{', '.join(members)} ({model}), {stage}: {error}"
        for (model, stage, error), members in struck.items()
    ]


def cost_blocks(verdict: Verdict) -> list[Block]:
    usage = verdict.usage
    rows = [
        [
            seat.member,
            seat.model,
            str(seat.usage.calls),
            f"{seat.usage.input_tokens:,}",
            f"{seat.usage.output_tokens:,}",
            cost(seat.usage),
        ]
        for seat in verdict.usage_by_member
    ]
    stopped = f" Stop reason: {verdict.stop_reason}." if verdict.stop_reason else ""
    parent = f" It continues run {verdict.parent}." if verdict.parent else ""
    footer = (
        f"Run {verdict.run_id} ({verdict.protocol}): {counted(usage.calls, 'call')}, "
        f"cost {cost(usage)}.{stopped} {verdict.stop_detail if verdict.members else ''}{parent}"
    )
    table = Table(["Member", "Model", "Calls", "Tokens in", "Tokens out", "Cost"], rows)
    return [*([table] if rows else []), Paragraph(footer.strip(), "quiet")]


def next_steps(verdict: Verdict) -> list[str]:
    run, steps = verdict.run_id, []
    if verdict.decision:
        return []
    if verdict.status == "needs_human":
        steps.append(f"Record your choice: moot decide {run}")
    if verdict.roundtable or verdict.jury:
        steps.append(f"Read the turns that are cited: moot show {run} --full")
    if verdict.roundtable or verdict.jury or verdict.study:
        which = " --jury N" if verdict.study else ""
        steps.append(f'Question someone: moot question {run} NAME "your question"{which}')
    if verdict.stop_reason == "budget":
        steps.append(f"Give it more room: moot resume {run} --budget USD (or --max-calls N)")
    if verdict.awaits:
        steps.append(f"Go on: moot resume {run}")
        steps += [f'Speak first: moot say {run} "your words"'] * (verdict.awaits == "messages")
        steps.append(f"Go to the closing ballot: moot say {run} --end")
    elif not verdict.finished:
        steps.append(f"Carry on, if no process is running it: moot resume {run}")
    elif verdict.failures:
        steps.append(f"Once the cause is fixed: moot resume {run} --retry-failed")
    return steps
