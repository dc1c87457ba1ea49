"""Writes this version's sample databases: python -m tests.store.released.make

Run it once for each release that changes what is stored. Never change or remove earlier files.
"""

import asyncio
import gzip
import os
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from moot import Moot
from moot.api.options import moot_version
from moot.core.documents import Document
from moot.store import conversations, queue, receipts
from moot.store.copying import copy_store
from moot.store.store import Store
from moot.testing import ModelError
from tests.cases import case, jurors
from tests.debate.cast import debater, hold, says
from tests.panelists import broken, chair, panel_of
from tests.postgres import Cluster, find_programs
from tests.talkers import Talkers, seating

HERE = Path(__file__).parent
MEMO = Document(name="memo.md", pages=("Der Mietvertrag in Zürich endet im März. 😀",))
CUT_SHORT = {"motion": True, "seed": 1, "judge": "rules", "protocol": "delphi"}


def models():
    return [*panel_of("FOR", "FOR", "AGAINST"), chair()]


async def every_kind_of_run(moot):
    *members, writer = models()
    usual = {"chair": writer, "judge": "rules", "seed": 1}
    first = await moot.ask("What now?", models=panel_of(None, None), documents=[MEMO], **usual)
    await moot.ask("And then?", follow=first.run_id, protocol="vote")
    down = broken("test:down", ModelError("server", "Down."))
    await moot.ask("How many?", number=True, models=[*panel_of(40, 42), down], **usual)
    split = {"options": ["Tea", "Coffee"], "models": panel_of("Tea", "Coffee"), "protocol": "auto"}
    await moot.decide((await moot.ask("Which?", **split, **usual)).run_id, "1", "Cheaper.", "Kim")
    debaters = [
        debater("a", says("FOR", "The lease ends in March.", "endet im März")),
        debater("b", says("FOR", "Growth needs room.")),
        debater("c", says("AGAINST", "Moving costs a month."), says("FOR", "Ana is right on it.")),
    ]
    await hold(moot, debaters, documents=[MEMO], rounds=2)
    paused = await hold(moot, debaters, mode="participatory")
    await moot.say(paused.run_id, "What of the rent?")
    table = Talkers(["FOR", "FOR", "FOR", "AGAINST"])
    talk = await moot.ask(
        "Go?", motion=True, protocol="roundtable", **seating(table, max_statements=4)
    )
    await moot.question(talk.run_id, "Ana", "Why?")
    await moot.jury(case(), **seating(jurors("yyyyyn"), juries=2, max_statements=6))
    await moot.ask("Cut short?", models=members, chair=writer, max_calls=5, **CUT_SHORT)
    header = conversations.create(moot._desk.store)
    conversations.add_exchange(moot._desk.store, header, "What now?", first.run_id)
    imported = {"id": "imported", "created_at": "2025-01-01T00:00:00", "title": "Old"}
    said = [{"role": "user", "content": "Hello?"}]
    conversations.bring_in(moot._desk.store, imported, datetime.now(UTC), said)
    with moot._desk.store.database.writing() as connection:
        receipts.keep(connection, receipts.Receipt.of("key", "request"), first.run_id)


async def one_left_in_the_queue(moot):
    *members, writer = models()
    moot._desk.runner.for_workers = True
    run = await moot._desk.start("Queued?", {"models": members, "chair": writer, **CUT_SHORT})
    queue.assign(moot._desk.store, run.journal.run_id)


async def main(home):
    stem = HERE / moot_version()
    async with Moot(home=home) as moot:
        await every_kind_of_run(moot)
    with closing(sqlite3.connect(home / "moot.db")) as database:
        database.execute("VACUUM INTO ?", [str(home / "compact.db")])
    Path(f"{stem}.sqlite.gz").write_bytes(gzip.compress((home / "compact.db").read_bytes()))
    with Cluster() as cluster, closing(Store(home)) as source:
        os.environ["MOOT_DATABASE_URL"] = url = cluster.new_database()
        async with Moot(home=home) as moot:
            copy_store(source, moot._desk.store)
            await one_left_in_the_queue(moot)
        flags = ["--inserts", "--no-owner", "--no-privileges"]
        dump = subprocess.check_output([find_programs() / "pg_dump", *flags, url])
    # Lines for psql, which a plain connection can't run.
    lines = [line for line in dump.split(b"\n") if not line.startswith((b"\\restr", b"\\unrestr"))]
    Path(f"{stem}.postgres.gz").write_bytes(gzip.compress(b"\n".join(lines)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder)))
