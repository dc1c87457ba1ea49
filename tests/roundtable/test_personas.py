"""Persona files, the built-in pool, and quotas."""

import json
from collections import Counter
from pathlib import Path

import openpyxl
import pytest

from moot import InputError, Moot
from moot.api.options import arrange
from moot.core.personas import Persona, Voice
from moot.inputs.casting import draw
from moot.inputs.personas import built_in_pool, read_personas
from tests.commands import seats

ROSA = Persona(
    name="Rosa",
    values=("thrift", "family"),
    voice=Voice(style="Blunt."),
    leadership="leader",
    traits={"age": "52", "parent": "yes"},
)
ROWS = [
    ["Name", "Values", "Sentence style", "Leadership", "Trait age", "trait_parent"],
    ["Rosa", "thrift, family", "Blunt.", "Leader", 52, "yes"],
]
FILES = {
    "p.yaml": "- name: Rosa\n  values: [thrift, family]\n  voice: Blunt.\n  leadership: leader\n"
    "  traits: {age: 52, parent: yes}\n",
    "p.toml": '[[personas]]\nname = "Rosa"\nvalues = "thrift; family"\nvoice.style = "Blunt."\n'
    'leadership = "leader"\ntraits = { age = 52, parent = true }\n',
    "p.json": json.dumps({"personas": [ROSA.model_dump()]}),
    "p.csv": "\r\n".join(";".join(map(str, row)) for row in ROWS),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_persona(name):
    Path(name).write_text(FILES[name])
    assert read_personas(name) == (ROSA,)


def test_a_workbook_does_too():
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.save("p.xlsx")
    assert read_personas("p.xlsx") == (ROSA,)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("p.yaml", "- name: Al\n- name: al", r"p.yaml: personas\[1\]: The name 'al' is used twice"),
        ("p.yaml", "- name: Al\n  leadershp: x", r"personas\[0\]: .*Did you mean 'leadership'"),
        ("p.yaml", "- name: Al\n  leadership: boss", r"personas\[0\].leadership: Unknown value"),
        ("p.yaml", "- background: Shy.", r"personas\[0\]: This persona has no name"),
        ("p.yaml", "[]", "p.yaml lists no personas"),
        ("p.csv", "name,openness\nAl,low\nBo,wide", "p.csv, line 3: openness: Unknown value"),
        ("p.csv", "name,openness\nAl,low\nAl,low", "p.csv, line 3: The name 'Al' is used twice"),
        ("p.csv", "name,region\nAl,north", "p.csv, the header: .*trait_region"),
    ],
)
def test_a_fault_is_reported_with_its_file_and_place(name, text, message):
    Path(name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_personas(name)


def test_the_pool_is_large_and_nobody_in_it_is_like_another():
    pool = built_in_pool()
    assert len(pool) >= 24
    for part in (lambda p: p.values, lambda p: p.voice.style, lambda p: p.occupation):
        assert len(set(map(part, pool))) == len(pool)


@pytest.mark.parametrize("seed", range(8))
def test_quotas_on_several_fields_all_hold(seed):
    quotas = ["leadership=leader:1", "setting=rural:25%", "Outlook=Sceptical:2+", "openness=high:0"]

    drawn = draw(built_in_pool(), 12, quotas, seed)

    counts = Counter(value for persona in drawn for value in persona.fields.values())
    assert len({persona.name for persona in drawn}) == 12
    assert (counts["leader"], counts["rural"], counts["high"]) == (1, 3, 0)
    assert counts["sceptical"] >= 2


@pytest.mark.parametrize(
    ("quotas", "message"),
    [
        (["leadership=leader:4", "leadership=passive:3"], "No 6 of the 24 personas meet"),
        (["setting=rural:5", "openness=high:4"], "No 6 of the 24 personas meet"),
        (["seting=rural:2"], "Did you mean 'setting'"),
        (["setting=moon:2"], "Unknown value 'moon'"),
        (["rural"], "Write FIELD=VALUE:N"),
    ],
)
def test_a_quota_that_cannot_be_met_is_refused(quotas, message):
    with pytest.raises(InputError, match=message):
        draw(built_in_pool(), 6, quotas, 1)


def test_the_command_line_seats_a_file_that_a_panel_names(cli, voters):
    Path("team").mkdir()
    Path("team/p.csv").write_text("name,leadership\nRosa,leader\nTom,passive\nUma,passive\n")
    Path("team/panel.toml").write_text('protocol = "roundtable"\npersonas = "p.csv"\n')
    flags = ["--motion", "--judge", "rules", "--json", *seats(voters, "FOR-0")]

    verdict = cli("ask", "Go?", "--panel", "team/panel.toml", "--max-statements", 2, *flags).json

    (discussion,) = verdict["roundtable"]["discussions"]
    assert [persona["member"] for persona in discussion["personas"]] == ["Rosa", "Tom", "Uma"]
    assert discussion["statements"] == 2
    assert "Rosa" in cli("personas", "team/p.csv").out


def test_the_example_focus_group_and_the_preset_run(cli, voters):
    voters.respond = lambda body: {
        "text": "Fridges are private.",
        "position": "No monthly fee"
        if "Question: Which" in body["messages"][0]["content"]
        else "FOR",
    }

    result = cli(
        "roundtable", "example", "--panel", "focus-group", "--judge", "rules", *seats(voters, "m")
    )

    assert result.code == 0
    assert "The room ended on FOR: FOR 8" in result.out
    assert "Question 2: Which change" in result.out
    assert "an invented product" in voters.bodies[0]["messages"][0]["content"]


async def test_a_standing_panel_of_three_lends_its_models_to_six_personas():
    Path("moot.toml").write_text('models = ["ollama:a", "ollama:b", "ollama:c"]')

    async with Moot() as moot:
        panel, _ = arrange({"protocol": "roundtable"}, moot._desk.config)

    assert [member.model[-1] for member in panel.members] == list("abcabc")
    assert all(member.name == member.persona.name for member in panel.members)
