import os
import sys

import pytest
from mcp import Client, MCPError, StdioServerParameters

from moot.server.mcp.tools import mcp_server
from tests.commands import seats
from tests.panelists import panel_of, prompt_of
from tests.server.serving import MOTION, Gate, service_of, serving

TRANSCRIPT = "Ana: We should ship on Friday.\nBen: I agree.\nAna: We should ship on Friday."


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_deliberation_over_http_reports_progress_and_takes_a_decision(mode):
    models, progress = panel_of("A", "B", "C"), []

    async def hear(done, total, message):
        progress.append((done, message))

    asked = {
        "question": "Which?",
        "options": ["A", "B", "C"],
        "documents": [{"name": "memo", "text": "The lease ends in March."}],
    }
    async with serving(models) as served, Client(f"{served.url}/mcp", mode=mode) as client:
        result = await client.call_tool("start_deliberation", asked, progress_callback=hear)
        report = result.structured_content
        assert (report["status"], "record_decision" in report["next_step"]) == ("needs_human", True)
        decided = await call(
            client, "record_decision", run_id=report["run_id"], choice="1", reason="Cheapest."
        )
    assert decided["answer"] == report["decision_options"][0]["title"]
    assert progress == sorted(progress) and progress[0][1].endswith("Answering alone")
    assert "The lease ends in March." in prompt_of(models[0].requests[0])


async def test_a_run_outlives_the_clients_time_out():
    gate = Gate()
    async with serving(gate.models) as served, Client(f"{served.url}/mcp") as client:
        quick = await call(client, "start_deliberation", **MOTION, wait_seconds=0)
        assert quick["status"] == "running"
        await gate.reached.wait()
        with pytest.raises(MCPError):
            await client.call_tool("start_deliberation", MOTION, read_timeout_seconds=0.2)
        gate.opened.set()
        runs = await served.service.desk.runs()
        reports = [await call(client, "get_deliberation", run_id=run.run_id) for run in runs]
    assert [report["answer"] for report in reports] == ["FOR", "FOR"]


async def test_audits_cancels_and_errors_that_say_why():
    async with service_of(Gate().models, {"turns": 3}) as service, Client(mcp_server(service)) as c:
        [audit] = (await call(c, "audit_transcript", transcript=TRANSCRIPT))["audits"]
        assert [turn["agrees"] for turn in audit["turns"]] == [False, True, False]
        assert "engineering" in (await call(c, "list_panels"))["panels"]
        run_id = (await call(c, "start_deliberation", **MOTION, wait_seconds=0))["run_id"]
        assert (await call(c, "cancel_deliberation", run_id=run_id))["status"] == "cancelled"
        for tool, arguments, cause in [
            ("get_deliberation", {"run_id": "last"}, "no run"),
            ("start_deliberation", MOTION | {"panel": "moot.toml"}, "Unknown panel"),
            ("start_deliberation", MOTION | {"rounds": 20}, "6 rounds at most"),
            ("audit_transcript", {"transcript": f"{TRANSCRIPT}\nBen: Yes."}, "3 turns at most"),
        ]:
            result = await c.call_tool(tool, arguments)
            assert result.is_error and cause in result.content[0].text


async def test_the_command_serves_over_standard_input_and_output(voters):
    arguments = ["-m", "moot", "mcp", "--protocol", "vote", *seats(voters, "FOR-1", "FOR-2")]
    command = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with Client(command) as client:
        report = await call(client, "start_deliberation", **MOTION, wait_seconds=120)
    assert (report["status"], report["final_vote"]) == ("decided", {"FOR": 2})
