"""Real processes, and real faults. One team serves them all, since starting one takes seconds."""

import signal
import time
from random import Random

import psutil
import pytest

from tests.deployment.team import KEY, PRIVATE, Hold, Provider, Team, until
from tests.postgres import PASSWORD, drop_connections, sql

pytestmark = pytest.mark.xdist_group("faults")
QUICK = ("--dead-after", 2, "--port", 0)


@pytest.fixture(scope="module")
def shared_team(cluster, tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    with Provider(0.1) as provider, Team(folder, provider, cluster.new_database()) as team:
        # All at once, on a database with no tables.
        team.add_worker(*QUICK), team.add_worker(*QUICK)
        team.serve()
        yield team


@pytest.fixture
def team(shared_team):
    """With two workers that are ready."""
    team = shared_team
    team.workers = [worker for worker in team.workers if worker.alive]
    while len(team.workers) < 2:
        team.add_worker(*QUICK)
    for worker in team.workers:
        worker.wait_for("Working on")
    return team


def holder(team, run_id):
    """The worker that took the run up last."""
    takings = [(line["time"], n) for n, w in enumerate(team.workers) for line in took(w, run_id)]
    return team.workers[max(takings)[1]]


def took(worker, run_id):
    return [line for line in worker.said("Taken up") if line["run_id"] == run_id]


def test_bursts_of_429_cost_no_seat(team):
    for _ in range(6):
        team.submit()
    for _ in range(2):
        team.provider.limiting, before = True, team.provider.refused
        team.submit()
        until(lambda before=before: team.provider.refused >= before + 6)
        team.provider.limiting = False
        time.sleep(0.2)
    assert team.check_promises() == 0


def test_replies_in_flight_outlast_a_crash_of_the_database(team, cluster):
    with Hold(team.provider) as hold:
        runs = [team.submit() for _ in range(4)]
        until(lambda: len(hold.waiting) == 12)
        stream = team.http.stream("GET", f"{team.address}/v1/runs/{runs[0]}/events")
        reader = stream.__enter__()
        cluster.stop()
    try:
        until(lambda: any(worker.said("The database") for worker in team.workers))
        assert team.request("GET", "/ready").status_code == 503
        assert team.request("GET", "/health").status_code == 200
        assert team.post("refused").status_code == 503
        time.sleep(2.5)  # Long enough for every heartbeat to look dead.
    finally:
        cluster.start()
    assert '"type":"run_finished"' in reader.read().decode()
    assert team.check_promises() == 0
    assert team.request("GET", "/ready").status_code == 200


def test_dropped_connections_lose_nothing(team):
    chance = Random(1)
    for _ in range(8):
        team.submit()
    for _ in range(8):
        time.sleep(chance.uniform(0.02, 0.15))
        drop_connections(team.url)
    team.check_promises()


def test_a_frozen_worker_loses_its_run_and_writes_nothing_when_it_wakes(team):
    with Hold(team.provider) as hold:
        run = team.submit()
        until(lambda: len(hold.waiting) == 3)
        frozen = holder(team, run)
        frozen.popen.send_signal(signal.SIGSTOP)
    try:
        assert team.outcome(run)["status"] == "decided"
    finally:
        frozen.popen.send_signal(signal.SIGCONT)
    until(lambda: [line for line in frozen.said("Let go") if line["run_id"] == run])
    assert team.check_promises() == 3

    def takes_new_work():
        team.outcome(new := team.submit())
        return took(frozen, new)

    until(takes_new_work)
    team.check_promises()


def test_sigterm_waits_for_replies_and_hands_over(team):
    with Hold(team.provider) as hold:
        run = team.submit()
        until(lambda: len(hold.waiting) == 3)
        leaving = holder(team, run)
        leaving.popen.terminate()
        until(lambda: leaving.said("Stopping"))
    assert leaving.popen.wait() == 0
    assert team.check_promises() == 0
    assert holder(team, run) is not leaving
    assert [line["crashes"] for line in took(holder(team, run), run)] == [0]


def test_kill_9_of_a_worker_and_of_the_server(team):
    chance = Random(2)
    runs = [team.submit() for _ in range(10)]
    until(lambda: any(took(worker, runs[-1]) for worker in team.workers))
    time.sleep(chance.uniform(0, 0.1))
    holder(team, runs[-1]).kill()
    time.sleep(chance.uniform(0, 0.3))
    team.server.kill()
    team.serve()
    team.check_promises()
    assert any(worker.said("Its worker fell silent") for worker in team.workers)


def test_a_run_that_kills_its_workers_fails_alone_and_says_why(team):
    team.workers.pop().kill()

    def crash(question, is_ballot):
        while is_ballot and question == "bystander" and len(deaths) < 2:
            time.sleep(0.05)
        if is_ballot and question == "poison":
            poisoned.append(holder(team, poison))
            team.provider.closing.wait()

    deaths, poisoned, usual = [], [], team.provider.before
    team.provider.before = crash
    bystander, poison = team.submit("bystander"), team.submit("poison")
    while len(deaths) < 3:
        victim = until(lambda: next((worker for worker in poisoned if worker.alive), None))
        until(lambda victim=victim: took(victim, bystander) or deaths[1:])
        victim.kill()
        deaths.append(team.add_worker(*QUICK))
    verdict = team.outcome(team.accepted.pop())
    team.provider.before = usual
    assert (verdict["status"], verdict["usage"]["calls"]) == ("failed", 3)
    assert "died or froze 3 times in a row in the rank stage" in verdict["stop_detail"]
    team.check_promises()


def test_logs_metrics_and_the_database_hold_no_secret(shared_team):
    team = shared_team
    run = team.submit()
    team.check_promises()
    worker = holder(team, run)
    [ended] = until(lambda: [line for line in worker.said("Ended") if line["run_id"] == run])
    assert (ended["level"], ended["status"], ended["usage"]["calls"]) == ("INFO", "decided", 7)
    probes = worker.wait_for("Serving probes").split()[-1]
    metrics = team.http.get(f"{probes}/metrics").text
    assert team.http.get(f"{probes}/ready").status_code == 200
    assert 'moot_calls_total{model="FOR-0",outcome="ok"}' in metrics
    assert "moot_runs_waiting 0.0" in team.request("GET", "/metrics").text
    logs = "".join(process.log.read_text() for process in team.processes)
    assert not [secret for secret in (KEY, PASSWORD, PRIVATE) if secret in logs + metrics]
    assert team.provider.requests[-1].headers["authorization"] == f"Bearer {KEY}"
    assert KEY not in str(sql(team.url, "SELECT body FROM events"))
    until(lambda: sql(team.url, "SELECT count(*) FROM procrastinate_jobs") == [(0,)])


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="Needs Linux's prlimit.")
def test_on_sqlite_a_full_disk_and_kill_9_lose_nothing(tmp_path):
    with Provider() as provider, Team(tmp_path, provider) as team:
        team.serve()
        server = psutil.Process(team.server.popen.pid)
        with Hold(provider) as hold:
            team.submit(), team.submit()
            until(lambda: len(hold.waiting) == 6)
            # No file may grow past the size of the write-ahead log.
            full = (tmp_path / "home" / "moot.db-wal").stat().st_size
            server.rlimit(psutil.RLIMIT_FSIZE, (full, psutil.RLIM_INFINITY))
        until(lambda: team.server.said("The journal"))
        assert team.post("refused").status_code == 503
        server.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
        assert team.check_promises() == 0
        with Hold(provider) as hold:
            team.submit()
            until(lambda: len(hold.waiting) == 3)
            team.server.kill()
        team.serve()
        assert team.check_promises() == 3
        assert len(team.request("GET", "/v1/runs").json()) == 3
