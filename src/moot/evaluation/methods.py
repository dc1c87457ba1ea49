"""What each method makes of one row, and what it would have had to pay for that."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from moot.core.adaptive import Rule
from moot.core.evaluations import RowResult
from moot.core.settings import Settings
from moot.core.verdict import Usage, total_usage
from moot.evaluation.answers import Answered


@dataclass(frozen=True)
class Attempt:
    score: float
    usage: Usage
    decided: bool | None = None


def leaders(labels: Iterable[str | None]) -> list[str]:
    votes = Counter(label for label in labels if label is not None)
    return [label for label, count in votes.items() if count == max(votes.values())]


def single(answered: Answered, member: str) -> Attempt:
    return Attempt(float(answered.blind[member] == answered.row.gold), _usage(answered, [member]))


def plain_vote(answered: Answered) -> Attempt:
    score = _score(answered, leaders(answered.blind.values()))
    return Attempt(score, _usage(answered, answered.blind))


def by_protocol(answered: Answered, name: str) -> Attempt:
    found = answered.protocols[name]
    return Attempt(_score(answered, found.leaders), found.usage, found.decided)


def adaptive_vote(answered: Answered, rule: Rule, settings: Settings) -> tuple[Attempt, RowResult]:
    """The rule is shown only the answers that it asks for."""
    asked: dict[str, str | None] = {}
    end = rule.poll(lambda member: asked.setdefault(member, answered.blind[member]))
    lost = sum(answer is None for answer in asked.values())
    decided = end.decides(rule.threshold) and lost < settings.lost_share * len(rule.weights) - 1e-9
    usage, row = _usage(answered, asked), answered.row
    result = RowResult(
        id=row.id,
        answer=row.in_form_of_gold(end.answer),
        calls=usage.calls,
        confidence=round(end.confidence, 4),
        escalated=not decided,
    )
    return Attempt(float(end.answer == row.gold), usage, decided), result


def _score(answered: Answered, tied: Sequence[str]) -> float:
    return 1 / len(tied) if answered.row.gold in tied else 0


def _usage(answered: Answered, members: Iterable[str]) -> Usage:
    if answered.usage is None:
        return Usage(calls=len(list(members)), cost=None)
    return total_usage(answered.usage[member] for member in members)
