"""Commands that measure a panel on labelled questions."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from moot.cli.flags import AsJson, DryRun, PanelFlags, Quiet, with_panel_flags
from moot.core.errors import InputError

if TYPE_CHECKING:
    from moot.api.evaluating import EvalOptions

commands = typer.Typer()

Questions = Annotated[
    Path,
    typer.Argument(metavar="FILE", help="Questions with gold answers: JSON Lines, CSV or XLSX."),
]
Limit = Annotated[int | None, typer.Option(metavar="N", help="Only the first N rows.")]
RetryFailed = Annotated[
    bool, typer.Option("--retry-failed", help="Ask again where a member failed before.")
]


@commands.command("eval")
@with_panel_flags
def evaluate(
    panel_flags: PanelFlags,
    file: Questions,
    protocol: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="One for each protocol to compare.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a report: .html or .json.")
    ] = None,
    limit: Limit = None,
    retry_failed: RetryFailed = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Find out whether a panel is worth it. It compares single models, votes and protocols."""
    from moot.cli.benching import check_out, show_plan, warn, work_on, write_out
    from moot.cli.session import json_text, report
    from moot.reports.evaluation import evaluation_blocks

    names = [name for given in protocol or () for name in given.replace(",", " ").split()]
    given = panel_flags.options(protocols=names, limit=limit, retry_failed=retry_failed)
    options = cast("EvalOptions", given)
    if out and out.suffix.lower() not in (".html", ".htm", ".json"):
        raise InputError(f"--out takes a name that ends in .html or .json, not {out}.")
    check_out(out, file, panel_flags.calibration)
    if dry_run:
        return show_plan(file, options, as_json)
    found = work_on(file, options, lambda bench: bench.evaluate(), quiet)
    if out and out.suffix.lower() == ".json":
        write_out(out, json_text(found) + "\n")
    elif out:
        from moot.reports.html.evaluation import evaluation_html

        write_out(out, evaluation_html(found, file.name))
    for notice in found.notices if as_json else ():
        warn(notice)
    report(found, evaluation_blocks(found), as_json)
    return None


@commands.command()
@with_panel_flags
def calibrate(
    panel_flags: PanelFlags,
    file: Questions,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write it, as JSON.")],
    limit: Limit = None,
    retry_failed: RetryFailed = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Learn each member's weight, and a confidence, from labelled questions."""
    from moot.cli.benching import (
        check_calibration_out,
        check_out,
        show_plan,
        warn,
        work_on,
        write_out,
    )
    from moot.cli.session import report
    from moot.core.bounds import certified, threshold_for
    from moot.reports.evaluation import calibration_blocks

    options = cast("EvalOptions", panel_flags.options(limit=limit, retry_failed=retry_failed))
    check_out(out, file)
    check_calibration_out(out)
    if dry_run:
        return show_plan(file, options, as_json)
    found = work_on(file, options, lambda bench: bench.calibrate(), quiet)
    learned, gathered = found.calibration, found.gathered
    write_out(out, learned.as_file())
    for notice in gathered.notices if as_json else ():
        warn(notice)
    report(
        learned, calibration_blocks(learned, str(out), gathered.spent, gathered.notices), as_json
    )
    bound = panel_flags.max_error
    if bound is not None and not certified(learned.category_levels, bound):
        threshold_for(learned.levels, learned.rows, bound)  # Says why, if it can't be held.
    return None
