"""One jury: its ballots, its rule and its form."""

import pytest

from moot import Moot
from moot.core.cases import CAVEAT
from moot.core.events import CallFinished
from moot.core.history import of_type, verdict_of
from moot.reports.exports import EXPORTS
from moot.store.appending import Append
from moot.testing import Completion, ModelError, ScriptedModel
from tests.cases import CASE, case, jurors
from tests.talkers import NAMES, people, seating, turns_in

DOWN = ModelError("server", "The provider is down.")


def try_case(client, model, filed=None, **more):
    return client.jury(filed or case(), **seating(model, **{"max_statements": 8, **more}))


def answers(verdict):
    return {each.id: each.answer or each.outcome for each in verdict.jury.form}


def outcome(verdict):
    return verdict.model_dump(exclude={"run_id", "created_at"})


async def test_a_verdict_takes_its_figures_from_the_concurring_jurors(client):
    def shares(asked):
        return {"q_fault": {"ames": "80%", "Birch": 20}} if asked.name in ("Ana", "Farid") else None

    model = jurors("yyyyyn", shares)
    plan = await client.plan_jury(case(), **seating(model, max_statements=8))
    verdict = await try_case(client, model, personas=people(6, Cleo="leader"))

    assert (verdict.status, verdict.answer, verdict.stop_reason) == ("decided", "yes", "consensus")
    assert answers(verdict) == {"liable": "yes", "fault": {"Ames": 40, "Birch": 60}, "damages": 300}
    assert [poll.moment for poll in verdict.jury.polls] == ["before", "during", "after"]
    assert [view.member for view in verdict.minority_report] == ["Farid"]
    turns = await turns_in(client, verdict)
    assert verdict.jury.foreperson == turns[0].member == "Cleo"
    assert {turn.member for turn in turns} == set(NAMES[:6])
    assert plan.fewest_calls <= verdict.usage.calls <= plan.calls
    assert CAVEAT in verdict.summary
    assert CAVEAT in EXPORTS["md"](await client.events(verdict.run_id))


async def test_questions_that_the_answer_does_not_lead_to_are_not_reached(client):
    verdict = await try_case(client, jurors("nnnnny"))

    assert answers(verdict) == {"liable": "no", "fault": "not_reached", "damages": "not_reached"}
    assert [set(b.answers) for b in verdict.jury.polls[-1].ballots[:5]] == [{"liable"}] * 5


@pytest.mark.parametrize(
    ("votes", "rule", "fails", "reason"),
    [
        ("yyyynn", "5 of 6", (), "hung"),
        ("yyyyyn", "unanimous", (), "hung"),
        ("yyyyyyyynnnn", "9 of 12", (), "hung"),
        ("yyyyyyyyynnn", "9 of 12", (), None),
        ("yyyyyy", "unanimous", ("Ana",), "incomplete"),
        ("yyyyyn", "5 of 6", ("Ana",), "incomplete"),
        ("yyynnn", "5 of 6", ("Ana",), "hung"),
        ("yyyyyy", "5 of 6", ("Ana",), None),
    ],
)
async def test_the_rule_decides_and_a_failed_juror_is_never_a_vote(
    client, votes, rule, fails, reason
):
    def failing(asked):
        return DOWN if asked.name in fails and asked.stage == "final" else None

    verdict = await try_case(client, jurors(votes, failing), case(rule=rule))

    assert sum(verdict.final_vote.values()) == len(votes) - len(fails)
    if reason:
        assert (verdict.status, verdict.stop_reason, verdict.answer) == (
            "needs_human",
            reason,
            None,
        )
        assert len(verdict.decision_options) >= 2
    else:
        assert (verdict.status, verdict.answer) == ("decided", "yes")


async def test_a_jury_can_hang_on_a_later_question(client):
    later = {"id": "malice", "text": "Was it wilful?", "only_if": {"liable": True}}
    model = jurors("yyyyyy", lambda asked: {"q_malice": asked.name < "D"})

    verdict = await try_case(client, model, case(form=[*CASE["form"], later]))

    assert (verdict.stop_reason, verdict.answer, verdict.jury.outcome) == ("hung", "yes", "verdict")
    assert (answers(verdict)["malice"], answers(verdict)["damages"]) == ("hung", 250)
    assert "is hung on “Was it wilful?”" in verdict.stop_detail
    assert {o.title for o in verdict.decision_options[:2]} == {
        "Was it wilful? yes",
        "Was it wilful? no",
    }
    assert (await client.decide(verdict.run_id, "Was it wilful? no", "Too thin.")).answer == "yes"


async def test_a_juror_who_failed_off_the_table_has_no_vote(client):
    model = jurors(
        "yyyyyy", lambda asked: DOWN if (asked.name, asked.stage) == ("Eva", "turn") else None
    )
    verdict = await try_case(client, model, case(rule="unanimous"))
    assert (verdict.stop_reason, verdict.final_vote) == ("incomplete", {"yes": 5})


