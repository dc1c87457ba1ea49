"""The decision rule, and the bound on its error."""

from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from moot import InputError, Settings
from moot.core.adaptive import calibrated_rule, plain_rule
from moot.core.bounds import at_most, certified, threshold_for
from moot.core.calibration import Level
from moot.evaluation.answers import replayed
from moot.evaluation.calibrating import calibrate, folds
from moot.evaluation.comparison import calibration_error, compare
from moot.inputs.labelled import read_labelled
from tests.evaluation.panels import SKILLS, by_hand, invented, written

SEATS = list("vwxyz")
VOTES = st.lists(st.sampled_from(["A", "A", "B", "C", None]), min_size=5, max_size=5)
WEIGHTS = st.lists(st.sampled_from([0.3, 1, 1.5, 4]), min_size=5, max_size=5)


def heard(rule, votes):
    """The outcome, and who was asked together with whom."""
    answers, waves = {}, []
    while members := rule.next_members(answers):
        waves.append("".join(members))
        answers |= {member: votes[SEATS.index(member)] for member in members}
    return rule.outcome(answers), waves


def gathered(rows):
    return replayed(read_labelled(written(rows)))


@pytest.mark.parametrize(
    ("votes", "answer", "waves"),
    [
        ("BAACC", "A", ["xw"]),
        ("AABAA", "A", ["xw", "y", "v"]),
        (["A", "A", None, "B", "B"], "A", ["xw", "y", "v"]),
    ],
)
def test_the_heaviest_are_asked_first_and_only_as_needed(votes, answer, waves):
    rule = calibrated_rule(by_hand(0.9, 1.1, 1.5, 1, 0.4), SEATS, Settings())
    end, asked = heard(rule, votes)
    assert (end.answer, asked) == (answer, waves)


def test_uncalibrated_it_stops_at_two_thirds_of_the_seats():
    rule = plain_rule(dict.fromkeys(SEATS, 1), Settings())
    end, waves = heard(rule, "AAAAB")
    assert (waves, end.confidence, end.decides(rule.threshold)) == (["vwxy"], 0.8, True)
    end, waves = heard(rule, ["A", None, "A", "A", None])
    assert (waves, end.decides(rule.threshold)) == (["vwxy", "z"], False)


@given(VOTES, WEIGHTS, st.sampled_from([None, 0.15]))
def test_asking_side_by_side_asks_nobody_in_vain(votes, weights, max_error):
    end, waves = heard(
        calibrated_rule(by_hand(*weights), SEATS, Settings(max_error=max_error)), votes
    )
    assert len("".join(waves)) == end.asked


@given(VOTES, WEIGHTS)
def test_under_a_bound_stopping_early_decides_what_the_whole_panel_would(votes, weights):
    rule = calibrated_rule(by_hand(*weights), SEATS, Settings(max_error=0.15))
    early, whole = heard(rule, votes)[0], heard(replace(rule, adaptive=False), votes)[0]
    assert whole.asked == 5
    assert early.decides(rule.threshold) == whole.decides(rule.threshold)
    assert early.answer == whole.answer or not whole.decides(rule.threshold)


@pytest.mark.parametrize("max_error", [None, 0.15])
def test_neither_the_gold_nor_an_unasked_answer_has_a_say(max_error):
    calibration, settings = (
        calibrate(gathered(invented(400)).answered, [*SKILLS]),
        Settings(max_error=max_error),
    )
    order = [s.model for s in sorted(calibration.members, key=lambda s: -s.weight)]
    rows = invented(100, seed=1)
    before = compare(gathered(rows), settings, calibration).rows
    for row, result in zip(rows, before, strict=True):
        row["gold"] = "A" if row["gold"] == "E" else "E"
        row["answers"] |= dict.fromkeys(order[result.calls :], row["gold"])
    assert sum(result.calls < 5 for result in before) > 30
    assert compare(gathered(rows), settings, calibration).rows == before


