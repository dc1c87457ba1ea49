import pytest

from moot import InputError, Member, Moot
from moot.api.reruns import Rerunner
from moot.core.calibration import Calibration, Curve, Skill
from moot.evaluation.recount import Recount, result_of
from moot.evaluation.replay import replay
from moot.evaluation.stability import STILL_HEARD, leave_one_out
from moot.protocols.counting import count
from moot.protocols.opening import answer_alone
from moot.testing import ModelError, ScriptedModel
from tests.cases import case, jurors
from tests.commands import seats
from tests.debate.cast import debater, hold, says
from tests.panelists import PRICE, REASONS, broken, chair, fill, labels_by_text, panel_of, panelist
from tests.talkers import Talkers, seating

DOWN = ModelError("server", "It is down.")
KINDS = {
    "choice": ({"options": ["Tea", "Coffee"]}, ["Tea", "Tea", "Coffee"]),
    "motion": ({"motion": True}, ["FOR", "AGAINST", "NEUTRAL"]),
    "number": ({"number": True}, [10, 11, 12]),
    "open": ({}, [None] * 3),
}


async def ask(client, models, protocol="vote", **options):
    given = {"protocol": protocol, "judge": "rules", "seed": 1, "chair": chair(), **options}
    return await client.ask("What now?", models=models, **given)


async def left_out(client):
    found = await leave_one_out(await client.events("last"))
    return {row.member: (row.holds, row.result.status, row.result.answer) for row in found.left_out}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("protocol", ["vote", "council", "delphi", "debate", "roundtable"])
async def test_leaving_out_nobody_gives_the_stored_verdict(client, protocol, kind):
    options, positions = KINDS[kind]
    models = [*panel_of(*positions), broken("test:down", DOWN)]
    verdict = await ask(client, models, protocol, rounds=1, **options)
    assert await Recount(await client.events("last")).result() == result_of(verdict)


@pytest.mark.parametrize("limit", [None, 14])
async def test_a_jury_is_counted_again_alike_even_if_cut_short(client, limit):
    verdict = await client.jury(case(), **seating(jurors("yyyyyn"), max_calls=limit))
    assert verdict.status == ("needs_human" if limit else "decided")
    assert await Recount(await client.events("last")).result() == result_of(verdict)


@pytest.mark.parametrize("kind", ["choice", "motion", "number"])
async def test_a_vote_without_a_member_is_the_vote_of_the_smaller_panel(client, kind):
    options, positions = KINDS[kind]
    await ask(client, panel_of(*positions), **options)
    found = await leave_one_out(await client.events("last"))
    for seat, row in enumerate(found.left_out):
        smaller = await ask(client, panel_of(*positions[:seat], *positions[seat + 1 :]), **options)
        assert row.result == result_of(smaller)


async def test_weights_count_and_a_lost_seat_stays_in_the_denominator(client):
    models = [*panel_of("FOR", "FOR"), broken("test:down", DOWN)]
    members = [
        Member(name=name, model=model.spec, weight=weight)
        for name, model, weight in zip(["Ana", "Ben", "Cleo"], models, [3, 1, 1], strict=True)
    ]
    async with Moot(models=models) as weighted:
        await weighted.ask("Go?", motion=True, protocol="vote", members=members)
    assert await left_out(client) == {
        "Ana": (False, "needs_human", None),
        "Ben": (False, "needs_human", "FOR"),  # One seat of two is lost.
        "Cleo": (True, "decided", "FOR"),
    }


async def test_conditional_votes_carry_only_on_the_terms_that_the_judge_matched(client):
    terms = ["Only if the backups are tested first", "Only if backups are tested first", "Pay less"]
    models = [
        panelist(f"test:m{seat}", "CONDITIONAL", answer={"conditions": each})
        for seat, each in enumerate(terms)
    ]
    assert (await ask(client, models, motion=True)).answer == "CONDITIONAL"
    assert [holds for holds, *_ in (await left_out(client)).values()] == [False, False, True]


async def test_an_objection_leaves_with_its_author(client):
    objector = panelist("test:objector", "FOR", answer={"objection": "It would lose data."})
    await ask(client, [*panel_of("FOR", "FOR"), objector], motion=True)
    statuses = [status for _, status, _ in (await left_out(client)).values()]
    assert statuses == ["needs_human", "needs_human", "decided"]


@pytest.mark.parametrize(("tolerance", "holds"), [(None, True), (2, False)])
async def test_a_median_may_move_by_what_the_run_tolerates(client, tolerance, holds):
    await ask(client, panel_of(100, 106, 112), number=True, tolerance=tolerance)
    first, *_ = (await left_out(client)).values()
    assert (first[0], first[2]) == (holds, 109)


