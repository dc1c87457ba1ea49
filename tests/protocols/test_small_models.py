"""A small model fills in no JSON. It is led through narrow questions."""

import pytest

from moot.testing import Completion, ScriptedModel
from tests.panelists import prompt_of


def small(spec, first, second, prose=" the team is small. It would cost too much."):
    """`first` and `second` are its probabilities of Yes, alone and after the digest."""

    def respond(request):
        assert request.reply_schema is None
        if not request.choices:
            return prose
        yes = second if "Think again" in prompt_of(request) else first
        return Completion(text="", probabilities={"Yes": yes, "No": 1 - yes})

    return ScriptedModel(spec, respond, small=True)


@pytest.mark.parametrize(
    ("second", "position", "start"), [(0.6, "AGAINST", "No"), (0.8, "FOR", "Yes")]
)
async def test_it_states_its_vote_and_changes_it_only_when_sure(client, second, position, start):
    models = [small("test:waverer", 0.2, second), small("test:keen", 0.9, 0.9)]
    verdict = await client.ask("Go?", motion=True, protocol="delphi", models=models)
    journey = verdict.members[0]
    assert (journey.first.position, journey.first.confidence) == ("AGAINST", 0.8)
    assert (journey.final.position, verdict.usage.calls) == (position, 7)
    assert ("The members disagree." in verdict.summary) == (position == "AGAINST")
    assert journey.final.text == f"{start}, because the team is small. It would cost too much."


async def test_a_sentence_that_runs_into_the_cap_is_dropped(client):
    cut = Completion(text=" it is cheap. And furthermore the", finish="length")
    verdict = await client.ask(
        "Go?", motion=True, protocol="vote", models=[small("test:m", 0.9, 0, cut)]
    )
    assert verdict.members[0].final.text == "Yes, because it is cheap."
