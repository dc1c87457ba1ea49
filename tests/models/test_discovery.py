from dataclasses import replace

import pytest

from moot.models.discovery import Found, choose_panel, discover
from moot.models.providers import PROVIDERS
from tests.models.seating import KEYS, WIRES
from tests.standins import Error, Raw, nothing_listening

PATHS = {
    "openrouter": "/api/v1/models",
    "openai": "/v1/models",
    "anthropic": "/v1/models",
    "google": "/v1beta/models",
    "ollama": "/api/tags",
}


async def found_at(provider, page):
    kind, _, url_variable = WIRES[provider]
    own_key = {name: key for name, key in KEYS.items() if name.startswith(provider.upper())}
    with kind(pages={PATHS[provider]: page}) as server, nothing_listening() as no_ollama:
        found = await discover({"OLLAMA_HOST": no_ollama, url_variable: server.url} | own_key)
    assert all(
        key in server.requests[0].headers.get(_key_header(provider)) for key in own_key.values()
    )
    assert {one.provider for one in found} == {provider, "ollama"}
    return found[0]


def _key_header(provider):
    return {"anthropic": "x-api-key", "google": "x-goog-api-key"}.get(provider, "authorization")


def names(found):
    return [spec.removeprefix(f"{found.provider}:") for spec in found.models]


def routed(name, created, price=10, outputs=("text",)):
    return {
        "id": name,
        "created": created,
        "pricing": {"prompt": "0.000001", "completion": str(price / 1e6)},
        "architecture": {"output_modalities": outputs},
        "supported_parameters": ["structured_outputs"],
    }


async def test_openrouter_leads_with_recent_fairly_priced_models_of_different_makers():
    page = [
        routed("openai/old", 1),
        routed("openai/new", 5),
        routed("openai/dear", 9, price=600),
        routed("anthropic/new", 4),
        routed("newcomer/new", 9),
        routed("google/new:free", 9, price=0),
        routed("google/painter", 9, outputs=["image", "text"]),
        routed("openrouter/auto", 9, price=-1e6),
    ]
    assert names(await found_at("openrouter", {"data": page})) == [
        "anthropic/new",
        "openai/new",
        "newcomer/new",
        "openai/old",
        "openai/dear",
        "google/new:free",
    ]


async def test_openai_offers_only_chat_models():
    ids = "gpt-4o gpt-5 gpt-5-2025-08-07 gpt-5-pro whisper-1 gpt-image-1 text-embedding-3-small"
    page = {"data": [{"id": name, "created": age} for age, name in enumerate(ids.split())]}
    assert names(await found_at("openai", page)) == ["gpt-5", "gpt-4o", "gpt-5-2025-08-07"]


async def test_anthropic_leaves_out_deprecated_models():
    page = [
        {"id": "claude-sonnet-4-5", "created_at": "2025-09-29T00:00:00Z"},
        {"id": "claude-sonnet-4-6", "created_at": "2026-02-17T00:00:00Z"},
        {"id": "claude-haiku-4-5", "created_at": "2025-09-01T00:00:00Z"},
        {"id": "claude-2", "created_at": "2023-07-11T00:00:00Z", "lifecycle": "retired"},
    ]
    found = await found_at("anthropic", {"data": page})
    assert names(found) == ["claude-sonnet-4-6", "claude-haiku-4-5", "claude-sonnet-4-5"]


async def test_google_prefers_the_latest_stable_version():
    ids = "gemini-2.5-flash gemini-3-pro-preview gemini-3.5-flash gemini-2.5-flash-tts"
    page = [
        {"name": f"models/{name}", "supportedGenerationMethods": ["generateContent"]}
        for name in ids.split()
    ] + [{"name": "models/gemini-9-vectors", "supportedGenerationMethods": ["embedContent"]}]
    found = await found_at("google", {"models": page})
    assert names(found) == ["gemini-3.5-flash", "gemini-2.5-flash", "gemini-3-pro-preview"]


async def test_ollama_offers_its_own_chat_models_largest_first():
    page = [
        {"name": "llama3.2:3b", "size": 2, "details": {"family": "llama"}},
        {"name": "qwen3:8b", "size": 5, "details": {"family": "qwen3"}},
        {"name": "all-minilm:latest", "size": 1, "details": {"family": "bert"}},
        {"name": "gpt-oss:120b-cloud", "size": 0},
    ]
    assert names(await found_at("ollama", {"models": page})) == ["qwen3:8b", "llama3.2:3b"]


@pytest.mark.parametrize(
    ("provider", "page", "says"),
    [
        ("openai", Error(401, KEYS["OPENAI_API_KEY"]), "Put a valid one in OPENAI_API_KEY"),
        ("google", Error(400, "Bad key", "API_KEY_INVALID"), "Put a valid one in GOOGLE_API_KEY"),
        ("anthropic", Error(529), "HTTP 529"),
        ("openrouter", Raw("<html>", content_type="text/html"), "not a list of models"),
        ("openai", {"data": [{}]}, "not a list of models"),
        ("ollama", {"models": []}, "ollama pull"),
    ],
)
async def test_a_problem_is_reported_not_raised(provider, page, says):
    found = await found_at(provider, page)
    assert found.models == ()
    assert says in found.problem
    assert not any(key in found.problem for key in KEYS.values())


async def test_a_silent_ollama_is_a_problem_only_where_one_was_configured(monkeypatch):
    with nothing_listening() as url:
        (configured,) = await discover({"OLLAMA_HOST": url})
        monkeypatch.setitem(PROVIDERS, "ollama", replace(PROVIDERS["ollama"], url=f"{url}/v1"))
        assert await discover({}) == []
    assert "Can't reach Ollama" in configured.problem


ROUTER = Found("openrouter", ("openrouter:anthropic/a", "openrouter:openai/b", "openrouter:z/c"))
CLAUDE = Found("anthropic", ("anthropic:a", "anthropic:b"))
OLLAMA = Found("ollama", ("ollama:a", "ollama:b"))


@pytest.mark.parametrize(
    ("found", "members"),
    [
        ([ROUTER, CLAUDE, OLLAMA], list(ROUTER.models)),
        ([CLAUDE, Found("openai", ("openai:c",))], ["anthropic:a", "openai:c", "anthropic:b"]),
        ([Found("openai", problem="No."), OLLAMA], ["ollama:a", "ollama:b", "ollama:a"]),
        ([], ["local"] * 3),
    ],
)
def test_a_panel_is_as_varied_as_what_was_found(found, members):
    assert choose_panel(found) == (members, members[0])
