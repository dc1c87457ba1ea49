"""An audit as a report for a person."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from textwrap import shorten

from moot.core.signals import Dissent, Signal, Stagnation
from moot.moderator.audit import Audit, AuditedTurn
from moot.reports.blocks import Block, Heading, Paragraph, Table, section
from moot.reports.wording import counted

_ITEMS_SHOWN = 15
_QUOTED_CHARACTERS = 110


def audit_report(audit: Audit, *, whole: bool = False) -> list[Block]:
    """Long lists are cut, unless it is to be `whole`."""
    listed = section if whole else _cut_section
    speakers = {turn.speaker for turn in audit.turns}
    blocks: list[Block] = [Heading(f"Audit of {audit.id}", level=1)]
    if audit.question:
        blocks.append(Paragraph(_short(audit.question, 300)))
    if not audit.turns:
        return [*blocks, Paragraph("The transcript has no turns.", "warning")]
    size = f"{counted(len(audit.turns), 'turn')} by {counted(len(speakers), 'speaker')}"
    return [
        *blocks,
        Paragraph(f"{size}, read by the judge {audit.judge}. Turns count from 0.", "quiet"),
        _stopping(audit),
        _speakers(audit),
        *listed("Dissent", [_dissent(s) for s in audit.signals if isinstance(s, Dissent)]),
        *listed(
            "Changes of position", [f"Turn {c.turn}: {c.reason}." for c in audit.stance_changes]
        ),
        *listed("Concessions", _concessions(audit.turns)),
        *listed("Repeats", [_repeat(turn, audit) for turn in audit.turns if turn.repeats]),
        *listed(
            "Ignored", [f"{_who(t)}: “{_short(t.new_points[0])}”" for t in audit.turns if t.ignored]
        ),
        *listed("Drift", _drift(audit)),
        *listed("Stagnation", _stagnation(audit.signals)),
        *listed(
            "Other monitors",
            [f"Turn {s.turn}, {s.kind}: {s.reason}." for s in audit.signals if type(s) is Signal],
        ),
        *(Paragraph(note, "quiet") for note in audit.notes),
    ]


def _stopping(audit: Audit) -> Paragraph:
    stop = audit.could_have_stopped
    if stop is None and any(signal.action == "stop" for signal in audit.signals):
        return Paragraph("The talk flagged, but an open dissent was a reason to go on.")
    if stop is None:
        return Paragraph("The moderator found no reason to stop this talk early.", "good")
    if stop.turn == len(audit.turns) - 1:
        return Paragraph(f"The talk ended when it should have. {stop.reason}.", "good")
    return Paragraph(
        f"The talk could have stopped after turn {stop.turn}. {stop.reason}. That would have "
        f"saved {stop.share_saved:.0%} of its words ({stop.words_saved:,}) and missed "
        f"{counted(stop.points_lost, 'new point')}.",
        "warning",
    )


def _speakers(audit: Audit) -> Table:
    turns_of: defaultdict[str, list[AuditedTurn]] = defaultdict(list)
    for turn in audit.turns:
        turns_of[turn.speaker].append(turn)
    rows = []
    for speaker, turns in turns_of.items():
        counts = (
            len(turns),
            sum(turn.words for turn in turns),
            sum(len(turn.new_points) for turn in turns),
            sum(bool(turn.repeats) for turn in turns),
            sum(bool(turn.concedes) for turn in turns),
            sum(turn.ignored for turn in turns),
        )
        rows.append([speaker, *(f"{count:,}" for count in counts)])
    return Table(
        ["Speaker", "Turns", "Words", "New points", "Repeats", "Concedes", "Ignored"], rows
    )


def _dissent(dissent: Dissent) -> str:
    answerers = ", ".join(dissent.answered_by)
    outcome = {
        "answered": f"Answered by {answerers}",
        "adopted": "The majority came round",
        "unanswered": f"Only {answerers} answered" if answerers else "Nobody answered",
        "open": f"It still needs {counted(dissent.answers_needed, 'answer')}",
    }
    return f"Turn {dissent.turn}: {dissent.reason}. {outcome[dissent.status]}."


def _concessions(turns: Sequence[AuditedTurn]) -> list[str]:
    return [
        f"{_who(turn)}{f' to {each.to}' if each.to else ''}: “{_short(each.what)}”"
        for turn in turns
        for each in turn.concessions
    ]


def _repeat(turn: AuditedTurn, audit: Audit) -> str:
    sources = (f"turn {each} ({audit.turns[each].speaker})" for each in turn.restates)
    return f"{_who(turn)} repeats {', '.join(sources)}."


def _drift(audit: Audit) -> list[str]:
    meta = [turn.turn for turn in audit.turns if turn.meta]
    found = [f"{_span(run)}: about the discussion, not the question." for run in _runs(meta)]
    alarms = [signal for signal in audit.signals if signal.kind == "meta_debate"]
    return [f"Alarm at turn {alarm.turn}: {alarm.reason}." for alarm in alarms[:2]] + found


def _stagnation(signals: Sequence[Signal]) -> list[str]:
    stalls = {signal.turn: signal for signal in signals if isinstance(signal, Stagnation)}
    return [f"{_span(run)}: {stalls[run[0]].explanation}." for run in _runs(stalls)]


def _runs(turns: Iterable[int]) -> list[list[int]]:
    consecutive = groupby(enumerate(turns), key=lambda pair: pair[1] - pair[0])
    return [[turn for _, turn in run] for _, run in consecutive]


def _span(run: Sequence[int]) -> str:
    return f"Turn {run[0]}" if len(run) == 1 else f"Turns {run[0]} to {run[-1]}"


def _cut_section(title: str, items: Sequence[str]) -> list[Block]:
    hidden = len(items) - _ITEMS_SHOWN
    more = [f"And {hidden:,} more, which --json lists."] if hidden > 0 else []
    return section(title, [*items[:_ITEMS_SHOWN], *more])


def _who(turn: AuditedTurn) -> str:
    return f"Turn {turn.turn}, {turn.speaker}"


def _short(text: str, width: int = _QUOTED_CHARACTERS) -> str:
    cut = shorten(text, width, placeholder="…")
    return cut if cut != "…" else f"{text[:width]}…"  # Some scripts have no spaces to cut at.
