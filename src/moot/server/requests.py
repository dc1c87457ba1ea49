"""All that a request can say. None of it is a URL, a path, a template or a key's variable."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from moot.core.base import Text
from moot.core.events import Demand
from moot.core.messages import MAX_MESSAGE_CHARACTERS
from moot.core.panel import MAX_SEATS
from moot.core.question import MAX_QUESTION_CHARACTERS

Name = Annotated[Text, Field(min_length=1, max_length=300)]
Id = Annotated[str, Field(pattern=r"^[0-9a-z]{1,32}$")]
Count = Annotated[int, Field(ge=1, le=1_000_000)]
Words = Annotated[Text, Field(min_length=1, max_length=MAX_MESSAGE_CHARACTERS)]
QuestionText = Annotated[Text, Field(min_length=1, max_length=MAX_QUESTION_CHARACTERS)]


class Request(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        strict=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
    )


class Spending(Request):
    budget: Annotated[float, Field(ge=0, le=1_000_000)] | None = None
    """In US dollars. The operator's budget holds if it is lower."""
    max_calls: Count | None = None
    """The operator's cap holds if it is lower."""


class Seating(Spending):
    panel: Name | None = None
    """One of the server's panels."""
    models: Annotated[list[Name], Field(max_length=MAX_SEATS)] | None = None
    """Some of the server's models, dealt round the seats."""
    chair: Name | None = None
    """One of the server's models."""
    seats: Count | None = None
    seed: Annotated[int, Field(ge=0, lt=2**31)] | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    stream_text: bool = False
    """Have providers stream from the first call, for a reader who is about to connect."""


class RunRequest(Seating):
    question: QuestionText
    protocol: Name | None = None
    options: Annotated[list[Words], Field(max_length=26)] | None = None
    """Makes the question a choice among these."""
    motion: bool = False
    """Members are FOR or AGAINST."""
    number: bool = False
    """Members estimate a number."""
    tolerance: Annotated[float, Field(ge=0)] | None = None
    """How far apart estimates may be."""
    documents: Annotated[list[Id], Field(max_length=20)] | None = None
    """Ids of uploads."""
    follow: Id | None = None
    """The run that this follows up."""
    rounds: Count | None = None
    sides: Literal["free", "assigned"] | None = None
    mode: Literal["autonomous", "supervised", "participatory"] | None = None
    """Whether a debate pauses for a person between rounds."""


class MessageRequest(Request):
    text: Annotated[Text, Field(max_length=MAX_MESSAGE_CHARACTERS)] = ""
    """@Name addresses one member. For `require`, the point on which members must agree."""
    kind: Demand = "say"
    resume: bool = True
    """False keeps the debate paused, for another message."""


class DecisionRequest(Request):
    choice: Words
    """An option's number, or the choice in your own words."""
    reason: Words
    by: Name | None = None


class AuditRequest(Request):
    transcript: Text
    """JSON Lines, a list of chat messages as JSON, or "Name: text" lines."""
    question: Words | None = None
    """For a transcript that carries none."""
