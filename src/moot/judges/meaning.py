"""How the local judge senses meaning. What is not English is left to word overlap."""

import math
import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from moot.core.text import overlap, terms
from moot.core.thresholds import Thresholds
from moot.judges import phrases
from moot.judges.contrast import affirmative, differs, extends, negated, negative_in_sense
from moot.judges.embeddings import Embedder
from moot.judges.features import Features
from moot.judges.heads import Head, Heads, shipped_heads
from moot.judges.offline import Answer, Match
from moot.judges.rules import WordSense

_SHORT_LIST = 3
_MOST_CROWDED = 40
_SHORT_REMARK = 200
_VERBATIM = 0.8
_NEAR_THE_BEST = 0.15
_CLEARLY = 1.5
_SURELY_EMPTY = 1.0  # A point taken for courtesy can end a talk; the reverse costs one turn.
_OWN_SUBJECT = 0.35
_DENIAL_GAIN = 0.02
_SPOKEN_ENGLISH = re.compile(
    r"\b(?:i|we|you|your|my|the|that|this|it|is|of|to|not|with|and|well|here|from|agree\w*)\b"
)
_AFTER_TURNING = re.compile(r"\b(?:but|yet|however|though)\b,? (.{10,})", re.IGNORECASE)

_shared_features = cache(Features)


