"""The adaptive vote: whom to ask next, when to stop, and how sure the answer is.

Live runs, the replay of recorded answers and calibration all decide here.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from moot.core.bounds import threshold_for
from moot.core.calibration import Calibration, Curve
from moot.core.settings import Settings

Answers = Mapping[str, str | None]
"""By member, for those who have been asked. None is an abstention."""
_SLACK = 1e-9


@dataclass(frozen=True)
class Standing:
    """Where the vote stands once the first so many members have been asked."""

    asked: int
    answer: str | None
    """The answer with the most weight. A tie goes to the member who was asked first."""
    confidence: float
    assured: float
    """The confidence that can be counted on without asking the rest."""
    reachable: float
    """The confidence if all the rest were to agree."""
    settled: bool
    """The rest are not expected to change the answer."""
    complete: bool

    def ends(self, threshold: float) -> bool:
        """Whether asking on could change neither the answer nor who has to decide."""
        undecided = self.assured < threshold <= self.reachable
        return self.complete or (self.settled and not undecided)

    def decides(self, threshold: float) -> bool:
        return self.answer is not None and self.confidence >= threshold


@dataclass(frozen=True)
class Rule:
    weights: Mapping[str, float]
    """In the order of asking."""
    threshold: float
    """The confidence below which a person decides."""
    curve: Curve | None = None
    """Without one, confidence is the answer's share of the seats, and is uncalibrated."""
    patience: float = 1
    adaptive: bool = True
    """False hears every member."""
    bounded: bool = False
    """Decide just what the whole panel would, since that is what the bound was tested on."""

    @cached_property
    def total(self) -> float:
        return sum(self.weights.values())

    def next_members(self, answers: Answers) -> list[str]:
        """The fewest who could end the vote, to be asked side by side. None when it is over."""
        now = self.outcome(answers)
        if now.ends(self.threshold):
            return []
        hoped, members = dict(answers), []
        for member in islice(self.weights, now.asked, None):
            members.append(member)
            hoped[member] = "" if now.answer is None else now.answer
            if self.standing(hoped, now.asked + len(members)).settled:
                break
        return members

    def outcome(self, answers: Answers) -> Standing:
        """Answers that the rule would not have asked for are never read."""
        now = self.standing(answers, 0)
        for member in self.weights:
            if now.ends(self.threshold) or member not in answers:
                break
            now = self.standing(answers, now.asked + 1)
        return now

    def poll(self, ask: Callable[[str], str | None]) -> Standing:
        """The whole vote, where an answer can be had without waiting."""
        answers: dict[str, str | None] = {}
        while members := self.next_members(answers):
            answers |= {member: ask(member) for member in members}
        return self.outcome(answers)

    def support(self, answers: Answers, asked: int) -> dict[str, float]:
        """The share of the panel's weight behind each answer."""
        shares: dict[str, float] = {}
        for member, weight in islice(self.weights.items(), asked):
            if (answer := answers.get(member)) is not None:
                shares[answer] = shares.get(answer, 0) + weight / self.total
        return shares

    def standing(self, answers: Answers, asked: int) -> Standing:
        shares, complete = self.support(answers, asked), asked == len(self.weights)
        if not shares:
            return Standing(asked, None, 0, 0, 1, complete, complete)
        top, second, *_ = sorted([*shares.values(), 0], reverse=True)
        answer = next(each for each, share in shares.items() if share > top - _SLACK)
        rest = sum(islice(self.weights.values(), asked, None)) / self.total
        if self.curve:
            cast = sum(shares.values())
            assured = confidence = self.curve.confidence(top, top / cast)
            if self.bounded and not complete:
                safe = top - second > rest + _SLACK
                assured = self.curve.confidence(top, top / (cast + rest)) if safe else 0
            reachable = self.curve.confidence(top + rest, (top + rest) / (cast + rest))
            votes = sum(answers.get(member) is not None for member in islice(self.weights, asked))
            # A lone vote says nothing of how hard the question is.
            settled = top - second > rest * (self.patience if votes > 1 else 1) + _SLACK
        else:
            assured, confidence, reachable = top, top, top + rest
            settled = top >= self.threshold
        settled = complete or (settled and self.adaptive)
        return Standing(asked, answer, confidence, assured, reachable, settled, complete)


def plain_rule(weights: Mapping[str, float], settings: Settings) -> Rule:
    """With no calibration: the heaviest seats first, until an answer holds the majority."""
    ordered = dict(sorted(weights.items(), key=lambda seat: -seat[1]))
    return Rule(ordered, settings.majority - _SLACK)


def calibrated_rule(
    calibration: Calibration, seats: Sequence[str], settings: Settings, *, adaptive: bool = True
) -> Rule:
    """`seats` names the calibration's members. Raises InputError if the bound can't be held."""
    curve, threshold = calibration.curve, settings.min_confidence
    if settings.max_error is not None:
        curve, levels = calibration.for_bound(settings.category)
        threshold = threshold_for(levels, calibration.rows, settings.max_error)
    # Equal weights go by model, so that the order of the seats changes nothing.
    skills = zip(seats, calibration.members, strict=True)
    ordered = sorted(skills, key=lambda seat: (-seat[1].weight, seat[1].model))
    weights = {name: skill.weight for name, skill in ordered}
    bounded = settings.max_error is not None
    return Rule(weights, threshold, curve, calibration.patience, adaptive, bounded)
