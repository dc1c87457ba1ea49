"""The cells of an XLSX workbook, as their author sees them."""

import re
from collections.abc import Iterator
from datetime import datetime, time
from decimal import Decimal
from typing import Any
from xml.etree.ElementTree import iterparse
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.cell_range import CellRange

from moot.core.errors import InputError
from moot.inputs.grids import Line, check_cells
from moot.inputs.office import opened
from moot.inputs.text import MAX_TEXT_BYTES, check_size, tidy

_TAG = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
_CURRENCY = re.compile(r"\[\$([^-\]]+)|(?<!\[)([$€£¥])")


def sheets(name: str, data: bytes) -> dict[str, list[Line]]:
    """The rows of each visible sheet that holds any, by the sheet's title."""
    found: dict[str, list[Line]] = {}
    cells = characters = 0
    with opened(name, data, "XLSX") as stream:
        book = load_workbook(stream, read_only=True, data_only=True)
        with ZipFile(stream) as archive:
            # Programs that can't calculate save 0 for each result, and ask for this.
            placeholders = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                continue
            merged = _survey(sheet, f"{name}, sheet {sheet.title!r}", placeholders)
            for number, row in enumerate(_rows(sheet, merged), start=1):
                cells += len(row) or 1
                characters += sum(len(cell.value) for cell in row if isinstance(cell.value, str))
                check_cells(cells, name)
                check_size(characters, MAX_TEXT_BYTES, f"The text of {name}")
                shown = [_shown(cell) for cell in row]
                values = {i: float(cell.value) for i, cell in enumerate(row) if _is_plain(cell)}
                if any(shown):
                    found.setdefault(sheet.title, []).append(Line(number, shown, values))
    return found


def _survey(sheet: Any, where: str, placeholders: bool) -> list[CellRange]:
    """Check the formulas and find the merged cells. A streamed sheet tells of neither."""
    merged, cells = [], 0
    with sheet._get_source() as source:
        for _, element in iterparse(source):
            if element.tag == f"{_TAG}c":
                cells += 1
                check_cells(cells, where)
                if element.find(f"{_TAG}f") is not None and not _calculated(element, placeholders):
                    raise InputError(
                        f"{where}: the formula in {element.get('r', 'a cell')} has no saved "
                        "result. Recalculate the workbook in a spreadsheet program and save it."
                    )
            elif element.tag == f"{_TAG}mergeCell":
                merged.append(CellRange(element.attrib["ref"]))
            elif element.tag == f"{_TAG}row":
                element.clear()
    return merged


def _calculated(cell: Any, placeholders: bool) -> bool:
    result = cell.findtext(f"{_TAG}v")
    if cell.get("t") in ("str", "inlineStr"):
        return True
    return bool(result) and not (placeholders and result == "0")


def _rows(sheet: Any, merged: list[CellRange]) -> Iterator[list[Any]]:
    """A cell that is merged down several rows holds for each of them that has anything else."""
    starting: dict[int, list[CellRange]] = {}
    for block in merged:
        starting.setdefault(block.min_row, []).append(block)
    carried: dict[int, tuple[Any, int]] = {}
    sheet.reset_dimensions()  # Some programs declare too small a range, which would drop rows.
    for number, cells in enumerate(sheet.iter_rows(), start=1):
        row = list(cells)
        if any(cell.value is not None for cell in row):
            carried = {index: held for index, held in carried.items() if held[1] >= number}
            for index, (cell, _) in carried.items():
                row += [EMPTY_CELL] * (index + 1 - len(row))
                row[index] = cell
        for block in starting.get(number, ()):
            if block.min_col <= len(row):
                carried[block.min_col - 1] = (row[block.min_col - 1], block.max_row)
        yield row


def _is_percent(cell: Any) -> bool:
    """A % in quotes or after a backslash is only a label, and scales nothing."""
    return "%" in _LITERAL.sub("", cell.number_format)


def _is_plain(cell: Any) -> bool:
    return type(cell.value) in (int, float) and not _is_percent(cell)


def _shown(cell: Any) -> str:
    """Near enough to quote, but never rounded."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        figure = Decimal(f"{value:.15g}")  # A spreadsheet shows 15 digits, hiding binary noise.
        style = cell.number_format
        if "%" in style:
            return f"{figure.scaleb(2 if _is_percent(cell) else 0):f}%"
        if currency := _CURRENCY.search(style):
            return f"{'-' * (figure < 0)}{currency[1] or currency[2]}{abs(figure):f}"
        return f"{figure:f}".zfill(len(style) if set(style) == {"0"} else 0)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return tidy(unescape(str(value))).strip()
