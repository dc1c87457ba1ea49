"""Commands that look again at a finished run."""

import sys
from typing import Annotated

import typer

from moot.cli.flags import AsJson, DryRun, Quiet, RunId, pairs
from moot.core.errors import InputError

commands = typer.Typer()


@commands.command()
def stability(
    run: RunId,
    seeds: Annotated[
        int | None, typer.Option(metavar="N", help="Also run it again under N other seeds.")
    ] = None,
    budget: Annotated[
        float | None, typer.Option(metavar="USD", help="Most that the reruns may cost in all.")
    ] = None,
    max_calls: Annotated[
        int | None, typer.Option(metavar="N", help="Most calls that they may make in all.")
    ] = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Check whether a verdict survives leaving out any one member. Only --seeds costs calls."""
    from moot.api.desk import Desk
    from moot.api.reruns import Rerunner, run_under_review
    from moot.cli.session import INTERRUPTED, call, report
    from moot.core.verdict import Verdict
    from moot.evaluation.stability import leave_one_out
    from moot.reports.plan import plan_blocks
    from moot.reports.stability import stability_blocks

    if seeds is None and (dry_run or (budget, max_calls) != (None, None)):
        raise InputError("--budget, --max-calls and --dry-run apply to reruns. Add: --seeds N")
    events = call(lambda desk: run_under_review(desk, run))
    found = call(lambda _: leave_one_out(events))

    def rerunner(desk: Desk) -> Rerunner:
        return Rerunner(desk, events, seeds or 0, budget, max_calls)

    def tell(seed: int, verdict: Verdict) -> None:
        if not quiet:
            print(f"Seed {seed}: run {verdict.run_id} is {verdict.status}.", file=sys.stderr)

    if dry_run:
        plan = call(lambda desk: rerunner(desk).plan())
        report(plan, plan_blocks(plan), as_json)
        return
    if seeds is not None:
        try:
            reruns = call(lambda desk: rerunner(desk).run(tell))
        except KeyboardInterrupt:
            again = f"moot stability {found.run_id} --seeds {seeds}"
            print(f"\nInterrupted. Carry on, with the same limits: {again}", file=sys.stderr)
            raise typer.Exit(INTERRUPTED) from None
        found = found.model_copy(update={"seeds": reruns})
    report(found, stability_blocks(found), as_json)
    if found.seeds and not found.seeds.counted:
        raise typer.Exit(1)


@commands.command()
def replay(
    run: RunId,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A setting to try. See: moot settings"),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show where other thresholds would have stopped a run. It calls no model."""
    from moot.api.reruns import run_under_review
    from moot.cli.session import call, report
    from moot.evaluation.replay import replay
    from moot.reports.replay import replay_blocks

    changes = pairs(settings, "--set NAME=VALUE")
    events = call(lambda desk: run_under_review(desk, run))
    found = call(lambda _: replay(events, changes))
    report(found, replay_blocks(found), as_json)
