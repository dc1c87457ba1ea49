"""A deployment of real processes, a provider that notes what it is asked, and the promises."""

import json
import os
import re
import subprocess
import sys
import threading
import time
from collections import defaultdict
from contextlib import closing
from itertools import count

import httpx2

from moot.core.events import CallFinished, RunFinished
from moot.core.history import of_type
from moot.store.store import Store
from tests.commands import schema_of, seats, voter
from tests.standins import Error, OpenAIServer

KEY = "sk-team-0123456789abcdef"
PRIVATE = "Project Nightjar"
CALLS = 7  # Three answers, three ballots and a write-up.


def until(condition, seconds=90):
    """The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"Still waiting after {seconds} s."
        time.sleep(0.03)
    return found


class Provider(OpenAIServer):
    def __init__(self, seconds=0.0):
        super().__init__(self._answer)
        self.seconds = seconds
        self.limiting = False
        self.refused = 0
        self.before = lambda question, is_ballot: None
        """Runs in the request's thread, so it can hold the reply back."""
        self.asked = defaultdict(list)

    def _answer(self, body):
        if self.limiting:
            self.refused += 1
            return Error(429, "Slow down.", headers={"retry-after-ms": "200"})
        prompt = "".join(message["content"] for message in body["messages"])
        self.asked[body["model"], prompt].append(time.time())
        is_ballot = "ranking" in (schema_of(body) or {}).get("properties", {})
        self.before(re.search(rf"{PRIVATE} (\S+)\?|$", prompt)[1], is_ballot)
        time.sleep(self.seconds)
        return voter(body)


class Process:
    def __init__(self, log, env, *arguments):
        self.log = log
        with log.open("w") as output:
            command = [sys.executable, "-m", "moot", *map(str, arguments)]
            self.popen = subprocess.Popen(command, env=env, cwd=log.parent, stderr=output)

    @property
    def alive(self):
        return self.popen.poll() is None

    def lines(self):
        return [json.loads(line) for line in self.log.read_text().split("\n")[:-1]]

    def said(self, start):
        return [line for line in self.lines() if line["message"].startswith(start)]

    def wait_for(self, start):
        until(lambda: self.said(start) or not self.alive)
        assert self.alive, self.log.read_text()
        return self.said(start)[0]["message"]

    def kill(self):
        self.popen.kill()
        self.popen.wait()


class Team:
    """Without a `url` it is one server on SQLite."""

    def __init__(self, folder, provider, url=None):
        self.folder, self.provider, self.url = folder, provider, url
        self.processes, self.workers, self.accepted = [], [], []
        self._numbers = count()
        self.http = httpx2.Client(timeout=90, verify=False)
        self._env = {k: v for k, v in os.environ.items() if not k.startswith("MOOT_")}
        self._env |= {"MOOT_HOME": str(folder / "home"), "MOOT_DATABASE_URL": url or ""}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()
        for process in self.processes:
            process.kill()

    def serve(self, *flags, panel=None):
        panel = panel or seats(self.provider, "FOR-0", "FOR-1", "FOR-2")
        fixed = ("--port", 0, "--judge", "rules", "--set", "retries=8")
        self.server = self._spawn("serve", *fixed, *panel, *flags, keyed=not self.url)
        self.address = self.server.wait_for("Serving at").split()[-1]

    def add_worker(self, *flags):
        self.workers.append(self._spawn("worker", *flags, keyed=True))
        return self.workers[-1]

    def request(self, method, path, **more):
        return self.http.request(method, self.address + path, **more)

    def post(self, name):
        body = {"question": f"Go on with {PRIVATE} {name}?", "motion": True}
        return self.request("POST", "/v1/runs", json=body, headers={"Idempotency-Key": str(name)})

    def submit(self, name=None):
        reply = self.post(name or f"n{next(self._numbers)}")
        assert reply.status_code == 202, reply.text
        self.accepted.append(reply.json()["run_id"])
        return self.accepted[-1]

    def outcome(self, run_id):
        frames = self.request("GET", f"/v1/runs/{run_id}/events").text.splitlines()
        events = [json.loads(line[6:]) for line in frames if line.startswith("data: ")]
        assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
        return events[-1]["verdict"]

    def check_promises(self):
        """Each accepted run was decided once, has no gap, and repeated no call that it had stored.

        Returns how many calls were lost in flight, and so made again.
        """
        verdicts = [self.outcome(run_id) for run_id in self.accepted]
        told = {(v["status"], v["usage"]["calls"], len(v["failures"])) for v in verdicts}
        assert told == {("decided", CALLS, 0)}, told
        again = 0
        with closing(Store(self.folder / "home", self.url)) as store:
            while self.accepted:
                events = store.events(self.accepted.pop())
                assert [event.seq for event in events] == list(range(1, len(events) + 1))
                assert of_type(RunFinished, events) == events[-1:]
                calls = of_type(CallFinished, events)
                assert len({call.key for call in calls}) == len(calls) == CALLS
                for call in calls:
                    prompt = "".join(m.content for m in call.steps[0].request.messages)
                    asked = self.provider.asked[call.model.partition("@")[0], prompt]
                    assert max(asked) < call.at.timestamp(), f"{call.key} was made again."
                    again += len(asked) - 1
        return again

    def _spawn(self, command, *flags, keyed):
        log = self.folder / f"{command}-{len(self.processes)}.log"
        env = self._env | ({"MOOT_KEY_127_0_0_1": KEY} if keyed else {})
        self.processes.append(Process(log, env, command, *flags))
        return self.processes[-1]


class Hold:
    """Keeps the provider's ballots back while the block lasts."""

    def __init__(self, provider):
        self._provider, self._let = provider, threading.Event()
        self.waiting = []

    def __enter__(self):
        self._earlier, self._provider.before = self._provider.before, self._wait
        return self

    def __exit__(self, *_):
        self._provider.before = self._earlier
        self._let.set()

    def _wait(self, question, is_ballot):
        if is_ballot:
            self.waiting.append(question)
            self._let.wait()
