"""The manual's examples run, with a stand-in server in the seats."""

import ast
import asyncio
import re
import shlex
import shutil
from pathlib import Path

import pytest
from openai import OpenAI

from moot.api.options import arrange
from moot.inputs.config import load_config
from tests.commands import schema_of, voter
from tests.reference import GENERATED, ROOT, commands
from tests.server.serving import serving
from tests.standins import OpenAIServer

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
# These are only parsed. They run for ever, look for providers, or need what only the reader has.
NOT_RUN = re.compile(r"serve|worker|mcp|migrate|init|question|calibrat|premortem|people|PATH")


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)


def commands_in(page):
    script = "".join(examples(page, "sh")).replace("\\\n", " ")
    lines = re.findall(r"^(?:\w+=\S+ )?(?:moot|python3 run.py(?! test| lint)) (.*)", script, re.M)
    return [shlex.split(line.replace("RUN", "last"), comments=True) for line in lines]


def take_sides(body):
    """Model 0 takes the first answer on offer and model 1 the second, whatever the question."""
    position = (schema_of(body) or {}).get("properties", {}).get("position", {}).get("enum", [7, 9])
    return voter(body | {"model": f"{position[int(body['model'])]}-{body['model']}"})


@pytest.fixture
def reader(monkeypatch):
    """A reader's folder, with the files that the examples name, and a panel that is set up."""
    shutil.copytree(ROOT / "examples", "examples")
    Path("case.yaml").write_text(*examples("docs/jury.md", "yaml"))
    Path("case.yaml").write_text(Path("case.yaml").read_text().replace("log.pdf", "log.txt"))
    Path("log.txt").write_text("The last check was 50 minutes before the fall.")
    Path("people.csv").write_text("name,occupation\nRosa,Baker\nSami,Nurse\nTara,Driver\n")
    Path("meeting.txt").write_text("Ana: It would cut traffic.\nBen: It costs too much.\n")
    turns = '[{"speaker": "Ana", "text": "Yes."}]'
    Path("debates.jsonl").write_text(f'{{"id": "t1", "question": "Go?", "turns": {turns}}}\n')
    with OpenAIServer(take_sides) as server:
        specs = [server.spec(str(number)) for number in range(2)]
        prices = "".join(f'prices."{spec}" = {{ input = 0, output = 0 }}\n' for spec in specs)
        brief = "judge = 'rules'\nmax_statements = 6\nmax_calls = 60\n"
        Path("moot.toml").write_text(f"models = {specs}\n{brief}{prices}")
        yield


@pytest.mark.parametrize("page", [p for p in PAGES if commands_in(p)], ids=lambda page: page.name)
def test_commands(page, reader, cli):
    if "last" in (first := commands_in(page)[0]):
        cli("ask", "Go?", "--motion", "--protocol", "vote" if "decide" in first else "roundtable")
    for name, *arguments in commands_in(page):
        commands()[name].make_context(name, list(arguments))
        if not NOT_RUN.search(" ".join([name, *arguments]).replace("questions.csv", "")):
            result = cli(name, *arguments)
            assert result.code == 0, (name, arguments, result.err)


@pytest.mark.parametrize(
    "code",
    [
        pytest.param(code, id=f"{page.name}-{number}")
        for page in PAGES
        for number, code in enumerate(examples(page, "python"))
        if page.name not in ("server.md", "plugins.md", "moderator.md")
    ],
)
def test_python_examples(code, reader, cli, capsys):
    if waiting := eval(compile(code, "example", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), {}):
        asyncio.run(waiting)
    capsys.readouterr()
    assert cli("show", "last", "--json").json["status"] in ("decided", "needs_human")


async def test_the_example_of_a_panel_as_an_openai_model(capsys):
    [code] = examples("docs/server.md", "python")
    async with serving() as served:
        names = {}
        await asyncio.to_thread(exec, code.replace("http://localhost:8001", served.url), names)
    assert isinstance(names["client"], OpenAI)
    assert "The panel weighed cost against risk." in capsys.readouterr().out


async def test_the_example_of_sql(client):
    with client._desk.store.database.reading() as connection:
        found = connection.exec_driver_sql(*examples("docs/runs.md", "sql"))
        assert list(found.keys()) == ["member", "changes", "without_a_reason"]


def test_the_example_config():
    Path("moot.toml").write_text(*examples("docs/settings.md", "toml"))
    panel, settings = arrange({}, load_config())
    assert ([member.name for member in panel.members], settings.budget) == (["gpt-5", "Ops"], 0.5)


@pytest.mark.parametrize("path", GENERATED)
def test_generated_files_are_current(path):
    """Run: python -m tests.reference. What a release had in public.txt must never go."""
    assert (ROOT / path).read_text("utf-8") == GENERATED[path]()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
