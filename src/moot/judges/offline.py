"""The steps of a reading without a chat model. `rules` and `local` differ only in their Sense."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from moot.core.reading import KeyPoint, Reading
from moot.core.statement import Claim, Statement
from moot.core.text import key_sentences, sentences
from moot.core.thresholds import Thresholds
from moot.core.transcript import Transcript, side_of
from moot.judges.base import claims_in_play, own_account
from moot.judges.names import name_remover
from moot.judges.phrases import substance
from moot.judges.units import Link, argument_units, find_concessions

_REMEMBERED_STATEMENTS = 30
_ANSWERABLE_STATEMENTS = 12
_MAX_SENTENCES = 16
_COPIED_SHARE = 0.6


class Match(NamedTuple):
    novelty: float
    restated: int | None = None
    """Index of the earlier text that the point restates."""


class Answer(NamedTuple):
    """Indexes of a sentence and of the claim that it answers."""

    sentence: int
    claim: int
    confidence: float


class Sense(Protocol):
    name: str

    def says_something(self, sentence: str) -> bool: ...

    def agrees(self, said: Sequence[str]) -> bool | None: ...

    def is_meta(self, said: Sequence[str], question: str) -> bool | None: ...

    def match(self, point: str, earlier: Sequence[str], question: str) -> Match: ...

    def answers(self, said: Sequence[str], claims: Sequence[str], question: str) -> list[Answer]:
        """At most one for each claim."""


def read_offline(
    sense: Sense, statement: Statement, transcript: Transcript, thresholds: Thresholds
) -> Reading:
    question = transcript.question.text
    account = own_account(sense.name, statement, transcript)
    said = key_sentences(f"{statement.text}\n{statement.justification or ''}", _MAX_SENTENCES)
    points = _key_points(sense, statement, transcript, account.addressed, thresholds)
    links = _links(sense, statement, transcript, account.addressed, said)
    concessions = find_concessions(statement, transcript, account.addressed, links)
    return account.model_copy(
        update={
            "core_claim": points[0].text if points else None,
            "points": points,
            "novelty": novelty_of(points),
            "units": argument_units(statement, transcript, said, points or (), links, concessions),
            "agrees": sense.agrees(said),
            "concessions": concessions,
            "meta": sense.is_meta(said, question),
            "answered_claims": tuple(sorted(link.claim for link in links)),
            "answered_turns": turns_of({link.claim for link in links}, transcript),
        }
    )


def novelty_of(points: Sequence[KeyPoint] | None) -> float | None:
    return None if points is None else max((point.novelty for point in points), default=0.0)


def turns_of(claims: set[int], transcript: Transcript) -> tuple[int, ...]:
    return tuple(sorted({transcript.source(claim).turn for claim in claims}))


def same_point(sense: Sense, question: str, a: str, b: str) -> bool:
    """Whether each text makes all of the other's points."""

    def covered(text: str, by: str) -> bool:
        earlier = [by, *sentences(by)[:_MAX_SENTENCES]]
        points = [each for each in key_sentences(text, _MAX_SENTENCES) if substance(each)]
        matches = (sense.match(point, earlier, question) for point in points)
        return bool(points) and all(match.restated is not None for match in matches)

    return a.casefold().split() == b.casefold().split() or (covered(a, b) and covered(b, a))


def _key_points(
    sense: Sense,
    statement: Statement,
    transcript: Transcript,
    addressed: Sequence[str],
    thresholds: Thresholds,
) -> tuple[KeyPoint, ...] | None:
    if not statement.claims:
        return () if len(statement.text) < thresholds.judge_substance_characters else None
    question = transcript.question.text
    earlier = claims_in_play(statement, transcript, addressed, _REMEMBERED_STATEMENTS)
    earlier.sort(key=lambda claim: claim.id)
    side = side_of(statement.position)
    rival = {c.id for c in earlier if side and transcript.source(c.id).side not in (None, side)}
    without_names = name_remover(transcript)
    points = []
    for claim in statement.claims:
        if sense.says_something(without_names(claim.text)):
            # What resembles the other side's point is a reply to it, unless it is a copy.
            sources = [c for c in earlier if c.id not in rival or _copies(claim.text, c.text)]
            texts = [each.text for each in sources]
            novelty, restated = sense.match(claim.text, texts, question) if texts else Match(1)
            restates = None if restated is None else sources[restated].id
            points.append(
                KeyPoint(
                    claim=claim.id, text=claim.text, novelty=round(novelty, 4), restates=restates
                )
            )
    return tuple(points)


def _copies(text: str, original: str) -> bool:
    used, source = substance(text), substance(original)
    return len(used & source) >= _COPIED_SHARE * len(used | source)


def _links(
    sense: Sense,
    statement: Statement,
    transcript: Transcript,
    addressed: Sequence[str],
    said: Sequence[str],
) -> list[Link]:
    """Which sentence answers which claim. Only the words count, never a cited id or a tag."""
    question = transcript.question.text
    claims: list[Claim] = [
        claim
        for claim in claims_in_play(statement, transcript, addressed, _ANSWERABLE_STATEMENTS)
        if transcript.source(claim.id).speaker != statement.speaker
    ]
    nameless = list(map(name_remover(transcript), said))
    kept = [index for index, each in enumerate(nameless) if sense.says_something(each)]
    if not claims or not kept:
        return []
    found = sense.answers([nameless[i] for i in kept], [claim.text for claim in claims], question)
    return [
        Link(said[kept[sentence]], claims[claim].id, round(confidence, 4))
        for sentence, claim, confidence in found
    ]
