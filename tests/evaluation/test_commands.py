"""`moot eval` and `moot calibrate` on recorded answers, and a calibration's use by `moot ask`."""

import json
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup

from moot.evaluation.conclusions import _times
from tests.commands import seats
from tests.evaluation.panels import invented, written
from tests.inputs.samples import docx


def recorded(*votes, gold="A"):
    return [
        {"id": f"q{n}", "question": f"Q{n}?", "options": ["tea", "milk", "gin"], "gold": gold}
        | {"answers": {m: None if v == "-" else v for m, v in zip("xyz", cast, strict=True)}}
        for n, cast in enumerate(votes)
    ]


def test_the_figures_on_rows_that_can_be_counted_by_hand(cli):
    found = cli("eval", written(recorded("AAB", "ABB", "ABC", "A--", gold="tea")), "--json").json

    methods = {method["name"]: method for method in found["methods"]}
    assert [method["accuracy"] for method in methods.values()] == [1, 0.25, 0, 0.5833, 0.75]
    assert (methods["x"]["wrong_to_right"], methods["y"]["right_to_wrong"]) == (1.67, 1.33)
    assert (methods["plain vote"]["tokens"], methods["plain vote"]["cost"]) == (None, None)
    assert (found["best_single"], found["confidence_kind"]) == ("x", "uncalibrated")
    assert "x, is the better buy" in found["conclusions"][0]
    assert "within noise" in found["conclusions"][1]
    assert [list(row.values()) for row in found["rows"]] == [
        ["q0", "tea", 2, 0.6667, False],
        ["q1", "milk", 3, 0.6667, False],
        ["q2", "tea", 3, 0.3333, True],
        ["q3", "tea", 3, 0.3333, True],
    ]


def test_a_panel_that_is_better_is_said_to_be(cli):
    told = cli("eval", written(recorded(*["AAB", "ABA", "BAA"] * 20))).out
    assert (
        "The panel is worth it" in told
        and "33.3 points ahead of x, which is more than noise" in told
    )
    assert "cross-validated" in told


def test_calibrate_on_some_rows_and_score_on_others(cli):
    assert cli("calibrate", written(invented(400), "a.jsonl"), "--out", "c.json").code == 0
    others = invented(1500, seed=1)
    others[0]["category"] = None
    bounded = ("--calibration", "c.json", "--max-error", 0.15, "--json")

    found = cli("eval", written(others), *bounded).json

    pairs = list(zip(found["rows"], others, strict=True))
    wrong = [row["answer"] != given["gold"] for row, given in pairs if not row["escalated"]]
    assert len(wrong) > 750 and sum(wrong) / len(wrong) <= 0.15
    assert found["notices"] == []
    assert "fitted on 400 of these 400" in cli("eval", "a.jsonl", *bounded).json["notices"][0]


def test_the_report_keeps_names_as_text_and_loads_nothing(cli):
    name = '<img src="x" onerror="alert(1)">'
    cli("eval", written(invented(12, skills={name: 0.9, "b": 0.5})), "--out", "report.html")
    page = BeautifulSoup(Path("report.html").read_text("utf-8"), "html.parser")
    assert page.select("img, script, link") == []
    assert len(page.select(".scatter circle")) == 4 and name in page.table.text


