import json
from pathlib import Path

import pytest

from moot import Moderator
from moot.api.audit import audit
from moot.judges.embeddings import FOLDER_VARIABLE
from moot.reports.audit import audit_report
from tests.moderator.talks import POINTS, QUESTION
from tests.standins import OpenAIServer, Reply

TALK = [
    ("Ana", POINTS[0], "FOR"),
    ("Ben", POINTS[1], "FOR"),
    ("Chi", POINTS[2], "FOR"),
    ("Dev", POINTS[3], "AGAINST"),
    ("Ana", "Dev, a levy covers the construction debt.", "FOR"),
    ("Ben", "Dev, I concede that school funding is tight.", "FOR"),
    ("Chi", POINTS[0], "FOR"),
    ("Ana", "I agree.", "FOR"),
    ("Ben", "Same here. Federal grants expire soon.", "FOR"),
]


def audited(said, judge="rules"):
    turns = [dict(zip(("speaker", "text", "position"), each, strict=False)) for each in said]
    Path("t.jsonl").write_text(json.dumps({"id": "t1", "question": QUESTION, "turns": turns}))
    [result] = audit("t.jsonl", judge=judge)
    return result


@pytest.mark.parametrize("judge", ["rules", "local"])
def test_the_json_has_the_published_fields(judge):
    result = json.loads(audited(TALK, judge).model_dump_json())
    turns = result["turns"]
    assert result["id"] == "t1"
    assert turns[0] | {"units": None, "new_points": None} == {
        "turn": 0, "speaker": "Ana", "stance": "FOR", "novelty": 1, "repeats": False,
        "agrees": False, "concedes": False, "meta": False, "answers": [], "restates": [],
        "ignored": False, "new_points": None, "concessions": [], "units": None, "words": 5,
        "failure": None,
    }  # fmt: skip
    assert (turns[4]["answers"], turns[5]["concedes"], turns[6]["restates"]) == ([3], True, [0])
    assert [turn["turn"] for turn in turns if turn["ignored"]][:2] == [1, 2]
    assert [(s["kind"], s["turn"]) for s in result["signals"]] == [
        ("dissent", 3),
        ("stagnation", 7),
    ]
    assert result["signals"][0]["status"] == "answered"
    stop = result["could_have_stopped"]
    assert (stop["turn"], stop["words_saved"], stop["points_lost"]) == (7, 6, 1)
    assert stop["share_saved"] == pytest.approx(6 / sum(t["words"] for t in turns), abs=1e-4)


def test_the_report_tells_the_story():
    report = str(audit_report(audited(TALK)))
    for part in (
        "could have stopped after turn 7",
        "Turn 3: Dev held AGAINST against a majority for FOR. Answered by Ana, Ben.",
        "Turn 5, Ben to Dev",
        "Turn 6, Chi repeats turn 0 (Ana).",
        f"Turn 2, Chi: “{POINTS[2]}”",
    ):
        assert part in report


def test_without_positions_dissent_is_not_assessed():
    result = audited([each[:2] for each in TALK])
    assert (result.dissent_assessed, {turn.stance for turn in result.turns}) == (False, {None})
    assert "Dissent was not assessed" in str(audit_report(result))


def test_a_short_talk_that_is_all_meta_is_reported_as_drift():
    result = audited([(name, "Your critique is methodological.") for name in "ABCABC"])
    assert ("meta_debate", 5) in [(signal.kind, signal.turn) for signal in result.signals]
    assert "Turns 0 to 5: about the discussion" in str(audit_report(result))


@pytest.mark.parametrize("said", [[], TALK[:1], [(name, None) for name in "ABABABAB"]])
def test_little_or_nothing_said_raises_no_signal(said):
    result = audited(said, "local")
    assert (len(result.turns), result.signals, result.could_have_stopped) == (len(said), (), None)
    assert audit_report(result)[0].text == "Audit of t1"


def test_falling_back_to_rules_is_noted(monkeypatch, tmp_path):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    result = audited(TALK, "local")
    assert (result.judge, result.notes[0][:16]) == ("rules", "Judging by rules")


def test_a_chat_judge_is_sent_the_users_settings_and_says_when_they_are_too_tight(cli):
    Path("t.txt").write_text(f"Ana: {POINTS[0]}\nBen: {POINTS[1]}")
    with OpenAIServer(lambda body: Reply('{"points', finish="length")) as server:
        flags = ["--set", "max_tokens=50", "--set", "reasoning_effort=low", "--json"]
        found = cli("audit", "t.txt", "--judge", server.spec("judge"), *flags).json
    assert {(body["max_tokens"], body["reasoning_effort"]) for body in server.bodies} == {
        (50, "low")
    }
    assert "at 50 tokens. Raise max_tokens" in found["turns"][0]["failure"]


def test_the_live_moderator_agrees_with_the_audit():
    moderator = Moderator(QUESTION, judge="rules")
    actions = [moderator.add(s, text, position=position).action for s, text, position in TALK]
    assert actions == [None] * 3 + ["hear_dissent"] * 2 + [None, None, "stop", None]
    assert moderator.audit().model_copy(update={"id": "t1"}) == audited(TALK)
