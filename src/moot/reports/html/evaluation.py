"""A comparison of methods as one HTML file."""

from dataclasses import dataclass
from math import ceil, floor

from moot.core.evaluations import Evaluation, Method
from moot.reports.evaluation import Chart, changes_table, chart_of, methods_table, reading_notes
from moot.reports.html.charts import Axis, axis_over
from moot.reports.html.export import standalone

HEIGHT = 320
_LABEL_HEIGHT = 15
_LABEL_REACH = 25  # Percent of the width within which two labels could collide.


@dataclass(frozen=True)
class Dot:
    """Across in percent, and down in pixels."""

    mark: str
    method: Method
    x: float
    y: float
    top: float
    bottom: float
    label_y: float


@dataclass(frozen=True)
class Scatter:
    dots: list[Dot]
    across: list[tuple[float, str]]
    down: list[tuple[float, str]]


def evaluation_html(evaluation: Evaluation, source: str) -> str:
    chart = chart_of(evaluation)
    panels = [method for method in evaluation.methods if method.kind != "single"]
    differences = [each for m in panels for each in (m.against_vote, m.against_best_single)]
    return standalone(
        "evaluation.html",
        evaluation=evaluation,
        source=source,
        title=chart.title,
        scatter=_scatter(chart),
        height=HEIGHT,
        panels=panels,
        axis=axis_over(differences).centred,
        methods=methods_table(chart),
        changes=changes_table(evaluation),
        notes=reading_notes(evaluation),
    )


def _scatter(chart: Chart) -> Scatter:
    intervals = [method.interval for _, method, _ in chart.points]
    lowest = floor(10 * min(each.low or 0 for each in intervals))
    highest = ceil(10 * max(each.high or 1 for each in intervals))
    accuracy = Axis(highest / 10, lowest / 10)
    most = max(amount for *_, amount in chart.points)
    cost = Axis(0, most * 1.05)

    def down(value: float | None) -> float:
        return round(accuracy.at(value or 0) * HEIGHT / 100, 1)

    dots: list[Dot] = []
    for mark, method, amount in sorted(chart.points, key=lambda point: -point[1].accuracy):
        x, y = cost.at(amount), down(method.accuracy)
        taken = [dot.label_y + _LABEL_HEIGHT for dot in dots if abs(dot.x - x) < _LABEL_REACH]
        ends = down(method.interval.high), down(method.interval.low)
        dots.append(Dot(mark, method, x, y, *ends, label_y=max([y, *taken])))
    return Scatter(
        dots=dots,
        across=[(cost.at(most * n / 5), chart.amount(most * n / 5)) for n in range(6)],
        down=[(down(tenth / 10), f"{tenth * 10}%") for tenth in range(lowest, highest + 1)],
    )
