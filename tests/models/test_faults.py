import asyncio
import json
import threading

import pytest

from moot.core.calls import ModelError
from moot.models.limits import Limits
from moot.models.pool import ModelPool
from moot.models.redaction import redact
from tests.models.seating import KEYS, PROVIDERS, WIRES, request, seated
from tests.standins import Error, HangUp, Raw, nothing_listening

each_provider = pytest.mark.parametrize("provider", PROVIDERS)
each_way = pytest.mark.parametrize("on_text", [None, [].append], ids=["whole", "streamed"])
ONLY_RESPONSES = "This model is only supported in v1/responses and not in v1/chat/completions."


async def failure(model, on_text=None):
    with pytest.raises(ModelError) as caught:
        await model.complete(request(), on_text)
    assert "\n" not in str(caught.value)
    assert len(str(caught.value)) < 450
    return caught.value


@each_provider
@each_way
@pytest.mark.parametrize(
    ("outcome", "fault", "attempts"),
    [
        (Error(401), "key", 1),
        (Error(402), "credit", 1),
        (Error(404), "model", 1),
        (Error(400, "No."), "refused", 1),
        (Error(429), "rate_limit", 3),
        (Error(408), "server", 3),
        (Error(409), "server", 3),
        (Error(529, "Overloaded"), "server", 3),
        (Error(500, headers={"x-should-retry": "false"}), "server", 1),
        (Error(500, "Oops\n" * 500), "server", 3),
        (Raw("<html>Bad gateway</html>", 502, "text/html"), "server", 3),
        (Raw("<html>Sign in</html>", 200, "text/html"), "unreadable", 1),
        (Raw({"error": {"code": 502, "message": "Upstream died"}}), "server", 1),
        (HangUp(), "network", 3),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_faults_are_named_and_only_unbilled_ones_retried(
    provider, on_text, outcome, fault, attempts
):
    async with seated(provider, outcome, retries=2) as (model, server):
        error = await failure(model, on_text)
    assert (error.fault, len(server.requests)) == (fault, attempts)
    assert "<html>" not in str(error)


def over_quota(quota):
    details = [{"violations": [{"quotaId": quota}]}, {"retryDelay": "7s"}]
    error = {"code": 429, "status": "RESOURCE_EXHAUSTED", "details": details}
    return Raw({"error": error | {"message": "You exceeded your current quota"}}, 429)


def choice(**fields):
    return Raw({"choices": [{"message": {"content": "So"}, "finish_reason": "error"} | fields]})


@pytest.mark.parametrize(
    ("provider", "outcome", "fault", "says"),
    [
        ("openai", Error(429, "Over quota", "insufficient_quota"), "credit", "Add credit"),
        ("openai", Error(400, "Too long", "context_length_exceeded"), "context", "Shorten"),
        ("openai", Error(429, "Request too large for gpt-4o (TPM)"), "context", "max_tokens"),
        ("openai", Error(404, ONLY_RESPONSES), "model", "openai-responses:gpt-4o"),
        ("openai", Error(400, ONLY_RESPONSES), "model", "openai-responses:gpt-4o"),
        ("google", over_quota("RequestsPerDay"), "credit", "quota is used up"),
        ("google", Error(429, "Quota exceeded for metric: a, limit: 0"), "credit", "limit: 0"),
        ("openrouter", Error(429, "Rate limit exceeded: free-models-per-day"), "credit", "per-day"),
        (
            "url",
            Error(400, "'max_tokens' is too large: maximum context length"),
            "context",
            "lower",
        ),
        ("openai", Error(403, "Region not supported"), "refused", "Region"),
        ("anthropic", Error(400, "Your credit balance is too low"), "credit", "Add credit"),
        ("anthropic", Error(400, "prompt is too long: 9 tokens > 8"), "context", "9 tokens"),
        ("google", Error(400, "API key not valid", "API_KEY_INVALID"), "key", "GOOGLE_API_KEY"),
        ("google", Error(400, "The input token count exceeds the maximum"), "context", "Shorten"),
        ("openrouter", Error(400, "a/b is not a valid model ID"), "model", "moot init"),
        ("openrouter", Error(403, "Your input was flagged"), "refused", "flagged"),
        ("openrouter", choice(error={"code": 429, "message": "Busy"}), "rate_limit", "Busy"),
        ("openrouter", choice(), "server", "while answering"),
        ("ollama", Error(404, "model not found"), "model", "ollama pull llama3.2:3b"),
        ("url", Error(400, "request exceeds the available context size"), "context", "Shorten"),
        ("url", Error(401), "key", "MOOT_KEY_127_0_0_1"),
        ("url", Raw({"error": "Model is unloaded"}), "server", "Model is unloaded"),
        (
            "url",
            Raw("", 307, headers={"location": "/v1/chat/completions"}),
            "unreadable",
            "redirect",
        ),
    ],
)
async def test_each_providers_own_wording_is_understood(provider, outcome, fault, says):
    async with seated(provider, outcome) as (model, server):
        error = await failure(model)
    assert (error.fault, len(server.requests)) == (fault, 1)
    assert says in str(error)


@pytest.mark.parametrize("provider", ["openai", "openrouter", "anthropic", "google"])
async def test_an_error_inside_a_stream_is_not_retried(provider):
    event = {"error": {"code": 503, "type": "overloaded_error", "message": "Busy"}, "type": "error"}
    name = "event: error\n" if provider == "anthropic" else ""
    stream = Raw(f"{name}data: {json.dumps(event)}\n\n", content_type="text/event-stream")
    async with seated(provider, stream) as (model, server):
        error = await failure(model, [].append)
    assert (error.fault, len(server.requests)) == ("server", 1)
    assert "Busy" in str(error)


@each_provider
@each_way
async def test_nonsense_is_never_an_answer_or_a_crash(provider, on_text):
    for body in ("", "{", "[]", "null", '{"choices": 3}', '{"choices": []}', "plain words"):
        async with seated(provider, Raw(body)) as (model, server):
            try:
                assert (await model.complete(request(), on_text)).text == ""
            except ModelError as error:
                assert error.fault in ("unreadable", "empty")
        assert len(server.requests) == 1


@each_provider
async def test_nothing_listening(provider):
    _, name, url_variable = WIRES[provider]
    with nothing_listening() as url:
        async with ModelPool(KEYS | {url_variable: url}, Limits(backoff=0)) as pool:
            spec = f"m@{url}" if provider == "url" else f"{provider}:{name}"
            error = await failure(pool.get(spec))
    assert error.fault == "network"
    assert url.removeprefix("http://") in str(error)


@pytest.mark.parametrize(
    ("provider", "outcome"),
    [
        *((provider, Error(429, headers={"retry-after": 7})) for provider in WIRES),
        ("openai", Error(429, headers={"retry-after-ms": 7000})),
        ("google", over_quota("RequestsPerMinute")),
        ("openrouter", Error(402, headers={"retry-after": 7})),
    ],
)
async def test_the_wait_that_a_provider_names_is_honoured(provider, outcome, monkeypatch):
    waits, sleep = [], asyncio.sleep

    async def note(seconds):
        waits.append(seconds)
        await sleep(0)

    monkeypatch.setattr(asyncio, "sleep", note)
    async with seated(provider, outcome, "Yes.") as (model, _):
        assert (await model.complete(request())).text == "Yes."
    assert [wait for wait in waits if wait] == [7]


@pytest.mark.parametrize("wait", [3600, "Fri, 01 Jan 2100 00:00:00 GMT"])
async def test_an_unreasonable_wait_fails_at_once(wait):
    async with seated("openai", Error(429, headers={"retry-after": wait})) as (model, server):
        error = await failure(model)
    assert (error.fault, len(server.requests)) == ("rate_limit", 1)
    assert "asks for a wait of" in str(error)


@each_way
async def test_a_time_out_is_not_retried_and_frees_its_slot(on_text):
    released = threading.Event()

    def stalls(body):
        released.wait(10)
        return "Yes."

    async with seated("url", stalls, timeout=0.3, concurrency=1) as (model, server):
        errors = [await failure(model, on_text) for _ in range(2)]
        released.set()
    assert [error.fault for error in errors] == ["timeout", "timeout"]
    assert len(server.requests) <= 2
    assert "0.3 s" in str(errors[0])


@pytest.mark.parametrize("provider", ["openai", "openrouter", "anthropic", "google"])
@pytest.mark.parametrize("status", [400, 401, 500])
async def test_an_echoed_key_is_never_shown(provider, status):
    key = KEYS[f"{provider.upper()}_API_KEY"]
    echo = f"Bad: {key}, {key[:12]}****{key[-4:]}, ending in {key[-4:]}, has '{key[9:18]}'."
    async with seated(provider, Error(status, echo), retries=0) as (model, _):
        error = await failure(model)
    assert not any(key[i : i + 4] in str(error) for i in range(len(key) - 3))
    assert (error.__cause__, error.__context__) == (None, None)


def test_redaction_leaves_other_words_alone():
    said = "Model gpt-4.1 is over its limit... try later."
    assert redact(said, KEYS["OPENAI_API_KEY"]) == said
