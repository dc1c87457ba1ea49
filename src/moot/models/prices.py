"""Prices from the table bundled with genai-prices. Nothing here uses the network."""

from genai_prices import Usage, calc_price
from genai_prices.types import AbstractUsage

from moot.core.calls import Price
from moot.models.endpoints import Endpoint, describe
from moot.models.specs import COMPATIBLE

_TABLE_NAMES = {"openai-responses": "openai", "google-cloud": "google", "bedrock": "aws"}


def price_of(endpoint: Endpoint, model: str) -> Price | None:
    # A short prompt, so that a model priced in tiers gives its usual rate.
    reading = cost_of(endpoint, model, Usage(input_tokens=1000))
    writing = cost_of(endpoint, model, Usage(output_tokens=1000))
    if reading is None or writing is None:
        return None
    return Price(input=round(reading * 1000, 6), output=round(writing * 1000, 6))


def is_free(endpoint: Endpoint, model: str) -> bool:
    if endpoint.provider == "ollama":
        return describe(endpoint, model).on_this_machine
    return endpoint.provider == "openrouter" and model.endswith(":free")


def cost_of(endpoint: Endpoint, model: str, usage: AbstractUsage) -> float | None:
    if is_free(endpoint, model):
        return 0.0
    if endpoint.provider in (COMPATIBLE, "ollama"):
        return None
    provider = _TABLE_NAMES.get(endpoint.provider, endpoint.provider)
    try:
        cost = float(calc_price(usage, model, provider_id=provider).total_price)
    except (LookupError, ValueError):
        return None
    # The table also lists models that it has no token price for.
    return cost or None
