"""What llm-council's client sends and expects."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from moot.core.verdict import Failure
from moot.server.requests import QuestionText


class Asked(BaseModel):
    """Other fields, which forks of the client send, are ignored."""

    content: QuestionText


class Answer(BaseModel):
    model: str
    response: str


class Reflection(BaseModel):
    member_id: str
    model: str
    round1_response: str
    round2_response: str
    decision: Literal["REVISE", "AFFIRM"]
    revision_reason: str
    has_material_disagreement: bool


class Review(BaseModel):
    model: str
    ranking: str
    parsed_ranking: list[str]


class Synthesis(Answer):
    needs_human_review: bool


class MeanRank(BaseModel):
    model: str
    average_rank: float
    rankings_count: int


class Metadata(BaseModel):
    label_to_model: dict[str, str]
    aggregate_rankings: list[MeanRank]
    run_id: str
    failures: list[Failure]


class CouncilReply(BaseModel):
    stage1: list[Answer]
    stage2: list[Review]
    stage3: Synthesis
    metadata: Metadata


class DelphiReply(CouncilReply):
    stage1_5: list[Reflection]


class Header(BaseModel):
    id: str
    created_at: str
    title: str


class Listed(Header):
    message_count: int


class Conversation(Header):
    """An imported one comes back as it went in, with any fields that Moot does not know."""

    model_config = ConfigDict(extra="allow")

    messages: list[dict[str, Any]]


class Removed(BaseModel):
    status: Literal["deleted"] = "deleted"
    id: str
