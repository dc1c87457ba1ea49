import asyncio
import subprocess
import sys
import threading

import pytest

from moot.core.calls import ModelError, Price
from moot.core.errors import InputError
from moot.models import sdks, transport
from moot.models.endpoints import locate, with_key
from moot.models.limits import Limits
from moot.models.pool import ModelPool
from moot.models.providers import PROVIDERS
from moot.models.specs import parse_spec
from moot.models.traffic import Slots, Traffic
from tests.models.seating import KEYS, SCHEMA, WIRES, request, seated
from tests.standins import Error, OpenAIServer, ResponsesServer, in_turn


def pool(**env):
    return ModelPool(env, Limits())


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (" OpenAI:gpt-4o ", ("openai", "gpt-4o", None)),
        ("ollama:hf.co/a/b:Q4_0", ("ollama", "hf.co/a/b:Q4_0", None)),
        ("google-cloud:claude@2025", ("google-cloud", "claude@2025", None)),
        ("llama3:8b@http://localhost:1/v1/", ("compatible", "llama3:8b", "http://localhost:1/v1")),
        ("@cf/a@b@https://h.test/chat/completions", ("compatible", "@cf/a@b", "https://h.test")),
        ("local", ("local", "", None)),
        ("local:C:/models/a.gguf", ("local", "C:/models/a.gguf", None)),
    ],
)
def test_specs(text, parts):
    spec = parse_spec(text)
    assert (spec.provider, spec.model, spec.url) == parts


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "empty"),
        ("antropic:claude", "Did you mean 'anthropic'"),
        ("openai/gpt-4o", "openrouter:openai/gpt-4o"),
        ("openai:", "names no model"),
        ("openrouter:gpt-4o", "maker"),
        ("@http://localhost:1", "No model"),
        ("m@localhost:8000", "NAME@URL"),
        ("m@ftp://h.test", "not an HTTP address"),
        ("m@http://h.test:port", "not an HTTP address"),
        ("m@http://[::1", "not an HTTP address"),
        ("m@https://me:hunter2@h.test/v1", "api_key_env"),
        ("m@https://h.test/v1?key=hunter2", "api_key_env"),
        ("m@me:hunter2@h.test", "NAME@URL"),
    ],
)
def test_bad_specs(text, says):
    with pytest.raises(InputError, match=says) as caught:
        parse_spec(text)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("spec", "env", "destination", "here"),
    [
        ("openai:gpt-4o", {}, "OpenAI", False),
        ("openai:x", {"OPENAI_BASE_URL": "https://gw.test/v1"}, "OpenAI at gw.test", False),
        ("ollama:llama3", {}, "Ollama", True),
        ("ollama:llama3", {"OLLAMA_HOST": "0.0.0.0"}, "Ollama", True),
        ("ollama:llama3", {"OLLAMA_HOST": ":9"}, "Ollama at 127.0.0.1:9", True),
        ("ollama:llama3", {"OLLAMA_HOST": "gpu.test"}, "Ollama at gpu.test:11434", False),
        ("ollama:gpt-oss:120b-cloud", {}, "Ollama's cloud", False),
        ("glm:cloud@http://localhost:9/v1", {}, "Ollama's cloud", False),
        ("m@http://[::1]:9/v1", {}, "[::1]:9", True),
        ("m@http://localhost.example.test/v1", {}, "localhost.example.test", False),
        ("deepseek:deepseek-chat", {}, "DeepSeek", False),
    ],
)
def test_destinations_need_no_key(spec, env, destination, here):
    assert pool(**env).describe(spec) == (destination, here)


async def test_prices_need_no_key():
    models = pool()
    assert await models.price("openai:gpt-4o") == Price(input=2.5, output=10)
    assert await models.price("anthropic:claude-sonnet-4-5") == Price(input=3, output=15)
    for free in ("local", "ollama:llama3", "openrouter:a/b:free"):
        assert await models.price(free) == Price(input=0, output=0)
    for unknown in ("openai:unheard-of", "gpt-4o@http://localhost:9", "ollama:a:cloud", "heroku:m"):
        assert await models.price(unknown) is None


@pytest.mark.parametrize(
    ("spec", "env", "api_key_env", "says"),
    [
        ("openai:gpt-4o", {"OPENAI_API_KEY": " "}, None, "Set OPENAI_API_KEY"),
        ("deepseek:m", KEYS, None, "Set DEEPSEEK_API_KEY"),
        ("openai:gpt-4o", KEYS, "TEAM_KEY", "Set TEAM_KEY"),
        ("m@http://localhost:9", {}, "sk-hunter2", "not a key"),
        ("openai:gpt-4o", {"OPENAI_API_KEY": "“hunter2”"}, None, "Copy it again"),
        ("openai:gpt-4o", {"OPENAI_BASE_URL": "http://a:hunter2@h.test"}, None, "OPENAI_BASE_URL"),
    ],
)
def test_a_missing_or_mangled_key_names_its_variable(spec, env, api_key_env, says):
    with pytest.raises(InputError, match=says) as caught:
        pool(**env).get(spec, api_key_env=api_key_env)
    assert "hunter2" not in str(caught.value)


def test_a_missing_sdk_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "groq", None)
    with pytest.raises(InputError, match=r"pydantic-ai-slim\[groq\]"):
        pool(GROQ_API_KEY="k").get("groq:llama")


