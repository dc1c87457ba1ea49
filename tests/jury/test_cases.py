"""Case files, and the command that takes one."""

import json
from pathlib import Path

import pytest
import yaml

from moot import InputError
from moot.core.documents import Document
from moot.inputs.cases import parse_case, read_case
from tests.cases import CASE
from tests.commands import seats

LIABLE, FAULT, DAMAGES = CASE["form"]


def write(name="case.yaml", **changes):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(yaml.safe_dump(CASE | changes))
    return name


def test_bare_yes_and_no_are_options_and_the_example_says_that_it_is_invented():
    case = read_case("example").case

    assert case.deciding.choices == ("yes", "no")
    assert case.form[1].only_if == {"negligent": "yes"}
    assert "invented" in case.title


def test_an_exhibit_is_read_from_beside_the_case():
    path = write("matter/case.yaml", exhibits=["log.txt", {"name": 2, "file": ".\\log.txt"}])
    Path("matter/log.txt").write_text("Checked at noon.")

    assert [(e.name, e.pages) for e in read_case(path).exhibits] == [
        ("log.txt", ("Checked at noon.",)),
        ("2", ("Checked at noon.",)),
    ]


def test_a_parsed_case_takes_exhibits_from_uploads_and_opens_no_file():
    Path("log.txt").write_text("On the server's disk.")
    text = json.dumps(CASE | {"exhibits": ["papers/log.txt"]})
    upload = Document(name="log.txt", pages=("Uploaded.",))

    assert parse_case("case.json", text, [upload]).exhibits == (upload,)
    with pytest.raises(InputError, match=r"exhibits\[0\]: log.txt was not uploaded"):
        parse_case("case.json", CASE | {"exhibits": ["log.txt"]})


@pytest.mark.parametrize(
    ("changes", "flags", "message"),
    [
        ({"jurors": 6, "rule": "9 of 12"}, [], "case.yaml: rule: A jury of 6 can't decide by 9 of"),
        ({"rule": "9 of 12"}, ["--seats", 6], "case.yaml: rule: A jury of 6 can't"),
        ({"rule": "7 of 6"}, [], "case.yaml: rule: A jury of 6 can't"),
        ({"rule": "3 of 6"}, [], "case.yaml: rule: Both sides could reach"),
        ({"rule": "most"}, [], 'case.yaml: rule: Write "unanimous"'),
        ({}, ["--rule", "most"], '--rule: Write "unanimous"'),
        ({"jurors": 7}, [], "case.yaml: jurors: A jury has 6 or 12 seats"),
        ({"sides": "liabel"}, [], "case.yaml: sides: Unknown question 'liabel'. Did you mean"),
        ({"sides": "damages"}, [], "case.yaml: sides: Name a yes_no or choice question"),
        ({"form": [LIABLE, LIABLE]}, [], "case.yaml: form[1].id: 'liable' is used twice"),
        ({"form": [FAULT, LIABLE]}, [], "form[0].only_if: 'liable' must be an earlier question"),
        (
            {"form": [LIABLE, DAMAGES | {"only_if": {"x": "yes"}}]},
            [],
            "form[1].only_if: Unknown question 'x'",
        ),
        ({"form": [LIABLE, DAMAGES | {"only_if": {"liable": "si"}}]}, [], "Unknown answer 'si'"),
        ({"form": [LIABLE, FAULT | {"parties": ["A"]}]}, [], "form[1]: A question of kind shares"),
        ({"exhibits": ["gone.pdf"]}, [], "case.yaml: exhibits[0]: gone.pdf does not exist"),
        ({"exhibits": CASE["exhibits"] * 2}, [], "exhibits[1]: The name 'Photo' is used twice"),
        ({"fact": "x"}, [], "case.yaml: Unknown field 'fact'. Did you mean 'facts'?"),
        ({}, ["--without", "Foto"], "Unknown exhibit 'Foto'"),
        ({}, ["--compare", "example"], "form: This differs from case.yaml"),
        ({}, ["--juries", 0], "--juries takes 1 to 200"),
    ],
)
def test_bad_input_is_reported_with_its_place_before_any_call(cli, changes, flags, message):
    result = cli("jury", write(**changes), *flags, "--model", "openai:unused")

    assert result.code == 2
    assert message in result.err
    assert cli("runs", "--json").json == []


def test_the_example_runs_and_a_juror_can_be_questioned(cli, voters):
    result = cli("jury", "example", "--judge", "rules", *seats(voters, "yes-0"))

    assert result.code == 0
    assert "The jury answers yes" in result.out and "not been validated" in result.out
    juror = cli("show", "last", "--json").json["jury"]["foreperson"]
    assert f"{juror} answers" in cli("question", "last", juror, "Why?").out


def test_a_study_shows_its_calls_first_and_asks_only_on_a_terminal(cli, voters, monkeypatch):
    Path("softer.txt").write_text("It was merely old.")
    flags = ["--judge", "rules", "--json", "--argument", "Ames=softer.txt", *seats(voters, "yes-0")]

    result = cli("jury", write(), "--juries", 1, *flags)

    assert result.err.startswith("This will take 48 to 148 calls, likely cost")
    assert result.json["study"]["versions"][1]["name"] == "with another argument for Ames"
    asked = len(voters.bodies)
    monkeypatch.setattr("moot.cli.jury._attended", lambda: True)
    declined = cli("jury", "case.yaml", "--juries", 20, *flags, stdin="n\n")
    assert (declined.code, len(voters.bodies)) == (1, asked)
