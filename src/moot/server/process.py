"""The server as a process: its start, its socket and its orderly end."""

import asyncio
import gc
import logging
import signal
import socket
import sys
from collections.abc import AsyncIterator, Coroutine, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

import uvicorn

from moot.api.client import Moot
from moot.api.options import Options
from moot.core.calls import ModelError
from moot.core.errors import MootError
from moot.engine.seats import check_budget, take_seats
from moot.protocols.registry import find_protocol
from moot.server.app import create_app
from moot.server.guards import Access
from moot.server.limits import Limits
from moot.server.mcp.tools import mcp_server
from moot.server.offer import Offer
from moot.server.service import Service

log = logging.getLogger("moot.server")

_SECONDS_TO_FINISH_REPLIES = 3
_KEEP_ALIVE_SECONDS = 75
_BACKLOG = 2048
_OPEN_FILES = 8192
_SWITCH_SECONDS = 0.0005
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


@asynccontextmanager
async def open_service(moot: Moot, flags: Options, limits: Limits) -> AsyncIterator[Service]:
    """Refuses to open if the default panel can't sit, which is better found out now."""
    offer = Offer(moot.config, flags, limits)
    find_protocol(offer.settings.protocol)
    seats = await take_seats(offer.default_panel, offer.settings, moot.models)
    check_budget(seats, offer.settings)
    for seat in seats.values():
        moot.models.get(seat)
    async with Service(moot, offer) as service:
        yield service


async def serve(flags: Options, limits: Limits, host: str, port: int, names: Sequence[str]) -> None:
    async with Moot() as moot:
        access = Access(host, names, moot.config.env.get("MOOT_TOKEN", "").strip())
        with listen(host, port) as listening:
            async with open_service(moot, flags, limits) as service:
                server = http_server(service, access)
                await _warm_up(service)
                shown = f"[{host}]" if ":" in host else host
                log.info("Serving at http://%s:%d", shown, listening.getsockname()[1])
                # uvicorn raises its signal again once it has stopped, before runs are handed over.
                for number in (signal.SIGINT, signal.SIGTERM):
                    signal.signal(number, server.handle_exit)
                await server.serve([listening])


async def serve_mcp(flags: Options, limits: Limits) -> None:
    """Over standard input and output, until the client closes them."""
    async with Moot() as moot, open_service(moot, flags, limits) as service:
        await mcp_server(service).run_stdio_async()


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, service: Service) -> None:
        super().__init__(config)
        self._service = service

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
        backlog=_BACKLOG,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH_REPLIES,
    )
    return _Server(config, service)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise MootError(f"Moot can't listen on {host}:{port}: {cause}. Try --port.") from None


def run(main: Coroutine[Any, Any, None]) -> None:
    """Run a server in a process of its own, logging to standard error."""
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    log.setLevel(logging.INFO)
    if sys.platform == "win32":
        asyncio.run(main)
        return
    import resource

    import uvloop

    # Each run holds a lock file and a socket for each seat.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
    uvloop.run(main)


async def _warm_up(service: Service) -> None:
    """Import the providers' SDKs now, and keep all that is loaded out of the collector's way."""
    offer, models = service.offer, service.moot.models
    for seat in (await take_seats(offer.default_panel, offer.settings, models)).values():
        if not seat.small:  # The embedded model waits for a first run, which shows its download.
            with suppress(ModelError):
                await models.get(seat).prepare()
    gc.collect()
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # The store's threads give up the GIL at each statement, and wait this long to get it back.
    sys.setswitchinterval(_SWITCH_SECONDS)
