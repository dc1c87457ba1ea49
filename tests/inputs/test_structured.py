from pathlib import Path

import pytest

from moot.core.base import Record
from moot.core.errors import InputError
from moot.core.panel import Member, Panel
from moot.core.question import Question
from moot.inputs.structured import parse_data, read_data, validated

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.YML", "n: [Zoë, 1]"), ("a.toml", 'n = ["Zoë", 1]'), ("a.json", '{"n": ["Zoë", 1]}')],
)
def test_each_format_in_a_windows_encoding(name, text):
    Path(name).write_bytes((text + "\r\n").encode("utf-16"))
    assert read_data(name) == {"n": ["Zoë", 1]}


def test_yaml_keeps_what_was_typed():
    data = parse_data("on: [yes, No, off, 12:30, 007, 2026-01-02, true, 0.5, 1e-3, ~]", "a.yaml")
    assert data == {"on": ["yes", "No", "off", "12:30", "007", "2026-01-02", True, 0.5, 1e-3, None]}


def test_yaml_changes_no_label_and_numbers_still_count():
    assert parse_data("[1.10, +1, “a”, ‘it’s’, “a” or “b”] # c", "a.yaml") == (
        ["1.10", "+1", "a", "it’s", "“a” or “b”"]
    )
    assert parse_data("[1,2,3]", "a.yaml") == [1, 2, 3]
    seat = parse_data("{name: A, model: m, temperature: 0.50, weight: +2}", "a.yaml")
    assert validated(Member, seat) == Member(name="A", model="m", temperature=0.5, weight=2)


def test_yaml_merges_may_override():
    assert parse_data("a: &a {x: 1, y: 1}\nb: {<<: *a, x: 2}", "a.yaml")["b"] == {"x": 2, "y": 1}


FAULTS = [
    ("a.yaml", "a: 1\nb: 2\na: 3", "a.yaml, line 3: the key 'a' is given twice"),
    ("a.toml", "a = 1\na = 3\n", "a.toml, line 2: this key is given twice"),
    ("a.json", '{"a": {"b": "}"},\n"b": 1,\n"a": 2}', "the key 'a' is given twice"),
    ("a.json", "{}\n{}", "line 2: a second value"),
    ("a.json", '{"a": “b”}', "line 1: .*curly quotes"),
    ("a.json", '{"a": 1,\n}', "no comma after the last item"),
    ("a.json", '{"a": 1,5}', "with a decimal point"),
    ("a.toml", "a = 1\nb = “c”", "line 2: Replace the curly quotes"),
    ("a.toml", "a = 1,5", "line 1: Write a number with a decimal point"),
    ("a.toml", r'a = "C:\Users\me"', "line 1: .*a backslash starts an escape"),
    ("a.toml", r'a = "C:\data"', "line 1: .*a backslash starts an escape"),
    ("a.toml", "a." * 100_000 + "a = 1", "limit of 50 levels"),
    ("a.yaml", r'a: "C:\Users\me"', "line 1: .*a backslash starts an escape"),
    ("a.yaml", "a: [“Yes, now”, “No”]", "line 1: Replace the curly quotes"),
    ("a.yaml", "a: 1\nb: Exhibit #3 shows it", "line 2: a # starts a comment"),
    ("a.yaml", "a: [$1,000, $2,000]", "line 1: a comma splits a number"),
    ("a.yaml", "a: 250.000", "line 1: 250.000 could mean 250 or 250000"),
    ("a.yaml", "a: !!bool maybe", "does not fit its !! tag"),
    ("a.yaml", "a: !!timestamp soon", "line 1: a ! starts a tag"),
    ("a.yaml", "a:\n\tb: 1", "line 2: YAML allows no tab"),
    ("a.yaml", "a: b: c", "line 1: .* holds a colon"),
    ("a.yaml", "a: 1\nb: \x07", "line 2: remove the control character"),
    ("a.yaml", "a: 1\n---\nb: 1", "line 2: expected a single document"),
    ("a.yaml", "a: !!python/name:os.getcwd", "line 1: a ! starts a tag"),
    ("a.yaml", "a: &a [*a]", "alias refers to the value that holds it"),
    ("a.yaml", BOMB, "limit of 100,000 values"),
    ("a.yaml", "#" * 2_000_001, "limit of 2 MB"),
    ("a.json", '{\n"a": 1,\n"b" 2}', "line 3: not valid JSON"),
    ("a.json", '["NaN",\nNaN]', "NaN is not a number"),
    ("a.json", "```json\n[1,]\n```", "line 2: not valid JSON.*comma"),
    ("a.json", "// note\n[1]", "line 1: not valid JSON. It allows no comments"),
    ("a.ini", "", "must be YAML, TOML or JSON"),
    *[
        (name, start + "[" * depth + "]" * depth, "limit of 50 levels")
        for name, start in [("a.yaml", ""), ("a.json", ""), ("a.toml", "a = ")]
        for depth in (60, 5000)
    ],
]


@pytest.mark.parametrize(("name", "text", "message"), FAULTS, ids=range(len(FAULTS)))
def test_faults_name_the_file_and_line(name, text, message):
    with pytest.raises(InputError, match=message):
        parse_data(text, name)


def complaint(model, data, source="p.yaml"):
    with pytest.raises(InputError) as caught:
        validated(model, data, source)
    return str(caught.value)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"temperature": 3}, ".temperature: This should be less than or equal to 2, not 3."),
        ({"temprature": 1}, ": Unknown field 'temprature'. Did you mean 'temperature'?"),
        (
            {"price": {"input": 1, "outpt": 1}},
            ".price: Unknown field 'outpt'. Did you mean 'output'?",
        ),
        (
            {"reasoning_effort": "hgh"},
            ".reasoning_effort: Unknown value 'hgh'. Did you mean 'high'?",
        ),
        ({"name": None}, ".name: This is empty. Give it a value, or remove it."),
        ({"name": 7}, ".name: This should be text. Put it in quotes."),
        ({"price": {"input": 1}}, ".price.output: This is required. Add it."),
    ],
)
def test_a_fault_is_placed_and_explained(fields, message):
    seat = {"name": "A", "model": "m"}
    data = {"members": [seat | fields], "chair": seat}
    assert complaint(Panel, data) == "p.yaml: members[0]" + message


def test_a_validators_own_message_passes_through():
    message = "The question is empty. Say what the panel should decide."
    assert complaint(Question, {"text": " "}, "") == message


def test_a_union_gives_one_complaint():
    class Seats(Record):
        seats: dict[str, str | Member]

    data = {"seats": {"x": {"name": "A", "modle": "m"}}}
    assert complaint(Seats, data) == "p.yaml: seats.x: Unknown field 'modle'. Did you mean 'model'?"


def test_a_misplaced_key_is_not_echoed():
    assert "sk-1" not in complaint(Member, {"name": "A", "model": "m", "api_key_env": "sk-1"})
