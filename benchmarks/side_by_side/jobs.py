"""The jobs, each as its package's manual has it. This runs in the contender's own environment.

    python jobs.py JOB URL WORDS ROUNDS

For each line of standard input, a latency, it does the job once and prints the seconds taken.
"""

import asyncio
import json
import os
import sys
import time
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path

QUESTION = "How should a team of five move its billing system from MySQL to PostgreSQL?"
SEATS = ("Ana", "Ben", "Cleo", "Dario")
CHAIR = "Chair"

LOOP = asyncio.new_event_loop()
refused: list[object] = []


def stay_on_loopback(event: str, arguments: tuple) -> None:
    """llm-council-core falls back to a hosted provider if it can't read its settings."""
    if event in ("socket.connect", "socket.sendto"):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if host not in ("127.0.0.1", b"127.0.0.1"):
        refused.append(host)
        raise PermissionError(f"{host!r} is not the loopback model")


def check(done: bool, found: object) -> None:
    if not done:
        sys.exit(f"The job was not finished: {found}")


def _in_full(reply: str, model: str) -> bool:
    return len(reply.split()) >= int(model.split("-")[1])


@cache
def _moot():
    from moot import Moot

    return Moot()


def _ask_moot(url: str, model: str, **options: object):
    seats = {
        "models": [f"{model}-{name}@{url}" for name in SEATS],
        "chair": f"{model}-{CHAIR}@{url}",
    }
    verdict = LOOP.run_until_complete(_moot().ask(QUESTION, **seats, **options))
    check(verdict.status == "decided" and not verdict.failures, verdict)
    # Without its embedding model it would fall back to a cheaper judge, and look too good.
    expected = ("The price of", "An open question has no sides")
    check(all(notice.startswith(expected) for notice in verdict.notices), verdict.notices)
    return verdict


def moot_council(url: str, model: str, rounds: int) -> None:
    verdict = _ask_moot(url, model, protocol="council")
    check(len(verdict.ranking) == len(SEATS) and verdict.written_by == CHAIR, verdict)


def moot_roundtable(url: str, model: str, rounds: int) -> None:
    turns = len(SEATS) * (rounds - 1)  # The openings are the first round.
    length = {"min_statements": turns, "max_statements": turns}
    verdict = _ask_moot(url, model, protocol="roundtable", **length)
    check(verdict.roundtable.discussions[0].statements == turns, verdict)


def moot_debate(url: str, model: str, rounds: int) -> None:
    verdict = _ask_moot(url, model, protocol="debate", rounds=rounds)
    check(verdict.debate.rounds == rounds, verdict.stop_detail)


def llm_council(url: str, model: str, rounds: int) -> None:
    endpoint, models = f"{url}/chat/completions", [f"{model}-{name}" for name in SEATS]
    settings = {
        "council": {"models": models, "chairman": f"{model}-{CHAIR}"},
        "gateways": {"providers": {"openrouter": {"base_url": endpoint}}},
    }
    file = Path("llm_council.yaml")
    changed = not file.exists() or file.read_text() != json.dumps(settings)
    if changed:
        file.write_text(json.dumps(settings))
    os.environ["OPENROUTER_API_KEY"] = "none"

    from llm_council import consult_council
    from llm_council.gateway.resolver import resolve_endpoint
    from llm_council.unified_config import reload_config

    if changed:
        reload_config()
    check(resolve_endpoint()[0] == endpoint, "its settings were not read")
    result = LOOP.run_until_complete(consult_council(QUESTION, models=models))
    ranked = [each for each in result.metadata.get("aggregate_rankings", ()) if each["vote_count"]]
    check(result.metadata["status"] == "complete" and len(ranked) == len(SEATS), result.metadata)
    check(_in_full(result.synthesis, model), result.synthesis)


def _group_chat(url: str, model: str, rounds: int, **options: str) -> None:
    from autogen import ConversableAgent, GroupChat, GroupChatManager, LLMConfig

    def config(name: str) -> LLMConfig:
        return LLMConfig(
            {"model": f"{model}-{name}", "base_url": url, "api_key": "none", "price": [0, 0]}
        )

    agents = [
        ConversableAgent(
            name,
            system_message=f"You are {name}, on a panel that discusses the question.",
            llm_config=config(name),
            human_input_mode="NEVER",
        )
        for name in SEATS
    ]
    turns = len(SEATS) * rounds
    chat = GroupChat(agents, messages=[], max_round=turns + 1, **options)
    manager = GroupChatManager(chat, llm_config=False if options else config(CHAIR), silent=True)
    host = ConversableAgent("Host", llm_config=False, human_input_mode="NEVER")
    host.initiate_chat(manager, message=QUESTION, silent=True)
    speakers = sorted(message["name"] for message in chat.messages[1:])
    check(speakers == sorted(SEATS * rounds), speakers)
    check(all(_in_full(message["content"], model) for message in chat.messages[1:]), chat.messages)


def ag2_auto(url: str, model: str, rounds: int) -> None:
    _group_chat(url, model, rounds)


def ag2_round_robin(url: str, model: str, rounds: int) -> None:
    _group_chat(url, model, rounds, speaker_selection_method="round_robin")


def main(job: str, url: str, words: str, rounds: str) -> None:
    sys.addaudithook(stay_on_loopback)
    for latency in sys.stdin:
        started = time.perf_counter()
        with redirect_stdout(sys.stderr):
            globals()[job](url, f"{float(latency):f}-{words}", int(rounds))
        seconds = time.perf_counter() - started
        check(not refused, f"it tried to reach {refused}")
        print(seconds, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
