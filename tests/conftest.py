import io
import os
import sys

import pytest
from hypothesis import settings

from moot import Moot
from moot.cli import main
from tests.commands import Result, voter
from tests.standins import OpenAIServer

settings.register_profile("moot", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("moot")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Keep every test away from the developer's keys, settings and stored runs."""
    for name in list(os.environ):
        if name.startswith(("MOOT_", "DELPHI_", "OLLAMA_")) or name.endswith(
            ("_API_KEY", "_BASE_URL")
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("MOOT_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
async def client():
    async with Moot() as moot:
        yield moot


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs `moot` in this process, which saves starting Python for each command."""

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "argv", ["moot", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with pytest.raises(SystemExit) as ended:
            main()
        return Result(ended.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def voters():
    with OpenAIServer(voter) as server:
        yield server