def test_it_learns_who_is_good_and_how_sure_to_be():
    calibration = calibrate(gathered(invented(600)).answered, [*SKILLS])
    weights = [skill.weight for skill in calibration.members]
    assert (max(weights), min(weights)) == (weights[0], weights[-1])
    assert calibration.ease["law"] < 0 < calibration.ease["sums"]

    found = compare(gathered(invented(1500, seed=1)), Settings(), calibration)
    own = found.method("adaptive vote")
    assert own.accuracy >= found.method("plain vote").accuracy - 0.005
    assert own.calls < 3 and found.calibration_error < 0.05


def test_a_copy_of_a_member_does_not_double_its_say():
    rows = invented(500, skills={"ace": 0.75, "bee": 0.75, "cat": 0.75})
    for row in rows:
        row["answers"]["copy"] = row["answers"]["cat"]
    ace, bee, cat, copy = calibrate(gathered(rows).answered, [*rows[0]["answers"]]).members
    assert cat.weight == copy.weight < 0.75 * min(ace.weight, bee.weight)


def test_the_bound_holds_in_simulation():
    """Of rules learned on samples from one population, 1 in 20 may pass the bound on it."""
    population = gathered(invented(1200, seed=7))
    rows = [replace(each, row=replace(each.row, category="")) for each in population.answered]
    kinds = Counter((tuple(each.blind.values()), each.row.gold) for each in rows)
    errors = []
    for seed in range(40):
        calibration = calibrate(Random(seed).sample(rows, 150), [*SKILLS])
        if certified(calibration.levels, 0.15):
            rule = calibrated_rule(calibration, SEATS, Settings(max_error=0.15))
            outcomes = Counter()
            for (votes, gold), count in kinds.items():
                end = rule.standing(dict(zip(SEATS, votes, strict=True)), 5)
                outcomes[end.answer == gold] += count * end.decides(rule.threshold)
            errors.append(outcomes[False] / outcomes.total())
    assert len(errors) >= 25
    assert sum(error > 0.15 for error in errors) <= 2
    assert max(errors) > 0.11  # It is not held by being timid.


def test_a_panel_whose_surest_answers_just_miss_the_bound_is_rarely_passed():
    random = Random(0)

    def levels():
        wrong = 0
        for step in range(1, 11):
            wrong += sum(random.random() < 0.151 for _ in range(30))
            yield Level(
                confidence=1 - step / 50, decided=30 * step, wrong=wrong, foreseen=step**2 / 2
            )

    assert 0 < sum(bool(certified(list(levels()), 0.15)) for _ in range(400)) <= 400 * 0.05


@pytest.mark.parametrize(
    ("wrong", "trials", "rate"), [(0, 19, 0.15), (60, 520, 0.15), (900, 9000, 0.1)]
)
def test_the_binomial_tail(wrong, trials, rate):
    assert at_most(wrong, trials, rate) == pytest.approx(binom.cdf(wrong, trials, rate))


def test_a_refusal_says_how_many_rows_would_do():
    def flawless(rows):
        return [Level(confidence=0.9, decided=rows, wrong=0, foreseen=0.5)]

    assert threshold_for(flawless(19), 19, 0.15) == 0.9
    with pytest.raises(InputError, match=r"18 rows are too few. .* about 29 or more.* is 0.16"):
        threshold_for(flawless(18), 18, 0.15)
    with pytest.raises(InputError, match="too few to tell"):
        threshold_for([Level(confidence=0.7, decided=12, wrong=2, foreseen=2)], 12, 0.15)
    with pytest.raises(InputError, match="wrong too often"):
        threshold_for([Level(confidence=0.7, decided=500, wrong=150, foreseen=150)], 500, 0.15)


def test_no_question_is_scored_by_a_fit_that_saw_it():
    rows = invented(60)
    answered = gathered([*rows, *(row | {"id": f"again {row['id']}"} for row in rows)]).answered
    parts = list(folds(answered))
    assert sorted(str(e.row.id) for _, test in parts for e in test) == sorted(
        str(e.row.id) for e in answered
    )
    for train, test in parts:
        assert not {e.row.question.text for e in train} & {e.row.question.text for e in test}


def test_calibration_error():
    assert calibration_error([(0.95, 1), (0.95, 0), (0.25, 0), (1, 1)]) == (0.9 + 0.25) / 4
