"""A run is its append-only list of these events. Every view of a run reads that list."""

from datetime import datetime
from functools import cache
from typing import Annotated, Literal

from pydantic import Field, JsonValue, TypeAdapter

from moot.core.base import Record, Text
from moot.core.calls import Completion, Download, Fault, Request
from moot.core.documents import Passage
from moot.core.panel import Panel
from moot.core.question import Question
from moot.core.settings import Settings
from moot.core.statement import Statement
from moot.core.verdict import Decision, Failure, Usage, Verdict
from moot.core.voting import Ballot


class BaseEvent(Record):
    """The journal fills in `run_id`, `seq` (from 1, without gaps) and `at`."""

    type: str
    run_id: str = ""
    seq: int = 0
    at: datetime | None = None
    version: int = 1


class RunStarted(BaseEvent):
    type: Literal["run_started"] = "run_started"
    question: Question
    panel: Panel
    settings: Settings
    follows: str | None = None
    retries: str | None = None
    moot_version: str = ""


class RunResumed(BaseEvent):
    type: Literal["run_resumed"] = "run_resumed"
    settings: Settings


class RunPaused(BaseEvent):
    type: Literal["run_paused"] = "run_paused"
    reason: Literal["interrupted", "person"]
    text: Text


class RunFinished(BaseEvent):
    type: Literal["run_finished"] = "run_finished"
    verdict: Verdict


class DecisionRecorded(BaseEvent):
    type: Literal["decision_recorded"] = "decision_recorded"
    decision: Decision


class Notice(BaseEvent):
    """Something that the user should know about how the run was carried out."""

    type: Literal["notice"] = "notice"
    text: Text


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


class StatementMade(BaseEvent):
    type: Literal["statement_made"] = "statement_made"
    statement: Statement


class MemberReflected(BaseEvent):
    """What a member did with the Delphi digest. `turn` is its new statement."""

    type: Literal["member_reflected"] = "member_reflected"
    member: Text
    round: int
    turn: int
    decision: Literal["REVISE", "AFFIRM"]
    moved: bool
    previous_position: Text | None
    position: Text | None
    justification: Text | None
    persuaded_by: int | None
    followed_crowd: bool


class BallotCast(BaseEvent):
    type: Literal["ballot_cast"] = "ballot_cast"
    ballot: Ballot


class Remembered(BaseEvent):
    """A result that might come out differently if worked out again, kept for replay."""

    type: Literal["remembered"] = "remembered"
    name: Text
    value: JsonValue


Event = (
    RunStarted
    | RunResumed
    | RunPaused
    | RunFinished
    | DecisionRecorded
    | Notice
    | StageStarted
    | CallFinished
    | MemberFailed
    | PassagesSelected
    | StatementMade
    | MemberReflected
    | BallotCast
    | Remembered
)


class TextDelta(BaseEvent):
    """More of a member's prose. It is streamed and never stored."""

    type: Literal["text_delta"] = "text_delta"
    key: CallKey
    text: Text


class DownloadProgress(BaseEvent):
    """A model is being fetched. It is streamed and never stored."""

    type: Literal["download_progress"] = "download_progress"
    download: Download


Passing = TextDelta | DownloadProgress


@cache
def _events() -> TypeAdapter[Event]:
    return TypeAdapter(Annotated[Event, Field(discriminator="type")])


def parse_event(json: str) -> Event:
    return _events().validate_json(json)
