"""What a run's events add up to."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeVar

from moot.core.events import (
    BaseEvent,
    CallFinished,
    DecisionRecorded,
    Event,
    Notice,
    PartReported,
    RunFinished,
    RunPaused,
    RunResumed,
    RunStarted,
)
from moot.core.settings import Settings
from moot.core.verdict import SeatUsage, Verdict, total_usage

E = TypeVar("E", bound=BaseEvent)

Lifecycle = RunStarted | RunResumed | RunPaused | RunFinished | DecisionRecorded
_AWAITS: dict[str, Literal["approval", "messages"]] = {
    "supervised": "approval",
    "participatory": "messages",
}


def of_type(kind: type[E], events: Iterable[BaseEvent]) -> list[E]:
    return [event for event in events if isinstance(event, kind)]


def start_of(events: Sequence[Event]) -> RunStarted:
    return next(event for event in events if isinstance(event, RunStarted))


def settings_of(events: Sequence[Event]) -> Settings:
    return next(e.settings for e in reversed(events) if isinstance(e, RunStarted | RunResumed))


def told_of(verdict: Verdict) -> dict[str, Any]:
    """What the whole is told of a part."""
    return {name: getattr(verdict, name) for name in ("status", "stop_reason", "answer", "usage")}


def reports_of(events: Sequence[Event]) -> dict[str, PartReported]:
    """The latest on each part, by its id."""
    return {report.part: report for report in of_type(PartReported, events)}


def was_stopped(run: Verdict | PartReported) -> bool:
    """Cancelled or crashed, and so open to resuming."""
    return run.status == "cancelled" or (run.status, run.stop_reason) == ("failed", "incomplete")


def with_accounts(verdict: Verdict, events: Sequence[Event]) -> Verdict:
    """Add what a protocol need not report: which run this is, and what it used."""
    start = start_of(events)
    calls: dict[str, list[CallFinished]] = defaultdict(list)
    for call in of_type(CallFinished, events):
        calls[call.key.member].append(call)
    seats = [member.name for member in start.panel.members]
    order = [*(name for name in seats if name in calls), *sorted(calls.keys() - seats)]
    by_member = tuple(_seat_usage(name, calls[name]) for name in order)
    parts = [report.usage for report in reports_of(events).values()]
    return verdict.model_copy(
        update={
            "run_id": start.run_id,
            "protocol": start.settings.protocol,
            "question": start.question.text,
            "kind": start.question.kind,
            "seats": len(seats),
            "created_at": start.at,
            "parent": start.part_of or start.retries or start.follows,
            "usage": total_usage([*(seat.usage for seat in by_member), *parts]),
            "usage_by_member": by_member,
            "notices": tuple(notice.text for notice in of_type(Notice, events)),
        }
    )


def verdict_of(events: Sequence[Event]) -> Verdict:
    """The run as it stands after these events."""
    verdict = Verdict()
    for event in events:
        match event:
            case RunResumed():
                verdict = Verdict()
            case RunPaused():
                awaits = _AWAITS.get(settings_of(events).mode) if event.reason == "person" else None
                verdict = Verdict(status="paused", summary=event.text, awaits=awaits)
            case RunFinished():
                verdict = event.verdict
            case DecisionRecorded(decision=decision):
                verdict = verdict.model_copy(
                    update={
                        "status": "decided",
                        "needs_human_review": False,
                        "answer": _chosen(decision.choice, verdict),
                        "decision": decision,
                    }
                )
    return verdict if verdict.finished else with_accounts(verdict, events)


def _seat_usage(name: str, calls: Sequence[CallFinished]) -> SeatUsage:
    versions = {c.model_version for call in calls for c in call.completions if c.model_version}
    return SeatUsage(
        member=name,
        model=calls[0].model,
        model_versions=tuple(sorted(versions)),
        usage=total_usage(call.usage for call in calls),
    )


def _chosen(choice: str, verdict: Verdict) -> str | int | float:
    if verdict.jury and verdict.answer is not None and verdict.escalations:
        return verdict.answer  # The jury settled that, and the person a later question.
    is_number = verdict.kind == "number" and re.fullmatch(r"-?\d{1,15}(\.\d+)?", choice)
    return (float(choice) if "." in choice else int(choice)) if is_number else choice