async def test_an_open_question_is_ranked_again_without_the_members_answer_and_ballot(client):
    def member(seat, *order):
        def ranking(prompt):
            return labels_by_text(prompt, *(REASONS[each] for each in order))

        return panelist(f"test:m{seat}", text=REASONS[seat], rank={"ranking": ranking})

    tastes = [(1, 2, 3, 4), (0, 2, 3, 4), (0, 1, 3, 4), (0, 1, 2, 4), (1, 0, 2, 3)]
    models = [member(seat, *order) for seat, order in enumerate(tastes)]
    assert (await ask(client, models)).answer == REASONS[0]
    found = await leave_one_out(await client.events("last"))
    author, *_, doubter = found.left_out
    assert (author.holds, author.result.answer) == (True, REASONS[1])
    assert (doubter.holds, doubter.result.answer) == (True, REASONS[0])

    tastes[3] = (1, 0, 2, 4)
    models = [member(seat, *order) for seat, order in enumerate(tastes)]
    assert (await ask(client, models)).answer == REASONS[1]
    assert (await left_out(client))["m4"] == (False, "decided", REASONS[0])


async def test_a_debate_is_counted_by_its_closing_ballot_not_by_assigned_sides(client):
    beliefs = ["AGAINST", "AGAINST", "FOR"]
    models = [debater(n, says("FOR", REASONS[n]), believes=b) for n, b in enumerate(beliefs)]
    assert (await hold(client, models, sides="assigned", rounds=1)).answer == "AGAINST"
    assert [answer for *_, answer in (await left_out(client)).values()] == [None, None, "AGAINST"]


async def test_a_split_room_is_a_finding_and_one_who_left_it_has_no_vote(client):
    def change(asked):
        return DOWN if (asked.name, asked.stage) == ("Dario", "turn") else None

    model = Talkers(["FOR", "FOR", "FOR", "FOR"], change)
    options = seating(model, protocol="roundtable", motion=True, max_statements=8, then=["Again?"])
    verdict = await client.ask("Go?", settings={"majority": 0.75}, **options)
    assert verdict.final_vote == {"FOR": 3}
    found = await leave_one_out(await client.events("last"))
    assert [(row.result.status, row.result.answer) for row in found.left_out] == [
        *[("decided", None)] * 3,
        ("decided", "FOR"),
    ]
    assert found.left_out[0].result.further == {"Again?": None}


@pytest.mark.parametrize(
    ("rule", "votes", "answers"),
    [("5 of 6", "yyyyyn", [None] * 5 + ["yes"]), ("unanimous", "yyyyyy", ["yes"] * 6)],
)
async def test_a_jurys_rule_stays_a_share_of_its_seats(client, rule, votes, answers):
    await client.jury(case(rule=rule), **seating(jurors(votes)))
    found = await leave_one_out(await client.events("last"))
    assert [row.result.answer for row in found.left_out] == answers
    assert found.left_out[-1].result.further["How much?"] == "300"


async def test_a_persons_decision_does_not_hide_the_panels_verdict(client):
    await ask(client, panel_of("FOR", "AGAINST"), motion=True)
    await client.decide("last", "1", "It is cheaper.")
    assert (await leave_one_out(await client.events("last"))).verdict.status == "needs_human"


async def test_runs_with_no_verdict_to_test_are_refused_with_the_reason(client):
    async def refused(words):
        with pytest.raises(InputError, match=words):
            await left_out(client)

    await ask(client, [broken("test:down", DOWN)])
    await refused("failed, so it has no verdict")
    await ask(client, panel_of("FOR", "AGAINST"), "debate", motion=True, mode="supervised")
    await refused("has not ended")
    await client.cancel("last")
    await refused("was cancelled")
    await client.ask("Why?", **seating(Talkers("xx"), protocol="roundtable", max_statements=1))
    await refused("took no vote")
    await client.question("last", "Ana", "Really?")
    await refused("is an interview")
    study = await client.jury(case(), juries=2, **seating(jurors("yyyyyy")))
    jury = study.study.versions[0].trials[0].run_id
    await refused(f"is a study.*{jury}")
    assert (await leave_one_out(await client.events(jury))).survives


async def test_a_protocol_with_a_rule_of_its_own_is_refused():
    async def contrary(chamber):
        await answer_alone(chamber)
        return (await count(chamber)).model_copy(update={"answer": "AGAINST"})

    async with Moot(protocols={"contrary": contrary}) as client:
        await ask(client, panel_of("FOR", "FOR"), "contrary", motion=True)
        with pytest.raises(InputError, match="a rule of its own"):
            await left_out(client)


def changeable(*replies):
    """Beside one FOR and one AGAINST, it decides each run."""
    steps = [
        reply if reply is DOWN else lambda r, p=reply: fill(r.reply_schema, "", "So.", p)
        for reply in replies
    ]
    return [*panel_of("FOR", "AGAINST"), ScriptedModel("test:swing", steps, price=PRICE)]


