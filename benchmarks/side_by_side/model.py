"""The loopback model that every contender talks to. It counts what each one sends.

A model named "0.3-70-Ana" takes 0.3 seconds to answer with 70 words.
"""

import asyncio
import json
import re
from dataclasses import dataclass, field
from itertools import count
from random import Random

from benchmarks.serve_model import envelope, fill, read_body, respond

_TOKEN = re.compile(r"\w+|[^\w\s]")
_SENTENCE_WORDS = 10
_WORDS = """
backup index schema replica latency invoice ledger vendor licence outage rollback audit query
cursor trigger budget hiring training quarter customer refund currency timezone report export
cache shard cluster driver script deadline contract support monitor alert storage network region
slows protects doubles delays simplifies breaks needs replaces hides exposes halves tests
"""


@dataclass
class Model:
    requests: list[dict] = field(default_factory=list)
    _draw: Random = field(default_factory=lambda: Random(1))
    _turns: count = field(default_factory=count)

    async def answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                request = json.loads(await read_body(reader))
                self.requests.append(request)
                seconds, words, _ = request["model"].split("-")
                waiting = asyncio.create_task(asyncio.sleep(float(seconds)))
                await asyncio.sleep(0)  # The reply is made up while the clock runs.
                body = envelope(request, self._reply(request, int(words)))
                await waiting
                respond(writer, body)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    def _reply(self, request: dict, words: int) -> str:
        """The same length of fresh prose for all, in the form that each asks for."""
        prompt = _prompt(request)
        if roles := re.search(r"select the next role from \[(.*?)\]", prompt):
            names = re.findall(r"\w+", roles[1])
            return names[next(self._turns) % len(names)]
        sentences = (
            " ".join(self._draw.sample(_WORDS.split(), _SENTENCE_WORDS)).capitalize()
            for _ in range(words // _SENTENCE_WORDS)
        )
        prose = f"{'. '.join(sentences)}."
        if schema := _schema(request):
            return json.dumps(fill(schema) | {"text": prose})
        if letters := re.findall(r'<candidate_response id="(\w)">', prompt):
            labels = [f"Response {letter}" for letter in letters]
            scores = {label: 9 - place for place, label in enumerate(labels)}
            return f"{prose}\n```json\n{json.dumps({'ranking': labels, 'scores': scores})}\n```"
        return prose


def prompt_tokens(requests: list[dict]) -> int:
    """Words and punctuation marks, in the messages and in any schema for the reply."""
    sent = (_prompt(r) + (json.dumps(_schema(r)) if _schema(r) else "") for r in requests)
    return sum(len(_TOKEN.findall(text)) for text in sent)


def _prompt(request: dict) -> str:
    return "\n".join(f"{m.get('name', '')} {m['content']}" for m in request["messages"])


def _schema(request: dict) -> dict | None:
    return request.get("response_format", {}).get("json_schema", {}).get("schema")
