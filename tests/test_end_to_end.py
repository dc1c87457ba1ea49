"""The main job, on a real model. It is too small to be right, so only the mechanics are checked."""

import json
import os

from tests.commands import spawn

TINY = "local:HuggingFaceTB/SmolLM2-135M-Instruct"


def test_a_delphi_council_on_the_embedded_runtime():
    flags = ["--motion", "--protocol", "delphi", "--model", TINY, "--seats", "3", "--seed", "1"]
    flags += ["--set", "small_max_words=25"]
    with spawn("ask", "Should we test our backups?", *flags, "--json") as process:
        # On one core: its threads wait on each other whenever another test takes one of theirs.
        if hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(process.pid, [max(os.sched_getaffinity(0))])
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
