"""Blocks for a terminal: styled by Rich on a screen, and plain text in a pipe."""

from collections.abc import Iterable

from rich import box, table
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.rule import Rule
from rich.text import Text

from moot.reports.blocks import Block, Bullets, Heading, Paragraph, Quotation, Table, printable

_TONES = {"plain": "", "good": "bold green", "warning": "bold yellow", "quiet": "dim"}


def show(console: Console, blocks: Iterable[Block]) -> None:
    for block in blocks:
        if isinstance(block, Heading):
            console.print()
        if console.is_terminal:
            console.print(_styled(_narrowed(block, console.width)))
        else:
            console.out(_plain(block), highlight=False)


def text(content: str, style: str = "") -> Text:
    return Text(printable(content), style)


def _narrowed(block: Block, width: int) -> Block:
    """A table that could fit only by breaking words and figures becomes a list."""
    if not isinstance(block, Table):
        return block
    columns = zip(block.columns, *block.rows, strict=True)
    longest_words = (max(map(len, " ".join(column).split()), default=0) for column in columns)
    if sum(length + 3 for length in longest_words) <= width:
        return block
    pairs = (zip(block.columns, row, strict=True) for row in block.rows)
    return Bullets(["; ".join(f"{name}: {cell}" for name, cell in row if cell) for row in pairs])


def _styled(block: Block) -> RenderableType:
    match block:
        case Heading(level=1):
            return Rule(text(block.text, "bold"), align="left", style="cyan")
        case Heading():
            return text(block.text, "bold cyan" if block.level == 2 else "bold")
        case Paragraph():
            return text(block.text, _TONES[block.tone])
        case Quotation():
            return Padding(text(block.text), (0, 0, 0, 2), expand=False)
        case Bullets():
            grid = table.Table.grid(table.Column(), table.Column(overflow="fold"), padding=(0, 1))
            for item in block.items:
                grid.add_row("•", text(item))
            return grid
        case Table():
            columns = [table.Column(text(column), overflow="fold") for column in block.columns]
            grid = table.Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
            for row in block.rows:
                grid.add_row(*map(text, row))
            return grid


def _plain(block: Block) -> str:
    match block:
        case Heading() | Paragraph():
            return _line(block.text)
        case Quotation():
            return "\n".join(f"  {line}".rstrip() for line in printable(block.text).splitlines())
        case Bullets():
            return "\n".join(f"- {_line(item)}" for item in block.items)
        case Table():
            rows = [[_line(cell) for cell in row] for row in (block.columns, *block.rows)]
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _line(content: str) -> str:
    return " ".join(printable(content).split())