async def test_the_ballot_counts_and_nobody_learns_who_cast_it(client):
    def two_faced(asked):
        secret = {"position": "no", "text": "Privately I blame the goat."}
        return (
            secret if asked.name in ("Ana", "Ben") and asked.stage in ("ballot", "final") else None
        )

    model = jurors("yyyyyy", two_faced)
    verdict = await try_case(client, model)

    assert (verdict.stop_reason, verdict.final_vote) == ("hung", {"yes": 4, "no": 2})
    assert "Last secret ballot on liable: yes 4, no 2." in model.prompts("turn")[-1]
    assert not any("goat" in asked.prompt or "9000" in asked.prompt for asked in model.asked)


async def test_every_juror_speaks_even_under_a_lower_cap_and_a_stream_of_dissent(client):
    def curt(asked):
        return {"text": "No comment."} if asked.stage == "turn" else None

    verdict = await try_case(client, jurors("yyyyyn", curt), max_statements=2)

    assert sorted(turn.member for turn in await turns_in(client, verdict)) == NAMES[:6]
    assert any("cap is raised to 6" in notice for notice in verdict.notices)


@pytest.mark.parametrize(
    "bad",
    [{"q_damages": -5}, {"q_damages": None}, {"q_damages": "lots"}, {"q_fault": {"Ames": 100}}],
)
async def test_an_unreadable_form_is_repaired_once_and_then_is_no_ballot(client, bad):
    model = jurors("yyyyyy", lambda a: bad if (a.name, a.stage) == ("Ana", "final") else None)

    verdict = await try_case(client, model)

    assert len(model.prompts("final", "Ana")) == 2
    assert (verdict.final_vote, verdict.failures[0].fault) == ({"yes": 5}, "unreadable")


async def test_shares_always_sum_to_100_and_amounts_keep_to_their_maximum(client):
    form = [
        CASE["form"][0],
        CASE["form"][1] | {"parties": ["A", "B", "C"]},
        CASE["form"][2] | {"maximum": 150},
    ]
    model = jurors("yyyyyy", lambda asked: {"q_fault": {"A": 1, "B": 1, "C": 1}})

    found = answers(await try_case(client, model, case(form=form)))

    assert (found["fault"], found["damages"]) == ({"A": 33.4, "B": 33.3, "C": 33.3}, 150)


async def test_fails_when_no_juror_answers(client):
    verdict = await try_case(client, jurors("yyyyyy", lambda asked: DOWN))

    assert (verdict.status, len(verdict.failures)) == ("failed", 6)
    assert CAVEAT in EXPORTS["md"](await client.events(verdict.run_id))


async def test_the_cap_on_calls_holds_and_a_larger_one_finishes_the_trial(client):
    whole = await try_case(client, jurors("yyyyyn"))
    for cap in (3, 7, 10, 16, 20, 24):
        model = jurors("yyyyyn")

        verdict = await try_case(client, model, max_calls=cap)

        assert (verdict.stop_reason, verdict.answer, verdict.final_vote) == ("budget", None, {})
        assert len(model.requests) <= cap
        assert (await client.resume(verdict.run_id, max_calls=100)).jury == whole.jury
        assert len(model.requests) <= whole.usage.calls + 1


async def test_resuming_from_a_prefix_gives_the_same_verdict_with_no_file(client):
    def model():
        return jurors("yyyyyn", lambda a: DOWN if (a.name, a.stage) == ("Ben", "turn") else None)

    whole = await try_case(client, model())
    events = await client.events(whole.run_id)
    await client.delete(whole.run_id)
    for length in range(2, len(events), 13):
        fresh, prefix = model(), events[:length]
        async with Moot(models=[fresh]) as again:
            again._desk.store.append([Append(whole.run_id, 0, prefix, verdict_of(prefix))])
            assert outcome(await again.resume(whole.run_id)) == outcome(whole)
            assert len(fresh.requests) == whole.usage.calls - len(of_type(CallFinished, prefix))
            await again.delete(whole.run_id)


async def test_openings_are_blind_and_no_model_is_named_to_another_juror(client):
    def boasting(asked):
        return {"text": f"As Claude, made by Anthropic, {asked.name} sees rot."}

    model = jurors("yyyyyn", boasting)
    await try_case(client, model)

    assert not any("sees rot" in prompt for prompt in model.prompts("opening"))
    assert not any("Claude" in a.prompt or "Anthropic" in a.prompt for a in model.asked)


async def test_a_small_model_fills_in_the_form_by_narrow_questions(client):
    def respond(request):
        if request.choices:
            return Completion(text="", probabilities={"Yes": 1.0, "No": 0.0})
        opening = request.messages[-1].content
        return (
            "1,200." if opening.endswith("$") else "25%" if opening.endswith(": ") else " saw rot."
        )

    model = ScriptedModel("test:small", respond, small=True)

    verdict = await client.jury(case(), models=[model], judge="rules")

    assert answers(verdict) == {
        "liable": "yes",
        "fault": {"Ames": 25, "Birch": 75},
        "damages": 1200,
    }
