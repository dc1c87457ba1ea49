"""Who deliberates."""

from typing import Literal, Self

from pydantic import Field, model_validator

from moot.core.base import Record, Text
from moot.core.calls import Effort, Price
from moot.core.personas import Persona

MAX_SEATS = 26
JUDGE = "Judge"


def without_address(spec: str) -> str:
    """A model's spec, less the address of its server."""
    return spec.partition("@http")[0]


class SeatSettings(Record):
    """How one seat is asked. A setting left as None takes the run's value."""

    perspective: Text | None = None
    role: Text | None = None
    persona: Persona | None = None
    side: Literal["pro", "con", "devil"] | None = None
    weight: float = Field(default=1, gt=0)
    temperature: float | None = Field(default=None, ge=0, le=2)
    reasoning_effort: Effort | None = None
    max_words: int | None = Field(default=None, ge=10)
    max_tokens: int | None = Field(default=None, ge=1)
    templates: dict[str, Text] = Field(default_factory=dict)
    price: Price | None = None
    api_key_env: str | None = Field(default=None, pattern=r"^[A-Z][A-Z0-9_]*$")


class Member(SeatSettings):
    name: Text = Field(min_length=1, max_length=80)
    model: Text = Field(min_length=1)


class Panel(Record):
    members: tuple[Member, ...] = Field(min_length=1, max_length=MAX_SEATS)
    chair: Member
    judge: str = "local"
    judge_price: Price | None = None

    @property
    def judge_member(self) -> Member:
        """For a chat model as judge. It has the key and price of any seat with the same model."""
        twins = [member for member in (*self.members, self.chair) if member.model == self.judge]
        twin = next(iter(twins), SeatSettings())
        price = self.judge_price or twin.price
        return Member(name=JUDGE, model=self.judge, price=price, api_key_env=twin.api_key_env)

    @property
    def weights(self) -> dict[str, float]:
        return {member.name: member.weight for member in self.members}

    @model_validator(mode="after")
    def _check(self) -> Self:
        seen: set[str] = set()
        for member in (*self.members, self.chair):
            if member.name == JUDGE:
                raise ValueError(f"The name {JUDGE!r} is kept for the judge. Choose another.")
            if member.name.casefold() in seen:
                raise ValueError(f"Two seats are named {member.name!r}. Rename one.")
            seen.add(member.name.casefold())
        return self