async def test_reruns_are_linked_and_one_that_lost_a_vote_is_not_a_changed_verdict(client):
    models = changeable("FOR", "FOR", DOWN, "AGAINST", "FOR")
    first = await ask(client, models, motion=True, settings={"parts_at_once": 1})
    events = await client.events("last")
    found = await Rerunner(client._desk, events, 4).run()
    assert [run.holds for run in found.runs] == [True, None, False, True]
    assert "swing failed" in found.runs[1].not_counted
    assert (found.held, found.counted, found.usage.calls) == (2, 3, 12)
    assert (found.share.low, found.share.high) == (0.2077, 0.9385)
    assert {(await client.verdict(run.run_id)).parent for run in found.runs} == {first.run_id}
    assert len({request.seed for request in models[0].requests}) == 5
    # The script is used up, so any further call would fail the test.
    assert await Rerunner(client._desk, events, 4).run() == found


async def test_a_cap_on_calls_is_for_all_reruns_and_a_larger_one_carries_on(client):
    models = panel_of("FOR", "FOR", "FOR")
    await ask(client, models, motion=True)
    events = await client.events("last")
    found = await Rerunner(client._desk, events, 3, max_calls=8).run()
    assert (found.counted, found.usage.calls, found.runs[2].run_id) == (2, 6, None)
    assert (await Rerunner(client._desk, events, 3).plan()).calls == 3
    assert (await Rerunner(client._desk, events, 3, max_calls=9).run()).counted == 3
    assert len(models[0].requests) == 4


async def test_a_rerun_that_the_budget_cuts_short_is_not_counted_and_is_resumed(client):
    first = await ask(client, panel_of("FOR", "FOR"), motion=True, settings={"max_tokens": 100})
    events, budget = await client.events("last"), 10 * first.usage.cost
    found = await Rerunner(client._desk, events, 10, budget=budget).run()
    assert 0 < found.held == found.counted < 10
    assert found.usage.cost <= budget
    assert any("budget" in (run.not_counted or "") for run in found.runs)
    assert (await Rerunner(client._desk, events, 10).run()).held == 10


def test_the_command(cli, voters):
    cli("ask", "Go?", "--motion", "--protocol=vote", *seats(voters, "FOR-0", "FOR-1", "AGAINST-2"))
    run = cli("show", "last", "--json").json["run_id"]
    shown = cli("stability", "last")
    assert "The verdict changes without any one of" in shown.out and STILL_HEARD in shown.out
    assert cli("stability", run, "--seeds", 2, "--dry-run", "--json").json["calls"] == 6
    assert len(cli("runs", "--json").json) == 1
    assert "held in 2 of 2 reruns: 100% (95% interval 34% to 100%)" in (
        cli("stability", run, "--seeds", 2).out
    )
    assert cli("stability", run, "--seeds", 2, "--json").json["seeds"]["held"] == 2
    assert cli("stability", "last", "--seeds", 2, "--dry-run", "--json").json["calls"] == 0
    assert cli("replay", "last", "--json").json["run_id"] == run
    for flags, words in {
        "--budget 1": "Add: --seeds",
        "--seeds 0": "from 1 to 100",
        "--seeds 3 --budget -1": "budget",
        "--seeds 3 --budget 1": "price of",
    }.items():
        refused = cli("stability", run, *flags.split())
        assert refused.code == 2 and words in refused.err


async def test_auto_does_not_guess_at_a_seat_that_it_never_asked(client):
    verdict = await ask(client, panel_of("FOR", "FOR", "AGAINST"), "auto", motion=True)
    found = await leave_one_out(await client.events("last"))
    assert [(row.holds, row.result.would_ask) for row in found.left_out] == [
        (None, verdict.unasked),
        (None, verdict.unasked),
        (True, ()),
    ]
    assert found.survives is None
    assert (await replay(await client.events("last"), {"majority": 1})).counts[0].result.would_ask


@pytest.mark.parametrize(("protocol", "heavy"), [("vote", False), ("auto", None)])
async def test_a_calibrated_run_is_counted_again_by_its_calibration(client, protocol, heavy):
    models = panel_of("Tea", "Coffee", "Coffee")
    skills = [
        Skill(model=model.spec, weight=weight, accuracy=0.7)
        for model, weight in zip(models, [5, 1, 1], strict=True)
    ]
    curve = Curve(unanimous=3, backing=3, agreement=1)
    given = Calibration(rows=500, option_counts=[2], members=skills, patience=1, curve=curve)
    verdict = await ask(client, models, protocol, options=["Tea", "Coffee"], calibration=given)
    assert (verdict.status, verdict.answer) == ("decided", "Tea")
    assert [holds for holds, *_ in (await left_out(client)).values()] == [heavy, True, True]
    (strict,) = (await replay(await client.events("last"), {"min_confidence": 0.99})).counts
    assert strict.result.status == "needs_human"
