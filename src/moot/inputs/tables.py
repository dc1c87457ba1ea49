"""The one reader of tables with a header: CSV, TSV and XLSX."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from moot.core.errors import InputError
from moot.inputs import grids
from moot.inputs.grids import Line
from moot.inputs.numbers import decimal_mark, read_number
from moot.inputs.syntax import CURLY_QUOTES
from moot.inputs.text import decode, read_bytes, unfenced

HEADER_WITHIN_ROWS = 30
_LONGEST_HEADER = 200
WORKBOOKS = (".xlsx", ".xlsm", ".xls")
TABLE_FORMATS = (".csv", ".tsv", *WORKBOOKS)


@dataclass(frozen=True)
class Row:
    line: int
    """Where the row starts in the file or sheet, from 1."""
    cells: dict[str, str]
    """Trimmed text for every column, "" where the cell is empty."""
    values: dict[str, float] = field(default_factory=dict)
    """The cells that a workbook stores as numbers."""


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    _marks: dict[str, str | None] = field(default_factory=dict, repr=False, compare=False)

    def where(self, row: Row) -> str:
        return f"{self.name}, line {row.line}"

    def number(self, row: Row, column: str) -> float:
        """A cell's value. The rest of its column settles a case like 1.234, or it is refused."""
        if column in row.values:
            return row.values[column]
        if column not in self._marks:
            typed = (other.cells[column] for other in self.rows if column not in other.values)
            self._marks[column] = decimal_mark(typed)
        where = f"{self.where(row)}, column {column!r}"
        return read_number(row.cells[column], where, self._marks[column])


def column_name(header: str) -> str:
    """`Correct Answer`, ` correct-answer ` and `correctAnswer` all give `correct_answer`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)
    return "_".join(re.findall(r"[^\W_]+", spaced.casefold()))


@dataclass(frozen=True)
class _Expected:
    required: tuple[str, ...] = ()
    spellings: dict[str, str] = field(default_factory=dict)
    """Each known column, by its spellings with the spacing taken out."""

    def name(self, header: str) -> str:
        name = column_name(header)
        return self.spellings.get(name.replace("_", ""), name)

    def header(self, lines: list[Line]) -> Line:
        """The first row that names the most known columns and is as wide as the table."""
        width = grids.usual_width(lines[: grids.SAMPLE_ROWS])
        return max(
            lines[:HEADER_WITHIN_ROWS],
            key=lambda line: (self.known(line), min(line.filled, width)),
        )

    def known(self, line: Line) -> int:
        names = {self.name(cell) for cell in set(line.cells) if len(cell) <= _LONGEST_HEADER}
        return len(names.intersection(self.spellings.values()))

    def fit(self, lines: list[Line], delimiter: str) -> tuple[int, int, bool]:
        """How well one delimiter makes a table of the text. More is better."""
        if not lines:
            return (0, 0, False)
        header = self.header(lines)
        known, width, filled = self.known(header), header.width, header.filled
        if not known and delimiter == "," and re.search(r"\d,\d", ",".join(header.cells)):
            return (0, -1, False)  # These commas may be decimal.
        body = [line for line in lines if line.number > header.number]
        overflowing = sum(line.width > width for line in body)
        # A lone header may be a data row that a comma in its prose happens to split.
        split = sum(len(line.cells) >= filled > 1 for line in body)
        return (known, (split > 0) + split - overflowing, filled > 1)


def split_text(name: str, text: str, expected: _Expected | None = None) -> list[Line]:
    """The rows of CSV or TSV text, split by the delimiter that fits it best."""
    text, fit = unfenced(text), (expected or _Expected()).fit
    delimiter = max(grids.delimiters(text), key=lambda d: fit(grids.sample(text, d, name), d))
    return list(grids.split(text, delimiter, name))


def read_table(
    path: str | Path, required: Iterable[str] = (), aliases: Mapping[str, str] | None = None
) -> Table:
    """Read a table. `aliases` maps other headers to a column's name: {"prompt": "question"}."""
    return parse_table(str(path), read_bytes(path), required, aliases)


