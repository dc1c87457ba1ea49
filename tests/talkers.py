"""One scripted model that plays every persona at a table, and keeps what each was asked."""

import inspect
import re
from dataclasses import dataclass
from random import Random

from moot.core.events import StatementMade, TurnTaken
from moot.core.history import of_type
from moot.core.personas import Persona
from moot.testing import ScriptedModel
from tests.panelists import PRICE, fill, prompt_of

NAMES = [
    "Ana",
    "Ben",
    "Cleo",
    "Dario",
    "Eva",
    "Farid",
    "Greta",
    "Hugo",
    "Ines",
    "Jonas",
    "Kira",
    "Leo",
]


def people(count, **levels):
    return [Persona(name=name, leadership=levels.get(name, "follower")) for name in NAMES[:count]]


def fresh(seed, words=8):
    """A sentence of made-up words, which repeats no other."""
    draw = Random(str(seed))
    made = ("".join(draw.choices("bcdfgklmnprstvz", k=5)) for _ in range(words))
    return f"{' '.join(made).capitalize()}."


@dataclass(frozen=True)
class Asked:
    name: str
    stage: str
    prompt: str
    schema: dict | None

    @property
    def dissent(self):
        """The dissenter and the point that this speaker was told to answer."""
        found = re.search(r"dissented.*\n> \[(\d+)\] (\w+): (.*)", self.prompt)
        return found and {"id": int(found[1]), "name": found[2], "point": found[3]}


def stage_of(prompt):
    for words, stage in {
        "Nobody has spoken": "opening",
        "Your turn,": "turn",
        "final secret ballot": "final",
        "Cast a secret ballot": "ballot",
        "Step out of character": "summary",
    }.items():
        if words in prompt:
            return stage
    return "other"


class Talkers(ScriptedModel):
    """By default each holds its position, makes a new point, and answers a dissent properly.

    `change` takes what was asked, and gives fields to override, a whole reply, or None.
    """

    def __init__(self, positions, change=lambda asked: None, words=8):
        super().__init__("test:talkers", self._respond, price=PRICE)
        self.positions = dict(zip(NAMES, positions, strict=False))
        self.asked = []
        self._change, self._words = change, words

    def prompts(self, stage, name=None):
        return [a.prompt for a in self.asked if a.stage == stage and name in (None, a.name)]

    async def _respond(self, request):
        prompt = prompt_of(request)
        name = re.search(r"^You are (\w+)", prompt, re.M)
        asked = Asked(name[1] if name else "Chair", stage_of(prompt), prompt, request.reply_schema)
        self.asked.append(asked)
        text = " ".join(fresh((request.seed, n), 8) for n in range(-(-self._words // 8)))
        if dissent := asked.dissent:
            text = f"{dissent['name']}, I doubt that {dissent['point'][:20].lower()} {text}"
        changed = self._change(asked)
        changed = await changed if inspect.isawaitable(changed) else changed
        if changed is not None and not isinstance(changed, dict):
            return changed
        given = {"text": text, "position": self.positions.get(asked.name), **(changed or {})}
        return fill(asked.schema, prompt, **given)


def seating(model, **more):
    personas = people(len(model.positions))
    return {"models": [model], "personas": personas, "judge": "rules", "seed": 1, **more}


async def turns_in(client, verdict):
    return of_type(TurnTaken, await client.events(verdict.run_id))


async def statements_in(client, verdict):
    return [e.statement for e in of_type(StatementMade, await client.events(verdict.run_id))]
