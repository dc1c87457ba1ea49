"""The cells of CSV, TSV and XLSX files, before any row is taken for a header."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, time
from decimal import Decimal
from io import StringIO
from itertools import islice
from typing import Any

from moot.core.errors import InputError
from moot.inputs.office import opened
from moot.inputs.text import MAX_TEXT_BYTES, tidy

MAX_CELLS = 1_000_000
DELIMITERS = (",", ";", "\t", "|")
SAMPLE_ROWS = 200

_DECLARED_DELIMITER = re.compile(r'\A"?sep=(.)"?[,;\t ]*(?=\n)', re.IGNORECASE)


@dataclass(frozen=True)
class Line:
    """A row that holds something, and the line on which it starts."""

    number: int
    cells: list[str]
    values: dict[int, float] = field(default_factory=dict)
    """By index, the cells that a workbook stores as numbers."""

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def usual_width(lines: list[Line]) -> int:
    """How many cells most rows fill."""
    widths = Counter(line.filled for line in lines)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def delimiters(text: str) -> tuple[str, ...]:
    """The delimiters that a text may use: one, if it opens with Excel's `sep=` line."""
    declared = _DECLARED_DELIMITER.match(text)
    return (declared[1],) if declared else DELIMITERS


def sample(text: str, delimiter: str) -> list[Line]:
    """The first rows as one delimiter would split them, overlooking stray quote marks."""
    return list(islice(split(text, delimiter, "", strict=False), SAMPLE_ROWS))


def split(text: str, delimiter: str, name: str, *, strict: bool = True) -> Iterator[Line]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES))
    stream = StringIO(_DECLARED_DELIMITER.sub("", text))
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=strict)
    start, count = 1, 0
    try:
        for row in reader:
            count += len(row) or 1
            if strict:
                _check_count(count, name)
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield Line(start, cells)
            start = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{name}, line {start}: a quote mark is not closed, or text follows it. "
            'Put the whole cell in quotes, and write a quote inside it as "".'
        ) from None


def sheets(name: str, data: bytes) -> dict[str, list[Line]]:
    """The rows of each visible sheet that holds any, by the sheet's title."""
    from openpyxl import load_workbook

    found: dict[str, list[Line]] = {}
    count = 0
    with opened(name, data, "XLSX") as stream:
        results = load_workbook(stream, read_only=True, data_only=True)
        formulas = load_workbook(stream, read_only=True)
        for sheet, source in zip(results.worksheets, formulas.worksheets, strict=True):
            if sheet.sheet_state != "visible":
                continue
            rows = zip(_rows(sheet), _rows(source), strict=True)
            for number, (row, typed) in enumerate(rows, start=1):
                count += len(row)
                _check_count(count, name)
                _check_calculated(row, typed, f"{name}, sheet {sheet.title!r}")
                cells = [_shown(cell) for cell in row]
                values = {i: float(cell.value) for i, cell in enumerate(row) if _is_plain(cell)}
                if any(cells):
                    found.setdefault(sheet.title, []).append(Line(number, cells, values))
    return found


def _rows(sheet: Any) -> Any:
    sheet.reset_dimensions()  # Some programs declare too small a range, which would drop rows.
    return sheet.iter_rows()


def _check_count(count: int, name: str) -> None:
    if count > MAX_CELLS:
        raise InputError(f"{name} has more than the limit of {MAX_CELLS:,} cells. Split it.")


def _check_calculated(row: Any, typed: Any, where: str) -> None:
    for cell, source in zip(row, typed, strict=True):
        if source.data_type == "f" and cell.value is None and cell.data_type == "n":
            raise InputError(
                f"{where}: the formula in {source.coordinate} has no saved result. "
                "Open the workbook in a spreadsheet program and save it."
            )


def _is_plain(cell: Any) -> bool:
    return type(cell.value) in (int, float) and "%" not in cell.number_format


def _shown(cell: Any) -> str:
    """A cell as its author sees it, near enough to quote."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        figure = Decimal(f"{value:.15g}")  # A spreadsheet shows 15 digits, hiding binary noise.
        if "%" in cell.number_format:
            return f"{figure.scaleb(2):f}%"
        padded = re.fullmatch("0+", cell.number_format)
        return f"{figure:f}".zfill(len(padded[0]) if padded else 0)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return tidy(str(value).replace("_x000D_", "")).strip()
