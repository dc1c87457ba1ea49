"""Stored runs, one to a line."""

from collections.abc import Sequence

from moot.core.text import shorten
from moot.core.verdict import Verdict
from moot.reports.blocks import Block, Paragraph, Table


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
