"""Measures workers on a throw-away PostgreSQL: python -m benchmarks.workers PART

cost      CPU, rows and bytes for each run, beside the provider's client making the same calls
memory    one worker with 200 runs under way
scaling   two workers against one, where each one's concurrency is the bottleneck
delays    a cancel, a person's message, and a take-over after kill -9 at the default settings
"""

import argparse
import asyncio
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median

import psutil
import uvloop
from pydantic_ai import direct

from moot.core.events import CallFinished
from moot.core.history import of_type
from moot.models.asking import translate
from moot.models.limits import Limits
from moot.models.pool import ModelPool
from moot.server.running import settle_in
from moot.store.store import Store
from tests.deployment.team import Hold, Provider, Team, until
from tests.postgres import Cluster, sql

SEATS, CALLS = "abcd", 9
FINISHED = "SELECT count(*) FROM runs WHERE status = 'decided'"


@contextmanager
def team_of(provider=None):
    with (
        tempfile.TemporaryDirectory() as folder,
        Cluster(durable=True) as cluster,
        Team(Path(folder), provider, cluster.new_database()) as team,
    ):
        team.cluster = cluster
        yield team


@contextmanager
def councils(seconds_a_call):
    """A server whose panel is four members and a chair, who each write 240 words."""
    model = [sys.executable, Path(__file__).with_name("serve_model.py")]
    with subprocess.Popen(model, stdout=subprocess.PIPE, text=True) as provider, team_of() as team:
        try:
            url = f"http://127.0.0.1:{provider.stdout.readline().strip()}/v1"
            team.serve(panel=[f"--model={seconds_a_call}-{name}@{url}" for name in SEATS])
            yield team
        finally:
            provider.terminate()


def carry_out(team, count):
    [(before,)] = sql(team.url, FINISHED)
    for _ in range(count):
        team.submit()
    # Seldom, since each look is a new connection, whose CPU would count as the database's.
    while sql(team.url, "SELECT 1 FROM runs WHERE queued LIMIT 1"):
        assert all(worker.alive for worker in team.workers), team.workers[-1].log.read_text()
        time.sleep(1)
    assert sql(team.url, FINISHED) == [(before + count,)], team.workers[-1].log.read_text()


def cpu_of(pid):
    process = psutil.Process(pid)
    return sum(process.cpu_times()[:4]) + sum(sum(c.cpu_times()[:2]) for c in process.children())


async def client_alone(calls, rounds, at_once):
    """Seconds of CPU a call, for pydantic-ai and the SDK on the same HTTP transport."""
    pool = ModelPool({}, Limits())
    model = pool.get(calls[0].model)
    await model.prepare()
    adapter, turns = model._adapter, asyncio.Semaphore(at_once)
    asked = [translate(c.steps[0].request, adapter._model, "compatible", set()) for c in calls]

    async def make(call):
        options = {"model_settings": call.settings, "model_request_parameters": call.parameters}
        async with turns:
            await direct.model_request(adapter._model, call.messages, instrument=False, **options)

    await asyncio.gather(*map(make, asked * 30))
    settle_in()
    before = time.process_time()
    await asyncio.gather(*map(make, asked * rounds))
    spent = time.process_time() - before
    await pool.aclose()
    return spent / (len(calls) * rounds)


def cost(runs=400):
    with councils(1.0) as team:
        worker = team.add_worker()
        carry_out(team, 64)
        pids = (worker.popen.pid, team.server.popen.pid, team.cluster.pid)
        size = "SELECT pg_database_size(current_database()), (SELECT count(*) FROM events)"
        with closing(Store(None, team.url)) as store:
            calls = of_type(CallFinished, store.events(team.accepted[0]))
        for _ in range(3):
            before, [stored] = [cpu_of(pid) for pid in pids], sql(team.url, size)
            carry_out(team, runs)
            used = [(cpu_of(p) - b) / runs * 1000 for p, b in zip(pids, before, strict=True)]
            client = uvloop.run(client_alone(calls, runs, 192)) * 1000
            [now] = sql(team.url, size)
            print(
                f"A run: worker {used[0]:.1f} ms, server {used[1]:.1f}, database {used[2]:.1f}; "
                f"{(now[1] - stored[1]) / runs:.0f} events, {(now[0] - stored[0]) / runs / 1e3:.0f}"
                f" kB. A call: client alone {client:.2f} ms, the worker beyond it "
                f"{used[0] / CALLS - client:.2f}, the server {used[1] / CALLS:.2f}."
            )


def memory():
    with councils(5.0) as team:
        worker = psutil.Process(team.add_worker("--concurrency", 200).popen.pid)
        for _ in range(600):
            team.submit()
        busy = "SELECT count(*) FROM procrastinate_jobs WHERE status = 'doing'"
        most = peak = 0
        while sql(team.url, FINISHED) != [(600,)]:
            most, peak = max(most, *sql(team.url, busy)[0]), max(peak, worker.memory_info().rss)
            time.sleep(0.2)
        assert most == 200
        print(f"{most} runs at once, 600 in all: {peak / 1e6:.0f} MB at the peak.")


def scaling(seconds=30):
    with councils(1.0) as team:
        for _ in range(500):
            team.submit()
        finished = []
        for _ in range(2):
            worker = team.add_worker("--concurrency", 10)
            until(lambda worker=worker: worker.said("Ended"))
            time.sleep(1.5)  # So that the count starts and ends between two waves of verdicts.
            [(before,)] = sql(team.url, FINISHED)
            time.sleep(seconds)
            finished.append(sql(team.url, FINISHED)[0][0] - before)
        one, two = finished
        print(f"In {seconds} s one worker finished {one}, and two {two}: {two / one:.2f} times.")


def delays():
    def timed(act, has_happened):
        started = time.monotonic()
        act()
        until(has_happened)
        return time.monotonic() - started

    with Provider() as provider, team_of(provider) as team:
        worker = team.add_worker()
        team.serve()
        team.outcome(team.submit())
        cancels, messages = [], []
        for done in range(10):
            with Hold(provider) as hold:
                path = f"/v1/runs/{team.submit()}/cancel"
                until(lambda hold=hold: len(hold.waiting) == 3)
                act = lambda path=path: team.request("POST", path)  # noqa: E731
                cancels.append(timed(act, lambda done=done: worker.said("Let go")[done:]))
            debate = {"question": "Go?", "protocol": "debate", "mode": "participatory"}
            run = team.request("POST", "/v1/runs", json=debate | {"motion": True}).json()["run_id"]
            until(lambda run=run: team.request("GET", f"/v1/runs/{run}").json()["awaits"])
            asked, path = len(provider.requests), f"/v1/runs/{run}/messages"
            act = lambda path=path: team.request("POST", path, json={"text": "Why?"})  # noqa: E731
            messages.append(timed(act, lambda asked=asked: provider.requests[asked:]))
        for name, times in (("A cancel stops the calls", cancels), ("A message is sent", messages)):
            print(f"{name} in {median(times):.2f} s, and {max(times):.2f} s at most.")
        with Hold(provider) as hold:
            team.submit()
            until(lambda: len(hold.waiting) == 3)
            team.add_worker().wait_for("Working on")
            took = timed(worker.kill, lambda: len(hold.waiting) == 6)
        print(f"After kill -9, another worker makes the run's calls in {took:.0f} s.")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (cost, memory, scaling, delays)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    parts[parser.parse_args().part]()
