"""HTML as light Markdown: headings, lists and tables, with the words left untouched."""

import re
from collections import Counter
from typing import Any

import nh3
from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from moot.core.errors import InputError
from moot.inputs.grids import check_cells
from moot.inputs.text import tidy

MAX_ELEMENTS = 200_000
MAX_NESTING = 200

_TAG = re.compile(r"<(/?)([a-z][\w:-]*+)(?=[\s>/])", re.IGNORECASE)
_MAY_STAY_OPEN = {"p", "li", "dd", "dt", "tr", "td", "th", "thead", "tbody", "a", "br", "hr"}
_UNSEEN = {"script", "style", "template", "noscript", "svg", "iframe"}
_WITHOUT_TEXT = {"img", "input", "meta", "link", "col", "wbr", "source", "area", "embed"}
_CONTAINERS = (nh3.ALLOWED_TAGS | {"section", "font"}) - _MAY_STAY_OPEN - _WITHOUT_TEXT
_INLINE = ["a", "b", "strong", "i", "em", "code", "kbd", "samp", "video"]
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)


class _Converter(MarkdownConverter):
    """The library searches the whole list or table for each item or row, which is quadratic."""

    def convert_tr(self, el: Tag, text: str, parent_tags: Any) -> str:
        rule = "| --- " * text.count(" |") + "|\n" if el.has_attr("heading") else ""
        return f"|{text}\n{rule}"

    def convert_li(self, el: Tag, text: str, parent_tags: Any) -> str:
        marker = f"{el['number']}. " if el.has_attr("number") else "- "
        lines = text.strip().replace("\n", "\n" + " " * len(marker))
        return f"{marker}{lines}\n" if lines else "\n"


def html_text(name: str, html: str, max_elements: float = MAX_ELEMENTS) -> str:
    # nh3 parses as browsers do, so it supplies the end tags that HTML lets an author leave out.
    whole = nh3.clean(
        html,
        tags=_tags_within_limits(name, html, max_elements) - _UNSEEN - _WITHOUT_TEXT
        | {"tbody", "tr"},
        clean_content_tags=_UNSEEN,
        attributes={"*": {"hidden", "style", "colspan", "rowspan", "start"}},
        link_rel=None,
    )
    # Beautiful Soup searches a list of every <br> so far at each end tag, unless they are closed.
    whole = re.sub(r"<([bh]r)\b[^>]*>", r"<\1/>", whole)
    converter = _Converter(
        strip=_INLINE,
        heading_style="atx",
        escape_asterisks=False,
        escape_underscores=False,
        escape_misc=False,
    )
    try:
        soup = BeautifulSoup(f"<div>{whole}</div>", "html.parser")
        _prepare(soup, name)
        text = converter.convert_soup(soup)
    except RecursionError:
        raise _too_deep(name) from None
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in tidy(text).split("\n")))


def _tags_within_limits(name: str, html: str, max_elements: float) -> set[str]:
    """The names of the tags. A glance comes first, since parsing deep nesting is quadratic."""
    unclosed: Counter[str] = Counter()
    elements = 0
    for found in _TAG.finditer(html):
        tag = found[2].lower()
        unclosed[tag] += -1 if found[1] else 1
        elements += not found[1]
        if tag in _CONTAINERS and unclosed[tag] > MAX_NESTING:
            raise _too_deep(name)
        if elements > max_elements:
            raise InputError(
                f"{name} has more than the limit of {max_elements:,} elements. Split it."
            )
    return set(unclosed)


def _too_deep(name: str) -> InputError:
    return InputError(
        f"{name} is nested past the limit of {MAX_NESTING} levels. Save it as text or PDF."
    )


def _prepare(soup: BeautifulSoup, name: str) -> None:
    cells = 0
    for element in reversed(soup.find_all(True)):
        if element.has_attr("hidden") or _HIDING_STYLE.search(str(element.get("style"))):
            element.clear()
            element.name = element.name if element.name in ("td", "th") else "span"
        elif element.name == "title":
            element.name = "p"
        elif element.name == "sup":
            element.insert(0, "^")  # Or ten to the sixth would read as 106.
        elif element.name == "ol":
            items = element.find_all("li", recursive=False)
            for number, item in enumerate(items, start=_count(element, "start")):
                item["number"] = str(number)
        elif element.name == "table" and element.tr:
            element.tr["heading"] = ""
        elif element.name in ("thead", "tbody", "tfoot"):
            cells = _keep_columns(soup, element.find_all("tr", recursive=False), cells, name)


def _count(element: Tag, attribute: str) -> int:
    given = str(element.get(attribute))
    return int(given) if re.fullmatch(r"[0-9]{1,9}", given) else 1


def _keep_columns(soup: BeautifulSoup, rows: list[Tag], cells: int, name: str) -> int:
    """Put empty cells under one that spans rows, or its neighbours would slide to the left."""
    covered_until: dict[int, int] = {}
    for number, row in enumerate(rows):
        column = 0
        for cell in row.find_all(("td", "th"), recursive=False):
            first = column
            while covered_until.get(column, 0) > number:
                column += 1
            if column > first:
                cell.insert_before(soup.new_tag("td", colspan=str(column - first)))
            width = _count(cell, "colspan")
            height = min(max(_count(cell, "rowspan"), 1), len(rows) - number)
            cells += width * height
            check_cells(cells, name)
            covered_until |= dict.fromkeys(range(column, column + width), number + height)
            column += width
    return cells
