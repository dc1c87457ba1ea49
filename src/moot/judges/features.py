"""The measurements that the local judge's heads weigh.

Every statement in a discussion resembles the question. So texts are compared word by word, with
the question's direction taken out and with little weight on words that the question also has.
"""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np

from moot.core.text import STOP_WORDS, overlap, terms, words
from moot.judges import phrases
from moot.judges.contrast import negated
from moot.judges.embeddings import Embedder, Vectors, unit

_KEPT_TOKENS = 96
_LEAST_WEIGHT = 0.02
_WORDING_BUCKETS = 2048
_LETTERS_PER_PIECE = 4.5
_PUNCTUATION = ".,;:!?'’\"“”()-—*st"
_LETTERS = re.compile(r"[^\W\d_]+")
# Common in English, and no common word in another language that is written in Latin letters.
_ENGLISH = re.compile(
    r"\b(?:the|and|that|this|with|are|not|would|should|could|because|it|you|they|from|which|"
    r"what|there|their|your|our|more|than|too|were|been|does|cannot|yes|yeah|think|agree)\b"
)
_OPENS_WITH_ASSENT = re.compile(
    r"\W*(?:(?:oh|ah|well|so|lol)\W+)?"
    r"(?:y+e+[sahp]*|yup|ya|ok\w*|sure|right|true|correct|agreed?|same|exactly|indeed)\b"
)
_ASSENT = re.compile(r"\b(?:agree[ds]?|concur|makes? sense|sounds? \w+|good (?:point|with))\b")
_LIKEWISE = re.compile(r"\b(?:too|as well|also|same|so did|so do)\b")


class Profile(NamedTuple):
    """A text as it stands apart from the question."""

    tokens: Vectors
    weights: Vectors
    """Two rows: for all tokens, and for those that carry content."""
    focus: Vectors
    """The weighted mean of `tokens`."""


class States(NamedTuple):
    gist: Vectors
    coded: np.ndarray
    """Token vectors in one byte a number, so that a long talk's fit in the cache."""
    scales: Vectors
    content: np.ndarray
    """Which tokens are neither stop words nor punctuation."""

    @property
    def tokens(self) -> Vectors:
        vectors: Vectors = self.coded * self.scales
        return vectors


