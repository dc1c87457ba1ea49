"""Sentences, words and key points of English prose, by rule."""

import re
from collections import Counter
from functools import lru_cache

_CONTRACTIONS = (
    (re.compile(r"\bcan't\b|\bcan not\b"), "cannot"),
    (re.compile(r"\bwon't\b"), "will not"),
    (re.compile(r"n't\b"), " not"),
    (re.compile(r"'re\b"), " are"),
    (re.compile(r"'m\b"), " am"),
    (re.compile(r"'ve\b"), " have"),
    (re.compile(r"'ll\b"), " will"),
    (re.compile(r"'d\b"), " would"),
    (re.compile(r"\b(that|it|there|what|here|he|she)'s\b"), r"\1 is"),
)
_WORD = re.compile(r"\w+(?:[.,]\d+)*")
_ENDING = re.compile(r"(?:ations?|ings?|ie[sd]|e[sd]|ly|(?<!s)s|e|y)$")
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_SENTENCE_END = re.compile(
    r"(?=[.!?。！？])"  # First, as it spares most places the tests that follow.
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bMr)(?<!\bMs)(?<!\bDr)(?<!\bMrs)"
    r"(?:[.!?][\"'”’)*]{0,3}(?=\s+[^\sa-z])|[。！？])"
)
_LIST_MARKER = re.compile(r"^\s*(?:[-*+•>]|\d{1,3}[.)]|#{1,6})\s+")
_REASONING = re.compile(
    r"\b(because|since|therefore|so that|recommend|should|must|best|risks?|instead|unless|"
    r"however|overall|in short|in conclusion|bottom line|my answer)\b"
)
_STOP_WORDS_TEXT = """
a about after all also am an and any are as at be because been before being both but by can
could did do does each for from had has have he her here him his how i if in into is it its just
like may me might more most much must my of on one only or other our out over she should so some
such than that the their them then there these they this those through to too up us very was we
well were what when where which while who why will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS_TEXT.split())


def plain(text: str) -> str:
    """Lower-case, with straight apostrophes, contractions expanded and single spaces."""
    text = " ".join(text.replace("’", "'").replace("‘", "'").casefold().split())
    for pattern, expansion in _CONTRACTIONS:
        if "'" not in text and "can not" not in text:
            break
        text = pattern.sub(expansion, text)
    return text


def words(text: str) -> list[str]:
    return _WORD.findall(plain(text))


def content_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in STOP_WORDS]


def stem(word: str) -> str:
    """Enough of a word to match its plural and its tenses."""
    if len(word) <= 3 or not word.isalpha():
        return word
    root = _ENDING.sub("", word)
    return root if len(root) >= 3 else word


@lru_cache(maxsize=8192)
def terms(text: str) -> frozenset[str]:
    """Stems of the content words. Scripts without spaces give pairs of characters instead."""
    found: set[str] = set()
    for word in content_words(text):
        if _UNSPACED.search(word):
            found.update(word[start : start + 2] for start in range(max(1, len(word) - 1)))
        else:
            found.add(stem(word))
    return frozenset(found)


def overlap(a: str, b: str) -> float:
    """The words that two texts share, over those in either (Jaccard)."""
    first, second = _vocabulary(a), _vocabulary(b)
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if shared else 0.0


@lru_cache(maxsize=8192)
def _vocabulary(text: str) -> frozenset[str]:
    return terms(text) if _UNSPACED.search(text) else frozenset(words(text))


def sentences(text: str) -> list[str]:
    """Split prose or Markdown into sentences. A line break ends one too."""
    found = []
    for line in text.splitlines():
        line = _LIST_MARKER.sub("", line)
        ends = [match.end() for match in _SENTENCE_END.finditer(line)]
        found += [line[a:b].strip() for a, b in zip([0, *ends], [*ends, len(line)], strict=True)]
    return [sentence for sentence in found if _WORD.search(sentence)]


def key_sentences(text: str, limit: int) -> list[str]:
    """The sentences that carry a text's argument, wherever they stand, in their own order."""
    candidates = list(dict.fromkeys(sentences(text)))
    if len(candidates) <= limit:
        return candidates
    vocabulary = {sentence: set(content_words(sentence)) for sentence in candidates}
    uses = Counter(word for used in vocabulary.values() for word in used)

    def weight(sentence: str) -> float:
        used = vocabulary[sentence]
        if len(used) < 3 or sentence.endswith((":", "?")):
            return 0
        recurring = sum(uses[word] > 1 for word in used) / len(used)
        argues = len(set(_REASONING.findall(plain(sentence))))
        return 1 + recurring + 1.5 * min(argues, 2) + any(c.isdigit() for c in sentence)

    chosen = set(sorted(candidates, key=weight, reverse=True)[:limit])
    return [sentence for sentence in candidates if sentence in chosen]


_CONCLUDING = re.compile(
    r"\b(recommend\w*|in short|in conclusion|bottom line|overall|my answer|the answer is|verdict"
    r"|i would|go with|(?:you|we) should|best (?:option|choice|approach))\b"
)


def conclusion(text: str) -> str:
    """The sentence that states a text's answer: the first that says so, else its first."""
    stated = [s for s in sentences(text) if len(s.split()) > 3 and not s.endswith((":", "?"))]
    concluding = (sentence for sentence in stated if _CONCLUDING.search(plain(sentence)))
    return next(concluding, stated[0] if stated else text.strip())


def shorten(text: str, most: int) -> str:
    """At most so many characters, cut between words and marked where it was cut."""
    return text if len(text) <= most else f"{text[: max(most - 1, 0)].rsplit(' ', 1)[0]}…"
