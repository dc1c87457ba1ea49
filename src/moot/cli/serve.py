"""Commands that serve panels to other programs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moot.cli.flags import AsJson, PanelFlags, pairs, with_panel_flags

if TYPE_CHECKING:
    from moot.server.limits import Limits

commands = typer.Typer()

LimitFlags = Annotated[
    list[str] | None,
    typer.Option(
        "--limit",
        metavar="NAME=N",
        help="What requests may ask for, such as seats, rounds, running or waiting.",
    ),
]


@commands.command()
@with_panel_flags
def serve(
    panel_flags: PanelFlags,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Beyond loopback, it needs MOOT_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8001,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name that clients reach it by.")
    ] = None,
    limit: LimitFlags = None,
) -> None:
    """Serve the web app and the APIs. Those are Moot's, llm-council's, OpenAI's and MCP."""
    from moot.server import process

    process.run(process.serve(panel_flags.options(), _limits(limit), host, port, allow_host or ()))


@commands.command()
@with_panel_flags
def mcp(panel_flags: PanelFlags, limit: LimitFlags = None) -> None:
    """Serve panels as MCP tools, over standard input and output."""
    from moot.server import process

    process.run(process.serve_mcp(panel_flags.options(), _limits(limit)))


@commands.command("import")
def import_(
    path: Annotated[Path, typer.Argument(help="llm-council's folder, or one conversation's file.")],
    as_json: AsJson = False,
) -> None:
    """Bring in llm-council's stored conversations. Importing twice adds nothing."""
    import asyncio
    import sys

    from moot.api.importing import import_conversations
    from moot.cli.session import call, report
    from moot.reports.blocks import Paragraph, printable
    from moot.reports.wording import counted

    result = call(lambda moot: asyncio.to_thread(import_conversations, moot.store, path))
    for failure in result.failed:
        print(f"moot: {printable(failure.error)}", file=sys.stderr)
    told = (
        f"Imported {counted(len(result.imported), 'conversation')}. "
        f"Already here: {len(result.unchanged)}. Left out: {len(result.failed)}."
    )
    report(result, [Paragraph(told)], as_json)
    if result.failed:
        raise typer.Exit(2)


def _limits(given: list[str] | None) -> "Limits":
    from moot.inputs.validation import validated
    from moot.server.limits import Limits

    return validated(Limits, pairs(given, "--limit NAME=N"), "--limit")
