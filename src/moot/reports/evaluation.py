"""A comparison of methods, and a calibration, for a person."""

from collections.abc import Sequence
from dataclasses import dataclass

from moot.core.bounds import certified, lowest_bound
from moot.core.calibration import Calibration
from moot.core.evaluations import Evaluation, Method
from moot.core.intervals import Interval
from moot.core.text import shorten
from moot.core.verdict import Usage
from moot.reports.blocks import Block, Bullets, Heading, Paragraph, Quotation, Table, section
from moot.reports.wording import cost, counted

_BASES = {
    "calibration": "The adaptive vote goes by the calibration that was given.",
    "cross_validation": "The adaptive vote is cross-validated: each row is decided by weights and "
    "a confidence that were learned on the other rows.",
    "seats": "The adaptive vote is uncalibrated, since there are too few rows to learn from: it "
    "asks until an answer holds the majority, and its confidence is a share of the seats.",
}
_BOUNDS_SHOWN = (0.05, 0.1, 0.15, 0.2, 0.25, 0.3)
_CHART_WIDTH, _CHART_HEIGHT = 48, 9
_MARKS = "abcdefghijklmnopqrstuvwxyz"


@dataclass(frozen=True)
class Chart:
    """Accuracy against what a question costs: in dollars if all are priced, and else in calls."""

    points: Sequence[tuple[str, Method, float]]
    """A mark, the method and its cost."""
    in_dollars: bool

    @property
    def title(self) -> str:
        return f"Accuracy against {'cost' if self.in_dollars else 'calls'}, for one question"

    def amount(self, value: float) -> str:
        return small_dollars(value) if self.in_dollars else f"{value:.3g}"


def chart_of(evaluation: Evaluation) -> Chart:
    methods = evaluation.methods
    priced = all(m.cost is not None for m in methods) and any(m.cost for m in methods)
    singles, protocols = iter(_MARKS), (str(n % 10) for n in range(1, len(methods)))
    marks = {"vote": iter("V"), "adaptive": iter("M"), "single": singles, "protocol": protocols}
    points = [(next(marks[m.kind]), m, (m.cost or 0) if priced else m.calls) for m in methods]
    return Chart(points, priced)


def evaluation_blocks(evaluation: Evaluation) -> list[Block]:
    chart, (headline, *rest) = chart_of(evaluation), evaluation.conclusions
    return [
        Heading(f"Evaluation on {counted(evaluation.questions, 'question')}", 1),
        Paragraph(headline, "good"),
        Bullets(rest),
        *([Paragraph(notice, "warning") for notice in evaluation.notices]),
        Heading("Methods"),
        methods_table(chart),
        Heading("Against the plain vote"),
        changes_table(evaluation),
        Heading(chart.title),
        Quotation(_text_chart(chart)),
        *section("How to read this", reading_notes(evaluation)),
    ]


def methods_table(chart: Chart) -> Table:
    rows = [
        [
            mark,
            method.name,
            f"{method.accuracy:.1%}",
            f"{method.interval.low:.1%} to {method.interval.high:.1%}",
            f"{method.calls:.2f}",
            "unknown" if method.tokens is None else f"{method.tokens:,.0f}",
            small_dollars(method.cost),
        ]
        for mark, method, _ in chart.points
    ]
    return Table(["Mark", "Method", "Accuracy", "Interval", "Calls", "Tokens", "Cost"], rows)


def changes_table(evaluation: Evaluation) -> Table:
    rows = [
        [
            method.name,
            _points(method.against_vote),
            f"{round(method.right_to_wrong, 1):,g}",
            f"{round(method.wrong_to_right, 1):,g}",
            "" if method.decided is None else f"{method.decided:.1%}",
            f"{method.decided_error.value:.1%}" if method.decided_error else "",
        ]
        for method in evaluation.methods
        if method.kind != "vote"
    ]
    columns = ["Method", "Points", "Right to wrong", "Wrong to right", "Decided", "Of those, wrong"]
    return Table(columns, rows)


