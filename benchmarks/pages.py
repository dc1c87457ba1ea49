"""How long the server takes to send the page of a 200-statement run, and to follow one.

Run from the repository's root: python -m benchmarks.pages
"""

import asyncio
import os
import statistics
import tempfile
import time
from random import Random

from benchmarks.tracking import MEMO, statement
from moot.core.events import StatementMade
from moot.core.history import of_type
from tests.debate.cast import debater, hold
from tests.server.serving import serving
from tests.talkers import Talkers, seating

REQUESTS = 21


async def debate(moot):
    """Ten members, 19 rounds and a closing ballot, with three quoted claims a statement."""
    draw = Random(1)
    models = [
        debater(f"m{seat}", *(statement(side, draw) for _ in range(19)))
        for seat, side in enumerate(["FOR", "AGAINST"] * 5)
    ]
    return await hold(moot, models, rounds=19, sides="free", documents=[MEMO])


async def roundtable(moot):
    """Eight personas on four questions, at 72 words a statement."""
    table = seating(Talkers(["FOR", "AGAINST"] * 4, words=72), min_statements=42, max_statements=42)
    then = ["Is it affordable?", "Is it safe?", "Is it urgent?"]
    return await moot.ask("Is it wise?", motion=True, protocol="roundtable", then=then, **table)


async def measure(served, path, requests):
    elapsed, worked = [], time.process_time()
    for _ in range(requests):
        began = time.perf_counter()
        reply = (await served.http.get(path)).raise_for_status()
        elapsed.append(1000 * (time.perf_counter() - began))
    worked = 1000 * (time.process_time() - worked) / requests
    return (
        f"first {elapsed[0]:.0f} ms, median {statistics.median(elapsed):.0f} ms, "
        f"slowest {max(elapsed):.0f} ms, CPU {worked:.0f} ms, {len(reply.content) // 1000} kB"
    )


async def main():
    async with serving() as served:
        for hold_run in (roundtable, debate):
            run_id = (await hold_run(served.service.moot)).run_id
            events = await served.service.events(run_id)
            said = len(of_type(StatementMade, events))
            print(f"{hold_run.__name__}: {said} statements, {len(events)} events")
            print("  page:", await measure(served, f"/runs/{run_id}", REQUESTS))
            print("  every live update:", await measure(served, f"/runs/{run_id}/live", 3))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["MOOT_HOME"] = home
        asyncio.run(main())
