"""Every schema that the protocols and the judge make, as each provider receives it."""

import json

import pytest

from moot import Moot
from moot.core.calls import Completion
from moot.core.question import Question
from moot.core.statement import Statement
from moot.core.transcript import Transcript
from moot.judges import ModelJudge
from moot.protocols.registry import BUILT_IN
from moot.testing import ScriptedModel
from tests.cases import CASE
from tests.models.seating import WIRES, request, seated
from tests.panelists import REASONS, fill, prompt_of

AWKWARD = ['Buy 5" nails', "Two\nlines", "C:\\temp", "long " * 40]
QUESTIONS = [
    {},
    {"motion": True},
    {"number": True},
    {"options": ["Tea", "Café"]},
    {"options": AWKWARD},
]
SEATS = [
    *((provider, None) for provider in WIRES),
    ("openrouter", "google/gemini-2.5-pro"),
    ("openrouter", "anthropic/claude-sonnet-4.5"),
]


def differing(seat):
    """Members who split, so that a run goes on to its dissents, objections and options."""

    def respond(asked):
        schema = asked.reply_schema
        allowed = (schema or {}).get("properties", {}).get("position", {})
        position = allowed["enum"][seat % 2] if "enum" in allowed else None
        return fill(schema, prompt_of(asked), REASONS[seat], position, objection="It is unsafe.")

    return ScriptedModel(f"test:m{seat}", respond)


async def every_schema(folder):
    models = [differing(seat) for seat in range(4)]
    chair, judge = differing(4), differing(5)
    panel = {"models": models, "chair": chair, "judge": judge.spec, "seed": 1}
    async with Moot(home=folder, models=[judge]) as moot:
        for protocol in BUILT_IN:
            for question in QUESTIONS:
                await moot.ask("Which?", protocol=protocol, **question, **panel)
        form = [*CASE["form"], {"id": "remedy", "text": "Which?", "options": AWKWARD}]
        (folder / "case.json").write_text(json.dumps(CASE | {"form": form}))
        await moot.jury(folder / "case.json", **panel)
    asked = [each.reply_schema for model in (*models, chair, judge) for each in model.requests]
    return list({json.dumps(schema): schema for schema in asked if schema}.values())


async def test_every_provider_takes_every_schema_with_its_fields_in_order(tmp_path):
    schemas = await every_schema(tmp_path)
    fields = {name for schema in schemas for name in schema["properties"]}
    assert fields >= {"ranking", "decision", "options", "claims", "kind", "q_fault", "points"}
    for provider, name in SEATS:
        async with seated(provider, name=name) as (model, server):
            for schema in schemas:
                await model.complete(request(reply_schema=schema))
        assert server.refusals == [], provider
        for schema, body in zip(schemas, server.bodies, strict=True):
            assert list(sent_fields(body)) == list(schema["properties"])


def sent_fields(value):
    if not isinstance(value, dict):
        return None
    return value.get("properties") or next(filter(None, map(sent_fields, value.values())), None)


@pytest.mark.parametrize(("options", "reply"), [(AWKWARD, "B"), (["Tea", "Café"], "café")])
async def test_the_judge_is_shown_the_answers_and_may_name_one_by_letter(options, reply):
    async def call(key, asked):
        assert json.dumps(options[1], ensure_ascii=False) in asked.messages[-1].content
        return Completion(text=json.dumps({"position": reply, "points": [], "replies": []}))

    talk = Transcript(Question(text="Which?", kind="choice", options=options))
    statement = Statement(turn=0, speaker="Ana", text="The second.")
    assert (await ModelJudge("judge", call).read(statement, talk)).stance == options[1]