def reading_notes(evaluation: Evaluation) -> list[str]:
    return [
        f"{_BASES[evaluation.basis]} Its calibration error is {evaluation.calibration_error:.3f}.",
        "Intervals are 95%, and differences are paired row by row. Calls, tokens and cost are for "
        "one question.",
        "Accuracy counts every row, escalated or not. A tie scores what a draw would on average, "
        "so a change can be part of a row.",
        "The best single model was picked on these same rows, which flatters it.",
        _spent(evaluation.usage),
    ]


def calibration_blocks(
    calibration: Calibration, out: str, spent: Usage | None, notices: Sequence[str]
) -> list[Block]:
    skills = sorted(calibration.members, key=lambda skill: (-skill.weight, skill.model))
    members = [[shorten(s.model, 80), f"{s.weight:.2f}", f"{s.accuracy:.1%}"] for s in skills]
    bounds = [[f"{rate:g}", *_decided(calibration, rate)] for rate in _BOUNDS_SHOWN]
    by_category = ["With --category"] if calibration.ease else []
    lowest = lowest_bound(calibration.levels)
    return [
        Heading(f"Calibration on {counted(calibration.rows, 'question')}", 1),
        Paragraph(f"Written to {out}. Use it with: --calibration {out}", "good"),
        *(Paragraph(notice, "warning") for notice in notices),
        Heading("Members, in the order that auto asks them"),
        Table(["Model", "Weight", "Accuracy"], members),
        Heading("Questions that would be decided without a person"),
        Table(["--max-error", "Decided", *by_category], bounds),
        Paragraph(
            f"The lowest --max-error that it holds on any question is {lowest:g}."
            if lowest
            else "These rows support no --max-error up to 0.5."
        ),
        Paragraph(f"This holds for questions like these. {_spent(spent)}", "quiet"),
    ]


def small_dollars(amount: float | None) -> str:
    """One question can cost far less than a cent."""
    if amount is None:
        return "unknown"
    return f"${amount:.6f}" if 0 < amount < 0.001 else f"${amount:.4f}" if amount else "$0"


def _decided(calibration: Calibration, rate: float) -> list[str]:
    shares = []
    for levels in (calibration.levels, calibration.category_levels)[: 1 + bool(calibration.ease)]:
        level = certified(levels, rate)
        shares.append(f"{level.decided / levels[-1].decided:.0%}" if level else "refused")
    return shares


def _spent(usage: Usage | None) -> str:
    if usage is None:
        return "The answers were recorded, so no model was called, and their cost is unknown."
    return f"These rows took {counted(usage.calls, 'call')} in all, cost {cost(usage)}."


def _points(difference: Interval) -> str:
    low, high = (difference.low or 0) * 100, (difference.high or 0) * 100
    return f"{difference.value * 100:+.1f} ({low:+.1f} to {high:+.1f})"


def _text_chart(chart: Chart) -> str:
    """In ASCII, for any console. Marks that share a place are set side by side."""
    accuracies = [method.accuracy for _, method, _ in chart.points]
    low, high, most = min(accuracies), max(accuracies), max(x for *_, x in chart.points)
    height = _CHART_HEIGHT if high > low else 1
    lines = [""] * height
    for mark, method, amount in sorted(chart.points, key=lambda point: point[2]):
        line = round((height - 1) * (high - method.accuracy) / (high - low or 1))
        lines[line] = lines[line].ljust(round((_CHART_WIDTH - 1) * amount / (most or 1))) + mark
    labels = {height - 1: f"{low:.1%}", 0: f"{high:.1%}"}
    drawn = [f"{labels.get(n, ''):>6} |{line}" for n, line in enumerate(lines)]
    axis = [f"{'+':>8}{'-' * _CHART_WIDTH}", f"{'0':>8}{chart.amount(most):>{_CHART_WIDTH}}"]
    return "\n".join([*drawn, *axis])
