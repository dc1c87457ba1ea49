"""Commands for mock juries and personas."""

import sys
from typing import TYPE_CHECKING, Annotated, cast

import typer

from moot.cli.flags import (
    AsEvents,
    AsJson,
    DryRun,
    PanelFlags,
    Quiet,
    RunId,
    Strict,
    pairs,
    with_panel_flags,
)

if TYPE_CHECKING:
    from moot.api.juries import JuryOptions
    from moot.engine.plan import Plan

commands = typer.Typer()

_CALLS_TO_CONFIRM = 200


@commands.command()
@with_panel_flags
def jury(
    panel_flags: PanelFlags,
    case: Annotated[
        str, typer.Argument(metavar="CASE_FILE", help='"example" is an invented civil case.')
    ],
    juries: Annotated[
        int | None, typer.Option(metavar="N", help="Seat this many juries, and give rates.")
    ] = None,
    rule: Annotated[
        str | None, typer.Option(metavar="TEXT", help='"unanimous" or "N of M", over the case\'s.')
    ] = None,
    compare: Annotated[
        str | None, typer.Option(metavar="CASE_FILE", help="Compare with this version of the case.")
    ] = None,
    argument: Annotated[
        list[str] | None,
        typer.Option(metavar="SIDE=FILE", help="Compare with this argument for a side."),
    ] = None,
    without: Annotated[
        list[str] | None, typer.Option(metavar="EXHIBIT", help="Compare with an exhibit removed.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Start a big study without asking.")] = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
    as_events: AsEvents = False,
    strict: Strict = False,
    quiet: Quiet = False,
) -> None:
    """Try a case before a simulated jury, or before many."""
    from moot.cli.session import Output, call, deliberate, report
    from moot.inputs.documents import read_documents
    from moot.reports.plan import plan_blocks

    output = Output(as_json, as_events, strict, quiet)
    arguments = {
        side: "\n".join(page for document in read_documents([file]) for page in document.pages)
        for side, file in pairs(argument, "--argument SIDE=FILE").items()
    }
    given = panel_flags.options(
        juries=juries, rule=rule, compare=compare, argument=arguments or None, without=without
    )
    options = cast("JuryOptions", given)
    if dry_run or juries or compare or argument or without:
        plan = call(lambda desk: desk.plan_jury(case, options))
        if dry_run:
            report(plan, plan_blocks(plan), as_json)
            return
        _announce(plan, ask=not yes)
    deliberate(lambda desk, listener: desk.start_jury(case, options, listener), output)


def _announce(plan: "Plan", *, ask: bool) -> None:
    from moot.reports.plan import plan_sentence

    full = "That is the cost if every jury talks up to its cap."
    print(f"This will take {plan_sentence(plan)} {full}", file=sys.stderr)
    if ask and _attended() and plan.calls > _CALLS_TO_CONFIRM:
        typer.confirm("Start the study?", abort=True, err=True)


def _attended() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


@commands.command()
@with_panel_flags
def roundtable(
    panel_flags: PanelFlags,
    guide: Annotated[
        str, typer.Argument(metavar="GUIDE_FILE", help='"example" is an invented focus group.')
    ],
    dry_run: DryRun = False,
    as_json: AsJson = False,
    as_events: AsEvents = False,
    strict: Strict = False,
    quiet: Quiet = False,
) -> None:
    """Take a focus group through a file of material and questions."""
    from moot.api.options import guided
    from moot.cli.session import Output, call, deliberate, report
    from moot.inputs.guides import read_guide
    from moot.reports.plan import plan_blocks

    question, asked = guided(read_guide(guide))
    options = panel_flags.options(**asked)
    if dry_run:
        plan = call(lambda desk: desk.plan(question, options))
        report(plan, plan_blocks(plan), as_json)
    else:
        output = Output(as_json, as_events, strict, quiet)
        deliberate(lambda desk, listener: desk.start(question, options, listener), output)


@commands.command()
def question(
    run: RunId,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The persona or juror.")],
    text: Annotated[str, typer.Argument(metavar="TEXT", help="Your question.")],
    jury: Annotated[
        int | None, typer.Option(metavar="N", help="In a study, the jury that they sat on.")
    ] = None,
    as_json: AsJson = False,
    as_events: AsEvents = False,
    quiet: Quiet = False,
) -> None:
    """Question one persona or juror after a run."""
    from moot.cli.session import Output, deliberate

    output = Output(as_json, as_events, strict=False, quiet=quiet)
    deliberate(lambda desk, listener: desk.start_question(run, name, text, jury, listener), output)


@commands.command()
def personas(
    file: Annotated[
        str | None, typer.Argument(metavar="FILE", help="A file of your own, to check.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the built-in personas. It shows the fields that a quota can name."""
    from moot.cli.session import report
    from moot.inputs.personas import built_in_pool, read_personas
    from moot.reports.personas import persona_blocks

    pool = read_personas(file) if file else built_in_pool()
    report(pool, persona_blocks(pool), as_json)
