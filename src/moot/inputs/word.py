"""The text of a DOCX file, by way of HTML."""

import math
import re
from collections.abc import Callable
from io import BytesIO
from zipfile import ZipFile

import mammoth

from moot.inputs.markup import html_text
from moot.inputs.office import opened

_SIMPLE_FIELD = re.compile(rb"(</?w:)fldSimple\b")
_LEFT_OUT = {"oMath": "equations", "altChunk": "embedded documents"}


def docx_text(name: str, data: bytes, on_notice: Callable[[str], None]) -> str:
    with opened(name, data, "DOCX") as stream:
        html = mammoth.convert_to_html(
            _with_fields_as_text(stream),
            convert_image=lambda _: [],
            include_embedded_style_map=False,
        )
    for element, what in _LEFT_OUT.items():
        if any(element in remark.message for remark in html.messages):
            on_notice(f"{name} has {what}, which the panel can't read.")
    return html_text(name, html.value, math.inf)  # The limit on its XML has held it already.


def _with_fields_as_text(stream: BytesIO) -> BytesIO:
    """mammoth drops a simple field, such as a merged amount, but reads a smart tag's text."""
    copy = BytesIO()
    with ZipFile(stream) as source, ZipFile(copy, "w") as target:
        for part in source.namelist():
            if part.endswith((".xml", ".rels")):
                target.writestr(part, _SIMPLE_FIELD.sub(rb"\1smartTag", source.read(part)))
    return copy
