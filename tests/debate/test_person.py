import pytest

from moot import InputError, Moot
from moot.core import events
from tests.commands import seats
from tests.debate.cast import debater, emitted, hold, prompts, says
from tests.debate.test_rounds import FRESH, LOAD, opponents
from tests.panelists import chair


async def test_supervised_pauses_after_each_round_and_holds_no_process(client):
    models = opponents()
    verdict = await hold(client, models, mode="supervised", rounds=2)
    assert (verdict.status, verdict.usage.calls) == ("paused", 2)
    with pytest.raises(InputError, match="participatory"):
        await client.say("last", "Hello")

    statuses = []
    for _ in range(2):
        async with Moot(models=[*models, chair()]) as days_later:
            statuses.append((await days_later.resume("last")).status)
    assert statuses == ["paused", "needs_human"]
    assert len(models[0].requests) == 3


async def test_a_person_speaks_to_one_member_and_makes_demands(client):
    ana, ben = models = opponents()
    await hold(client, models, mode="participatory")
    with pytest.raises(InputError, match="Did you mean 'Ben'"):
        await client.say("last", "@Benn, why?")
    await client.say("last", "@ben, what would training cost? Write to ops@example.com")
    await client.say("last", "@Ana", "steelman")
    await client.say("last", kind="compare")
    await client.resume("last")
    await client.resume("last")

    assert "to you, and you must answer:\n> @ben, what would" in prompts(ben)[1]
    assert "says, to Ben:" in prompts(ana)[1]
    assert ["at its strongest" in prompts(model)[1] for model in models] == [True, False]
    assert all("compare the evidence" in prompts(model)[1] for model in models)
    assert "training cost" not in prompts(ben)[2]


async def test_a_person_can_end_it(client):
    await hold(client, opponents(), mode="participatory")
    await client.say("last", kind="end")
    verdict = await client.resume("last")
    assert (verdict.stop_reason, verdict.debate.rounds, verdict.usage.calls) == ("person", 1, 5)
    with pytest.raises(InputError, match="not waiting"):
        await client.say("last", "More?")


async def test_words_after_the_last_round_reach_the_closing_ballot(client):
    models = opponents()
    await hold(client, models, mode="participatory", rounds=1)
    await client.say("last", "The budget was halved today.")
    await client.resume("last")
    assert "> The budget was halved today." in prompts(models[0])[1]


async def test_the_next_round_waits_for_agreement_on_a_sub_point(client):
    await hold(client, opponents(), mode="participatory")
    await client.say("last", "Load is the real problem.", "require")
    verdict = await client.resume("last")
    assert "do not agree on “Load is the real problem.”" in verdict.summary
    assert {e.round for e in await emitted(client, events.StanceExtracted)} == {1}


async def test_an_agreed_sub_point_is_settled_for_the_rest_of_the_debate(client):
    models = [
        debater("a", says("FOR", LOAD)),
        debater("b", says("AGAINST", FRESH[3]), believes="FOR"),
    ]
    await hold(client, models, mode="participatory")
    await client.say("last", "Load is the real problem.", "require")
    await client.resume("last")
    assert "settled that this is true. Do not reopen it:\n> Load is" in prompts(models[1])[2]


def test_from_the_command_line(cli, voters):
    debate = ["--motion", "--protocol", "debate", "--judge", "rules", "--mode", "participatory"]
    paused = cli("ask", "Go?", *debate, *seats(voters, "FOR-0", "FOR-1", "AGAINST-2"))
    assert (paused.code, "moot say" in paused.out) == (0, True)
    assert "Dissent: Cleo held AGAINST" in paused.err
    assert "Ana answered 0 of 1 opposing claims" in cli("say", "last", "@Ana why?").err
    assert cli("say", "last", "--end", "--json").json["stop_reason"] == "person"
    assert "The person says: @Ana why?" in cli("show", "last", "--full").out
    assert "1 person" in cli("stats").out
    assert cli("ask", "Go?", "--mode", "supervised").code == 2


async def test_a_retry_keeps_what_the_person_said(client):
    models = [*opponents(), debater("c", says("FOR", FRESH[0]), text="")]
    await hold(client, models, mode="participatory")
    await client.say("last", kind="end")
    await client.resume("last")
    retried = await client.retry("last")
    assert (retried.debate.rounds, retried.stop_reason) == (1, "person")
    assert len(models[0].requests) == 2
