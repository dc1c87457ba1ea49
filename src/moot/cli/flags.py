"""Flags that several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from moot.core.errors import InputError

if TYPE_CHECKING:
    from moot.api.options import Options
    from moot.cli.session import Output

Command = Callable[..., None]


def _flag(name: str, metavar: str | None, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help, show_default=False)


RunId = Annotated[str, typer.Argument(metavar="RUN", help='A run\'s id, its start, or "last".')]
AsJson = Annotated[bool, _flag("--json", None, "Print the result as JSON.")]
AsEvents = Annotated[
    bool, _flag("--events", None, "Print the events as JSON Lines, as they happen.")
]
Strict = Annotated[bool, _flag("--strict", None, "Exit 3 unless the status is decided.")]
Quiet = Annotated[bool, _flag("--quiet", None, "Show no progress.")]
DryRun = Annotated[
    bool, _flag("--dry-run", None, "Show the calls, their cost and who gets the text.")
]
Budget = Annotated[float | None, _flag("--budget", "USD", "Most that a run may cost.")]
MaxCalls = Annotated[int | None, _flag("--max-calls", "N", "Most calls in a run.")]
Timeout = Annotated[float | None, _flag("--timeout", "SECONDS", "Time for one call.")]
LocalOnly = Annotated[bool, _flag("--local-only", None, "Refuse any model off this machine.")]


@dataclass(frozen=True)
class PanelFlags:
    protocol: Annotated[
        str | None,
        _flag(
            "--protocol", "NAME", "council (the default), delphi, vote, auto, debate or roundtable."
        ),
    ] = None
    models: Annotated[
        list[str] | None,
        _flag("--model", "SPEC", "One for each seat: provider:model, NAME@URL or local."),
    ] = None
    seats: Annotated[int | None, _flag("--seats", "N", "Deal the models round N seats.")] = None
    chair: Annotated[str | None, _flag("--chair", "SPEC", "The model that writes up.")] = None
    judge: Annotated[
        str | None, _flag("--judge", "JUDGE", "What reads statements: rules, local or a SPEC.")
    ] = None
    panel: Annotated[
        str | None, _flag("--panel", "FILE_OR_PRESET", "A panel file, or a panel's name.")
    ] = None
    rounds: Annotated[int | None, _flag("--rounds", "N", "Most rounds of discussion.")] = None
    personas: Annotated[
        str | None, _flag("--personas", "FILE", "Who sits, or the pool to draw from.")
    ] = None
    quotas: Annotated[
        list[str] | None,
        _flag("--quota", "FIELD=VALUE:N", "Seats for a value: N, N+ or N%."),
    ] = None
    min_statements: Annotated[
        int | None, _flag("--min-statements", "N", "Fewest after the openings.")
    ] = None
    max_statements: Annotated[
        int | None, _flag("--max-statements", "N", "Most after the openings.")
    ] = None
    calibration: Annotated[
        str | None, _flag("--calibration", "FILE", "Decide by what `moot calibrate` learned.")
    ] = None
    max_error: Annotated[
        float | None, _flag("--max-error", "RATE", "Escalate what can't be held under this rate.")
    ] = None
    seed: Annotated[int | None, _flag("--seed", "N", "Fixes shuffles and draws.")] = None
    settings: Annotated[
        list[str] | None, _flag("--set", "NAME=VALUE", "Any setting. See: moot settings")
    ] = None
    budget: Budget = None
    max_calls: MaxCalls = None
    timeout: Timeout = None
    local_only: LocalOnly = False

    def options(self, **more: object) -> "Options":
        given = vars(self) | more | {"settings": pairs(self.settings, "--set NAME=VALUE")}
        return cast("Options", {k: v for k, v in given.items() if v is not None and v is not False})


@dataclass(frozen=True)
class OutputFlags:
    as_json: AsJson = False
    as_events: AsEvents = False
    strict: Strict = False
    quiet: Quiet = False

    def output(self) -> "Output":
        from moot.cli.session import Output

        return Output(**vars(self))


def pairs(items: list[str] | None, form: str) -> dict[str, str]:
    found = {}
    for item in items or ():
        name, equals, value = item.partition("=")
        if not equals:
            raise InputError(f"{item!r} has no value. Write: {form}")
        found[name.strip()] = value.strip()
    return found


def _spread(name: str, group: type) -> Callable[[Command], Command]:
    """Spread a command's parameter into the flags that it stands for.

    A flag that the command declares itself is left out of the group.
    """

    def decorate(command: Command) -> Command:
        own = {n: p for n, p in inspect.signature(command).parameters.items() if n != name}
        shared = {n: p for n, p in inspect.signature(group).parameters.items() if n not in own}

        @wraps(command)
        def run(**given: Any) -> None:
            flags = group(**{flag: given.pop(flag) for flag in shared})
            command(**given, **{name: flags})

        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (own | shared).values()]
        vars(run)["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


with_panel_flags = _spread("panel_flags", PanelFlags)
with_output_flags = _spread("output_flags", OutputFlags)
