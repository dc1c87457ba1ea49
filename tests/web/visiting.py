"""Using the pages without a browser, and scripted runs to look at."""

import asyncio
import json

from bs4 import BeautifulSoup

from moot.testing import Completion, ScriptedModel
from tests.debate.cast import claim_id, debater, says
from tests.panelists import PRICE, fill, prompt_of

CHROMIUM_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
MEMO = "The queue stalled twice in November. The move would take four months."
HOSTILE = (
    "**Bold** <script>window.hacked = 1</script> <img src=x onerror='window.hacked = 1'> "
    "![chart](http://127.0.0.1:1/pixel.png) [go](javascript:window.hacked=1) [in](/sign-out) "
    '</hx-partial><hx-partial hx-target="body">gone</hx-partial> \u202e\n\n# Verdict'
)


def soup(html):
    return BeautifulSoup(html, "html.parser")


def words(element):
    return " ".join(element.get_text().split())


async def visit(served, path):
    reply = await served.http.get(path)
    assert reply.status_code == 200, reply.text
    return soup(reply.text)


async def submit(served, path, files=None, **fields):
    return await served.http.post(path, data=fields, files=files, headers={"Origin": served.url})


async def started(served, path="/", files=None, **fields):
    """The id of the run that a form leads to, once that has ended or paused."""
    reply = await submit(served, path, files, **fields)
    assert reply.status_code == 303, soup(reply.text).select_one("[role=alert]")
    run_id = reply.headers["location"].removeprefix("/runs/").partition("#")[0]
    await served.service.outcome(run_id)
    return run_id


def debaters():
    """Ben gives way to a claim of Ana's, and Cleo ignores Ben and misquotes the memo."""
    stalled = claim_id("The queue is failing")
    return [
        debater(
            "Ana",
            says("FOR", "The queue is failing under load.", "The queue stalled twice in November."),
            says("FOR", "Replay would let analysts rebuild their tables."),
        ),
        debater(
            "Ben",
            says("AGAINST", "Migration costs a whole quarter.", "The move would take four months."),
            says(
                "FOR",
                "I concede that the queue is failing under load. Outages lose customers.",
                persuaded_by=stalled,
                justification="The stalls outweigh the cost.",
            ),
        ),
        debater(
            "Cleo",
            says("FOR", "Vendors offer managed hosting.", "Hosting is free for the first year."),
            says("FOR", "Hiring gets easier with popular tools."),
        ),
    ]


class Speaker(ScriptedModel):
    """Streams the first half of its answer, and the rest once it is let."""

    def __init__(self, spec, first, rest, download=None):
        super().__init__(spec, [], price=PRICE)
        self.let, self.fetched = asyncio.Event(), asyncio.Event()
        self._halves, self._download = (first, rest), download

    async def prepare(self, on_download=None):
        if self._download and on_download:
            on_download(self._download)
            await self.fetched.wait()

    async def complete(self, request, on_text=None):
        first, rest = self._halves
        reply = json.dumps(fill(request.reply_schema, prompt_of(request), first + rest, "FOR"))
        half = reply.index(rest)
        if on_text:
            on_text(reply[:half])
        await self.let.wait()
        if on_text:
            on_text(reply[half:])
        return Completion(text=reply)
