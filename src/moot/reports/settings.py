"""The settings, each with its value and its meaning."""

from moot.core.settings import Settings
from moot.core.thresholds import Thresholds
from moot.reports.blocks import Table


def settings_table(settings: Settings) -> Table:
    fields = Settings.model_fields
    names = sorted(fields, key=lambda name: name in Thresholds.model_fields)
    rows = [[n, _shown(getattr(settings, n)), fields[n].description or ""] for n in names]
    return Table(["Setting", "Value", "Meaning"], rows)


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
