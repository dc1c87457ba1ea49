"""Who speaks, what they may say, and why the talk ends."""

from collections import Counter
from itertools import pairwise

import pytest

from moot import InputError, Moot
from moot.core.events import DissentDetected, ModeratorIntervened
from moot.core.history import of_type
from moot.protocols.roundtable.table import cut_to_words
from moot.testing import ModelError
from tests.talkers import NAMES, Talkers, fresh, people, seating, statements_in, turns_in

ONE_DISSENTER = ["FOR"] * 5 + ["AGAINST"]
SPLIT = ["FOR", "AGAINST"] * 3
DOWN = ModelError("server", "The provider is down.")


def ask(client, model, **more):
    return client.ask("Open a shop?", protocol="roundtable", motion=True, **seating(model, **more))


def agreeing(asked):
    return {"text": "I agree.", "kind": "agreement"} if asked.stage == "turn" else None


async def test_one_model_plays_six_personas_drawn_by_seed(client):
    async def cast(seed):
        plan = await client.plan("Go?", protocol="roundtable", models=[Talkers([])], seed=seed)
        return [seat.member for seat in plan.seats if seat.member != "Chair"]

    assert len(await cast(1)) == 6
    assert await cast(1) == await cast(1) != await cast(2)


async def long_talk(question, personas, statements):
    """Its verdict and its speakers. It is slow, and needs only one of the databases."""
    options = seating(Talkers(SPLIT), personas=personas, min_statements=statements)
    async with Moot() as client:
        verdict = await client.ask(question, protocol="roundtable", motion=True, **options)
        return verdict, [turn.member for turn in await turns_in(client, verdict)]


async def test_everyone_is_heard_first_and_leaders_speak_most():
    personas = people(6, Ana="leader", Ben="leader", Eva="passive", Farid="passive")

    verdict, speakers = await long_talk("Open a shop?", personas, 90)

    assert sorted(speakers[:6]) == NAMES[:6]
    assert all(a != b for a, b in pairwise(speakers))
    counts = Counter(speakers)
    assert counts["Ana"] + counts["Ben"] > 1.5 * (counts["Eva"] + counts["Farid"])
    assert (len(speakers), verdict.stop_reason) == (90, "limit")
    assert verdict.usage.calls == 6 + 90 + 1


async def test_a_topic_that_touches_a_persona_gives_them_more_turns():
    personas = people(6)
    personas[0] = personas[0].model_copy(update={"background": "Runs a bakery shop on credit."})

    _, speakers = await long_talk("Open a bakery shop on credit?", personas, 120)

    assert Counter(speakers).most_common(1)[0][0] == "Ana"


async def test_whoever_is_asked_a_question_answers_next(client):
    def ana_asks(asked):
        if (asked.name, asked.stage) == ("Ana", "turn"):
            return {"text": "Ben made me think. Eva, who pays the rent?", "kind": "question"}
        return None

    model = Talkers(SPLIT, ana_asks)
    turns = await turns_in(client, await ask(client, model, min_statements=20))

    following = {(b.member, b.called) for a, b in pairwise(turns[6:]) if a.member == "Ana"}
    assert following == {("Eva", "asked")}
    assert any("Answer what Ana asked" in prompt for prompt in model.prompts("turn", "Eva"))


async def test_two_who_keep_questioning_each_other_do_not_shut_out_the_rest(client):
    def at_each_other(asked):
        other = "Ben" if asked.name == "Ana" else "Ana"
        return {"text": f"{other}, why {fresh(asked.prompt)[:-1]}?"}

    verdict = await ask(client, Talkers(SPLIT, at_each_other), min_statements=12, max_statements=12)

    assert {turn.member for turn in await turns_in(client, verdict)} == set(NAMES[:6])


async def test_a_dissenter_is_answered_by_name_by_the_next_two_speakers(client):
    model = Talkers(ONE_DISSENTER)

    verdict = await ask(client, model, max_statements=6)

    (dissent,) = verdict.roundtable.discussions[0].dissents
    assert (dissent.speakers, dissent.status, dissent.answer_turns) == (
        ("Farid",),
        "answered",
        (6, 7),
    )
    owing = [asked for asked in model.asked if asked.dissent]
    assert [asked.dissent["name"] for asked in owing] == ["Farid", "Farid"]
    assert all("pass" not in asked.schema["properties"]["kind"]["enum"] for asked in owing)


async def test_lip_service_gets_one_more_try_and_keeps_the_talk_open(client):
    def polite(asked):
        return {"text": "Good point, Farid."} if asked.stage == "turn" else None

    verdict = await ask(client, Talkers(ONE_DISSENTER, polite), min_statements=1)

    discussion = verdict.roundtable.discussions[0]
    (dissent,) = discussion.dissents
    assert dissent.status == "unanswered"
    assert sorted(Counter(dissent.lip_service).values()) == [2, 2]
    demands = of_type(ModeratorIntervened, await client.events(verdict.run_id))
    assert [demand.again for demand in demands] == [False, False, True, True]
    assert (discussion.statements, verdict.stop_reason) == (4, "stagnation")


