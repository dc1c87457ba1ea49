from io import BytesIO
from pathlib import Path

import pytest
from openpyxl import Workbook

from moot.core.errors import InputError
from moot.inputs import documents
from moot.inputs.documents import gather, read_document, read_documents
from tests.inputs.samples import docx, pdf


def text_of(name, data):
    (text,) = read_document(name, data.encode() if isinstance(data, str) else data).pages
    return text


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.mark.parametrize("password", [None, ""])
def test_a_pdf_keeps_its_pages(password):
    document = read_document("C:\\Users\\me\\a.PDF", pdf(["One two", "Three"], password=password))
    assert (document.name, document.pages, document.paged) == ("a.PDF", ("One two", "Three"), True)


def test_a_partly_scanned_pdf_gets_a_notice():
    notices = []
    read_document("a.pdf", pdf(["Text", "", "3"], pictures=[2, 3]), notices.append)
    (notice,) = notices
    assert notice.startswith("a.pdf: 2 of 3 pages are scanned") and notice.endswith(": 2, 3.")


def test_html_keeps_only_what_a_reader_sees():
    html = """<html><head><title>Plan</title><style>p {}</style><script>go()</script></head>
    <h1>Costs</h1><!-- note --><p hidden>unseen</p><p>Set <a href="/x">max_size</a> to
    2*10<sup>6</sup> &amp; un<b>safe</b>.<img src="data:image/png;base64,AAAA"></p>
    <table><tr><td>40</td><td>500</td></tr></table>"""
    assert " ".join(text_of("a.html", html).split()) == (
        "Plan # Costs Set max_size to 2*10^6 & unsafe. | 40 | 500 | | --- | --- |"
    )


def test_html_may_leave_out_end_tags():
    assert text_of("a.html", "<p>a" * 999) == "\n\n".join("a" * 999)
    assert text_of("a.html", "<ol start=4><li>a<ul><li>b</ul><li>c</ol>") == "4. a\n   - b\n5. c"


def test_a_cell_that_spans_rows_shifts_no_column():
    html = "<table><tr><td rowspan=2>North<td>1<tr><td>2</table>"
    assert text_of("a.html", html) == "| North | 1 |\n| --- | --- |\n|  | 2 |"


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def test_docx_keeps_fields_footnotes_and_merged_cells():
    def row(merge, *texts):
        first, second = (f"<w:p>{run(text)}</w:p></w:tc>" for text in texts)
        return f"<w:tr><w:tc><w:tcPr><w:vMerge {merge}/></w:tcPr>{first}<w:tc>{second}</w:tr>"

    field = f'<w:fldSimple w:instr="MERGEFIELD fee">{run("€500")}</w:fldSimple>'
    paragraph = f'<w:p>{run("Pay ")}{field}<w:r><w:footnoteReference w:id="2"/></w:r></w:p>'
    rows = row('w:val="restart"', "North", 1) + row("", "", 2)
    note = f'<w:footnote w:id="2"><w:p>{run("Before tax.")}</w:p></w:footnote>'
    assert text_of("a.docx", docx(f"{paragraph}<w:tbl>{rows}</w:tbl>", note)) == (
        "Pay €500^[1]\n\n| North | 1 |\n| --- | --- |\n|  | 2 |\n\n1. Before tax. ↑"
    )


def test_a_docx_equation_gets_a_notice():
    notices = []
    read_document("a.docx", docx(f"<w:p>{run('So')}<m:oMath/></w:p>"), notices.append)
    assert notices == ["a.docx has equations, which the panel can't read."]


def test_docx_joins_runs_and_accepts_tracked_changes():
    body = """<w:p><w:r><w:t>snake_case is un</w:t></w:r><w:r><w:rPr><w:b/></w:rPr><w:t>safe</w:t>
    </w:r><w:del><w:r><w:delText> never</w:delText></w:r></w:del>
    <w:ins><w:r><w:t xml:space="preserve"> (1.5*2).</w:t></w:r></w:ins></w:p>"""
    assert text_of("a.docx", docx(body)) == "snake_case is unsafe (1.5*2)."


def test_text_is_as_typed_without_embedded_pictures():
    assert text_of("a.diff", b"-  a_b\r\n+  a*b\r\n") == "-  a_b\n+  a*b"
    assert text_of("a.md", "See ![chart](data:image/png;base64,AA+/==).") == "See ![chart]()."


@pytest.mark.parametrize(
    "text",
    [
        'item,cost\n"Tea, hot","1,5"\n',
        "item;cost\nTea, hot;1,5\n",
        "```csv\nitem;cost\nTea, hot;1,5\n```\n",
        "sep=;\n;item;cost;\n;;;\n;Tea, hot;1,5;\n",
        "item\tcost\r\n\r\nTea, hot\t1,5",
    ],
)
def test_a_csv_reads_the_same_with_any_delimiter(text):
    assert text_of("a.csv", text) == "| item | cost |\n| Tea, hot | 1,5 |"


def test_decimal_commas_in_one_column_are_not_split():
    assert text_of("a.csv", "cost\n1,5\n2,5") == "cost\n1,5\n2,5"
    assert text_of("a.csv", "Tea;1,5\nMilk;2,5") == "| Tea | 1,5 |\n| Milk | 2,5 |"


@pytest.mark.parametrize(
    ("style", "shown"),
    [('0"%"', "-7%"), ("0\\%", "-7%"), ("0%", "-700%"), ("0 [$€-407]", "-€7"), ("[$-409]0", "-7")],
)
def test_a_number_keeps_its_unit(style, shown):
    book = Workbook()
    book.active["A1"] = -7
    book.active["A1"].number_format = style
    book.save(file := BytesIO())
    assert text_of("a.xlsx", file.getvalue()).endswith(f"| {shown} |")


