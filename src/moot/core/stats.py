"""Figures over many runs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import fmean

from moot.core import events
from moot.core.base import Record
from moot.core.evaluations import EVALUATION
from moot.core.history import of_type, start_of, verdict_of
from moot.core.verdict import Usage, total_usage

STATS_EVENTS = (
    "run_started",
    "run_resumed",
    "run_paused",
    "run_finished",
    "decision_recorded",
    "statement_made",
    "statement_read",
    "stance_extracted",
    "member_reflected",
    "dissent_detected",
    "dissent_updated",
)


class ProtocolStats(Record):
    runs: int
    mean_statements: float
    mean_calls: float
    mean_seconds: float
    convergence: dict[int, float]
    """For each round, the mean share of the seats that held the leading position."""


class ModelStats(Record):
    chances: int
    """Statements that came after an earlier one, and so could change its position."""
    revisions: int
    followed_crowd: int


class Stats(Record):
    """Everything but `statuses` counts only runs that have ended."""

    runs: int
    statuses: dict[str, int]
    stop_reasons: dict[str, int]
    protocols: dict[str, ProtocolStats]
    statements_read: int
    key_point_rate: float | None
    """The share of read statements whose key points were extracted."""
    dissents: dict[str, dict[str, int]]
    """For each member, its dissents by how they ended."""
    models: dict[str, ModelStats]
    escalations: dict[str, int]
    human_decisions: int
    usage: Usage


def gather_stats(runs: Iterable[Sequence[events.Event]]) -> Stats:
    """From each run's events of the types in STATS_EVENTS, with wholes before their parts."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    lengths: defaultdict[str, list[tuple[int, int, float]]] = defaultdict(list)
    leads: defaultdict[str, defaultdict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    dissents: defaultdict[str, Counter[str]] = defaultdict(Counter)
    models: defaultdict[str, Counter[str]] = defaultdict(Counter)
    usage, evaluations = Usage(), set()
    for run in runs:
        verdict, start = verdict_of(run), start_of(run)
        if verdict.protocol == EVALUATION:
            evaluations.add(verdict.run_id)
        if start.part_of in evaluations:  # Its rows share calls, and decide nothing for anyone.
            continue
        counts["statuses"][verdict.status] += 1
        if not verdict.finished:
            continue
        counts["stops"][verdict.stop_reason or ""] += 1
        counts["escalations"].update({escalation.cause for escalation in verdict.escalations})
        counts["totals"]["decisions"] += verdict.decision is not None
        if not start.part_of:  # The whole already counts what its parts used.
            usage = total_usage([usage, verdict.usage])
        statements = {e.statement.turn: e.statement for e in of_type(events.StatementMade, run)}
        lengths[verdict.protocol].append((len(statements), verdict.usage.calls, _seconds(run)))
        for round, share in _leading_shares(run, verdict.seats).items():
            leads[verdict.protocol][round].append(share)
        for read in of_type(events.StatementRead, run):
            counts["totals"].update(read=1, extracted=read.reading.points is not None)
        ledger = [e for e in run if isinstance(e, events.DissentDetected | events.DissentUpdated)]
        for dissent in {event.dissent.id: event.dissent for event in ledger}.values():
            for member in dissent.speakers:
                dissents[member][dissent.status] += 1
        model_of = {member.name: member.model for member in start.panel.members}
        for move in of_type(events.Move, run):
            if move.previous_position or isinstance(move, events.MemberReflected):
                models[model_of[move.member]].update(
                    chances=1, revisions=int(move.moved), followed_crowd=int(move.followed_crowd)
                )
    totals = counts["totals"]
    return Stats(
        runs=counts["statuses"].total(),
        statuses=counts["statuses"],
        stop_reasons=counts["stops"],
        protocols={name: _protocol(lengths[name], leads[name]) for name in sorted(lengths)},
        statements_read=totals["read"],
        key_point_rate=totals["extracted"] / totals["read"] if totals["read"] else None,
        dissents={member: dict(ended) for member, ended in sorted(dissents.items())},
        models={model: ModelStats(**moves) for model, moves in sorted(models.items())},
        escalations=counts["escalations"],
        human_decisions=totals["decisions"],
        usage=usage,
    )


def _protocol(
    lengths: Sequence[tuple[int, int, float]], leads: dict[int, list[float]]
) -> ProtocolStats:
    statements, calls, seconds = map(fmean, zip(*lengths, strict=True))
    return ProtocolStats(
        runs=len(lengths),
        mean_statements=statements,
        mean_calls=calls,
        mean_seconds=seconds,
        convergence={round: fmean(shares) for round, shares in sorted(leads.items())},
    )


def _leading_shares(run: Sequence[events.Event], seats: int) -> dict[int, float]:
    rounds: defaultdict[int, dict[str, str]] = defaultdict(dict)
    for statement in (event.statement for event in of_type(events.StatementMade, run)):
        if statement.round is not None and statement.position:
            rounds[statement.round][statement.speaker] = statement.position
    return {round: max(Counter(held.values()).values()) / seats for round, held in rounds.items()}


def _seconds(run: Sequence[events.Event]) -> float:
    """Time spent running. Time spent paused, or dead, is left out."""
    steps = pairwise(run)
    idle = events.RunResumed | events.DecisionRecorded
    return sum(
        (after.at - before.at).total_seconds()
        for before, after in steps
        if before.at and after.at and not isinstance(after, idle)
    )
