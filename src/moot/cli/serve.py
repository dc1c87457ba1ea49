"""Commands that serve panels to other programs."""

import typer

commands = typer.Typer()
