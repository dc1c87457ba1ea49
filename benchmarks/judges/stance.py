"""Measure a chat model's stances: python -m benchmarks.judges.stance --data DIR [--model SPEC]"""

import argparse
import asyncio
import os
import random
import time
from pathlib import Path

from benchmarks.judges import sets
from benchmarks.judges.measure import accuracy, audited, figure
from moot.judges import ModelJudge
from moot.models.limits import Limits
from moot.models.pool import ModelPool


def sample(data: Path, name: str, part: sets.Part, size: int) -> list[tuple[str, str, str]]:
    chosen = random.Random(0).sample(sets.rows(data, name, part), size)
    return [(r["topic"], r.get("text") or r["texts"][0], r["stance"].upper()) for r in chosen]


async def measure(data: Path, spec: str, names: list[str], size: int) -> None:
    async with ModelPool(os.environ, Limits()) as pool:
        model = pool.get(spec)
        await model.prepare()
        judge = ModelJudge(spec, lambda _, request: model.complete(request), small=model.small)
        for name in names:
            topics, texts, truth = zip(*sorted(sample(data, name, "report", size)), strict=True)
            talks = [(topic, [("Ana", text)]) for topic, text in zip(topics, texts, strict=True)]
            started = time.perf_counter()
            found = [audit.turns[0].stance or "none" for audit in await audited(talks, judge)]
            seconds = (time.perf_counter() - started) / size
            print(
                f"{name}: accuracy {figure(accuracy, truth, found, topics)}; {size} rows, "
                f"{found.count('none')} without a stance, {seconds:.1f} s each",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", default="local")
    parser.add_argument("--set", nargs="+", default=["argkp", "perspectrum"])
    parser.add_argument("--rows", type=int, default=200)
    arguments = parser.parse_args()
    asyncio.run(measure(arguments.data, arguments.model, arguments.set, arguments.rows))


if __name__ == "__main__":
    main()
