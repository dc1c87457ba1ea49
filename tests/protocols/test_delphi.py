import re

import pytest

from moot.core.events import MemberReflected
from moot.core.history import of_type
from moot.testing import ModelError
from tests.panelists import REASONS, chair, panel_of, panelist, prompt_of, stage_of


async def ask(client, models, **options):
    options = {"chair": chair(), "seed": 1, "judge": "rules", "protocol": "delphi"} | options
    verdict = await client.ask("Which way?", models=models, **options)
    return verdict, of_type(MemberReflected, await client.events(verdict.run_id))


def claim_of(text):
    return lambda prompt: int(re.search(rf"Claim (\d+): {text}", prompt)[1])


def turncoat(**reflect):
    return panelist("test:turncoat", "AGAINST", REASONS[5], reflect={"position": "FOR", **reflect})


async def test_a_revision_keeps_both_versions_and_names_its_cause(client):
    moved = turncoat(decision="REVISE", text="Backups win.", persuaded_by=claim_of(REASONS[0]))
    verdict, _ = await ask(client, [*panel_of("FOR", "FOR"), moved], motion=True)
    assert (verdict.first_vote, verdict.final_vote) == ({"FOR": 2, "AGAINST": 1}, {"FOR": 3})
    journey = verdict.members[2]
    assert (journey.first.text, journey.final.text) == (REASONS[5], "Backups win.")
    assert (journey.persuaded_by, journey.followed_crowd) == (REASONS[0], False)


@pytest.mark.parametrize("cited", [None, 999])
async def test_a_change_that_names_no_real_claim_follows_the_crowd(client, cited):
    moved = turncoat(decision="AFFIRM", persuaded_by=cited)
    verdict, reflections = await ask(client, [*panel_of("FOR", "FOR"), moved], motion=True)
    assert [journey.followed_crowd for journey in verdict.members] == [False, False, True]
    assert [event.decision for event in reflections] == ["AFFIRM", "AFFIRM", "REVISE"]


async def test_a_failed_reflection_keeps_the_first_answer_marked_stale(client):
    mute = panelist("test:mute", "AGAINST", reflect=ModelError("timeout", "It timed out."))
    verdict, reflections = await ask(client, [*panel_of("FOR", "FOR"), mute], motion=True)
    assert verdict.final_vote == {"FOR": 2, "AGAINST": 1}
    assert [journey.stale for journey in verdict.members] == [False, False, True]
    assert "mute" not in [event.member for event in reflections]
    assert verdict.usage.cost is None


async def test_rounds_end_once_nobody_moves(client):
    models = [*panel_of("FOR", "FOR"), turncoat(decision="REVISE")]
    verdict, reflections = await ask(client, models, motion=True, rounds=5)
    assert {event.round for event in reflections} == {1, 2}
    assert verdict.stop_detail == "Nobody moved in round 2."


async def test_the_environment_chooses_delphi_and_its_rounds(monkeypatch):
    from moot import ask_async

    monkeypatch.setenv("DELPHI_MODE", "true")
    monkeypatch.setenv("DELPHI_ROUNDS", "3")
    models = panel_of(None, None, None, reflect={"decision": "REVISE"})
    verdict = await ask_async("Which way?", models=models, chair=chair())
    assert (verdict.protocol, verdict.usage.calls) == ("delphi", 3 + 3 * 3 + 3 + 1)


@pytest.mark.parametrize(("third", "reflected"), [("FOR", 0), ("AGAINST", 3)])
async def test_it_can_reflect_only_when_first_answers_differ(client, third, reflected):
    models = panel_of("FOR", "FOR", third)
    _, reflections = await ask(client, models, motion=True, delphi_when="differ")
    assert len(reflections) == reflected


async def test_open_answers_differ_by_what_they_say(client):
    same = [panelist(f"test:m{i}", text=REASONS[0]) for i in range(3)]
    assert (await ask(client, same, delphi_when="differ"))[1] == []
    assert len((await ask(client, panel_of(None, None), delphi_when="differ"))[1]) == 2


async def test_the_digest_finds_reasons_that_come_late_and_themes_that_are_shared(client):
    filler = " ".join(f"Some preamble, part {word}, goes here." for word in "abcdefghijkl")
    late = f"{filler} I recommend waiting because replication lag loses orders."
    reader = panelist("test:reader", text="Replication lag is harmless for nightly reports.")
    await ask(client, [reader, panelist("test:late", text=late), *panel_of(None)])
    digest = prompt_of(reader.requests[1])
    assert "In short: I recommend waiting because replication lag loses orders." in digest
    assert re.search(r"Shared themes: .*replication", digest)
    assert re.search(r"Only Response \w mentions: .*backups", digest)


async def test_the_digest_gives_the_peers_median(client):
    models = panel_of(10, 20, 40, 60)
    await ask(client, models, number=True)
    assert "median 40 and quartiles 30 and 50" in prompt_of(models[0].requests[1])


async def test_an_objection_in_a_reflection_stands(client):
    models = [*panel_of("FOR", "FOR"), panelist("test:o", "FOR", reflect={"objection": "Unsafe."})]
    verdict, _ = await ask(client, models, motion=True)
    assert (verdict.status, verdict.open_objections[0].text) == ("needs_human", "Unsafe.")


async def test_a_reflection_in_labelled_prose_is_read(client):
    prose = (
        "**Decision:** AFFIRM\n**Justification:** I can't support this.\n**Final response:** No."
    )
    models = [*panel_of("FOR", "FOR"), panelist("test:o", "AGAINST", reflect=prose)]
    verdict, _ = await ask(client, models, motion=True)
    assert verdict.members[2].final.position == "AGAINST"
    assert verdict.status == "needs_human"


async def test_members_rank_the_latest_answers(client):
    models = [
        *panel_of(None, None),
        panelist("test:r", reflect={"decision": "REVISE", "text": "A new idea."}),
    ]
    verdict, _ = await ask(client, models)
    (ranking,) = (r for r in models[0].requests if stage_of(r.reply_schema) == "rank")
    assert "A new idea." in prompt_of(ranking)
    assert verdict.answer == "A new idea."


@pytest.mark.parametrize(
    "affirm", ["**Decision:** AFFIRM\n**Justification:** Nothing new.", {"text": "It stands."}]
)
async def test_an_affirm_that_does_not_restate_the_answer_keeps_it(client, affirm):
    verdict, _ = await ask(client, panel_of(None, None, None, reflect=affirm))
    assert [journey.final.text for journey in verdict.members] == REASONS[:3]
