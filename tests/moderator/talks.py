"""Short ways to hold a talk in front of the moderator."""

from moot.core.question import Question
from moot.core.reading import Reading
from moot.core.statement import Statement
from moot.core.thresholds import Thresholds
from moot.core.transcript import Transcript
from moot.judges import open_judge, read_round
from moot.moderator import Ruling, moderate

QUESTION = "Should the city build a new tram line?"
NAMES = ("Ana", "Ben", "Chi", "Dev", "Eli", "Fay", "Gus", "Hal", "Ida", "Jon")
SIDES = {"P": "FOR", "D": "AGAINST", "N": "NEUTRAL", "C": "CONDITIONAL"}
POINTS = (
    "Exhaust fumes would drop sharply.",
    "Commuters lose an hour daily in jams.",
    "Wheelchair users need level boarding.",
    "Construction debt would crowd out school funding.",
    "Tourists love riding them.",
    "Cyclists get their wheels caught between rails.",
    "Property values rise near stations.",
    "Drivers are hard to recruit.",
    "Overhead wires spoil historic squares.",
    "Federal grants expire soon.",
    "Snow clears quickly from tracks.",
    "Night noise disturbs residents.",
)


class Room:
    def __init__(self, members=(), judge="rules", question=QUESTION, assigned=(), **thresholds):
        self.thresholds = Thresholds(**thresholds)
        self.judge = open_judge(judge, self.thresholds)
        self.transcript = Transcript(Question(text=question, kind="motion"), members, assigned)

    def statement(self, speaker, text, side=None, evidence=None, before=(), **fields) -> Statement:
        skip = sum(len(each.claims) for each in before)
        claims = self.transcript.number_claims(text, 6, skip)
        fields.setdefault("claims", [c.model_copy(update={"evidence": evidence}) for c in claims])
        return Statement(
            turn=len(self.transcript) + len(before),
            speaker=speaker,
            text=text,
            position=SIDES.get(side, side),
            **fields,
        )

    async def read(self, speaker, text, side=None, **fields) -> Reading:
        return await self.judge.read(self.statement(speaker, text, side, **fields), self.transcript)

    async def say(self, speaker, text, side=None, *, last=False, **fields) -> Ruling:
        return await self._hear([self.statement(speaker, text, side, **fields)], last)

    async def round(self, *said, last=False, verified=None, **fields) -> Ruling:
        """Each of `said` is a speaker, a text and perhaps a side and evidence."""
        statements, number = [], len(self.transcript.steps)
        for each in said:
            statements.append(self.statement(*each, before=statements, round=number, **fields))
        return await self._hear(statements, last, verified)

    async def in_turn(self, texts, speakers=NAMES[:3]) -> list[Ruling]:
        return [await self.say(speakers[n % len(speakers)], t) for n, t in enumerate(texts)]

    async def sides(self, letters) -> list[Ruling]:
        """A new speaker with a new point for each letter."""
        return [await self.say(NAMES[n], POINTS[n], side) for n, side in enumerate(letters)]

    def unread(self, speaker, text, side=None, **fields) -> Ruling:
        statement = self.statement(speaker, text, side, **fields)
        stated = {"stance": statement.position, "confidence": statement.confidence}
        self.transcript.append(statement, Reading(judge="x", failure="down", **stated))
        return moderate(self.transcript, self.thresholds)

    def raised(self, kind):
        return [signal for signal in self.transcript.signals if signal.kind == kind]

    @property
    def ledger(self):
        return list(self.transcript.dissents.values())

    async def _hear(self, statements, last, verified=None) -> Ruling:
        readings = await read_round(self.judge, statements, self.transcript)
        for statement, reading in zip(statements, readings, strict=True):
            self.transcript.append(statement, reading, verified)
        return moderate(self.transcript, self.thresholds, last=last)
