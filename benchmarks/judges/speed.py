"""Time the local judge: python -m benchmarks.judges.speed --data DIR

A time is the lesser of clock and processor time, so that a busy machine distorts it less.
"""

import argparse
import asyncio
import random
import resource
import sys
import time
from pathlib import Path

from benchmarks.judges import sets
from moot.api.audit import audit_talks
from moot.moderator.talk import Talk, Turn


def megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    rows = sets.rows(parser.parse_args().data, "argkp")
    rng = random.Random(0)

    def text(words: int) -> str:
        """Sentences of about 15 words that no cache has seen."""
        said: list[str] = []
        while len(said) < words:
            borrowed = rng.choice(rows)["text"].replace(".", "").split()
            said += [rng.choice(rng.choice(rows)["text"].split()).title(), *borrowed[:19]]
            said[-1] += "."
        return " ".join(said[:words])

    def talk(turns: int, words: int) -> Talk:
        said = [Turn(speaker=f"Speaker {n % 5}", text=text(words)) for n in range(turns)]
        return Talk(id=0, question=rng.choice(rows[:500])["topic"], turns=said)

    def seconds(talks: list[Talk]) -> float:
        async def run() -> None:
            async for _ in audit_talks(talks):
                pass

        clock, processor = time.perf_counter(), time.process_time()
        asyncio.run(run())
        return min(time.perf_counter() - clock, time.process_time() - processor)

    seconds([talk(2, 20)])
    print(f"A 75-word statement: {seconds([talk(100, 75)]) * 10:.1f} ms", flush=True)
    pairs = seconds([talk(2, 20) for _ in range(3000)])
    print(f"3,000 transcripts of two 20-word turns: {pairs:.1f} s", flush=True)
    print(f"Peak memory so far: {megabytes():.0f} MB", flush=True)
    short, long = seconds([talk(500, 20)]), seconds([talk(5000, 20)])
    print(f"500 turns: {short:.1f} s; 5,000 turns: {long:.1f} s; {long / short:.1f} times as long")
    print(f"Peak memory: {megabytes():.0f} MB")


if __name__ == "__main__":
    main()
