"""A real server on a free loopback port, in the test's own event loop."""

import asyncio
import json
from contextlib import asynccontextmanager
from dataclasses import dataclass

import httpx2

from moot.api.desk import Desk
from moot.server.guards import Access
from moot.server.limits import Limits
from moot.server.process import http_server, open_service
from moot.server.running import listen
from moot.server.service import Service
from moot.testing import ScriptedModel
from tests.panelists import PRICE, REASONS, chair, fill, panel_of, prompt_of, stage_of

MOTION = {"question": "Move to Postgres?", "motion": True}


@dataclass
class Served:
    url: str
    http: httpx2.AsyncClient
    service: Service

    async def start(self, body=MOTION, **more):
        reply = await self.http.post("/v1/runs", json=body | more)
        assert reply.status_code == 202, reply.text
        return reply.json()["run_id"]

    async def outcome(self, run_id):
        await self.service.outcome(run_id)
        return (await self.http.get(f"/v1/runs/{run_id}")).json()

    async def ask(self, body=MOTION, **more):
        return await self.outcome(await self.start(body, **more))


@asynccontextmanager
async def service_of(models=None, /, limits=None, *, others=(), for_workers=False, **flags):
    """Seats the models, and a chair. `others` exist, but only a desk.toml can seat them."""
    models = panel_of("FOR", "FOR", "FOR") if models is None else models
    seated = {"models": [m.spec for m in models], "chair": "test:chair"} if models else {}
    async with (
        Desk(models=[chair(), *models, *others]) as desk,
        open_service(
            desk,
            {"judge": "rules"} | seated | flags,
            Limits(**limits or {}),
            for_workers=for_workers,
        ) as service,
    ):
        yield service


@asynccontextmanager
async def serving(*arguments, access=None, **more):
    async with service_of(*arguments, **more) as service:
        server = http_server(service, access or Access())
        with listen("127.0.0.1", 0) as listening:
            url = f"http://127.0.0.1:{listening.getsockname()[1]}"
            # What `serve` does, less its signal handlers and its tenth-of-a-second ticks.
            server.config.load()
            server.lifespan = server.config.lifespan_class(server.config)
            await server.startup([listening])
            try:
                async with httpx2.AsyncClient(base_url=url, timeout=30, verify=False) as http:
                    yield Served(url, http, service)
            finally:
                await server.shutdown([listening])


class Gate:
    """Members who hold their replies at one stage until it is opened."""

    def __init__(self, stage="answer", seats=3):
        self.reached, self.opened = asyncio.Event(), asyncio.Event()
        self.models = [self._member(n, stage) for n in range(seats)]

    @property
    def calls(self):
        return sum(len(model.requests) for model in self.models)

    def _member(self, number, stage):
        async def respond(request):
            if stage_of(request.reply_schema) == stage:
                self.reached.set()
                await self.opened.wait()
            return fill(request.reply_schema, prompt_of(request), REASONS[number], "FOR")

        return ScriptedModel(f"test:model-{number}", respond, price=PRICE)


async def frames(response):
    """Each frame's id, if it has one, and its data."""
    id = None
    async for line in response.aiter_lines():
        if line.startswith("id: "):
            id = int(line[4:])
        elif line.startswith("data: "):
            yield id, json.loads(line[6:])
            id = None


async def all_frames(served, run_id, **request):
    async with served.http.stream("GET", f"/v1/runs/{run_id}/events", **request) as response:
        return [frame async for frame in frames(response)]
