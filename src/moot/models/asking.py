"""Put a request in pydantic-ai's terms, leaving out whatever the model has refused."""

import json
import re
from collections.abc import Set
from dataclasses import dataclass
from typing import Any, Literal, cast

from pydantic_ai import messages as sdk
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.profiles.anthropic import ANTHROPIC_THINKING_BUDGET_MAP
from pydantic_ai.settings import ModelSettings

from moot.core.calls import Message, Request
from moot.models.faults import Failure
from moot.models.specs import COMPATIBLE

Feature = Literal["max_tokens", "temperature", "seed", "effort", "stream", "schema"]

# In order: "temperature may only be 1 when thinking is enabled" is about the temperature.
_MENTIONS: dict[Feature, str] = {
    "max_tokens": r"max_completion_tokens",
    "temperature": r"temperature",
    "seed": r"\bseed\b",
    "effort": r"reasoning|think|effort",
    "stream": r"\bstream",
    "schema": r"response.?format|schema|structured.output|output_config|json.mode|grammar",
}
# These may accept a schema and then ignore it, or enforce it without showing it to the model.
_ALSO_BY_PROMPT = ("openrouter", "ollama")
_SMALLEST_THINKING_BUDGET = 1024


@dataclass(frozen=True)
class Call:
    messages: list[sdk.ModelMessage]
    settings: ModelSettings
    parameters: ModelRequestParameters


def translate(request: Request, model: Model, provider: str, refused: Set[Feature]) -> Call:
    messages, parameters = request.messages, ModelRequestParameters()
    if schema := request.reply_schema:
        native = "schema" not in refused and model.profile.get("supports_json_schema_output")
        if native:
            parameters = ModelRequestParameters(
                output_mode="native",
                output_object=OutputObjectDefinition(schema, name="reply", strict=True),
            )
        if not native or provider in _ALSO_BY_PROMPT:
            messages = _with_schema(messages, schema)
    settings = _settings(request, model, provider, refused)
    return Call([_message(m) for m in messages], cast(ModelSettings, settings), parameters)


def refused_feature(
    failure: Failure, request: Request, provider: str, refused: Set[Feature], *, streaming: bool
) -> Feature | None:
    """What to leave out on the next try, if this failure looks like the refusal of a feature."""
    if failure.status is None or failure.fault not in ("refused", "server"):
        return None
    sent: dict[Feature, bool] = {
        "max_tokens": provider == COMPATIBLE and "unsupported" in failure.said.lower(),
        "temperature": request.temperature is not None,
        "seed": request.seed is not None,
        "effort": request.reasoning_effort is not None,
        "stream": streaming and failure.fault == "refused",
        "schema": request.reply_schema is not None,
    }
    suspects = [feature for feature in _MENTIONS if sent[feature] and feature not in refused]
    for feature in suspects:
        if re.search(_MENTIONS[feature], failure.said, re.IGNORECASE):
            return feature
    # Small servers often refuse a schema without saying so.
    unexplained = provider == COMPATIBLE and failure.status in (400, 422, 501)
    return "schema" if unexplained and "schema" in suspects else None


def _settings(
    request: Request, model: Model, provider: str, refused: Set[Feature]
) -> dict[str, Any]:
    settings: dict[str, Any] = {"max_tokens": request.max_tokens}
    if "max_tokens" in refused:
        settings = {"extra_body": {"max_completion_tokens": request.max_tokens}}
    if request.temperature is not None and "temperature" not in refused:
        settings["temperature"] = request.temperature
    if request.seed is not None and "seed" not in refused:
        settings["seed"] = request.seed % 2**31  # Google's is a 32-bit integer.
    if provider == "openai-responses":
        settings["openai_store"] = False

    effort = None if "effort" in refused else request.reasoning_effort
    if effort == "none":
        settings["thinking"] = False
    elif effort and provider == "anthropic" and _thinks_on_a_budget(model):
        # The budget comes out of max_tokens, so keep half for the answer.
        budget = min(ANTHROPIC_THINKING_BUDGET_MAP[effort], request.max_tokens // 2)
        if budget >= _SMALLEST_THINKING_BUDGET:
            settings["anthropic_thinking"] = {"type": "enabled", "budget_tokens": budget}
    elif effort:
        settings["thinking"] = effort
    return settings


def _thinks_on_a_budget(model: Model) -> bool:
    adaptive = model.profile.get("anthropic_supports_adaptive_thinking")
    return bool(model.profile.get("supports_thinking")) and not adaptive


def _with_schema(messages: tuple[Message, ...], schema: dict[str, Any]) -> tuple[Message, ...]:
    """At the end, where it leaves the cached prefix alone."""
    instruction = (
        "Reply with one JSON object that follows this JSON Schema, and nothing else:\n"
        + json.dumps(schema, ensure_ascii=False)
    )
    if messages and messages[-1].role == "user":
        instruction = f"{messages[-1].content}\n\n{instruction}"
        messages = messages[:-1]
    return (*messages, Message(role="user", content=instruction))


def _message(message: Message) -> sdk.ModelMessage:
    if message.role == "assistant":
        return sdk.ModelResponse([sdk.TextPart(message.content)])
    if message.role == "system":
        return sdk.ModelRequest([sdk.SystemPromptPart(message.content)])
    return sdk.ModelRequest([sdk.UserPromptPart(message.content)])
