import json
from pathlib import Path

from tests.commands import seats

TURNS = [
    {"speaker": name, "text": "Snapshots make restoring backups cheap.", "position": position}
    for name, position in zip("ABCD", ["FOR", "FOR", "FOR", "AGAINST"], strict=True)
]


def write(count):
    lines = [json.dumps({"id": f"t{n}", "question": "Go?", "turns": TURNS}) for n in range(count)]
    Path("talks.jsonl").write_text("\n".join(lines))


def test_one_transcript_a_line_in_and_out(cli):
    write(2)
    result = cli("audit", "talks.jsonl", "--judge", "rules", "--json")
    audits = [json.loads(line) for line in result.out.splitlines()]
    assert [audit["id"] for audit in audits] == ["t0", "t1"]
    assert [turn["repeats"] for turn in audits[0]["turns"]] == [False, True, True, True]
    assert ("dissent", 3) in [(signal["kind"], signal["turn"]) for signal in audits[0]["signals"]]


def test_a_chat_judge_is_held_to_the_cap_on_calls(cli, voters):
    write(1)
    _, judge = seats(voters, "FOR-0")
    result = cli("audit", "talks.jsonl", "--judge", judge, "--max-calls", "3")
    assert (result.code, len(voters.bodies)) == (0, 3)
    assert "budget left no room" in result.out
