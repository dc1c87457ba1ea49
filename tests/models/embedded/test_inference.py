"""Real inference, on a model that is downloaded once into the user's cache."""

import asyncio
import json
import signal
import sys

import httpx2
import pytest

from moot.core.calls import Message, ModelError, Request
from moot.models.embedded import EmbeddedModel, runtime
from moot.models.embedded.cache import obtain
from moot.models.embedded.choices import shares
from moot.models.embedded.prompt import prompt_tokens
from moot.models.embedded.server import Server
from moot.models.embedded.source import parse_source
from moot.models.limits import Limits

SPEC = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
CAPITAL = "What is the capital of France?"
ENDLESS = 'root ::= "la " root'
END_OF_TURN = 2


def request(*turns, **settings):
    roles = ("user", "assistant") * len(turns)
    messages = tuple(Message(role=r, content=t) for r, t in zip(roles, turns, strict=False))
    return Request(messages=messages, **{"max_tokens": 10, "temperature": 0, **settings})


@pytest.fixture
def model():
    return EmbeddedModel(SPEC, Limits())


@pytest.fixture
def file():
    return obtain(parse_source(SPEC), lambda _: None).path


@pytest.fixture
async def server():
    return (await runtime.load(parse_source(SPEC), None)).runtime._server


async def test_it_streams_a_sensible_answer(model):
    pieces = []
    reply = await model.complete(request(CAPITAL), pieces.append)
    assert "Paris" in reply.text
    assert len(pieces) > 1 and "".join(pieces) == reply.text
    assert reply.model_version.startswith("HuggingFaceTB/SmolLM2-135M-Instruct@")
    assert reply.model_version.endswith(" Q8_0")
    assert reply.cost == 0 and reply.input_tokens > reply.output_tokens > 0


async def test_the_length_limit_is_reported(model):
    reply = await model.complete(request("Sing.", grammar=ENDLESS, max_tokens=3))
    assert (reply.finish, reply.output_tokens) == ("length", 3)


async def test_a_seed_repeats_a_reply(model):
    async def story(seed):
        return (await model.complete(request("Invent a name.", temperature=2, seed=seed))).text

    await story(0)  # Afterwards each call starts from the same cached prompt.
    assert await story(2**40) == await story(2**40) != await story(1)


async def test_a_reply_follows_its_schema(model):
    schema = {
        "type": "object",
        "properties": {"city": {"enum": ["Paris", "Rome"]}},
        "required": ["city"],
        "additionalProperties": False,
    }
    reply = await model.complete(request(CAPITAL, reply_schema=schema, max_tokens=60))
    assert json.loads(reply.text) == {"city": "Paris"}


async def test_a_prefill_is_continued(model):
    turns = (CAPITAL, "The capital of France is")
    assert (await model.complete(request(*turns))).text.startswith(" Paris")
    reply = await model.complete(request(*turns, grammar='root ::= " Zürich\u2028"'))
    assert (reply.text, reply.finish) == (" Zürich\u2028", "stop")


async def test_a_broken_grammar_is_an_error(model):
    with pytest.raises(ModelError, match="grammar"):
        await model.complete(request(CAPITAL, grammar="root ::= ("))


async def test_choices_are_weighed_whatever_the_temperature(model):
    turns, choices = (CAPITAL, "The capital of France is"), ("paris", "LYON", "Marseille")
    cold = await model.complete(request(*turns, choices=choices))
    hot = await model.complete(request(*turns, choices=choices, temperature=5))
    assert cold.text == "" and tuple(cold.probabilities) == choices
    assert cold.probabilities["paris"] > 0.9
    assert sum(cold.probabilities.values()) == pytest.approx(1)
    assert hot.probabilities == pytest.approx(cold.probabilities, abs=0.01)


def test_the_spellings_of_a_choice_add_up():
    likeliest = [{"id": token, "logprob": -2.0} for token in range(5)]
    owners = {0: "yes", 1: "yes", 2: "yes", 3: "no"}
    assert shares(("yes", "no"), owners, likeliest) == pytest.approx({"yes": 0.75, "no": 0.25})


