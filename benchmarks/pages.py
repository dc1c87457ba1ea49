"""How long the server takes to send the page of a 200-statement run, and to follow one.

Run from the repository's root: python -m benchmarks.pages
"""

import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from random import Random

import httpx2

from benchmarks.tracking import MEMO, statement
from moot import Moot
from moot.core.events import StatementMade
from moot.core.history import of_type
from tests.debate.cast import debater, hold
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


async def store_runs():
    """Each run's id, by a description of it."""
    stored = {}
    async with Moot() as moot:
        for hold_run in (roundtable, debate):
            run_id = (await hold_run(moot)).run_id
            events = await moot.events(run_id)
            said = len(of_type(StatementMade, events))
            stored[f"{hold_run.__name__}: {said} statements, {len(events)} events"] = run_id
    return stored


def measure(http, path, requests):
    elapsed = []
    for _ in range(requests):
        began = time.perf_counter()
        reply = http.get(path).raise_for_status()
        elapsed.append(1000 * (time.perf_counter() - began))
    return (
        f"first {elapsed[0]:.0f} ms, median {statistics.median(elapsed):.0f} ms, "
        f"slowest {max(elapsed):.0f} ms, {len(reply.content) // 1000} kB"
    )


def main():
    stored = asyncio.run(store_runs())
    # The embedded model is not loaded until a run needs it, and none will.
    command = [
        sys.executable,
        "-m",
        "moot",
        "serve",
        "--plain-logs",
        "--port",
        "0",
        "--model",
        "local",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(line for line in server.stderr if "Serving at" in line).split()[-1]
            with httpx2.Client(base_url=url, timeout=30) as http:
                http.get("/health")
                for title, run_id in stored.items():
                    print(title)
                    print("  page:", measure(http, f"/runs/{run_id}", REQUESTS))
                    print("  every live update:", measure(http, f"/runs/{run_id}/live", 3))
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["MOOT_HOME"] = home
        main()
