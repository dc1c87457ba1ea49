"""Commands on stored runs."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from moot.cli.flags import AsJson, RunId
from moot.core.errors import InputError

commands = typer.Typer()


class Format(StrEnum):
    md = "md"
    html = "html"
    json = "json"
    csv = "csv"


@commands.command()
def runs(
    search: Annotated[str, typer.Option(metavar="TEXT", help="Only questions with this.")] = "",
    limit: Annotated[
        int | None, typer.Option(min=1, max=10**9, metavar="N", help="Only the newest.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the stored runs, newest first."""
    from moot.cli.session import call, report
    from moot.reports.listing import listing_blocks

    verdicts = call(lambda desk: desk.runs(limit, search=search))
    report(verdicts, listing_blocks(verdicts), as_json)


@commands.command()
def show(
    run: RunId,
    full: Annotated[bool, typer.Option("--full", help="Add everything that was said.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show a run's verdict."""
    from moot.cli.session import call, report
    from moot.core.history import verdict_of
    from moot.reports.narration import run_blocks
    from moot.reports.verdict import verdict_blocks

    events = call(lambda desk: desk.events(run))
    verdict = verdict_of(events)
    report(verdict, run_blocks(events) if full else verdict_blocks(verdict), as_json)


@commands.command()
def decide(
    run: RunId,
    choice: Annotated[
        str | None, typer.Option(metavar="TEXT", help="An option's number, or your own words.")
    ] = None,
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="Why you chose it.")] = None,
    by: Annotated[str | None, typer.Option(metavar="NAME", help="Who decided.")] = None,
    as_json: AsJson = False,
) -> None:
    """Record your choice, and the reason, on a run. It asks for what you leave out."""
    from rich.console import Console

    from moot.cli.session import call, report
    from moot.reports.blocks import Paragraph, Quotation
    from moot.reports.terminal import show

    if choice is None or reason is None:
        summary = call(lambda desk: desk.verdict(run)).summary
        if not sys.stdin.isatty():
            raise InputError("Give both --choice and --reason.")
        show(Console(stderr=True), [Quotation(summary)])
        choice = choice or typer.prompt("Your choice (a number, or your own words)", err=True)
        reason = reason or typer.prompt("Your reason", err=True)
    verdict = call(lambda desk: desk.decide(run, choice or "", reason or "", by))
    report(verdict, [Paragraph(f"Run {verdict.run_id} is decided: {verdict.answer}")], as_json)


@commands.command()
def cancel(run: RunId, as_json: AsJson = False) -> None:
    """Stop a run, whichever process is driving it."""
    from moot.cli.session import call, report
    from moot.reports.blocks import Paragraph

    verdict = call(lambda desk: desk.cancel(run))
    report(verdict, [Paragraph(f"Run {verdict.run_id} is {verdict.status}.")], as_json)


@commands.command()
def delete(run: RunId, as_json: AsJson = False) -> None:
    """Remove a run, with its prompts and documents, for good."""
    from moot.cli.session import call, report
    from moot.reports.blocks import Paragraph

    run_id = call(lambda desk: desk.delete(run))
    report({"run_id": run_id, "status": "deleted"}, [Paragraph(f"Deleted run {run_id}.")], as_json)


@commands.command()
def export(
    run: RunId,
    format: Annotated[
        Format | None, typer.Option(help="By default, the ending of --out, or else md.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write to a file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write out a whole run. It can be a report, a spreadsheet, or JSON with every event."""
    from moot.cli.session import call
    from moot.reports.exports import EXPORTS

    by_ending = out.suffix.lower().removeprefix(".") if out else ""
    name = format or ("json" if as_json else by_ending if by_ending in EXPORTS else "md")
    data = EXPORTS[name](call(lambda desk: desk.events(run))).encode()
    if not out:
        sys.stdout.buffer.write(data)
        return
    try:
        out.write_bytes(data)
    except OSError as error:
        raise InputError(f"{out} can't be written: {error.strerror}.") from None


@commands.command()
def stats(as_json: AsJson = False) -> None:
    """Sum up the stored runs. It shows length, stop reasons, dissent, changes of mind and cost."""
    from moot.cli.session import call, report
    from moot.reports.stats import stats_blocks

    found = call(lambda desk: desk.stats())
    report(found, stats_blocks(found), as_json)
