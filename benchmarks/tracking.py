"""What quality tracking adds to a round of debate, with members that answer at once.

Run from the repository's root: python -m benchmarks.tracking
A round's tracking runs from its last call's end to the start of the next stage.
"""

import asyncio
import random
import statistics
import tempfile
from itertools import pairwise
from pathlib import Path

from moot import Moot
from moot.core.events import CallFinished, StageStarted
from moot.core.text import sentences
from tests.debate.cast import debater, hold

MEMO = Path(__file__).parents[1] / "examples" / "queue" / "proposal.md"
ROUNDS = 10


def statement(side, draw):
    """About 150 words and three claims, none seen before, so that no embedding is cached."""
    source = sentences(MEMO.read_text(encoding="utf-8"))[2:]
    words = " ".join(source).replace(".", "").split()
    said = [" ".join(draw.sample(words, 18)).capitalize() + "." for _ in range(8)]
    claims = [{"text": text, "evidence": draw.choice(source)} for text in said[:3]]
    return {"position": side, "text": " ".join(said), "claims": claims}


async def main():
    draw = random.Random(1)
    sides = {"a": "FOR", "b": "AGAINST", "c": "FOR"}
    models = [debater(n, *(statement(s, draw) for _ in range(ROUNDS))) for n, s in sides.items()]
    with tempfile.TemporaryDirectory() as home:
        async with Moot(home=Path(home)) as moot:
            verdict = await hold(moot, models, judge="local", rounds=ROUNDS, documents=[MEMO])
            events = await moot.events(verdict.run_id)
    marks = [event for event in events if isinstance(event, CallFinished | StageStarted)]
    first, *later = [
        (after.at - before.at).total_seconds()
        for before, after in pairwise(marks)
        if isinstance(after, StageStarted) and before.key.stage == "debate"
    ]
    extra = verdict.usage.calls - 3 * verdict.debate.rounds - 3 - 1
    print(f"{verdict.debate.rounds} rounds of 3 members, {extra} calls for tracking")
    print(f"First round: {first:.2f} s")
    print(f"Later rounds: median {statistics.median(later):.2f} s, most {max(later):.2f} s")
    for notice in verdict.notices:
        print(notice)


if __name__ == "__main__":
    asyncio.run(main())
