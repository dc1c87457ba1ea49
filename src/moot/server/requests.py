"""All that a request can say. None of it is a URL, a path, a template or a key's variable."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from moot.core.base import Text
from moot.core.events import Demand
from moot.core.messages import MAX_MESSAGE_CHARACTERS
from moot.core.panel import MAX_SEATS
from moot.core.personas import Persona
from moot.core.question import MAX_QUESTION_CHARACTERS

Name = Annotated[Text, Field(min_length=1, max_length=300)]
Id = Annotated[str, Field(pattern=r"^[0-9a-z]{1,32}$")]
Count = Annotated[int, Field(ge=1, le=1_000_000)]
Size = Annotated[int, Field(ge=0, le=1_000_000)]
Words = Annotated[Text, Field(min_length=1, max_length=MAX_MESSAGE_CHARACTERS)]
QuestionText = Annotated[Text, Field(min_length=1, max_length=MAX_QUESTION_CHARACTERS)]
CaseGiven = dict[Text, JsonValue] | Text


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


class Beginning(Spending):
    stream_text: bool = False
    """Have providers stream from the first call, for a reader who is about to connect."""


class Seating(Beginning):
    panel: Name | None = None
    """One of the server's panels."""
    models: Annotated[list[Name], Field(max_length=MAX_SEATS)] | None = None
    """Some of the server's models, dealt round the seats."""
    chair: Name | None = None
    """One of the server's models."""
    seats: Count | None = None
    seed: Annotated[int, Field(ge=0, lt=2**31)] | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    documents: Annotated[list[Id], Field(max_length=20)] | None = None
    """Ids of uploads. A case's exhibits name them by their file names."""
    personas: Annotated[list[Persona], Field(max_length=100)] | None = None
    """For a roundtable or a jury: the pool to draw from."""
    quotas: Annotated[list[Name], Field(max_length=10)] | None = None
    """Such as leadership=leader:2"""
    min_statements: Size | None = None
    max_statements: Size | None = None


class RunRequest(Seating):
    question: Annotated[QuestionText, Field(examples=["Should we move to PostgreSQL?"])]
    protocol: Name | None = None
    options: Annotated[list[Words], Field(max_length=26)] | None = None
    """Makes the question a choice among these."""
    motion: bool = False
    """Members are FOR or AGAINST."""
    number: bool = False
    """Members estimate a number."""
    tolerance: Annotated[float, Field(ge=0)] | None = None
    """How far apart estimates may be."""
    category: Name | None = None
    """One that the server's calibration knows."""
    then: Annotated[list[Words], Field(max_length=50)] | None = None
    """Further questions for a roundtable."""
    follow: Id | None = None
    """The run that this follows up."""
    rounds: Count | None = None
    sides: Literal["free", "assigned"] | None = None
    mode: Literal["autonomous", "supervised", "participatory"] | None = None
    """Whether a debate pauses for a person between rounds."""


class JuryRequest(Seating):
    case: Annotated[CaseGiven, Field(examples=["example"])]
    """A case file's data, or its text, or "example"."""
    format: Literal["yaml", "toml", "json"] = "yaml"
    """Of a case that is given as text."""
    juries: Count | None = None
    rule: Name | None = None
    """Such as "unanimous" or "9 of 12"."""
    compare: CaseGiven | None = None
    """Another version of the case, for the same jurors."""
    argument: dict[Text, QuestionText] | None = None
    """To compare with another argument for a side, by the side's name."""
    without: Annotated[list[Name], Field(max_length=200)] | None = None
    """To compare with these exhibits removed."""


class InterviewRequest(Beginning):
    run: Id
    """A finished roundtable, jury, study or interview."""
    name: Name
    """The persona or juror to ask."""
    question: Words
    jury: Count | None = None
    """In a study, which jury, from 1."""


Starting = RunRequest | JuryRequest | InterviewRequest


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
    transcript: Annotated[Text, Field(examples=["Ana: Ship it.\nBen: I agree.\nAna: Good."])]
    """JSON Lines, a list of chat messages as JSON, or "Name: text" lines."""
    question: Words | None = None
    """For a transcript that carries none."""
