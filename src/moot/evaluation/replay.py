"""Where other settings would have stopped a finished run, worked out from its journal alone."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from pydantic import JsonValue

from moot.core.base import Record, Text
from moot.core.events import Event, StatementRead
from moot.core.history import of_type
from moot.core.settings import Settings
from moot.core.verdict import StopReason, Usage, Verdict, total_usage
from moot.evaluation.recount import Recount, Result, result_of
from moot.evaluation.replay_record import RecordedTalk, talks_in
from moot.evaluation.replay_settings import COUNTING, check_names, sweep
from moot.evaluation.replay_talks import Walk, walk_debate, walk_delphi, walk_table
from moot.inputs.validation import validated

_WALKS: dict[str, Callable[[Sequence[Event], RecordedTalk, Settings], Walk]] = {
    "debate": walk_debate,
    "delphi": walk_delphi,
    "roundtable": walk_table,
    "jury": walk_table,
}
_LIMITS = (
    "The statements are those that were really made. Nobody can know how a longer talk would "
    "have ended, or what members would have said to another demand of the moderator.",
    "A vote at an earlier stop is where members stood then. No closing ballot was taken there.",
)
_DRIFTED = (
    "The run's own settings no longer stop it where it stopped. It was held with other monitors, "
    "or by another version of Moot, so trust this replay less."
)


class Stop(Record):
    changes: dict[str, JsonValue]
    """The settings that differ from the run's own."""
    ends: Literal["earlier", "same", "later"]
    """For `later` the record runs out, so where it ends, why and on what vote are unknown."""
    at: int | None = None
    reason: StopReason | None = None
    detail: Text = ""
    votes: dict[str, int] | None = None
    saved: Usage = Usage()
    points_lost: int = 0
    """New points that were made after it."""
    steered_otherwise: int | None = None
    """The first round or statement before which the moderator would have asked something else."""
    unasked_chair: tuple[int, ...] = ()
    """Rounds in which the chair would have been asked about a consensus, and might have agreed."""


class ReplayedTalk(Record):
    question: Text
    unit: Literal["round", "statement"]
    """Statements are counted after the openings."""
    final_vote: dict[str, int]
    as_run: Stop
    others: tuple[Stop, ...]


class Recounted(Record):
    changes: dict[str, JsonValue]
    result: Result


class Replay(Record):
    run_id: str
    protocol: str
    question: Text
    verdict: Result
    talks: tuple[ReplayedTalk, ...]
    counts: tuple[Recounted, ...]
    """The run's real last votes, counted by other rules."""
    notes: tuple[Text, ...]


async def replay(events: Sequence[Event], changes: Mapping[str, object] | None = None) -> Replay:
    """All of `changes` are made together. Without any, a sweep makes one at a time."""
    recount = Recount(events)
    verdict = recount.verdict
    check_names(changes or (), recount.start)
    talks, notes = _talks(events, recount, changes)
    counts = await _counts(recount, [changes] if changes else sweep(recount.start, verdict.kind, 0))
    if counts and talks:
        notes.append("The counts are of the real last votes, wherever the talk would have stopped.")
    return Replay(
        run_id=verdict.run_id,
        protocol=recount.settings.protocol,
        question=verdict.question,
        verdict=result_of(verdict),
        talks=tuple(talks),
        counts=tuple(counts),
        notes=tuple(dict.fromkeys(notes)),
    )


