"""The command line. Commands import the engine only when they run, so that help is instant."""

import sys
from typing import Any

import typer
from typer.core import TyperCommand

from moot.cli import ask, audit, evaluate, jury, review, runs, serve, setup
from moot.core.errors import InputError, MootError


class _Command(TyperCommand):
    """Says what to do about words that are left over."""

    allow_extra_args = True

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if left := super().parse_args(ctx, args):
            ctx.fail(
                f"{' '.join(left)!r} is left over. Put quotation marks round text that has "
                "spaces, and a flag before each further value, as in: --doc a.pdf --doc b.pdf"
            )
        return left


app = typer.Typer(
    help="Put a question to a panel of language models, and get a verdict that you can audit.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group in (ask, jury, audit, evaluate, runs, review, serve, setup):
    for command in group.commands.registered_commands:
        command.cls = _Command
    app.add_typer(group.commands)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A console that can't show a character should lose that one, not the verdict.
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="moot")
    except MootError as error:
        from moot.reports.blocks import printable

        print(f"moot: {printable(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
