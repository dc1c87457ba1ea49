import asyncio
from pathlib import Path

import pytest

from moot import InputError, Moot
from moot.server import process
from moot.server.guards import Access
from moot.server.requests import RunRequest, Spending
from tests.commands import voter
from tests.panelists import panel_of, panelist
from tests.server.serving import MOTION, Gate, service_of, serving
from tests.standins import OpenAIServer

TOKEN = "a-secret-for-this-test"
COUNCIL = {"Origin": "http://localhost:5173"}


async def test_the_token_covers_everything_but_health(caplog):
    async with serving(access=Access(token=TOKEN)) as served:
        assert (await served.http.get("/health")).status_code == 200
        wrong = ("", f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer é".encode())
        for path in ("/v1/runs", "/v1/models", "/api/conversations", "/mcp", "/openapi.json", "/"):
            for given in wrong:
                reply = await served.http.get(path, headers={"Authorization": given})
                assert (reply.status_code, TOKEN in reply.text) == (401, False)
        reply = await served.http.get("/v1/runs", headers={"Authorization": f"bearer {TOKEN}"})
        assert reply.status_code == 200
        asking = COUNCIL | {"Access-Control-Request-Method": "POST"}
        assert (await served.http.options("/api/conversations", headers=asking)).status_code == 200
    assert TOKEN not in caplog.text


@pytest.mark.parametrize(
    "flags", [("--host", "0.0.0.0"), ("--host", ""), ("--allow-host", "a.test")]
)
def test_it_refuses_to_be_reachable_without_a_token(cli, monkeypatch, flags):
    monkeypatch.setattr(process, "listen", lambda *_: pytest.fail("It went on to listen."))
    monkeypatch.setattr("moot.server.running.run", lambda main, _: asyncio.run(main))
    result = cli("serve", *flags)
    assert (result.code, "MOOT_TOKEN" in result.err) == (2, True)


def test_the_names_that_a_server_goes_by():
    local, shared = Access(), Access("0.0.0.0", ["Moot.test"], TOKEN)
    for host in ("localhost:8001", "LOCALHOST", "127.0.0.1:1", "[::1]:8001"):
        assert local.goes_by(host) and shared.goes_by(host)
    for host in ("moot.test:8001", "192.0.2.7:8001"):
        assert shared.goes_by(host) and not local.goes_by(host)
    for host in ("", "other.test", "localhost.other.test", "other.test@localhost", "localhost:1/"):
        assert not (local.goes_by(host) or shared.goes_by(host))


async def test_a_web_page_cannot_start_a_run(served):
    for headers, status in [
        ({"Host": "other.test", "Origin": "http://other.test"}, 400),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "null"}, 403),
        (COUNCIL, 403),
        ({"Content-Type": "text/plain"}, 422),
    ]:
        reply = await served.http.post("/v1/runs", json=MOTION, headers=headers)
        assert reply.status_code == status
        assert "access-control-allow-origin" not in reply.headers
    assert (await served.http.get("/v1/runs", headers={"Origin": served.url})).json() == []


async def test_a_request_names_no_address_path_or_setting(served):
    Path("panel.toml").write_text("seats = 2")
    with OpenAIServer(voter) as elsewhere:
        for more in [
            {"models": [elsewhere.spec()]},
            {"chair": elsewhere.spec()},
            {"judge": elsewhere.spec()},
            {"models": ["local:panel.toml"]},
            {"panel": "panel.toml"},
            {"documents": ["panel.toml"]},
            {"members": [{"model": "test:chair", "api_key_env": "HOME"}]},
            {"settings": {"max_tokens": 10**9}},
            {"seats": 13},
            {"models": ["test:chair"] * 13},
            {"rounds": 7},
        ]:
            assert (await served.http.post("/v1/runs", json=MOTION | more)).status_code == 422, more
        assert elsewhere.requests == []
    assert (await served.http.get("/v1/runs")).json() == []