@pytest.mark.parametrize(
    ("command", "told"),
    [
        ("eval rows.jsonl --max-error 0.15", "needs --calibration"),
        ("eval rows.jsonl --calibration c.json --max-error 0.15", "12 rows are too few"),
        ("eval rows.jsonl --calibration c.json --max-error 15", "less than 1"),
        ("eval rows.jsonl --calibration rows.jsonl", "not a calibration"),
        ("eval rows.jsonl --calibration newer.json", "newer version"),
        ("eval other.jsonl --calibration c.json", "for another panel"),
        ("eval rows.jsonl --protocol delphi", "recorded"),
        ("eval rows.jsonl --protocol jury", "Unknown protocol"),
        ("eval rows.jsonl --out nowhere/report.html", "can't be written"),
        ("calibrate rows.jsonl --out rows.jsonl", "would overwrite"),
        ("calibrate rows.jsonl --out other.jsonl", "overwrite other.jsonl, which is not a calib"),
        ("eval rows.jsonl --calibration other.jsonl", "QUESTIONS --out FILE"),
        ("eval rows.jsonl --calibration notes.docx", "not a calibration"),
        ("eval notes.docx", "as a sheet named .csv or .xlsx"),
        ("jury notes.docx", "must be YAML, TOML or JSON"),
        ("audit notes.docx", "Save the transcript as plain text"),
        ("eval rows.jsonl other.jsonl", "'other.jsonl' is left over"),
        ("ask Which one? --motion", "Put quotation marks"),
        ("calibrate rows.jsonl --out d.json --limit 5", "Too few rows"),
        ("ask Which? --option a --option b --calibration c.json", "for another panel"),
        ("ask Which? --option a --option b --max-error 0.1", "needs --calibration"),
        ("serve --port 0 --calibration c.json", "for another panel"),
        ("ask Which? --protocol evaluation", "moot eval"),
        ("jury example --calibration c.json", "its own rule"),
    ],
)
def test_refusals(cli, command, told):
    written(invented(12), "other.jsonl")
    cli("calibrate", written(recorded(*["AAA"] * 12)), "--out", "c.json")
    Path("newer.json").write_text(json.dumps({"format": "moot-calibration", "version": 2}))
    Path("notes.docx").write_bytes(docx(""))
    result = cli(*command.split())
    assert (result.code, result.out) == (2, "") and told in result.err


def test_recorded_names_serve_a_live_panel_in_any_order(cli, voters):
    skills = {"red-0": 0.95, "green-1": 0.45, "green-2": 0.45}
    cli("calibrate", written(invented(300, skills=skills)), "--out", "c.json")
    question = ("ask", "Which?", "--option", "red", "--option", "green", "--calibration", "c.json")

    verdict = cli(*question, *seats(voters, "green-1", "red-0", "green-2"), "--json").json

    assert (verdict["answer"], verdict["confidence_kind"]) == ("red", "calibrated")
    assert "had 5 options or more" in " ".join(verdict["notices"])
    Path("c.json").unlink()
    assert "calibrated on labelled questions" in cli("show", "last").out
    assert "calibrated on labelled questions" in cli("export", "last", "--format", "html").out


def test_a_live_evaluation_shows_its_progress_apart_from_its_result(cli, voters):
    rows = written(invented(2), without=["answers"])
    result = cli(
        "eval", rows, *seats(voters, "red-0", "red-1"), "--protocol", "vote,auto", "--json"
    )
    assert [method["calls"] for method in result.json["methods"]] == [1, 1, 2, 2, 2, 2]
    assert "2 of 2 questions, 4 calls" in result.err
    for command, told in {
        "resume last": "run the same `moot eval`",
        "resume last --retry-failed": "run the same `moot eval`",
        "stability last": "moot runs",
    }.items():
        refused = cli(*command.split())
        assert refused.code == 2 and told in refused.err


@pytest.mark.parametrize(("count", "alike"), [(30, False), (60, False), (60, True)])
def test_the_order_of_rows_and_of_their_answers_has_no_say(cli, count, alike):
    rows = [row | ({"question": "Which is true?"} if alike else {}) for row in invented(count)]
    turned = [row | {"answers": dict(reversed(row["answers"].items()))} for row in rows]
    Random(0).shuffle(turned)

    first, second = (cli("eval", written(each), "--json").json for each in (rows, turned))

    assert {row["id"]: row for row in first["rows"]} == {row["id"]: row for row in second["rows"]}


def test_a_large_multiple_is_written_out():
    best, panel = (SimpleNamespace(cost=cost, calls=1) for cost in (0.001, 0.12))
    assert _times(panel, best) == "120 times the cost"
