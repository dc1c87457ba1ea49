"""Rows of cells, and CSV and TSV text split into them, before any is taken for a header."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import StringIO
from itertools import islice

from moot.core.errors import InputError
from moot.inputs.text import MAX_TEXT_BYTES

MAX_CELLS = 1_000_000
DELIMITERS = (",", ";", "\t", "|")
SAMPLE_ROWS = 200

_DECLARED_DELIMITER = re.compile(r'\A"?sep=(.)"?[,;\t ]*(?=\n)', re.IGNORECASE)
_MARKDOWN_RULE = re.compile(r"(?::?-{3,}+:?)++")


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

    @property
    def width(self) -> int:
        """Up to the last cell that is filled."""
        return next(n for n in range(len(self.cells), 0, -1) if self.cells[n - 1])


def usual_width(lines: list[Line]) -> int:
    """How many cells most rows fill."""
    widths = Counter(line.filled for line in lines)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def delimiters(text: str) -> tuple[str, ...]:
    """The delimiters that a text may use: one, if it opens with Excel's `sep=` line."""
    declared = _DECLARED_DELIMITER.match(text)
    return (declared[1],) if declared else DELIMITERS


def sample(text: str, delimiter: str, name: str) -> list[Line]:
    """The first rows as one delimiter would split them, overlooking stray quote marks."""
    return list(islice(split(text, delimiter, name, strict=False), SAMPLE_ROWS))


def split(text: str, delimiter: str, name: str, *, strict: bool = True) -> Iterator[Line]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES))
    stream = StringIO(_DECLARED_DELIMITER.sub("", text))
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=strict)
    start, count = 1, 0
    try:
        for row in reader:
            count += len(row) or 1
            check_cells(count, name)
            cells = [cell.strip() for cell in row]
            if any(cells) and not (delimiter == "|" and _MARKDOWN_RULE.fullmatch("".join(cells))):
                yield Line(start, cells)
            start = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{name}, line {start}: a quote mark is not closed, or text follows it. "
            'Put the whole cell in quotes, and write a quote inside it as "".'
        ) from None


def check_cells(count: int, name: str) -> None:
    if count > MAX_CELLS:
        raise InputError(
            f"{name} has more than the limit of {MAX_CELLS:,} cells, counting empty ones. "
            "Delete unused rows and columns, or split it."
        )
