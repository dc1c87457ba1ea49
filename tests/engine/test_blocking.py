import asyncio
import os
import signal
import threading

import pytest

import moot
from moot.api.blocking import run_blocking
from moot.testing import ScriptedModel


def in_a_script(work):
    work()


def in_a_notebook(work):
    async def cell():
        work()

    loop = asyncio.new_event_loop()  # Unlike asyncio.run, a kernel leaves SIGINT to the cell.
    loop.run_until_complete(cell())
    loop.close()


@pytest.fixture
def interruptible():
    """A test run in the background inherits an ignored SIGINT."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.skipif(os.name == "nt", reason="Needs POSIX signals.")
@pytest.mark.parametrize("place", [in_a_script, in_a_notebook])
def test_ctrl_c_pauses_the_run(place, interruptible, cli):
    async def interrupted(request):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        await asyncio.Event().wait()

    def ask():
        with pytest.raises(KeyboardInterrupt):
            moot.ask("Go?", protocol="vote", models=[ScriptedModel("test:slow", interrupted)])

    place(ask)
    assert cli("show", "last", "--json").json["status"] == "paused"


async def test_an_error_on_the_second_loop_reaches_the_caller():
    with pytest.raises(moot.InputError, match="nonsense"):
        run_blocking(moot.ask_async("Go?", protocol="nonsense"))
