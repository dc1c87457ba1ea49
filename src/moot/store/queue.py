"""Ties runs to Procrastinate's jobs. Only PostgreSQL has them. Every function blocks.

`runs.queued` says that the workers owe a run an outcome, and is set with the event that starts or
resumes it. `runs.job` names the one job that may drive it. Any other job for it does nothing.
"""

from dataclasses import dataclass
from datetime import timedelta

from procrastinate import SyncPsycopgConnector
from procrastinate.jobs import Job
from procrastinate.manager import JobManager
from sqlalchemy import Connection, String, cast, column, func, select, table, text, update

from moot.store.postgres import APPLICATION
from moot.store.store import Store
from moot.store.tables import events, runs

TASK = "moot.carry"
RUNS = "moot"
STUDIES = "moot-studies"
"""A study mostly waits for its juries. In their queue, it could take the places they need."""
TRIES = 3

_MANAGER = JobManager(SyncPsycopgConnector())
_JOBS = table("procrastinate_jobs", column("id"), column("status"))
_WORKERS = table("procrastinate_workers", column("last_heartbeat"))
_JOB_STATUS = cast(_JOBS.c.status, String)
_WITH_JOBS = runs.outerjoin(_JOBS, _JOBS.c.id == runs.c.job)
_PROGRESS = ("call_finished", "part_reported")
_IS_STUDY = text("CAST(runs.verdict AS json) ->> 'protocol' = 'study'")
_FREE_FROZEN = text("""
SELECT pg_terminate_backend(pid) FROM pg_stat_activity
WHERE datname = current_database() AND usename = current_user AND application_name = :application
  AND backend_xid IS NOT NULL AND wait_event_type = 'Client'
  AND greatest(state_change, query_start) < now() - :silence
""")


@dataclass(frozen=True)
class Backlog:
    waiting: int
    running: int
    workers: int


def assign(store: Store, run_id: str, instead_of: int | None = None, crashed: bool = False) -> bool:
    """Give a queued run a new job, if `instead_of` is still its job, and fence off the old one.

    Returns whether it did. A run that has used up its tries gets a job too, which ends it.
    """
    mine = (runs.c.id == run_id) & runs.c.queued & runs.c.job.is_not_distinct_from(instead_of)
    columns = (runs.c.crashes, runs.c.crash_seq, runs.c.last_seq, _IS_STUDY)
    with store.database.writing() as connection:
        row = connection.execute(select(*columns).where(mine).with_for_update()).first()
        if row is None:
            return False
        crashes, crash_seq, last_seq, is_study = row
        if crashes and _has_progressed(connection, run_id, crash_seq):
            crashes = 0
        crashes += crashed
        queue = STUDIES if is_study else RUNS
        job = Job(
            task_name=TASK,
            task_kwargs={"run_id": run_id},
            queue=queue,
            priority=int(instead_of is not None),  # It has had its wait.
            # One run takes down all on its worker. On their last try they are kept apart.
            lock=f"{queue} last try" if crashes == TRIES - 1 else None,
            queueing_lock=None,
        )
        job = _MANAGER.defer_job(job, connection.connection.driver_connection)
        values = {"job": job.id, "crashes": crashes, "crash_seq": last_seq}
        connection.execute(update(runs).where(mine).values(epoch=runs.c.epoch + 1, **values))
    return True


def take(store: Store, run_id: str, job: int) -> tuple[int, int] | None:
    """The epoch under which this job drives the run, and its crashes. None if it may not."""
    query = select(runs.c.epoch, runs.c.crashes).where(runs.c.id == run_id, runs.c.job == job)
    with store.database.reading() as connection:
        row = connection.execute(query).first()
    return (row.epoch, row.crashes) if row else None


def is_queued(store: Store, run_id: str) -> bool:
    with store.database.reading() as connection:
        return bool(connection.scalar(select(runs.c.queued).where(runs.c.id == run_id)))


def count(store: Store) -> int:
    with store.database.reading() as connection:
        return connection.execute(select(func.count()).where(runs.c.queued)).scalar_one()


def orphans(store: Store) -> set[tuple[str, int | None]]:
    """Queued runs whose job has ended, vanished or never been made, with that job's id."""
    gone = _JOBS.c.id.is_(None) | _JOB_STATUS.not_in(("todo", "doing"))
    query = select(runs.c.id, runs.c.job).select_from(_WITH_JOBS).where(runs.c.queued, gone)
    with store.database.reading() as connection:
        return {(row.id, row.job) for row in connection.execute(query)}


def free_frozen(store: Store, seconds: float) -> None:
    """End the transactions of Moot's processes that stopped halfway, and so still lock rows."""
    with store.database.reading() as connection:
        silence = timedelta(seconds=seconds)
        connection.execute(_FREE_FROZEN, {"application": APPLICATION, "silence": silence})


def backlog(store: Store, alive_seconds: float) -> Backlog:
    counts = select(func.count(), func.count().filter(_JOB_STATUS == "doing"))
    heard = _WORKERS.c.last_heartbeat > func.now() - timedelta(seconds=alive_seconds)
    with store.database.reading() as connection:
        owed, doing = connection.execute(counts.select_from(_WITH_JOBS).where(runs.c.queued)).one()
        loops = connection.execute(select(func.count()).where(heard)).scalar_one()
    return Backlog(owed - doing, doing, loops // len((RUNS, STUDIES)))


def _has_progressed(connection: Connection, run_id: str, since: int) -> bool:
    newer = (events.c.run_id == run_id) & (events.c.seq > since) & events.c.type.in_(_PROGRESS)
    return connection.scalar(select(events.c.seq).where(newer).limit(1)) is not None
