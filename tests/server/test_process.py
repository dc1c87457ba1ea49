import asyncio
import json
import signal
import socket
import threading
from contextlib import contextmanager

import httpx2

from tests.commands import schema_of, seats, spawn, voter
from tests.panelists import stage_of
from tests.server.serving import MOTION
from tests.standins import OpenAIServer


@contextmanager
def server_process(*flags):
    with spawn("serve", "--port", "0", "--plain-logs", *flags) as process:
        try:
            url = next(line for line in process.stderr if "Serving at" in line).split()[-1]
            with httpx2.Client(base_url=url, timeout=60, verify=False) as http:
                yield process, http
        finally:
            process.kill()


def test_a_reader_carries_on_across_a_restart():
    ranking, let = threading.Event(), threading.Event()

    def respond(body):
        if stage_of(schema_of(body)) == "rank":
            ranking.set()
            let.wait()
        return voter(body)

    def events(response):
        return [json.loads(line[6:]) for line in response.iter_lines() if line.startswith("data")]

    with OpenAIServer(respond) as provider:
        flags = seats(provider, "FOR-1", "FOR-2")
        with server_process(*flags) as (process, http):
            path = f"/v1/runs/{http.post('/v1/runs', json=MOTION).json()['run_id']}/events"
            ranking.wait()
            with http.stream("GET", path) as response:
                process.send_signal(signal.SIGTERM)
                seen = events(response)
            assert process.wait() == 0
            assert [line.split()[1] for line in process.stderr] == ["Started.", "Paused."]
        let.set()
        with server_process(*flags) as (process, http):
            seen += events(http.get(path, headers={"Last-Event-ID": str(len(seen))}))
    assert [event["seq"] for event in seen] == list(range(1, len(seen) + 1))
    assert (seen[-1]["verdict"]["status"], seen[-1]["verdict"]["usage"]["calls"]) == ("decided", 5)


def test_a_server_that_could_not_work_says_why_at_the_start(cli, monkeypatch):
    monkeypatch.delenv("MOOT_DATABASE_URL", raising=False)  # With workers, it needs no key.
    monkeypatch.setattr("moot.server.running.run", lambda main, _: asyncio.run(main))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Try --port" in cli("serve", "--port", taken.getsockname()[1]).err
    keyless = cli("serve", "--port", 0, "--model", "openai:gpt-5")
    assert (keyless.code, "OPENAI_API_KEY" in keyless.err) == (2, True)
    assert "Did you mean 'seats'?" in cli("serve", "--limit", "seat=3").err
