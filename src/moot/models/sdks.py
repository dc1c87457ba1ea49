"""Build pydantic-ai's model for an endpoint, importing only the SDK that it needs."""

import logging
import warnings
from typing import TYPE_CHECKING, Any, cast

from pydantic_ai import exceptions
from pydantic_ai.models import Model, infer_model
from pydantic_ai.profiles import ModelProfile
from pydantic_ai.providers import infer_provider_class

from moot.models.connection import Connection
from moot.models.providers import PROVIDERS
from moot.models.specs import COMPATIBLE

if TYPE_CHECKING:
    from openai import AsyncOpenAI

# pydantic-ai would cut <think> out of the middle of an answer, and pass an unclosed one off as
# the answer. Give it tags that never occur, and leave the real ones to `reasoning`.
_PROFILE = ModelProfile(thinking_tags=("\0<", "\0>"))
_CHAT_PROFILE = {**_PROFILE, "openai_chat_streaming_requires_finish_reason": True}


def build(connection: Connection, name: str) -> Model:
    _silence()
    builders = {
        COMPATIBLE: _compatible,
        "openai": _openai,
        "openai-responses": _openai,
        "openrouter": _openrouter,
        "ollama": _ollama,
        "anthropic": _anthropic,
        "google": _google,
    }
    return builders.get(connection.endpoint.provider, _other)(connection, name)


def _silence() -> None:
    """Notes about dropped settings and old models are for programmers, not for the terminal."""
    warnings.filterwarnings("ignore", module=r"(pydantic_ai|genai_prices|google\.genai)(\.|$)")
    for category in (exceptions.UnsupportedSettingWarning, exceptions.DeprecatedModelWarning):
        warnings.filterwarnings("ignore", category=category)
    for name in ("google_genai", "anthropic", "openai"):
        if not (logger := logging.getLogger(name)).handlers:
            logger.addHandler(logging.NullHandler())


def _chat_profile(**overrides: Any) -> ModelProfile:
    return cast(ModelProfile, _CHAT_PROFILE | overrides)


def _openai_client(connection: Connection) -> "AsyncOpenAI":
    from openai import AsyncOpenAI

    client = AsyncOpenAI(
        base_url=connection.endpoint.url,
        # Given no key, the SDK would take OPENAI_API_KEY. The transport drops this placeholder.
        api_key=connection.endpoint.key or "none",
        http_client=connection.http,
        max_retries=0,
    )
    _ = client.chat.completions  # A slow import, otherwise paid inside the first call's deadline.
    return client


def _compatible(connection: Connection, name: str) -> Model:
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    # A model's name says nothing about an unknown server: ask plainly and learn from refusals.
    profile = _chat_profile(
        supports_json_schema_output=True,
        supports_thinking=True,
        openai_chat_supports_max_completion_tokens=False,
    )
    provider = OpenAICompatibleProvider(
        COMPATIBLE, openai_client=_openai_client(connection), profile=lambda _: profile
    )
    return OpenAIChatModel(name, provider=provider)


def _openai(connection: Connection, name: str) -> Model:
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.providers.openai import OpenAIProvider

    provider = OpenAIProvider(openai_client=_openai_client(connection))
    if connection.endpoint.provider == "openai-responses":
        return OpenAIResponsesModel(name, provider=provider, profile=_PROFILE)
    return OpenAIChatModel(name, provider=provider, profile=_chat_profile())


def _openrouter(connection: Connection, name: str) -> Model:
    from openai.types.chat import ChatCompletion
    from pydantic_ai.models.openrouter import OpenRouterModel
    from pydantic_ai.providers.openrouter import OpenRouterProvider

    class Lenient(OpenRouterModel):
        def validate_completion(self, response: ChatCompletion) -> Any:
            # An answer is not thrown away because it fails to name the upstream host.
            if response.model_extra is not None:
                response.model_extra.setdefault("provider", "")
            return super().validate_completion(response)

    provider = OpenRouterProvider(openai_client=_openai_client(connection))
    return Lenient(name, provider=provider, profile=_chat_profile(supports_json_schema_output=True))


def _ollama(connection: Connection, name: str) -> Model:
    from pydantic_ai.models.ollama import OllamaModel
    from pydantic_ai.providers.ollama import OllamaProvider

    provider = OllamaProvider(openai_client=_openai_client(connection))
    profile = _chat_profile(supports_thinking=True, openai_supports_minimal_reasoning_effort=False)
    return OllamaModel(name, provider=provider, profile=profile)


def _anthropic(connection: Connection, name: str) -> Model:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    client = AsyncAnthropic(
        api_key=connection.endpoint.key,
        base_url=connection.endpoint.url,
        http_client=connection.http,
        max_retries=0,
    )
    _ = client.beta.messages
    return AnthropicModel(name, provider=AnthropicProvider(anthropic_client=client))


def _google(connection: Connection, name: str) -> Model:
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    provider = GoogleProvider(
        api_key=connection.endpoint.key,
        base_url=connection.endpoint.url,
        http_client=connection.http,
    )
    return GoogleModel(name, provider=provider)


def _other(connection: Connection, name: str) -> Model:
    endpoint = connection.endpoint
    arguments: dict[str, Any] = {"api_key": endpoint.key} if endpoint.key else {}
    if PROVIDERS[endpoint.provider].sdk is None and endpoint.key:
        arguments["http_client"] = connection.http
    provider = infer_provider_class(endpoint.provider)(**arguments)
    inferred: Any = infer_model(f"{endpoint.provider}:{name}", lambda _: provider)
    model = type(inferred)(
        name, provider=provider, profile=_chat_profile(), settings={"max_retries": 0}
    )
    return cast(Model, model)
