"""A report as plain blocks, so that every format shows the same things.

Every string in a block is text. A renderer escapes it, and none of it is ever markup.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

# Control codes, and the marks that reverse the direction of the text after them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: str
    tone: Literal["plain", "good", "warning", "quiet"] = "plain"


@dataclass(frozen=True)
class Quotation:
    """Something that a model or a person wrote, line breaks and all."""

    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


Block = Heading | Paragraph | Quotation | Bullets | Table


def section(title: str, items: Sequence[str]) -> list[Block]:
    """A titled list, or nothing when there are no items."""
    return [Heading(title), Bullets(items)] if items else []


def printable(text: str) -> str:
    """Text that can't move a terminal's cursor or disguise what follows it."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))
