"""Puts a model in each seat, and refuses a panel that can't sit before anything is spent."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from moot.core.calls import Message, Model, Price, Request
from moot.core.errors import InputError, MootError
from moot.core.panel import Member, Panel
from moot.core.settings import Settings
from moot.engine.templates import Template
from moot.judges import OFFLINE_JUDGES
from moot.models.limits import Limits
from moot.models.pool import ModelPool
from moot.models.traffic import Traffic


@dataclass(frozen=True)
class Traits:
    """What can be known of a model without its key."""

    destination: str
    on_this_machine: bool
    small: bool
    price: Price | None


@dataclass(frozen=True)
class Seat:
    member: Member
    traits: Traits
    settings: Settings

    @property
    def small(self) -> bool:
        return self.traits.small

    @property
    def price(self) -> Price | None:
        return self.member.price or self.traits.price

    @property
    def max_words(self) -> int:
        default = self.settings.small_max_words if self.small else self.settings.max_words
        return self.member.max_words or default

    @property
    def max_tokens(self) -> int:
        default = self.max_words * 3 if self.small else self.settings.max_tokens
        return self.member.max_tokens or default

    @property
    def document_characters(self) -> int:
        settings = self.settings
        return settings.small_document_characters if self.small else settings.document_characters

    def template(self, default: Template) -> Template:
        return Template(default.name, self.member.templates.get(default.name, default.source))

    def request(self, brief: str, task: str, schema: dict[str, Any] | None, seed: int) -> Request:
        member, settings = self.member, self.settings
        return Request(
            messages=(Message(role="system", content=brief), Message(role="user", content=task)),
            max_tokens=self.max_tokens,
            reply_schema=schema,
            temperature=settings.temperature if member.temperature is None else member.temperature,
            reasoning_effort=member.reasoning_effort or settings.reasoning_effort,
            seed=seed,
        )


class Models:
    """Finds the model for a spec: one handed in by the caller, or else a provider's."""

    def __init__(self, env: Mapping[str, str], given: Iterable[Model] = ()) -> None:
        self._env = env
        self.traffic = Traffic()
        self.given = {model.spec: model for model in given}
        self._pools: dict[Limits, ModelPool] = {}

    async def describe(self, spec: str, settings: Settings) -> Traits:
        if model := self.given.get(spec):
            price = await model.price()
            return Traits(model.destination, model.on_this_machine, model.small, price)
        pool = self._pool(settings)
        where = pool.describe(spec)
        small = spec.partition(":")[0] == "local"
        return Traits(where.destination, where.on_this_machine, small, await pool.price(spec))

    def get(self, seat: Seat) -> Model:
        member = seat.member
        if model := self.given.get(member.model):
            return model
        try:
            return self._pool(seat.settings).get(member.model, api_key_env=member.api_key_env)
        except InputError as error:
            raise InputError(f"{member.name}: {error}") from None

    async def aclose(self) -> None:
        while self._pools:
            await self._pools.popitem()[1].aclose()

    def _pool(self, settings: Settings) -> ModelPool:
        concurrency = settings.concurrency or Limits.concurrency
        limits = Limits(timeout=settings.timeout, retries=settings.retries, concurrency=concurrency)
        if limits not in self._pools:
            self._pools[limits] = ModelPool(self._env, limits, self.traffic)
        return self._pools[limits]


async def take_seats(panel: Panel, settings: Settings, models: Models) -> dict[str, Seat]:
    """The members, the chair and, if it is a chat model, the judge, by name."""
    members = [*panel.members, panel.chair]
    if panel.judge not in OFFLINE_JUDGES:
        members.append(panel.judge_member)
    return {member.name: await take_seat(member, settings, models) for member in members}


async def take_seat(member: Member, settings: Settings, models: Models) -> Seat:
    try:
        seat = Seat(member, await models.describe(member.model, settings), settings)
        for name, source in member.templates.items():
            Template(name, source).check()
    except MootError as error:
        raise InputError(f"{member.name}: {error}") from None
    if settings.local_only and not seat.traits.on_this_machine:
        raise InputError(
            f"{member.name}: {member.model} would send the text to {seat.traits.destination}, "
            "and --local-only forbids that. Seat `local` or an Ollama model in its place."
        )
    return seat


def unpriced(seats: Iterable[Seat]) -> list[str]:
    return sorted({seat.member.model for seat in seats if seat.price is None})


def check_budget(seats: Mapping[str, Seat], settings: Settings) -> None:
    if settings.budget is None or settings.max_calls is not None:
        return
    if models := unpriced(seats.values()):
        raise InputError(
            f"The price of {', '.join(models)} is unknown, so --budget can't be held. "
            "Add --max-calls, or give its dollars per million tokens in moot.toml: "
            f'prices."{models[0]}" = {{ input = 1.0, output = 4.0 }}'
        )


def notices(seats: Mapping[str, Seat], settings: Settings) -> list[str]:
    """What a user should know of this panel before trusting its verdict or its cost."""
    found = []
    if any(seat.member.model in ("local", "local:default") for seat in seats.values()):
        found.append(
            "The embedded model is small (1.7B parameters) and often wrong. "
            "Seat stronger ones with --model, or run: moot init"
        )
    if models := unpriced(seats.values()):
        held = " Only --max-calls limits what it spends." if settings.budget is not None else ""
        found.append(f"The price of {', '.join(models)} is unknown.{held}")
    return found