def parse_table(
    name: str, data: bytes, required: Iterable[str] = (), aliases: Mapping[str, str] | None = None
) -> Table:
    required, aliases = tuple(required), aliases or {}
    names = {**{column: column for column in (*required, *aliases.values())}, **aliases}
    expected = _Expected(required, {column_name(k).replace("_", ""): v for k, v in names.items()})
    if data and name.lower().endswith(WORKBOOKS):
        from moot.inputs.workbooks import sheets

        lines = _only_sheet(name, sheets(name, data), expected)
    else:
        lines = split_text(name, decode(data, name), expected)
        _check_split(name, lines, expected)
    if not lines:
        raise InputError(f"{name} is empty.")
    return _table(name, lines, expected)


def _only_sheet(name: str, sheets: dict[str, list[Line]], expected: _Expected) -> list[Line]:
    fitting = {
        title: lines
        for title, lines in sheets.items()
        if set(expected.required) <= set(map(expected.name, expected.header(lines).cells))
    }
    if len(fitting) > 1:
        raise InputError(
            f"{name} has a table on each of the sheets {', '.join(map(repr, fitting))}. "
            "Hide or remove all but one."
        )
    return next(iter((fitting or sheets).values()), [])


def _check_split(name: str, lines: list[Line], expected: _Expected) -> None:
    """Refuse rows that would fit under the header, but with their cells in the wrong columns."""
    if not lines:
        return
    header = expected.header(lines)
    size, width = len(header.cells), header.width
    body = [line for line in lines if line.number > header.number]
    even = 2 * sum(len(line.cells) == size for line in body) >= len(body)
    for line in body:
        if even and len(line.cells) > size and line.width == width > 1:
            raise _too_many_cells(name, line, header)
        if len(line.cells) == 1 < size and any(
            line.cells[0].count(other) == size - 1 for other in ";\t"
        ):
            raise InputError(
                f"{name}, line {line.number}: the row has another separator than the header on "
                f"line {header.number}. Use the same one throughout."
            )
        for cell, following in pairwise(line.cells):
            if cell.startswith("“") and "”" not in cell and following.endswith("”"):
                raise InputError(f"{name}, line {line.number}: {CURLY_QUOTES}.")


def _too_many_cells(name: str, line: Line, header: Line) -> InputError:
    return InputError(
        f"{name}, line {line.number}: the row has more cells than the header on line "
        f"{header.number}. Name the extra column, or put straight quotes around a cell that "
        "holds the separator."
    )


def _is_total(line: Line) -> bool:
    label, *rest = filter(None, line.cells)
    figures = bool(rest) and not any(map(str.isalpha, "".join(rest)))
    return figures and column_name(label) in ("total", "totals", "grand_total", "sum")


def _table(name: str, lines: list[Line], expected: _Expected) -> Table:
    header = expected.header(lines)
    body = [line for line in lines if line.number > header.number]
    used = {index for line in (header, *body) for index, cell in enumerate(line.cells) if cell}
    columns = {
        index: expected.name(cell) or f"column_{index + 1}"
        for index, cell in enumerate(header.cells)
        if index in used
    }
    _check_header(f"{name}, line {header.number}", list(columns.values()), expected.required)
    if body and _is_total(body[-1]):
        raise InputError(
            f"{name}, line {body[-1].number}: the last row looks like a total. "
            "Remove it, or reword it if it is data."
        )
    grids.check_cells(len(columns) * len(body), name)
    rows, width = [], header.width
    for line in body:
        if line.width > width:
            raise _too_many_cells(name, line, header)
        if len(columns) > 1 and line.cells == header.cells:
            continue  # Files that were joined, or printed in pages, repeat their header.
        cells = {c: line.cells[i] if i < len(line.cells) else "" for i, c in columns.items()}
        rows.append(Row(line.number, cells, {columns[i]: v for i, v in line.values.items()}))
    if not rows:
        raise InputError(f"{name} has no rows below its header on line {header.number}.")
    return Table(name, tuple(columns.values()), tuple(rows))


def _check_header(where: str, columns: list[str], required: tuple[str, ...]) -> None:
    if missing := [column for column in required if column not in columns]:
        raise InputError(
            f"{where}: the header has no column {' or '.join(map(repr, missing))}. "
            f"It has: {', '.join(columns)[:200]}. Add or rename a column."
        )
    column, count = Counter(columns).most_common(1)[0]
    if count > 1:
        raise InputError(f"{where}: {count} columns mean {column!r}. Rename or remove one.")
