"""Commands that measure a panel on labelled questions."""

import typer

commands = typer.Typer()
