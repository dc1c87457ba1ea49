"""How many calls may be under way: to one endpoint, and none once a worker is stopping."""

import asyncio
from contextlib import suppress
from typing import Any

_LOOK_AGAIN_SECONDS = 0.05


class Traffic:
    """The calls of one process."""

    def __init__(self) -> None:
        self.calls: set[asyncio.Task[Any]] = set()
        self.held_up: set[object] = set()
        """Those of them that are waiting for a slot, and so cost nothing yet."""
        self.open = asyncio.Event()
        self.open.set()

    @property
    def in_flight(self) -> int:
        return sum(not call.done() for call in self.calls - self.held_up)

    async def wind_down(self, seconds: float) -> None:
        """Let no more begin, and wait for those that have, since they are being paid for."""
        self.open.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.in_flight:
                    await asyncio.sleep(_LOOK_AGAIN_SECONDS)


class Slots:
    """Each attempt at a call holds one, with `async with`."""

    def __init__(self, count: int, traffic: Traffic) -> None:
        self._free = asyncio.Semaphore(count)
        self._traffic = traffic

    async def __aenter__(self) -> None:
        traffic, call = self._traffic, asyncio.current_task()
        traffic.held_up.add(call)
        try:
            while await traffic.open.wait() and await self._free.acquire():
                if traffic.open.is_set():
                    return
                self._free.release()
        finally:
            traffic.held_up.discard(call)

    async def __aexit__(self, *_: object) -> None:
        self._free.release()
