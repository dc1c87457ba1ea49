"""The dissent ledger: who stands against a majority, and whether they got an answer."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from moot.core.signals import Dissent, DissentStatus
from moot.core.thresholds import Thresholds
from moot.core.transcript import Entry, Transcript, side_of
from moot.moderator.engagement import engaged_claims

_ROUNDING = 1e-9
_ADOPTABLE = 50


def watch_dissent(transcript: Transcript, thresholds: Thresholds) -> Iterator[Dissent]:
    """The ledger's entries that the latest step changed, then those that it opened."""
    step = transcript.steps[-1]
    opened = _new_dissents(transcript, thresholds)
    dissenting = {turn for dissent in opened for turn in dissent.evidence}
    owed = {
        entry.turn: dissent_owed(transcript, entry.speaker, thresholds)
        for entry in step
        if entry.turn not in dissenting and not entry.reading.unknown
    }
    for dissent in _standing(transcript):
        now = dissent
        if dissent.status == "open":
            asked = [entry for entry in step if owed.get(entry.turn) is dissent]
            now = _heard(dissent, step, asked)
        now = _with_status(now, _status(now, transcript, thresholds))
        if now != dissent:
            yield now.model_copy(update={"turn": step[-1].turn})
    yield from opened


def dissent_owed(transcript: Transcript, speaker: str, thresholds: Thresholds) -> Dissent | None:
    """The dissent to put to this speaker next. If they are in its `lip_service`, it is a retry."""
    for dissent in transcript.open_dissents:
        if speaker in dissent.speakers or speaker in dissent.answered_by:
            continue
        if speaker in _retrying(dissent, thresholds) or (
            speaker not in dissent.lip_service and _has_place(dissent)
        ):
            return dissent
    return None


def must_answer(transcript: Transcript, thresholds: Thresholds) -> list[str]:
    """The members who can move the newest open dissent on: those with a retry first."""
    for dissent in transcript.open_dissents:
        names = transcript.members or transcript.latest
        owing = [name for name in names if dissent_owed(transcript, name, thresholds) is dissent]
        if owing:
            return sorted(owing, key=lambda name: name not in dissent.lip_service)
    return []


def close_dissents(transcript: Transcript) -> list[Dissent]:
    """When the talk ends, record whatever is still open as unanswered."""
    closed = [
        _with_status(dissent, "unanswered").model_copy(update={"turn": transcript.entries[-1].turn})
        for dissent in transcript.open_dissents
    ]
    for dissent in closed:
        transcript.record(dissent)
    return closed


def _new_dissents(transcript: Transcript, thresholds: Thresholds) -> list[Dissent]:
    step = transcript.steps[-1]
    by_side: defaultdict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in step:
        majority = _majority(transcript, entry, thresholds) if entry.side else None
        if entry.side and majority not in (None, entry.side) and not _repeats(entry, transcript):
            by_side[entry.side, majority or ""].append(entry)
    return [
        _open(number, entries, majority, transcript, thresholds)
        for number, ((_, majority), entries) in enumerate(
            sorted(by_side.items()), len(transcript.dissents) + 1
        )
    ]


def _majority(transcript: Transcript, entry: Entry, thresholds: Thresholds) -> str | None:
    """The side that holds a majority among the speakers other than this one."""
    if thresholds.dissent_window:
        # A parallel round has no order, so it is never cut.
        size = max(thresholds.dissent_window, len(transcript.steps[-1]) - 1)
        latest = reversed(transcript.positions.values())
        others = (other.side for other in latest if other.side and other is not entry)
        sides = Counter(islice(others, size))
    else:
        sides = transcript.sides.copy()
        sides[entry.side or ""] -= 1
    quorum = thresholds.dissent_quorum
    if len(transcript.members) == 3:
        quorum = min(quorum, 2)
    if sides.total() < quorum:
        return None
    (side, most), (_, next_most) = [*sides.most_common(2), ("", 0)][:2]
    holds = most / sides.total() >= thresholds.dissent_majority - _ROUNDING
    return side if holds and most - next_most >= thresholds.dissent_lead else None


