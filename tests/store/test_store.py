import asyncio
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from moot import MootError
from moot.core.events import Notice
from moot.store.journal import Journal, Writer
from moot.store.store import Store
from moot.store.tables import metadata
from tests.panelists import panel_of


async def a_run(client, question="Go?"):
    return await client.ask(question, motion=True, models=panel_of("FOR"), protocol="vote")


def test_the_migrations_build_the_schema_that_the_code_uses(client):
    with client.store.database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_many_first_uses_at_once(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        stores = list(pool.map(Store, [tmp_path / "new"] * 8))
    assert [store.verdicts() for store in stores] == [[]] * 8


async def test_runs_side_by_side_lose_nothing(client):
    verdicts = await asyncio.gather(*(a_run(client, f"Go {n}?") for n in range(40)))
    assert {v.run_id for v in await client.runs()} == {v.run_id for v in verdicts}
    assert {len(await client.events(v.run_id)) for v in verdicts} == {5}


async def test_a_driver_that_lost_the_run_can_write_nothing(client):
    run_id = (await a_run(client)).run_id
    events = await client.events(run_id)
    stale = Journal(Writer(client.store), run_id, client.store.claim(run_id), events)
    client.store.claim(run_id)
    stale.append(Notice(text="Still here."))
    with pytest.raises(MootError, match="taken over"):
        await stale.flush()
    assert await client.events(run_id) == events


async def test_listing_is_newest_first_and_search_is_literal(client):
    for question in ("Cut 100%?", "Cut 1000?", "Hire?"):
        await a_run(client, question)
    assert [v.question for v in await client.runs(limit=2)] == ["Hire?", "Cut 1000?"]
    assert [v.question for v in await client.runs(search="cut 100%")] == ["Cut 100%?"]


async def test_deleting_removes_the_events_too(client):
    run_id = await client.delete((await a_run(client)).run_id)
    assert (await client.runs(), client.store.events(run_id)) == ([], [])
    assert list((client.config.home / "locks").iterdir()) == []


def test_a_journal_from_a_newer_version_is_refused(tmp_path):
    Store(tmp_path).close()
    with sqlite3.connect(tmp_path / "moot.db") as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(MootError, match="newer Moot"):
        Store(tmp_path)


def test_a_damaged_journal_is_named(tmp_path):
    (tmp_path / "moot.db").write_text("not a database, " * 20)
    with pytest.raises(MootError, match=r"moot\.db can't be used"):
        Store(tmp_path)
