"""The command that audits transcripts from elsewhere."""

from pathlib import Path
from typing import Annotated

import typer

from moot.cli.flags import AsJson, PanelFlags, with_panel_flags

commands = typer.Typer()


@commands.command()
@with_panel_flags
def audit(
    panel_flags: PanelFlags,
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help='JSON Lines, a message list, a CSV, or "Name: text" lines.'
        ),
    ],
    question: Annotated[
        str | None, typer.Option(metavar="TEXT", help="For a file that carries none.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Audit a transcript. It shows who repeated, conceded, dissented or was ignored."""
    import sys

    from rich.console import Console

    from moot.api.audit import audit_talks, read_talks
    from moot.api.desk import Desk
    from moot.api.judging import judge_for
    from moot.cli.session import call, json_text
    from moot.reports.audit import audit_report
    from moot.reports.blocks import printable
    from moot.reports.terminal import show

    def notify(text: str) -> None:
        print(printable(text), file=sys.stderr)

    async def run(desk: Desk) -> None:
        talks = read_talks(file, question)
        judge, settings = await judge_for(desk, panel_flags.options(), notify)
        async for found in audit_talks(talks, judge=judge, thresholds=settings, on_notice=notify):
            if as_json:
                print(json_text(found, indent=None))
            else:
                show(Console(), audit_report(found))

    call(run)
