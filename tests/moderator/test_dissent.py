from itertools import permutations

import pytest

from moot.moderator import close_dissents, dissent_owed, must_answer
from tests.moderator.talks import NAMES, POINTS, Room

REBUTS = "Dev, the construction debt is covered by a levy, so school funding is safe."
QUESTIONS = "@Dev how much school funding would the debt really take?"
CONCEDES = "I concede that construction debt would crowd out school funding, Dev."
LIP_SERVICE = "Thanks Dev, I hear you. Anyway, tourists love riding them."


async def after_dissent(members=NAMES[:6], judge="rules", settings=None, **fields):
    room = Room(members, judge, **settings or {})
    await room.sides("PPP")
    await room.say("Dev", POINTS[3], "D", **fields)
    return room


@pytest.mark.parametrize("judge", ["rules", "local"])
@pytest.mark.parametrize("second", [QUESTIONS, CONCEDES])
async def test_a_dissent_closes_after_two_real_answers(judge, second):
    room = await after_dissent(judge=judge)
    [dissent] = room.ledger
    assert (dissent.speakers, dissent.side, dissent.majority) == (("Dev",), "AGAINST", "FOR")
    assert [claim.text for claim in dissent.points] == [POINTS[3]]
    assert (await room.say("Ana", REBUTS, "P")).action == "hear_dissent"
    assert (await room.say("Ben", second, "P")).action is None
    [dissent] = room.ledger
    assert (dissent.status, dissent.answered_by) == ("answered", ("Ana", "Ben"))


async def test_no_order_of_an_even_split_has_a_dissent():
    for order in set(permutations("PPDDN")):
        for members in ((), NAMES[:5]):
            room = Room(members)
            await room.sides(order)
            assert room.ledger == [], order


async def test_a_second_dissent_queues_first_and_erases_nothing():
    room = Room()
    await room.sides("PPPDPD")
    assert [dissent.evidence for dissent in room.ledger] == [(3,), (5,)]
    assert [dissent.speakers for dissent in room.transcript.open_dissents] == [("Fay",), ("Dev",)]


async def test_joining_a_side_that_has_caught_up_is_no_dissent():
    room = Room()
    await room.sides("PPPDDDD")
    assert [dissent.evidence for dissent in room.ledger] == [(3,), (4,)]


async def test_one_speaker_is_no_majority():
    room = Room()
    for point in POINTS[:3]:
        await room.say("Ana", point, "P")
    await room.say("Ben", POINTS[3], "D")
    assert room.ledger == []


@pytest.mark.parametrize("order", list(permutations(zip(NAMES, POINTS, "PPD", strict=False))))
async def test_a_blind_round_has_the_same_dissenter_in_every_order(order):
    room = Room(NAMES[:3])
    await room.round(*order)
    assert [(each.speakers, each.answers_asked) for each in room.ledger] == [(("Chi",), 2)]


async def test_a_rounds_dissents_for_one_side_are_heard_together():
    room = Room(NAMES[:6])
    await room.round(*zip(NAMES, POINTS, "PPPDPD", strict=False))
    [dissent] = room.ledger
    assert (dissent.speakers, len(dissent.points)) == (("Dev", "Fay"), 2)
    assert must_answer(room.transcript, room.thresholds) == ["Ana", "Ben", "Chi", "Eli"]


async def test_a_panel_of_two_has_no_dissent():
    room = Room(NAMES[:2])
    await room.round(*zip(NAMES, POINTS, "PD", strict=False))
    assert room.ledger == []


async def test_mood_is_no_side():
    room = Room()
    await room.sides("PPP")
    await room.say("Dev", "I strongly disagree, this is a terrible idea.")
    await room.say("Eli", POINTS[4], "neutral")
    assert room.ledger == []


async def test_a_side_is_the_same_however_it_is_typed():
    room = Room()
    await room.sides(["FOR", "for", "For.", "ＦＯＲ"])
    assert (room.ledger, room.transcript.sides) == ([], {"for": 4})


