"""200 runs on 3 workers, while 20 processes are killed. Run: python -m benchmarks.drill [SEED]

The database also crashes once, its connections are dropped twice, and the provider has bursts of
429. It fails unless every accepted run is decided once, with no gap and no stored call repeated.
"""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from random import Random

import httpx2

from tests.deployment.team import CALLS, Provider, Team, until
from tests.postgres import Cluster, drop_connections

RUNS, KILLS, WORKERS = 200, 20, 3
SECONDS_BETWEEN_FAULTS = 4
FLAGS = ("--dead-after", 4, "--concurrency", 16)


def submit_all(team, seconds):
    """As a careful client does: the same idempotency key again, until it is accepted."""

    def accepted(name):
        with suppress(httpx2.TransportError):
            reply = team.post(name)
            return reply.status_code == 202 and reply.json()["run_id"]

    for number in range(RUNS):
        team.accepted.append(until(lambda number=number: accepted(f"n{number}")))
        time.sleep(seconds / RUNS)


def strike(fault, team, cluster, chance):
    if fault == "worker":
        team.workers.pop(chance.randrange(WORKERS)).kill()
        team.add_worker(*FLAGS).wait_for("Working on")
    elif fault == "server":
        team.server.kill()
        team.serve()
    elif fault == "database":
        cluster.stop()
        time.sleep(5)
        cluster.start()
    elif fault == "connections":
        drop_connections(team.url)
    else:
        team.provider.limiting = True
        time.sleep(1)
        team.provider.limiting = False


def main(seed):
    chance = Random(seed)
    faults = ["worker"] * (KILLS - 4) + ["server"] * 4 + ["database", *["connections", "429"] * 2]
    chance.shuffle(faults)
    with (
        tempfile.TemporaryDirectory() as folder,
        Cluster(durable=True) as cluster,
        Provider(1.0) as provider,
        Team(Path(folder), provider, cluster.new_database()) as team,
        ThreadPoolExecutor(1) as client,
    ):
        for _ in range(WORKERS):
            team.add_worker(*FLAGS)
        team.serve()
        started = time.monotonic()
        submitting = client.submit(submit_all, team, 1.2 * len(faults) * SECONDS_BETWEEN_FAULTS)
        for fault in faults:
            time.sleep(chance.uniform(0, 2 * SECONDS_BETWEEN_FAULTS - 2))
            strike(fault, team, cluster, chance)
        submitting.result()
        assert len(set(team.accepted)) == RUNS
        again = team.check_promises()
        taken = sum(len(process.said("Its worker fell silent")) for process in team.processes)
        assert taken, "No kill met a run, so the drill showed nothing."
        print(f"Seed {seed}: all {RUNS} runs were decided once, with no gap.")
        print(f"{taken} take-overs, {provider.refused} refusals by 429.")
        print(f"{again} of {RUNS * CALLS} calls were lost in flight and made again; none stored.")
        print(f"{time.monotonic() - started:.0f} s.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1)
