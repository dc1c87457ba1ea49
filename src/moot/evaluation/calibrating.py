"""Learns a calibration from a panel's blind answers to labelled questions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from moot.core.adaptive import Answers, Rule, Standing, calibrated_rule
from moot.core.calibration import Calibration, Curve, Level, Skill
from moot.core.errors import InputError
from moot.core.settings import Settings
from moot.evaluation.answers import Answered
from moot.evaluation.fitting import Pattern, Sample, fit_curve, fit_weights

FEWEST_ROWS = 10
FOLDS = 5
PATIENCE = 0.5
# A number has no list of options. This stands in for how many wrong ones are plausible.
_UNCHOSEN_NUMBERS = 20
# The curve must hold where a vote first settles, and also wherever an error bound takes it on to.
_ON_FIRST_STOP = 0.4
_THRESHOLDS = [
    n / 1000 for n in (*range(995, 800, -5), *range(800, 500, -10), *range(500, -1, -50))
]


@dataclass(frozen=True)
class _Course:
    """Each point at which the vote on some like questions could end."""

    stops: Sequence[Standing]
    gold: str | None
    count: int


def check_enough(rows: int) -> None:
    if rows < FEWEST_ROWS:
        raise InputError(
            f"Too few rows to calibrate on: {rows}. It takes at least {FEWEST_ROWS}, and some "
            "hundreds to bound the error."
        )


def calibrate(answered: Sequence[Answered], models: Sequence[str]) -> Calibration:
    """`models` are those of the members, in the order of each row's answers."""
    check_enough(len(answered))
    kept = learn(answered, models)
    held_out = [
        course for train, test in folds(answered) for course in _courses(learn(train, models), test)
    ]
    fitted = _courses(kept, answered)
    update = {
        "adaptive": _levels(held_out, fitted),
        "whole": _levels(_heard_out(held_out), _heard_out(fitted)),
        "fitted_on": " ".join(sorted({each.row.fingerprint for each in answered})),
    }
    return kept.model_copy(update=update)


def learn(answered: Sequence[Answered], models: Sequence[str]) -> Calibration:
    """The weights and the curve alone, which bound no error."""
    weights = fit_weights(Counter(map(_pattern, answered)), len(models))
    hits = zip(
        *([a == each.row.gold for a in each.blind.values()] for each in answered), strict=True
    )
    draft = Calibration(
        rows=len(answered),
        option_counts=tuple(sorted({len(each.row.labels) for each in answered})),
        members=tuple(
            Skill(model=model, weight=weight, accuracy=round(fmean(right), 4))
            for model, weight, right in zip(models, weights, hits, strict=True)
        ),
        patience=PATIENCE,
        curve=Curve(unanimous=0, backing=0, agreement=0),  # What settles a vote owes it nothing.
    )
    return draft.model_copy(update={"curve": fit_curve(list(_samples(draft, answered)))})


def folds(answered: Sequence[Answered]) -> Iterator[tuple[list[Answered], list[Answered]]]:
    """Rows to learn on, and the others. The file's order has no say, and repeats stay together."""
    prints = [each.row.fingerprint for each in answered]
    keys: Sequence[object] = prints if len(set(prints)) >= FEWEST_ROWS else range(len(prints))
    fold_of = {key: n % FOLDS for n, key in enumerate(sorted(set(keys), key=str))}
    for fold in range(FOLDS):
        parts: tuple[list[Answered], list[Answered]] = ([], [])
        for each, key in zip(answered, keys, strict=True):
            parts[fold_of[key] == fold].append(each)
        if all(parts):
            yield parts


def _pattern(answered: Answered) -> Pattern:
    labels, row = list(answered.blind.values()), answered.row
    chosen = len(set(labels) - {None})
    return Pattern(
        votes=tuple(None if label is None else labels.index(label) for label in labels),
        gold=labels.index(row.gold) if row.gold in labels else None,
        unchosen=len(set(row.labels)) - chosen if row.labels else _UNCHOSEN_NUMBERS,
    )


def _rule(calibration: Calibration) -> Rule:
    seats = [str(seat) for seat in range(len(calibration.members))]
    return calibrated_rule(calibration, seats, Settings())


def _votes(answered: Sequence[Answered]) -> Iterator[tuple[Answers, str | None, int]]:
    """Each distinct pattern of votes once, with its gold answer and how often it came."""
    alike = Counter((pattern.votes, pattern.gold) for pattern in map(_pattern, answered))
    for (votes, gold), count in alike.items():
        answers = {str(seat): None if v is None else str(v) for seat, v in enumerate(votes)}
        yield answers, None if gold is None else str(gold), count


def _stops(rule: Rule, answers: Answers) -> list[Standing]:
    standings = (rule.standing(answers, asked) for asked in range(1, len(answers) + 1))
    return [standing for standing in standings if standing.settled]


def _samples(calibration: Calibration, answered: Sequence[Answered]) -> Iterator[Sample]:
    rule = _rule(calibration)
    for answers, gold, count in _votes(answered):
        stops = _stops(rule, answers)
        for stop in stops:
            if shares := rule.support(answers, stop.asked).values():
                weight = (1 - _ON_FIRST_STOP) / len(stops) + _ON_FIRST_STOP * (stop is stops[0])
                top = max(shares)
                yield Sample(top, top / sum(shares), stop.answer == gold, weight * count)


def _courses(calibration: Calibration, answered: Sequence[Answered]) -> list[_Course]:
    rule = _rule(calibration)
    return [_Course(_stops(rule, votes), gold, count) for votes, gold, count in _votes(answered)]


def _heard_out(courses: Sequence[_Course]) -> list[_Course]:
    return [replace(course, stops=course.stops[-1:]) for course in courses]


def _levels(held_out: Sequence[_Course], fitted: Sequence[_Course]) -> tuple[Level, ...]:
    """Of thresholds that fare alike, the strictest."""
    levels: dict[tuple[int, ...], Level] = {}
    for threshold in _THRESHOLDS:
        decided, wrong, foreseen = _fare(held_out, threshold)
        again = _fare(fitted, threshold)[:2]
        if decided and again[0]:
            level = Level(
                confidence=threshold, decided=decided, wrong=wrong, foreseen=foreseen, fitted=again
            )
            levels.setdefault((decided, wrong, *again), level)
    return tuple(levels.values())


def _fare(courses: Sequence[_Course], threshold: float) -> tuple[int, int, float]:
    decided, wrong, foreseen = 0, 0, 0.0
    for course in courses:
        end = next(stop for stop in course.stops if stop.ends(threshold))
        if end.decides(threshold):
            decided += course.count
            wrong += course.count * (end.answer != course.gold)
            foreseen += course.count * (1 - end.confidence)
    return decided, wrong, round(foreseen, 1)
