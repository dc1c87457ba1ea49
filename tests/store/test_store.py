import asyncio

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from moot import MootError
from moot.core.events import Notice
from moot.store.journal import Journal, Writer
from moot.store.tables import metadata
from tests.panelists import panel_of


async def a_run(client, question="Go?"):
    return await client.ask(question, motion=True, models=panel_of("FOR"), protocol="vote")


def test_the_migrations_build_the_schema_that_the_code_uses(client):
    with client._desk.store.database.reading() as connection:
        ours = {"include_name": lambda name, *_: "procrastinate" not in (name or "")}
        assert compare_metadata(MigrationContext.configure(connection, opts=ours), metadata) == []


async def test_runs_side_by_side_lose_nothing(client):
    verdicts = await asyncio.gather(*(a_run(client, f"Go {n}?") for n in range(40)))
    assert {v.run_id for v in await client.runs()} == {v.run_id for v in verdicts}
    assert {len(await client.events(v.run_id)) for v in verdicts} == {5}
    assert list(client._desk.config.home.glob("locks/*")) == []


async def test_a_driver_that_lost_the_run_can_write_nothing(client):
    run_id = (await a_run(client)).run_id
    events = await client.events(run_id)
    stale = Journal(Writer(client._desk.store), run_id, client._desk.store.claim(run_id), events)
    client._desk.store.claim(run_id)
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
    assert (await client.runs(), client._desk.store.events(run_id)) == ([], [])


async def test_text_that_a_database_refuses_is_stored_and_searched_for(client):
    verdict = await a_run(client, "Go\x00 \ud800 to Zürich 😀?")
    assert (await client.verdict(verdict.run_id)).question == "Go� � to Zürich 😀?"
    assert await client.runs(search="go\x00") == [verdict]


async def test_a_run_is_found_by_the_start_of_its_id(client):
    run_id = (await a_run(client)).run_id
    assert {client._desk.store.find(given) for given in (run_id, run_id[:4], "last")} == {run_id}
    with pytest.raises(MootError, match="no run"):
        client._desk.store.find("zz")
