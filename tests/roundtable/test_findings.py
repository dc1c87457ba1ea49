"""The summaries, their citations, and questions afterwards."""

import re

import pytest

from moot import InputError
from moot.reports.exports import EXPORTS
from moot.testing import Completion, ModelError, ScriptedModel
from tests.talkers import Talkers, people, seating, statements_in

OPENINGS = {
    "Ana": "Foot traffic downtown doubled since spring.",
    "Ben": "I worry that rent would swallow the margin.",
    "Cleo": "Celebrity endorsements guarantee instant fame.",
    "Dario": "I do not understand the franchise clause. Who insures the stock?",
}
POSITIONS = ["FOR", "AGAINST", "FOR", "AGAINST"]


def reacting(asked):
    """Ana gives way to Ben's point, and both opponents reject Cleo's."""
    if asked.stage == "opening":
        return {"text": OPENINGS[asked.name]}
    if asked.stage == "summary":
        items = [
            ("edits", "Show what the rent is.", [1]),
            ("concerns", "Rent eats the margin.", [0, 1]),
            ("edits", "Mention the rent, uncited.", []),
            ("landed", "The rent, in a turn that never was.", [1, 99]),
            ("landed", "Ben liked the purple logo.", [1]),
            ("gossip", "The rent again.", [1]),
        ]
        listed = [{"topic": a, "text": b, "turns": c} for a, b, c in items]
        return {"text": "Rent decided it.", "findings": [*listed, "rent", {"topic": "edits"}]}
    if asked.name == "Ana":
        point = re.search(r"\[(\d+)\] Ben: I worry", asked.prompt)
        text = "Ben, I concede that rent would swallow the margin."
        return {"text": text, "position": "AGAINST", "persuaded_by": int(point[1])}
    if asked.name == "Cleo":
        return {"text": "Foot traffic downtown doubled since spring."}
    return {"text": f"Cleo, celebrity endorsements cost a fortune, says {asked.name}'s ledger."}


@pytest.fixture
async def talked(client):
    model = Talkers(POSITIONS, reacting)
    personas = [
        p.model_copy(update={"traits": {"area": area}})
        for p, area in zip(people(4), "nsns", strict=True)
    ]
    options = seating(model, personas=personas, max_statements=4, settings={"dissent_quorum": 9})
    return model, await client.ask("Open a shop?", protocol="roundtable", motion=True, **options)


async def test_each_persona_has_positions_points_concerns_and_who_moved_them(talked):
    ana, ben, *_ = talked[1].roundtable.discussions[0].personas

    assert (ana.first_position, ana.last_position) == ("FOR", "AGAINST")
    assert (ana.points[0].text, ana.points[0].turns) == (OPENINGS["Ana"], (0,))
    (moved,) = ana.moved_by
    assert (moved.member, moved.changed_position, moved.turns) == ("Ben", True, (1, ana.turns[-1]))
    assert [(c.by, c.turns) for c in ben.concerns] == [("chair", (1,)), ("code", (1,))]


async def test_the_room_cites_the_statements_behind_each_item(client, talked):
    room = talked[1].roundtable.discussions[0].room
    said = await statements_in(client, talked[1])

    def speakers(topic):
        return [sorted(said[turn].speaker for turn in item.turns) for item in room[topic]]

    assert ["Ana", "Cleo"] in speakers("agreement")
    assert speakers("landed") == [["Ana", "Ben"]]
    assert speakers("backfired") == [["Ben", "Cleo", "Dario"]]
    assert speakers("confused") == speakers("open_questions") == [["Dario"]]
    assert speakers("fractures")[0] == ["Ana", "Ben", "Cleo", "Dario"]


async def test_the_chairs_uncited_and_wrongly_cited_items_are_dropped(talked):
    discussion = talked[1].roundtable.discussions[0]

    kept = [item.text for items in discussion.room.values() for item in items if item.by == "chair"]
    assert kept == ["Show what the rent is."]
    assert discussion.summary.endswith("Rent decided it.")


async def test_results_break_down_by_persona_field(talked):
    groups = talked[1].roundtable.discussions[0].groups

    assert [(g.field, g.value, g.first_vote, g.final_vote) for g in groups] == [
        ("area", "n", {"FOR": 2}, {"AGAINST": 1, "FOR": 1}),
        ("area", "s", {"AGAINST": 2}, {"AGAINST": 2}),
    ]


async def test_the_report_shows_the_findings_and_numbers_the_turns(client, talked):
    report = EXPORTS["md"](await client.events(talked[1].run_id))

    for expected in ("## What backfired", "Moved by Ben", "(turn 1; the chair)", "Turn 1, Ben"):
        assert expected in report


async def test_code_sums_up_when_nobody_can(client):
    def no_summary(asked):
        return ModelError("server", "Down.") if asked.stage == "summary" else None

    options = seating(Talkers(POSITIONS, no_summary), max_statements=2)
    verdict = await client.ask("Go?", protocol="roundtable", motion=True, **options)

    assert (verdict.status, verdict.written_by) == ("decided", "code")
    assert verdict.summary.startswith("The room ended split")


async def test_a_persona_is_questioned_in_a_linked_run_and_remembers(client, talked):
    model, verdict = talked
    model._change = lambda asked: "The rent scared me."

    answer = await client.question(verdict.run_id, "ana", "Why did you switch?")
    await client.question(answer.run_id, "Ana", "And now?")

    assert (answer.answer, answer.parent, answer.usage.calls) == (
        "The rent scared me.",
        verdict.run_id,
        1,
    )
    first, second = model.prompts("other", "Ana")
    assert OPENINGS["Ana"] in first and "You gave way to Ben" in first
    assert OPENINGS["Ana"] in second and "You said: The rent scared me." in second
    with pytest.raises(InputError, match="Did you mean 'Cleo'"):
        await client.question(verdict.run_id, "Cloe", "Why?")


async def test_a_small_model_speaks_in_prose_and_takes_its_side_from_its_odds(client):
    def respond(request):
        if request.choices:
            against = float("You are Ana" in request.messages[1].content)
            return Completion(text="", probabilities={"Yes": 1 - against, "No": against})
        assert request.grammar and not request.reply_schema
        return " rents keep climbing."

    model = ScriptedModel("test:small", respond, small=True)
    options = {"models": [model], "personas": people(4), "judge": "rules", "max_statements": 2}

    verdict = await client.ask("Go?", protocol="roundtable", motion=True, **options)

    said = await statements_in(client, verdict)
    assert verdict.final_vote == {"FOR": 3, "AGAINST": 1}
    assert said[4].text.startswith("Yes. I disagree with Ana, because")
    assert verdict.usage.calls == len(said) == 6
