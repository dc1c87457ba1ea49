import pytest

from tests.moderator.talks import NAMES, POINTS, Room

both_judges = pytest.mark.parametrize("judge", ["rules", "local"])


def stalls(room):
    return [(signal.turn, signal.reason) for signal in room.raised("stagnation")]


async def test_one_fact_retold_in_different_words():
    room = Room(judge="local", question="Is the store liable?")
    await room.in_turn(
        [
            "The store had no warning sign by the spill.",
            "There wasn't any sign to warn shoppers about the wet floor.",
            "They failed to put up a caution sign near the puddle.",
            "Nobody put out a sign warning of the spill.",
        ]
    )
    assert stalls(room) == [(3, "no_new_points")]


@both_judges
async def test_a_run_of_bare_agreement(judge):
    room = Room(judge=judge)
    rulings = await room.in_turn(["I agree.", "I agree.", "You’re right, Ana.", "Same here!"])
    assert stalls(room) == [(3, "empty_agreement")]
    assert [ruling.stop for ruling in rulings] == [False, False, False, True]


@both_judges
async def test_each_adds_something(judge):
    room = Room(judge=judge)
    await room.in_turn(POINTS)
    assert stalls(room) == []


@both_judges
async def test_two_new_then_two_repeats(judge):
    room = Room(judge=judge)
    await room.in_turn([*POINTS[:2], *POINTS[:2]])
    assert stalls(room) == [(3, "no_new_points")]


@both_judges
async def test_not_exactly_with_reasons(judge):
    room = Room(judge=judge)
    await room.in_turn([*POINTS[:2], f"Not exactly. {POINTS[5]}", f"Not exactly: {POINTS[8]}"])
    assert stalls(room) == []
    assert not any(entry.reading.agrees for entry in room.transcript.entries)


async def test_one_speaker_saying_the_same_is_similar_statements():
    room = Room()
    await room.say("Ben", POINTS[0])
    await room.in_turn([POINTS[1]] * 3, speakers=["Ana"])
    assert stalls(room) == [(3, "similar_statements")]


async def test_short_statements_wind_down_from_the_eighth():
    room = Room()
    await room.in_turn([*POINTS[:5], "Okay.", POINTS[6], "Okay."])
    assert stalls(room) == [(7, "winding_down")]


@pytest.mark.parametrize(("side", "expected"), [("P", [(7, "one_sided")]), ("N", [])])
async def test_everyone_on_one_side_with_little_to_add(side, expected):
    room = Room()
    long = " ".join(POINTS[:3])
    await room.sides("PPPP")
    for turn in range(3):
        await room.say("Ana", long if turn % 2 else f"{POINTS[3]} {POINTS[1]}", "P")
    await room.say("Eli", POINTS[9], side)
    assert stalls(room) == expected


async def test_a_change_of_position_is_progress():
    room = Room()
    await room.sides("PD")
    await room.say("Ana", POINTS[0], "P")
    await room.say("Ben", POINTS[1], "C")
    assert stalls(room) == []


async def test_conceding_a_claim_is_progress_once():
    room = Room()
    concession = "I concede that exhaust fumes would drop sharply."
    await room.sides("PD")
    for speaker, text, side in [("Ana", POINTS[0], "P"), ("Ben", concession, "D")] * 2:
        await room.say(speaker, text, side)
    assert stalls(room) == [(5, "no_new_points")]


async def test_answering_a_dissent_is_progress():
    room = Room()
    await room.sides("PPPD")
    for speaker in ("Ana", "Ben", "Chi"):
        await room.say(speaker, "Dev, a levy covers the construction debt, not school funding.")
        await room.say("Dev", POINTS[3])
    assert [turn for turn, reason in stalls(room) if reason == "no_new_points"] == [8, 9]


@pytest.mark.parametrize("seat", range(3))
async def test_a_whole_parallel_round_must_add_nothing(seat):
    room = Room(NAMES[:3])
    same = list(zip(NAMES[:3], POINTS, strict=False))
    await room.round(*same)
    await room.round(*same[:seat], (NAMES[seat], POINTS[5]), *same[seat + 1 :])
    assert stalls(room) == []
    await room.round(*same)
    assert stalls(room) == [(8, "no_new_points")]


async def test_unknown_never_stops_a_run():
    room = Room()
    assert not any(room.unread(name, "I agree.", "P", confidence=1).stop for name in NAMES)


@both_judges
@pytest.mark.parametrize(
    "texts",
    [
        ["Es muy caro.", "Los vecinos lo quieren.", "No es legal.", "Hay menos ruido."],
        [
            "Die Kosten steigen.",
            "Die Luft wird besser.",
            "Das ist zu laut.",
            "Das ist nicht zu laut.",
        ],
        ["有轨电车可以减少污染。", "建设成本太高了。", "居民会觉得很吵。", "居民不会觉得很吵。"],
        ["Это слишком дорого.", "Воздух станет чище.", "Пробок будет меньше.", "Людям удобно."],
        ["यह बहुत महंगा है।", "ग्राहक नाराज़ होंगे।", "कर्मचारी खुश रहेंगे।", "भर्ती आसान होगी।"],
    ],
)
async def test_other_languages_stagnate_only_by_repeating(judge, texts):
    room = Room(judge=judge)
    await room.in_turn(texts)
    assert all(entry.reading.new_points for entry in room.transcript.entries)
    await room.in_turn(texts[:2])
    assert stalls(room) == [(5, "no_new_points")]
