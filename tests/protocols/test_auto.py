"""The auto protocol, and verdicts under a calibration."""

import pytest

from moot import InputError
from moot.inputs.calibrations import model_name, seated
from moot.reports.exports import EXPORTS
from moot.testing import ModelError
from tests.evaluation.panels import by_hand
from tests.panelists import broken, chair, panel_of, panelist
from tests.server.serving import serving

CHOICE = {"options": ["tea", "gin"]}
EQUALS = by_hand(1, 1, 1)


def ask(client, models, **options):
    kind = {} if options.keys() & {"number", "motion", "follow"} else CHOICE
    return client.ask("Which?", models=models, chair=chair(), judge="rules", **kind | options)


def calls(models):
    return [len(model.requests) for model in models]


def causes(verdict):
    return [escalation.cause for escalation in verdict.escalations]


def turncoat(seat, first, then):
    return panelist(f"test:model-{seat}", first, reflect={"decision": "REVISE", "position": then})


async def test_it_stops_once_the_rest_cannot_change_the_outcome(client):
    verdict = await ask(client, models := panel_of("tea", "tea", "gin"), protocol="auto")

    assert (verdict.status, verdict.answer, calls(models)) == ("decided", "tea", [1, 1, 0])
    assert (verdict.confidence, verdict.confidence_kind) == (0.6667, "uncalibrated")
    report = EXPORTS["md"](await client.events("last"))
    assert "2 of the 2 asked" in report and "not asked" in report and "no vote" not in report
    page = EXPORTS["html"](await client.events("last"))
    assert "uncalibrated" in page and "Abstained" not in page and "No vote" not in page


async def test_seats_that_were_never_asked_are_not_lost(client):
    models = panel_of("gin", "gin", "gin", "tea", "tea")
    verdict = await ask(client, models, protocol="auto", calibration=by_hand(1, 1, 1, 2, 2))
    assert (verdict.status, verdict.answer, calls(models)) == ("decided", "tea", [0, 0, 0, 1, 1])
    assert (len(verdict.unasked), verdict.stop_reason) == (3, "completed")


async def test_a_stance_that_cannot_win_settles_nothing(client):
    models = panel_of("NEUTRAL", "NEUTRAL", "FOR")
    verdict = await ask(client, models, protocol="auto", motion=True)
    assert (causes(verdict), verdict.unasked) == (["split"], ())


@pytest.mark.parametrize(("then", "status"), [("tea", "decided"), ("gin", "needs_human")])
async def test_a_close_vote_is_deliberated_and_then_goes_to_a_person(client, then, status):
    models = [*panel_of("tea", "tea", "gin"), turncoat(3, "gin", then)]
    verdict = await ask(client, models, protocol="auto")
    assert (verdict.status, calls(models)) == (status, [2, 2, 2, 2])
    assert verdict.first_vote == {"tea": 2, "gin": 2}


@pytest.mark.parametrize("protocol", ["council", "vote", "delphi", "auto"])
async def test_the_calibrated_rule_replaces_two_thirds(client, protocol):
    options = {"protocol": protocol, "max_error": 0.15}
    doubtful = await ask(client, panel_of("tea", "tea", "gin"), calibration=EQUALS, **options)
    assert (causes(doubtful), doubtful.answer) == (["confidence"], "tea")
    assert "73.1%, and 80.0% is needed" in doubtful.summary
    assert len(doubtful.decision_options) >= 2

    sure = await ask(client, panel_of("tea", "gin", "gin"), calibration=by_hand(9, 1, 1), **options)
    assert (sure.status, sure.answer, sure.max_error) == ("decided", "tea", 0.15)
    assert sure.confidence_kind == "calibrated"


