"""Commands for setting Moot up."""

from pathlib import Path
from typing import Annotated

import typer

from moot.cli.flags import AsJson, PanelFlags, with_panel_flags
from moot.core.errors import InputError

commands = typer.Typer()


@commands.command()
def init(
    force: Annotated[bool, typer.Option("--force", help="Replace an existing file.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write a moot.toml here. It is made from the keys and the Ollama that Moot finds."""
    import asyncio

    from moot.cli.session import report
    from moot.inputs.config import CONFIG_NAME, load_env
    from moot.inputs.starter import starter_config
    from moot.models.discovery import choose_panel, discover
    from moot.reports.blocks import Block, Bullets, Paragraph

    path = Path(CONFIG_NAME)
    if path.exists() and not force:
        raise InputError(f"{path} already exists. Edit it, or replace it with: moot init --force")
    found = asyncio.run(discover(load_env()))
    members, chair = choose_panel(found)
    try:
        path.write_text(starter_config(members, chair, found), encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path} can't be written: {error.strerror}.") from None
    findings = [f"{one.provider}: {one.problem or f'{len(one.models)} models'}" for one in found]
    blocks: list[Block] = [
        Bullets(findings or ["No key and no Ollama found, so the embedded model sits."]),
        Paragraph(f"Wrote {path}, seating {', '.join(members)}.", "good"),
        Paragraph("Try the seats with: moot doctor"),
    ]
    report({"path": path, "members": members, "chair": chair, "found": found}, blocks, as_json)


@commands.command()
@with_panel_flags
def doctor(panel_flags: PanelFlags, as_json: AsJson = False) -> None:
    """Try each seat and the chair with a tiny call. It names the fix for any that fails."""
    from rich.console import Console

    from moot.api.doctor import check_seats
    from moot.cli.session import call, report
    from moot.cli.watch import watcher
    from moot.core.calls import Download
    from moot.core.events import DownloadProgress
    from moot.reports.blocks import Paragraph

    with watcher(Console(stderr=True)) as view:

        def on_download(download: Download) -> None:
            view.hear(DownloadProgress(download=download))

        checks = call(lambda desk: check_seats(desk, panel_flags.options(), on_download))
    lines = [
        Paragraph(
            f"{'ok' if check.ok else 'FAILED'}: {check.member} ({check.model}). {check.message}",
            "plain" if check.ok else "warning",
        )
        for check in checks
    ]
    report(checks, lines, as_json)
    if not all(check.ok for check in checks):
        raise typer.Exit(1)


@commands.command()
@with_panel_flags
def settings(panel_flags: PanelFlags, as_json: AsJson = False) -> None:
    """List every setting with the value that a run would use."""
    from moot.api.options import layers_for
    from moot.cli.session import report
    from moot.inputs.config import load_config
    from moot.inputs.seating import settle_settings
    from moot.reports.settings import settings_table

    current = settle_settings(layers_for(panel_flags.options(), load_config()))
    report(current, [settings_table(current)], as_json)
