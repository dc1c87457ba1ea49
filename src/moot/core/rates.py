"""What the juries of a study add up to."""

from collections.abc import Iterator, Sequence

from moot.core import intervals
from moot.core.cases import Case, FormQuestion
from moot.core.juries import FormAnswer, mean_shares
from moot.core.panel import Panel
from moot.core.personas import break_down
from moot.core.studies import Difference, QuestionResults, Rate, StudyFindings, Trial, Version
from moot.core.verdict import Verdict
from moot.core.voting import estimate


def version_of(
    name: str, case: Case, juries: Sequence[Panel], verdicts: Sequence[Verdict]
) -> Version:
    trials = [_trial(number, verdict) for number, verdict in enumerate(verdicts, 1)]
    complete = [trial for trial in trials if trial.outcome != "incomplete"]
    voters = [
        (member.persona, journey.first.position, journey.final.position)
        for trial in complete
        for journey in verdicts[trial.jury - 1].members
        for member in juries[trial.jury - 1].members
        if member.persona and member.name == journey.first.member
    ]
    return Version(
        name=name,
        trials=tuple(trials),
        complete=len(complete),
        incomplete=len(trials) - len(complete),
        questions=tuple(_results(item, complete) for item in case.form),
        groups=break_down(voters),
    )


def differences(case: Case, first: Version, second: Version) -> tuple[Difference, ...]:
    pairs = [
        (a, b)
        for a, b in zip(first.trials, second.trials, strict=True)
        if "incomplete" not in (a.outcome, b.outcome)
    ]
    return tuple(_differences(case, pairs)) if pairs else ()


def rates_in_words(findings: StudyFindings) -> str:
    lines = []
    for version in findings.versions:
        rates = next(each.rates for each in version.questions if each.id == findings.sides)
        counts = ", ".join(f"{rate.answer or 'hung'} {rate.juries}" for rate in rates)
        line = f"Of {version.complete} complete juries: {counts}." if rates else "No jury finished."
        lines.append(f"The case {version.name}. {line}" if len(findings.versions) > 1 else line)
    return "\n".join(lines)


def _trial(number: int, verdict: Verdict) -> Trial:
    found = verdict.jury
    complete = found and all(answer.outcome != "incomplete" for answer in found.form)
    return Trial(
        run_id=verdict.run_id,
        jury=number,
        outcome=found.outcome if found and complete else "incomplete",
        # A person's later decision on a hung jury is not that jury's answer.
        answer=str(answer) if found and (answer := found.discussion.answer) else None,
        first_vote=verdict.first_vote,
        final_vote=verdict.final_vote,
        form=found.form if found else (),
    )


def _answer(trial: Trial, item: FormQuestion) -> FormAnswer:
    return next(answer for answer in trial.form if answer.id == item.id)


def _results(item: FormQuestion, trials: Sequence[Trial]) -> QuestionResults:
    reached = [_answer(trial, item) for trial in trials]
    given = [each.answer for each in reached if each.outcome in ("verdict", "hung")]
    awards = sorted(answer for answer in given if isinstance(answer, float))
    shares = [answer for answer in given if isinstance(answer, dict)]
    outcomes = (*item.choices, None) if item.choices and given else ()
    return QuestionResults(
        id=item.id,
        text=item.text,
        juries=len(given),
        rates=tuple(
            Rate(
                answer=outcome,
                juries=given.count(outcome),
                share=intervals.proportion(given.count(outcome), len(given)),
            )
            for outcome in outcomes
        ),
        awards=tuple(awards),
        spread=estimate(awards) if awards else None,
        mean_award=intervals.mean(awards, floor=0) if awards else None,
        shares=mean_shares(shares) if shares else {},
    )


def _differences(case: Case, pairs: Sequence[tuple[Trial, Trial]]) -> Iterator[Difference]:
    about = {"question": case.sides, "pairs": len(pairs)}

    def difference(measure: str, change: intervals.Interval, **more: object) -> Difference:
        return Difference.model_validate({"measure": measure, "change": change, **about, **more})

    for outcome in (*case.deciding.choices, None):
        reached = [(a.answer == outcome, b.answer == outcome) for a, b in pairs]
        yield difference("verdicts", intervals.paired_proportions(reached), answer=outcome)
    # Jurors sway each other, so the jury, not the juror, is the unit here too.
    for option in case.deciding.choices:
        swings = [_share(b, option) - _share(a, option) for a, b in pairs]
        yield difference("votes", intervals.mean(swings, -1, 1), answer=option)
    for item in case.form:
        if item.kind == "amount":
            changes = [_award(b, item) - _award(a, item) for a, b in pairs]
            yield difference("award", intervals.mean(changes), question=item.id)


def _share(trial: Trial, option: str) -> float:
    return trial.final_vote.get(option, 0) / sum(trial.final_vote.values())


def _award(trial: Trial, item: FormQuestion) -> float:
    award = _answer(trial, item).answer
    return award if isinstance(award, float) else 0
