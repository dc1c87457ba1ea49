"""The models of one command or server, and the connections that they share."""

from collections.abc import Mapping
from contextlib import AsyncExitStack
from importlib.util import find_spec
from typing import Self

from moot.core.calls import Model, Price
from moot.core.errors import InputError
from moot.models.connection import Connection
from moot.models.endpoints import Destination, Endpoint, describe, locate, with_key
from moot.models.limits import Limits
from moot.models.providers import PROVIDERS
from moot.models.remote import RemoteModel, look_up_price
from moot.models.specs import LOCAL, Spec, parse_spec
from moot.models.traffic import Slots, Traffic


class ModelPool:
    def __init__(
        self, env: Mapping[str, str], limits: Limits, traffic: Traffic | None = None
    ) -> None:
        self._traffic = traffic or Traffic()
        self._env = env
        self._limits = limits
        self._models: dict[tuple[str, str | None], Model] = {}
        self._connections: dict[Endpoint, Connection] = {}
        self._slots: dict[str, Slots] = {}
        self._prices: dict[str, Price | None] = {}
        self._cleanup = AsyncExitStack()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def get(self, spec: str, *, api_key_env: str | None = None) -> Model:
        """The model for a spec, or InputError if its key or SDK is missing. Opens nothing."""
        seat = (spec, api_key_env)
        if seat not in self._models:
            parsed = parse_spec(spec)
            local = parsed.provider == LOCAL
            self._models[seat] = self._local(spec) if local else self._remote(parsed, api_key_env)
        return self._models[seat]

    def describe(self, spec: str) -> Destination:
        """Who would receive the text. Needs no key."""
        parsed = parse_spec(spec)
        if parsed.provider == LOCAL:
            return Destination(self.get(spec).destination, True)
        return describe(locate(parsed, self._env), parsed.model)

    async def price(self, spec: str) -> Price | None:
        """Needs no key and no network. None when unknown."""
        if spec not in self._prices:
            parsed = parse_spec(spec)
            if parsed.provider == LOCAL:
                return await self.get(spec).price()
            self._prices[spec] = await look_up_price(locate(parsed, self._env), parsed.model)
        return self._prices[spec]

    async def aclose(self) -> None:
        self._models.clear()
        self._connections.clear()
        self._slots.clear()
        await self._cleanup.aclose()

    def _local(self, spec: str) -> Model:
        from moot.models.embedded import EmbeddedModel

        model = EmbeddedModel(spec, self._limits)
        self._cleanup.push_async_callback(model.aclose)
        return model

    def _remote(self, spec: Spec, api_key_env: str | None) -> Model:
        provider = PROVIDERS.get(spec.provider)
        if provider and provider.sdk and find_spec(provider.sdk) is None:
            raise InputError(
                f"{provider.label} needs its SDK. "
                f'Run: pip install "pydantic-ai-slim[{provider.extra}]"'
            )
        endpoint = with_key(locate(spec, self._env), self._env, api_key_env)
        if endpoint not in self._connections:
            slots = self._slots_at(endpoint)
            self._connections[endpoint] = Connection(endpoint, self._limits, slots)
        model = RemoteModel(spec.text, spec.model, self._connections[endpoint])
        self._cleanup.push_async_callback(model.aclose)
        return model

    def _slots_at(self, endpoint: Endpoint) -> Slots:
        """One limit for an address, whichever keys its seats use."""
        count = self._limits.concurrency
        if endpoint.provider == "ollama":
            count = min(count, self._limits.ollama_concurrency)
        return self._slots.setdefault(
            endpoint.url or endpoint.provider, Slots(count, self._traffic)
        )
