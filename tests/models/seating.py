"""Seat a model of any provider against its stand-in."""

from contextlib import asynccontextmanager

from moot.core.calls import Message, Request
from moot.models.limits import Limits
from moot.models.pool import ModelPool
from tests.standins import (
    AnthropicServer,
    GoogleServer,
    OllamaServer,
    OpenAIServer,
    OpenRouterServer,
    ResponsesServer,
    in_turn,
)

KEYS = {
    "OPENAI_API_KEY": "sk-proj-Op3nA1q8Zr7Lm2Xv9Tb4",
    "ANTHROPIC_API_KEY": "sk-ant-An7hR0p5Kd1Wc6Ys3Hf8",
    "OPENROUTER_API_KEY": "sk-or-R0u7eR2Jn9Gq4Ve1Ua6",
    "GOOGLE_API_KEY": "AIzaG00gLe5Pw8Bx3Ni7Mo2",
}
WIRES = {
    "openai": (OpenAIServer, "gpt-4o", "OPENAI_BASE_URL"),
    "openai-responses": (ResponsesServer, "gpt-4o", "OPENAI_BASE_URL"),
    "openrouter": (OpenRouterServer, "openai/gpt-4o", "OPENROUTER_BASE_URL"),
    "anthropic": (AnthropicServer, "claude-sonnet-4-5", "ANTHROPIC_BASE_URL"),
    "google": (GoogleServer, "gemini-2.5-flash", "GOOGLE_GEMINI_BASE_URL"),
    "ollama": (OllamaServer, "llama3.2:3b", "OLLAMA_HOST"),
    "url": (OpenAIServer, "gpt-4o", "UNUSED"),
}
PROVIDERS = [name for name in WIRES if name != "openai-responses"]

_POINT = {
    "type": "object",
    "properties": {"claim": {"type": "integer", "enum": [1, 2]}, "says": {"type": "string"}},
    "required": ["claim", "says"],
    "additionalProperties": False,
}
_FIELDS = {
    "text": {"type": "string"},
    "position": {"type": "string", "enum": ["A", "B"]},
    "confidence": {"type": "number"},
    "objection": {"anyOf": [{"type": "string"}, {"type": "null"}]},
    "ranking": {"type": "array", "items": {"type": "string", "enum": ["X", "Y"]}},
    "replies": {"type": "array", "items": _POINT},
}
SCHEMA = {
    "type": "object",
    "properties": _FIELDS,
    "required": list(_FIELDS),
    "additionalProperties": False,
}


def request(**settings):
    messages = (Message(role="system", content="Be brief."), Message(role="user", content="Well?"))
    return Request(**{"messages": messages, "max_tokens": 300} | settings)


@asynccontextmanager
async def seated(provider, *outcomes, name=None, env=None, api_key_env=None, **limits):
    """Yield (model, server). Give the outcomes in order, or one callable."""
    kind, usual_name, url_variable = WIRES[provider]
    name = name or usual_name
    respond = outcomes[0] if outcomes and callable(outcomes[0]) else in_turn(*outcomes or ["Yes."])
    with kind(respond) as server:
        env = KEYS | {url_variable: server.url} | (env or {})
        spec = server.spec(name) if provider == "url" else f"{provider}:{name}"
        async with ModelPool(env, Limits(**{"backoff": 0} | limits)) as pool:
            yield pool.get(spec, api_key_env=api_key_env), server


async def ask(model, streamed, **settings):
    heard = []
    completion = await model.complete(request(**settings), heard.append if streamed else None)
    assert "".join(heard) == (completion.text if streamed else "")
    return completion
