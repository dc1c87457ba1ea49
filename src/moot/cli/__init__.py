"""The command line. Commands import the engine only when they run, so that help is instant."""

import sys

import typer

from moot.cli import ask, audit, evaluate, jury, review, runs, serve, setup
from moot.core.errors import InputError, MootError

app = typer.Typer(
    help="Put a question to a panel of language models, and get a verdict that you can audit.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group in (ask, jury, audit, evaluate, runs, review, serve, setup):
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
