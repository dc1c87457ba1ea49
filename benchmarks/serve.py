"""Measures `moot serve` on loopback, with default settings: python benchmarks/serve.py PART

councils  four members and a chair at 1 s a call, alone and 100 at once, against the 3 s floor
memory    resident memory over 1,000 runs
listing   the time to list and search with 10,000 runs stored
"""

import argparse
import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from moot.store.appending import Append
from moot.store.store import Store

FLOOR_SECONDS = 3
CALLS = 9
QUESTION = "Should a team of five move its billing system from MySQL to PostgreSQL?"


@dataclass
class Server:
    port: int
    process: psutil.Process
    home: Path

    @property
    def cpu(self) -> float:
        return sum(self.process.cpu_times()[:2])

    @property
    def megabytes(self) -> float:
        return self.process.memory_info().rss / 1e6

    async def request(self, method: str, path: str, body: object = None) -> str:
        """By hand, because a full HTTP client would take much of the CPU that is measured."""
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        data = "" if body is None else json.dumps(body)
        headers = (
            f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(data)}"
        )
        writer.write(
            f"{method} {path} HTTP/1.1\r\nConnection: close\r\n{headers}\r\n\r\n{data}".encode()
        )
        head, _, reply = (await reader.read()).decode().partition("\r\n\r\n")
        writer.close()
        if not head.startswith("HTTP/1.1 2"):
            raise RuntimeError(f"{method} {path}: {head} {reply}")
        return reply


@contextmanager
def serving(seconds_a_call: float) -> Iterator[Server]:
    model = [sys.executable, str(Path(__file__).with_name("serve_model.py"))]
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(model, stdout=subprocess.PIPE, text=True) as provider,
    ):
        url = f"http://127.0.0.1:{provider.stdout.readline().strip()}/v1"
        flags = [f"--model={seconds_a_call}-{name}@{url}" for name in "abcd"]
        flags += [f"--chair={seconds_a_call}-chair@{url}", "--port=0", "--plain-logs"]
        env = {name: value for name, value in os.environ.items() if not name.startswith("MOOT_")}
        with subprocess.Popen(
            [sys.executable, "-m", "moot", "serve", *flags],
            cwd=home,
            env=env | {"MOOT_HOME": home},
            stderr=subprocess.PIPE,
            text=True,
        ) as moot:
            try:
                port = int(moot.stderr.readline().rpartition(":")[2])
                threading.Thread(target=moot.stderr.read, daemon=True).start()  # Or it fills up.
                yield Server(port, psutil.Process(moot.pid), Path(home))
            finally:
                moot.terminate()
                provider.terminate()


async def native(server: Server) -> None:
    run = json.loads(await server.request("POST", "/v1/runs", {"question": QUESTION}))
    events = await server.request("GET", f"/v1/runs/{run['run_id']}/events")
    assert '"status":"decided"' in events and events.count('"call_finished"') == CALLS


async def llm_council(server: Server) -> None:
    conversation = json.loads(await server.request("POST", "/api/conversations", {}))
    path = f"/api/conversations/{conversation['id']}/message/stream"
    frames = await server.request("POST", path, {"content": QUESTION})
    assert '"type":"complete"' in frames and '"failures":[]' in frames


async def chat(server: Server) -> None:
    body = {"model": "moot/council", "messages": [{"role": "user", "content": QUESTION}]}
    reply = json.loads(await server.request("POST", "/v1/chat/completions", body))
    assert (reply["moot"]["status"], reply["moot"]["calls"]) == ("decided", CALLS)


async def at_once(server: Server, ask: Callable[[Server], Awaitable[object]], count: int) -> float:
    """Seconds until the last of them has its answer."""
    started = time.perf_counter()
    await asyncio.gather(*(ask(server) for _ in range(count)))
    return time.perf_counter() - started


async def councils() -> None:
    with serving(1.0) as server:
        await at_once(server, native, 100)
        for ask in (native, llm_council, chat):
            await ask(server)
            alone = [await at_once(server, ask, 1) / FLOOR_SECONDS for _ in range(3)]
            before = server.cpu
            crowded = [await at_once(server, ask, 100) / FLOOR_SECONDS for _ in range(3)]
            cpu = (server.cpu - before) / (300 * CALLS) * 1000
            print(
                f"{ask.__name__:12} alone {spread(alone, 3)}   100 at once {spread(crowded, 2)}   "
                f"{cpu:.1f} ms of CPU a call   {server.megabytes:.0f} MB",
                flush=True,
            )


async def memory() -> None:
    with serving(0.01) as server:
        for done in range(50, 1001, 50):
            await at_once(server, native if done % 100 else llm_council, 50)
            if done % 200 == 0:
                files = server.process.num_fds()
                print(f"{done:5} runs  {server.megabytes:.0f} MB  {files} open files", flush=True)


async def listing() -> None:
    with serving(0.0) as server:
        await native(server)
        store = Store(server.home)
        [verdict] = store.verdicts()
        events = store.events(verdict.run_id)
        for first in range(1, 10_000, 250):
            ids = [f"{n:012x}" for n in range(first, min(first + 250, 10_000))]
            copies = {i: [event.model_copy(update={"run_id": i}) for event in events] for i in ids}
            store.append([Append(i, 0, copy, verdict) for i, copy in copies.items()])
        store.close()
        for query in (
            "",
            "limit=200",
            "offset=9950",
            "search=nowhere",
            "status=decided",
            "status=failed",
        ):
            path = f"/v1/runs?{query}"
            times = [
                await at_once(server, lambda s, p=path: s.request("GET", p), 1) for _ in range(9)
            ]
            print(f"{path:28} {spread([1000 * each for each in times], 0)} ms")


def spread(values: list[float], digits: int) -> str:
    """The median, and the range."""
    low, middle, high = (f"{f(values):.{digits}f}" for f in (min, statistics.median, max))
    return f"{middle} ({low} to {high})"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (councils, memory, listing)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    asyncio.run(asyncio.wait_for(parts[parser.parse_args().part](), 600))
