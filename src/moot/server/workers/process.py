"""A worker as a process: its signals, and its port for probes and metrics."""

import asyncio
import signal
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from moot.api.desk import Desk
from moot.core.errors import InputError
from moot.server.logs import log
from moot.server.running import address_of, exit_within, listen, settle_in
from moot.server.telemetry import Telemetry
from moot.server.workers.worker import SECONDS_TO_HAND_OVER, Shift, work


async def run_worker(shift: Shift, host: str, port: int | None) -> None:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()

    def leave(*_: object) -> None:
        exit_within(shift.grace + SECONDS_TO_HAND_OVER + 2)
        loop.call_soon_threadsafe(stop.set)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, leave)
    async with Desk() as desk, AsyncExitStack() as stack:
        if not desk.config.database_url:
            raise InputError(
                "Workers need PostgreSQL: set MOOT_DATABASE_URL. "
                "Without it, moot serve carries out the runs itself."
            )
        telemetry = Telemetry(desk)
        if port is not None:
            await stack.enter_async_context(_probes(telemetry, desk, host, port))
        settle_in()
        await work(desk, shift, stop)


@asynccontextmanager
async def _probes(telemetry: Telemetry, desk: Desk, host: str, port: int) -> AsyncIterator[None]:
    import uvicorn
    from fastapi import FastAPI

    from moot.server.errors import handle_errors
    from moot.server.guards import Access, Guard
    from moot.server.limits import Limits
    from moot.server.routes import probes

    app = FastAPI(openapi_url=None)
    app.state.telemetry = telemetry
    app.include_router(probes.router)
    handle_errors(app, [probes.router])
    app.add_middleware(Guard, access=Access(host, token=desk.config.token), limits=Limits())
    config = uvicorn.Config(app, log_config=None, access_log=False, lifespan="off", ws="none")
    config.load()
    # Not `serve`, which would take over the signals.
    server = uvicorn.Server(config)
    server.lifespan = config.lifespan_class(config)
    with listen(host, port) as listening:
        await server.startup([listening])
        log.info("Serving probes at %s", address_of(host, listening))
        try:
            yield
        finally:
            await server.shutdown([listening])
