"""Stored runs, one to a line."""

from collections.abc import Sequence

from moot.core.text import shorten
from moot.core.verdict import Verdict
from moot.reports.blocks import Block, Paragraph, Table
from moot.reports.wording import counted
from moot.store.copying import Copied


def listing_blocks(verdicts: Sequence[Verdict]) -> list[Block]:
    if not verdicts:
        return [Paragraph('No runs found. Start one with: moot ask "your question"')]
    rows = [
        [
            verdict.run_id,
            f"{verdict.created_at.astimezone():%Y-%m-%d %H:%M}" if verdict.created_at else "",
            verdict.protocol,
            verdict.status,
            shorten(" ".join(verdict.question.split()), 60),
        ]
        for verdict in verdicts
    ]
    return [Table(["Run", "Started", "Protocol", "Status", "Question"], rows)]


def copied_blocks(copied: Copied) -> list[Block]:
    told = (
        f"Copied {counted(len(copied.runs), 'run')} and "
        f"{counted(copied.conversations, 'conversation')}. "
        f"Already there: {len(copied.already_there)}."
    )
    leftovers = {
        "Copied unfinished. Carry on with `moot resume RUN`": copied.unfinished,
        "Left out, because a process is driving them. Run this again later": copied.busy,
        "Changed in SQLite since. To copy one again, delete its copy": copied.differing,
    }
    notes = [f"{what}: {', '.join(ids)}" for what, ids in leftovers.items() if ids]
    return [Paragraph(text) for text in (told, *notes)]
