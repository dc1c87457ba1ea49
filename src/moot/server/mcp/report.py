"""A verdict, cut down to what is worth a place in an agent's context."""

from moot.core.base import Record
from moot.core.verdict import (
    Decision,
    DecisionOption,
    Failure,
    Objection,
    Status,
    StopReason,
    Usage,
    Verdict,
    View,
)
from moot.reports.advice import without_flags

_NEXT = {
    "running": "It goes on by itself. Call get_deliberation with this run_id to wait for it.",
    "paused": "It is paused. A person can carry on with: moot resume {run_id}",
    "needs_human": "Show the summary and the options to the user, and do not choose for them. "
    "Then call record_decision with their choice and their reason.",
}


class Report(Record):
    run_id: str
    protocol: str
    status: Status
    needs_human_review: bool
    answer: str | int | float | None
    confidence: float | None
    confidence_kind: str | None
    summary: str
    stop_reason: StopReason | None
    first_vote: dict[str, int]
    final_vote: dict[str, int]
    minority_report: tuple[View, ...]
    open_objections: tuple[Objection, ...]
    decision_options: tuple[DecisionOption, ...]
    decision: Decision | None
    failures: tuple[Failure, ...]
    usage: Usage
    notices: tuple[str, ...]
    next_step: str | None


def report_of(verdict: Verdict) -> Report:
    shared = {name: value for name, value in verdict if name in Report.model_fields}
    shared["notices"] = tuple(map(without_flags, verdict.notices))
    advice = _NEXT.get(verdict.status)
    return Report(**shared, next_step=advice and advice.format(run_id=verdict.run_id))
