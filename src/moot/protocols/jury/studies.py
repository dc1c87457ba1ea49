"""A study: many juries, each a run of its own, and what they add up to."""

from collections.abc import Sequence
from dataclasses import replace

from moot.core.cases import CAVEAT
from moot.core.errors import InputError
from moot.core.events import RunStarted
from moot.core.rates import differences, rates_in_words, version_of
from moot.core.studies import Study, StudyFindings, jury_seed
from moot.core.summaries import summary
from moot.core.verdict import DecisionOption, Escalation, StopReason, Verdict
from moot.engine.chamber import Chamber
from moot.engine.plan import Stage, planned
from moot.protocols.jury.deliberation import case_in, sitting_stages

_FINISH = DecisionOption(
    title="Finish the study",
    pros=("Every jury counts, and the intervals narrow.",),
    cons=("It takes more calls.",),
)
_MAKE_DO = DecisionOption(
    title="Go by the complete juries",
    pros=("It costs nothing more.",),
    cons=("The juries that finished first may be those that agreed most easily.",),
)
_DROP = DecisionOption(
    title="Drop the study", pros=("It costs nothing more.",), cons=("No jury has finished.",)
)


def _study_in(start: RunStarted) -> Study:
    if not start.study:
        raise InputError("A study needs a case. Run: moot jury CASE_FILE --juries N")
    return start.study


def stages(start: RunStarted) -> list[Stage]:
    design = _study_in(start)
    sittings = len(design.juries) * (2 if design.other else 1)
    return [replace(each, members=[*each.members] * sittings) for each in sitting_stages(start)]


@planned(stages)
async def study(chamber: Chamber) -> Verdict:
    """Seeded juries side by side. In a comparison, each hears both versions."""
    design, case = _study_in(chamber.start), case_in(chamber.question)
    questions = [chamber.question, *([design.other] if design.other else [])]
    starts = [
        RunStarted(
            question=question,
            panel=panel,
            settings=chamber.settings.model_copy(
                update={"protocol": "jury", "seed": jury_seed(chamber.settings.seed or 0, number)}
            ),
            moot_version=chamber.start.moot_version,
        )
        for number, panel in enumerate(design.juries, 1)
        for question in questions
    ]
    verdicts = await chamber.run_parts(starts)
    for notice in dict.fromkeys(notice for verdict in verdicts for notice in verdict.notices):
        chamber.notify(notice)
    versions = [
        version_of(name, case, design.juries, verdicts[place :: len(questions)])
        for place, name in enumerate(["as filed", design.change][: len(questions)])
    ]
    findings = StudyFindings(
        title=case.title,
        rule=case.rule,
        sides=case.sides,
        juries=len(design.juries),
        versions=tuple(versions),
        differences=differences(case, *versions) if design.other else (),
    )
    return _verdict(findings, verdicts, chamber.settings.lost_share)


def _verdict(findings: StudyFindings, parts: Sequence[Verdict], lost_share: float) -> Verdict:
    """A hung jury is an outcome like any other here. Only missing juries call for a person."""
    incomplete = sum(version.incomplete for version in findings.versions)
    detail = f"{len(parts) - incomplete} of {len(parts)} sittings were completed."
    reason: StopReason = "completed"
    escalations = []
    if cut_short := next((part for part in parts if part.stop_reason == "budget"), None):
        reason = "budget"
        escalations.append(Escalation(cause="budget", text=f"{detail} {cut_short.stop_detail}"))
    elif incomplete >= lost_share * len(parts):
        reason = "lost_seats"
        escalations.append(Escalation(cause="lost_seats", text=detail))
    failures = tuple(failure for part in parts for failure in part.failures)
    if all(part.status == "failed" for part in parts):
        detail = parts[0].stop_detail
        return Verdict(status="failed", stop_reason=reason, stop_detail=detail, failures=failures)
    options = [_FINISH, _MAKE_DO if incomplete < len(parts) else _DROP] if escalations else []
    return Verdict(
        status="needs_human" if escalations else "decided",
        needs_human_review=bool(escalations),
        summary=f"{summary(rates_in_words(findings), escalations, options)}\n\n{CAVEAT}",
        stop_reason=reason,
        stop_detail=detail,
        escalations=tuple(escalations),
        decision_options=tuple(options),
        failures=failures,
        written_by="code",
        study=findings,
    )
