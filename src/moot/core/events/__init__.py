"""A run is its append-only list of these events. Every view of a run reads that list."""

from functools import cache
from typing import Annotated

from pydantic import Field, TypeAdapter

from moot.core.events.base import BaseEvent
from moot.core.events.calls import (
    CallFinished,
    CallKey,
    DownloadProgress,
    MemberFailed,
    PassagesSelected,
    Remembered,
    StageStarted,
    Step,
    TextDelta,
)
from moot.core.events.course import (
    DecisionRecorded,
    Demand,
    Notice,
    PersonSpoke,
    RunFinished,
    RunPaused,
    RunResumed,
    RunStarted,
)
from moot.core.events.moderation import (
    ConcessionDetected,
    ConsensusChecked,
    DissentDetected,
    DissentUpdated,
    Intervention,
    JudgeFailed,
    MetaDebateDetected,
    ModeratorIntervened,
    ResponsivenessScored,
    SignalRaised,
    StagnationDetected,
    StanceExtracted,
    StatementRead,
)
from moot.core.events.table import JuryPolled, PartReported, QuestionTakenUp, TurnTaken
from moot.core.events.talk import (
    BallotCast,
    MemberReflected,
    Move,
    QuoteChecked,
    RecommendationGiven,
    StatementMade,
    SubPointPolled,
)

Event = (
    RunStarted
    | RunResumed
    | RunPaused
    | RunFinished
    | DecisionRecorded
    | Notice
    | PersonSpoke
    | StageStarted
    | CallFinished
    | MemberFailed
    | PassagesSelected
    | Remembered
    | StatementMade
    | QuoteChecked
    | MemberReflected
    | BallotCast
    | SubPointPolled
    | RecommendationGiven
    | StatementRead
    | JudgeFailed
    | StanceExtracted
    | ConcessionDetected
    | ResponsivenessScored
    | DissentDetected
    | DissentUpdated
    | StagnationDetected
    | MetaDebateDetected
    | ConsensusChecked
    | SignalRaised
    | ModeratorIntervened
    | QuestionTakenUp
    | TurnTaken
    | JuryPolled
    | PartReported
)
Passing = TextDelta | DownloadProgress


@cache
def _events() -> TypeAdapter[Event]:
    return TypeAdapter(Annotated[Event, Field(discriminator="type")])


def parse_event(json: str) -> Event:
    return _events().validate_json(json)
