import asyncio
import sys

from moot.server.guards import Access
from tests.panelists import panel_of
from tests.server.serving import serving

TOKEN = "a-secret-for-this-test"
# A schema can't say which panels exist, or that options exclude a motion, so data that fits it
# may rightly be refused.
CHECKS = ("--checks", "all", "--exclude-checks", "positive_data_acceptance")
EFFORT = ("--phases", "examples,fuzzing", "--max-examples", "2", "--seed", "1")


async def test_the_server_keeps_to_its_own_schema():
    async with serving(
        panel_of("FOR", "AGAINST"), access=Access(token=TOKEN), max_calls=8
    ) as served:
        fuzzer = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{served.url}/openapi.json"),
            *("--header", f"Authorization: Bearer {TOKEN}", *CHECKS, *EFFORT),
            stdout=asyncio.subprocess.PIPE,
        )
        report, _ = await fuzzer.communicate()
        assert fuzzer.returncode == 0, report.decode()
        assert await served.service.desk.runs()


async def test_a_wrong_method_is_told_every_right_one(served):
    assert (await served.http.put("/v1/runs")).headers["allow"] == "GET, POST"
    assert (await served.http.get("/mcp")).headers["allow"] == "POST"
