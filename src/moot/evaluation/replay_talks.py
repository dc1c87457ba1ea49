"""Takes a recorded talk past the live monitors and rules for stopping, under given settings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from moot.core.events import (
    ConsensusChecked,
    Event,
    JuryPolled,
    MemberReflected,
    PersonSpoke,
    RunPaused,
    StatementMade,
    SubPointPolled,
)
from moot.core.history import of_type, start_of
from moot.core.settings import Settings
from moot.core.transcript import Transcript
from moot.core.verdict import StopReason
from moot.core.voting import count_votes
from moot.evaluation.replay_record import RecordedTalk
from moot.moderator import dissent_owed, moderate
from moot.protocols import delphi
from moot.protocols.debate import sides
from moot.protocols.debate.consensus import for_the_chair
from moot.protocols.debate.person import Wishes
from moot.protocols.debate.rounds import ending_after, most_rounds, too_few
from moot.protocols.debate.steering import Course
from moot.protocols.jury.deliberation import ballot_points, case_in, enough_agree, standing
from moot.protocols.registry import monitors
from moot.protocols.roundtable.table import TableState, length_of
from moot.protocols.roundtable.talk import cannot_go_on, stop_after_turn


@dataclass
class Walk:
    """How far a talk got. Without a `reason`, the record ran out before it was stopped."""

    steps: int = 0
    at: int = 0
    """Rounds, or statements after the openings."""
    reason: StopReason | None = None
    detail: str = ""
    votes: dict[str, int] = field(default_factory=dict)
    steering: dict[int, object] = field(default_factory=dict)
    """At each point, what the moderator asked of those who spoke next."""
    unasked_chair: list[int] = field(default_factory=list)
    """Rounds in which the chair was to settle a consensus, and the record has no ruling."""


def walk_table(events: Sequence[Event], talk: RecordedTalk, settings: Settings) -> Walk:
    """A roundtable or a jury."""
    members = start_of(events).panel.members
    case = case_in(talk.question) if settings.protocol == "jury" else None
    transcript = Transcript(talk.question, [member.name for member in members])
    table = TableState(members, transcript, length_of(settings, len(members), all_speak=bool(case)))
    table.foreperson = members[0].name if case else None  # The rules ask only if there is one.
    polled_at = ballot_points(len(members), table.length.most)
    walk, polls = Walk(), []
    for step in talk.steps:
        walk.steps += 1
        polls += [
            event.poll
            for event in of_type(JuryPolled, step.events)
            if event.poll.moment == "before"
            or (event.poll.moment == "during" and event.poll.after_statements in polled_at)
        ]
        stop = None
        if talk.seat(step, table):
            walk.at, in_turn = len(table.turns), step.stage == "discussion"
            last = in_turn and not table.turns_left
            ruling = moderate(transcript, settings, monitors(), last=last)
            if in_turn:
                agreed = enough_agree(table, case, polls[-1]) if case else None
                stop = stop_after_turn(table, ruling, agreed)
            hurried = (table.past_aim(settings), table.only_the_unheard_fit)
            walk.steering[walk.at] = (ruling.refocus, hurried, _owed(transcript, settings))
        if stop := stop or cannot_go_on(table):
            walk.reason, walk.detail = stop.reason, stop.detail
            break
    spoken = (transcript.latest[member.name].statement.position for member in table.seated)
    walk.votes = standing(table, case, polls[-1]) if case else count_votes(spoken)
    return walk


def walk_debate(events: Sequence[Event], talk: RecordedTalk, settings: Settings) -> Walk:
    members = start_of(events).panel.members
    assigned = sides.assign(talk.question, members, settings)
    transcript = Transcript(talk.question, [member.name for member in members], assigned)
    course, last, walk = Course(transcript), most_rounds(settings), Walk()
    wishes = _wishes(events)
    for round, step in enumerate(talk.steps, 1):
        walk.steps = walk.at = round
        if not (ending := too_few(talk.enter(step, transcript), round)):
            ruling = moderate(transcript, settings, monitors(), last=round == last)
            stop = ruling.cause if ruling.stop else None
            if for_the_chair(ruling):
                ruled = [e.signal for e in of_type(ConsensusChecked, step.events) if e.decided_by]
                walk.unasked_chair += [] if ruled else [round]
                stop = next((each for each in ruled if each.status == "reached"), stop)
            stop = course.weigh(ruling, stop, last=round == last)
            walk.steering[round] = (course.for_all, _owed(transcript, settings))
            ending = ending_after(round, last, stop, next(wishes, Wishes()))
        if ending:
            walk.reason, walk.detail = ending.reason, ending.detail
            break
    # An assigned side is no belief, so such a member's blind answer stands.
    held = _blind_answers(talk)
    held |= {n: e.statement.position for n, e in transcript.latest.items() if n not in assigned}
    walk.votes = count_votes(held.values())
    return walk


def walk_delphi(events: Sequence[Event], talk: RecordedTalk, settings: Settings) -> Walk:
    walk, held, last = Walk(), _blind_answers(talk), delphi.rounds(settings)[-1]
    for round, step in enumerate(talk.steps, 1):
        walk.steps = walk.at = round
        moves = of_type(MemberReflected, step.events)
        held |= {move.member: move.position for move in moves}
        if not any(move.moved for move in moves):
            walk.reason, walk.detail = "completed", f"Nobody moved in round {round}."
        elif round == last:
            walk.reason, walk.detail = "limit", f"Round {round} was the last."
        if walk.reason:
            break
    walk.votes = count_votes(held.values())
    return walk


def _blind_answers(talk: RecordedTalk) -> dict[str, str | None]:
    said = (event.statement for event in of_type(StatementMade, talk.events))
    return {each.speaker: each.position for each in said if each.stage == "answer"}


def _owed(transcript: Transcript, settings: Settings) -> dict[str, tuple[int, ...]]:
    """For each member who is to answer a dissent, the turns in which it was made."""
    owed = ((name, dissent_owed(transcript, name, settings)) for name in transcript.members)
    return {name: dissent.evidence for name, dissent in owed if dissent}


def _wishes(events: Sequence[Event]) -> Iterator[Wishes]:
    """What a person asked after each round. A sub-point that failed gave it a further pause."""
    pauses: list[list[PersonSpoke]] = []
    for event in events:
        if isinstance(event, RunPaused) and event.reason == "person":
            pauses.append([])
        elif isinstance(event, PersonSpoke):
            pauses[-1].append(event)
    polls = iter(of_type(SubPointPolled, events))
    messages: list[PersonSpoke] = []
    for said in pauses:
        messages += [each for each in said if each.kind not in ("require", "end")]
        end = any(each.kind == "end" for each in said)
        polled = [next(polls, None) for each in said if each.kind == "require" and not end]
        if all(poll and poll.answer for poll in polled):
            yield Wishes(messages, end=end)
            messages = []