def _talks(
    events: Sequence[Event], recount: Recount, changes: Mapping[str, object] | None
) -> tuple[list[ReplayedTalk], list[str]]:
    """Where each talk would have stopped, and notes on how far to trust that."""
    verdict, own = recount.verdict, recount.settings
    if not (walk := _WALKS.get(own.protocol)):
        return [], []
    held = len(verdict.roundtable.discussions) if verdict.roundtable else 1
    talks, notes = [], list(_LIMITS)
    for number, talk in enumerate(talks_in(events)[:held]):
        real = walk(events, talk, own)
        reason, detail, final_vote = _as_recorded(verdict, number)
        if real.steps < len(talk.steps) or not _agree(real, reason, talk, verdict):
            notes.append(_DRIFTED)
        if real.reason is None:
            real.reason, real.detail = reason, detail
        others = []
        for each in [changes] if changes else sweep(recount.start, talk.question.kind, real.at):
            if each.keys() - COUNTING:
                settings = _changed(own, each)
                walked = walk(events, talk, settings)
                others.append(_stop(_values(settings, each), walked, real, talk))
        talks.append(
            ReplayedTalk(
                question=talk.question.text,
                unit="statement" if walk is walk_table else "round",
                final_vote=final_vote,
                as_run=_stop({}, real, real, talk),
                others=tuple(others),
            )
        )
    return talks, notes


async def _counts(recount: Recount, tried: Sequence[Mapping[str, object]]) -> list[Recounted]:
    rules = [{name: each[name] for name in each if name in COUNTING} for each in tried]
    if any(rules):
        await recount.check()
    counts = []
    for rule in filter(None, rules):
        settings = _changed(recount.settings, rule)
        result = await recount.result(settings=settings)
        counts.append(Recounted(changes=_values(settings, rule), result=result))
    return counts


def _stop(changes: dict[str, JsonValue], walk: Walk, real: Walk, talk: RecordedTalk) -> Stop:
    # A run that the budget cut short would have been cut short there in any case.
    cut_short = walk.reason is None and (real.reason == "budget" or not talk.steps)
    longer = walk.reason is None and not cut_short
    steered = [
        at + 1
        for at, asked in walk.steering.items()
        if at < min(walk.at, real.at) and asked != real.steering[at]
    ]
    known = Stop(
        changes=changes,
        ends="later" if longer else "earlier" if walk.steps < len(talk.steps) else "same",
        steered_otherwise=min(steered, default=None),
        unasked_chair=tuple(each for each in walk.unasked_chair if each not in real.unasked_chair),
    )
    if longer:
        return known
    later = (e for step in talk.steps[walk.steps :] for e in of_type(StatementRead, step.events))
    return known.model_copy(
        update={
            "at": walk.at,
            "reason": walk.reason or real.reason,
            "detail": walk.detail or real.detail,
            "votes": walk.votes,
            "saved": total_usage(call.usage for call in talk.calls_after(walk.steps)),
            "points_lost": sum(len(read.reading.new_points) for read in later),
        }
    )


def _as_recorded(verdict: Verdict, number: int) -> tuple[StopReason | None, str, dict[str, int]]:
    """Why a talk really stopped, and its last vote."""
    if verdict.roundtable:
        told = verdict.roundtable.discussions[number]
    elif verdict.jury:
        told = verdict.jury.discussion
    else:
        cut_short = [each.text for each in verdict.escalations if each.cause == "budget"]
        return verdict.stop_reason, "".join(cut_short) or verdict.stop_detail, verdict.final_vote
    return told.stop_reason, told.stop_detail, told.final_vote


def _agree(walk: Walk, recorded: StopReason | None, talk: RecordedTalk, verdict: Verdict) -> bool:
    """A verdict names a spent budget or lost seats in place of the talk's own ending."""
    if recorded == "budget" or not talk.steps:
        return True
    if recorded == "lost_seats" or verdict.protocol == "delphi":
        return walk.reason is not None
    return walk.reason == recorded


def _changed(settings: Settings, changes: Mapping[str, object]) -> Settings:
    # These would override the setting that is being tried.
    yields = {
        "debate_rounds": ["rounds"],
        "delphi_rounds": ["rounds"],
        "rounds": ["max_statements"],
        "statements_cap": ["rounds", "max_statements"],
        "statements_floor": ["min_statements"],
        "number_spread": ["tolerance"],
        "min_confidence": ["max_error"],
    }
    unset = {other: None for name in changes for other in yields.get(name, ())}
    return validated(Settings, settings.model_dump() | unset | dict(changes))


def _values(settings: Settings, names: Mapping[str, object]) -> dict[str, JsonValue]:
    return {name: getattr(settings, name) for name in names}
