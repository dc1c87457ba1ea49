"""Whether everyone agrees, and whether the agreement rests on anything."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

from moot.core.question import CONDITIONAL
from moot.core.signals import Consensus
from moot.core.statement import Claim
from moot.core.text import overlap, terms, words
from moot.core.thresholds import Thresholds
from moot.core.transcript import Entry, Transcript, side_of
from moot.judges.contrast import differs
from moot.judges.phrases import substance

_NO_EVIDENCE = {"", "none", "null", "n a", "na", "no evidence", "unknown"}
_LIKELY = 0.5
_LARGEST_PANEL = 100


def watch_consensus(transcript: Transcript, thresholds: Thresholds) -> Iterator[Consensus]:
    """Every seat must agree. An assigned side is no belief, so it leaves this to the ballot."""
    step = transcript.steps[-1]
    if transcript.assigned or transcript.seats > _LARGEST_PANEL:
        return
    entries = step if len(step) > 1 else list(transcript.latest.values())
    found = _consensus_of(entries, transcript.question.text, thresholds)
    if found and len(entries) == transcript.seats:
        yield found


def _consensus_of(
    entries: Sequence[Entry], question: str, thresholds: Thresholds
) -> Consensus | None:
    """Judge one entry from each member. None when stances or confidence rule a consensus out."""
    stated = [entry for entry in entries if entry.reading.stance is not None]
    sides = {entry.side for entry in stated}
    confidences = [entry.reading.confidence for entry in entries]
    if len(entries) < thresholds.consensus_members or len(sides) != 1 or None in sides:
        return None
    if any(each is not None and each < thresholds.consensus_confidence for each in confidences):
        return None
    stance = stated[0].reading.stance or ""
    strength = fmean(evidence_strength(entry) for entry in entries)

    def found(reason: str, **fields: Any) -> Consensus:
        turns = sorted(entry.turn for entry in entries)
        return Consensus(
            turn=turns[-1],
            reason=reason,
            evidence=tuple(turns),
            stance=stance,
            evidence_strength=strength,
            evidence_checked=all(entry.verified is not None for entry in entries),
            **fields,
        )

    if strength <= thresholds.consensus_evidence + 1e-9:
        return found(
            f"All hold {stance}, with little evidence", status="hollow", label="no_evidence"
        )
    if len(stated) < len(entries) or None in confidences or any(e.reading.unknown for e in entries):
        return found("A stance, a confidence or a reading is missing", status="unclear")
    if sides == {side_of(CONDITIONAL)}:
        if not _same_conditions(entries, thresholds):
            return found("All are CONDITIONAL, perhaps on different terms", status="unclear")
    elif not any(_related(a, b, question) for a, b in combinations(entries, 2)):
        reason = f"All hold {stance}, for unrelated reasons"
        return found(reason, status="hollow", label="unrelated_reasons")
    return found(
        f"All hold {stance}, with confidence and evidence", status="reached", action="stop"
    )


def evidence_strength(entry: Entry) -> float:
    """The share of a statement's claims with evidence, verified if there are documents."""
    support = _support(entry)
    return fmean(support.values()) if support else 0.0


def unsupported_claims(entry: Entry) -> list[Claim]:
    return [claim for claim, supported in _support(entry).items() if not supported]


def _support(entry: Entry) -> dict[Claim, bool]:
    units = [u for u in entry.reading.units if u.kind == "evidence" and u.confidence >= _LIKELY]
    used_as_evidence = {unit.text for unit in units}
    claims = [each for each in entry.points if each.evidence or each.text not in used_as_evidence]
    if entry.verified is not None:
        supported = set(entry.verified)
    else:
        offered = [(claim.id, claim.evidence or "") for claim in claims]
        offered += [(unit.claim, unit.text) for unit in units if unit.claim is not None]
        supported = {claim for claim, text in offered if " ".join(words(text)) not in _NO_EVIDENCE}
    return {claim: claim.id in supported for claim in claims}


def _same_conditions(entries: Sequence[Entry], thresholds: Thresholds) -> bool:
    conditions = [entry.statement.conditions or "" for entry in entries]
    return all(
        overlap(a, b) > thresholds.judge_restated_overlap and not (differs(a, b) or differs(b, a))
        for a, b in combinations(conditions, 2)
    )


def _related(a: Entry, b: Entry, question: str) -> bool:
    """They go back to one claim, or their reasons share a word that the question lacks."""
    shared_words = (_reasons(a) & _reasons(b)) - terms(question)
    return bool(shared_words or _claims_used(a) & _claims_used(b))


def _reasons(entry: Entry) -> set[str]:
    texts = (text for claim in entry.points for text in (claim.text, claim.evidence or ""))
    return {term for text in texts for term in substance(text)}


def _claims_used(entry: Entry) -> set[int]:
    points = entry.reading.points or ()
    return {point.restates or point.claim for point in points} | set(
        entry.reading.answered_claims or ()
    )
