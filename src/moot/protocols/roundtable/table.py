"""The state of a talk in turns: who is at the table, and what has been asked of whom."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from moot.core.errors import InputError
from moot.core.events import TurnTaken
from moot.core.panel import Member
from moot.core.personas import Persona
from moot.core.settings import Settings
from moot.core.text import sentences
from moot.core.transcript import Entry, Transcript
from moot.engine.chamber import Chamber
from moot.protocols.floor import Floor

_FAILURES_TO_LEAVE = 2


@dataclass(frozen=True)
class Length:
    """In statements after the openings."""

    fewest: int
    most: int


def length_of(settings: Settings, seats: int, *, all_speak: bool = False) -> Length:
    fewest, most = settings.min_statements, settings.max_statements
    if most is None:
        usual = settings.rounds * seats if settings.rounds else settings.statements_cap
        most = max(usual, fewest or 0)
    if fewest is None:
        fewest = min(settings.statements_floor, seats, most)
    if fewest > most:
        raise InputError(f"--min-statements {fewest} is more than --max-statements {most}.")
    return Length(max(fewest, seats), max(most, seats)) if all_speak else Length(fewest, most)


def persona_of(member: Member) -> Persona:
    """A seat without one speaks from its role and perspective alone."""
    return member.persona or Persona()


def word_cap(member: Member, settings: Settings) -> int:
    leads = persona_of(member).leadership in ("leader", "influencer")
    return member.max_words or (settings.leading_words if leads else settings.following_words)


def cut_to_words(text: str, cap: int) -> str:
    """As many whole sentences as fit in so many words."""
    if len(text.split()) <= cap:
        return text
    kept: list[str] = []
    for sentence in sentences(text):
        if len(kept) + len(sentence.split()) > cap:
            break
        kept += sentence.split()
    return " ".join(kept) or " ".join(text.split()[:cap]).rstrip(",;:") + "…"


class TableState:
    """All that the rules for stopping go by. It needs no chamber, so a journal can fill it too."""

    def __init__(self, members: Sequence[Member], transcript: Transcript, length: Length) -> None:
        self.members = members
        self.transcript = transcript
        self.length = length
        self.foreperson: str | None = None
        """With one, it is a jury: stated positions stay private, and everyone must speak."""
        self.turns: list[TurnTaken] = []
        self.heard: set[str] = set()
        """Those who have spoken since the openings."""
        self.failures_running: Counter[str] = Counter()

    def take(self, turn: TurnTaken) -> None:
        self.turns.append(turn)
        self.heard.add(turn.member)
        self.failures_running[turn.member] = 0

    @property
    def seated(self) -> list[Member]:
        """Those who gave an opening, and have not kept failing since."""
        return [
            member
            for member in self.members
            if member.name in self.transcript.latest
            and self.failures_running[member.name] < _FAILURES_TO_LEAVE
        ]

    @property
    def unheard(self) -> list[str]:
        return [member.name for member in self.seated if member.name not in self.heard]

    @property
    def turns_left(self) -> int:
        return self.length.most - len(self.turns)

    @property
    def only_the_unheard_fit(self) -> bool:
        return bool(self.foreperson) and len(self.unheard) >= self.turns_left

    def past_aim(self, settings: Settings) -> bool:
        return len(self.turns) >= max(settings.statements_aim, self.length.fewest)


class Table(TableState):
    def __init__(self, floor: Floor, length: Length) -> None:
        super().__init__(floor.chamber.panel.members, floor.transcript, length)
        self.floor = floor
        self.questions: dict[str, Entry] = {}
        """For each member who owes an answer, the statement that asked them."""
        self.refocus_until = 0
        self.announced: dict[str, dict[str, int]] = {}
        """The count of the last secret ballot, by the id of each question."""

    @property
    def chamber(self) -> Chamber:
        return self.floor.chamber

    @property
    def winding_up(self) -> bool:
        return self.past_aim(self.chamber.settings)
