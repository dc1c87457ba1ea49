"""Find the models that this user can seat today, and pick a panel from them."""

import asyncio
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, islice, zip_longest

import httpx2

from moot.core.errors import InputError
from moot.models.catalogues import Listed, catalogue_of, chat_models
from moot.models.endpoints import Endpoint, provider_endpoint, with_key
from moot.models.providers import PROVIDERS
from moot.models.specs import LOCAL
from moot.models.transport import http_client

_DISCOVERED = ("openrouter", "anthropic", "openai", "google", "ollama")
_SECONDS = 15.0
_OLLAMA_SECONDS = 3.0
# Makers outlive their models' ids. OpenRouter lists these first, and then all the others.
_MAKERS = ("anthropic", "openai", "google", "x-ai", "deepseek", "mistralai", "qwen", "moonshotai")
_NICHE = re.compile(r"preview|\bexp\b|beta|cod(e|er|ex)\b|search|cyber|health|\blaw\b|chat-latest")
# Dollars per million output tokens: cheaper tends to be weak, and dearer is a choice to make.
_FAIR_PRICES = (1.0, 30.0)


@dataclass(frozen=True)
class Found:
    provider: str
    models: tuple[str, ...] = ()
    """Specs, the most recommended first."""
    problem: str | None = None


async def discover(env: Mapping[str, str]) -> list[Found]:
    """Ask each provider that has a key in `env`, and Ollama, for its models. Spends nothing."""
    names = [
        name
        for name in _DISCOVERED
        if name == "ollama" or any(env.get(v, "").strip() for v in PROVIDERS[name].key_variables)
    ]
    found = await asyncio.gather(*(_discover(name, env) for name in names))
    return [one for one in found if one]


def choose_panel(found: Sequence[Found], seats: int = 3) -> tuple[list[str], str]:
    """Members from as many makers as possible, and a chair. With nothing found, `local`."""
    offers = {one.provider: one.models for one in found if one.models}
    # Ollama's models are seldom a match for hosted ones, so they sit only among themselves.
    hosted = [models for name, models in offers.items() if name != "ollama"]
    lists = hosted or list(offers.values()) or [(LOCAL,)]
    in_turn = [spec for row in zip_longest(*lists) for spec in row if spec]
    ranked = _spread(in_turn, [_maker(spec) for spec in in_turn])
    return list(islice(cycle(ranked), seats)), ranked[0]


async def _discover(name: str, env: Mapping[str, str]) -> Found | None:
    try:
        endpoint = with_key(provider_endpoint(name, env), env)
    except InputError as error:
        return Found(name, problem=str(error))
    who = endpoint.label
    try:
        models = chat_models(endpoint, await _fetch(endpoint))
    except (httpx2.TransportError, TimeoutError):
        if name == "ollama" and endpoint.url == PROVIDERS[name].url:
            return None
        return Found(name, problem=f"Can't reach {who}. Check the address and the network.")
    except httpx2.HTTPStatusError as error:
        return Found(name, problem=_refusal(endpoint, error.response))
    except Exception:
        return Found(name, problem=f"What {who} sent is not a list of models. Check the address.")
    if not models:
        fix = " Get one with `ollama pull`." if name == "ollama" else ""
        return Found(name, problem=f"{who} lists no chat model.{fix}")
    return Found(name, tuple(f"{name}:{model.name}" for model in _recommended(models, name)))


async def _fetch(endpoint: Endpoint) -> object:
    catalogue = catalogue_of(endpoint)
    seconds = _OLLAMA_SECONDS if endpoint.provider == "ollama" else _SECONDS
    async with http_client(endpoint) as client, asyncio.timeout(seconds):
        response = await client.get(catalogue.url, headers=catalogue.headers)
    return response.raise_for_status().json()


def _refusal(endpoint: Endpoint, response: httpx2.Response) -> str:
    if endpoint.key and (response.status_code in (401, 403) or "API_KEY_INVALID" in response.text):
        return f"{endpoint.label} rejected the key. Put a valid one in {endpoint.key_variable}."
    return f"{endpoint.label} would not list its models (HTTP {response.status_code}). Try again."


def _recommended(models: list[Listed], provider: str) -> list[Listed]:
    def doubts(model: Listed) -> int:
        low, high = _FAIR_PRICES
        fair = model.output_price is not None and low <= model.output_price <= high
        return 2 * model.drawback + bool(_NICHE.search(model.name)) + (not fair)

    def standing(model: Listed) -> int:
        known = provider == "openrouter" and model.family in _MAKERS
        return _MAKERS.index(model.family) if known else len(_MAKERS)

    models = sorted(models, key=lambda model: (standing(model), -model.merit, model.name))
    ordered: list[Listed] = []
    for level in sorted({doubts(model) for model in models}):
        peers = {model.name: model for model in models if doubts(model) == level}
        families = [model.family for model in peers.values()]
        ordered += [peers[name] for name in _spread(list(peers), families)]
    return ordered


def _spread(names: list[str], groups: list[str]) -> list[str]:
    """The first of every group, then the second of every group, and so on, keeping the order."""
    seen: Counter[str] = Counter()
    turn = {}
    for name, group in zip(names, groups, strict=True):
        seen[group] += 1
        turn[name] = seen[group]
    return sorted(names, key=turn.__getitem__)


def _maker(spec: str) -> str:
    provider, _, model = spec.partition(":")
    return model.partition("/")[0].removeprefix("~") if provider == "openrouter" else provider
