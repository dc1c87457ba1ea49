"""Procrastinate's connection, made to outlast an outage.

Left to itself, a worker stops at the first query that fails, and drops the calls in flight.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import psycopg
from procrastinate import PsycopgConnector
from procrastinate.exceptions import ConnectorException

T = TypeVar("T")
_RETRY_SECONDS = 0.25


class PatientConnector(PsycopgConnector):
    def __init__(self, conninfo: str) -> None:
        super().__init__(conninfo=conninfo, min_size=1, max_size=2, timeout=1, configure=_configure)
        self.patient = True

    async def execute_query_async(self, query: Any, **arguments: Any) -> None:
        try:
            await self._until_done(super().execute_query_async, query, **arguments)
        except ConnectorException as error:
            # Finishing a job that is no longer there: a sweep took it, or a retry finished it.
            if not isinstance(error.__cause__, psycopg.errors.RaiseException):
                raise

    async def execute_query_one_async(self, query: Any, **arguments: Any) -> dict[str, Any]:
        return dict(await self._until_done(super().execute_query_one_async, query, **arguments))

    async def execute_query_all_async(self, query: Any, **arguments: Any) -> list[dict[str, Any]]:
        return list(await self._until_done(super().execute_query_all_async, query, **arguments))

    async def listen_notify(self, on_notification: Any, channels: Any) -> None:
        await self._until_done(super().listen_notify, on_notification, channels)

    async def _until_done(self, work: Callable[..., Awaitable[T]], *args: Any, **kwargs: Any) -> T:
        while True:
            try:
                return await work(*args, **kwargs)
            except ConnectorException as error:
                if not (self.patient and isinstance(error.__cause__, psycopg.OperationalError)):
                    raise
            await asyncio.sleep(_RETRY_SECONDS)


async def _configure(connection: psycopg.AsyncConnection) -> None:
    """Each of its queries is one statement, so a frozen worker is never left holding a lock."""
    await connection.set_autocommit(True)
