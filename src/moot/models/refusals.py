"""Tell from a provider's error which part of a request it would not take."""

import re
from collections.abc import Set
from typing import Literal

from moot.core.calls import Request
from moot.models.faults import Failure
from moot.models.specs import COMPATIBLE

Feature = Literal["system", "max_tokens", "temperature", "seed", "effort", "stream", "schema"]

# In order: "temperature may only be 1 when thinking is enabled" is about the temperature.
_MENTIONS: dict[Feature, str] = {
    "system": r"developer instruction|system (role|instruction)|roles must alternate",
    "max_tokens": r"max_completion_tokens",
    "temperature": r"temperature",
    "seed": r"\bseed\b",
    "schema": r"response.?format|schema|structured.output|json.mode|grammar"
    r"|output_config(?!.effort)",
    "effort": r"reasoning|think|effort",
    "stream": r"\bstream",
}
_ABOUT_ONE_SCHEMA = re.compile(r"invalid schema|too (complex|large|many)", re.IGNORECASE)


def refused_feature(
    failure: Failure, request: Request, provider: str, refused: Set[Feature], *, streaming: bool
) -> Feature | None:
    """What to leave out on the next try, if this failure looks like the refusal of a feature."""
    if failure.status is None or failure.fault not in ("refused", "server"):
        return None
    sent: dict[Feature, bool] = {
        "system": any(message.role == "system" for message in request.messages),
        "max_tokens": provider == COMPATIBLE and "unsupported" in failure.said.lower(),
        "temperature": request.temperature is not None,
        "seed": request.seed is not None,
        "schema": request.reply_schema is not None,
        "effort": request.reasoning_effort is not None,
        "stream": streaming and failure.fault == "refused",
    }
    suspects = [feature for feature in _MENTIONS if sent[feature] and feature not in refused]
    for feature in suspects:
        if re.search(_MENTIONS[feature], failure.said, re.IGNORECASE):
            return feature
    # Small servers often refuse a schema without saying so.
    unexplained = provider == COMPATIBLE and failure.status in (400, 422, 501)
    return "schema" if unexplained and "schema" in suspects else None


def is_lasting(feature: Feature, failure: Failure) -> bool:
    """A model that finds fault with one schema still takes others."""
    return feature != "schema" or not _ABOUT_ONE_SCHEMA.search(failure.said)
