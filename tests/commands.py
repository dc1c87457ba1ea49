"""Runs the command line, against members served over HTTP."""

import json
import subprocess
import sys
from dataclasses import dataclass

from tests.panelists import REASONS, fill


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def spawn(*arguments, **popen):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-m", "moot", *arguments], **pipes | popen)


def schema_of(body):
    return body.get("response_format", {}).get("json_schema", {}).get("schema")


def voter(body):
    """A model named "FOR-1" votes FOR."""
    position, _, number = body["model"].partition("-")
    prompt = "\n".join(message["content"] for message in body["messages"])
    text = REASONS[int(number or 0) % len(REASONS)]
    return fill(schema_of(body), prompt, text, position)


def seats(server, *names):
    return [part for name in names for part in ("--model", server.spec(name))]
