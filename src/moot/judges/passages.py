"""Documents cut into pieces that can be ranked, and chosen pieces joined into passages."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from moot.core.documents import Document, Passage
from moot.core.text import sentences


@dataclass(frozen=True)
class Piece:
    document: str
    page: int | None
    text: str
    """With the white space that follows it, so that neighbours join without loss."""
    table_head: int | None = None
    """For rows of a table, the index of the piece that holds its header."""


def whole_pages(documents: Iterable[Document]) -> tuple[Passage, ...]:
    return tuple(
        Passage(document=document.name, page=number if document.paged else None, text=text)
        for document in documents
        for number, text in enumerate(document.pages, start=1)
        if text.strip()
    )


def cut(pages: Iterable[Passage], size: int) -> list[Piece]:
    pieces: list[Piece] = []
    for page in pages:
        head = None
        for text in _stretches(page.text, size):
            pieces.append(Piece(page.document, page.page, text, head))
            lines = text.removesuffix("\n").split("\n")
            if not lines[-1].startswith("|") and head is not None and text.endswith("\n"):
                head = None
            elif lines[-1].startswith("|") and (head is None or "" in lines):
                head = len(pieces) - 1
    return pieces


def join(pieces: Sequence[Piece], chosen: Iterable[int]) -> tuple[Passage, ...]:
    runs: list[tuple[Piece, list[str]]] = []
    last = None
    for index in sorted(chosen):
        piece, before = pieces[index], pieces[index - 1]
        if last != index - 1 or (before.document, before.page) != (piece.document, piece.page):
            runs.append((piece, []))
        runs[-1][1].append(piece.text)
        last = index
    return tuple(
        Passage(document=first.document, page=first.page, text=text)
        for first, texts in runs
        if (text := "".join(texts).strip("\n").rstrip())
    )


def _stretches(text: str, size: int) -> Iterator[str]:
    start = 0
    while len(text) - start > size:
        window = text[start : start + size]
        length = _break_in(window)
        yield window[:length]
        start += length
    yield text[start:]


def _break_in(window: str) -> int:
    """The best place to cut: before a paragraph or row, else a sentence, a line or a word."""
    paragraph = max(window.rfind("\n\n") + 2, window.rfind("|\n|") + 2)
    if paragraph > len(window) // 2:
        return paragraph
    flowing = window.replace("\n", " ")  # In a PDF, most line ends are only where the text wraps.
    found = sentences(flowing)
    sentence = flowing.rfind(found[-1]) if len(found) > 1 else 0
    for place in (max(paragraph, sentence), window.rfind("\n") + 1, window.rfind(" ") + 1):
        if place > 2:
            return place
    return len(window)
