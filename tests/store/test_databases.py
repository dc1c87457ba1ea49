"""Opening each kind of database, and what goes wrong with it."""

import asyncio
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from procrastinate.schema import SchemaManager

from moot import InputError, MootError
from moot.core.events import Notice
from moot.store.database import Unavailable
from moot.store.store import RunBusy, Store
from tests.panelists import panel_of
from tests.postgres import PASSWORD, drop_connections, sql
from tests.standins.server import nothing_listening


@pytest.fixture(params=["sqlite", "postgres"])
def blank(request):
    """The URL of a database that has no tables yet."""
    return request.param == "postgres" and request.getfixturevalue("cluster").new_database()


def test_many_first_uses_at_once(tmp_path, blank):
    with ThreadPoolExecutor(8) as pool:
        stores = list(pool.map(Store, [tmp_path / "new"] * 8, [blank] * 8))
    assert [store.verdicts() for store in stores] == [[]] * 8
    for store in stores:
        store.close()


@pytest.mark.parametrize(
    ("revision", "cause"), [("9999", "newer Moot"), ("27c6a30d7c24", "another program's")]
)
def test_a_schema_that_this_version_does_not_know_is_refused(tmp_path, blank, revision, cause):
    with closing(Store(tmp_path, blank)) as store, store.database.writing() as connection:
        connection.exec_driver_sql(f"UPDATE alembic_version SET version_num = '{revision}'")
    with pytest.raises(MootError, match=cause):
        Store(tmp_path, blank)


def test_a_lock_keeps_out_this_process_and_others_until_it_is_let_go(tmp_path, blank):
    with closing(Store(tmp_path, blank)) as one, closing(Store(tmp_path, blank)) as other:
        with one.lock("a1"), other.lock("b2"):
            for store in (one, other):
                with pytest.raises(RunBusy):
                    store.lock("a1")
        with one.lock("a1"):
            pass


async def test_a_write_whose_answer_was_lost_is_stored_once(client, monkeypatch):
    writing, cuts = client._desk.store.database.writing, iter([True, False] * 99)

    @contextmanager
    def cut_off(turn=""):
        with writing(turn) as connection:
            yield connection
        if next(cuts):
            raise Unavailable("The connection was dropped after the commit.")

    monkeypatch.setattr("moot.store.journal._RETRY_SECONDS", 0)
    monkeypatch.setattr(client._desk.store.database, "writing", cut_off)
    verdict = await client.ask("Go?", motion=True, models=panel_of("FOR", "FOR"), protocol="vote")
    events = await client.events(verdict.run_id)
    assert (verdict.status, [event.seq for event in events]) == ("decided", [1, 2, 3, 4, 5, 6, 7])


async def test_a_write_that_was_given_up_on_never_lands_later(client, monkeypatch):
    run = await client._desk.start("Go?", {"models": panel_of(None)})
    journal, stored = run.journal, list(run.journal.events)
    journal.patience = 0

    def away(appends):
        raise Unavailable("Away.")

    with monkeypatch.context() as outage, pytest.raises(Unavailable):
        outage.setattr(client._desk.store, "append", away)
        journal.append(Notice(text="Lost."))
        await journal.flush()
    journal.append(Notice(text="Later."))
    await asyncio.sleep(0.05)
    assert await client.events("last") == stored


def test_locks_work_again_after_the_connections_were_dropped(postgres):
    with closing(Store(None, postgres)) as store, store.lock("a1"):
        assert drop_connections(postgres) >= 2
        with store.lock("b2"):
            assert store.verdicts() == []


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "moot.db").write_text("not a database, " * 20)
    with pytest.raises(MootError, match=r"moot\.db can't be used") as raised:
        Store(tmp_path)
    assert isinstance(raised.value.__cause__.orig, sqlite3.DatabaseError)


@pytest.mark.parametrize("scheme", ["postgres", "postgresql+psycopg", "postgresql+asyncpg"])
def test_each_usual_scheme_is_taken(postgres, scheme):
    with closing(Store(None, postgres.replace("postgresql", scheme))) as store:
        assert store.verdicts() == []


@pytest.mark.parametrize(
    "url",
    [
        "sqlite:///moot.db",
        "mysql://moot:hunter2@127.0.0.1/moot",
        "postgresql://moot:x@hunter2@127.0.0.1/moot",
        "postgresql://moot:hunter2/x@127.0.0.1/moot",
        "postgresql://moot:hunter2%zz@127.0.0.1/moot",
    ],
)
def test_a_url_that_cannot_be_read_is_refused_without_its_password(url):
    with pytest.raises(InputError, match="must look like") as raised:
        Store(None, url)
    assert "hunter2" not in str(raised.value)


def test_a_database_that_cannot_be_used_is_named_without_its_password(cluster):
    latin = cluster.new_database("ENCODING 'LATIN1' TEMPLATE template0")
    foreign = cluster.new_database()
    sql(foreign, "CREATE TABLE events (id int)")
    with nothing_listening() as closed:
        for url, cause in [
            (f"postgresql://moot:{PASSWORD}@{closed[7:]}/moot", "refused"),
            (cluster.url("absent"), '"absent" does not exist'),
            (cluster.url().replace(PASSWORD, f"{PASSWORD}x"), "password authentication failed"),
            (latin, "as UTF8"),
            (foreign, '"events" already exists'),
        ]:
            with pytest.raises(MootError, match=cause) as raised:
                Store(None, url)
            assert PASSWORD not in str(raised.value)
    assert sql(foreign, "SELECT to_regclass('runs')") == [(None,)]


def test_the_queues_schema_is_the_one_that_existing_databases_have():
    """If this fails, Procrastinate has changed it: add a migration that applies its new files."""
    newest = max(Path(SchemaManager.get_migrations_path()).glob("*.sql"))
    assert newest.name.startswith("03.04.00_50")
