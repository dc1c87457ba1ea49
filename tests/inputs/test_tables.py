from datetime import datetime
from pathlib import Path

import pytest
from openpyxl import Workbook

from moot.core.errors import InputError
from moot.inputs.numbers import read_number
from moot.inputs.tables import parse_table, read_table
from tests.inputs.samples import xlsx

ROWS = [{"question": "Tea, or café?", "right_answer": "A"}, {"question": "Why", "right_answer": ""}]


def table(text, required=("question",), **options):
    return parse_table("q.csv", text.encode(), required, **options)


@pytest.mark.parametrize("required", [(), ("question",)])
@pytest.mark.parametrize(
    "text",
    [
        'question,right_answer\n"Tea, or café?",A\nWhy,\n',
        "Question;Right Answer\r\nTea, or café?;A\r\nWhy;\r\n",
        " QUESTION \trightAnswer\nTea, or café?\tA\nWhy\t",
        "```csv\nquestion;right answer\nTea,\u00a0or cafe\u0301?;A\nWhy;\n```\n",
        "| question | right answer |\n|---|:---:|\n| Tea, or café? | A |\n| Why | |\n",
        "question;right answer\nTea, or café?;A;\nWhy;;\n",
        "sep=;\nquestion;right-answer\nTea, or café?;A\nWhy\n",
        "Question\n\nquestion;right answer\nTea, or café?;A\n;\n\nWhy;\n",
        ',Our sheet,,\n,,,\n,question,,right_answer,\n,"Tea, or café?",,A,\n,Why,,,\n',
        'question, right_answer\n "Tea, or café?", A\nquestion, right_answer\nWhy,\n',
    ],
)
def test_untidy_files_read_like_the_clean_one(text, required):
    assert [row.cells for row in table(text, required).rows] == ROWS


def test_rows_know_their_first_line():
    rows = table('sep=,\nTitle\nquestion,a\n"one\r\ntwo",1\n\nthree,2\n').rows
    assert [(row.line, row.cells["question"]) for row in rows] == [(4, "one\ntwo"), (7, "three")]


def test_one_column_keeps_its_commas():
    rows = table("Prompt\nTea, or coffee?\nWhy?\n", aliases={"prompt": "question"}).rows
    assert [row.cells["question"] for row in rows] == ["Tea, or coffee?", "Why?"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "q.csv is empty"),
        ("question,n\nx,1\nTotal,1\n", "line 3: the last row looks like a total"),
        ("question,a\n", "no rows below its header"),
        ("qestion,a\nx,y\n", "line 1: the header has no column 'question'. It has: qestion, a"),
        ("question,Question\nx,y\n", "2 columns mean 'question'"),
        ("question,a\nTea, or not?,y\n", "line 2: the row has more cells"),
        ("question,a\nTea, or not?,y\nMilk, or not?,n\n", "line 2: the row has more cells"),
        ("question,a\nx,y\nTea, or not?,\n", "line 3: the row has more cells"),
        ("question,a\nx,y\nz;w\n", "line 3: the row has another separator"),
        ("question,a,b\n“Tea, or not?”,y\n", "line 2: Replace the curly quotes"),
        ('question,a\nx,y\n"open,y\nz,w\n', "line 3: a quote mark is not closed"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(InputError, match=message):
        table(text)


def test_short_rows_count_in_full_towards_the_limit():
    header = ",".join(f"c{n}" for n in range(2000))
    with pytest.raises(InputError, match="limit of 1,000,000 cells"):
        table(f"question,{header}\n" + "x\n" * 1000)


def test_numbers_in_any_spelling():
    for text in ["1234.5", "1234,5", "1.234,5", "1,234.50", "1\u202f234,5", "1'234.5", "$1,234.5"]:
        assert read_number(text, "") == 1234.5
    spellings = {
        "0,125": 0.125,
        "−2": -2,
        "１．５": 1.5,
        "1.234.567": 1234567,
        "1,5E+03": 1500,
        "5 €": 5,
    }
    assert {text: read_number(text, "") for text in spellings} == spellings
    for text in ["", "nan", "1e999", "1,2,3", "15%", "12 34", "3 kg"]:
        with pytest.raises(InputError, match="is not a number"):
            read_number(text, "")


def test_only_the_column_settles_an_ambiguous_number():
    def first(*cells):
        read = table("question;n\n" + "".join(f"q;{cell}\n" for cell in cells))
        return read.number(read.rows[0], "n")

    assert first("1.234", "0.5") == 1.234
    assert first("1.234", "0,5") == 1234
    for others in (["7"], ["0.5", "0,5"]):
        with pytest.raises(
            InputError, match=r"line 2, column 'n': '1.234' could mean 1.234 or 1234"
        ):
            first("1.234", *others)


def workbook(**sheets):
    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save("q.xlsx")
    return Path("q.xlsx")


def test_a_workbook_gives_its_one_table_with_exact_numbers():
    rows = [["Title"], [], [None, "Question", "N"], [None, datetime(2026, 1, 2), 1.234]]
    read = read_table(workbook(notes=[["Read me"]], data=rows), ["question"])
    (row,) = read.rows
    assert (row.line, row.cells) == (4, {"question": "2026-01-02", "n": "1.234"})
    assert read.number(row, "n") == 1.234


def test_a_merged_cell_holds_for_each_of_its_rows():
    book = Workbook()
    for row in [["question", "topic"], ["a", "Tea"], ["b"], [], ["c"]]:
        book.active.append(row)
    book.active.merge_cells("B2:B4")
    book.save("q.xlsx")
    assert [row.cells["topic"] for row in read_table("q.xlsx").rows] == ["Tea", "Tea", ""]


def test_a_formula_gives_its_saved_result_but_not_a_placeholder():
    def read(result, **options):
        rows = (
            f'<row><c t="str"><v>n</v></c></row><row><c r="A2"><f>1+1</f><v>{result}</v></c></row>'
        )
        return parse_table("q.xlsx", xlsx(rows, **options)).rows[0].values

    assert (read(2), read(0)) == ({"n": 2}, {"n": 0})
    with pytest.raises(InputError, match="formula in A2 has no saved result"):
        read(0, calculated=False)


def test_a_far_row_is_past_the_limit(monkeypatch):
    monkeypatch.setattr("moot.inputs.grids.MAX_CELLS", 100)
    with pytest.raises(InputError, match="limit of 100 cells"):
        parse_table("q.xlsx", xlsx('<row r="2000000000"><c><v>1</v></c></row>'))


def test_doubtful_workbooks_are_refused():
    rows = [["question"], ["x"]]
    with pytest.raises(InputError, match="sheets 'a', 'b'"):
        read_table(workbook(a=rows, b=rows), ["question"])
    with pytest.raises(InputError, match="formula in A2 has no saved result"):
        read_table(workbook(a=[["question"], ["=1+1"]]), ["question"])
