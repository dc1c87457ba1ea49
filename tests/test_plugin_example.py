"""The package in examples/plugin, found by the entry points that its pyproject.toml declares."""

import ast
import re
import sys
import tomllib
from pathlib import Path

import pytest

from moot import InputError, plugins
from moot.core.events import SignalRaised
from moot.evaluation.stability import leave_one_out
from moot.protocols import registry
from moot.testing import ModelError, ScriptedModel
from tests.commands import seats
from tests.debate.cast import claim_id, debater, emitted, hold, prompts, says
from tests.panelists import PRICE, REASONS, chair, fill, prompt_of

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "examples" / "plugin"
SPEECH = " ".join(REASONS)


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch, request):
    project = tomllib.loads((PACKAGE / "pyproject.toml").read_text("utf-8"))["project"]
    info = tmp_path / "site" / f"moot_extras-{project['version']}.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    (info / "entry_points.txt").write_text(
        "".join(
            f"[{group}]\n" + "".join(f"{name} = {target}\n" for name, target in points.items())
            for group, points in project["entry-points"].items()
        )
    )
    monkeypatch.syspath_prepend(info.parent)
    monkeypatch.syspath_prepend(PACKAGE)
    for cached in (registry._plugins, registry.monitors):
        cached.cache_clear()
        request.addfinalizer(cached.cache_clear)


def member(number, first, last=None, **fields):
    def respond(request):
        prompt = prompt_of(request)
        if "A year has passed" in prompt:
            return REASONS[number]
        if "Weigh these risks" not in prompt:
            return fill(request.reply_schema, prompt, "It seems wise.", first)
        if isinstance(last, ModelError):
            return last
        return fill(request.reply_schema, prompt, "On balance, so.", last or first, **fields)

    return ScriptedModel(f"test:member-{number}", respond, price=PRICE)


async def premortem(client, models, **options):
    given = {"protocol": "premortem", "motion": True, "chair": chair(), "seed": 1, **options}
    return await client.ask("Go?", models=models, **given)


async def test_the_protocol_moves_votes_and_moot_checks_the_reasons(client):
    persuaded = member(0, "FOR", "AGAINST", persuaded_by=claim_id(REASONS[2]))
    models = [persuaded, member(1, "FOR", "AGAINST"), member(2, "AGAINST")]
    verdict = await premortem(client, models)
    assert (verdict.first_vote, verdict.final_vote) == ({"FOR": 2, "AGAINST": 1}, {"AGAINST": 3})
    assert [(j.moved, j.persuaded_by, j.followed_crowd) for j in verdict.members] == [
        (True, REASONS[2], False),
        (True, None, True),
        (False, None, False),
    ]
    assert "Cleo" not in prompts(persuaded)[-1]
    assert (await leave_one_out(await client.events("last"))).survives


async def test_a_member_who_fails_keeps_its_first_answer_and_not_its_story(client):
    down = member(0, "FOR", ModelError("server", "It is down."))
    first, _ = (await premortem(client, [down, member(1, "FOR")])).members
    assert (first.stale, first.final.position, first.final.text) == (True, "FOR", "It seems wise.")


async def test_it_resumes_without_repeating_a_call(client):
    models = [member(0, "FOR"), member(1, "FOR")]
    cut_short = await premortem(client, models, max_calls=5)
    assert (cut_short.stop_reason, cut_short.final_vote) == ("budget", {"FOR": 2})
    verdict = await client.resume("last", max_calls=20)
    assert (verdict.status, [len(model.requests) for model in models]) == ("decided", [3, 3])


async def test_its_planner_refuses_a_question_before_anything_is_stored(client):
    with pytest.raises(InputError, match="needs positions"):
        await premortem(client, [member(0, "FOR")], motion=False)
    assert await client.runs() == []


def test_the_command_line_plans_runs_and_shows_it(cli, voters):
    ask = ["ask", "Go?", "--motion", "--protocol=premortem", *seats(voters, "FOR-0", "FOR-1")]
    planned = cli(*ask, "--dry-run", "--json").json["calls"]
    assert planned == cli(*ask, "--json").json["usage"]["calls"] == 7
    assert "Vote again" in cli("show", "last", "--full").out
    assert "Vote again" in cli("export", "last", "--format=html").out


@pytest.mark.parametrize(("text", "raised"), [(SPEECH, [(5, (0, 3))]), (REASONS[0], [])])
async def test_the_monitor_speaks_up_once_in_a_debate(client, text, raised):
    others = [debater(n, says("AGAINST", REASONS[n])) for n in (1, 2)]
    await hold(client, [debater(0, says("FOR", text)), *others])
    signals = [event.signal for event in await emitted(client, SignalRaised)]
    assert [(signal.turn, signal.evidence) for signal in signals] == raised


def test_the_monitor_speaks_up_in_an_audit(cli):
    Path("talk.txt").write_text(f"Ana: {SPEECH}\nBen: {REASONS[1]}\nCleo: {REASONS[2]}\n" * 2)
    shown = cli("audit", "talk.txt", "--judge=rules").out
    assert "Turn 5, airtime: Ana said 71% of the latest words." in shown


def test_the_example_needs_only_the_public_module_and_the_manual_names_all_of_it():
    trees = [ast.parse(path.read_text("utf-8")) for path in PACKAGE.glob("moot_extras/*.py")]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {a.name for node in nodes if isinstance(node, ast.Import) for a in node.names}
    assert {m for m in modules if m.split(".")[0] not in sys.stdlib_module_names} == {
        "moot.plugins"
    }
    documented = re.findall(r"`@?(\w+)", (ROOT / "docs" / "plugins.md").read_text("utf-8"))
    assert set(plugins.__all__) <= set(documented)
