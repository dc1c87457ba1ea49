"""Every provider in one panel, over HTTP, so that each SDK gets each protocol's real schemas."""

from contextlib import ExitStack

import pytest

import moot
from tests.standins import AnthropicServer, GoogleServer, OpenAIServer, OpenRouterServer

PROVIDERS = {
    "openrouter:acme/one": (OpenRouterServer, "OPENROUTER_BASE_URL", "OPENROUTER_API_KEY"),
    "openai:gpt-5": (OpenAIServer, "OPENAI_BASE_URL", "OPENAI_API_KEY"),
    "anthropic:claude-sonnet-4-5": (AnthropicServer, "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"),
    "google:gemini-2.5-flash": (GoogleServer, "GOOGLE_GEMINI_BASE_URL", "GOOGLE_API_KEY"),
    "ollama:llama3.2": (OpenAIServer, "OLLAMA_BASE_URL", None),
}
REPLY = {
    "text": "It is simpler to run.",
    "position": "FOR",
    "decision": "AFFIRM",
    "ranking": list("ABCDE"),
    "objection": None,
}


@pytest.mark.parametrize(("protocol", "calls"), [("delphi", 3), ("debate", 2)])
async def test_a_mixed_panel_streams_to_a_verdict(monkeypatch, protocol, calls):
    with ExitStack() as stack:
        for server, address, key in PROVIDERS.values():
            monkeypatch.setenv(address, stack.enter_context(server(lambda body: REPLY)).url)
            if key:
                monkeypatch.setenv(key, f"key-for-{key}")
        other = stack.enter_context(OpenAIServer(lambda body: REPLY))
        models = [*PROVIDERS, other.spec("own")]
        options = {"protocol": protocol, "rounds": 1, "judge": "rules", "motion": True}
        heard = [event async for event in moot.stream("Go?", models=models, **options)]

    verdict = heard[-1].verdict
    assert (verdict.final_vote, verdict.failures) == ({"FOR": 6}, ())
    assert [seat.usage.calls for seat in verdict.usage_by_member] == [calls] * 6 + [1]
    speakers = {event.key.member for event in heard if event.type == "text_delta"}
    assert len(speakers) == 7
    assert not any("key-for" in event.model_dump_json() for event in heard)
