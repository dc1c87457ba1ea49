"""Consensus, evidence, responsiveness and changes of stance."""

import pytest

from moot.core.statement import Claim
from moot.moderator import claims_to_put, responsiveness
from moot.moderator.consensus import evidence_strength
from tests.moderator.talks import NAMES, POINTS, Room

FUMES = ("Exhaust fumes would drop.", "Fewer fumes means less asthma.", "Fumes blacken facades.")


async def agreeing(sides="PPP", texts=FUMES, evidence="The air survey", room=None, **fields):
    room = room or Room(NAMES[:3])
    said = [(*each, evidence) for each in zip(NAMES, texts, sides, strict=False)]
    ruling = await room.round(*said, **{"confidence": 0.6, **fields})
    return ruling, next(iter(room.raised("consensus")), None)


async def test_confident_agreement_with_evidence_ends_the_talk():
    ruling, found = await agreeing()
    assert (found.status, found.stance, found.evidence_checked) == ("reached", "FOR", False)
    assert ruling.stop


@pytest.mark.parametrize(
    "case",
    [{"sides": "PPD"}, {"sides": "NNN"}, {"sides": "PP"}, {"confidence": 0.59}, {"sides": "P"}],
)
async def test_no_consensus(case):
    assert (await agreeing(**case))[1] is None


async def test_assigned_sides_are_no_beliefs():
    assert (await agreeing(room=Room(NAMES[:3], assigned=["Ana"])))[1] is None


@pytest.mark.parametrize(
    "case",
    [
        {"evidence": None},
        {"evidence": "N/A"},
        {"verified": ()},
        {"evidence": None, "confidence": None},
    ],
)
async def test_agreement_without_evidence_is_labelled_and_ends_nothing(case):
    ruling, found = await agreeing(**case)
    assert (found.status, found.label, ruling.stop) == ("hollow", "no_evidence", False)


async def test_agreement_for_unrelated_reasons():
    room = Room(NAMES[:2])
    said = [("Ana", POINTS[0], "P", "Air survey"), ("Ben", POINTS[2], "P", "Access audit")]
    assert not (await room.round(*said, confidence=0.9)).stop
    assert room.raised("consensus")[0].label == "unrelated_reasons"


async def test_with_documents_only_verified_evidence_counts():
    _, found = await agreeing(verified=[1])
    assert (found.status, found.evidence_checked) == ("reached", True)
    assert found.evidence_strength == pytest.approx(1 / 3)


async def test_a_missing_reading_leaves_it_to_a_model():
    room = Room(NAMES[:2])
    await room.say("Ana", FUMES[0], "P", evidence="Survey", confidence=0.9)
    assert not room.unread("Ben", FUMES[1], "P", evidence="Survey", confidence=0.9).stop
    assert room.raised("consensus")[0].status == "unclear"


@pytest.mark.parametrize(
    ("terms", "status"),
    [("if it costs under 40 million", "reached"), ("if it costs under 90 million", "unclear")],
)
async def test_conditional_agreement_needs_shared_terms(terms, status):
    room = Room(NAMES[:2])
    for name, conditions in (("Ana", "If it costs under 40 million"), ("Ben", terms)):
        await room.say(name, FUMES[0], "C", evidence="Survey", confidence=1, conditions=conditions)
    assert room.raised("consensus")[0].status == status


async def test_evidence_strength_of_typed_claims_and_of_prose():
    room = Room()
    claims = [Claim(id=1, text=POINTS[0], evidence="Survey"), Claim(id=2, text=POINTS[1])]
    await room.say("Ana", "Two reasons.", claims=claims)
    await room.say("Ben", "We should build it. Ridership rose 40% in Lyon.")
    await room.say("Chi", "We should build it. It would look lovely.")
    assert [evidence_strength(entry) for entry in room.transcript.entries] == [0.5, 1, 0]


async def opposed(judge="rules"):
    room = Room(NAMES[:4], judge)
    await room.round(
        ("Ana", POINTS[0], "P"),
        ("Ben", POINTS[1], "P"),
        ("Chi", f"{POINTS[3]} {POINTS[5]} {POINTS[7]}", "D"),
        ("Dev", POINTS[8], "D"),
    )
    return room, claims_to_put(room.transcript, "Ana", room.thresholds)


async def test_three_opposing_claims_are_put_from_each_opponent_in_turn():
    room, put = await opposed()
    assert [claim.text for claim in put] == [POINTS[3], POINTS[8], POINTS[5]]
    assert claims_to_put(room.transcript, "Ana", room.thresholds, missed=[5])[0].text == POINTS[7]


@pytest.mark.parametrize("judge", ["rules", "local"])
@pytest.mark.parametrize(
    ("text", "missed", "must_answer"),
    [
        ("@Chi @Dev. This answers claims 3, 4 and 6.", (3, 6, 4), True),
        ("@Chi a levy covers the debt, so school funding is safe.", (6, 4), True),
        (
            "@Chi a levy covers the construction debt. Batteries need no overhead wires.",
            (4,),
            False,
        ),
    ],
)
async def test_responsiveness_counts_answers_and_not_tags(judge, text, missed, must_answer):
    room, put = await opposed(judge)
    await room.say("Ana", text, "P", replies_to=(3, 4, 6))
    score = responsiveness(room.transcript.entries[-1], put, room.thresholds)
    assert (score.missed, score.must_answer) == (missed, must_answer)
    assert score.score == pytest.approx(1 - len(missed) / 3)
    assert "Chi" in score.tags


async def test_there_is_no_score_without_opponents_or_a_reading():
    room, put = await opposed()
    room.unread("Ana", POINTS[4], "P")
    assert responsiveness(room.transcript.entries[-1], put, room.thresholds) is None
    allies = Room()
    await allies.sides("PP")
    assert claims_to_put(allies.transcript, "Ana", allies.thresholds) == ()
    assert responsiveness(allies.transcript.entries[0], (), allies.thresholds) is None


@pytest.mark.parametrize(
    ("text", "fields", "claim"),
    [
        ("The construction debt worries me now.", {"persuaded_by": 3}, 3),
        ("I have moved.", {"persuaded_by": 3, "justification": "School funding and debt."}, 3),
        ("I concede that overhead wires spoil the squares.", {}, 6),
        ("I will go with the others.", {"persuaded_by": 3}, None),
        ("Exhaust fumes would drop less than I said.", {"persuaded_by": 1}, None),
        ("I have moved.", {"persuaded_by": 99}, None),
    ],
)
async def test_a_change_of_position_names_its_claim_or_follows_the_crowd(text, fields, claim):
    room, _ = await opposed()
    await room.say("Ana", text, "C", **fields)
    [change] = room.raised("stance_change")
    assert (change.before, change.after, change.claim) == ("FOR", "CONDITIONAL", claim)
    assert change.follows_crowd == (claim is None)


async def test_consensus_outranks_stagnation():
    room = Room(NAMES[:3])
    await agreeing(room=room)
    ruling, _ = await agreeing(room=room)
    assert [signal.kind for signal in ruling.signals] == ["consensus", "stagnation"]
    assert ruling.cause.kind == "consensus"
