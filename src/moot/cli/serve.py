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
JsonLogs = Annotated[
    bool | None,
    typer.Option("--json-logs/--plain-logs", help="By default, plain on a terminal only."),
]
Host = Annotated[str, typer.Option(metavar="ADDRESS", help="Beyond loopback, it needs MOOT_TOKEN.")]


@commands.command()
@with_panel_flags
def serve(
    panel_flags: PanelFlags,
    host: Host = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8001,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name that clients reach it by.")
    ] = None,
    limit: LimitFlags = None,
    json_logs: JsonLogs = None,
) -> None:
    """Serve the web app and the APIs. Those are Moot's, llm-council's, OpenAI's and MCP."""
    from moot.server import process, running

    options, names = panel_flags.options(), allow_host or ()
    running.run(process.serve(options, _limits(limit), host, port, names), json_logs)


@commands.command()
def worker(
    concurrency: Annotated[int, typer.Option(min=1, metavar="N", help="Runs at once.")] = 64,
    dead_after: Annotated[
        float,
        typer.Option(
            min=1, metavar="SECONDS", help="Silence after which a worker's runs go to another."
        ),
    ] = 30,
    grace: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="On stopping, the wait for replies.")
    ] = 8,
    host: Host = "127.0.0.1",
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Serve /health, /ready and /metrics.")
    ] = None,
    json_logs: JsonLogs = None,
) -> None:
    """Carry out runs that servers have queued in PostgreSQL."""
    from moot.server import running
    from moot.server.workers.process import run_worker
    from moot.server.workers.worker import Shift

    running.run(run_worker(Shift(concurrency, dead_after, grace), host, port), json_logs)


@commands.command()
@with_panel_flags
def mcp(panel_flags: PanelFlags, limit: LimitFlags = None) -> None:
    """Serve panels as MCP tools, over standard input and output."""
    from moot.server import process, running

    running.run(process.serve_mcp(panel_flags.options(), _limits(limit)))


@commands.command("import")
def import_(
    path: Annotated[
        Path,
        typer.Argument(metavar="PATH", help="llm-council's folder, or one conversation's file."),
    ],
    as_json: AsJson = False,
) -> None:
    """Bring in llm-council's stored conversations. Importing twice adds nothing."""
    import asyncio
    import sys

    from moot.api.importing import import_conversations
    from moot.cli.session import call, report
    from moot.reports.blocks import Paragraph, printable
    from moot.reports.wording import counted

    result = call(lambda desk: asyncio.to_thread(import_conversations, desk.store, path))
    for failure in result.failed:
        print(f"moot: {printable(failure.error)}", file=sys.stderr)
    told = (
        f"Imported {counted(len(result.imported), 'conversation')}. "
        f"Already here: {len(result.unchanged)}. Left out: {len(result.failed)}."
    )
    report(result, [Paragraph(told)], as_json)
    if result.failed:
        raise typer.Exit(2)


@commands.command()
def migrate(
    source: Annotated[
        Path | None, typer.Option("--from", metavar="FOLDER", help="By default, MOOT_HOME.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Copy the runs in SQLite to MOOT_DATABASE_URL. Doing it twice adds nothing."""
    import asyncio

    from moot.api.importing import copy_to_postgres
    from moot.cli.session import call, report
    from moot.reports.listing import copied_blocks

    copied = call(lambda desk: asyncio.to_thread(copy_to_postgres, desk, source))
    report(copied, copied_blocks(copied), as_json)
    if copied.busy or copied.differing:
        raise typer.Exit(1)


def _limits(given: list[str] | None) -> "Limits":
    from moot.inputs.validation import validated
    from moot.server.limits import Limits

    return validated(Limits, pairs(given, "--limit NAME=N"), "--limit")
