"""Blocks as Markdown, in which no one's text can become a tag, a link or a heading."""

import re
from collections.abc import Iterable, Sequence

from moot.reports.blocks import Block, Bullets, Heading, Paragraph, Quotation, Table, printable

_ACTIVE = re.compile(r"[\\<\[`~]|&(?=#?\w+;)")
_INLINE = re.compile(r"[*|]|(?<!\w)_|_(?!\w)")
_STARTS_A_BLOCK = re.compile(r"^(\d*)([#>+=-]|(?<=\d)[.)])(?=\W|$)")


def to_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_render, blocks)) + "\n"


def _render(block: Block) -> str:
    match block:
        case Heading():
            return f"{'#' * block.level} {_inline(block.text)}"
        case Paragraph():
            text = _inline(block.text)
            return f"**{text}**" if block.tone in ("good", "warning") else text
        case Quotation():
            # A model's emphasis and lists stay, inside the quotation.
            lines = re.sub(r"(?m)^(\s*)#", r"\1\\#", _inert(block.text)).splitlines()
            return "\n".join(f"> {line}".rstrip() for line in lines)
        case Bullets():
            return "\n".join(f"- {_inline(item)}" for item in block.items)
        case Table():
            rule = "|" + "---|" * len(block.columns)
            return "\n".join([_row(block.columns), rule, *map(_row, block.rows)])


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(_inline, cells))} |"


def _inert(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", printable(text))


def _inline(text: str) -> str:
    line = _INLINE.sub(r"\\\g<0>", _inert(" ".join(text.split())))
    return _STARTS_A_BLOCK.sub(r"\1\\\2", line)
