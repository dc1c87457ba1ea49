"""A model behind an HTTP API. Its SDK is imported when it is first prepared."""

import asyncio
import threading
from typing import TYPE_CHECKING

from moot.core.calls import Completion, ModelError, OnDownload, OnText, Price, Request
from moot.models.connection import Connection
from moot.models.endpoints import Endpoint, describe
from moot.models.redaction import redact
from moot.models.specs import COMPATIBLE

if TYPE_CHECKING:
    from moot.models.adapter import Adapter

# Imports take seconds, so they run off the event loop; two threads importing one package can
# each see it half made.
_IMPORTING = threading.Lock()


class RemoteModel:
    small = False

    def __init__(self, spec: str, name: str, connection: Connection) -> None:
        self.spec = spec
        self.destination, self.on_this_machine = describe(connection.endpoint, name)
        self._name = name
        self._connection = connection
        self._adapter: Adapter | None = None
        self._preparing = asyncio.Lock()

    async def price(self) -> Price | None:
        return await look_up_price(self._connection.endpoint, self._name)

    async def prepare(self, on_download: OnDownload | None = None) -> None:
        await self._ready()

    async def complete(self, request: Request, on_text: OnText | None = None) -> Completion:
        return await (await self._ready()).ask(request, on_text)

    async def aclose(self) -> None:
        """Also closes the connection, for every model that shares it."""
        if self._adapter:
            await self._adapter.aclose()
        await self._connection.aclose()

    async def _ready(self) -> "Adapter":
        if self._adapter is None:
            async with self._preparing:
                self._adapter = self._adapter or await asyncio.to_thread(self._load)
        return self._adapter

    def _load(self) -> "Adapter":
        endpoint = self._connection.endpoint
        try:
            with _IMPORTING:
                from moot.models.adapter import Adapter

                return Adapter(self._connection, self._name)
        except Exception as error:
            reason = " ".join(redact(str(error), endpoint.key).split())
        raise ModelError("refused", f"{endpoint.label} is not set up.", reason)


async def look_up_price(endpoint: Endpoint, name: str) -> Price | None:
    def look_up() -> Price | None:
        with _IMPORTING:
            from moot.models.prices import price_of

            return price_of(endpoint, name)

    return None if endpoint.provider == COMPATIBLE else await asyncio.to_thread(look_up)
