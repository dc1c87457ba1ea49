import asyncio

from moot import Moot
from moot.core.events import Passing, TextDelta
from moot.server.requests import RunRequest
from moot.server.routes import shared
from moot.testing import Completion, ScriptedModel
from tests.panelists import panel_of
from tests.server.serving import MOTION, Gate, all_frames, frames, service_of, serving


class Talker(ScriptedModel):
    """Says its first words, and the rest once it is let."""

    def __init__(self):
        super().__init__("test:talker", [])
        self.spoke, self.let = asyncio.Event(), asyncio.Event()
        self.streamed = None

    async def complete(self, request, on_text=None):
        self.streamed = on_text is not None
        for word in ("First ", "words ") if on_text else ():
            on_text(word)
        self.spoke.set()
        await self.let.wait()
        return Completion(text="First words and last.")


async def test_a_reader_that_reconnects_at_every_event_misses_and_repeats_nothing():
    async with serving(panel_of("FOR", "FOR", "FOR", delay=10)) as served:
        run_id, seen = await served.start(), []
        while not seen or seen[-1][1]["type"] != "run_finished":
            headers = {"Last-Event-ID": str(seen[-1][0])} if seen else {}
            async with served.http.stream("GET", f"/v1/runs/{run_id}/events", headers=headers) as r:
                seen.append(await anext(frames(r)))
        assert seen == await all_frames(served, run_id)
        assert [id for id, _ in seen] == [e["seq"] for _, e in seen] == [*range(1, len(seen) + 1)]
        done = await served.http.get(f"/v1/runs/{run_id}/events", params={"after": len(seen)})
        assert done.status_code == 204


async def test_a_run_that_another_process_drives_is_streamed():
    gate = Gate("rank")
    async with serving() as served, Moot() as other:
        run = await other._desk.start("Go?", {"motion": True, "models": gate.models})
        driving = asyncio.create_task(other._desk.runner.drive(run))
        seen = []
        async with served.http.stream("GET", f"/v1/runs/{run.journal.run_id}/events") as response:
            async for id, event in frames(response):
                seen.append(id)
                if event.get("stage") == "rank":
                    gate.opened.set()
        await driving
    assert seen == [event.seq for event in run.journal.events]


async def test_a_stream_stays_open_through_a_pause():
    async with serving(panel_of("FOR", "AGAINST", "FOR")) as served:
        run_id = await served.start(protocol="debate", mode="supervised", rounds=2)
        types = []
        async with served.http.stream("GET", f"/v1/runs/{run_id}/events") as response:
            async for _, event in frames(response):
                types.append(event["type"])
                if event["type"] == "run_paused":
                    assert (await served.http.post(f"/v1/runs/{run_id}/resume")).status_code == 202
    assert "run_resumed" in types and types[-1] == "run_finished"


async def test_a_quiet_stream_has_heartbeats_and_ends_when_its_run_is_deleted(monkeypatch):
    monkeypatch.setattr(shared, "HEARTBEAT_SECONDS", 0.01)
    async with serving(Gate().models) as served:
        path = f"/v1/runs/{await served.start()}"
        async with served.http.stream("GET", f"{path}/events") as response:
            lines = response.aiter_lines()
            while not (await anext(lines)).startswith(":"):
                pass
            assert (await served.http.delete(path)).status_code == 200
            assert "cancelled" in "".join([line async for line in lines])


async def test_a_late_reader_gets_the_text_so_far_without_an_id():
    talker = Talker()
    async with serving([talker]) as served:
        run_id = await served.start({"question": "Why?"}, stream_text=True)
        await talker.spoke.wait()
        async with served.http.stream("GET", f"/v1/runs/{run_id}/events?text=true") as response:
            id, delta = await anext(f async for f in frames(response) if "delta" in f[1]["type"])
    assert (id, delta["text"]) == (None, "First words ")


async def test_providers_stream_only_for_a_reader_who_wants_text():
    talker = Talker()
    talker.let.set()
    async with service_of([talker]) as service:
        run_id = (await service.start(RunRequest(question="Why?"))).run_id
        async with service.follow(run_id) as events:
            assert not [event async for event in events if isinstance(event, Passing)]
    assert talker.streamed is False


async def test_a_reader_who_wants_text_gets_it_from_the_next_call_on():
    gate = Gate()
    async with service_of(gate.models) as service:
        run_id = (await service.start(RunRequest(**MOTION))).run_id
        await gate.reached.wait()
        async with service.follow(run_id, text=True) as events:
            await anext(events)
            gate.opened.set()
            stages = {event.key.stage async for event in events if isinstance(event, TextDelta)}
    assert stages == {"rank", "write_up"}


async def test_a_reader_that_stops_reading_stalls_nothing_and_loses_nothing():
    gate = Gate()
    async with service_of(gate.models) as service:
        run_id = (await service.start(RunRequest(**MOTION))).run_id
        async with service.follow(run_id, text=True) as events:
            seen = [await anext(events)]
            gate.opened.set()
            assert (await service.outcome(run_id)).status == "decided"
            seen += [event async for event in events]
        assert seen == await service.events(run_id)
