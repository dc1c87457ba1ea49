"""Runs a coroutine from code that can't await it."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


def run_blocking(coroutine: Coroutine[Any, Any, T]) -> T:
    """Ctrl-C cancels it, and is raised once it has cleaned up. It works in a notebook too."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _on_a_second_loop(coroutine)
    return asyncio.run(coroutine)


def _on_a_second_loop(coroutine: Coroutine[Any, Any, T]) -> T:
    # Not anyio's portal: it cancels the clean-up too, so an interrupted run is never marked paused.
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    loop = runner.get_loop()
    task = loop.create_task(coroutine)

    def run() -> T:
        with runner:
            return loop.run_until_complete(task)

    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(run).result()
        finally:
            with suppress(RuntimeError):  # If the task has ended, its loop is closed.
                loop.call_soon_threadsafe(task.cancel)