async def test_the_window_narrows_who_counts():
    for window, last_dissents in ((0, False), (3, True)):
        room = Room(dissent_window=window)
        await room.sides("DDDPPPD")
        assert (room.ledger[-1].evidence == (6,)) == last_dissents


@pytest.mark.parametrize(
    ("members", "fields", "asked"),
    [
        (6, {}, 2),
        (6, {"objection": "It bankrupts the city."}, 3),
        (6, {"confidence": 0.4}, 1),
        (6, {"confidence": 0.5}, 2),
    ],
)
async def test_how_many_answers_a_dissent_asks_for(members, fields, asked):
    room = await after_dissent(NAMES[:members], **fields)
    assert room.ledger[0].answers_asked == asked


async def test_it_asks_no_more_answers_than_there_are_other_members():
    room = Room(NAMES[:3])
    await room.sides("PP")
    await room.say("Chi", "I can't support this. Debt would balloon.", "D")
    assert (room.ledger[0].blocking, room.ledger[0].answers_asked) == (True, 2)


@pytest.mark.parametrize("judge", ["rules", "local"])
@pytest.mark.parametrize(
    "text", [LIP_SERVICE, "@Dev", REBUTS.removeprefix("Dev, "), f"Dev: {POINTS[3]}"]
)
async def test_lip_service_gets_one_more_try(judge, text):
    room = await after_dissent(judge=judge)
    await room.say("Ana", text, "P", replies_to=(4,))
    assert room.ledger[0].lip_service == ("Ana",)
    assert must_answer(room.transcript, room.thresholds)[0] == "Ana"
    await room.say("Ben", QUESTIONS, "P")
    assert must_answer(room.transcript, room.thresholds) == ["Ana"]
    await room.say("Ana", text, "P")
    assert room.ledger[0].status == "unanswered"
    assert dissent_owed(room.transcript, "Ana", room.thresholds) is None


async def test_a_retry_can_succeed_in_parallel_rounds():
    room = await after_dissent()
    await room.round(("Ana", REBUTS), ("Ben", LIP_SERVICE), ("Chi", LIP_SERVICE))
    assert must_answer(room.transcript, room.thresholds) == ["Ben", "Chi"]
    await room.round(("Ana", POINTS[6]), ("Ben", LIP_SERVICE), ("Chi", QUESTIONS))
    assert (room.ledger[0].status, room.ledger[0].answered_by) == ("answered", ("Ana", "Chi"))


async def test_an_unread_reply_uses_up_no_try_and_the_wait_is_bounded():
    room = await after_dissent(settings={"dissent_max_wait": 2})
    room.unread("Ana", LIP_SERVICE)
    assert (room.ledger[0].status, room.ledger[0].lip_service) == ("open", ())
    room.unread("Ben", LIP_SERVICE)
    assert room.ledger[0].status == "unanswered"


async def test_repeating_a_dissent_opens_no_other_but_a_first_objection_does():
    room = await after_dissent()
    await room.say("Ana", REBUTS, "P")
    await room.say("Ben", QUESTIONS, "P")
    await room.say("Dev", POINTS[3], "D")
    assert len(room.ledger) == 1
    await room.say("Dev", POINTS[3], "D", objection="It breaks the debt ceiling.")
    assert [dissent.blocking for dissent in room.ledger] == [False, True]


async def test_a_dissent_is_adopted_when_the_majority_moves():
    room = await after_dissent()
    await room.say("Ana", CONCEDES, "D")
    await room.say("Ben", CONCEDES, "D")
    assert room.ledger[0].status == "adopted"


async def test_an_open_dissent_outranks_stagnation_and_ends_unanswered():
    room = await after_dissent()
    await room.say("Ana", "I agree.", "P")
    ruling = await room.say("Ben", "I agree.", "P")
    assert room.raised("stagnation")
    assert ruling.action == "hear_dissent"
    assert [dissent.status for dissent in close_dissents(room.transcript)] == ["unanswered"]
    assert room.transcript.open_dissents == []
