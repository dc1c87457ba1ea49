from pathlib import Path

import pytest

from moot import InputError
from moot.api.options import arrange
from moot.inputs.config import load_config

PAID = """
rounds = 2
budget = 5
chair = "openai:big"

[[members]]
name = "Sec"
model = "anthropic:one"
api_key_env = "WORK_KEY"
templates.answer = "short.j2"

[[members]]
model = "openai:two"

[panels.cheap]
models = ["ollama:small"]
seats = 2
budget = 0.1
"""


def settle(**options):
    return arrange(options, load_config())


def models(panel):
    return [member.model for member in (*panel.members, panel.chair)]


@pytest.fixture
def paid():
    Path("moot.toml").write_text(PAID)
    Path("short.j2").write_text("Be short.")


def test_a_key_in_the_environment_seats_nobody(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-unused")
    panel, _ = settle()
    assert models(panel) == ["local"] * 4
    assert len({member.perspective for member in panel.members}) == 3


def test_flags_then_environment_then_dotenv_then_file(paid, monkeypatch):
    assert settle()[1].rounds == 2
    Path(".env").write_text("\ufeffMOOT_ROUNDS=3\r\n", encoding="utf-8")
    assert settle()[1].rounds == 3
    monkeypatch.setenv("MOOT_ROUNDS", "4")
    assert settle()[1].rounds == 4
    assert (settle(rounds=5)[1].rounds, settle(rounds=5)[1].budget) == (5, 5)


def test_the_file_seats_the_panel(paid):
    panel, _ = settle()
    assert models(panel) == ["anthropic:one", "openai:two", "openai:big"]
    assert [member.name for member in panel.members] == ["Sec", "two"]
    assert panel.members[0].templates == {"answer": "Be short."}


def test_models_from_a_flag_replace_the_files_chair_too(paid):
    assert models(settle(models=["local"], seats=2)[0]) == ["local"] * 3


def test_models_are_dealt_round_the_seats():
    panel, _ = settle(models=["ollama:a", "ollama:b"], seats=3)
    assert models(panel) == ["ollama:a", "ollama:b", "ollama:a", "ollama:a"]
    assert [member.name for member in panel.members] == ["Ana", "Ben", "Cleo"]


def test_a_preset_takes_its_models_from_elsewhere(paid):
    panel, _ = settle(panel="engineering")
    assert models(panel) == ["anthropic:one", "openai:two", "anthropic:one", "openai:big"]
    assert [member.api_key_env for member in panel.members] == ["WORK_KEY", None, "WORK_KEY"]
    assert panel.members[0].role == "Architect"


def test_a_named_panel_brings_its_settings(paid):
    panel, settings = settle(panel="cheap")
    assert (models(panel), settings.budget) == (["ollama:small"] * 3, 0.1)


def test_a_seats_key_does_not_follow_it_to_another_model():
    Path("p.yaml").write_text("members:\n- {name: Sec, model: 'openai:a', api_key_env: WORK_KEY}")
    (member,) = settle(panel="p.yaml", models=["x@http://127.0.0.1:1/v1"])[0].members
    assert (member.name, member.api_key_env) == ("Sec", None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("budgit = 1", "moot.toml: Unknown field 'budgit'. Did you mean 'budget'"),
        ("[[members]]\nmodel = 'local'\ntemperature = 9", r"members\[0\].temperature"),
        ("[[members]]\nname = 'A'\n[[members]]\nname = 'a'", "Two seats are named"),
        ("rounds = ", "line 1"),
    ],
)
def test_a_fault_in_the_file_is_named(text, message):
    Path("moot.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        settle()


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("DELPHI_MODE", "maybe", "true or false"),
        ("DELPHI_ROUNDS", "0", "DELPHI_ROUNDS"),
        ("MOOT_BUDGT", "1", "Did you mean MOOT_BUDGET"),
    ],
)
def test_a_fault_in_the_environment_is_named(monkeypatch, name, value, message):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=message):
        settle()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line", ["MOOT_BUDGET=0.5", "export moot_budget = '0.5'  # In €."])
def test_an_env_file_as_people_save_it(encoding, line):
    text = f"# MOOT_SEED: not in use\r\nsome other tool's line\r\n{line}\r\n"
    Path(".env").write_bytes(text.encode(encoding))
    assert settle()[1].budget == 0.5


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("MOOT_BUDGET: 5", "MOOT_BUDGET can't be read"),
        ("MOOT_BUDGET:5", "MOOT_BUDGET can't be read"),
        ("set MOOT_BUDGET=5", "MOOT_BUDGET can't be read"),
        ('OPENAI_API_KEY="sk-secret', "OPENAI_API_KEY can't be read"),
        ("OPENAI_API_KEY=“sk-secret”", "OPENAI_API_KEY is in curly quotes"),
        (r'MOOT_HOME="C:\new\team"', "MOOT_HOME holds a line break"),
    ],
)
def test_a_line_of_an_env_file_is_never_dropped_or_misread(line, message):
    Path(".env").write_text(f"A=1\n\n{line}\n", encoding="utf-8")
    with pytest.raises(InputError, match=f"line 3: {message}") as raised:
        settle()
    assert "secret" not in str(raised.value)


def test_a_chat_judge_gets_its_price_and_the_key_of_a_seat_with_its_model():
    seat = "[[members]]\nmodel = 'openai:a'\napi_key_env = 'WORK_KEY'"
    Path("moot.toml").write_text(f'prices."openai:b" = {{ input = 1, output = 4 }}\n{seat}')
    assert settle(judge="openai:b")[0].judge_member.price.output == 4
    assert settle(judge="openai:a")[0].judge_member.api_key_env == "WORK_KEY"