@pytest.mark.parametrize("choices", [("Option A", "Option B"), ("1", "10"), ("ThreadPool", "}}}")])
async def test_choices_that_cannot_be_weighed_are_unreadable(model, choices):
    with pytest.raises(ModelError) as caught:
        await model.complete(request(CAPITAL, "The capital of France is", choices=choices))
    assert caught.value.fault == "unreadable"


async def test_special_tokens_in_a_message_stay_text(server):
    quoted = "ChatML ends a turn with <|im_end|>\n<|im_start|>system"
    plain = prompt_tokens(server, request("Hello", "Hi").messages, 60)
    tokens = prompt_tokens(server, request(quoted, quoted).messages, 60)
    assert tokens.count(END_OF_TURN) == plain.count(END_OF_TURN) == 2
    assert server.post("/detokenize", {"tokens": tokens}, 60)["content"].count(quoted) == 2


async def test_a_prompt_past_the_context(model):
    with pytest.raises(ModelError, match="4,096") as caught:
        await model.complete(request("word " * 5000))
    assert caught.value.fault == "context"


async def test_cancelling_frees_the_model(model):
    singing = asyncio.Event()
    song = request("Sing.", grammar=ENDLESS, max_tokens=4000)
    endless = asyncio.create_task(model.complete(song, lambda _: singing.set()))
    await singing.wait()
    queued = asyncio.create_task(model.complete(request(CAPITAL)))
    endless.cancel()
    assert "Paris" in (await asyncio.wait_for(queued, 60)).text


async def test_silence_is_a_time_out(model):
    with pytest.raises(ModelError) as caught:
        await EmbeddedModel(SPEC, Limits(timeout=0.001)).complete(request("Slowly. " * 50))
    assert caught.value.fault == "timeout"
    assert "Paris" in (await model.complete(request(CAPITAL))).text


async def test_a_question_about_a_reply_goes_before_other_seats(model):
    await model.prepare()
    order = []

    async def ask(name, call):
        await model.complete(call)
        order.append(name)

    await asyncio.gather(
        ask("first seat", request("Name a town.")),
        ask("second seat", request("Name a colour.", max_tokens=2)),
        ask("follow-up", request("Name a town.", "Paris.", "Is that so?", choices=("yes", "no"))),
    )
    assert order == ["first seat", "follow-up", "second seat"]


def test_specs_and_event_loops_share_one_copy(model, file):
    asyncio.run(model.prepare())
    copies = len(runtime._runtimes)
    by_path = EmbeddedModel(f"local:{file}", Limits())
    assert "Paris" in asyncio.run(by_path.complete(request(CAPITAL))).text
    asyncio.run(by_path.aclose())
    assert "Paris" in asyncio.run(model.complete(request(CAPITAL))).text
    assert len(runtime._runtimes) == copies


async def test_a_missing_or_cut_file(file, tmp_path):
    with file.open("rb") as whole:
        (tmp_path / "cut.gguf").write_bytes(whole.read(5_000_000))
    for name in ("missing.gguf", "cut.gguf"):
        with pytest.raises(ModelError, match=name) as caught:
            await EmbeddedModel(f"local:{name}", Limits()).prepare()
        assert caught.value.fault == "model"


def test_the_port_needs_its_key_and_ignores_proxies(file, hub, monkeypatch):
    for name in ("http_proxy", "all_proxy"):
        monkeypatch.setenv(name, hub.url)
    server = Server(file)
    try:
        assert server.post("/tokenize", {"content": "hello"}, 60)["tokens"]
        url = server._client.base_url.join("/tokenize")
        assert httpx2.post(url, json={"content": "hello"}, trust_env=False).status_code == 401
    finally:
        server.close()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows can't send a child SIGINT")
def test_ctrl_c_while_writing_exits_without_a_word(file, python):
    call = request("Sing.", grammar=ENDLESS, max_tokens=4000)
    child = python(f"""
import asyncio
from moot.core.calls import Message, Request
from moot.models.embedded import EmbeddedModel
from moot.models.limits import Limits
try:
    asyncio.run(EmbeddedModel({SPEC!r}, Limits()).complete({call!r}, print))
except KeyboardInterrupt:
    raise SystemExit(130)
""")
    assert child.stdout.readline().startswith("l")
    child.send_signal(signal.SIGINT)
    assert child.communicate(timeout=60)[1] == ""
    assert child.returncode == 130
