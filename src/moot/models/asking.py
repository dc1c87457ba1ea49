"""Put a request in pydantic-ai's terms, leaving out whatever the model has refused."""

import json
from collections.abc import Set
from dataclasses import dataclass
from itertools import groupby
from typing import Any, cast

from pydantic_ai import messages as sdk
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.profiles.anthropic import ANTHROPIC_THINKING_BUDGET_MAP
from pydantic_ai.settings import ModelSettings

from moot.core.calls import Effort, Message, Request
from moot.models.refusals import Feature

# These may accept a schema and then ignore it, or enforce it without showing it to the model.
_ALSO_BY_PROMPT = ("openrouter", "ollama")
_ALWAYS_SENT: dict[str, dict[str, Any]] = {
    "openai-responses": {"openai_store": False},
    # For a model with a short context, OpenRouter would cut the middle out of the prompt.
    "openrouter": {"extra_body": {"plugins": [{"id": "context-compression", "enabled": False}]}},
}
_LEAST_CLAUDE_BUDGET = 1024
_LEAST_GEMINI_BUDGET = 128
_GEMINI_BUDGETS = {"low": 2048, "medium": 8192, "high": 24576}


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
    if "system" in refused:
        messages = _without_system(messages)
    settings = _settings(request, model, provider, refused)
    return Call([_message(m) for m in messages], cast(ModelSettings, settings), parameters)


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
    if request.reasoning_effort and "effort" not in refused:
        settings |= _thinking(request.reasoning_effort, request.max_tokens, model, provider)
    return settings | _ALWAYS_SENT.get(provider, {})


def _thinking(effort: Effort, cap: int, model: Model, provider: str) -> dict[str, Any]:
    """A budget for thinking comes out of the cap, so half of that is kept for the answer."""
    if effort == "none":
        return {"thinking": False}
    profile: dict[str, Any] = dict(model.profile)
    if provider == "anthropic" and not profile.get("anthropic_supports_adaptive_thinking"):
        budget = min(ANTHROPIC_THINKING_BUDGET_MAP[effort], cap // 2)
        thinking = {"type": "enabled", "budget_tokens": budget}
        return {"anthropic_thinking": thinking} if budget >= _LEAST_CLAUDE_BUDGET else {}
    budgeted = profile.get("supports_thinking") and not profile.get(
        "google_supports_thinking_level"
    )
    if provider in ("google", "google-cloud") and budgeted:
        least = profile.get("google_minimal_thinking_budget", _LEAST_GEMINI_BUDGET)
        budget = max(least, min(_GEMINI_BUDGETS.get(effort, least), cap // 2))
        return {"google_thinking_config": {"include_thoughts": True, "thinking_budget": budget}}
    return {"thinking": effort}


def _without_system(messages: tuple[Message, ...]) -> tuple[Message, ...]:
    """Instructions open the user's turn, since such models also want the roles to alternate."""
    turns = groupby(messages, lambda turn: "assistant" if turn.role == "assistant" else "user")
    return tuple(
        Message(role=role, content="\n\n".join(turn.content for turn in run)) for role, run in turns
    )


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
