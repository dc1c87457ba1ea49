"""Loopback servers that speak the providers' wire formats.

    with OpenAIServer(lambda body: "Yes.") as server:
        ...  # seat server.spec("any-name")
        assert server.bodies[0]["model"] == "any-name"

The callable gets the request's JSON, on a thread of its own, and returns text, a dict (sent as
JSON text), a Reply, an Error or a Raw. A request that the real provider would refuse gets an
HTTP 400 instead, which is noted in `server.refusals`.
"""

from tests.standins.anthropic import AnthropicServer
from tests.standins.google import GoogleServer
from tests.standins.openai import OllamaServer, OpenAIServer, OpenRouterServer, ResponsesServer
from tests.standins.server import Error, HangUp, Raw, Reply, in_turn, nothing_listening

__all__ = [
    "AnthropicServer",
    "Error",
    "GoogleServer",
    "HangUp",
    "OllamaServer",
    "OpenAIServer",
    "OpenRouterServer",
    "Raw",
    "Reply",
    "ResponsesServer",
    "in_turn",
    "nothing_listening",
]
