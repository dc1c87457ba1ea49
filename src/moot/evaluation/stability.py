"""Whether a verdict hangs on one member, or on the luck of one seed."""

from collections.abc import Mapping, Sequence

from moot.core.base import Record, Text
from moot.core.errors import InputError
from moot.core.events import Event
from moot.core.intervals import Interval, proportion
from moot.core.settings import Settings
from moot.core.verdict import Usage, Verdict, total_usage
from moot.evaluation.recount import Recount, Result, result_of

STILL_HEARD = (
    "Only the count is redone. Wherever members read or heard each other, "
    "the rest had still heard the member who is left out."
)
CUT_SHORT = ("budget", "lost_seats", "incomplete")


class LeftOut(Record):
    member: Text
    holds: bool | None
    """None if it would depend on a member who was never asked."""
    result: Result


class Rerun(Record):
    seed: int
    run_id: str | None = None
    """None if it was not begun."""
    holds: bool | None = None
    """None if it is not counted."""
    result: Result | None = None
    not_counted: Text | None = None
    """Why not."""


class Reruns(Record):
    runs: tuple[Rerun, ...]
    counted: int
    held: int
    share: Interval | None
    usage: Usage
    notes: tuple[Text, ...]


class Stability(Record):
    run_id: str
    question: Text
    verdict: Result
    survives: bool | None
    """Whether it holds without each member in turn. None if unknown, or for a panel of one."""
    left_out: tuple[LeftOut, ...]
    seeds: Reruns | None = None
    notes: tuple[Text, ...]


async def leave_one_out(events: Sequence[Event]) -> Stability:
    recount = Recount(events)
    verdict, start, settings = recount.verdict, recount.start, recount.settings
    questions = (start.question, *start.question.then)
    if verdict.roundtable and all(question.kind == "open" for question in questions):
        raise InputError(
            f"Run {verdict.run_id} is a roundtable on an open question, so it took no vote "
            "that could change. Ask with --motion, --option or --number to get one."
        )
    stored = await recount.check()
    names = [member.name for member in start.panel.members]
    rows = []
    for name in names if len(names) > 1 else ():
        result = await recount.result(without=name)
        # Its answer leaves with it, so another's must take the place.
        same = name == stored.author or _same_answer(stored, result, _leeway(verdict, settings))
        holds = None if result.would_ask else same and result.status == stored.status
        rows.append(LeftOut(member=name, holds=holds, result=result))
    held = {row.holds for row in rows}
    notes = [STILL_HEARD] if rows else []
    if rows and stored.author:
        notes.append(f"{stored.author} wrote the answer, so without them only the status counts.")
    if stored.author and verdict.ranking and verdict.ranking[0].tied:
        notes.append("The answer had only tied for first place.")
    if verdict.estimate and stored.answer is not None:
        notes.append(
            f"A median holds if it moves by at most {_leeway(verdict, settings):,.10g}, "
            "the spread that this run accepts among estimates."
        )
    if rows and start.calibration:
        notes.append("The calibration is of the whole panel, so a member left out abstains in it.")
    if rows and settings.protocol == "auto":
        notes.append("Where the vote becomes close, auto would have deliberated before escalating.")
    if rows and verdict.jury:
        notes.append("The rule stays the same share of the jurors, rounded up.")
    if stored.further:
        notes.append("The answers to further questions are shown, but only the first must hold.")
    return Stability(
        run_id=verdict.run_id,
        question=verdict.question,
        verdict=stored,
        survives=False if False in held else True if held == {True} else None,
        left_out=tuple(rows),
        notes=tuple(notes),
    )


def compare_reruns(
    first: Verdict, settings: Settings, reruns: Mapping[int, Verdict | None]
) -> Reruns:
    """`reruns` are by seed, with None for one that there was no room to begin."""
    rows = [_compared(first, settings, seed, verdict) for seed, verdict in reruns.items()]
    counted = [row.holds for row in rows if row.holds is not None]
    notes = [
        "A seed fixes Moot's shuffles and draws, and is passed on to the models. "
        "A model may ignore it, or may have changed since the first run."
    ]
    if first.kind == "open":
        notes.append("Each rerun writes its own answers, so only the status is compared.")
    return Reruns(
        runs=tuple(rows),
        counted=len(counted),
        held=sum(counted),
        share=proportion(sum(counted), len(counted)) if counted else None,
        usage=total_usage(verdict.usage for verdict in reruns.values() if verdict),
        notes=tuple(notes),
    )


def _compared(first: Verdict, settings: Settings, seed: int, rerun: Verdict | None) -> Rerun:
    if rerun is None:
        return Rerun(seed=seed, not_counted="The limit left no room to begin it.")
    if fault := _fault(first, rerun):
        return Rerun(seed=seed, run_id=rerun.run_id, not_counted=fault)
    before, result = result_of(first), result_of(rerun)
    same = first.kind == "open" or _same_answer(before, result, _leeway(first, settings))
    holds = same and result.status == before.status
    return Rerun(seed=seed, run_id=rerun.run_id, holds=holds, result=result)


def _fault(first: Verdict, rerun: Verdict) -> str | None:
    """A lost vote rules a rerun out whichever way it went, or the rate would lean to "held"."""
    if rerun.status not in ("decided", "needs_human") or rerun.stop_reason in CUT_SHORT:
        lost = [each.text for each in rerun.escalations if each.cause == "lost_seats"]
        return rerun.stop_detail or " ".join(lost) or f"It is {rerun.status}."
    if missing := _lost_votes(rerun) - _lost_votes(first):
        return f"{', '.join(sorted(missing))} failed, and cast no last vote."
    return None


def _lost_votes(verdict: Verdict) -> set[str]:
    voted = {journey.final.member for journey in verdict.members if not journey.stale}
    return {
        failure.member
        for failure in verdict.failures
        if failure.stage not in ("write_up", "consensus")
        and (failure.member not in voted or (failure.stage, verdict.kind) == ("rank", "open"))
    }


def _same_answer(before: Result, after: Result, leeway: float) -> bool:
    if isinstance(before.answer, int | float) and isinstance(after.answer, int | float):
        return abs(after.answer - before.answer) <= leeway * (1 + 1e-9)
    return before.answer == after.answer


def _leeway(verdict: Verdict, settings: Settings) -> float:
    """Zero for a number that is no median: a calibrated rule votes on exact figures."""
    if not verdict.estimate:
        return 0
    if settings.tolerance is not None:
        return settings.tolerance
    return settings.number_spread * abs(verdict.estimate.median)
