"""The contract between Moot and a language model."""

from collections.abc import Callable
from typing import Any, Literal, Protocol, runtime_checkable

from pydantic import Field

from moot.core.base import Record, Text
from moot.core.errors import MootError

Effort = Literal["none", "minimal", "low", "medium", "high"]
Fault = Literal[
    "key",
    "model",
    "credit",
    "rate_limit",
    "server",
    "network",
    "timeout",
    "context",
    "refused",
    "download",
    "cut_off",
    "empty",
    "unreadable",
]


class Message(Record):
    role: Literal["system", "user", "assistant"]
    content: Text


class Request(Record):
    messages: tuple[Message, ...]
    max_tokens: int
    reply_schema: dict[str, Any] | None = None
    temperature: float | None = None
    reasoning_effort: Effort | None = None
    seed: int | None = None
    # Only a small model is sent these three.
    choices: tuple[str, ...] = ()
    """Write nothing: report how likely the reply is to start with each of these words."""
    grammar: str | None = None
    """A GBNF grammar that the reply must follow."""
    own_words: bool = False
    """Discourage copying runs of words from the prompt."""


class Completion(Record):
    """What a model sent back, whether or not it is usable. `cost` is in US dollars."""

    text: Text
    reasoning: Text = ""
    finish: Literal["stop", "length", "cut", "filtered"] = "stop"
    model_version: Text | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    probabilities: dict[str, float] = Field(default_factory=dict)
    """For a request with `choices`: each one's share, summing to 1."""


class Price(Record):
    """US dollars per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


class ModelError(MootError):
    """A call brought no reply, retries included. The message holds no key."""

    def __init__(self, fault: Fault, cause: str, fix: str = "") -> None:
        super().__init__(f"{cause} {fix}".strip())
        self.fault = fault


class Download(Record):
    """Progress in getting a model ready. Sizes are in bytes."""

    label: str
    done: int
    total: int | None = None


OnText = Callable[[str], None]
OnDownload = Callable[[Download], None]


@runtime_checkable
class Model(Protocol):
    spec: str
    """The name that a panel seats it by."""
    destination: str
    """Who receives the text, in words for a person: "OpenAI", "localhost:8000"."""
    on_this_machine: bool
    small: bool
    """Too weak to fill in JSON: it speaks in prose and is then asked narrow questions."""

    async def price(self) -> Price | None:
        """None when unknown, which is not the same as free."""

    async def prepare(self, on_download: OnDownload | None = None) -> None:
        """Download and load whatever is needed, or raise ModelError. Cheap to repeat."""

    async def complete(self, request: Request, on_text: OnText | None = None) -> Completion:
        """Answer or raise ModelError. Stream the reply, never the reasoning, to `on_text`."""
