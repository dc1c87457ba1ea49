"""Progress on standard error: a live view on a screen, and plain lines in a pipe."""

import time
from collections.abc import Iterator
from typing import Self

from rich.console import Console, Group, RenderableType
from rich.filesize import decimal
from rich.live import Live
from rich.padding import Padding
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from moot.core.calls import Download
from moot.core.events import (
    CallFinished,
    CallKey,
    DownloadProgress,
    Event,
    Notice,
    PartReported,
    Passing,
    StageStarted,
    TextDelta,
)
from moot.core.verdict import Usage, total_usage
from moot.reports.blocks import Quotation, printable
from moot.reports.narration import narrate
from moot.reports.terminal import show, text
from moot.reports.wording import cost, counted, stage_title

_LAST_CHARACTERS = 2000


class Watcher:
    """Shows nothing."""

    streams = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def hear(self, event: Event | Passing) -> None:
        pass


def watcher(console: Console) -> Watcher:
    return ScreenWatcher(console) if console.is_interactive else PipeWatcher(console)


def _download_text(download: Download) -> str:
    of = f" of {decimal(download.total)}" if download.total else ""
    return f"{download.label}: {decimal(download.done)}{of}"


class PipeWatcher(Watcher):
    """Appends lines. Of the members who are speaking, it follows one word by word."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._floor: CallKey | None = None
        self._heard: dict[CallKey, str] = {}
        self._shown: set[str] = set()
        self._download_step: tuple[str, int] | None = None

    def hear(self, event: Event | Passing) -> None:
        match event:
            case TextDelta():
                self._speak(event)
            case DownloadProgress(download=download):
                tenth = download.done * 10 // (download.total or 5 * 10**9)
                if self._download_step != (download.label, tenth):
                    self._download_step = (download.label, tenth)
                    self._write(f"{_download_text(download)}\n")
            case CallFinished(key=key):
                said = self._heard.pop(key, "")
                if key == self._floor:
                    self._floor = None
                    self._shown.add(said.strip())
                    self._write("\n")
            case _:
                told = narrate(event)
                new = [b for b in told if not (isinstance(b, Quotation) and b.text in self._shown)]
                show(self._console, new)

    def _speak(self, delta: TextDelta) -> None:
        self._heard[delta.key] = self._heard.get(delta.key, "") + delta.text
        if self._floor is None:
            self._floor = delta.key
            self._write(f"{delta.key.member} says: {self._heard[delta.key].lstrip()}")
        elif self._floor == delta.key:
            self._write(delta.text)

    def _write(self, content: str) -> None:
        self._console.out(printable(content), end="", highlight=False)


class ScreenWatcher(Watcher):
    """Prints what is settled, and below it keeps redrawing what is under way."""

    streams = True

    def __init__(self, console: Console) -> None:
        self._console = console
        self._started = time.monotonic()
        self._stage = "Starting"
        self._speaking: dict[str, str] = {}
        self._done: set[str] = set()
        self._usage = Usage()
        self._parts: dict[str, Usage] = {}
        self._download: Download | None = None
        self._spinner = Spinner("dots", style="cyan")
        self._live = Live(
            console=console,
            get_renderable=lambda: Group(*self._draw()),
            refresh_per_second=4,
            transient=True,
            redirect_stdout=False,
        )

    def __enter__(self) -> Self:
        self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def hear(self, event: Event | Passing) -> None:
        self._download = event.download if isinstance(event, DownloadProgress) else None
        match event:
            case DownloadProgress():
                pass
            case TextDelta(key=key):
                if key.member in self._done:  # A repair starts afresh.
                    self._done.remove(key.member)
                    self._speaking[key.member] = ""
                self._speaking[key.member] = self._speaking.get(key.member, "") + event.text
            case CallFinished():
                self._usage = total_usage([self._usage, event.usage])
                self._done.add(event.key.member)
            case _:
                if isinstance(event, PartReported):
                    self._stage, self._parts[event.part] = "Sitting", event.usage
                    self._usage = total_usage(self._parts.values())
                if not isinstance(event, Notice):
                    self._speaking, self._done = {}, set()
                if isinstance(event, StageStarted):
                    self._stage = stage_title(event.stage, event.round)
                    self._speaking = dict.fromkeys(event.members, "")
                if told := narrate(event):
                    self.redraw()  # Or the last drawing would be printed again below the text.
                    show(self._console, told)

    def redraw(self) -> None:
        self._live.refresh()

    def _draw(self) -> Iterator[RenderableType]:
        # Rich draws from another thread, so work on copies.
        speaking, download = dict(self._speaking), self._download
        lines_each = max(0, (self._console.height - 4) // max(1, len(speaking)) - 1)
        for name, said in speaking.items():
            state = "done" if name in self._done else "speaking" if said else "thinking"
            yield Text.assemble(text(name, "bold"), (f"  {state}", "dim"))
            if said and lines_each:
                tail = text(said[-_LAST_CHARACTERS:].strip())
                lines = tail.wrap(self._console, self._console.width - 2)[-lines_each:]
                yield Padding(Group(*lines), (0, 0, 0, 2))
        if download:
            yield text(_download_text(download))
            yield Group(ProgressBar(download.total, download.done, width=50), Text())
        minutes, seconds = divmod(int(time.monotonic() - self._started), 60)
        spent = f"{counted(self._usage.calls, 'call')} · cost {cost(self._usage)}"
        footer = Table.grid(padding=(0, 1))
        footer.add_row(
            self._spinner, text(f"{self._stage} · {minutes}:{seconds:02} · {spent}", "dim")
        )
        yield footer
