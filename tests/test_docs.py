"""The manual's examples run, with a stand-in server in the seats."""

import re
from pathlib import Path

import pytest

from moot.api.options import arrange
from moot.inputs.config import load_config

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)


@pytest.mark.parametrize(
    "code", examples("docs/python.md", "python") + examples("README.md", "python")
)
def test_python_examples(code, voters, monkeypatch, cli, capsys):
    monkeypatch.setenv("MOOT_MODELS", f"{voters.spec('FOR-0')},{voters.spec('FOR-1')}")
    exec(code, {})
    capsys.readouterr()
    assert cli("show", "last", "--json").json["status"] in ("decided", "needs_human")


def test_the_example_config():
    Path("moot.toml").write_text(*examples("docs/settings.md", "toml"))
    panel, settings = arrange({}, load_config())
    assert ([member.name for member in panel.members], settings.budget) == (["gpt-5", "Ops"], 0.5)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
