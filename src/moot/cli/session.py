"""What commands share once they run: a Moot, the live view, and the printing of results."""

import asyncio
import os
import signal
import sys
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import typer
from pydantic_core import to_json
from rich.console import Console

from moot.api.desk import Desk
from moot.cli.pauses import take_part
from moot.cli.watch import Watcher, watcher
from moot.core.errors import InputError
from moot.core.events import Event, Passing
from moot.core.verdict import Verdict
from moot.engine.runner import Run
from moot.reports.blocks import Block
from moot.reports.terminal import show
from moot.reports.verdict import verdict_blocks
from moot.store.journal import Listener

T = TypeVar("T")
Begin = Callable[[Desk, Listener], Awaitable[Run | Verdict]]
INTERRUPTED = 130


@dataclass(frozen=True)
class Output:
    as_json: bool
    as_events: bool
    strict: bool
    quiet: bool

    def __post_init__(self) -> None:
        if self.as_json and self.as_events:
            raise InputError("Use --json or --events, not both. The last event holds the verdict.")


def call(work: Callable[[Desk], Awaitable[T]]) -> T:
    async def run() -> T:
        async with Desk() as desk:
            return await work(desk)

    return asyncio.run(run())


def json_text(result: object, indent: int | None = 2) -> str:
    # ASCII survives any console's encoding, and holds no control codes.
    return to_json(result, indent=indent, ensure_ascii=True).decode()


def report(result: object, blocks: Sequence[Block], as_json: bool) -> None:
    if as_json:
        print(json_text(result))
    else:
        show(Console(), blocks)


def deliberate(begin: Begin, output: Output) -> None:
    """Drive a run while the user watches, print its verdict, and exit by its status."""
    verdict = _watch(begin, output)
    attended = (
        sys.stdin.isatty() and sys.stderr.isatty() and not (output.as_json or output.as_events)
    )
    while attended and verdict.status == "paused" and take_part(verdict):
        verdict = _watch(partial(_carry_on, verdict.run_id), output)
    if not output.as_events:
        report(verdict, verdict_blocks(verdict), output.as_json)
    if output.strict and verdict.status != "decided":
        raise typer.Exit(3)
    if verdict.status in ("failed", "cancelled"):
        raise typer.Exit(1)


async def _carry_on(run_id: str, desk: Desk, listener: Listener) -> Run | Verdict:
    return await desk.reopen(run_id, {}, listener)


def _watch(begin: Begin, output: Output) -> Verdict:
    view = Watcher() if output.quiet else watcher(Console(stderr=True))
    run_ids = []

    def listen(event: Event | Passing) -> None:
        view.hear(event)
        if output.as_events and not isinstance(event, Passing):
            try:
                print(json_text(event, indent=None), flush=True)
            except BrokenPipeError:
                # Nobody is reading any more, so stop spending, as for Ctrl-C.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                signal.raise_signal(signal.SIGINT)

    async def drive(desk: Desk) -> Verdict:
        run = await begin(desk, listen)
        if isinstance(run, Verdict):
            return run
        run_ids.append(run.journal.run_id)
        run.journal.watched = view.streams
        return await desk.runner.drive(run)

    try:
        with view:
            return call(drive)
    except KeyboardInterrupt:
        for run_id in run_ids:
            print(f"\nInterrupted. Carry on with: moot resume {run_id}", file=sys.stderr)
        raise typer.Exit(INTERRUPTED) from None
