"""Prompts stay the same size however long the talk runs, and keep its first points."""

from moot import Moot
from tests.talkers import Talkers, seating, statements_in

TARGET = 86_000


async def talk(statements):
    model = Talkers(["FOR", "AGAINST"] * 6, words=60)
    options = seating(model, min_statements=statements, max_statements=statements)
    async with Moot() as client:  # Long talks are slow, and need only one of the databases.
        verdict = await client.ask("Open a shop?", protocol="roundtable", motion=True, **options)
        return model, verdict, await statements_in(client, verdict)


async def test_prompt_tokens_grow_in_step_with_the_talk_and_early_points_stay_in_view():
    _, short, _ = await talk(36)
    model, long, said = await talk(108)

    assert short.usage.input_tokens < TARGET
    assert long.usage.input_tokens < 3 * 1.2 * short.usage.input_tokens
    turns = model.prompts("turn")
    assert max(map(len, turns[80:])) < 1.1 * max(map(len, turns[30:50]))
    for opening in said[:12]:
        assert any(f"[{c.id}] {opening.speaker}: {c.text}" in turns[-1] for c in opening.claims)
