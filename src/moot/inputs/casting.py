"""Draws personas from a pool by seed, within quotas."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from moot.core.errors import InputError, unknown
from moot.core.personas import Persona

_QUOTA = re.compile(r"([^=:]+)[=:](.+?)[=:]\s*(\d{1,3})\s*(%|\+)?")
_MOST_STEPS = 100_000


@dataclass(frozen=True)
class Quota:
    field: str
    value: str
    fewest: int
    most: int

    def covers(self, persona: Persona) -> bool:
        return persona.fields.get(self.field, "").casefold() == self.value.casefold()


def draw(pool: Sequence[Persona], seats: int, quotas: Sequence[str], seed: int) -> list[Persona]:
    """A pool that just fills the seats keeps its order."""
    if len(pool) < seats:
        raise InputError(f"{len(pool)} personas can't fill {seats} seats. Add some, or seat fewer.")
    wanted = [read_quota(text, pool, seats) for text in quotas]
    order = list(pool) if len(pool) == seats else Random(f"cast {seed}").sample(pool, len(pool))
    if (chosen := _first_fit(order, seats, wanted)) is None:
        raise InputError(
            f"No {seats} of the {len(pool)} personas meet the quotas {', '.join(quotas)}. "
            "Loosen one, or add personas."
        )
    return chosen


def read_quota(text: str, pool: Sequence[Persona], seats: int) -> Quota:
    if not (found := _QUOTA.fullmatch(text.strip())):
        raise InputError(
            f"The quota {text!r} can't be read. Write FIELD=VALUE:N for exactly N seats, "
            "N+ for at least N, or N% for a share, as in leadership=leader:2."
        )
    name, value, count = found[1].strip(), found[2].strip(), int(found[3])
    fields = {field.casefold(): field for persona in pool for field in persona.fields}
    if not (field := fields.get(name.casefold().removeprefix("traits."))):
        raise InputError(f"In the quota {text!r}: {unknown('field', name, fields.values())}")
    values = {persona.fields[field] for persona in pool if field in persona.fields}
    if value.casefold() not in map(str.casefold, values):
        raise InputError(f"In the quota {text!r}: {unknown('value', value, values)}")
    if found[4] == "%":  # A share that falls between two counts allows either.
        return Quota(field, value, count * seats // 100, -(-count * seats // 100))
    return Quota(field, value, count, seats if found[4] else count)


def _first_fit(order: list[Persona], seats: int, quotas: list[Quota]) -> list[Persona] | None:
    """The earliest personas in this order that meet every quota."""
    kinds = [tuple(quota.covers(persona) for quota in quotas) for persona in order]
    steps = iter(range(_MOST_STEPS))

    def extend(chosen: list[int], left: list[int]) -> list[int] | None:
        room = seats - len(chosen)
        owed: Counter[str] = Counter()
        for index, quota in enumerate(quotas):
            have = sum(kinds[each][index] for each in chosen)
            inside = sum(kinds[each][index] for each in left)
            forced = room - (len(left) - inside)
            if have + inside < quota.fewest or have + max(0, forced) > quota.most:
                return None
            owed[quota.field] += max(0, quota.fewest - have)
        if max(owed.values(), default=0) > room:
            return None
        while room and len(left) >= room and next(steps, None) is not None:
            if found := extend([*chosen, left[0]], left[1:]):
                return found
            # If this one leads nowhere, neither does another under the same quotas.
            left = [each for each in left if kinds[each] != kinds[left[0]]]
        return None if room else chosen

    found = extend([], list(range(len(order))))
    return None if found is None else [order[index] for index in found]
