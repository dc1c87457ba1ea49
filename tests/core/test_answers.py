import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.core import answers
from moot.core.answers import Unreadable
from moot.core.question import Question
from moot.core.replies import find_fields, prose_so_far

CHOICE = Question(text="Which?", kind="choice", options=("Postgres", "SQLite", "A flat file"))
MOTION = Question(text="Go?", kind="motion")
LABELS = ["Response A", "Response B"]


@pytest.mark.parametrize(
    "said",
    [
        "B",
        "b)",
        "(B)",
        "B.",
        "**B**",
        "Option B",
        "sqlite",
        "SQLite.",
        "B) SQLite",
        "B - SQLite",
        "SQLite (it is simpler)",
        '"SQLite"',
    ],
)
def test_ways_of_choosing_an_option(said):
    assert answers.read_position(said, CHOICE) == "SQLite"


@pytest.mark.parametrize(
    "said", ["D", "A or B", "A) SQLite", "not SQLite", "SQLite, or Postgres", "", None, ["B"], 2]
)
def test_an_unclear_choice_is_not_guessed(said):
    with pytest.raises(Unreadable):
        answers.read_position(said, CHOICE)


@pytest.mark.parametrize(
    ("options", "said", "meant"),
    [
        (("B", "A"), "A", "A"),
        (("B", "A"), "a)", "A"),
        (("Postgres", "A flat file"), "a flat file", "A flat file"),
        (("C", "C++", "C#"), "c++", "C++"),
        (("10", "20"), 20, "20"),
        (("0.5", ".5x", "5"), "5", "5"),
    ],
)
def test_an_options_own_text_comes_before_letters(options, said, meant):
    assert answers.read_position(said, Question(text="?", kind="choice", options=options)) == meant


@pytest.mark.parametrize(
    ("said", "stance"),
    [
        ("for", "FOR"),
        ("**Yes**", "FOR"),
        ("Against.", "AGAINST"),
        (False, "AGAINST"),
        ("CONDITIONAL: if tested", "CONDITIONAL"),
    ],
)
def test_stances(said, stance):
    assert answers.read_position(said, MOTION) == stance


@pytest.mark.parametrize(
    "said",
    ["not for", "for or against", "Yes, if tested", "FOR, but only after an audit", "No idea"],
)
def test_an_unclear_stance_is_not_guessed(said):
    with pytest.raises(Unreadable):
        answers.read_position(said, MOTION)


@pytest.mark.parametrize(
    ("said", "number"),
    [
        ("$1,200", 1200),
        ("1.2k", 1200),
        ("1 200", 1200),
        ("about 3 million users", 3e6),
        ("$5m", 5e6),
        ("1.2 M", 1.2e6),
        ("$3 B", 3e9),
        ("3 millions", 3e6),
        ("2 hundred thousand", 2e5),
        ("5 lakh", 5e5),
        ("−4.5", -4.5),
        ("-$20", -20),
        ("1e3", 1000),
        ("12%", 12),
        ("5 km", 5),
        ("5km", 5),
        (".5", 0.5),
        (7, 7),
    ],
)
def test_numbers(said, number):
    assert answers.read_number(said) == number


@pytest.mark.parametrize(
    "said", ["10-20", "1,2", "3/4", "5m", "NaN", float("nan"), float("inf"), "1e999", True, "many"]
)
def test_an_unclear_number_is_not_guessed(said):
    with pytest.raises(Unreadable):
        answers.read_number(said)


@pytest.mark.parametrize("said", [0.8, 80, "80%", "80 %", "0.8", ".8", "8/10", "**80%**"])
def test_confidence(said):
    assert answers.read_confidence(said) == pytest.approx(0.8)


@pytest.mark.parametrize("said", ["NaN", float("nan"), 150, -0.2])
def test_an_impossible_confidence_is_refused(said):
    with pytest.raises(Unreadable):
        answers.read_confidence(said)


@pytest.mark.parametrize(
    "said",
    [
        None,
        "",
        "None.",
        "null",
        "N/A",
        False,
        "No objections from me.",
        "No concerns.",
        "None identified.",
        "None - I agree.",
        "I don't object.",
        "No blocking objection; the plan is sound.",
    ],
)
def test_ways_of_having_no_objection(said):
    assert answers.read_objection(said) is None


@pytest.mark.parametrize(
    "said", ["None of these is safe.", "No backups exist.", "No objection, but it is illegal."]
)
def test_objections_that_start_like_none(said):
    assert answers.read_objection(said) == said


def test_a_side_issue_costs_no_vote():
    reply = 'Set `{"acks": all}` first.\n**Position:** B'
    assert find_fields(reply, ["text", "position"])["position"] == "B"
    assert answers.read_confidence("70-80%") is None


@pytest.mark.parametrize(
    "said",
    [
        ["Response B", "Response A"],
        ["b", "a"],
        "B > A",
        "1. Response B\n2. **Response A** - weak",
        "Response B, Response A",
    ],
)
def test_rankings(said):
    assert answers.read_ranking(said, LABELS) == ("Response B", "Response A")


@pytest.mark.parametrize(
    "reply",
    [
        '{"text": "Simple.", "position": "B"}',
        'Sure!\n```json\n{"text": "Simple.", "position": "B"}\n```\nHope that helps.',
        '{"Text": "Simple.", "Answer": "B"}',
        "Simple.\n\n**Position:** B",
        "**Final answer**: B\nSimple.",
        "## Reasoning\nSimple.\n## Position\nB",
    ],
)
def test_fields_are_found_as_models_write_them(reply):
    assert find_fields(reply, ["text", "position"]) == {"text": "Simple.", "position": "B"}


@pytest.mark.parametrize(
    "reply",
    [
        '{"text": "Simple.",\n"position": "B"',
        '{"text": "x", "position": NaN}',
        '{"position": "A", "position": "B"}',
        '{"position": "A"} or {"position": "B"}',
        "Position: A\nPosition: B",
        '{"a":' * 100_000,
    ],
    ids=range(6),
)
def test_a_broken_or_double_reply_is_refused(reply):
    with pytest.raises(Unreadable):
        find_fields(reply, ["text", "position"])


def test_a_ranking_follows_its_label():
    reply = "Response A is thin.\n\nFINAL RANKING:\n1. Response B\n\n2. Response A\n\nThanks."
    ranking = find_fields(reply, ["text", "ranking"])["ranking"]
    assert answers.read_ranking(ranking, LABELS) == ("Response B", "Response A")


def test_prose_is_streamed_out_of_unfinished_json():
    reply = '```json\n{"text": "Use \\"WAL\\" mode.", "position": "B"}\n```'
    seen = [prose_so_far(reply[:end]) for end in range(len(reply) + 1)]
    assert all('Use "WAL" mode.'.startswith(prose) for prose in seen)
    assert seen[-1] == 'Use "WAL" mode.'


anything = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text("AaBb 1.,-$k%()[]\n>"),
    st.lists,
    max_leaves=3,
)


@given(anything)
def test_a_reader_gives_a_valid_value_or_says_unreadable(value):
    with contextlib.suppress(Unreadable):
        assert answers.read_position(value, CHOICE) in CHOICE.options
    with contextlib.suppress(Unreadable):
        assert 0 <= (answers.read_confidence(value) or 0) <= 1
    with contextlib.suppress(Unreadable):
        assert sorted(answers.read_ranking(value, LABELS)) == LABELS
    with contextlib.suppress(Unreadable):
        assert answers.read_remark(value) != ""
