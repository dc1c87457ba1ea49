"""The HTTP client under every SDK: pooled connections, and no headers meant for another host."""

import os
import ssl
from collections.abc import AsyncIterator, Callable
from functools import cache
from urllib.request import getproxies, proxy_bypass

import httpx2

from moot.models.endpoints import Endpoint, is_loopback
from moot.models.odd_replies import straighten

# The caller puts one deadline on the whole attempt.
_TIMEOUT = httpx2.Timeout(None, connect=10)
_ONE_CONNECTION = httpx2.Limits(max_connections=1, keepalive_expiry=30)


class BrokenReply(httpx2.ReadError):
    """The connection broke after a successful reply had begun, so the call may have been billed."""


def http_client(endpoint: Endpoint) -> httpx2.AsyncClient:
    # Redirects are not followed, as they would take the text, and some providers' keys, to a
    # host that nobody seated.
    return httpx2.AsyncClient(transport=_Transport(endpoint), timeout=_TIMEOUT)


class _Transport(httpx2.AsyncBaseTransport):
    """A stack of one-connection pools, the warmest on top.

    httpx's own pool scans every connection at the start and end of every request, which is
    quadratic with hundreds in flight.
    """

    def __init__(self, endpoint: Endpoint) -> None:
        self._key = endpoint.key
        self._foreign_headers = _foreign_headers(endpoint)
        self._lanes: list[httpx2.AsyncHTTPTransport] = []
        self._idle: list[httpx2.AsyncHTTPTransport] = []

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        for name in self._foreign_headers:
            request.headers.pop(name, None)
        if self._key and "authorization" in self._foreign_headers:
            request.headers["authorization"] = f"Bearer {self._key}"
        # Google's SDK sets ten minutes for everything, connecting included.
        request.extensions["timeout"] = _TIMEOUT.as_dict()
        lane = self._idle.pop() if self._idle else self._new_lane(request.url)
        try:
            response = await lane.handle_async_request(request)
        except BaseException:
            self._idle.append(lane)
            raise
        response.stream = _Body(response, on_close=lambda: self._idle.append(lane))
        return await straighten(request, response)

    def _new_lane(self, url: httpx2.URL) -> httpx2.AsyncHTTPTransport:
        lane = httpx2.AsyncHTTPTransport(verify=_tls(), limits=_ONE_CONNECTION, proxy=_proxy(url))
        self._lanes.append(lane)
        return lane

    async def aclose(self) -> None:
        for lane in self._lanes:
            await lane.aclose()


class _Body(httpx2.AsyncByteStream):
    def __init__(self, response: httpx2.Response, on_close: Callable[[], None]) -> None:
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        self._stream = response.stream
        self._billed = response.is_success
        self._on_close = on_close

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            async for chunk in self._stream:
                yield chunk
        except httpx2.TransportError as error:
            if self._billed:
                raise BrokenReply(str(error)) from error
            raise

    async def aclose(self) -> None:
        await self._stream.aclose()
        self._on_close()


def _foreign_headers(endpoint: Endpoint) -> set[str]:
    """What OpenAI's SDK adds from the process environment, whoever it is talking to."""
    if endpoint.provider in ("openai", "openai-responses", "anthropic", "google"):
        return set()
    custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    names = {line.partition(":")[0].strip().lower() for line in custom}
    if not endpoint.key:
        names.add("authorization")
    return names | {"openai-organization", "openai-project"}


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


def _proxy(url: httpx2.URL) -> str | None:
    # Text promised to stay on this machine must not leave it through a proxy.
    if is_loopback(url.host) or proxy_bypass(url.host):
        return None
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy
