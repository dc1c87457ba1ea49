"""Commands that make a panel deliberate."""

import sys
from typing import Annotated

import typer

from moot.cli.flags import (
    Budget,
    DryRun,
    LocalOnly,
    MaxCalls,
    OutputFlags,
    PanelFlags,
    RunId,
    Timeout,
    pairs,
    with_output_flags,
    with_panel_flags,
)

commands = typer.Typer()


@commands.command()
@with_panel_flags
@with_output_flags
def ask(
    output_flags: OutputFlags,
    panel_flags: PanelFlags,
    question: Annotated[
        str, typer.Argument(metavar="QUESTION", help='What to decide. "-" reads standard input.')
    ],
    option: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="One for each choice.")
    ] = None,
    motion: Annotated[bool, typer.Option("--motion", help="Members are FOR or AGAINST.")] = False,
    number: Annotated[bool, typer.Option("--number", help="Members estimate a number.")] = False,
    tolerance: Annotated[
        float | None, typer.Option(metavar="N", help="How far apart estimates may be.")
    ] = None,
    category: Annotated[
        str | None, typer.Option(metavar="NAME", help="As in the calibration, for --max-error.")
    ] = None,
    doc: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="A document or folder to go by.")
    ] = None,
    follow: Annotated[
        str | None, typer.Option(metavar="RUN", help="Ask this as a follow-up to a run.")
    ] = None,
    then: Annotated[
        list[str] | None, typer.Option(metavar="QUESTION", help="A roundtable's next question.")
    ] = None,
    sides: Annotated[
        str | None, typer.Option(metavar="free|assigned", help="Whether debaters get a side.")
    ] = None,
    mode: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For a debate: autonomous, supervised or participatory."),
    ] = None,
    dry_run: DryRun = False,
) -> None:
    """Put a question to a panel."""
    from moot.cli.session import call, deliberate, report
    from moot.inputs.text import MAX_TEXT_BYTES, decode
    from moot.reports.plan import plan_blocks

    if question == "-":
        question = decode(sys.stdin.buffer.read(MAX_TEXT_BYTES + 1), "Standard input")
    options = panel_flags.options(
        options=option,
        motion=motion,
        number=number,
        tolerance=tolerance,
        category=category,
        documents=doc,
        follow=follow,
        then=then,
        sides=sides,
        mode=mode,
    )
    if dry_run:
        plan = call(lambda desk: desk.plan(question, options))
        report(plan, plan_blocks(plan), output_flags.as_json)
    else:
        output = output_flags.output()
        deliberate(lambda desk, listener: desk.start(question, options, listener), output)


@commands.command()
@with_output_flags
def resume(
    output_flags: OutputFlags,
    run: RunId,
    retry_failed: Annotated[
        bool, typer.Option("--retry-failed", help="Ask the failed seats again, in a linked run.")
    ] = False,
    swap: Annotated[
        list[str] | None,
        typer.Option(metavar="MEMBER=SPEC", help="Retry with another model in a member's seat."),
    ] = None,
    budget: Budget = None,
    max_calls: MaxCalls = None,
    timeout: Timeout = None,
    local_only: LocalOnly = False,
) -> None:
    """Finish a run that was interrupted or cut short. No finished call is repeated."""
    from moot.cli.session import deliberate

    output = output_flags.output()
    limits = {
        "budget": budget,
        "max_calls": max_calls,
        "timeout": timeout,
        "local_only": local_only or None,
    }
    if retry_failed or swap:
        models = pairs(swap, "--swap MEMBER=SPEC")
        deliberate(lambda desk, listener: desk.fork(run, models, limits, listener), output)
    else:
        deliberate(lambda desk, listener: desk.reopen(run, limits, listener), output)


@commands.command()
@with_output_flags
def say(
    output_flags: OutputFlags,
    run: RunId,
    text: Annotated[
        str, typer.Argument(metavar="TEXT", help="Your words. @Name addresses one member.")
    ] = "",
    steelman: Annotated[
        bool, typer.Option("--steelman", help="Demand the other side's best case.")
    ] = False,
    compare: Annotated[
        bool, typer.Option("--compare", help="Demand a comparison of the evidence.")
    ] = False,
    require: Annotated[
        str | None, typer.Option(metavar="POINT", help="Require agreement on this first.")
    ] = None,
    end: Annotated[bool, typer.Option("--end", help="Go to the closing ballot.")] = False,
) -> None:
    """Speak in a paused debate, and let it go on."""
    from moot.cli.session import call, deliberate
    from moot.core.events import Demand

    output = output_flags.output()
    said: list[tuple[Demand, str]] = [("steelman", text)] if steelman else []
    said += [("compare", text)] if compare else []
    said += [("say", text)] if text and not said else []
    said += [("require", require)] if require is not None else []
    said += [("end", "")] if end else []
    call(lambda desk: desk.say(run, said or [("say", "")]))
    deliberate(lambda desk, listener: desk.reopen(run, {}, listener), output)
