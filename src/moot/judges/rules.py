"""The `rules` judge: phrase lists and word overlap. It needs nothing, and is the baseline."""

from collections.abc import Sequence

from moot.core.reading import Reading
from moot.core.statement import Statement
from moot.core.text import overlap, terms
from moot.core.thresholds import Thresholds
from moot.core.transcript import Transcript
from moot.judges import phrases
from moot.judges.contrast import differs
from moot.judges.offline import Answer, Match, read_offline, same_point

_SHARED_TERMS = 2


class WordSense:
    name = "rules"

    def __init__(self, thresholds: Thresholds) -> None:
        self._thresholds = thresholds

    def says_something(self, sentence: str) -> bool:
        return bool(phrases.substance(sentence))

    def agrees(self, said: Sequence[str]) -> bool | None:
        return any(map(phrases.finds_agreement, said))

    def is_meta(self, said: Sequence[str], question: str) -> bool | None:
        found = phrases.meta_phrases(" ".join(said), question)
        return len(found) >= self._thresholds.meta_phrases

    def match(self, point: str, earlier: Sequence[str], question: str) -> Match:
        limit = self._thresholds.judge_restated_overlap
        overlaps = [overlap(point, text) for text in earlier]
        for index in sorted(range(len(earlier)), key=lambda index: -overlaps[index]):
            if overlaps[index] <= limit:
                return Match(1 - overlaps[index])
            if not differs(point, earlier[index], question):
                return Match(1 - overlaps[index], index)
        return Match(1)

    def answers(self, said: Sequence[str], claims: Sequence[str], question: str) -> list[Answer]:
        """A sentence answers a claim when they share words that the question does not hold."""
        own = [phrases.substance(sentence) - terms(question) for sentence in said]
        found = []
        for index, claim in enumerate(claims):
            wanted = phrases.substance(claim) - terms(question)
            shared = [len(wanted & used) for used in own]
            if wanted and max(shared) >= min(_SHARED_TERMS, (len(wanted) + 1) // 2):
                confidence = (1 + max(shared) / len(wanted)) / 2
                found.append(Answer(shared.index(max(shared)), index, confidence))
        return found


class RulesJudge:
    name = "rules"

    def __init__(self, thresholds: Thresholds | None = None) -> None:
        self._thresholds = thresholds or Thresholds()
        self._sense = WordSense(self._thresholds)

    async def read(self, statement: Statement, transcript: Transcript) -> Reading:
        return read_offline(self._sense, statement, transcript, self._thresholds)

    async def same_point(self, question: str, a: str, b: str) -> bool:
        return same_point(self._sense, question, a, b)