def test_a_workbook_shows_visible_sheets_as_their_author_sees_them():
    book = Workbook()
    book.active.append(["Growth", 0.07, 0.1 + 0.2, 1200000, True])
    book.active["B1"].number_format = "0%"
    hidden = book.create_sheet("Hidden")
    hidden.append(["draft"])
    hidden.sheet_state = "hidden"
    book.save(file := BytesIO())
    assert (
        text_of("a.xlsx", file.getvalue()) == "## Sheet\n\n| Growth | 7% | 0.3 | 1200000 | TRUE |"
    )


@pytest.mark.parametrize(
    ("name", "build", "cause"),
    [
        ("a.txt", lambda: b" \r\n", "is empty"),
        ("a.pdf", lambda: b"", "is empty"),
        ("a.html", lambda: b"<script>app()</script>", "is empty"),
        ("a.docx", lambda: docx("<w:p/>"), "is empty"),
        ("a.pdf", lambda: pdf(["Text"], password="x"), "is encrypted"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0" + bytes(99), "is encrypted"),
        ("a.pdf", lambda: pdf(["", "Scanned by Acme"], pictures=[1, 2]), "has no text.*scanned"),
        ("a.pdf", lambda: pdf(["Text"])[:200], "is corrupt"),
        ("a.docx", lambda: docx("<w:p>"), "is corrupt"),
        ("a.xlsx", lambda: b"a,b", "is corrupt"),
        ("a.png", lambda: b"\x89PNG\0\0", "is not text"),
        ("a.rtf", lambda: b"{\\rtf1 x}", "is in a format.*Save it as DOCX"),
        ("a.html", lambda: b"<div>" * 2000 + b"x", "is nested past the limit"),
        ("a.html", lambda: b"<p>" * 200_001, "has more than the limit of 200,000 elements"),
        ("a.html", lambda: b"<table><td colspan=9999999>x", "has more than .* cells"),
        ("a.txt", lambda: b"word " * 1_000_001, "has more than the limit of 5,000,000"),
        ("a.docx", lambda: docx(" " * 15_000_000), "unpacks to more than"),
        ("a.pdf", lambda: pdf(["x" * 10_000_001]), "unpacks to more than"),
    ],
)
def test_a_bad_document_is_refused_by_name_and_cause(name, build, cause):
    with pytest.raises(InputError, match=f"^{name} {cause}"):
        read_document(name, build())


def test_a_folder_is_read_in_order_and_says_what_it_skipped(tmp_path):
    kept = {"p/a.md": "A".encode("utf-16"), "p/B.txt": "B", "p/src/secrets.py": "import os"}
    skipped = {
        "p/.env": "K=1",
        "p/.git/config": "x",
        "p/node_modules/x.js": "x",
        "p/tools/pyvenv.cfg": "x",
        "p/uv.lock": "x",
        "p/prod.secrets.yaml": "k: 1",
        "p/id_rsa": "x",
        "p/config.py": f"KEY = 'sk-{'a1' * 20}'",
        "p/logo.png": b"\x89PNG\0",
        "p/talk.pptx": b"PK",
        "p/src/__init__.py": "",
    }
    write(skipped | kept)
    notices = []
    assert [d.name for d in read_documents([tmp_path / "p"], notices.append)] == list(kept)
    assert notices == [
        "Skipped in p (hidden): .env, .git.",
        "Skipped in p (possible keys or secrets): id_rsa, prod.secrets.yaml, config.py.",
        "Skipped in p (dependencies): node_modules, tools.",
        "Skipped in p (generated): uv.lock.",
        "Skipped in p (not text): logo.png.",
        "Skipped in p (empty): src/__init__.py.",
        "Skipped in p (to be read, save as PDF): talk.pptx.",
    ]


def test_a_link_is_not_followed_out_of_a_folder():
    write({"p/a.md": "A", "private.md": "B"})
    Path("p/b.md").symlink_to("../private.md")
    assert [d.name for d in read_documents(["p"])] == ["p/a.md"]


def test_a_named_file_with_a_key_is_read_with_a_notice():
    write({"config.py": f"KEY = 'sk-{'a1' * 20}'"})
    notices = []
    assert len(read_documents(["config.py"], notices.append)) == 1
    assert notices[0].startswith("config.py seems to hold a key")


def test_names_are_unique_and_each_file_is_read_once(tmp_path):
    write({"v1/a.md": "1", "v2/a.md": "2"})
    read = read_documents([tmp_path / "v1/a.md", "v2/a.md", "v1/a.md", "v2"])
    assert [(d.name, *d.pages) for d in read] == [("v1/a.md", "1"), ("v2/a.md", "2")]
    assert [d.name for d in gather([read_document("a.md", b"x")] * 2)] == ["a.md", "a.md (2)"]


def test_bad_paths_and_folders_are_refused(monkeypatch):
    write({"bare/.env": "x", "bad/a.pdf": "x", "many/a": "abc", "many/b": "abc"})
    monkeypatch.setattr(documents, "MAX_CHARACTERS", 5)
    for path, message in {
        "": "path is empty",
        "~$gone.docx": "does not exist",
        "a\0b": "control character",
        "gone.pdf": "gone.pdf does not exist",
        "bare": r"bare holds no document to read\. Skipped in bare \(hidden\)",
        "bad": "bad/a.pdf is corrupt",
        "many": "With many/b, the documents pass the limit",
    }.items():
        with pytest.raises(InputError, match=message):
            read_documents([path])
    monkeypatch.setattr(documents, "MAX_FILES", 1)
    with pytest.raises(InputError, match="limit of 1 files"):
        read_documents(["many"])
