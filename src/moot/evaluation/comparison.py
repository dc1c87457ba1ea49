"""Scores every method on the same rows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import inf
from statistics import fmean
from typing import Literal

from moot.core.adaptive import Rule, calibrated_rule, plain_rule
from moot.core.calibration import Calibration
from moot.core.errors import InputError
from moot.core.evaluations import ADAPTIVE, VOTE, Evaluation, Method
from moot.core.intervals import paired_scores, proportion
from moot.core.labelled import Labelled
from moot.core.settings import Settings
from moot.core.verdict import total_usage
from moot.evaluation.answers import Answered, Gathered
from moot.evaluation.conclusions import conclusions
from moot.evaluation.methods import Attempt, adaptive_vote, by_protocol, plain_vote, single
from moot.inputs.calibrations import seated

FEWEST_TO_CROSS_VALIDATE = 50
_BANDS = 10

Basis = Literal["calibration", "cross_validation", "seats"]
Kind = Literal["single", "vote", "adaptive", "protocol"]


def compare(gathered: Gathered, settings: Settings, calibration: Calibration | None) -> Evaluation:
    answered = gathered.answered
    basis, rules, notices = _rules(gathered, settings, calibration)
    adaptive = [adaptive_vote(each, rules[each.row.id], settings) for each in answered]
    singles = {name: [single(each, name) for each in answered] for name in gathered.models}
    vote = [plain_vote(each) for each in answered]
    best = max(singles, key=lambda name: _rank(singles[name]))
    tried: list[tuple[str, Kind, Sequence[Attempt]]] = [
        *((name, "single", attempts) for name, attempts in singles.items()),
        (VOTE, "vote", vote),
        (ADAPTIVE, "adaptive", [attempt for attempt, _ in adaptive]),
        *(
            (f"{name} protocol", "protocol", [by_protocol(each, name) for each in answered])
            for name in answered[0].protocols
        ),
    ]
    methods = [_method(*each, vote, singles[best]) for each in tried]
    return Evaluation(
        questions=len(answered),
        conclusions=tuple(conclusions(methods, best, settings.max_error)),
        methods=tuple(methods),
        best_single=best,
        basis=basis,
        confidence_kind="uncalibrated" if basis == "seats" else "calibrated",
        calibration_error=calibration_error([(r.confidence, a.score) for a, r in adaptive]),
        max_error=settings.max_error,
        left_out=tuple(gathered.left_out),
        usage=gathered.spent,
        notices=(*gathered.notices, *notices),
        rows=tuple(row for _, row in adaptive),
    )


def calibration_error(forecasts: Sequence[tuple[float, float]]) -> float:
    """From each row's confidence and score."""
    gaps: defaultdict[int, float] = defaultdict(float)
    for confidence, score in forecasts:
        gaps[min(int(confidence * _BANDS), _BANDS - 1)] += confidence - score
    return round(sum(map(abs, gaps.values())) / len(forecasts), 4)


def rules_by_category(
    calibration: Calibration, seats: Sequence[str], settings: Settings, rows: Sequence[Labelled]
) -> dict[str, Rule]:
    """Raises InputError if the bound can be held for none of the rows."""
    known = {
        row.category: row.category if row.category in calibration.ease else None for row in rows
    }
    rules, refusals = {}, []
    for category in dict.fromkeys(known.values()):
        try:
            own = settings.model_copy(update={"category": category})
            rules[category] = calibrated_rule(calibration, seats, own)
        except InputError as error:
            refusals.append(error)
            rules[category] = replace(
                calibrated_rule(calibration, seats, Settings()), threshold=inf
            )
    if len(refusals) == len(rules):
        raise refusals[0]
    return {given: rules[category] for given, category in known.items()}


def _rules(
    gathered: Gathered, settings: Settings, calibration: Calibration | None
) -> tuple[Basis, Mapping[object, Rule], list[str]]:
    """The rule for each row, by id. Unless it is given, none was fitted on its own row."""
    answered, seats, models = gathered.answered, list(gathered.models), [*gathered.models.values()]
    if calibration:
        by_category = rules_by_category(
            seated(calibration, models), seats, settings, [e.row for e in answered]
        )
        given: dict[object, Rule] = {e.row.id: by_category[e.row.category] for e in answered}
        unbound = sum(rule.threshold > 1 for rule in given.values())
        notice = (
            f"The calibration can't hold the bound for {unbound:,} of the rows, by whether it "
            "knows their category, so those all go to a person."
        )
        return (
            "calibration",
            given,
            [*_misuse(calibration, answered), *([notice] if unbound else [])],
        )
    if len(answered) < FEWEST_TO_CROSS_VALIDATE:
        rule = plain_rule(gathered.weights, settings)
        return "seats", {each.row.id: rule for each in answered}, []
    from moot.evaluation.calibrating import folds, learn  # SciPy is slow to import.

    rules: dict[object, Rule] = {}
    for train, test in folds(answered):
        rule = calibrated_rule(learn(train, models), seats, settings)
        rules |= {each.row.id: rule for each in test}
    return "cross_validation", rules, []


def _misuse(calibration: Calibration, answered: Sequence[Answered]) -> list[str]:
    known = set(calibration.fitted_on.split())
    seen = sum(each.row.fingerprint in known for each in answered)
    warning = (
        f"The calibration was fitted on {seen:,} of these {len(answered):,} questions, which "
        "flatters the adaptive vote. Score it on others, or leave out --calibration."
    )
    return [warning] if seen else []


def _rank(attempts: Sequence[Attempt]) -> tuple[float, float]:
    """The more accurate and, of equals, the cheaper."""
    return sum(each.score for each in attempts), -sum(each.usage.known_cost for each in attempts)


def _method(
    name: str,
    kind: Kind,
    attempts: Sequence[Attempt],
    vote: Sequence[Attempt],
    best: Sequence[Attempt],
) -> Method:
    rows, usage = len(attempts), total_usage(each.usage for each in attempts)
    changes = [own.score - other.score for own, other in zip(attempts, vote, strict=True)]
    gains = [own.score - other.score for own, other in zip(attempts, best, strict=True)]
    errors = [1 - each.score for each in attempts if each.decided]
    return Method(
        name=name,
        kind=kind,
        accuracy=round(fmean(each.score for each in attempts), 4),
        interval=proportion(sum(each.score for each in attempts), rows),
        calls=round(usage.calls / rows, 4),
        tokens=round((usage.input_tokens + usage.output_tokens) / rows, 1) or None,
        cost=None if usage.cost is None else round(usage.cost / rows, 10),
        against_vote=paired_scores(changes),
        against_best_single=paired_scores(gains),
        right_to_wrong=round(sum(-change for change in changes if change < 0), 2),
        wrong_to_right=round(sum(change for change in changes if change > 0), 2),
        decided=None if attempts[0].decided is None else round(len(errors) / rows, 4),
        decided_error=proportion(sum(errors), len(errors)) if errors else None,
    )
