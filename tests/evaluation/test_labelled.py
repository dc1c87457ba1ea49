"""Files of labelled questions."""

from pathlib import Path

import pytest
from openpyxl import Workbook

from moot import InputError
from moot.inputs.labelled import read_labelled
from tests.evaluation.panels import written

HEADER = "question,option_a,option_b,option_c,gold\n"


def sheet(text):
    Path("rows.csv").write_text(text, "utf-8")
    return read_labelled("rows.csv")


def problems(read):
    with pytest.raises(InputError) as caught:
        read()
    return str(caught.value).splitlines()


def row(gold, options=("tea", "milk"), **more):
    return {"question": "Which?", "options": options, "gold": gold, **more}


@pytest.mark.parametrize(
    ("gold", "options", "second"),
    [
        ("B", ["tea", "milk"], "B"),
        ("(b)", ["tea", "milk"], "B"),
        ("B) milk", ["tea", "milk"], "B"),
        (" MILK", ["tea", "milk"], "milk"),
        (4.0, [3, 4], 4),
        ("4", ["3", "4.0"], "4.0"),
        (1, ["2", "1"], 1),
        ("B", ["A", "B"], "B"),
        ("(B)", ["B", "A"], "B"),
        ("Z", ["Y", "Z"], "Z"),
    ],
)
def test_gold_names_an_option_and_answers_take_its_form(gold, options, second):
    (found,) = read_labelled(written([row(gold, options)]))
    assert found.label_of(str(options[1])) == found.gold
    assert found.in_form_of_gold(found.gold) == second


def test_a_gold_that_reads_two_ways_goes_by_the_other_rows_or_is_refused():
    both = row("A", ["B", "A"])
    assert read_labelled(written([both, row("B")]))[0].label_of("B") == "A"
    assert read_labelled(written([both, row("tea")]))[0].label_of("A") == "A"
    (told,) = problems(lambda: read_labelled(written([both])))
    assert "line 1" in told and "Write (A) or (B)" in told


def test_every_bad_row_is_reported_at_once():
    rows = [
        row("A", id=1),
        row("coffee", id=2),
        row("A", id="1"),
        {"id": 4, "gold": 3},
        row(None, id=5),
        row("A", ["tea", "Tea"], id=6),
        row("A", None, id=7),
        row("C", id=8),
    ]
    causes = ["none of the options", "duplicate of that on line 1", "question is missing"]
    causes += ["gold answer is missing", "given twice", "not a number", "letter from A to B"]
    told = problems(lambda: read_labelled(written(rows)))
    for line, (problem, cause) in enumerate(zip(told, causes, strict=True), 2):
        assert problem.startswith(f"rows.jsonl, line {line}: ") and cause in problem


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("question,option_a,option_b\nWhich?,tea,milk\n", "no column 'gold'"),
        ("question,option_a,option_c,gold\nWhich?,tea,milk,A\n", "no column option_b"),
        (f"{HEADER}Which?,tea,,milk,C\n", "line 2: option_b is empty"),
        ("question,gold\nHow many?,1.234\n", "could mean"),
    ],
)
def test_a_sheets_faults_are_named(text, told):
    assert told in problems(lambda: sheet(text))[0]


def test_a_workbook_reads_like_a_csv():
    book = Workbook()
    book.active.append(["Question", "Option A", "Option B", "Option C", "Correct answer"])
    for cells in (["Two and two?", 3, 4.0, None, 4], ["A third?", None, None, None, 0.333]):
        book.active.append(cells)
    book.save("rows.xlsx")

    def essence(rows):
        return [(each.id, each.question.options, each.in_form_of_gold(each.gold)) for each in rows]

    typed = sheet(f"{HEADER}Two and two?,3,4,,4.0\nA third?,,,,0.333\n")
    assert (
        essence(read_labelled("rows.xlsx"))
        == essence(typed)
        == [(1, ("3", "4"), "4"), (2, (), 0.333)]
    )


def test_recorded_rows_may_be_odd():
    answers = {"one": "b", "two": "Q", "three": None, "four": "Dd"}
    (found,) = read_labelled(written([row("B", ["Dd", "DD", "", "DD"], answers=answers)]))
    assert [found.recorded_label(model) for model in answers] == ["B", None, None, "A"]


def test_recorded_and_live_rows_do_not_mix():
    rows = [row("A", answers={"one": "A"}), row("B")]
    assert 'line 2: the row has no "answers"' in problems(lambda: read_labelled(written(rows)))[0]


def test_the_example_sheet():
    rows = read_labelled(Path(__file__).parents[2] / "examples/questions.csv")
    assert (len(rows), rows[0].id, rows[0].gold) == (12, "status-gone", "C")
