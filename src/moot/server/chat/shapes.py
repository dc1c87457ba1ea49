"""OpenAI's requests and replies, as far as a panel can take part in them."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from moot.core.base import Text
from moot.core.verdict import Status
from moot.server.requests import Count, Name


class Lenient(BaseModel):
    model_config = ConfigDict(extra="allow", strict=True, allow_inf_nan=False)


class Part(Lenient):
    type: Text
    text: Text | None = None


class ChatMessage(Lenient):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: Text | list[Part] | None = None


class StreamOptions(Lenient):
    include_usage: bool | None = None


class ChatRequest(Lenient):
    """Any other parameter is refused, unless it is null, at its default, or only a label."""

    model: Annotated[Name, Field(examples=["moot/council"])]
    messages: Annotated[list[ChatMessage], Field(min_length=1)]
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    seed: int | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    max_tokens: Count | None = None
    max_completion_tokens: Count | None = None


class Tokens(BaseModel):
    """Summed over every call that the panel made."""

    prompt_tokens: int
    completion_tokens: int
    total_tokens: int


class AboutRun(BaseModel):
    run_id: str
    status: Status
    needs_human_review: bool
    calls: int
    cost: float | None


class Said(BaseModel):
    role: Literal["assistant"] = "assistant"
    content: str


class Choice(BaseModel):
    index: int = 0
    message: Said
    finish_reason: Literal["stop", "length"]
    logprobs: None = None


class ChatCompletion(BaseModel):
    id: str
    object: Literal["chat.completion"] = "chat.completion"
    created: int
    model: str
    choices: list[Choice]
    usage: Tokens
    moot: AboutRun


class ChatModel(BaseModel):
    id: str
    object: Literal["model"] = "model"
    created: int = 0
    owned_by: str = "moot"


class ChatModels(BaseModel):
    object: Literal["list"] = "list"
    data: list[ChatModel]