@pytest.mark.parametrize(
    "name", [n for n, p in PROVIDERS.items() if p.key_variables and not (p.sdk or p.url)]
)
async def test_each_further_provider_answers_and_makes_no_retries_of_its_own(name, monkeypatch):
    build = sdks.build

    def redirected(connection, name):
        """Most of these have no setting for their address."""
        built = build(connection, name)
        built.client.base_url = server.url
        return built

    def no_proxy(url):
        assert url.host == "127.0.0.1"  # This is asked before any connection is made.

    monkeypatch.setattr(transport, "_proxy", no_proxy)
    wire = ResponsesServer if name == "meta" else OpenAIServer
    with wire(in_turn("Yes.", Error(500))) as server:
        monkeypatch.setattr(sdks, "build", redirected)
        monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.origin)
        monkeypatch.setenv("OPENAI_API_VERSION", "2024-10-21")
        env = {PROVIDERS[name].key_variables[0]: "its-key"}
        async with ModelPool(env, Limits(retries=0)) as models:
            model = models.get(f"{name}:maker/model")
            assert models.get(f"{name}:maker/model") is model
            completion = await model.complete(request(reply_schema=SCHEMA))
            with pytest.raises(ModelError, match="HTTP 500"):
                await model.complete(request())
    assert (completion.text, completion.output_tokens, len(server.requests)) == ("Yes.", 7, 2)
    assert "ranking" in str(server.bodies[0])
    assert 300 in server.bodies[0].values()


async def test_another_provider_is_asked_with_its_own_key(monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-private")
    with OpenAIServer() as server:
        monkeypatch.setenv("HEROKU_INFERENCE_URL", server.origin)
        async with pool(HEROKU_INFERENCE_KEY="its-own", **KEYS) as models:
            assert (await models.get("heroku:m").complete(request())).text == "Yes."
    assert server.requests[0].headers["authorization"] == "Bearer its-own"
    assert "openai-organization" not in server.requests[0].headers


async def test_a_provider_that_lacks_a_setting_names_it(monkeypatch):
    monkeypatch.delenv("AZURE_OPENAI_ENDPOINT", raising=False)
    async with pool(AZURE_OPENAI_API_KEY="secret") as models:
        with pytest.raises(ModelError, match="AZURE_OPENAI_ENDPOINT"):
            await models.get("azure:m").prepare()


@pytest.mark.parametrize("provider", WIRES)
async def test_a_key_goes_only_to_its_own_provider(provider, monkeypatch):
    openai_only = {
        "OPENAI_ORG_ID": "org-private",
        "OPENAI_PROJECT_ID": "proj-private",
        "OPENAI_CUSTOM_HEADERS": "X-Gateway: private\nAuthorization: Bearer private",
    }
    is_openai = provider.startswith("openai")
    for name, value in (KEYS | ({} if is_openai else openai_only)).items():
        monkeypatch.setenv(name, value)
    async with seated(provider) as (model, server):
        await model.complete(request())
    sent = str(server.requests[0])
    own = f"{provider.partition('-')[0].upper()}_API_KEY"
    assert [name for name, key in KEYS.items() if key in sent] == [own] * (own in KEYS)
    assert "private" not in sent
    assert own in KEYS or "authorization" not in sent


@pytest.mark.parametrize(("api_key_env", "key"), [(None, "by-host"), ("MINE", "by-name")])
async def test_a_url_gets_the_key_meant_for_it(api_key_env, key):
    env = {"MOOT_KEY_127_0_0_1": "by-host", "MINE": "by-name\n"}
    async with seated("url", env=env, api_key_env=api_key_env) as (model, server):
        await model.complete(request())
    assert server.requests[0].headers["authorization"] == f"Bearer {key}"


@pytest.mark.parametrize(
    ("host", "key"),
    [("api.example.test", "a"), ("api.example.test:81", "b"), ("api-example.test", None)],
)
def test_a_hosts_key_fits_no_other_host(host, key):
    env = {"MOOT_KEY_API_EXAMPLE_TEST": "a", "MOOT_KEY_API_EXAMPLE_TEST_81": "b"}
    assert with_key(locate(parse_spec(f"m@https://{host}"), env), env).key == key


async def test_loopback_calls_skip_the_proxy(monkeypatch):
    with OpenAIServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.origin)
        monkeypatch.setenv("no_proxy", "")
        async with seated("url") as (model, server):
            await model.complete(request())
    assert (len(server.requests), proxy.requests) == (1, [])


@pytest.mark.parametrize(
    ("limits", "at_once", "calls"), [({}, 150, 150), ({"concurrency": 3}, 3, 12)]
)
async def test_calls_run_together_up_to_the_limit_on_reused_connections(limits, at_once, calls):
    everyone = threading.Barrier(at_once, timeout=20)
    async with seated("url", lambda body: str(everyone.wait()), **limits) as (model, server):
        await asyncio.gather(*(model.complete(request()) for _ in range(calls)))
    assert len(server.requests) == calls
    assert len({received.client_port for received in server.requests}) == at_once


def test_seating_a_model_imports_no_sdk():
    code = (
        "import sys; from moot.models.pool import Limits, ModelPool;"
        "ModelPool({'OPENAI_API_KEY': 'k'}, Limits()).get('openai:gpt-4o');"
        "print({'pydantic_ai', 'openai', 'httpx2', 'genai_prices'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


async def test_winding_down_waits_for_calls_in_flight_and_starts_none_that_wait_for_a_slot():
    traffic, begun, let = Traffic(), [], asyncio.Event()
    slots = Slots(1, traffic)

    async def call(name):
        async with slots:
            begun.append(name)
            await let.wait()

    first, second = (asyncio.create_task(call(name)) for name in "ab")
    traffic.calls |= {first, second}
    winding = asyncio.create_task(traffic.wind_down(3600))
    await asyncio.sleep(0)
    assert (traffic.in_flight, winding.done()) == (1, False)
    let.set()
    await winding
    assert (begun, first.done(), second.cancel()) == (["a"], True, True)
