"""What the two judges without a chat model make of a statement."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moot.core.reading import Reading
from moot.judges.phrases import AGREEMENT_PHRASES
from tests.moderator.talks import POINTS, QUESTION, Room

both_judges = pytest.mark.parametrize("judge", ["rules", "local"])


async def reply(judge, earlier, text, **fields) -> Reading:
    room = Room(judge=judge)
    await room.say("Ana", earlier)
    return await room.read("Ben", text, **fields)


@pytest.mark.parametrize("phrase", AGREEMENT_PHRASES)
async def test_each_phrase_is_bare_agreement(phrase):
    reading = await reply("rules", POINTS[0], f"{phrase}, Ana.")
    assert (reading.agrees, reading.points, reading.novelty) == (True, (), 0)


@both_judges
@pytest.mark.parametrize("text", ["Not exactly.", "I don't think you're right.", "I do not agree."])
async def test_negated_agreement_is_none(judge, text):
    assert (await reply(judge, POINTS[0], text)).agrees is False


@pytest.mark.parametrize("text", ["Yep, what Ana said.", "Sounds about right to me.", "100%."])
async def test_the_local_judge_knows_other_ways_to_agree(text):
    reading = await reply("local", POINTS[0], text)
    assert (reading.agrees, reading.points) == (True, ())


@both_judges
@pytest.mark.parametrize("text", ["It is not fair.", "Too loud.", "The board would not agree."])
async def test_a_short_point_is_a_point(judge, text):
    assert (await reply(judge, POINTS[0], text)).new_points


@pytest.mark.parametrize(
    ("earlier", "text"),
    [
        ("Trams cut air pollution.", "The air would be cleaner with trams."),
        ("It would cost 40 million dollars.", "The price tag is $40m."),
        ("The city cannot afford it.", "It is too expensive for the city."),
        ("The old bridge is not safe.", "The old bridge is dangerous."),
    ],
)
async def test_only_the_local_judge_sees_through_a_paraphrase(earlier, text):
    local, rules = await reply("local", earlier, text), await reply("rules", earlier, text)
    assert (local.repeats, local.points[0].restates, local.novelty < 0.5) == (True, 1, True)
    assert rules.repeats is False


@both_judges
@pytest.mark.parametrize(
    ("earlier", "text"),
    [
        (
            "The line would reduce traffic in the centre.",
            "The line wouldn't reduce traffic in the centre.",
        ),
        (
            "The line would reduce traffic in the centre.",
            "The line would increase traffic in the centre.",
        ),
        (
            "The rails are safe for all of our cyclists.",
            "The rails are unsafe for all of our cyclists.",
        ),
        ("The line would cost us 40 million.", "The line would cost us ninety million."),
        ("The work would take about 5 years.", "The work would take about 5 months."),
        ("It would cut our traffic by a third.", "It would cut our traffic by half."),
        ("Trams are cheaper than buses.", "Buses are cheaper than trams."),
    ],
)
async def test_a_negation_or_another_figure_is_new(judge, earlier, text):
    for a, b in ((earlier, text), (text, earlier)):
        reading = await reply(judge, a, b)
        assert (reading.repeats, reading.novelty > 0.5) == (False, True)


async def test_a_reworded_denial_is_new():
    assert (
        await reply("local", "It improves punctuality.", "It doesn't boost timekeeping.")
    ).new_points


async def test_rules_restate_above_an_overlap_of_six_tenths():
    assert not (await reply("rules", "alpha beta gamma delta", "alpha beta gamma omega")).repeats
    assert (await reply("rules", "alpha beta gamma delta", "alpha beta gamma")).repeats


async def test_without_key_points_only_a_short_statement_has_no_substance():
    assert (await reply("rules", POINTS[0], "x" * 99, claims=())).points == ()
    assert (await reply("rules", POINTS[0], "x" * 100, claims=())).points is None


@both_judges
async def test_a_point_from_long_ago_is_still_recognised(judge):
    room = Room(judge=judge)
    await room.in_turn([POINTS[3], *(f"Stop {n} needs a shelter." for n in range(40))])
    assert (await room.read("Ben", POINTS[3])).points[0].restates == 1


@both_judges
async def test_a_concession_says_what_to_whom_and_why(judge):
    text = "I concede that the debt would hurt school funding, because the levy failed."
    [concession] = (await reply(judge, POINTS[3], text)).concessions
    assert (concession.to, concession.claim, concession.why) == ("Ana", 1, "the levy failed.")


async def test_granting_a_named_point_is_a_concession():
    text = "Ana, your point about debt and school funding is valid, but the tram pays for itself."
    assert [each.claim for each in (await reply("local", POINTS[3], text)).concessions] == [1]


@both_judges
@pytest.mark.parametrize(
    "text",
    [
        "I won't concede that the debt hurts school funding.",
        "You're right to ask, but no.",
        "I don't think you're right about the debt.",
        "You haven't convinced me.",
        "Your point about the debt is not valid.",
        "I doubt your point about the debt is valid.",
        "I agree.",
    ],
)
async def test_no_concession(judge, text):
    assert (await reply(judge, POINTS[3], text)).concedes is False


@both_judges
async def test_units_link_to_the_claims_that_they_concern(judge):
    text = (
        "We should build it. Lyon repaid its loans in 9 years. But debt won't touch school funding."
    )
    units = (await reply(judge, POINTS[3], text)).units
    assert {("claim", 2), ("evidence", 2), ("challenge", 1)} <= {(u.kind, u.claim) for u in units}


@both_judges
async def test_citing_a_claim_without_answering_it_earns_nothing(judge):
    reading = await reply(judge, POINTS[3], f"@Ana, on claim 1: {POINTS[4]}", replies_to=(1, 77))
    assert (reading.answered_claims, reading.answered_turns, reading.tagged) == ((), (), ("Ana",))


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Maria's figure is stale.", ("Dr. Maria Lopez",)),
        ("@juror_12 and Will, no.", ("Juror 12", "Will")),
        ("A tram will annoy every juror.", ()),
        ("A, your figure is stale.", ("A",)),
    ],
)
async def test_whom_a_statement_names(text, named):
    room = Room(["Dr. Maria Lopez", "Juror 1", "Juror 12", "Will", "A", "Ben"])
    assert (await room.read("Ben", text)).addressed == named


@both_judges
async def test_the_speakers_own_account_is_kept_and_no_stance_is_guessed(judge):
    stated = await reply(judge, POINTS[0], "I can't support this.", side="maybe", confidence=0.3)
    assert (stated.stance, stated.confidence, bool(stated.objection)) == ("maybe", 0.3, True)
    unstated = await reply(judge, POINTS[0], "I see no major risk.")
    assert (unstated.stance, unstated.confidence, unstated.objection) == (None, None, None)


@both_judges
async def test_same_point(judge):
    same = Room(judge=judge).judge.same_point
    assert await same(QUESTION, "Only if the grant comes through.", "if the grant comes through")
    assert not await same(
        QUESTION, "If it costs under 40 million.", "If it costs under 90 million."
    )
    assert not await same(QUESTION, POINTS[0], f"{POINTS[0]} {POINTS[3]}")
    assert not await same(QUESTION, "Yes.", "No.")


@both_judges
async def test_a_reading_depends_only_on_the_transcript(judge):
    room, resumed = Room(judge=judge), Room(judge=judge)
    await room.in_turn(POINTS[:4])
    for entry in room.transcript.entries:
        journalled = Reading.model_validate_json(entry.reading.model_dump_json())
        resumed.transcript.append(entry.statement, journalled)
    text = f"Fair point, Ana. The debt would hurt schools. {POINTS[1]}"
    assert await resumed.read("Eli", text) == await room.read("Eli", text)


@both_judges
@settings(max_examples=30)
@given(earlier=st.text(max_size=60), text=st.text(max_size=60))
async def test_any_text_gets_a_reading(judge, earlier, text):
    reading = await reply(judge, earlier, text)
    assert not reading.unknown
    assert Reading.model_validate_json(reading.model_dump_json()) == reading


@pytest.mark.parametrize(
    "manners",
    ["You raise valid points, and I acknowledge them, but", "Your point about cost is valid, but"],
)
async def test_the_same_manners_do_not_make_different_points_a_repeat(manners):
    earlier = f"{manners} drivers need training."
    assert not (await reply("local", earlier, f"{manners} the vendor went bankrupt.")).repeats
    assert (await reply("local", earlier, f"{manners} drivers need to be trained.")).repeats


async def test_yes_to_the_question_is_not_agreement_with_an_opponent():
    text = f"Yes. I disagree with Ana, because the debt is small. {' '.join(POINTS[4:9])}"
    assert (await reply("local", POINTS[3], text)).agrees is False
