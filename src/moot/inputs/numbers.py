"""Numbers as people type them into cells."""

import math
import re
from collections.abc import Iterable

from moot.core.errors import InputError

_PLAIN_SIGNS = str.maketrans("−－．，０１２３４５６７８９", "--.,0123456789")
_CURRENCY = re.compile(r"^([-+]?)[$€£¥] ?| ?[$€£¥]$")


def _pattern(mark: str, grouping: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<g>[{grouping} '’])(?:\d{{2,3}}(?P=g))*\d{{3}}"
    return re.compile(rf"[-+]?(?:(?:{grouped}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?")


_BY_DECIMAL_MARK = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def _readings(text: str) -> dict[str, float]:
    """The value under each decimal mark that makes sense of the text."""
    text = _CURRENCY.sub(r"\1", " ".join(text.translate(_PLAIN_SIGNS).split()))
    values = {
        mark: float(re.sub(rf"[^-+\deE{mark}]", "", text).replace(mark, "."))
        for mark, pattern in _BY_DECIMAL_MARK.items()
        if pattern.fullmatch(text)
    }
    return {mark: value for mark, value in values.items() if math.isfinite(value)}


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that a column's cells prove, or None if they prove neither or both."""
    proven = {next(iter(found)) for cell in cells if len(found := _readings(cell)) == 1}
    return proven.pop() if len(proven) == 1 else None


def read_number(text: str, where: str, mark: str | None = None) -> float:
    """Read 1234.5, 1234,5, 1.234,5 and the like. Only a known `mark` can settle 1.234."""
    readings = _readings(text)
    if not readings:
        raise InputError(
            f"{where}: {text[:40]!r} is not a number. Write it like 1234.5, with no unit."
        )
    if mark in readings:
        return readings[mark]
    if len(set(readings.values())) > 1:
        small, large = sorted(readings.values(), key=abs)
        raise InputError(
            f"{where}: {text!r} could mean {small:g} or {large:.0f}. "
            f"Write {small:.4f} or {large:.0f}."
        )
    return next(iter(readings.values()))
