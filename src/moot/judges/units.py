"""Concessions and argument units, from a statement's wording and the claims that it answers."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from moot.core.reading import Concession, KeyPoint, Unit, UnitKind
from moot.core.statement import Statement
from moot.core.text import sentences
from moot.core.transcript import Transcript, side_of
from moot.judges import phrases
from moot.judges.names import name_remover

# Wording is a hint, so these are fixed: higher for what is stated, lower for what is inferred.
_STATED, _WORDED, _INFERRED, _GUESSED = 0.9, 0.7, 0.5, 0.3
_MAX_SENTENCES = 200
_BECAUSE = re.compile(r"\b(?:because|since|given that|now that)\b\s*(.+)|[:;—]\s*(.+)", re.I)
_COUNTERS = re.compile(
    r"(?:but|however|yet|although|though|while|even (?:if|though|so)|of course|admittedly|"
    r"granted|sure|yes|it is true|nevertheless|still|on the other hand|despite)\b"
)
_CONCLUSION = re.compile(r"\b(?:should|must|ought|therefore|recommend|propose|need to|best)\b")


class Link(NamedTuple):
    """A sentence that answers an earlier claim."""

    sentence: str
    claim: int
    confidence: float


def find_concessions(
    statement: Statement, transcript: Transcript, addressed: Sequence[str], links: Sequence[Link]
) -> tuple[Concession, ...]:
    said = sentences(statement.text)[:_MAX_SENTENCES]
    without_names = name_remover(transcript)
    found: dict[int | str, Concession] = {}
    for sentence, following in zip(said, [*said[1:], ""], strict=False):
        if not phrases.concedes(sentence, opposed=True):
            continue
        # "Fair point." leaves what was conceded to the next sentence.
        empty = not phrases.substance(without_names(sentence))
        link = _best_link(following if empty else sentence, links, transcript, addressed)
        to = transcript.source(link.claim).speaker if link else _spoken_to(transcript, addressed)
        opposed = _were_opposed(statement.speaker, to, transcript)
        if not phrases.concedes(sentence, opposed=opposed or phrases.turns(following)):
            continue
        reason = _BECAUSE.search(sentence)
        why = (reason[1] or reason[2]) if reason else (following if empty else None)
        found.setdefault(
            link.claim if link else sentence,
            Concession(
                what=sentence,
                to=None if to == statement.speaker else to,
                why=why or statement.justification,
                claim=link.claim if link else None,
            ),
        )
    return tuple(found.values())


def argument_units(
    statement: Statement,
    transcript: Transcript,
    said: Sequence[str],
    points: Sequence[KeyPoint],
    links: Sequence[Link],
    concessions: Sequence[Concession],
) -> tuple[Unit, ...]:
    units = [
        Unit(kind="concession", text=each.what, confidence=_WORDED, claim=each.claim)
        for each in concessions
    ]
    without_names = name_remover(transcript)
    conceded = {each.claim for each in concessions}
    for link in links:
        opposed = _opposed(side_of(statement.position), transcript.source(link.claim).side)
        used = phrases.substance(without_names(link.sentence))
        adds = used - phrases.substance(transcript.claims[link.claim].text)
        if link.claim not in conceded and ((opposed and adds) or phrases.challenges(link.sentence)):
            units.append(
                Unit(
                    kind="challenge",
                    text=link.sentence,
                    confidence=link.confidence,
                    claim=link.claim,
                )
            )
    return (*_claims_and_evidence(statement, said, points), *units)


def _claims_and_evidence(
    statement: Statement, said: Sequence[str], points: Sequence[KeyPoint]
) -> list[Unit]:
    """In prose, one sentence is the conclusion, and the others back it or push against it."""
    evidence = {claim.id: claim.evidence for claim in statement.claims}
    conclusions = [point for point in points if _CONCLUSION.search(phrases.plain(point.text))]
    main = next(iter(conclusions or points), None)
    units = []
    for before, point in zip([None, *points], points, strict=False):
        kind: UnitKind = "claim"
        sure, about = _WORDED if point in conclusions else _INFERRED, point
        if point.text not in said or evidence[point.claim]:
            sure = _STATED
        elif main and point is not main and point not in conclusions:
            if _COUNTERS.match(phrases.plain(point.text)):
                kind, about = "challenge", before or main
            elif phrases.gives_evidence(point.text):
                kind, about = "evidence", main
            elif conclusions:
                kind, about, sure = "evidence", main, _GUESSED
        units.append(Unit(kind=kind, text=point.text, confidence=sure, claim=about.claim))
        if given := evidence.get(point.claim):
            units.append(Unit(kind="evidence", text=given, confidence=_STATED, claim=point.claim))
    return units


def _best_link(
    sentence: str, links: Sequence[Link], transcript: Transcript, addressed: Sequence[str]
) -> Link | None:
    return max(
        (link for link in links if link.sentence == sentence),
        key=lambda link: (transcript.source(link.claim).speaker in addressed, link.confidence),
        default=None,
    )


def _spoken_to(transcript: Transcript, addressed: Sequence[str]) -> str | None:
    if addressed:
        return addressed[0] if len(addressed) == 1 else None
    last = transcript.steps[-1] if transcript.steps else []
    return last[0].speaker if len(last) == 1 else None


def _were_opposed(speaker: str, other: str | None, transcript: Transcript) -> bool:
    held = [transcript.positions.get(name or "") for name in (speaker, other)]
    return _opposed(*(entry.side if entry else None for entry in held))


def _opposed(side: str | None, other: str | None) -> bool:
    return None not in (side, other) and side != other