@pytest.mark.parametrize(
    ("seats", "more", "length"),
    [(6, {}, 6), (4, {}, 4), (12, {}, 6), (6, {"min_statements": 9}, 9)],
)
async def test_stagnation_ends_the_talk_but_not_too_early(client, seats, more, length):
    verdict = await ask(client, Talkers((SPLIT * 2)[:seats], agreeing), **more)

    assert verdict.roundtable.discussions[0].statements == length
    assert verdict.stop_reason == "stagnation"
    assert "only agreed" in verdict.stop_detail


async def test_a_talk_that_keeps_adding_is_wound_up_and_stops_at_the_cap(client):
    model = Talkers(SPLIT)

    verdict = await ask(client, model)

    assert (verdict.status, verdict.answer, verdict.stop_reason) == ("decided", None, "limit")
    assert ["nearly up" in prompt for prompt in model.prompts("turn")] == [False] * 10 + [True] * 40


async def test_talk_about_the_talk_is_refocused_once_and_then_ended(client):
    def meta(asked):
        text = f"I acknowledge your critique of my analytical approach to {fresh(asked.prompt)}"
        return {"text": text} if asked.stage == "turn" else None

    model = Talkers(SPLIT, meta)
    verdict = await ask(client, model)

    assert verdict.stop_reason == "meta_debate"
    assert "Return to the question: Open a shop?" in model.prompts("turn")[-1]


async def test_turns_are_cut_on_a_whole_sentence_at_their_speakers_cap(client):
    model = Talkers(SPLIT[:2], words=400)

    verdict = await ask(client, model, personas=people(2, Ana="influencer"), max_statements=2)

    lengths = {
        (s.speaker, len(s.text.split()), s.text[-1]) for s in await statements_in(client, verdict)
    }
    assert lengths == {("Ana", 144, "."), ("Ben", 72, ".")}
    assert all(turn.shortened for turn in await turns_in(client, verdict))


def test_a_first_sentence_that_passes_the_cap_is_marked_as_cut():
    assert cut_to_words("one two three, four five", 3) == "one two three…"


async def test_an_argument_that_adds_nothing_is_marked_and_its_speaker_is_told(client):
    def ana_repeats(asked):
        return {"text": "Rents downtown keep climbing."} if asked.name == "Ana" else None

    model = Talkers(SPLIT[:2], ana_repeats)
    turns = await turns_in(client, await ask(client, model, min_statements=4, max_statements=4))

    assert {(t.member, t.adds, t.repeats) for t in turns} == {
        ("Ana", None, True),
        ("Ben", "point", False),
    }
    assert ["added nothing new" in prompt for prompt in model.prompts("turn", "Ana")] == [
        False,
        True,
    ]


async def test_a_pass_needs_no_words(client):
    def passing(asked):
        return {"text": "", "kind": "pass"} if asked.stage == "turn" else None

    verdict = await ask(client, Talkers(SPLIT, passing))

    assert [turn.kind for turn in await turns_in(client, verdict)] == ["pass"] * 6
    assert (verdict.stop_reason, verdict.failures) == ("stagnation", ())


async def test_a_persona_who_keeps_failing_leaves_and_has_no_final_vote(client):
    def ana_fails(asked):
        return DOWN if (asked.name, asked.stage) == ("Ana", "turn") else None

    verdict = await ask(client, Talkers(SPLIT, ana_fails), max_statements=8)

    assert [failure.member for failure in verdict.failures] == ["Ana", "Ana"]
    assert verdict.final_vote == {"AGAINST": 3, "FOR": 2}
    assert verdict.roundtable.discussions[0].statements == 8


async def test_a_blocking_objection_calls_for_a_person(client):
    def objects(asked):
        return {"objection": "It would break the lease."} if asked.name == "Farid" else None

    verdict = await ask(client, Talkers(ONE_DISSENTER, objects), min_statements=9, max_statements=9)

    assert verdict.status == "needs_human"
    assert verdict.summary.startswith("HUMAN DECISION REQUIRED")
    assert len(verdict.decision_options) >= 2


async def test_several_questions_are_taken_in_order_each_with_blind_openings(client):
    def by_question(asked):
        return (
            {"position": "AGAINST"}
            if "Question: And a second" in asked.prompt and asked.name != "Ana"
            else None
        )

    model = Talkers(ONE_DISSENTER, by_question)
    verdict = await ask(client, model, then=["And a second one?"], max_statements=3)

    first, second = verdict.roundtable.discussions
    assert (verdict.answer, first.answer, second.answer) == ("FOR", "FOR", "AGAINST")
    assert [persona.turns[0] for persona in second.personas] == list(range(9, 15))
    assert not any(persona.moved_by for persona in second.personas)
    raised = of_type(DissentDetected, await client.events(verdict.run_id))
    assert (
        [event.dissent.id for event in raised]
        == [first.dissents[0].id, second.dissents[0].id]
        == [1, 2]
    )
    assert "The room ended on FOR" in model.prompts("opening")[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_statements": 9, "max_statements": 3}, "more than --max-statements"),
        ({"protocol": "council", "quotas": ["openness=low:1"]}, "--quota applies to roundtables"),
        ({"protocol": "jury"}, "moot jury CASE_FILE"),
    ],
)
async def test_refuses_before_any_call(client, options, message):
    with pytest.raises(InputError, match=message):
        await client.ask("Go?", **{"protocol": "roundtable", "models": [Talkers([])], **options})
    assert await client.runs() == []
