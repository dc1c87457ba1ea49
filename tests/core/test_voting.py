from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.core.tally import count_choice
from moot.core.voting import estimate, schulze

NAMES = list("ABCDE")
whole = st.lists(st.tuples(st.permutations(NAMES), st.integers(1, 3)), min_size=1, max_size=9)
partial = whole.map(lambda ballots: [(r[: 2 + w], w) for r, w in ballots])


def margin(ballots, a, b):
    return sum(w if r.index(a) < r.index(b) else -w for r, w in ballots)


def test_schulze_on_the_example_from_its_paper():
    votes = {"ACBED": 5, "ADECB": 5, "BEDAC": 8, "CABED": 3, "CAEBD": 7, "CBADE": 2}
    votes |= {"DCEBA": 7, "EBADC": 8}
    assert schulze(NAMES, votes.items()) == [["E"], ["A"], ["C"], ["B"], ["D"]]


@given(partial)
def test_every_candidate_is_placed_once(ballots):
    assert sorted(name for tier in schulze(NAMES, ballots) for name in tier) == NAMES


@given(whole)
def test_a_candidate_that_beats_every_other_wins_alone(ballots):
    unbeaten = [a for a in NAMES if all(margin(ballots, a, b) > 0 for b in NAMES if b != a)]
    assert schulze(NAMES, ballots)[0] == unbeaten or not unbeaten


@given(partial, st.permutations(NAMES), st.randoms())
def test_the_order_of_ballots_and_candidates_is_irrelevant(ballots, order, random):
    shuffled = random.sample(ballots, len(ballots))
    assert list(map(sorted, schulze(order, shuffled))) == schulze(NAMES, ballots)


@given(whole)
def test_opposite_ballots_cancel_into_a_tie(ballots):
    assert schulze(NAMES, [*ballots, *((r[::-1], w) for r, w in ballots)]) == [NAMES]


@given(whole)
def test_a_unanimous_preference_is_never_reversed(ballots):
    place = {name: i for i, tier in enumerate(schulze(NAMES, ballots)) for name in tier}
    for a, b in permutations(NAMES, 2):
        if all(r.index(a) < r.index(b) for r, _ in ballots):
            assert place[a] < place[b]


@given(st.lists(st.sampled_from(["X", "Y", "Z", None]), min_size=1, max_size=12))
def test_an_answer_needs_two_thirds_of_all_seats(seats):
    positions = {str(i): held for i, held in enumerate(seats) if held}
    count = count_choice(positions, {str(i): 1 for i in range(len(seats))}, 2 / 3)
    carried = [p for p in "XYZ" if 3 * seats.count(p) >= 2 * len(seats)]
    assert ([count.answer] if count.answer else []) == carried
    assert bool(count.split) == (not carried)


@given(st.lists(st.integers(-(10**6), 10**6), min_size=1, max_size=12))
def test_quartiles_agree_with_numpy(values):
    found = estimate(values)
    expected = np.percentile(values, [25, 50, 75])
    assert [found.lower_quartile, found.median, found.upper_quartile] == pytest.approx(expected)