def _repeats(entry: Entry, transcript: Transcript) -> bool:
    """The speaker has dissented for this side, held it since, and raises no first objection."""
    earlier = transcript.dissents.get(transcript.dissent_of.get(entry.speaker, 0))
    return (
        earlier is not None
        and earlier.status != "adopted"
        and side_of(earlier.side) == entry.side
        and not transcript.changed_position(entry)
        and (earlier.blocking or earlier.status == "open" or not entry.reading.objection)
    )


def _open(
    number: int, entries: list[Entry], majority: str, transcript: Transcript, thresholds: Thresholds
) -> Dissent:
    speakers = tuple(entry.speaker for entry in entries)
    side = entries[0].reading.stance or ""
    holder = next(each for each in reversed(transcript.positions.values()) if each.side == majority)
    asked = max(_answers_asked(entry, thresholds) for entry in entries)
    return Dissent(
        id=number,
        turn=transcript.entries[-1].turn,
        opened_at=transcript.entries[-1].turn,
        reason=f"{' and '.join(speakers)} held {side} against a majority for "
        f"{holder.reading.stance}",
        evidence=tuple(entry.turn for entry in entries),
        action="hear_dissent",
        speakers=speakers,
        side=side,
        majority=holder.reading.stance or "",
        points=tuple(claim for entry in entries for claim in entry.points),
        blocking=any(entry.reading.objection for entry in entries),
        answers_asked=min(asked, transcript.seats - len(speakers)),
    )


def _answers_asked(entry: Entry, thresholds: Thresholds) -> int:
    confidence = entry.reading.confidence
    if entry.reading.objection:
        return thresholds.dissent_answers_blocking
    if confidence is not None and confidence < thresholds.dissent_unsure_below:
        return thresholds.dissent_answers_unsure
    return thresholds.dissent_answers


def _standing(transcript: Transcript) -> list[Dissent]:
    """The open dissents, and the latest closed ones, which the majority may yet adopt."""
    latest = islice(reversed(transcript.dissents.values()), _ADOPTABLE)
    by_id = {dissent.id: dissent for dissent in (*transcript.open_dissents, *latest)}
    return [dissent for dissent in by_id.values() if dissent.status != "adopted"]


def _heard(dissent: Dissent, step: Sequence[Entry], asked: Sequence[Entry]) -> Dissent:
    """Anyone's real answer counts, but only those who were asked can fall short."""
    answers = [entry for entry in step if _answers(entry, dissent)]
    short = [entry.speaker for entry in asked if not _answers(entry, dissent)]
    return dissent.model_copy(
        update={
            "answered_by": (*dissent.answered_by, *(entry.speaker for entry in answers)),
            "answer_turns": (*dissent.answer_turns, *(entry.turn for entry in answers)),
            "lip_service": (*dissent.lip_service, *short),
        }
    )


def _answers(entry: Entry, dissent: Dissent) -> bool:
    if entry.speaker in dissent.speakers or entry.speaker in dissent.answered_by:
        return False
    if not set(entry.reading.addressed) & set(dissent.speakers):
        return False
    if not dissent.points:  # A bare "no" has no point to take up, so any reasons answer it.
        return bool(entry.reading.points)
    return bool(engaged_claims(entry) & {claim.id for claim in dissent.points})


def _status(dissent: Dissent, transcript: Transcript, thresholds: Thresholds) -> DissentStatus:
    if 2 * transcript.sides[side_of(dissent.side) or ""] > transcript.sides.total():
        return "adopted"
    if dissent.status != "open":
        return dissent.status
    if not dissent.answers_needed:
        return "answered"
    exhausted = not _has_place(dissent) and not _retrying(dissent, thresholds)
    expired = transcript.steps_since(dissent.opened_at) >= thresholds.dissent_max_wait
    return "unanswered" if exhausted or expired else "open"


def _with_status(dissent: Dissent, status: DissentStatus) -> Dissent:
    if status == dissent.status:
        return dissent
    return dissent.model_copy(update={"status": status, "action": None})


def _has_place(dissent: Dissent) -> bool:
    """Fewer speakers have been asked than the dissent asks answers of."""
    return len({*dissent.answered_by, *dissent.lip_service}) < dissent.answers_asked


def _retrying(dissent: Dissent, thresholds: Thresholds) -> set[str]:
    tries = Counter(dissent.lip_service)
    return {name for name in tries if tries[name] <= thresholds.dissent_retries} - set(
        dissent.answered_by
    )
