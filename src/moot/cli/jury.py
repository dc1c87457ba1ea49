"""Commands for mock juries and personas."""

import typer

commands = typer.Typer()
