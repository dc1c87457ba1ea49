"""A replay is checked against a live run with the same seed, script and changed settings."""

import pytest

from moot import InputError
from moot.evaluation.replay import replay
from moot.testing import ModelError
from tests.cases import case, jurors
from tests.commands import seats
from tests.debate.cast import debater, hold, says
from tests.debate.test_rounds import FRESH, GROWTH, LOAD, MEMO, META, SKILL, opponents
from tests.panelists import chair, panel_of, panelist
from tests.talkers import Talkers, seating

DOWN = ModelError("server", "It is down.")
# Too long to count as winding down.
AGREED = "I agree, you're right, that's what I was thinking, and I have nothing to add."


def tiring(after):
    """So many turns make new points, and the rest only agree."""
    turns = []

    def change(asked):
        turns.extend([asked] * (asked.stage == "turn"))
        tired = asked.stage == "turn" and len(turns) > after and not asked.dissent
        return {"text": AGREED} if tired else None

    return change


def failing(asked):
    return DOWN if asked.stage == "turn" and asked.name != "Ana" else None


def roundtable(positions, change=lambda: tiring(3), **options):
    async def run(client, **settings):
        model = Talkers(positions, change(), words=16)
        given = seating(model, protocol="roundtable", motion=True, **options)
        return await client.ask("Go?", settings=settings, **given)

    return run


def jury(votes, **options):
    async def run(client, **settings):
        model = jurors(votes, tiring(8))
        return await client.jury(case(), settings=settings, **seating(model, **options))

    return run


def debate(cast, **options):
    async def run(client, **settings):
        return await hold(client, cast(), settings={"debate_rounds": 4, **settings}, **options)

    return run


def agreeing(evidence="Last month's dashboard.", confidence=0.5):
    return [
        debater(name, *(says("FOR", t, evidence, confidence=confidence) for t in (text, *more)))
        for name, text, more in (("a", LOAD, FRESH[:3]), ("b", GROWTH, FRESH[3:]))
    ]


def stuck():
    return [debater("a", says("FOR", LOAD)), debater("b", says("AGAINST", SKILL))]


def navel_gazing():
    return [debater(name, says("FOR", f"{META}, {name}.")) for name in "abc"]


def conditional():
    return [
        debater(name, says("CONDITIONAL", text, "Dashboard.", conditions=terms, confidence=0.7))
        for name, text, terms in (("a", LOAD, "Hire an expert"), ("b", GROWTH, "Cut the price"))
    ]


RUNS = {
    "roundtable, stagnation": roundtable(["FOR", "FOR", "AGAINST", "AGAINST"]),
    "roundtable, limit": roundtable(["FOR", "FOR", "FOR", "AGAINST"], max_statements=3),
    "roundtable, completed": roundtable(["FOR", "AGAINST", "FOR"], lambda: failing),
    "roundtable, budget": roundtable(["FOR", "AGAINST"], max_calls=5),
    "jury, consensus": jury("yyyyyn"),
    "jury, stagnation": jury("yyynnn"),
    "jury, limit": jury("yyynnn", max_statements=7),
    "debate, limit": debate(opponents),
    "debate with sides, limit": debate(opponents, sides="assigned"),
    "debate, stagnation": debate(stuck),
    "debate, meta_debate": debate(navel_gazing),
    "debate, consensus": debate(lambda: agreeing(confidence=0.9)),
    "debate settled by the chair, consensus": debate(conditional),
    "debate with false quotes, limit": debate(lambda: agreeing(confidence=0.9), documents=[MEMO]),
    "debate, budget": debate(opponents, max_calls=5),
}


def ending(verdict):
    budget = "".join(each.text for each in verdict.escalations if each.cause == "budget")
    if verdict.debate:
        return verdict.debate.rounds, verdict.stop_reason, verdict.stop_detail or budget
    told = verdict.jury.discussion if verdict.jury else verdict.roundtable.discussions[0]
    return told.statements, told.stop_reason, told.stop_detail


async def replayed(client, **changes):
    (talk,) = (await replay(await client.events("last"), changes)).talks
    return talk.others[0]


@pytest.mark.parametrize("name", RUNS)
async def test_a_runs_own_settings_stop_it_where_it_stopped(client, name):
    verdict = await RUNS[name](client)
    assert ending(verdict)[1] == name.split()[-1]
    found = await replay(await client.events("last"))
    own = found.talks[0].as_run
    assert (own.at, own.reason, own.detail) == ending(verdict)
    assert (own.ends, own.saved.calls, own.steered_otherwise) == ("same", 0, None)
    assert not any("trust" in note for note in found.notes)
    assert len(found.talks[0].others) > 5


@pytest.mark.parametrize(
    ("run", "slow", "quick"),
    [
        (RUNS["roundtable, stagnation"], {"stagnation_idle": 4}, {"stagnation_idle": 2}),
        (RUNS["roundtable, stagnation"], {"min_statements": 9}, {"min_statements": 0}),
        (RUNS["roundtable, stagnation"], {}, {"max_statements": 2}),
        (RUNS["jury, stagnation"], {"min_statements": 20}, {"min_statements": 6}),
        (RUNS["jury, consensus"], {"min_statements": 10}, {"min_statements": 6}),
        (debate(agreeing), {}, {"consensus_confidence": 0.5}),
        (debate(opponents), {}, {"debate_rounds": 2}),
    ],
)
async def test_an_earlier_stop_is_the_one_that_a_live_run_makes(client, run, slow, quick):
    long = await run(client, **slow)
    stop = await replayed(client, **quick)
    short = await run(client, **slow | quick)
    assert (stop.ends, stop.at, stop.reason, stop.detail) == ("earlier", *ending(short))
    assert stop.saved.calls == long.usage.calls - short.usage.calls
    assert 0 < stop.saved.cost < long.usage.cost
    assert stop.votes == short.final_vote


