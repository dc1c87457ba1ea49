import json
import os
import signal
import threading

import pytest

from tests.commands import seats, spawn, voter
from tests.standins import OpenAIServer


@pytest.mark.skipif(os.name == "nt", reason="Needs POSIX signals.")
@pytest.mark.parametrize(("name", "status"), [("SIGINT", "paused"), ("SIGKILL", "running")])
def test_resume_after_a_signal_repeats_no_finished_call(cli, name, status):
    released = threading.Event()

    def slow_third(body):
        if body["model"] == "AGAINST-2":
            released.wait(60)
        return voter(body)

    with OpenAIServer(slow_third) as server:
        models = seats(server, "FOR-0", "FOR-1", "AGAINST-2")
        with spawn("ask", "Go?", "--motion", "--events", "--protocol", "vote", *models) as process:
            finished = 0
            while finished < 2:
                finished += json.loads(process.stdout.readline())["type"] == "call_finished"
            assert "another process" in cli("resume", "last").err
            process.send_signal(getattr(signal, name))
            _, errors = process.communicate(timeout=60)
        released.set()
        assert "Traceback" not in errors
        assert cli("show", "last", "--json").json["status"] == status

        verdict = cli("resume", "last", "--json").json

    assert verdict["final_vote"] == {"FOR": 2, "AGAINST": 1}
    asked = [body["model"] for body in server.bodies]
    assert (asked.count("FOR-0"), asked.count("FOR-1")) == (1, 1)


def test_a_reader_that_goes_away_interrupts_the_run_quietly(cli, voters):
    with spawn("ask", "Go?", "--motion", "--events", *seats(voters, "FOR-0", "FOR-1")) as process:
        process.stdout.close()
        errors = process.stderr.read()
    assert (process.returncode, "Traceback" in errors) == (130, False)
    assert voters.bodies == []
