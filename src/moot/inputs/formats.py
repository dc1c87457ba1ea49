"""One file's bytes as a document, by the file's format."""

import re
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

from moot.core.documents import Document
from moot.core.errors import InputError
from moot.inputs.grids import Line
from moot.inputs.tables import split_text
from moot.inputs.text import MEGABYTE, check_size, decode

MAX_DOCUMENT_BYTES = 100 * MEGABYTE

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
    text = _text(name, suffix, data, on_notice)
    return Document(name=name, pages=(text.strip("\n").rstrip(),))


def _text(name: str, suffix: str, data: bytes, on_notice: OnNotice) -> str:
    match suffix:
        case ".docx":
            from moot.inputs.word import docx_text

            return docx_text(name, data, on_notice)
        case ".html" | ".htm" | ".xhtml":
            from moot.inputs.markup import html_text

            return html_text(name, decode(data, name))
        case ".xlsx" | ".xlsm":
            from moot.inputs.workbooks import sheets

            found = sheets(name, data).items()
            return "\n\n".join(f"## {title}\n\n{_table(lines)}" for title, lines in found)
        case ".csv" | ".tsv":
            lines = split_text(name, text := decode(data, name))
            return _table(lines) if any(len(line.cells) > 1 for line in lines) else text
    return _EMBEDDED_DATA.sub("", decode(data, name))


def _table(lines: Iterable[Line]) -> str:
    rows = [line.cells for line in lines]
    used = {index for row in rows for index, cell in enumerate(row) if cell}
    return "\n".join(
        "| " + " | ".join(" ".join(cell.split()) for i, cell in enumerate(row) if i in used) + " |"
        for row in rows
    )
