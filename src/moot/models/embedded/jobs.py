"""Await blocking work that reports as it goes, and stops when nobody is waiting for it."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Generic, TypeVar

News = TypeVar("News")
Result = TypeVar("Result")


class Abandoned(Exception):
    """Unwinds work whose caller has gone."""


class Job(Generic[News, Result]):
    """Made and awaited on an event loop, and run on any other thread."""

    def __init__(self, work: Callable[[Callable[[News], None]], Result]) -> None:
        self._work = work
        self._loop = asyncio.get_running_loop()
        self._inbox: asyncio.Queue[News | None] = asyncio.Queue()  # None ends the news
        self._outcome: Future[Result] = Future()
        self._abandoned = threading.Event()

    async def result(self, on_news: Callable[[News], None] | None) -> Result:
        try:
            while (news := await self._inbox.get()) is not None:
                if on_news:
                    on_news(news)
            return self._outcome.result()
        finally:
            self.abandon()

    def abandon(self) -> None:
        self._abandoned.set()

    def run(self) -> None:
        if self._abandoned.is_set():
            return
        try:
            self._outcome.set_result(self._work(self._send))
        except Exception as error:
            self._outcome.set_exception(error)
        with suppress(Abandoned):
            self._send(None)

    def _send(self, news: News | None) -> None:
        if self._abandoned.is_set():
            raise Abandoned
        try:
            self._loop.call_soon_threadsafe(self._inbox.put_nowait, news)
        except RuntimeError:  # The loop is closed.
            raise Abandoned from None
