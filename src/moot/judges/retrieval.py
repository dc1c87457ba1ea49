"""Which parts of the documents go into a prompt that has no room for all of them."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from moot.core.base import Record, Text
from moot.core.documents import Document, Passage
from moot.core.text import content_words
from moot.judges import embeddings
from moot.judges.passages import Piece, cut, join, whole_pages

MAX_EMBEDDED_CHARACTERS = 200_000
"""About 70 pages. Of longer material, only the best matches by words are also read for meaning."""

_SMALLEST_PIECE, _LARGEST_PIECE = 200, 700
_STEM_LETTERS = 5
_BM25_SATURATION, _BM25_LENGTH_WEIGHT = 1.2, 0.75
_IDEOGRAPH = re.compile("[\u3040-\u30ff\u3400-\u9fff]")

Scores = NDArray[np.float64]
"""A row for each query and a column for each piece."""


class Selection(Record):
    passages: tuple[Passage, ...]
    method: Literal["whole", "meaning_and_words", "words"]
    total_characters: int
    notice: Text | None = None
    """For the user, whenever the members see less than the whole."""

    @property
    def retrieved(self) -> bool:
        return self.method != "whole"

    @property
    def characters(self) -> int:
        return sum(len(passage.text) for passage in self.passages)


def select_passages(
    documents: Sequence[Document], queries: Sequence[str], budget_characters: int
) -> Selection:
    """Passages in document order, whose texts add up to no more than the budget. It blocks."""
    pages = whole_pages(documents)
    total = sum(len(page.text) for page in pages)
    if total <= budget_characters:
        return Selection(passages=pages, method="whole", total_characters=total)

    size = min(max(budget_characters // 4, _SMALLEST_PIECE), _LARGEST_PIECE)
    pieces = cut(pages, size)
    queries = [query for query in dict.fromkeys(queries) if query.strip()] or [""]
    scores = _by_words(pieces, queries)
    method: Literal["meaning_and_words", "words"] = "meaning_and_words"
    how = "chosen by meaning and by matching words."
    try:
        scores = scores + _by_meaning(pieces, queries, _shortlist(pieces, scores))
    except embeddings.EmbeddingsUnavailable as error:
        method, how = "words", f"chosen by matching words alone. {error}"

    passages = join(pieces, _fill(pieces, _ranked(scores), budget_characters))
    shown = sum(len(passage.text) for passage in passages)
    share = f"{shown / total:.0%}" if shown * 100 >= total else "under 1%"
    notice = (
        f"The documents don't fit in the prompt. The members see {shown:,} of {total:,} "
        f"characters ({share}), {how}"
    )
    if unseen := len({page.document for page in pages} - {p.document for p in passages}):
        notice += f" Nothing is shown from {unseen} of the {len(documents)} documents."
    return Selection(passages=passages, method=method, total_characters=total, notice=notice)


def _terms(text: str) -> list[str]:
    """Words as they are and by their start, so that "migrate" finds "migration" second best."""
    spaced = _IDEOGRAPH.sub(r" \g<0> ", text.replace("_", " "))
    words = [word.replace(",", "") for word in content_words(spaced)]
    stems = [word.removesuffix("s")[:_STEM_LETTERS] if word.isalpha() else word for word in words]
    return words + [f"{stem}*" for stem in stems]


def _by_words(pieces: list[Piece], queries: Sequence[str]) -> Scores:
    """BM25, scaled so that each query's best piece scores 1."""
    asked = [dict.fromkeys(_terms(query)) for query in queries]
    wanted = {term for terms in asked for term in terms}
    uses: dict[str, Counter[int]] = {term: Counter() for term in wanted}
    lengths = np.ones(len(pieces))
    for index, piece in enumerate(pieces):
        terms = _terms(f"{piece.document} {piece.text}")
        lengths[index] += len(terms)
        for term in terms:
            if term in wanted:
                uses[term][index] += 1
    damping = _BM25_SATURATION * (1 + _BM25_LENGTH_WEIGHT * (lengths / lengths.mean() - 1))
    scores = np.zeros((len(queries), len(pieces)))
    for row, query_terms in zip(scores, asked, strict=True):
        for term in query_terms:
            holders, counts = list(uses[term]), np.array(list(uses[term].values()))
            rarity = math.log((len(pieces) + 1) / (len(holders) + 0.5))
            row[holders] += rarity * counts / (counts + damping[holders])
    return _scaled(scores)


def _shortlist(pieces: list[Piece], scores: Scores) -> list[int]:
    ranked = _ranked(scores)
    lengths = np.cumsum([len(pieces[index].text) for index in ranked])
    return ranked[: int(np.searchsorted(lengths, MAX_EMBEDDED_CHARACTERS, side="right"))]


def _by_meaning(pieces: list[Piece], queries: Sequence[str], shortlist: list[int]) -> Scores:
    vectors = embeddings.embed([pieces[index].text for index in shortlist])
    similarity = embeddings.embed(queries) @ vectors.T
    scores = np.zeros((len(queries), len(pieces)))
    scores[:, shortlist] = similarity - similarity.min(axis=1, keepdims=True)
    return _scaled(scores)


def _scaled(scores: Scores) -> Scores:
    scaled: Scores = scores / np.maximum(scores.max(axis=1, keepdims=True), 1e-9)
    return scaled


def _ranked(scores: Scores) -> list[int]:
    """Each query's best piece, then each one's second best, so that no query is crowded out."""
    return list(dict.fromkeys(np.argsort(-scores, axis=1, kind="stable").T.ravel().tolist()))


def _fill(pieces: list[Piece], ranked: list[int], budget: int) -> set[int]:
    best_of_each: dict[str, int] = {}
    for index in ranked:
        best_of_each.setdefault(pieces[index].document, index)
    # Every document is heard, unless there are so many that relevance would get no room.
    firsts = list(best_of_each.values())
    if sum(len(pieces[index].text) for index in firsts) > budget * 0.75:
        firsts = []

    chosen: set[int] = set()
    texts: set[tuple[str, str]] = set()
    for index in firsts + ranked:
        piece = pieces[index]
        needed = {i for i in (index, piece.table_head) if i is not None} - chosen
        cost = sum(len(pieces[i].text) for i in needed)
        if cost <= budget and (piece.document, piece.text.strip()) not in texts:
            chosen |= needed
            texts.add((piece.document, piece.text.strip()))
            budget -= cost
    return chosen
