"""The server as a process: its start, its socket and its orderly end."""

import asyncio
import signal
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from types import FrameType

import uvicorn

from moot.api.desk import Desk
from moot.api.options import Options
from moot.core.calls import ModelError
from moot.server.app import create_app
from moot.server.carrier import Carrier, InProcessCarrier
from moot.server.guards import Access
from moot.server.limits import Limits
from moot.server.logs import log
from moot.server.mcp.tools import mcp_server
from moot.server.offer import Offer
from moot.server.running import BACKLOG, address_of, exit_within, listen, settle_in
from moot.server.service import Service

_SECONDS_TO_FINISH_REPLIES = 3
_SECONDS_TO_STOP = 20
_KEEP_ALIVE_SECONDS = 75


@asynccontextmanager
async def open_service(
    desk: Desk, flags: Options, limits: Limits, *, for_workers: bool = False
) -> AsyncIterator[Service]:
    """Refuses to open if the default panel can't sit, which is better found out now."""
    offer = Offer(desk.config, flags, limits)
    carrier: Carrier
    if for_workers:
        from moot.server.workers.carrier import QueueCarrier

        carrier = QueueCarrier(desk, limits)
    else:
        carrier = InProcessCarrier(desk, limits)
    await desk.runner.seat(offer.default_panel, offer.settings)
    async with Service(desk, offer, carrier) as service:
        yield service


async def serve(flags: Options, limits: Limits, host: str, port: int, names: Sequence[str]) -> None:
    async with Desk() as desk:
        access = Access(host, names, desk.config.token)
        for_workers = desk.config.database_url is not None
        with listen(host, port) as listening:
            async with open_service(desk, flags, limits, for_workers=for_workers) as service:
                server = http_server(service, access)
                if not for_workers:
                    await _import_sdks(service)
                settle_in()
                # uvicorn raises its signal again once it has stopped, before runs are handed over.
                for number in (signal.SIGINT, signal.SIGTERM):
                    signal.signal(number, server.handle_exit)
                log.info("Serving at %s", address_of(host, listening))
                if for_workers:
                    log.info("Runs wait in PostgreSQL until a `moot worker` takes them.")
                await server.serve([listening])


async def serve_mcp(flags: Options, limits: Limits) -> None:
    """Over standard input and output, until the client closes them."""
    async with Desk() as desk, open_service(desk, flags, limits) as service:
        await mcp_server(service).run_stdio_async()


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, service: Service) -> None:
        super().__init__(config)
        self._service = service

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        exit_within(_SECONDS_TO_STOP)
        super().handle_exit(sig, frame)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Whoever is waiting for a verdict is told that the run was interrupted, not cut off."""
        await asyncio.gather(super().shutdown(sockets), self._service.hand_over())


def http_server(service: Service, access: Access) -> uvicorn.Server:
    config = uvicorn.Config(
        create_app(service, access),
        log_config=None,
        access_log=False,  # Addresses hold what people search for.
        server_header=False,
        ws="none",
        backlog=BACKLOG,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH_REPLIES,
    )
    return _Server(config, service)


async def _import_sdks(service: Service) -> None:
    """Now, and not during the first run."""
    desk, offer = service.desk, service.offer
    for seat in (await desk.runner.seat(offer.default_panel, offer.settings)).values():
        if not seat.small:  # The embedded model waits for a first run, which shows its download.
            with suppress(ModelError):
                await desk.models.get(seat).prepare()
