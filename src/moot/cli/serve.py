"""Commands that serve panels to other programs."""

from typing import TYPE_CHECKING, Annotated

import typer

from moot.cli.flags import PanelFlags, pairs, with_panel_flags

if TYPE_CHECKING:
    from moot.server.limits import Limits

commands = typer.Typer()

LimitFlags = Annotated[
    list[str] | None,
    typer.Option(
        "--limit",
        metavar="NAME=N",
        help="What requests may ask for, such as seats, rounds, running or waiting.",
        rich_help_panel="Limits",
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
    """Serve panels over HTTP: Moot's API, llm-council's, OpenAI's and MCP."""
    from moot.server import process

    process.run(process.serve(panel_flags.options(), _limits(limit), host, port, allow_host or ()))


def _limits(given: list[str] | None) -> "Limits":
    from moot.inputs.validation import validated
    from moot.server.limits import Limits

    return validated(Limits, pairs(given, "--limit NAME=N"), "--limit")
