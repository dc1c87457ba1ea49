"""The templates' environment, and the styles that go with them."""

from datetime import UTC, datetime
from functools import cache
from importlib.resources import files

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from pydantic_core import to_json

from moot.core.cases import answer_in_words
from moot.core.history import was_stopped
from moot.core.panel import without_address
from moot.core.summaries import votes_in_words
from moot.core.text import shorten
from moot.core.voting import format_number
from moot.reports import debate, wording
from moot.reports.advice import without_flags
from moot.reports.blocks import printable
from moot.reports.html import argument_map
from moot.reports.html.charts import Axis, axis_over
from moot.reports.html.outcome import STATUS_TITLES, short_answer
from moot.reports.html.prose import prose
from moot.reports.jury import form_table, study_blocks
from moot.reports.room import TOPIC_TITLES, group_blocks
from moot.reports.verdict import cost_blocks, failure_lines

_STYLES = ("base", "parts", "verdict", "sections", "flow", "charts", "print")
_FILTERS = (
    *(prose, shorten, format_number, answer_in_words, short_answer, study_blocks, group_blocks),
    *(votes_in_words, wording.cost, wording.counted, wording.dollars, wording.stage_title),
    *(debate.checked, debate.consensus_sentence, debate.dissent_outcome, debate.recommendation),
    *(form_table, cost_blocks, failure_lines, without_flags, without_address, was_stopped),
)


@cache
def environment(*packages: str) -> Environment:
    """With the templates of these packages as well."""
    made = Environment(
        loader=ChoiceLoader([PackageLoader(name) for name in (*packages, "moot.reports.html")]),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    made.filters |= {function.__name__: function for function in _FILTERS}
    made.filters |= {
        "kind": lambda item: type(item).__name__,
        "percent": "{:.0%}".format,
        "moment": _moment,
        "as_json": lambda value: to_json(value, indent=2).decode(),
    }
    made.globals |= {
        "STATUS_TITLES": STATUS_TITLES,
        "TOPIC_TITLES": TOPIC_TITLES,
        "MAP": argument_map,
        "Axis": Axis,
        "axis_over": axis_over,
    }
    return made


@cache
def stylesheet() -> str:
    folder = files("moot.reports.html") / "styles"
    return "\n".join((folder / f"{name}.css").read_text("utf-8") for name in _STYLES)


def _shown(value: object) -> object:
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable(value)
    return "" if value is None else value


def _moment(at: datetime) -> str:
    at = at.astimezone(UTC)
    return f"{at.day} {at:%b %Y, %H:%M} UTC"
