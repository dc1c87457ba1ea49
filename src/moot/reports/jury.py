"""A jury's verdict form and ballots, and a study's rates."""

from collections.abc import Callable

from moot.core.cases import Answer, answer_in_words
from moot.core.intervals import Interval
from moot.core.juries import FormAnswer, JuryFindings, Poll
from moot.core.studies import Difference, QuestionResults, StudyFindings, Trial, Version
from moot.core.summaries import votes_in_words
from moot.reports.blocks import Block, Heading, Paragraph, Table
from moot.reports.room import discussion_blocks, group_blocks

_MOMENTS = {"before": "Before", "during": "During", "after": "Final"}


def jury_blocks(found: JuryFindings) -> list[Block]:
    polls = [
        [_MOMENTS[poll.moment], str(poll.after_statements), votes_in_words(poll.votes) or "none"]
        for poll in found.polls
    ]
    return [
        Heading(f"Verdict form: {found.title}"),
        Paragraph(f"Rule: {found.rule}. Foreperson: {found.foreperson}.", "quiet"),
        form_table(found),
        Heading("Secret ballots"),
        Table(["Ballot", "After statements", "Votes"], polls),
        _ballots(found),
        *discussion_blocks(found.discussion),
    ]


def form_table(found: JuryFindings) -> Table:
    rows = [[each.text, _answer(each), _basis(each)] for each in found.form]
    return Table(["Question", "Answer", "From"], rows)


def poll_sentence(poll: Poll) -> str:
    return f"Secret ballot: {votes_in_words(poll.votes) or 'no votes'}."


def study_blocks(found: StudyFindings) -> list[Block]:
    blocks: list[Block] = []
    if found.differences:
        rows = [_difference(each) for each in found.differences]
        blocks += [
            Heading(f"What changes {found.versions[1].name}"),
            Table(["Measure", "Change", "95% interval"], rows),
            Paragraph(
                f"The same jurors heard both versions, in {found.differences[0].pairs} complete "
                "pairs. Where an interval holds zero, the change may be chance.",
                "quiet",
            ),
        ]
    for version in found.versions:
        blocks += _version(version, found)
    return blocks


def _answer(answer: FormAnswer) -> str:
    return (
        answer.outcome.replace("_", " ")
        if answer.answer is None
        else answer_in_words(answer.answer)
    )


def _basis(answer: FormAnswer) -> str:
    if answer.amounts:
        return f"median of {len(answer.amounts)}, {_span(answer.amounts[0], answer.amounts[-1])}"
    if isinstance(answer.answer, dict):
        return "means of the concurring jurors"
    return votes_in_words(answer.votes)


def _ballots(found: JuryFindings) -> Table:
    rows = [
        [
            persona.member,
            *(poll.vote_of(persona.member, found.sides) or "no vote" for poll in found.polls),
        ]
        for persona in found.discussion.personas
    ]
    return Table(["Juror", *(_MOMENTS[poll.moment] for poll in found.polls)], rows)


def _version(version: Version, found: StudyFindings) -> list[Block]:
    apart = (
        f" {version.incomplete} more were incomplete, and are left out."
        if version.incomplete
        else ""
    )
    blocks: list[Block] = [
        Heading(f"{found.title}, {version.name}", 1),
        Paragraph(f"Complete juries: {version.complete}. Rule: {found.rule}.{apart}"),
    ]
    for results in version.questions:
        blocks += [Heading(results.text), _results(results)]
    trials = Table(
        ["Jury", "Run", "Outcome", "First ballot", "Final"], list(map(_trial, version.trials))
    )
    return [
        *blocks,
        *group_blocks(version.groups, "Jurors by persona field"),
        Heading("Juries"),
        trials,
    ]


def _results(results: QuestionResults) -> Block:
    if results.rates:
        rows = [
            [rate.answer or "hung", str(rate.juries), *_interval(rate.share, "{:.0%}".format)]
            for rate in results.rates
        ]
        return Table(["Outcome", "Juries", "Rate", "95% interval"], rows)
    if (spread := results.spread) and results.mean_award:
        row = [
            str(spread.count),
            answer_in_words(spread.median),
            _span(spread.lower_quartile, spread.upper_quartile),
            _span(spread.lowest, spread.highest),
            *_interval(results.mean_award, "{:,.0f}".format),
        ]
        return Table(["Awards", "Median", "Quartiles", "Range", "Mean", "95% interval"], [row])
    if results.shares:
        return Paragraph(f"Mean of the juries that reached it: {answer_in_words(results.shares)}.")
    return Paragraph("No jury reached this question.")


def _trial(trial: Trial) -> list[str]:
    votes = map(votes_in_words, (trial.first_vote, trial.final_vote))
    return [str(trial.jury), trial.run_id, trial.answer or trial.outcome, *votes]


def _difference(each: Difference) -> list[str]:
    if each.measure == "award":
        return [
            f"Award for {each.question} (0 if none)",
            *_interval(each.change, "{:+,.0f}".format),
        ]
    did = f"that answer {each.answer}" if each.answer else "that hang"
    measure = f"Juries {did}" if each.measure == "verdicts" else f"Jurors who vote {each.answer}"
    return [f"{measure}, in points", *_interval(each.change, lambda share: f"{100 * share:+.0f}")]


def _interval(interval: Interval, shown: Callable[[float], str]) -> list[str]:
    if interval.low is None or interval.high is None:
        return [shown(interval.value), "too few or too alike to say"]
    return [shown(interval.value), f"{shown(interval.low)} to {shown(interval.high)}"]


def _span(low: Answer, high: Answer) -> str:
    return f"{answer_in_words(low)} to {answer_in_words(high)}"
