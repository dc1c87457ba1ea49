"""A whole run as a file."""

from collections.abc import Callable, Sequence

from pydantic_core import to_json

from moot.core.events import Event
from moot.core.history import verdict_of
from moot.reports.html.export import to_html
from moot.reports.markdown import to_markdown
from moot.reports.narration import run_blocks
from moot.reports.spreadsheet import to_csv


def _markdown(events: Sequence[Event]) -> str:
    return to_markdown(run_blocks(events))


def _json(events: Sequence[Event]) -> str:
    """The verdict's fields, and beside them the events."""
    whole = {**dict(verdict_of(events)), "events": events}
    return to_json(whole, indent=2, ensure_ascii=True).decode() + "\n"


EXPORTS: dict[str, Callable[[Sequence[Event]], str]] = {
    "md": _markdown,
    "html": to_html,
    "json": _json,
    "csv": to_csv,
}
