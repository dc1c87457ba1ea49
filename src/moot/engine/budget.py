"""Holds a run to its money and its calls, by setting worst cases aside before they start."""

import json
import math
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from string import ascii_letters

from moot.core.calls import Price, Request
from moot.core.events import CallFinished
from moot.core.settings import Settings

_FRAMING_TOKENS = 300
_LETTERS = f"{ascii_letters} ".encode()


class OutOfBudget(Exception):
    """A stage was not started, because its worst case would not fit."""


def most_tokens(text: str) -> int:
    """A ceiling for any tokenizer: a token for each byte, but 2.5 English letters to one."""
    data = text.encode()
    others = len(data.translate(None, _LETTERS))
    return others + int((len(data) - others) / 2.5) + _FRAMING_TOKENS


def worst_case(request: Request, price: Price | None) -> float:
    if price is None:
        return 0
    text = "".join(message.content for message in request.messages)
    return price.of(most_tokens(text + json.dumps(request.reply_schema)), request.max_tokens)


@dataclass
class Spent:
    money: float = 0
    calls: int = 0

    def __add__(self, other: "Spent") -> "Spent":
        return Spent(self.money + other.money, self.calls + other.calls)

    def __sub__(self, other: "Spent") -> "Spent":
        return Spent(self.money - other.money, self.calls - other.calls)


def spent_on(calls: Iterable[CallFinished]) -> Spent:
    return sum((Spent(call.charged, 1) for call in calls if not call.reused), Spent())


class Budget:
    def __init__(self, settings: Settings, paid: Iterable[CallFinished]) -> None:
        self._max_money, self._max_calls = settings.budget, settings.max_calls
        self._spent = spent_on(paid)
        self.reserved: Sequence[float] = ()
        """Worst cases of calls that must still be possible at the end."""

    @property
    def limited(self) -> bool:
        return (self._max_money, self._max_calls) != (None, None)

    @property
    def in_money(self) -> bool:
        return self._max_money is not None

    def room_for(self, calls: int, money: float) -> float:
        """How many times over so much would still fit."""
        limits = (
            (self._max_calls, self._spent.calls, calls),
            (self._max_money, self._spent.money, money),
        )
        fits = ((most - spent) / each for most, spent, each in limits if most is not None and each)
        return min(fits, default=math.inf)

    def count(self, spent: Spent) -> None:
        """Take out of it what was spent earlier, or elsewhere."""
        self._spent.money += spent.money
        self._spent.calls += spent.calls

    def share(self, ways: int) -> Spent:
        """What is left, divided evenly. It has a meaning only where there is a limit."""
        left = Spent(self._max_money or 0, self._max_calls or 0) - self._spent
        return Spent(max(0, left.money) / ways, max(0, left.calls) // ways)

    def capped(self, settings: Settings, most: Spent) -> Settings:
        """The settings with these amounts in place of whichever limits this budget has."""
        caps = {
            "budget": None if self._max_money is None else most.money,
            "max_calls": None if self._max_calls is None else most.calls,
        }
        return settings.model_copy(update=caps)

    def shared(self) -> "Budget":
        """For a part of the run: the same money and calls, with a reserve of its own."""
        return copy(self)

    def hold(self, stage: str, worst_cases: Sequence[float]) -> None:
        """Set aside all of these calls, or none."""
        if not worst_cases:
            return
        needed = [*worst_cases, *self.reserved]
        also = " and the write-up" if self.reserved else ""
        if self._max_calls is not None and self._spent.calls + len(needed) > self._max_calls:
            raise OutOfBudget(
                f"The cap of {self._max_calls} calls left no room for the {stage} stage{also}, "
                f"which would take {len(needed)}."
            )
        if self._max_money is not None and self._spent.money + sum(needed) > self._max_money:
            raise OutOfBudget(
                f"The budget of ${self._max_money:g} left no room for the {stage} stage{also}, "
                f"which could cost up to ${sum(needed):.3g}."
            )
        self._spent.calls += len(worst_cases)
        self._spent.money += sum(worst_cases)

    def settle(self, held: float, charged: float) -> None:
        self._spent.money += charged - held
