"""Commands that look again at a finished run."""

import typer

commands = typer.Typer()
