"""The proceedings, as items that are only ever added.

A live page can therefore follow a run without redrawing anything that its reader is using.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from moot.core import events
from moot.core.findings import Quote
from moot.core.panel import Member
from moot.core.signals import Dissent
from moot.core.statement import Statement
from moot.core.voting import Ballot
from moot.reports.blocks import Block, Heading, Paragraph
from moot.reports.narration import narrate
from moot.reports.wording import stage_title

Tone = Literal["plain", "quiet", "moved", "concession", "dissent", "warning"]


@dataclass(frozen=True)
class Remark:
    """Under the statement at `turn`. `see` holds the turns that it leads to."""

    turn: int
    label: str
    text: str
    tone: Tone = "plain"
    see: Sequence[int] = ()
    quote: Quote | None = None


@dataclass(frozen=True)
class Said:
    statement: Statement
    member: Member | None
    answers: Sequence[int]
    """The turns whose claims it says it answers."""
    remarks: list[Remark] = field(default_factory=list)


@dataclass(frozen=True)
class Aside:
    voice: Literal["Moderator", "Person", "Failure", "Ballot", "Study"]
    blocks: Sequence[Block]
    part: str | None = None
    """The run that it reports on."""


Item = Heading | Said | Ballot | Aside


class Flow:
    def __init__(self, start: events.RunStarted, so_far: Iterable[events.Event] = ()) -> None:
        self.items: list[Item] = []
        self.said: dict[int, Said] = {}
        self.turn_of_claim: dict[int, int] = {}
        self._start = start
        self._members = {member.name: member for member in start.panel.members}
        self._linked: set[tuple[int, int]] = set()
        self._stage = ""
        for event in so_far:
            self.add(event)

    def add(self, event: events.Event) -> Sequence[Item | Remark]:
        """What the event adds."""
        if remarks := [each for each in self._remarks(event) if each.turn in self.said]:
            for remark in remarks:
                self.said[remark.turn].remarks.append(remark)
            if not isinstance(event, events.DissentUpdated):
                return remarks
        items = self._items(event)
        self.items += items
        return [*remarks, *items]

    def turns_of(self, claims: Iterable[int | None]) -> list[int]:
        return sorted({self.turn_of_claim[each] for each in claims if each in self.turn_of_claim})

    def _items(self, event: events.Event) -> list[Item]:
        match event:
            case events.RunStarted() | events.RunResumed() | events.Notice():
                return []
            case events.StageStarted(stage=stage):
                # Each turn of a discussion is a stage, and the write-up is shown as the verdict.
                # `auto` takes its blind answers in several stages.
                again = stage == self._stage and stage in ("discussion", "answer")
                silent = stage == "write_up" or again
                self._stage = stage
                return [] if silent else [Heading(stage_title(stage, event.round))]
            case events.QuestionTakenUp():
                return [block for block in narrate(event) if isinstance(block, Heading)]
            case events.StatementMade(statement=statement):
                member = self._members.get(statement.speaker)
                said = Said(statement, member, self.turns_of(statement.replies_to))
                self.said[statement.turn] = said
                self.turn_of_claim |= {claim.id: statement.turn for claim in statement.claims}
                return [said]
            case events.BallotCast():
                return [event.ballot]
        return [_aside(event, blocks)] if (blocks := narrate(event)) else []

    def _remarks(self, event: events.Event) -> list[Remark]:
        match event:
            case events.MemberReflected() | events.StanceExtracted(moved=True):
                label = event.decision if isinstance(event, events.MemberReflected) else "Moved"
                tone: Tone = "moved" if event.moved else "plain"
                text = f"{event.sentence} {event.justification or ''}".strip()
                see = self.turns_of([event.persuaded_by])
                tone = "warning" if event.followed_crowd else tone
                return [Remark(event.turn, label, text, tone, see)]
            case events.ConcessionDetected():
                see = self.turns_of([event.concession.claim])
                return [Remark(event.turn, "Concession", event.sentence, "concession", see)]
            case events.ResponsivenessScored():
                low = event.score < self._start.settings.responsiveness_floor
                text, see = _told(event), self.turns_of(event.missed)
                if low:
                    return [Remark(event.turn, "Unresponsive", text, "warning", see)]
                return [Remark(event.turn, "Replies", text, "quiet", see)]
            case events.QuoteChecked(quote=quote):
                tone = "plain" if quote.check.verified else "warning"
                return [Remark(quote.turn, "Quotation", "", tone, quote=quote)]
            case events.JudgeFailed() | events.TurnTaken() if told := _told(event):
                return [Remark(event.turn, "Note", told, "quiet")]
            case events.DissentDetected() | events.DissentUpdated():
                return self._dissent(event.dissent)
        return []

    def _dissent(self, dissent: Dissent) -> list[Remark]:
        """A dissent is raised again whenever it changes, so only its new turns are marked."""
        remarks = []
        for turn in (*dissent.evidence, *dissent.answer_turns):
            if (dissent.id, turn) in self._linked or turn not in self.said:
                continue
            self._linked.add((dissent.id, turn))
            if turn in dissent.evidence:
                remarks.append(Remark(turn, "Dissent", f"{dissent.reason}.", "dissent"))
                continue
            to = f"To the dissent of {' and '.join(dissent.speakers)}."
            by = f"By {self.said[turn].statement.speaker}."
            remarks.append(Remark(turn, "Answer", to, "dissent", dissent.evidence))
            remarks += [Remark(own, "Answered", by, "dissent", [turn]) for own in dissent.evidence]
        return remarks


def _aside(event: events.Event, blocks: Sequence[Block]) -> Aside:
    match event:
        case events.PersonSpoke():
            return Aside("Person", blocks)
        case events.MemberFailed():
            return Aside("Failure", blocks)
        case events.JuryPolled() | events.SubPointPolled():
            return Aside("Ballot", blocks)
        case events.PartReported():
            return Aside("Study", blocks, event.part)
    return Aside("Moderator", blocks)


def _told(event: events.Event) -> str:
    return " ".join(block.text for block in narrate(event) if isinstance(block, Paragraph))
