"""The course of a run: its start, its pauses, its end, and a person's part in it."""

from typing import Literal

from moot.core.base import Text
from moot.core.calibration import Calibration
from moot.core.events.base import BaseEvent
from moot.core.panel import Panel
from moot.core.question import Question
from moot.core.settings import Settings
from moot.core.studies import Study
from moot.core.verdict import Decision, Verdict

Demand = Literal["say", "steelman", "compare", "require", "end"]


class RunStarted(BaseEvent):
    type: Literal["run_started"] = "run_started"
    question: Question
    panel: Panel
    settings: Settings
    study: Study | None = None
    calibration: Calibration | None = None
    follows: str | None = None
    retries: str | None = None
    part_of: str | None = None
    """The run that this one is a part of. Parts are left out of listings, and go when it does."""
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


class PersonSpoke(BaseEvent):
    """During a pause. For `require`, the text is the sub-point on which members must agree."""

    type: Literal["person_spoke"] = "person_spoke"
    kind: Demand
    text: Text = ""
    mentions: tuple[Text, ...] = ()
