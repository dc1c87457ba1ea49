"""Several runs at once."""

import asyncio
from collections.abc import Callable, Coroutine, Mapping

from moot.core.settings import Settings
from moot.engine.seats import Seat


def runs_at_once(seats: Mapping[str, Seat], settings: Settings) -> int:
    """The embedded model takes one call at a time."""
    return 1 if all(seat.small for seat in seats.values()) else settings.parts_at_once


async def abreast(work: Callable[[int], Coroutine[None, None, None]], workers: int) -> None:
    """Each worker is given its place. The first error stops them all, and is raised as it is."""
    try:
        async with asyncio.TaskGroup() as group:
            for place in range(workers):
                group.create_task(work(place))
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