async def test_talk_can_withhold_a_bounded_decision_but_not_make_one(client):
    def won_over():
        return [*panel_of("tea", "tea"), turncoat(2, "gin", "tea")]

    options = {"protocol": "delphi", "calibration": EQUALS}
    bounded = await ask(client, won_over(), max_error=0.15, **options)
    assert (bounded.final_vote, causes(bounded)) == ({"tea": 3}, ["confidence"])

    turned = [turncoat(seat, "tea", "gin") for seat in range(3)]
    overturned = await ask(client, turned, max_error=0.15, **options)
    assert (overturned.status, overturned.answer, overturned.confidence) == (
        "needs_human",
        None,
        None,
    )
    free = await ask(client, turned, **options)
    assert (free.status, free.answer, free.confidence_kind) == ("decided", "gin", "uncalibrated")


async def test_a_calibrated_number_is_the_best_backed_one(client):
    calibration = by_hand(9, 1, 1, option_counts=[0])
    verdict = await ask(client, panel_of(2.5, 40, 50), number=True, calibration=calibration)
    assert (verdict.status, verdict.answer) == ("decided", 2.5)
    assert "answer is 2.5, with 1 of 3" in EXPORTS["md"](await client.events("last"))


@pytest.mark.parametrize(
    ("options", "told"),
    [({"motion": True}, "this motion question"), ({"protocol": "debate"}, "blind votes")],
)
async def test_it_is_refused_where_it_has_no_meaning(client, options, told):
    with pytest.raises(InputError, match=told):
        await ask(client, panel_of("tea", "tea", "tea"), calibration=EQUALS, **options)


async def test_a_retry_and_a_follow_up_keep_the_calibration(client):
    models = [*panel_of("tea", "tea"), broken("test:model-2", ModelError("server", "Down."))]
    first = await ask(client, models, calibration=EQUALS, max_error=0.15, protocol="vote")
    client._desk.models.given["test:model-2"] = panelist("test:model-2", "tea")

    retried = await client.retry(first.run_id)
    later = await client.ask("And now?", follow=retried.run_id, **CHOICE)

    assert first.confidence < retried.confidence == later.confidence == 0.9526
    assert later.max_error == 0.15
    with pytest.raises(InputError, match="another panel"):
        await client.retry(first.run_id, {first.failures[0].member: "test:chair"})


@pytest.mark.parametrize(
    "spec", ["m-1", "google:m-1", "m-1@http://host/v1", "openrouter:maker/m-1", "maker/m-1"]
)
def test_a_model_is_known_wherever_it_is_served(spec):
    assert model_name(spec) == "m-1"


def test_seats_that_share_a_model_pair_off_in_order():
    learned = by_hand(1, 2, 3)
    names = ["llama3:8b", "local", "local"]
    skills = [
        s.model_copy(update={"model": n}) for s, n in zip(learned.members, names, strict=True)
    ]
    learned = learned.model_copy(update={"members": skills})
    found = seated(learned, ["local", "ollama:llama3:8b", "local:default"])
    assert [skill.weight for skill in found.members] == [2, 1, 3]
    for other in (["local", "ollama:llama3:8b"], ["local", "ollama:qwen3:8b", "local"]):
        with pytest.raises(InputError, match="another panel"):
            seated(learned, other)


async def test_a_server_applies_its_calibration_and_no_request_names_a_file(tmp_path):
    (path := tmp_path / "c.json").write_text(EQUALS.as_file())
    question = {"question": "Which?", **CHOICE}
    async with serving(panel_of("tea", "tea", "gin"), calibration=path, max_error=0.15) as served:
        path.unlink()
        verdict = await served.ask(question)
        assert (verdict["status"], verdict["confidence_kind"]) == ("needs_human", "calibrated")
        for body in ({"question": "Why?"}, question | {"calibration": "c.json"}):
            assert (await served.http.post("/v1/runs", json=body)).status_code in (400, 422)
    async with serving(panel_of("tea", "tea", "gin"), calibration=EQUALS) as served:
        verdict = await served.ask({"question": "Why?"})
        assert verdict["confidence_kind"] == "uncalibrated"
        assert "The calibration was not used" in verdict["notices"][0]
