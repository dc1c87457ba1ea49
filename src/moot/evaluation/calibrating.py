"""Learns a calibration from a panel's blind answers to labelled questions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from moot.core.adaptive import Answers, Rule, Standing, calibrated_rule
from moot.core.calibration import Calibration, Curve, Level, Skill
from moot.core.errors import InputError
from moot.core.settings import Settings
from moot.evaluation.answers import Answered
from moot.evaluation.fitting import Pattern, Sample, fit_curve, fit_ease, fit_weights

FEWEST_ROWS = 10
FOLDS = 5
PATIENCE = 0.5
# A number has no list of options. This stands in for how many wrong ones are plausible.
_UNCHOSEN_NUMBERS = 20
# The curve must hold where a vote first settles, and also wherever an error bound takes it on to.
_ON_FIRST_STOP = 0.4
_FEWEST_IN_CATEGORY = 5
_MOST_CATEGORIES = 100
_THRESHOLDS = [n / 400 for n in (*range(399, 320, -1), *range(320, 200, -4), *range(200, -1, -20))]


def check_enough(rows: int) -> None:
    if rows < FEWEST_ROWS:
        raise InputError(
            f"Too few rows to calibrate on: {rows}. It takes at least {FEWEST_ROWS}, and some "
            "hundreds to bound the error."
        )


def calibrate(answered: Sequence[Answered], models: Sequence[str]) -> Calibration:
    """`models` are those of the members, in the order of each row's answers."""
    check_enough(len(answered))
    kept = _with_ease(learn(answered, models), answered)
    others = [(_with_ease(learn(train, models), train), test) for train, test in folds(answered)]
    update = {
        "levels": _levels(kept, others, answered, by_category=False),
        "category_levels": _levels(kept, others, answered, by_category=True),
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
    keys = prints if len(set(prints)) >= FEWEST_ROWS else [str(each.row.id) for each in answered]
    fold_of = {key: n % FOLDS for n, key in enumerate(sorted(set(keys)))}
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
    return calibrated_rule(calibration, _seats(calibration), Settings())


def _seats(calibration: Calibration) -> list[str]:
    return [str(seat) for seat in range(len(calibration.members))]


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


def _with_ease(calibration: Calibration, answered: Sequence[Answered]) -> Calibration:
    grouped: defaultdict[str, list[Answered]] = defaultdict(list)
    for each in answered:
        if each.row.category:
            grouped[each.row.category].append(each)
    largest = sorted(grouped, key=lambda name: (-len(grouped[name]), name))[:_MOST_CATEGORIES]
    ease = {
        name: fit_ease(calibration.curve, list(_samples(calibration, grouped[name])))
        for name in sorted(largest)
        if len(grouped[name]) >= _FEWEST_IN_CATEGORY
    }
    return calibration.model_copy(update={"ease": ease if len(ease) > 1 else {}})


def _levels(
    kept: Calibration,
    others: Sequence[tuple[Calibration, Sequence[Answered]]],
    answered: Sequence[Answered],
    *,
    by_category: bool,
) -> tuple[Level, ...]:
    """Each of the kept rule's thresholds, tried on rows that were held out of a fit like it.

    A fold gets the threshold at which it decides as many questions as the kept rule does. Its
    confidences all sit a little higher or lower, so the same figure would make it another rule.
    """

    def forecasts(learned: Calibration, rows: Sequence[Answered]) -> list[tuple[float, bool]]:
        rows = [each for each in rows if not by_category or each.row.category in kept.ease]
        return list(_forecasts(learned, rows, by_category))

    own = [confidence for confidence, _ in forecasts(kept, answered)]
    tried = [
        (_reach(confidence for confidence, _ in forecasts(other, answered)), forecasts(other, test))
        for other, test in others
    ]
    levels: dict[int, Level] = {}
    for threshold in _THRESHOLDS if own else ():
        count = sum(confidence >= threshold for confidence in own)
        decided = []
        for reach, held_out in tried if count and count not in levels else ():
            alike = min(reach, key=lambda confidence: abs(reach[confidence] - count))
            decided += [forecast for forecast in held_out if forecast[0] >= alike]
        if decided:
            levels[count] = Level(
                confidence=threshold,
                decided=len(decided),
                wrong=sum(not right for _, right in decided),
                foreseen=round(sum(1 - confidence for confidence, _ in decided), 1),
            )
    return tuple(levels.values())


def _forecasts(
    calibration: Calibration, answered: Sequence[Answered], by_category: bool
) -> Iterator[tuple[float, bool]]:
    """The whole panel's confidence in each answer that it gives, and whether it is right."""
    rule = _rule(calibration)
    rules = {
        name: replace(rule, curve=calibration.curve.shifted(ease))
        for name, ease in (calibration.ease.items() if by_category else ())
    }
    for each in answered:
        votes = dict(zip(_seats(calibration), each.blind.values(), strict=True))
        end = rules.get(each.row.category, rule).standing(votes, len(votes))
        if end.answer is not None:
            yield end.confidence, end.answer == each.row.gold


def _reach(confidences: Iterable[float]) -> dict[float, int]:
    """How many are at least as high as each."""
    return {value: count for count, value in enumerate(sorted(confidences, reverse=True), 1)}
