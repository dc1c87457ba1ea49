"""A report as plain blocks, so that every format shows the same things.

Every string in a block is text. A renderer escapes it, and none of it is ever markup.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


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
