"""A discussion so far: its statements, their readings, and the signals raised on them.

Appending and every lookup take time that does not grow with the length of the talk.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from unicodedata import normalize

from moot.core.question import NEUTRAL, Question
from moot.core.reading import Reading
from moot.core.signals import Dissent, Signal
from moot.core.statement import Claim, Statement
from moot.core.text import key_sentences, terms

_RAREST_TERMS = 6
_CLAIMS_PER_TERM = 8


def side_of(stance: str | None) -> str | None:
    """A stance in a form that can be compared. NEUTRAL is no side."""
    side = " ".join(normalize("NFKC", stance or "").casefold().split()).rstrip(".")
    return side if side not in ("", NEUTRAL.casefold()) else None


@dataclass(frozen=True)
class Entry:
    statement: Statement
    reading: Reading
    verified: frozenset[int] | None = None
    """Ids of its claims whose quotes were found in the documents. None without documents."""

    @property
    def turn(self) -> int:
        return self.statement.turn

    @property
    def speaker(self) -> str:
        return self.statement.speaker

    @property
    def side(self) -> str | None:
        return side_of(self.reading.stance)

    @property
    def points(self) -> tuple[Claim, ...]:
        """Its claims that say something: all of them, if the judge could not tell."""
        if self.reading.points is None:
            return self.statement.claims
        kept = {point.claim for point in self.reading.points}
        return tuple(claim for claim in self.statement.claims if claim.id in kept)


class Transcript:
    """`members` is the whole panel, if known. `assigned` are those who were given their side."""

    def __init__(
        self, question: Question, members: Iterable[str] = (), assigned: Iterable[str] = ()
    ) -> None:
        self.question = question
        self.members = tuple(members)
        self.assigned = frozenset(assigned)
        self.entries: list[Entry] = []
        self.steps: list[list[Entry]] = []
        """The entries in groups: a parallel round, or a statement made in turn."""
        self.latest: dict[str, Entry] = {}
        self.positions: dict[str, Entry] = {}
        """Each speaker's latest entry with a stance, the most recent speaker last."""
        self.sides: Counter[str] = Counter()
        self.claims: dict[int, Claim] = {}
        self.signals: list[Signal] = []
        self.last_signal: dict[str, Signal] = {}
        self.dissents: dict[int, Dissent] = {}
        """The ledger: every dissent as it now stands, by id."""
        self.dissent_of: dict[str, int] = {}
        """The id of each speaker's latest dissent."""
        self.dissent_answers: set[int] = set()
        """Turns that answered a dissent."""
        self.ending = False
        """The latest step is the last that the talk is allowed."""
        self._open: dict[int, Dissent] = {}
        self._by_turn: dict[int, Entry] = {}
        self._step_of: dict[int, int] = {}
        self._position_before: dict[int, Entry] = {}
        self._source: dict[int, Entry] = {}
        self._claims_with: defaultdict[str, list[int]] = defaultdict(list)
        self._last_claim = 0

    def __len__(self) -> int:
        return len(self.entries)

    def append(
        self, statement: Statement, reading: Reading, verified: Iterable[int] | None = None
    ) -> Entry:
        entry = Entry(statement, reading, None if verified is None else frozenset(verified))
        if not self._continues_round(statement):
            self.steps.append([])
        self.steps[-1].append(entry)
        self.entries.append(entry)
        self._by_turn[entry.turn] = self.latest[entry.speaker] = entry
        self._step_of[entry.turn] = len(self.steps) - 1
        if reading.stance is not None:
            self._take_position(entry)
        for claim in statement.claims:
            self.claims[claim.id] = claim
            self._source[claim.id] = entry
            self._last_claim = max(self._last_claim, claim.id)
        for claim in entry.points:
            for term in terms(claim.text):
                self._claims_with[term].append(claim.id)
        return entry

    def record(self, signal: Signal) -> None:
        self.signals.append(signal)
        self.last_signal[signal.kind] = signal
        if isinstance(signal, Dissent):
            if signal.id not in self.dissents:
                self.dissent_of.update(dict.fromkeys(signal.speakers, signal.id))
            self.dissents[signal.id] = self._open[signal.id] = signal
            self.dissent_answers.update(signal.answer_turns)
            if signal.status != "open":
                del self._open[signal.id]

    def number_claims(self, text: str, limit: int, skip: int = 0) -> tuple[Claim, ...]:
        """A text's key sentences as the next claims, after `skip` that are not yet appended."""
        numbered = enumerate(key_sentences(text, limit), self._last_claim + skip + 1)
        return tuple(Claim(id=number, text=sentence) for number, sentence in numbered)

    @property
    def seats(self) -> int:
        return max(len(self.members), len(self.latest))

    @property
    def open_dissents(self) -> list[Dissent]:
        """The queue, newest first."""
        return list(reversed(self._open.values()))

    def at(self, turn: int) -> Entry:
        return self._by_turn[turn]

    def source(self, claim: int) -> Entry:
        """The entry that made a claim."""
        return self._source[claim]

    def steps_since(self, turn: int) -> int:
        return len(self.steps) - 1 - self._step_of[turn]

    def position_before(self, entry: Entry) -> Entry | None:
        """For an entry with a stance, the same speaker's previous one."""
        return self._position_before.get(entry.turn)

    def changed_position(self, entry: Entry) -> bool:
        before = self.position_before(entry)
        return before is not None and before.side != entry.side

    def recent(self, count: int) -> list[Entry]:
        """The last `count` entries, and more rather than part of a round."""
        steps: list[list[Entry]] = []
        for step in reversed(self.steps):
            if count <= 0:
                break
            steps.append(step)
            count -= len(step)
        return [entry for step in reversed(steps) for entry in step]

    def claims_like(self, text: str) -> Sequence[Claim]:
        """A bounded number of points, of any age, that share the text's rarest words."""
        known = [term for term in terms(text) if term in self._claims_with]
        known.sort(key=lambda term: (len(self._claims_with[term]), term))
        found: set[int] = set()
        for term in known[:_RAREST_TERMS]:
            uses = self._claims_with[term]
            found.update(uses[: _CLAIMS_PER_TERM // 2], uses[-_CLAIMS_PER_TERM // 2 :])
        return [self.claims[claim] for claim in sorted(found)]

    def _continues_round(self, statement: Statement) -> bool:
        if statement.round is None or not self.entries:
            return False
        last = self.entries[-1].statement
        return (last.stage, last.round) == (statement.stage, statement.round)

    def _take_position(self, entry: Entry) -> None:
        if before := self.positions.pop(entry.speaker, None):
            self._position_before[entry.turn] = before
            if before.side is not None:
                self.sides[before.side] -= 1
                if not self.sides[before.side]:
                    del self.sides[before.side]
        self.positions[entry.speaker] = entry
        if entry.side is not None:
            self.sides[entry.side] += 1
