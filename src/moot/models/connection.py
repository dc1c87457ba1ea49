"""What the models behind one endpoint share."""

from functools import cached_property
from typing import TYPE_CHECKING

from moot.models.endpoints import Endpoint
from moot.models.limits import Limits
from moot.models.traffic import Slots

if TYPE_CHECKING:
    import httpx2


class Connection:
    """An endpoint's concurrency slots and HTTP client. Making one opens nothing."""

    def __init__(self, endpoint: Endpoint, limits: Limits, slots: Slots) -> None:
        self.endpoint = endpoint
        self.limits = limits
        self.slots = slots

    @cached_property
    def http(self) -> "httpx2.AsyncClient":
        from moot.models.transport import http_client

        return http_client(self.endpoint)

    async def aclose(self) -> None:
        if "http" in vars(self):
            await self.http.aclose()
