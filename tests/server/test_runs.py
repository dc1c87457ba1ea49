import asyncio

from moot.testing import ModelError
from tests.panelists import panel_of, panelist, prompt_of
from tests.server.serving import MOTION, Gate, serving


async def test_a_run_is_accepted_at_once_and_goes_on_alone():
    gate = Gate()
    async with serving(gate.models) as served:
        reply = await served.http.post("/v1/runs", json=MOTION)
        assert (reply.status_code, reply.json()["status"]) == (202, "running")
        assert (await served.http.get(reply.headers["location"])).json()["status"] == "running"
        gate.opened.set()
        verdict = await served.outcome(reply.json()["run_id"])
    assert (verdict["status"], verdict["answer"]) == ("decided", "FOR")
    assert verdict["usage"]["calls"] == 7


async def test_every_protocol_can_be_asked(served):
    for protocol in (await served.http.get("/v1/panels")).json()["protocols"]:
        verdict = await served.ask(protocol=protocol)
        assert (verdict["protocol"], verdict["status"]) == (protocol, "decided")


async def test_an_idempotency_key_gives_one_run_however_it_is_repeated():
    models = panel_of("FOR", "FOR")
    async with serving(models) as served:

        def post(body):
            return served.http.post("/v1/runs", json=body, headers={"Idempotency-Key": "k"})

        replies = [*await asyncio.gather(*(post(MOTION) for _ in range(5))), await post(MOTION)]
        [run_id] = {reply.json()["run_id"] for reply in replies}
        await served.outcome(run_id)
        assert len((await served.http.get("/v1/runs")).json()) == 1
        assert len(models[0].requests) == 2
        other = await post({"question": "Another?"})
        assert (other.status_code, "different request" in other.text) == (422, True)


async def test_listing_pages_and_searches(served):
    for question in ("Cut 100%?", "Cut 1000?", "Hire?"):
        await served.ask(question=question, protocol="vote")
    first = await served.http.get("/v1/runs", params={"limit": 2})
    second = await served.http.get(first.links["next"]["url"])
    assert [v["question"] for v in first.json()] == ["Hire?", "Cut 1000?"]
    assert ([v["question"] for v in second.json()], second.links) == (["Cut 100%?"], {})
    assert len((await served.http.get("/v1/runs", params={"search": "0%"})).json()) == 1
    assert (await served.http.get("/v1/runs", params={"status": "failed"})).json() == []


async def test_a_run_is_exported_and_deleted_by_its_whole_id_only(served):
    run_id = (await served.ask())["run_id"]
    path = f"/v1/runs/{run_id}"
    assert "Move to Postgres?" in (await served.http.get(f"{path}/export")).text
    whole = (await served.http.get(f"{path}/export", params={"format": "json"})).json()
    assert whole["events"] == (await served.http.get(f"{path}/journal")).json()
    for name in ("last", run_id[:4]):
        assert (await served.http.delete(f"/v1/runs/{name}")).status_code == 404
    assert (await served.http.delete(path)).json() == {"run_id": run_id, "status": "deleted"}
    assert (await served.http.get(path)).status_code == 404


async def test_a_person_decides_a_split():
    async with serving(panel_of("A", "B", "C")) as served:
        verdict = await served.ask({"question": "Which?", "options": ["A", "B", "C"]})
        path = f"/v1/runs/{verdict['run_id']}"
        assert verdict["status"] == "needs_human"
        wrong = await served.http.post(f"{path}/decision", json={"choice": "9", "reason": "So."})
        assert wrong.status_code == 422
        await served.http.post(f"{path}/decision", json={"choice": "B", "reason": "Cheaper."})
        after = (await served.http.get(path)).json()
        assert (after["status"], after["decision"]["reason"]) == ("decided", "Cheaper.")
        for action in ("cancel", "resume"):
            assert (await served.http.post(f"{path}/{action}")).status_code == 409


