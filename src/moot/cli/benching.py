"""What `eval` and `calibrate` share once they run: the progress bar, and their files."""

import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

import typer
from rich import progress
from rich.console import Console

from moot.api.evaluating import Bench, EvalOptions
from moot.api.polling import Watch
from moot.cli.session import INTERRUPTED, call, report
from moot.core.errors import InputError
from moot.core.events import DownloadProgress, Event, Passing
from moot.core.verdict import Usage
from moot.inputs.calibrations import read_calibration
from moot.reports.blocks import printable
from moot.reports.plan import plan_blocks
from moot.reports.wording import cost, counted

T = TypeVar("T")

_LINES_IN_A_LOG = 20


class _Bar:
    """A bar on a screen, and a line now and then in a log."""

    def __init__(self) -> None:
        console = Console(stderr=True)
        self.live = progress.Progress(
            progress.BarColumn(),
            progress.TextColumn("{task.description}", markup=False),
            progress.TimeRemainingColumn(),
            console=console,
            transient=True,
            disable=not console.is_terminal,
        )
        self._task = self.live.add_task("", total=None)
        self._logged = -1

    def on_rows(self, done: int, of: int, spent: Usage) -> None:
        told = f"{done:,} of {of:,} questions, {counted(spent.calls, 'call')}, cost {cost(spent)}"
        self.live.update(self._task, completed=done, total=of, description=told)
        if not self.live.disable:
            self.live.start()
        elif (step := _LINES_IN_A_LOG * done // of) > self._logged:
            self._logged = step
            warn(told)

    def hear(self, event: Event | Passing) -> None:
        if isinstance(event, DownloadProgress):
            download = event.download
            share = f" {download.done / download.total:.0%}" if download.total else ""
            self.live.update(self._task, description=printable(download.label + share))


def work_on(
    file: Path, options: EvalOptions, work: Callable[[Bench], Awaitable[T]], quiet: bool
) -> T:
    bar = _Bar()
    watch = Watch() if quiet else Watch(bar.on_rows, bar.hear)
    try:
        return call(lambda desk: work(Bench(desk, file, options, watch)))
    except KeyboardInterrupt:
        warn("\nInterrupted. Run the same command to go on: no stored answer is paid for twice.")
        raise typer.Exit(INTERRUPTED) from None
    finally:
        if not bar.live.disable:
            bar.live.stop()


def show_plan(file: Path, options: EvalOptions, as_json: bool) -> None:
    plan = call(lambda desk: Bench(desk, file, options).plan())
    report(plan, plan_blocks(plan), as_json)


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr)


def check_out(out: Path | None, *inputs: str | Path | None) -> None:
    """Before any call, so that a slip of the hand costs nothing."""
    if not out:
        return
    if any(given and Path(given).resolve() == out.resolve() for given in inputs):
        raise InputError(f"--out would overwrite {out}, which is being read. Choose another name.")
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"{out} can't be written. Name a file in a folder that exists.")


def check_calibration_out(out: Path) -> None:
    """The questions and --out are easily swapped, and labelled questions are dear."""
    if out.suffix.lower() != ".json" and out.is_file() and out.stat().st_size:
        try:
            read_calibration(out)
        except InputError:
            raise InputError(
                f"--out would overwrite {out}, which is not a calibration. "
                "Choose another name, such as calibration.json."
            ) from None


def write_out(out: Path, text: str) -> None:
    try:
        out.write_text(text, "utf-8")
    except OSError as error:
        raise InputError(
            f"{out} can't be written: {error.strerror}. Run the same command with another --out: "
            "no answer is paid for twice."
        ) from None
