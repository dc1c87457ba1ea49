import gc
import io
import os
import shutil
import sys

import pytest
from hypothesis import settings

from moot import Moot
from moot.cli import main
from moot.store.store import Store
from tests.commands import Result, voter
from tests.postgres import Cluster, find_programs, sql
from tests.standins import OpenAIServer

settings.register_profile("moot", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("moot")

# The processes that tests start would otherwise each compile Moot again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# Tests already fill the cores, and the threads of NumPy's algebra would spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(50_000)  # With every SDK loaded, a collection is slow.
ON_BOTH_DATABASES = {"store", "protocols", "debate", "roundtable", "jury"}


def pytest_addoption(parser):
    parser.addoption(
        "--postgres-everywhere", action="store_true", help="Run all stored runs' tests on both."
    )


def pytest_generate_tests(metafunc):
    everywhere = metafunc.config.getoption("postgres_everywhere")
    uses = set(metafunc.fixturenames)
    free_to_choose = uses & {"client", "cli", "served"} and "cluster" not in uses
    if free_to_choose and (everywhere or metafunc.definition.path.parent.name in ON_BOTH_DATABASES):
        metafunc.parametrize("database", ["sqlite", "postgres"], indirect=True)


@pytest.fixture(scope="session")
def cluster():
    if not find_programs():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed.")
    with Cluster() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def migrated_url(cluster):
    url = cluster.new_database()
    Store(None, url).close()
    return url


@pytest.fixture
def postgres(migrated_url, isolated, monkeypatch):
    """Points Moot at an empty database that already has its tables."""
    tables = ("runs", "uploads", "conversations", "procrastinate_jobs", "procrastinate_workers")
    sql(migrated_url, "".join(f"DELETE FROM {table};" for table in tables))
    monkeypatch.setenv("MOOT_DATABASE_URL", migrated_url)
    return migrated_url


@pytest.fixture(autouse=True)
def database(request, isolated):
    if (kind := getattr(request, "param", "sqlite")) == "postgres":
        request.getfixturevalue("postgres")
    return kind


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


@pytest.fixture(scope="session")
def migrated_home(tmp_path_factory):
    Store(home := tmp_path_factory.mktemp("migrated")).close()
    return home


@pytest.fixture
async def client(migrated_home, tmp_path, database):
    if database == "sqlite" and not (tmp_path / "home").exists():
        shutil.copytree(migrated_home, tmp_path / "home")  # Quicker than migrating again.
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
