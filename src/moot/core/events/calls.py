"""Calls to models, and the other work that replay must not repeat."""

from typing import Literal

from pydantic import JsonValue

from moot.core.base import Record, Text
from moot.core.calls import Completion, Download, Fault, Request
from moot.core.documents import Passage
from moot.core.events.base import BaseEvent
from moot.core.verdict import Failure, Usage


class StageStarted(BaseEvent):
    type: Literal["stage_started"] = "stage_started"
    stage: str
    round: int
    members: tuple[Text, ...]


class CallKey(Record):
    """Where a call stands in its protocol, whenever it is made."""

    stage: str
    round: int
    member: Text
    attempt: int = 0


class Step(Record):
    """One request to a model, and what came back if anything did."""

    request: Request
    completion: Completion | None = None


class CallFinished(BaseEvent):
    """One call. It has one step, unless a small model was asked narrow questions."""

    type: Literal["call_finished"] = "call_finished"
    key: CallKey
    request_hash: str
    model: Text
    steps: tuple[Step, ...]
    assembled: Text | None = None
    """The reply, where it was put together from several steps."""
    fault: Fault | None = None
    error: Text | None = None
    usage: Usage
    charged: float = 0
    """What it took from the budget: its cost, or its worst case if the cost is unknown."""
    seconds: float = 0
    reused: bool = False
    """Copied, free, from the run that this one retries."""

    @property
    def completions(self) -> list[Completion]:
        return [step.completion for step in self.steps if step.completion]


class MemberFailed(BaseEvent):
    type: Literal["member_failed"] = "member_failed"
    failure: Failure


class PassagesSelected(BaseEvent):
    """The parts of the documents that fit a prompt with room for so many characters."""

    type: Literal["passages_selected"] = "passages_selected"
    characters: int
    passages: tuple[Passage, ...]


class Remembered(BaseEvent):
    """A result that might come out differently if worked out again, kept for replay."""

    type: Literal["remembered"] = "remembered"
    name: Text
    value: JsonValue


class TextDelta(BaseEvent):
    """More of a member's prose. It is streamed and never stored."""

    type: Literal["text_delta"] = "text_delta"
    key: CallKey
    text: Text


class DownloadProgress(BaseEvent):
    """A model is being fetched. It is streamed and never stored."""

    type: Literal["download_progress"] = "download_progress"
    download: Download
