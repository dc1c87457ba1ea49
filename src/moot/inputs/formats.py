"""One file's bytes as a document, by the file's format."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

from moot.core.documents import Document
from moot.core.errors import InputError
from moot.inputs import grids
from moot.inputs.text import MEGABYTE, check_size, decode, unfenced

MAX_DOCUMENT_BYTES = 100 * MEGABYTE
MAX_CHARACTERS = 5_000_000
"""For one document, and for all of a question's documents together."""

BINARY_FORMATS = {".pdf", ".docx", ".xlsx", ".xlsm"}
SAVE_AS = {
    **dict.fromkeys((".doc", ".odt", ".rtf", ".pages"), "DOCX or PDF"),
    **dict.fromkeys((".xls", ".ods", ".numbers"), "XLSX or CSV"),
    **dict.fromkeys((".ppt", ".pptx", ".odp", ".epub"), "PDF"),
}

_EMBEDDED_DATA = re.compile(
    r'data:[\w/+.-]{1,80};base64,[\w+/=]+|(?<="image/png": ")[\w+/=]+|(?<="image/jpeg": ")[\w+/=]+'
)

OnNotice = Callable[[str], None]


def extract(name: str, data: bytes, on_notice: OnNotice) -> Document:
    """The document, which may hold no text."""
    check_size(len(data), MAX_DOCUMENT_BYTES, name)
    suffix = PurePosixPath(name).suffix.lower()
    if suffix in SAVE_AS:
        raise InputError(
            f"{name} is in a format that Moot can't read. Save it as {SAVE_AS[suffix]}."
        )
    if not data:
        return Document(name=name, pages=("",))
    if suffix == ".pdf" or data.startswith(b"%PDF-"):
        from moot.inputs.pdf import pdf_pages

        return Document(name=name, pages=pdf_pages(name, data, on_notice), paged=True)
    return Document(name=name, pages=(_text(name, suffix, data).strip("\n").rstrip(),))


def _text(name: str, suffix: str, data: bytes) -> str:
    match suffix:
        case ".docx":
            from moot.inputs.markup import docx_text

            return docx_text(name, data)
        case ".html" | ".htm" | ".xhtml":
            from moot.inputs.markup import html_text

            return html_text(name, decode(data, name))
        case ".xlsx" | ".xlsm":
            sheets = grids.sheets(name, data).items()
            return "\n\n".join(f"## {title}\n\n{_table(lines)}" for title, lines in sheets)
        case ".csv" | ".tsv":
            return _delimited(name, unfenced(decode(data, name)))
    return _EMBEDDED_DATA.sub("", decode(data, name))


def _delimited(name: str, text: str) -> str:
    """A table with its cells set apart, or the text as typed if no delimiter clearly fits."""
    fits = {delimiter: _fit(grids.sample(text, delimiter)) for delimiter in grids.delimiters(text)}
    # On a tie the comma loses, since it is the one that also occurs inside numbers and prose.
    delimiter = max(fits, key=lambda d: (fits[d], d != ","))
    return _table(grids.split(text, delimiter, name)) if fits[delimiter] else text


def _fit(lines: list[grids.Line]) -> int:
    """How many rows are as wide as some row that could be their header."""
    widths = Counter(len(line.cells) for line in lines)
    headers = [
        line
        for line in lines
        if line.filled > 1 and not re.search(r"\d\0\d", "\0".join(line.cells))
    ]
    return max((widths[len(header.cells)] for header in headers), default=0)


def _table(lines: Iterable[grids.Line]) -> str:
    rows = [line.cells for line in lines]
    used = {index for row in rows for index, cell in enumerate(row) if cell}
    return "\n".join(
        "| " + " | ".join(" ".join(cell.split()) for i, cell in enumerate(row) if i in used) + " |"
        for row in rows
    )
