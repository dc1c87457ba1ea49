"""The moderator that follows somebody else's discussion."""

import re
import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from moot import InputError, Moderator
from moot.plugins import Signal
from tests.audit.test_audit import TALK
from tests.moderator.talks import NAMES, POINTS, QUESTION
from tests.standins import OpenAIServer

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "moderator.md").read_text("utf-8")


async def test_it_works_awaited_and_blocking_inside_a_running_loop():
    moderator = Moderator(QUESTION, members=["Ana", "Ben", "Chi"], judge="rules")
    opening = [{"speaker": s, "text": text, "position": p} for s, text, p in (*TALK[:2], TALK[3])]
    assert (await moderator.add_round_async(opening)).cause.speakers == ("Dev",)
    await moderator.add_async(*TALK[4][:2])
    assert moderator.add(*TALK[5][:2]).signals[0].status == "answered"


def test_the_live_moderator_skips_tools_and_refuses_bad_turns():
    moderator = Moderator(QUESTION, judge="rules")
    assert not moderator.add_message({"role": "tool", "content": "42"}).stop
    with pytest.raises(InputError, match="confidence"):
        moderator.add("Ana", "Yes.", confidence=2)
    with pytest.raises(InputError, match="at most one for each speaker"):
        moderator.add_round([{"speaker": "Ana", "text": "Yes."}] * 2)
    assert len(moderator.transcript) == 0


def test_a_monitor_of_ones_own_can_stop_the_talk():
    def shouting(transcript, thresholds):
        for entry in transcript.steps[-1]:
            if entry.statement.text.isupper():
                yield Signal(kind="shouting", turn=entry.turn, reason="Capitals", action="stop")

    moderator = Moderator(QUESTION, judge="rules", monitors=[shouting])
    assert [moderator.add("Ana", text).stop for text in ("Never.", "NEVER.")] == [False, True]
    assert moderator.audit().could_have_stopped.reason == "Capitals"


def test_threads_that_add_at_once_each_get_a_turn_of_their_own():
    moderator = Moderator(QUESTION)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(moderator.add, NAMES, POINTS))
    assert [entry.turn for entry in moderator.transcript.entries] == list(range(len(NAMES)))


@pytest.mark.parametrize(
    "code", re.findall(r"```python\n(.*?)```", MANUAL, re.S), ids=["live", "monitor"]
)
def test_the_manuals_examples_use_public_names_and_print_what_they_say(code, capsys):
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"^# (.*)", code, re.M)
    assert set(re.findall(r"^from (\S+)", code, re.M)) <= {"moot", "moot.plugins"}


def test_the_example_ends_an_ag2_group_chat(capsys):
    example = runpy.run_path(str(ROOT / "examples" / "ag2_moderator.py"))
    points = [
        "Sick leave fell by a third during our pilot.",
        "Nobody would answer the phones on Fridays.",
        "A rota would keep every weekday covered.",
        "Recruiting would get easier.",
        "Overtime pay could wreck the budget.",
        "I have nothing to add.",
    ]
    with OpenAIServer(lambda body: points.pop(0) if points else "I agree.") as server:
        chat = example["main"]("stand-in", server.url)
    assert (len(chat.messages), chat.max_round) == (8, 30)
    assert "Stopped for stagnation: empty_agreement" in capsys.readouterr().out
