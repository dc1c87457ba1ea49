"""Which arguments survived, where minds changed, and what nobody answered."""

from collections import defaultdict
from statistics import fmean

from moot.core import events
from moot.core.findings import Argument, Chain, DebateFindings, TurningPoint
from moot.core.history import of_type
from moot.core.signals import Consensus
from moot.core.transcript import Entry
from moot.moderator.engagement import engaged_claims
from moot.protocols.floor import Floor

_CHAIN_LENGTH = 3


def findings(floor: Floor) -> DebateFindings | None:
    transcript, emitted = floor.transcript, floor.chamber.events
    if not transcript.entries:
        return None
    arguments = _arguments(floor)
    scores = of_type(events.ResponsivenessScored, emitted)
    answered = {claim for entry in transcript.entries for claim in _answers(floor, entry)}
    ignored = {claim for score in scores for claim in score.missed}
    ignored |= {
        c.id for d in transcript.dissents.values() if d.status == "unanswered" for c in d.points
    }
    by_member = defaultdict(list)
    for score in scores:
        by_member[score.member].append(score.score)
    consensus = transcript.last_signal.get("consensus")
    current = consensus and transcript.steps_since(consensus.turn) == 0
    return DebateFindings(
        rounds=len(transcript.steps),
        chains=_chains(floor, arguments),
        turning_points=_turning_points(floor),
        unanswered=tuple(arguments[c] for c in sorted(ignored - answered) if c in arguments),
        dissents=tuple(transcript.dissents.values()),
        consensus=consensus if current and isinstance(consensus, Consensus) else None,
        responsiveness={member: fmean(own) for member, own in by_member.items()},
        recommendations=tuple(
            e.recommendation for e in of_type(events.RecommendationGiven, emitted)
        ),
    )


def _answers(floor: Floor, entry: Entry) -> list[int]:
    source = floor.transcript.source
    return sorted(c for c in engaged_claims(entry) if source(c).speaker != entry.speaker)


def _arguments(floor: Floor) -> dict[int, Argument]:
    """The graph's nodes, by claim."""
    transcript = floor.transcript
    quotes = [event.quote for event in of_type(events.QuoteChecked, floor.chamber.events)]
    # Of a claim's quotations, one that failed decides.
    checks = {q.claim: q.check for q in sorted(quotes, key=lambda q: not q.check.verified)}
    reactions: dict[tuple[str, int | None], dict[str, None]] = defaultdict(dict)
    for entry in transcript.entries:
        for unit in entry.reading.units:
            if (
                unit.claim in transcript.claims
                and transcript.source(unit.claim).speaker != entry.speaker
            ):
                reactions[unit.kind, unit.claim][entry.speaker] = None
    return {
        claim.id: Argument(
            claim=claim.id,
            member=entry.speaker,
            turn=entry.turn,
            text=claim.text,
            evidence=claim.evidence or (checks[claim.id].quote if claim.id in checks else None),
            check=checks.get(claim.id),
            answers=tuple(_answers(floor, entry)),
            challenged_by=tuple(reactions["challenge", claim.id]),
            conceded_by=tuple(reactions["concession", claim.id]),
        )
        for entry in transcript.entries
        for claim in entry.points
    }


def _chains(floor: Floor, arguments: dict[int, Argument]) -> tuple[Chain, ...]:
    """Verified evidence counts most, then winning somebody over. A false quote counts against."""
    persuasive = {move.persuaded_by for move in of_type(events.Move, floor.chamber.events)}

    def strength(argument: Argument) -> float:
        support = 1 if argument.evidence else 0
        if argument.check:
            support = 3 if argument.check.verified else -1
        won = len(argument.conceded_by) + (argument.claim in persuasive)
        return support + 2 * won - 0.5 * len(argument.challenged_by)

    by_side: dict[str, dict[int, Argument]] = defaultdict(dict)
    for entry in floor.transcript.entries:
        if entry.reading.meta or (entry.side is None and entry.reading.stance is not None):
            continue
        restates = {point.claim: point.restates for point in entry.reading.points or ()}
        points = by_side[entry.reading.stance or entry.speaker]
        for argument in (arguments[claim.id] for claim in entry.points):
            # A point made twice enters once, in its better-supported wording.
            point = restates.get(argument.claim) or argument.claim
            points[point] = max(points.get(point, argument), argument, key=strength)
    best = {
        side: sorted(found.values(), key=strength, reverse=True) for side, found in by_side.items()
    }
    return tuple(
        Chain(side=side, arguments=tuple(sorted(found[:_CHAIN_LENGTH], key=lambda a: a.turn)))
        for side, found in best.items()
        if found
    )


def _turning_points(floor: Floor) -> tuple[TurningPoint, ...]:
    points = []
    for event in floor.chamber.events:
        if isinstance(event, events.Move) and event.moved:
            text, claim = event.sentence, event.persuaded_by
        elif isinstance(event, events.ConcessionDetected):
            text, claim = event.sentence, event.concession.claim
        else:
            continue
        points.append(TurningPoint(member=event.member, turn=event.turn, text=text, claim=claim))
    return tuple(points)