async def test_a_request_picks_among_the_operators_models_and_panels(monkeypatch):
    monkeypatch.setenv("TEAM_KEY", "the-teams-key")
    with OpenAIServer(voter) as provider:
        seat = f'{{ model = "{provider.spec("FOR-1")}", api_key_env = "TEAM_KEY" }}'
        Path("moot.toml").write_text(f"[panels.team]\nmembers = [{seat}]")
        async with serving(protocol="vote") as served:
            menu = await served.http.get("/v1/panels")
            assert "FOR-1" in menu.json()["models"] and provider.url not in menu.text
            for choice, models in [
                ({"panel": "team"}, {provider.spec("FOR-1")}),
                ({"models": ["FOR-1"], "seats": 2}, {provider.spec("FOR-1")}),
                ({"panel": "engineering"}, {f"test:model-{n}" for n in range(3)}),
            ]:
                verdict = await served.ask(**choice)
                assert {seat["model"] for seat in verdict["usage_by_member"]} == models
    assert {r.headers["authorization"] for r in provider.requests} == {"Bearer the-teams-key"}


async def test_a_follow_up_cannot_reach_a_model_that_is_not_on_offer():
    dear = panelist("test:dear", "FOR")
    Path("moot.toml").write_text('models = ["test:chair"]')
    async with Moot() as moot:
        earlier = await moot.ask("Go?", motion=True, models=[dear])
    async with service_of([], others=[dear]) as service:
        with pytest.raises(InputError, match="not on offer"):
            await service.start(RunRequest(question="Sure?", follow=earlier.run_id))


async def test_the_operators_caps_hold_over_requests_panels_and_resumes():
    panels = "[panels.dear]\nbudget = 50\n[panels.cheap]\nbudget = 1"
    Path("moot.toml").write_text(f"budget = 5\nmax_calls = 4\n{panels}")
    async with service_of() as service:
        for asked, budget in [
            ({"budget": 9}, 5),
            ({"panel": "dear"}, 5),
            ({"budget": 2}, 2),
            ({"panel": "cheap", "budget": 3}, 1),
        ]:
            run_id = (await service.start(RunRequest(**MOTION, **asked, max_calls=99))).run_id
            assert (await service.outcome(run_id)).usage.calls == 4
            assert (await service.events(run_id))[0].settings.budget == budget
        await service.resume(run_id, Spending(budget=99, max_calls=99))
        assert (await service.outcome(run_id)).usage.calls == 4


async def test_a_large_body_is_refused_whether_or_not_it_says_so():
    async def unannounced():
        for _ in range(3):
            yield b" " * 600

    async with serving(panel_of("FOR"), {"body_bytes": 1000, "upload_bytes": 5000}) as served:
        post = served.http.post
        assert (await post("/v1/runs", json={"question": "x" * 1000})).status_code == 413
        as_json = {"Content-Type": "application/json"}
        assert (await post("/v1/runs", content=unannounced(), headers=as_json)).status_code == 413
        for size, status in [(2000, 201), (5000, 413)]:
            reply = await post("/v1/documents", files={"file": ("a.txt", b"x" * size)})
            assert reply.status_code == status


async def test_runs_wait_their_turn_and_past_that_are_refused():
    gate = Gate()
    async with serving(gate.models, {"running": 1, "waiting": 2}) as served:
        running = await served.start()
        await gate.reached.wait()
        replies = await asyncio.gather(*(served.http.post("/v1/runs", json=MOTION) for _ in "1234"))
        assert sorted(reply.status_code for reply in replies) == [202, 202, 429, 429]
        assert all("retry-after" in r.headers for r in replies if r.status_code == 429)
        dropped, waiting = [r.json()["run_id"] for r in replies if r.status_code == 202]
        cancelled = (await served.http.post(f"/v1/runs/{dropped}/cancel")).json()
        assert (cancelled["status"], gate.calls) == ("cancelled", 3)
        latecomer = await served.start()
        gate.opened.set()
        for run_id in (running, waiting, latecomer):
            assert (await served.outcome(run_id))["status"] == "decided"
