"""What each release stored must open, whole, in this version, and move to PostgreSQL."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import select

from moot import Moot
from moot.reports.exports import EXPORTS
from moot.store import conversations, receipts
from moot.store.copying import copy_store
from moot.store.store import Store
from moot.store.tables import metadata
from tests.deployment.test_workers import working
from tests.panelists import panel_of
from tests.postgres import sql
from tests.store.released.make import models

RELEASED = sorted((Path(__file__).parent / "released").glob("*.gz"))
EVENTS = "SELECT run_id, body FROM events ORDER BY run_id, seq"


def unpack(path, home):
    home.mkdir()
    (home / "moot.db").write_bytes(gzip.decompress(path.read_bytes()))


@pytest.fixture(params=RELEASED, ids=lambda path: path.stem)
def stored(request, tmp_path, monkeypatch):
    """Points Moot at a copy, and gives each run's events as they were written."""
    if request.param.stem.endswith("sqlite"):
        unpack(request.param, tmp_path / "home")
        with closing(sqlite3.connect(tmp_path / "home" / "moot.db")) as database:
            rows = database.execute(EVENTS).fetchall()
    else:
        url = request.getfixturevalue("cluster").new_database()
        sql(url, gzip.decompress(request.param.read_bytes()))
        monkeypatch.setenv("MOOT_DATABASE_URL", url)
        rows = sql(url, EVENTS)
    runs = {}
    for run_id, body in rows:
        runs.setdefault(run_id, []).append(json.loads(body))
    return runs


def within(old, new):
    """A later version may add fields, but not drop or change one."""
    if isinstance(old, dict):
        return all(name in new and within(value, new[name]) for name, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


def contents(store):
    with store.database.reading() as connection:
        return {
            table.name: sorted(map(tuple, connection.execute(select(table))), key=repr)
            for table in metadata.sorted_tables
        }


async def test_every_run_opens_whole_and_the_unfinished_go_on(stored):
    async with Moot(models=models()) as moot:
        for run_id, written in stored.items():
            events = await moot.events(run_id)
            assert within(written, [event.model_dump(mode="json") for event in events])
            assert all(export(events) for export in EXPORTS.values())
        listed = {verdict.question: verdict for verdict in await moot.runs()}
        assert (await moot.stats()).runs >= len(listed) >= 9
        assert [count for _, count in conversations.listing(moot._desk.store)] == [1, 2]
        receipt = receipts.Receipt.of("key", "request")
        assert receipts.find(moot._desk.store.database, receipt) == listed["What now?"].run_id
        resumed = await moot.resume(listed["Cut short?"].run_id, max_calls=99)
        assert (resumed.status, resumed.stop_reason) == ("decided", "completed")
        if queued := listed.get("Queued?"):
            with moot._desk.runner.wakeups.subscribe(queued.run_id) as woken:
                async with working(models()):
                    while not (verdict := await moot.verdict(queued.run_id)).finished:
                        await woken.get()
            assert verdict.status == "decided"


def test_migrate_copies_every_row_once(cli, cluster, tmp_path, monkeypatch):
    home = tmp_path / "home"
    assert "Set MOOT_DATABASE_URL" in cli("migrate").err
    monkeypatch.setenv("MOOT_DATABASE_URL", url := cluster.new_database())
    assert "There is no moot.db" in cli("migrate").err
    unpack(next(path for path in RELEASED if "sqlite" in path.name), home)
    with closing(Store(home)) as source, closing(Store(home, url)) as target:
        before, last = contents(source), source.find("last")
        with source.lock(last):
            first = cli("migrate", "--json")
        assert (first.code, first.json["busy"], len(first.json["unfinished"])) == (1, [last], 1)
        second = cli("migrate", "--from", home / "moot.db")
        assert (second.code, "Copied 1 run and 0 conversations" in second.out) == (0, True)
        after = contents(target)
        assert contents(source) == before
        # Messages are numbered afresh.
        for rows in (before, after):
            rows["messages"] = sorted((row[1:] for row in rows["messages"]), key=repr)
        assert after == before
        assert conversations.listing(target) == conversations.listing(source)


async def test_a_run_that_changed_after_it_was_copied_is_reported(postgres, tmp_path, monkeypatch):
    monkeypatch.delenv("MOOT_DATABASE_URL")
    async with Moot() as moot:
        run = await moot.ask("Go?", motion=True, models=panel_of("FOR"), protocol="vote")
        with closing(Store(None, postgres)) as target:
            assert copy_store(moot._desk.store, target).runs == [run.run_id]
            await moot.decide("last", "AGAINST", "Too soon.")
            assert copy_store(moot._desk.store, target).differing == [run.run_id]
