"""Runs a coroutine from code that can't await it."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from anyio.from_thread import start_blocking_portal

T = TypeVar("T")


def run_blocking(coroutine: Coroutine[Any, Any, T]) -> T:
    """Under a running event loop, as in a notebook, it uses a second loop in a thread."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with start_blocking_portal() as portal:
            result: T = portal.call(lambda: coroutine)
            return result
    return asyncio.run(coroutine)
