"""Prompt tokens for a short and a long talk, and the memory of a study. No model is called.

Run: python benchmarks/roundtable.py [tokens|memory]
"""

import asyncio
import json
import re
import resource
import sys
import tempfile
import time
from pathlib import Path
from random import Random
from typing import Any

from moot import Moot
from moot.testing import Price, Request, ScriptedModel

SEATS, WORDS = 12, 60
SHORT, LONG = 36, 360
MOST_TOKENS, MOST_GROWTH, MOST_MEGABYTES = 86_000, 12, 500
QUESTION = "Should the town replace its downtown parking with bike lanes?"
PROSE = Path(__file__).with_name("judges") / "sentences.txt"


class Speakers:
    """Says 60 words of English each time, never the same, and counts what it is sent."""

    def __init__(self) -> None:
        self.characters = self.schema_characters = 0
        self.last_turn = ""
        self.model = ScriptedModel("bench:speakers", self._reply, price=Price(input=1, output=4))
        self._words = re.findall(r"\b[a-z]+\b", PROSE.read_text(encoding="utf-8"))

    def _reply(self, request: Request) -> dict[str, Any]:
        self.model.requests.clear()  # Its own record would count as Moot's memory.
        prompt = "".join(message.content for message in request.messages)
        self.characters += len(prompt)
        self.schema_characters += len(json.dumps(request.reply_schema))
        if "Your turn," in prompt:
            self.last_turn = prompt
        draw, name = Random(request.seed), re.search(r"You are (\w+)", prompt)
        said = [" ".join(draw.choices(self._words, k=WORDS // 3)).capitalize() for _ in range(3)]
        reply = _filled(request.reply_schema or {}) | {"text": ". ".join(said) + "."}
        if name and "position" in reply:
            sides = (request.reply_schema or {})["properties"]["position"]["enum"]
            reply["position"] = sides[len(name[1]) % 2]
        return reply


def _filled(schema: dict[str, Any]) -> Any:
    if "enum" in schema:
        return schema["enum"][0]
    if "properties" in schema:
        return {name: _filled(part) for name, part in schema["properties"].items()}
    return {"array": [], "number": 1}.get(schema.get("type", ""))


async def tokens(moot: Moot) -> bool:
    met = True
    for protocol in ("roundtable", "jury"):
        sent = {}
        for statements in (SHORT, LONG):
            speakers = Speakers()
            options: Any = {"models": [speakers.model], "seats": SEATS, "seed": 1}
            options |= {"min_statements": statements, "max_statements": statements}
            if protocol == "jury":
                verdict = await moot.jury("example", rule="unanimous", **options)
            else:
                verdict = await moot.ask(QUESTION, protocol=protocol, motion=True, **options)
            sent[statements] = speakers.characters // 4
            openings = [
                event.statement
                for event in await moot.events(verdict.run_id)
                if event.type == "statement_made" and event.statement.stage == "opening"
            ]
            kept = sum(any(f"[{c.id}]" in speakers.last_turn for c in s.claims) for s in openings)
            print(
                f"{protocol}, {statements} statements: {verdict.usage.calls} calls, "
                f"{sent[statements]:,} prompt tokens and {speakers.schema_characters // 4:,} of "
                f"schemas. The last turn could cite {kept} of {SEATS} openings."
            )
        growth = sent[LONG] / sent[SHORT]
        print(f"{protocol}: {growth:.1f} times as many for {LONG}.")
        met &= sent[SHORT] < MOST_TOKENS and growth <= MOST_GROWTH
    return met


async def memory(moot: Moot) -> bool:
    started = time.monotonic()
    verdict = await moot.jury(
        "example", models=[Speakers().model], seats=SEATS, rule="unanimous", juries=20, seed=1
    )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    print(
        f"20 juries of {SEATS}: {verdict.stop_detail} {verdict.usage.calls:,} calls in "
        f"{time.monotonic() - started:.0f} s, and {megabytes:.0f} MB at the peak."
    )
    return megabytes <= MOST_MEGABYTES


async def main(names: list[str]) -> bool:
    with tempfile.TemporaryDirectory() as home:
        async with Moot(home=Path(home)) as moot:
            chosen = [each for each in (memory, tokens) if not names or each.__name__ in names]
            return all([await measure(moot) for measure in chosen])


if __name__ == "__main__":
    sys.exit(0 if asyncio.run(main(sys.argv[1:])) else "A target was missed.")