class MeaningSense:
    name = "local"

    def __init__(self, embedder: Embedder, thresholds: Thresholds, heads: Heads | None = None):
        self._features = _shared_features(embedder)
        self._heads = heads or shipped_heads()
        self._thresholds = thresholds
        self._words = WordSense(thresholds)

    def says_something(self, sentence: str) -> bool:
        if not phrases.substance(sentence):
            return False
        # A few foreign words can pass for English, and must not be written off as courtesy.
        english = self._features.english(sentence) and _SPOKEN_ENGLISH.search(
            phrases.plain(sentence)
        )
        return not english or self._score(self._heads.empty, sentence) <= _SURELY_EMPTY

    def agrees(self, said: Sequence[str]) -> bool | None:
        # Misspelt chat looks foreign, and is mostly short.
        readable = [s for s in said if self._features.english(s) or (s.isascii() and len(s) < 16)]
        if said and not readable:
            return None
        short = 0 < sum(map(len, readable)) <= _SHORT_REMARK
        remarks = [readable] if short else [[sentence] for sentence in readable]
        if not short and any(map(phrases.finds_disagreement, readable)):
            # Beside "I disagree", a bare "Yes." answers the question and not the last speaker.
            return any(map(phrases.finds_agreement, readable))
        return any(
            self._score(self._heads.agrees, *remark) > 0
            and not all(map(phrases.finds_disagreement, remark))
            for remark in remarks
        )

    def is_meta(self, said: Sequence[str], question: str) -> bool | None:
        """Mostly about the talk, and with no sentence that is clearly about anything else."""
        if not all(map(self._features.english, said)):
            return False if any(map(self._features.english, said)) else None
        scores = {sentence: self._meta_score(sentence, question) for sentence in said}
        claims = [s for s in said if scores[s] <= 0 and self.says_something(s)]
        # A claim of a few words gives the head little to go on, so it must be surer.
        if any(scores[s] < -_CLEARLY * (1 if len(terms(s)) > 3 else 2) for s in claims):
            return False
        about_talk = sum(len(sentence) for sentence in said if scores[sentence] > 0)
        return about_talk > sum(map(len, claims)) or bool(self._words.is_meta(said, question))

    def match(self, point: str, earlier: Sequence[str], question: str) -> Match:
        point, *earlier = map(phrases.without_courtesy, (point, *earlier))
        english = self._features.english
        comparable = [index for index, text in enumerate(earlier) if english(text)]
        if not english(point) or not comparable:
            return self._words.match(point, earlier, question)
        nearness = self._features.nearness([point], [earlier[i] for i in comparable], question)[0]
        crowding = self._heads.crowding * math.log(min(len(comparable), _MOST_CROWDED))
        first, *others = np.argsort(-nearness, kind="stable")[:_SHORT_LIST]
        least_near = nearness[first] - _NEAR_THE_BEST / 2
        closest = (comparable[i] for i in (first, *others) if nearness[i] >= least_near)
        ranked = sorted((self._novelty(point, earlier[i], question, crowding), i) for i in closest)
        limit = self._thresholds.judge_restated_novelty
        for novelty, index in ranked:
            if novelty < limit and not self._departs(point, earlier[index], question):
                return Match(novelty, index)
        # A denial or a changed figure is new, though less so than a fresh subject.
        least = ranked[0][0]
        return Match(least if least >= limit else limit + (1 - limit) * (1 + least) / 5)

    def answers(self, said: Sequence[str], claims: Sequence[str], question: str) -> list[Answer]:
        english = self._features.english
        if not any(map(english, said)) or not any(map(english, claims)):
            return self._words.answers(said, claims, question)
        bars = self._heads.answers_above
        bar = bars[min(len(said), len(bars)) - 1]
        found: dict[int, Answer] = {}
        for sentence, nearness in enumerate(self._features.nearness(said, claims, question)):
            likeness = {
                int(claim): self._features.likeness(claims[claim], said[sentence], question)
                for claim in _nearest(nearness, max(bar / 2, nearness.max() - _NEAR_THE_BEST))
            }
            # A sentence answers a second claim only if that is nearly as close as the first.
            least = max(bar, max(likeness.values(), default=0) - _NEAR_THE_BEST)
            for claim, alike in likeness.items():
                confidence = _probability(10 * (alike - bar))
                if alike > least and (claim not in found or confidence > found[claim].confidence):
                    found[claim] = Answer(sentence, claim, confidence)
        return list(found.values())

    def _novelty(self, point: str, earlier: str, question: str, crowding: float) -> float:
        score = self._heads.restates.score(self._features.of_pair(point, earlier, question))
        novelty = 1 - _probability(score - crowding)
        # Words that only repeat the question carry no weight, so a copy of it needs this.
        if (alike := overlap(point, earlier)) > _VERBATIM and terms(point) <= terms(earlier):
            return min(novelty, 1 - alike)
        return novelty

    def _departs(self, point: str, earlier: str, question: str) -> bool:
        """The ways in which a point can be new while it looks like a repeat."""
        return (
            differs(point, earlier, question)
            or extends(point, earlier)
            or (point.endswith("?") and not earlier.endswith("?"))
            or self._denies(point, earlier)
        )

    def _denies(self, a: str, b: str) -> bool:
        """A reworded denial comes closer to the other text once its negation is taken out."""
        if negated(a) == negated(b):
            return False
        denial, other = (a, b) if negated(a) else (b, a)
        if negative_in_sense(other, denial):
            return False
        gist = self._features.gist
        gain = float((gist(affirmative(denial)) - gist(denial)) @ gist(other))
        return gain > _DENIAL_GAIN

    def _meta_score(self, sentence: str, question: str) -> float:
        """Where the question is itself about method, talk of that method is on the question."""
        score = self._score(self._heads.meta, sentence)
        # In "that is a fair critique, but…" the speaker's own point is what follows.
        rest = _AFTER_TURNING.search(sentence)
        if score > -_CLEARLY and rest and phrases.substance(rest[1]):
            score = self._score(self._heads.meta, rest[1])
        if score > 0 and self._score(self._heads.meta, question) > -_CLEARLY:
            gist = self._features.gist
            if float(gist(sentence) @ gist(question)) > _OWN_SUBJECT:
                return -math.inf
        return score

    def _score(self, head: Head, *sentences: str) -> float:
        return head.score(self._features.of_remark(*sentences))


def _nearest(nearness: np.ndarray, floor: float) -> np.ndarray:
    """The closest few, with any that tie: members often make a claim in the same words."""
    least = max(floor, np.sort(nearness)[-_SHORT_LIST - 1 :][0])
    return np.flatnonzero(nearness >= least)[: 4 * _SHORT_LIST]


def _probability(score: float) -> float:
    return (1 + math.tanh(score / 2)) / 2
