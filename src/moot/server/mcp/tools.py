"""The tools. Their docstrings are what a client's model reads."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import wraps
from inspect import getdoc
from typing import Annotated, ParamSpec, TypeVar

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from moot.api.audit import Audit
from moot.api.options import moot_version
from moot.core.base import Record, Text
from moot.core.documents import Document
from moot.core.errors import MootError
from moot.core.events import CallFinished, MemberFailed, StageStarted
from moot.inputs.validation import validated
from moot.reports.wording import stage_title
from moot.server.admission import Background
from moot.server.errors import refusal_for
from moot.server.mcp.report import Report, report_of
from moot.server.menu import Menu, menu_of
from moot.server.requests import DecisionRequest, Name, RunRequest
from moot.server.service import Service

P = ParamSpec("P")
T = TypeVar("T")

# Under the minute after which many clients give up on a call.
_WAIT_SECONDS = 25
Wait = Annotated[
    float, Field(ge=0, le=600, description="How long to wait for the verdict before returning.")
]
_INSTRUCTIONS = (
    "Moot puts a question to a panel of language models and returns a verdict with its dissent. "
    "A deliberation can take minutes and costs the operator money: start it once, and then wait "
    "with get_deliberation."
)


class Attachment(Record):
    name: Name
    text: Annotated[Text, Field(min_length=1)]


class Audits(Record):
    audits: list[Audit]


class Tools:
    def __init__(self, service: Service) -> None:
        self._service = service

    async def start_deliberation(
        self,
        question: str,
        context: Context,
        protocol: str | None = None,
        options: list[str] | None = None,
        motion: bool = False,
        number: bool = False,
        documents: Annotated[list[Attachment], Field(max_length=20)] | None = None,
        panel: str | None = None,
        follow: str | None = None,
        rounds: int | None = None,
        budget: float | None = None,
        wait_seconds: Wait = _WAIT_SECONDS,
    ) -> Report:
        """Put a question to a panel of models. If it is still running, call get_deliberation.

        The question is open unless you give `options` to choose among, `motion` for FOR or
        AGAINST, or `number` for an estimate. The panel sees only the question and `documents`.
        list_panels names the protocols and panels. `follow` is the run_id of a deliberation that
        this one follows up. `budget` is in US dollars.
        """
        asked = {"question": question, "options": options, "motion": motion, "number": number}
        how = {"protocol": protocol, "panel": panel, "rounds": rounds, "budget": budget}
        request = validated(RunRequest, {**asked, **how, "follow": follow})
        given = [Document(name=each.name, pages=(each.text,)) for each in documents or ()]
        started = await self._service.start(request, Background(documents=given))
        return await self.get_deliberation(started.run_id, context, wait_seconds)

    async def get_deliberation(
        self, run_id: str, context: Context, wait_seconds: Wait = _WAIT_SECONDS
    ) -> Report:
        """A deliberation's status and, once it has ended, its verdict. Costs nothing."""
        with suppress(TimeoutError):
            async with asyncio.timeout(wait_seconds), self._service.follow(run_id) as events:
                async for event in events:
                    if news := _news(event):
                        await context.report_progress(event.seq, message=f"Run {run_id}: {news}")
        return report_of(await self._service.verdict(run_id))

    async def record_decision(
        self, run_id: str, choice: str, reason: str, by: str | None = None
    ) -> Report:
        """Store a person's choice on a deliberation that needs one.

        `choice` is an option's number, from 1, or the person's own words.
        """
        decision = validated(DecisionRequest, {"choice": choice, "reason": reason, "by": by})
        return report_of(await self._service.decide(run_id, decision))

    async def cancel_deliberation(self, run_id: str) -> Report:
        """Stop a deliberation, so that it spends no more."""
        return report_of(await self._service.cancel(run_id))

    async def audit_transcript(self, transcript: Text, question: Text | None = None) -> Audits:
        """Find who repeated, conceded, dissented or was ignored in a discussion.

        `transcript` is the text itself: "Name: words" lines, or JSON with a list of `turns` or of
        chat messages. `question` is what it was about.
        """
        return Audits(audits=await self._service.audit("transcript", transcript.encode(), question))

    async def list_panels(self) -> Menu:
        """The protocols and panels that a deliberation can name, and the limits on it."""
        return menu_of(self._service.offer)


def mcp_server(service: Service) -> MCPServer:
    server = MCPServer(
        "moot",
        instructions=_INSTRUCTIONS,
        version=moot_version(),
        log_level=None,
        subscriptions=False,
    )
    tools = Tools(service)
    reading = (tools.get_deliberation, tools.audit_transcript, tools.list_panels)
    acting = (tools.start_deliberation, tools.record_decision, tools.cancel_deliberation)
    every: list[Callable[..., Awaitable[Record]]] = [*acting, *reading]
    for tool in every:
        hints = ToolAnnotations(read_only_hint=tool in reading, destructive_hint=False)
        server.add_tool(_telling_why(tool), description=getdoc(tool), annotations=hints)
    return server


def _telling_why(tool: Callable[P, Awaitable[T]]) -> Callable[P, Awaitable[T]]:
    """Only a ToolError's text reaches the client."""

    @wraps(tool)
    async def call(*arguments: P.args, **named: P.kwargs) -> T:
        try:
            return await tool(*arguments, **named)
        except MootError as error:
            raise ToolError(refusal_for(error).detail) from None

    return call


def _news(event: object) -> str | None:
    match event:
        case StageStarted():
            return stage_title(event.stage, event.round)
        case CallFinished(fault=None):
            return f"{event.key.member} has replied"
        case MemberFailed():
            return f"{event.failure.member} abstains"
    return None
