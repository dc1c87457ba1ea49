"""Moot, AG2's group chat and llm-council-core on one loopback model, each in its own environment.

Four seats answer one open question. The floor is the chain of calls that must follow one another,
times the latency. Start-up is a new process doing the job once with no latency; the timed runs
follow in that process. The first run installs the three packages, which takes some minutes.
"""

import argparse
import asyncio
import statistics
import sys
import tempfile
import time
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from platformdirs import user_cache_path

from benchmarks.side_by_side.environments import python_for, variables_for
from benchmarks.side_by_side.jobs import SEATS
from benchmarks.side_by_side.model import Model, prompt_tokens
from moot.judges.embeddings import load_embedder

ANSWER_WORDS = 240
TURN_WORDS = 70  # Under a roundtable's cap, so that Moot trims nothing that the others must carry.
JOB_SECONDS = 300
SAMPLE_SECONDS = 0.05


@dataclass(frozen=True)
class Contender:
    title: str
    package: str
    job: str
    words: int
    calls: int
    chain: int


def contenders(rounds: int) -> list[Contender]:
    seats = len(SEATS)
    council, turns = (ANSWER_WORDS, 2 * seats + 1, 3), seats * rounds
    return [
        Contender("Moot council", "moot", "moot_council", *council),
        Contender("llm-council-core", "llm-council-core", "llm_council", *council),
        Contender(
            "Moot roundtable", "moot", "moot_roundtable", TURN_WORDS, turns + 1, turns - seats + 2
        ),
        Contender(
            "Moot debate", "moot", "moot_debate", TURN_WORDS, turns + 2 * seats + 1, rounds + 3
        ),
        Contender("AG2, round robin", "ag2", "ag2_round_robin", TURN_WORDS, turns, turns),
        Contender("AG2, auto (its default)", "ag2", "ag2_auto", TURN_WORDS, 2 * turns, 2 * turns),
    ]


async def peak_megabytes(worker: Process) -> float:
    peak = 0
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(worker.pid)
        while worker.returncode is None:
            peak = max(peak, process.memory_info().rss)
            await asyncio.sleep(SAMPLE_SECONDS)
    return peak / 1e6


async def measure(
    each: Contender, python: Path, model: Model, url: str, given: argparse.Namespace
) -> list[str]:
    async def once(latency: float) -> float:
        model.requests.clear()
        worker.stdin.write(f"{latency}\n".encode())
        if not (line := await asyncio.wait_for(worker.stdout.readline(), JOB_SECONDS)):
            raise RuntimeError(f"{each.title} failed:\n{log.read_text(errors='replace')[-3000:]}")
        if len(model.requests) != each.calls:
            raise RuntimeError(f"{each.title} made {len(model.requests)} calls, not {each.calls}.")
        return float(line)

    with tempfile.TemporaryDirectory() as home, (log := Path(home, "log")).open("wb") as errors:
        job = [Path(__file__).with_name("jobs.py"), each.job, url, each.words, given.rounds]
        started = time.perf_counter()
        worker = await asyncio.create_subprocess_exec(
            *map(str, [python, "-I", *job]),
            cwd=home,
            env=variables_for(each.package, home),
            stdin=PIPE,
            stdout=PIPE,
            stderr=errors,
        )
        memory = asyncio.create_task(peak_megabytes(worker))
        try:
            await once(0)
            start_up = time.perf_counter() - started
            times = [await once(given.latency) for _ in range(given.repeats)]
        finally:
            with suppress(ProcessLookupError):
                worker.terminate()
            await worker.wait()
    wall, floor = statistics.median(times), each.chain * given.latency
    if min(times) < floor:
        raise RuntimeError(f"{each.title} beat its floor, so its chain is not {each.chain} calls.")
    return [
        each.title,
        f"{wall:.2f} s",
        f"{floor:.2f} s",
        f"{wall / floor:.2f} ({min(times) / floor:.2f} to {max(times) / floor:.2f})",
        str(len(model.requests)),
        f"{prompt_tokens(model.requests):,}",
        f"{await memory:.0f} MB",
        f"{start_up:.1f} s",
    ]


async def main(given: argparse.Namespace) -> None:
    field = contenders(given.rounds)
    pythons = {each.package: python_for(each.package, given.envs) for each in field}
    load_embedder()  # Fetches it if need be, since a job can reach only the loopback model.
    model = Model()
    async with await asyncio.start_server(model.answer, "127.0.0.1", 0) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        columns = "Wall time | Floor | Over the floor | Calls | Prompt tokens | Memory | Start-up"
        print(f"| | {columns} |\n|{'---|' * 8}")
        for each in field:
            row = await measure(each, pythons[each.package], model, url, given)
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--envs", type=Path, default=user_cache_path("moot") / "side-by-side")
    parser.add_argument("--latency", type=float, default=0.3, help="seconds a call")
    parser.add_argument("--rounds", type=int, default=3, help="statements a seat in the talks")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    if arguments.latency <= 0 or arguments.repeats < 1 or not 2 <= arguments.rounds <= 20:
        parser.error("give a latency above 0, at least 1 repeat, and 2 to 20 rounds")
    try:
        asyncio.run(main(arguments))
    except RuntimeError as error:
        sys.exit(str(error))
