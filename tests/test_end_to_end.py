"""The main job, on a real model. It is too small to be right, so only the mechanics are checked."""

import json

from tests.commands import spawn

TINY = "local:HuggingFaceTB/SmolLM2-135M-Instruct"


def test_a_delphi_council_on_the_embedded_runtime():
    flags = ["--motion", "--protocol", "delphi", "--model", TINY, "--seats", "3", "--seed", "1"]
    with spawn("ask", "Should we test our backups?", *flags, "--json") as process:
        out, err = process.communicate(timeout=900)
    assert process.returncode == 0, err
    verdict = json.loads(out)
    assert (verdict["usage"]["calls"], verdict["usage"]["cost"]) == (10, 0)
    assert [failure for failure in verdict["failures"] if failure["fault"] != "unreadable"] == []
    assert sum(verdict["final_vote"].values()) == 3
    for member in verdict["members"]:
        said = member["final"]["text"]
        assert said.startswith({"FOR": "Yes", "AGAINST": "No"}[member["final"]["position"]])
        assert said[:30] in err
