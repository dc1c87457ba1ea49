"""Writes the two generated files: python -m tests.reference

docs/cli.md is the commands' own help. tests/public.txt lists all that programs may rely on.
"""

import inspect
import re
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

from pydantic import BaseModel
from typer.main import get_command

from moot import Moderator, Moot
from moot.api.evaluating import EvalOptions
from moot.api.juries import JuryOptions
from moot.api.options import Options
from moot.cli import app
from moot.cli.flags import PanelFlags
from moot.plugins import Chamber, Transcript
from moot.server.app import create_app
from moot.server.guards import Access
from moot.server.limits import Limits

ROOT = Path(__file__).parents[1]
SHARED = inspect.signature(PanelFlags).parameters.keys()
HEAD = """# Commands

This page is generated from `moot COMMAND --help`. RUN is a run's id, the start of one, or `last`.
[Stored runs](runs.md) has the exit codes, and `moot settings` lists what `--set` can reach.
"""


def commands():
    return {name: each for name, each in get_command(app).commands.items() if not each.hidden}


def cli_page():
    sections, shared = [], {}
    for name, command in commands().items():
        context = command.make_context(name, [], resilient_parsing=True)
        rows = {each.name: each.get_help_record(context) for each in command.params}
        shared = shared or {flag: rows[flag] for flag in SHARED}  # `ask` comes first.
        takes_all = all(rows.get(flag) == shared[flag] for flag in SHARED - {"protocol"})
        own = [row for flag, row in rows.items() if not takes_all or row != shared.get(flag)]
        about = " ".join(command.help.split())
        about += " It takes the [panel flags](#panel-flags)." if takes_all else ""
        sections.append(f"## moot {name}\n\n{about}\n{table(own)}")
    return "\n".join([HEAD, *sections, f"## Panel flags\n{table(shared.values())}"])


def table(rows):
    cells = [[" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in rows if row]
    lines = "".join(f"| `{re.sub(r' <.*>', '', flag)}` | {meaning} |\n" for flag, meaning in cells)
    return lines and f"\n| | |\n|---|---|\n{lines}"


def public_names():
    lines = []
    for module in map(import_module, ("moot", "moot.plugins", "moot.testing")):
        for name in module.__all__:
            lines += described(f"{module.__name__}.{name}", getattr(module, name))
    for kind in (Options, JuryOptions, EvalOptions):
        own = kind.__annotations__.keys() - (() if kind is Options else Options.__annotations__)
        lines.append(f"{kind.__name__}: {' '.join(sorted(own))}")
    for name, command in commands().items():
        flags = [flag for each in command.params for flag in (*each.opts, *each.secondary_opts)]
        lines.append(f"moot {name} {' '.join(flags)}")
    service = SimpleNamespace(offer=SimpleNamespace(limits=Limits()), telemetry=None)
    for path, methods in create_app(service, Access()).openapi()["paths"].items():
        lines.append(f"{' '.join(methods).upper()} {path}")
    return "\n".join(lines) + "\n"


def described(name, thing):
    if inspect.isclass(thing) and issubclass(thing, BaseModel):
        return [f"{name}: {' '.join(thing.model_fields)}"]
    is_made_by_moot = thing in (Chamber, Transcript)
    if is_made_by_moot or not inspect.isfunction(
        thing.__init__ if inspect.isclass(thing) else thing
    ):
        return [name]
    parameters = inspect.signature(thing).parameters.values()
    bare = [each.replace(annotation=each.empty, default=shown(each)) for each in parameters]
    methods = vars(thing).items() if thing in (Moot, Moderator) else ()
    return [
        f"{name}{inspect.Signature(bare)}".replace("Ellipsis", "…"),
        *(line for n, m in methods if n[0] != "_" for line in described(f"{name}.{n}", m)),
    ]


def shown(parameter):
    return parameter.empty if parameter.default is parameter.empty else ...


GENERATED = {"docs/cli.md": cli_page, "tests/public.txt": public_names}

if __name__ == "__main__":
    for path, make in GENERATED.items():
        (ROOT / path).write_text(make(), "utf-8", newline="\n")
