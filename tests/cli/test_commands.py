import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from rich.console import Console

from moot.cli.watch import ScreenWatcher
from tests.commands import schema_of, seats, voter
from tests.panelists import REASONS, chair, fill, panel_of
from tests.standins import Error, OpenAIServer, Raw, Reply, nothing_listening

KEY = "sk-test-4f9a8b7c6d5e4f3a2b1c0d9e"


def test_json_is_alone_on_standard_output(cli, voters):
    result = cli(
        "ask",
        "-",
        "--motion",
        "--json",
        *seats(voters, "FOR-0", "FOR-1", "AGAINST-2"),
        stdin="Ship it?\n",
    )
    assert result.code == 0
    verdict = result.json
    assert (verdict["question"], verdict["answer"]) == ("Ship it?", "FOR")
    assert verdict["final_vote"] == {"FOR": 2, "AGAINST": 1}
    assert (verdict["usage"]["calls"], verdict["usage"]["cost"]) == (7, None)
    assert REASONS[2] in result.err
    assert (
        cli("runs", "--json").json == [verdict] == [cli("show", verdict["run_id"], "--json").json]
    )


def test_events_are_json_lines_without_gaps(cli, voters):
    result = cli("ask", "Go?", "--motion", "--events", *seats(voters, "FOR-0", "FOR-1"))
    events = [json.loads(line) for line in result.out.splitlines()]
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert events[-1]["verdict"]["status"] == "decided"
    assert cli("export", "last", "--format", "json").json["events"] == events


def test_a_split_exits_3_when_strict_and_a_person_decides(cli, voters):
    result = cli("ask", "Go?", "--motion", "--strict", *seats(voters, "FOR-0", "AGAINST-1"))
    assert result.code == 3
    assert "HUMAN DECISION REQUIRED" in result.out and "\x1b" not in result.out + result.err
    assert cli("decide", "last").code == 2
    assert cli("decide", "last", "--choice", "FOR", "--reason", "We can roll back.").code == 0
    assert "We can roll back." in cli("export", "last").out
    assert cli("delete", cli("runs", "--json").json[0]["run_id"]).code == 0
    assert (cli("show", "last").code, cli("runs", "--json").json) == (2, [])


def test_a_dry_run_needs_no_key_and_calls_nobody(cli, voters):
    models = ["--model", "anthropic:claude-sonnet-4-5", *seats(voters, "FOR-0", "FOR-1")]
    plan = cli("ask", "Go?", "--protocol", "delphi", "--dry-run", "--json", *models).json
    assert (plan["calls"], plan["likely_cost"]) == (10, None)
    assert plan["seats"][0]["likely_cost"] > 0
    assert "The text would go to: Anthropic." in cli("ask", "Go?", "--dry-run", *models).out
    assert (voters.requests, cli("runs", "--json").json) == ([], [])


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        (Error(401, f"Incorrect API key provided: {KEY}", "invalid_api_key"), "key"),
        (Error(404, "The model does not exist.", "model_not_found"), "model"),
        (Error(429, "You exceeded your quota.", "insufficient_quota"), "credit"),
        (Error(429, "Slow down."), "rate_limit"),
        (Error(503), "server"),
        (Error(400, "Maximum context length is 8 tokens.", "context_length_exceeded"), "context"),
        (Raw({"error": {"message": "Upstream fell over.", "code": 502}}), "server"),
        (Reply(None), "empty"),
    ],
)
def test_a_providers_fault_is_one_message_with_no_key(cli, monkeypatch, tmp_path, reply, fault):
    with OpenAIServer(lambda body: reply) as server:
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        result = cli("ask", "Go?", "--model", "openai:gpt-x", "--set", "retries=0")
    assert result.code == 1
    (failure,) = cli("show", "last", "--json").json["failures"]
    assert (failure["member"], failure["fault"]) == ("gpt-x", fault)
    assert result.out.count(failure["error"]) == 1 and "--retry-failed" in result.out
    stored = b"".join(path.read_bytes() for path in (tmp_path / "home").glob("moot.db*"))
    assert KEY not in result.out + result.err + stored.decode(errors="replace")


def test_bad_input_exits_2_with_one_line(cli):
    result = cli("ask", "Go?", "--set", "majorty=0.9")
    assert (result.code, result.out) == (2, "")
    assert result.err == "moot: Unknown setting 'majorty'. Did you mean 'majority'?\n"


def test_a_models_text_stays_text(cli):
    hostile = "\x1b[2J[bold]Hi[/bold] <img src=x> ![a](http://x/a.png)\n# Title\n```\n<b>|"
    with OpenAIServer(lambda body: fill(schema_of(body), "", hostile, "FOR")) as server:
        result = cli("ask", "<i>Go</i>?", "--motion", *seats(server, "m"))
    assert "[bold]Hi[/bold]" in result.out and "\x1b" not in result.out + result.err
    html = MarkdownIt("commonmark").enable("table").render(cli("export", "last").out)
    assert not re.search(r"<(img|b|i|a)\b|<h1>Title", html)
    assert "&lt;img src=x&gt;" in html


def test_init_writes_a_file_that_moot_then_uses(cli, monkeypatch):
    listing = {"data": [{"id": "gpt-9", "created": 2}, {"id": "text-embedding-9", "created": 3}]}
    with OpenAIServer(voter, pages={"/v1/models": listing}) as server, nothing_listening() as url:
        monkeypatch.setenv("OLLAMA_HOST", url)
        Path(".env").write_text(f"OPENAI_API_KEY={KEY}\nOPENAI_BASE_URL={server.url}\n")
        assert cli("init").code == 0
        checks = cli("doctor", "--json").json
    assert KEY not in Path("moot.toml").read_text()
    assert [(check["model"], check["ok"]) for check in checks] == [("openai:gpt-9", True)] * 4
    assert cli("init").code == 2


def test_doctor_names_the_fix_for_each_seat(cli, voters):
    result = cli("doctor", *seats(voters, "FOR-0"), "--model", "anthropic:claude")
    assert result.code == 1
    assert re.search(r"ok: FOR-0.*\nFAILED: claude .*ANTHROPIC_API_KEY.*\nok: Chair", result.out)


async def test_the_screen_shows_text_as_it_streams_with_time_and_cost(client):
    screen = io.StringIO()
    console = Console(file=screen, force_terminal=True, force_interactive=True, width=100)
    with ScreenWatcher(console) as view:
        async for event in client.stream("Go?", models=panel_of(None), chair=chair("Summed up.")):
            view.hear(event)
            view.redraw()
    assert re.search(
        r"speaking.*Backups restore.*Writing up · 0:\d\d · \d calls? · cost \$0",
        screen.getvalue(),
        re.S,
    )


def test_help_loads_nothing_heavy():
    code = "import sys, moot.cli; print({'pydantic', 'sqlalchemy', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