class Features:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._stop_tokens = frozenset(embedder.token_ids(" ".join([*STOP_WORDS, *_PUNCTUATION])))
        # Sizes keep the caches under 150 MB for ordinary sentences.
        self._states = lru_cache(maxsize=10_000)(self._compute_states)
        self._profile = lru_cache(maxsize=512)(self._compute_profile)
        self._focus = lru_cache(maxsize=12_000)(self._compute_focus)
        self._topic = lru_cache(maxsize=64)(self._compute_topic)
        self.of_remark = lru_cache(maxsize=256)(self._of_remark)
        self._knows = lru_cache(maxsize=20_000)(self._is_known)
        self.english = lru_cache(maxsize=20_000)(self._is_english)

    def gist(self, text: str) -> Vectors:
        return self._states(text).gist

    def nearness(self, texts: Sequence[str], others: Sequence[str], question: str) -> Vectors:
        """A quick similarity of each text to each other one, to draw up a short list by."""
        rows, columns = (np.array([self._focus(t, question) for t in s]) for s in (texts, others))
        similarity: Vectors = rows @ columns.T
        return similarity

    def coverage(self, a: str, b: str, question: str) -> Vectors:
        """How well `a`'s words are matched in `b`, and its content words; then the same for `b`."""
        first, second = self._profile(a, question), self._profile(b, question)
        alike = first.tokens @ second.tokens.T
        return np.concatenate(
            [first.weights @ alike.max(axis=1), second.weights @ alike.max(axis=0)]
        )

    def likeness(self, a: str, b: str, question: str) -> float:
        """How far two texts speak of the same things, whatever they say about them."""
        focus = self._focus(a, question) @ self._focus(b, question)
        return float(self.coverage(a, b, question)[1::2].mean() + focus) / 2

    def of_pair(self, a: str, b: str, question: str) -> list[float]:
        """For the head that finds restatements. The order of the two makes no difference."""
        short, long = sorted((a, b), key=lambda text: (len(text), text))
        topic = self._topic(question)[0]
        on_topic = sorted(float(self.gist(text) @ topic) for text in (a, b))
        own_a, own_b = terms(a) - terms(question), terms(b) - terms(question)
        covered = self.coverage(short, long, question)
        plain_cosine = float(self.gist(a) @ self.gist(b))
        return [
            *covered,
            plain_cosine,
            float(self._focus(a, question) @ self._focus(b, question)),
            *on_topic,
            on_topic[0] * on_topic[1],
            len(own_a & own_b) / max(1, len(own_a | own_b)),
            overlap(a, b),
        ]

    def _of_remark(self, *sentences: str) -> Vectors:
        """For the heads that find agreement, empty courtesy and talk about the talk."""
        remark = " ".join(sentences)
        text = phrases.plain(remark)
        gist = unit(np.sum([len(each) * self.gist(each) for each in sentences], axis=0))
        cues = [
            phrases.finds_agreement(remark),
            phrases.finds_disagreement(remark),
            bool(_OPENS_WITH_ASSENT.match(text)),
            bool(_ASSENT.search(text)),
            bool(_LIKEWISE.search(text)),
            negated(remark),
            phrases.turns(remark),
            "?" in text,
            math.log(1 + len(words(remark))) / 2,
            math.log(1 + len(phrases.substance(remark))) / 2,
        ]
        said = words(remark)[:_KEPT_TOKENS]
        wording = np.zeros(_WORDING_BUCKETS, np.float32)
        for phrase in (*said, *map(" ".join, pairwise(["^", *said, "$"]))):
            wording[crc32(phrase.encode(errors="replace")) % _WORDING_BUCKETS] = 1
        return np.concatenate([gist, np.array(cues, np.float32) / 2, unit(wording)])

    def _compute_states(self, text: str) -> States:
        vectors, ids = self._embedder.token_vectors(text), self._embedder.token_ids(text)
        inner = slice(1, min(len(ids) - 1, _KEPT_TOKENS)) if len(ids) > 2 else slice(None)
        content = np.array([token not in self._stop_tokens for token in ids[inner]])
        scales = np.abs(vectors[inner]).max(axis=1, keepdims=True) / 127
        coded = np.rint(vectors[inner] / scales).astype(np.int8)
        return States(unit(vectors.mean(axis=0)), coded, scales, content)

    def _compute_topic(self, question: str) -> tuple[Vectors, Vectors]:
        gist, tokens = self.gist(question), self._states(question).tokens
        if not words(question):
            return np.zeros_like(gist), np.zeros((1, len(gist)), np.float32)
        return gist, unit(tokens)

    def _compute_profile(self, text: str, question: str) -> Profile:
        topic, topic_tokens = self._topic(question)
        states = self._states(text)
        tokens = states.tokens
        apart = 1 - (unit(tokens) @ topic_tokens.T).max(axis=1)
        weight = np.clip(apart, _LEAST_WEIGHT, 1) ** 2 * np.linalg.norm(tokens, axis=1)
        weights = np.array([weight, weight * (states.content + 1e-3)], np.float32)
        weights /= weights.sum(axis=1, keepdims=True)
        tokens = unit(tokens - np.outer(tokens @ topic, topic))
        return Profile(tokens, weights, unit(weights[1] @ tokens))

    def _compute_focus(self, text: str, question: str) -> Vectors:
        return self._profile(text, question).focus

    def _is_english(self, text: str) -> bool:
        found = _LETTERS.findall(phrases.plain(text))[:_KEPT_TOKENS]
        needed = 0.35 if _ENGLISH.search(" ".join(found)) else 0.7
        known = sum(len(word) for word in found if self._knows(word))
        return known >= needed * sum(map(len, found))

    def _is_known(self, word: str) -> bool:
        """The vocabulary holds English words whole or in long pieces, and shreds others."""
        pieces = len(self._embedder.token_ids(word)) - 2
        readable = pieces == 1 or len(word) >= _LETTERS_PER_PIECE * pieces
        return word.isascii() and (readable or not phrases.substance(word))
