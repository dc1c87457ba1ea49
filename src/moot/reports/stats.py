"""Figures over many runs, for a person."""

from collections.abc import Mapping

from moot.core.stats import Stats
from moot.reports.blocks import Block, Bullets, Heading, Paragraph, Table
from moot.reports.wording import cost, counted

_ENDINGS = ("answered", "adopted", "unanswered")


def stats_blocks(stats: Stats) -> list[Block]:
    if not stats.runs:
        return [Paragraph('There are no runs yet. Start one with: moot ask "your question"')]
    lines = [
        f"{counted(stats.runs, 'run')}: {_listed(stats.statuses)}.",
        f"Stop reasons: {_listed(stats.stop_reasons)}.",
        f"Escalations: {_listed(stats.escalations)}.",
        f"Decisions by a person: {stats.human_decisions}.",
        f"{counted(stats.usage.calls, 'call')}, cost {cost(stats.usage)}.",
    ]
    if stats.key_point_rate is not None:
        read = counted(stats.statements_read, "statement")
        lines.append(f"Key points were extracted for {stats.key_point_rate:.0%} of {read} read.")
    protocols = [
        [
            name,
            str(each.runs),
            *(f"{mean:.1f}" for mean in (each.mean_statements, each.mean_calls, each.mean_seconds)),
            ", ".join(f"{round}: {share:.0%}" for round, share in each.convergence.items()),
        ]
        for name, each in stats.protocols.items()
    ]
    dissents = [
        [member, *(str(ended.get(ending, 0)) for ending in _ENDINGS)]
        for member, ended in stats.dissents.items()
    ]
    models = [
        [model, _rate(moves.revisions, moves.chances), _rate(moves.followed_crowd, moves.revisions)]
        for model, moves in stats.models.items()
    ]
    means = ["Statements", "Calls", "Seconds", "Leading share by round"]
    tables = {
        "Mean length and convergence": Table(["Protocol", "Runs", *means], protocols),
        "Dissents": Table(["Member", *map(str.capitalize, _ENDINGS)], dissents),
        "Changes of mind": Table(["Model", "Revised", "Followed the crowd"], models),
    }
    blocks: list[Block] = [Heading("Statistics", 1), Bullets(lines)]
    for title, table in tables.items():
        blocks += [Heading(title), table] if table.rows else []
    return blocks


def _listed(counts: Mapping[str, int]) -> str:
    ordered = sorted(counts, key=lambda name: -counts[name])
    return ", ".join(f"{counts[name]} {name}" for name in ordered) or "none"


def _rate(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.0%})" if whole else ""
