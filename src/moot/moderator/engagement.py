"""Whether a statement really takes up what others said."""

from moot.core.reading import Concession
from moot.core.transcript import Entry, Transcript

_RECENT_CONCESSIONS = 12


def engaged_claims(entry: Entry) -> set[int]:
    """The claims that it rebuts, concedes, questions or builds on. Echoing one is not enough."""
    answered = set(entry.reading.answered_claims or ())
    if entry.reading.new_points:
        return answered
    reactions = (unit for unit in entry.reading.units if unit.kind in ("challenge", "concession"))
    echoed = {point.restates for point in entry.reading.points or ()}
    return answered & {
        unit.claim for unit in reactions if unit.kind == "concession" or unit.claim not in echoed
    }


def moves_talk_on(entry: Entry, transcript: Transcript) -> bool:
    """Answering a dissent, or conceding a claim on the question, is never idle or meta."""
    return entry.turn in transcript.dissent_answers or any(
        _gives_ground(entry, each, transcript) for each in entry.reading.concessions or ()
    )


def _gives_ground(entry: Entry, concession: Concession, transcript: Transcript) -> bool:
    """It yields a named claim that was not the speaker's own side, and not for the second time."""
    if concession.claim is None:
        return False
    source = transcript.source(concession.claim)
    held = transcript.position_before(entry) or entry
    if source.reading.meta or (source.side is not None and source.side == held.side):
        return False
    return not any(
        each.claim == concession.claim or each.what == concession.what
        for earlier in transcript.recent(_RECENT_CONCESSIONS)
        if earlier.speaker == entry.speaker and earlier.turn < entry.turn
        for each in earlier.reading.concessions or ()
    )