async def test_a_talk_that_would_have_gone_on_claims_no_ending(client):
    await RUNS["roundtable, stagnation"](client)
    stop = await replayed(client, stagnation_idle=5)
    assert (stop.ends, stop.at, stop.reason, stop.votes) == ("later", None, None, None)


async def test_the_vote_at_the_stop_stands_beside_the_final_one(client):
    convert = debater("a", says("FOR", LOAD), says("AGAINST", FRESH[0]))
    await hold(client, [convert, opponents()[1]], rounds=2)
    (talk,) = (await replay(await client.events("last"), {"rounds": 1})).talks
    assert (talk.others[0].votes, talk.final_vote) == ({"AGAINST": 1, "FOR": 1}, {"AGAINST": 2})
    assert talk.others[0].points_lost == 2


async def test_another_intervention_and_an_unasked_chair_are_pointed_out(client):
    await roundtable(["FOR", "FOR", "FOR", "AGAINST"])(client)
    assert (await replayed(client, dissent_answers=1)).steered_otherwise == 2
    await debate(conditional)(client, consensus_confidence=0.9)
    assert (await replayed(client, consensus_confidence=0.6)).unasked_chair[0] == 1


async def test_a_person_who_spoke_kept_the_debate_going_and_then_ended_it(client):
    await hold(client, agreeing(confidence=0.9), mode="participatory")
    await client.say("last", "What about the cost?")
    await client.resume("last")
    await client.say("last", kind="end")
    verdict = await client.resume("last")
    own = (await replay(await client.events("last"))).talks[0].as_run
    assert (own.at, own.reason) == (2, "person") == ending(verdict)[:2]


async def test_a_resumed_roundtable_on_two_questions_is_replayed_question_by_question(client):
    await roundtable(["FOR", "AGAINST", "FOR"], then=["And later?"], max_calls=6)(client)
    verdict = await client.resume("last", max_calls=100)
    found = await replay(await client.events("last"))
    assert [(talk.question, talk.as_run.at, talk.as_run.detail) for talk in found.talks] == [
        (each.question, each.statements, each.stop_detail)
        for each in verdict.roundtable.discussions
    ]
    assert len(found.talks) == 2


async def test_a_run_that_todays_monitors_would_stop_elsewhere_says_so(client, monkeypatch):
    await RUNS["roundtable, stagnation"](client)
    monkeypatch.setattr("moot.evaluation.replay_talks.monitors", tuple)
    assert "trust this replay less" in (await replay(await client.events("last"))).notes[-2]


async def test_it_needs_no_model_and_no_judge(client, monkeypatch):
    models = conditional()
    await hold(client, models, judge="local")
    asked = len(models[0].requests)
    monkeypatch.delattr("moot.engine.clerk.open_judge")
    assert (await replay(await client.events("last"))).counts
    assert len(models[0].requests) == asked


async def test_votes_are_counted_again_and_delphi_is_cut_short(client):
    mover = panelist("test:mover", "AGAINST", reflect={"position": "FOR", "decision": "REVISE"})
    options = {"motion": True, "protocol": "delphi", "chair": chair(), "judge": "rules"}
    await client.ask("Go?", models=[*panel_of("FOR", "AGAINST"), mover], rounds=3, **options)
    found = await replay(await client.events("last"), {"rounds": "1", "majority": "0.9"})
    stop, (counted,) = found.talks[0].others[0], found.counts
    assert (found.talks[0].as_run.at, stop.at, stop.saved.calls) == (2, 1, 3)
    assert (found.verdict.status, counted.result.status) == ("decided", "needs_human")

    await client.ask("How many?", models=panel_of(10, 20), number=True, protocol="vote")
    found = await replay(await client.events("last"), {"tolerance": 10})
    assert (found.verdict.status, found.counts[0].result.status) == ("needs_human", "decided")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"judge_restated_novelty": 0.2}, "The judge applies it"),
        ({"meta_phrases": 1}, "The judge applies it"),
        ({"responsiveness_floor": 0.9}, "no rule for stopping"),
        ({"min_statements": 3}, "this debate run can't show"),
        ({"max_error": 0.1}, "this debate run can't show"),
        ({"stagnation_idel": 3}, "Did you mean 'stagnation_idle'"),
        ({"meta_share": "high"}, "meta_share"),
    ],
)
async def test_what_the_journal_cannot_answer_is_refused(client, changes, words):
    await hold(client, opponents(), rounds=1)
    with pytest.raises(InputError, match=words):
        await replayed(client, **changes)


def test_the_command(cli, voters):
    flags = ["--motion", "--protocol=debate", "--judge=rules"]
    cli("ask", "Go?", *flags, *seats(voters, "FOR-0", "AGAINST-1"))
    lines = cli("replay", "last").out.splitlines()
    assert "1 limit AGAINST 1, FOR 1 4 calls, unknown" in (
        " ".join(line.split()[1:]) for line in lines if line.startswith("rounds=1")
    )
    (stop,) = cli("replay", "last", "--set", "rounds=2", "--json").json["talks"][0]["others"]
    assert (stop["changes"], stop["at"]) == ({"rounds": 2}, 2)
    assert cli("replay", "last", "--set", "rounds").code == 2
