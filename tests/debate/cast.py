"""Debaters who follow a script, round by round."""

import re

from moot.core.history import of_type
from moot.testing import ScriptedModel
from tests.panelists import PRICE, chair, fill, prompt_of

QUESTION = "Should we move order processing to Kafka?"


def says(position, text, evidence=None, **fields):
    return {
        "position": position,
        "text": text,
        "claims": [{"text": text, "evidence": evidence}],
        **fields,
    }


def claim_id(start):
    return lambda prompt: int(re.search(rf"Claim (\d+)[^:\n]*: {start}", prompt)[1])


def debater(name, *rounds, believes=None, **closing):
    """It repeats its last round for ever. Private ballots give `believes`, or its last position."""
    spoken = []

    def respond(request):
        schema, prompt = request.reply_schema, prompt_of(request)
        if "claims" in (schema or {}).get("properties", {}):
            spoken.append(rounds[min(len(spoken), len(rounds) - 1)])
            return (
                fill(schema, prompt, **spoken[-1]) if isinstance(spoken[-1], dict) else spoken[-1]
            )
        position = believes or (spoken[-1] if spoken else rounds[0])["position"]
        given = {"text": f"Privately, {name} has decided.", "position": position}
        return fill(schema, prompt, **given | (closing if "closing ballot" in prompt else {}))

    return ScriptedModel(f"test:{name}-model", respond, price=PRICE)


async def hold(client, models, **options):
    given = {"protocol": "debate", "motion": True, "judge": "rules", "seed": 1, "chair": chair()}
    return await client.ask(QUESTION, models=models, **given | options)


async def emitted(client, kind):
    return of_type(kind, await client.events("last"))


def prompts(model):
    return [prompt_of(request) for request in model.requests]
