import pytest

from tests.moderator.talks import NAMES, POINTS, Room

META = "Your critique of our analytical framework is an epistemological one."
POLITE = [f"That's a fair point, and you raise valid points, but {p.lower()}" for p in POINTS[:10]]


def alarms(room):
    return [(signal.turn, signal.alarm, signal.action) for signal in room.raised("meta_debate")]


@pytest.mark.parametrize(
    ("text", "question", "meta"),
    [
        ("One methodological caveat aside, ridership doubled in Lyon.", "Trams?", False),
        ("Those are invalid points, and your critique fails.", "Trams?", False),
        ("You’re correct that this is methodological.", "Trams?", True),
        ("You're correct that this is methodological.", "Is it a methodological flaw?", False),
    ],
)
async def test_the_rules_judge_needs_two_whole_phrases(text, question, meta):
    assert (await Room(question=question).read("Ana", text)).meta is meta


@pytest.mark.parametrize("judge", ["rules", "local"])
@pytest.mark.parametrize(("count", "expected"), [(7, [(9, 1, "refocus")]), (6, [])])
async def test_the_alarm_needs_seven_of_ten(judge, count, expected):
    room = Room(judge=judge)
    await room.in_turn([*[META] * count, *POINTS][:10])
    assert alarms(room) == expected


async def test_polite_statements_that_argue_the_question_raise_no_alarm():
    room = Room(judge="local")
    await room.in_turn(POLITE)
    assert not any(entry.reading.meta for entry in room.transcript.entries)
    assert alarms(room) == []


async def test_two_rounds_are_the_window_and_one_more_ends_the_debate():
    room, said = Room(NAMES[:3]), [(name, META) for name in NAMES[:3]]
    rulings = [await room.round(*said) for _ in range(3)]
    assert [ruling.action for ruling in rulings] == [None, "refocus", "stop"]
    assert alarms(room) == [(5, 1, "refocus"), (8, 2, "stop")]


async def test_the_window_is_six_at_least():
    room = Room(NAMES[:2])
    for _ in range(3):
        await room.round(("Ana", META), ("Ben", META))
    assert alarms(room) == [(5, 1, "refocus")]


async def test_a_round_back_on_the_question_is_no_second_alarm():
    room, said = Room(NAMES[:3]), [(name, META) for name in NAMES[:3]]
    await room.round(*said)
    await room.round(*said)
    assert (await room.round(*said[:2], ("Chi", POINTS[0]))).action is None


async def test_an_alarm_in_the_last_round_ends_the_debate():
    room, said = Room(NAMES[:3]), [(name, META) for name in NAMES[:3]]
    await room.round(*said)
    assert (await room.round(*said, last=True)).cause.kind == "meta_debate"
    assert alarms(room) == [(5, 1, "stop")]


async def test_in_turn_the_second_alarm_waits_for_a_turn_a_seat():
    room = Room()
    await room.in_turn([META] * 13)
    assert alarms(room) == [(9, 1, "refocus"), (12, 2, "stop")]


async def test_conceding_a_claim_on_the_question_is_not_meta_debate():
    room = Room()
    await room.in_turn(POINTS[:10], speakers=["Ana"])
    await room.in_turn([f"I must concede your observation: {p}" for p in POINTS[:10]], NAMES[1:])
    assert room.transcript.entries[-1].reading.meta
    assert alarms(room) == []
