"""What a long-running process needs, whether it serves or works."""

import asyncio
import gc
import os
import socket
import sys
import threading
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from moot.core.errors import MootError
from moot.server import logs

BACKLOG = 2048
_OPEN_FILES = 8192
_SWITCH_SECONDS = 0.0005
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def run(main: Coroutine[Any, Any, None], json_logs: bool | None = None) -> None:
    logs.set_up(json_logs)
    if sys.platform == "win32":
        # psycopg can't work on Windows' default loop.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            return runner.run(main)
    import resource

    import uvloop

    # Each run holds a lock file and a socket for each seat.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
    return uvloop.run(main)


def exit_within(seconds: float) -> None:
    """A thread that waits on a frozen database can't be interrupted, and would outlast SIGTERM."""

    def give_up() -> None:
        logs.log.error("Could not stop cleanly within %g s. No stored work is lost.", seconds)
        os._exit(1)

    timer = threading.Timer(seconds, give_up)
    timer.daemon = True
    timer.start()


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise MootError(f"Moot can't listen on {host}:{port}: {cause}. Try --port.") from None


def address_of(host: str, listening: socket.socket) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{listening.getsockname()[1]}"


def settle_in() -> None:
    """Keep all that is loaded by now out of the collector's way."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # The store's threads give up the GIL at each statement, and wait this long to get it back.
    sys.setswitchinterval(_SWITCH_SECONDS)
