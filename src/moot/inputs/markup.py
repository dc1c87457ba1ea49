"""HTML and DOCX as light Markdown: headings, lists and tables, with the words left untouched."""

import re

from bs4 import BeautifulSoup
from markdownify import MarkdownConverter

from moot.core.errors import InputError
from moot.inputs.office import opened
from moot.inputs.text import tidy

_UNSEEN = (
    "script, style, template, noscript, svg, [hidden], "
    '[style*="display:none"], [style*="display: none"]'
)
_INLINE = ["a", "b", "strong", "i", "em", "code", "kbd", "samp", "img", "video"]


def html_text(name: str, html: str) -> str:
    converter = MarkdownConverter(
        strip=_INLINE,
        heading_style="atx",
        bullets="-",
        escape_asterisks=False,
        escape_underscores=False,
        escape_misc=False,
        table_infer_header=True,
    )
    try:
        soup = BeautifulSoup(f"<div>{html}</div>", "html.parser")
        for element in soup.select(_UNSEEN):
            element.extract()
        for element in soup.select("title"):
            element.name = "p"
        for element in soup.select("sup"):
            element.insert(0, "^")  # Or ten to the sixth would read as 106.
        text = converter.convert_soup(soup)
    except RecursionError:
        raise InputError(f"{name} is nested too deeply to read. Save it as text or PDF.") from None
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in text.split("\n")))


def docx_text(name: str, data: bytes) -> str:
    import mammoth

    with opened(name, data, "DOCX") as stream:
        html = mammoth.convert_to_html(
            stream, convert_image=lambda _: [], include_embedded_style_map=False
        ).value
    return tidy(html_text(name, html))
