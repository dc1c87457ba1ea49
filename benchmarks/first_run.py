"""What a new user waits for: `moot --help`, a remote council's memory, and the README's run.

Run from the repository's root: python -m benchmarks.first_run [--skip-embedded]
It needs a POSIX system, to read a child's peak memory.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time

from tests.commands import seats, voter
from tests.standins import AnthropicServer, GoogleServer, OpenAIServer

QUESTION = "Should a three-person startup build its first product as microservices?"
MOOT = [sys.executable, "-m", "moot"]


def measure(arguments, env, first_words=None):
    """Seconds to the first words and to the end, peak megabytes, and standard output."""
    started, first = time.perf_counter(), None
    with tempfile.TemporaryFile() as out:
        process = subprocess.Popen([*MOOT, *arguments], env=env, stdout=out, stderr=subprocess.PIPE)
        seen = b""
        while chunk := os.read(process.stderr.fileno(), 4096):
            seen += chunk
            if first_words and first is None and first_words in seen:
                first = time.perf_counter() - started
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(seen.decode())
        out.seek(0)
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return first, time.perf_counter() - started, megabytes, out.read()


def remote_council(env):
    def prose(body):
        return {"text": "It is simpler.", "position": "FOR"}

    with (
        OpenAIServer(voter) as plain,
        AnthropicServer(prose) as anthropic,
        GoogleServer(prose) as google,
    ):
        env = env | {
            "ANTHROPIC_API_KEY": "stand-in",
            "ANTHROPIC_BASE_URL": anthropic.url,
            "GOOGLE_API_KEY": "stand-in",
            "GOOGLE_GEMINI_BASE_URL": google.url,
        }
        models = ["--model", "anthropic:claude-sonnet-4-5", "--model", "google:gemini-2.5-flash"]
        arguments = [
            "ask",
            QUESTION,
            "--motion",
            "--json",
            *seats(plain, "FOR-0", "FOR-1"),
            *models,
        ]
        _, _, megabytes, out = measure(arguments, env)
    if json.loads(out)["first_vote"] != {"FOR": 4}:
        sys.exit(f"The stand-ins did not all answer: {out.decode()}")
    print(f"A council over three providers' SDKs: {megabytes:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skip-embedded", action="store_true")
    skip_embedded = parser.parse_args().skip_embedded
    with tempfile.TemporaryDirectory() as home:
        env = {**os.environ, "MOOT_HOME": home}
        times = [measure(["--help"], env)[1] for _ in range(9)]
        print(f"moot --help: {statistics.median(times):.2f} s (median of 9)")
        remote_council(env)
        if skip_embedded:
            return
        measure(["doctor", "--model", "local"], env)  # So that the download is not timed.
        flags = ["--motion", "--protocol", "delphi", "--model", "local", "--seats", "3"]
        first, total, megabytes, _ = measure(["ask", QUESTION, *flags], env, b" says: ")
        print(f"The README's run: first words {first:.1f} s, end {total:.0f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