async def test_a_person_speaks_in_a_debate():
    models = panel_of("FOR", "AGAINST", "FOR")
    async with serving(models) as served:
        paused = await served.ask(protocol="debate", mode="participatory")
        path = f"/v1/runs/{paused['run_id']}/messages"
        assert (paused["status"], paused["awaits"]) == ("paused", "messages")
        assert (await served.http.post(path, json={"text": "@Nobody why?"})).status_code == 422
        kept = await served.http.post(path, json={"text": "Mind the zebras.", "resume": False})
        assert kept.json()["status"] == "paused"
        assert (await served.http.post(path, json={"kind": "end"})).json()["status"] == "running"
        assert (await served.outcome(paused["run_id"]))["stop_reason"] == "person"
        assert (await served.http.post(path, json={"text": "Late."})).status_code == 409
    assert any("Mind the zebras." in prompt_of(request) for request in models[0].requests)


async def test_a_cancelled_run_resumes_and_a_running_one_is_left_alone():
    gate = Gate("rank")
    async with serving(gate.models) as served:
        run_id = await served.start()
        path = f"/v1/runs/{run_id}"
        await gate.reached.wait()
        assert (await served.http.post(f"{path}/resume")).status_code == 409
        decision = {"choice": "FOR", "reason": "Early."}
        assert (await served.http.post(f"{path}/decision", json=decision)).status_code == 409
        assert (await served.http.post(f"{path}/cancel")).json()["status"] == "cancelled"
        gate.opened.set()
        assert (await served.http.post(f"{path}/resume")).status_code == 202
        assert (await served.outcome(run_id))["usage"]["calls"] == 7


async def test_a_failed_seat_is_retried_in_a_linked_run():
    outcomes = [{"text": "Back.", "position": "FOR"}, ModelError("server", "Down.")]
    flaky = panelist("test:flaky", answer=lambda request: outcomes.pop())
    async with serving([*panel_of("FOR", "FOR"), flaky], protocol="vote") as served:
        first = await served.ask()
        reply = await served.http.post(f"/v1/runs/{first['run_id']}/retry")
        second = await served.outcome(reply.json()["run_id"])
    assert (len(first["failures"]), second["failures"]) == (1, [])
    assert second["parent"] == first["run_id"]


async def test_uploads_and_earlier_verdicts_reach_the_panel():
    models = panel_of("FOR", "FOR")
    async with serving(models, {"uploads": 1}) as served:

        def upload(name, data):
            return served.http.post("/v1/documents", files={"file": (name, data)})

        assert (await upload("broken.pdf", b"%PDF-1.4 nothing")).status_code == 422
        document = (await upload("../plans/memo.md", b"The lease ends in March.")).json()
        assert document["name"] == "memo.md"
        assert (await upload("more.md", b"More.")).status_code == 429
        first = await served.ask(documents=[document["id"]])
        await served.http.delete(f"/v1/documents/{document['id']}")
        gone = await served.http.post("/v1/runs", json=MOTION | {"documents": [document["id"]]})
        assert gone.status_code == 422
        await served.ask(question="And when?", follow=first["run_id"])
    prompt = prompt_of(models[0].requests[-1])
    assert "The lease ends in March." in prompt and "Move to Postgres?" in prompt


async def test_a_plan_counts_the_calls_and_starts_nothing(served):
    plan = (await served.http.post("/v1/plans/run", json=MOTION)).json()
    assert [stage["calls"] for stage in plan["stages"]] == [3, 3, 1]
    assert (await served.http.get("/v1/runs")).json() == []


async def test_a_transcript_is_audited(served):
    said = "Ana: We should ship on Friday.\nBen: I agree.\nAna: We should ship on Friday."
    [audit] = (await served.http.post("/v1/audits", json={"transcript": said})).json()
    assert [turn["repeats"] for turn in audit["turns"]][::2] == [False, True]
