"""Which parts of the documents go into a prompt that has no room for all of them."""

import math
import re
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from moot.core.base import Record, Text
from moot.core.documents import Document, Passage
from moot.core.text import content_words, sentences
from moot.judges import embeddings
from moot.judges.passages import Piece, cut, join, whole_pages

EMBEDDING_SECONDS = 12.0
"""Keeps a long document quick on a busy machine. The best matches by words are embedded first."""

_MATCHING_SENTENCES, _MATCHING_SECONDS = 400, 2.0
_REREAD_CHARACTERS, _REREAD_SECONDS = 100_000, 4.0
_THREADS = 2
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
    scores = _by_words([f"{piece.document} {piece.text}" for piece in pieces], queries)
    method: Literal["meaning_and_words", "words"] = "meaning_and_words"
    how = "chosen by meaning and by matching words."
    try:
        meaning, embedded = _by_meaning(pieces, queries, _ranked(scores))
    except embeddings.EmbeddingsUnavailable as error:
        method, how = "words", f"chosen by matching words alone. {error}"
    else:
        scores += meaning
        if embedded < len(pieces):
            how += f" There was time to read {embedded * 100 // len(pieces)}% for meaning."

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


def _by_words(texts: list[str], queries: Sequence[str]) -> Scores:
    """BM25, from 0 to 1."""
    asked = [dict.fromkeys(_terms(query)) for query in queries]
    wanted = {term for terms in asked for term in terms}
    uses: dict[str, Counter[int]] = {term: Counter() for term in wanted}
    lengths = np.ones(len(texts))
    for index, text in enumerate(texts):
        terms = _terms(text)
        lengths[index] += len(terms)
        for term in terms:
            if term in wanted:
                uses[term][index] += 1
    damping = _BM25_SATURATION * (1 + _BM25_LENGTH_WEIGHT * (lengths / lengths.mean() - 1))
    scores = np.zeros((len(queries), len(texts)))
    for row, query_terms in zip(scores, asked, strict=True):
        for term in query_terms:
            holders, counts = list(uses[term]), np.array(list(uses[term].values()))
            rarity = math.log((len(texts) + 1) / (len(holders) + 0.5))
            row[holders] += rarity * counts / (counts + damping[holders])
    # The best match scores 1 only if it is worth a word that occurs once. Otherwise a query that
    # shares nothing but common words with the documents would drown out their meaning.
    return _scaled(scores, at_least=math.log(len(texts) + 1))


def _by_meaning(
    pieces: list[Piece], queries: Sequence[str], order: list[int]
) -> tuple[Scores, int]:
    """Similarity from 0 to 1, and the number of pieces that there was time for."""
    asked = embeddings.embed(queries).T
    scores = np.zeros((len(queries), len(pieces)))

    def read(parts: list[tuple[int, str]], seconds: float) -> int:
        """A piece scores as well as its best part."""
        deadline = time.monotonic() + seconds

        def similarity(text: str) -> embeddings.Vectors | None:
            return embeddings.embed([text])[0] @ asked if time.monotonic() < deadline else None

        with ThreadPoolExecutor(_THREADS) as pool:
            found = list(pool.map(similarity, [text for _, text in parts]))
        for (index, _), score in zip(parts, found, strict=True):
            if score is not None:
                scores[:, index] = np.maximum(scores[:, index], score)
        return sum(score is not None for score in found)

    # One telling sentence is diluted by its neighbours. So sentences are read alone too: those
    # that match best by words, wherever they stand, and then all those of the best pieces.
    alone = [[(n, text) for text in _full_sentences(piece.text)] for n, piece in enumerate(pieces)]
    if every := list(chain.from_iterable(alone)):
        matching = _ranked(_by_words([text for _, text in every], queries))
        read([every[n] for n in matching[:_MATCHING_SENTENCES]], _MATCHING_SECONDS)
    embedded = read([(n, pieces[n].text) for n in order], EMBEDDING_SECONDS)
    best = _ranked(scores)[: _REREAD_CHARACTERS // max(len(piece.text) for piece in pieces)]
    read([part for n in best for part in alone[n]], _REREAD_SECONDS)
    return _scaled(scores, at_least=0.5), embedded


def _full_sentences(text: str) -> list[str]:
    return [s for s in sentences(text.replace("\n", " ")) if len(content_words(s)) > 2]


def _scaled(scores: Scores, at_least: float) -> Scores:
    scaled: Scores = scores / np.maximum(scores.max(axis=1, keepdims=True), at_least)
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
        if chosen and budget < _SMALLEST_PIECE // 2:
            break  # Only scraps, such as a page's last line, would still fit.
        piece = pieces[index]
        needed = {i for i in (index, piece.table_head) if i is not None} - chosen
        cost = sum(len(pieces[i].text) for i in needed)
        if cost <= budget and (piece.document, piece.text.strip()) not in texts:
            chosen |= needed
            texts.add((piece.document, piece.text.strip()))
            budget -= cost
    return chosen
