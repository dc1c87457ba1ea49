"""How words that do stand in a document can still misquote it. Negation is read in English."""

import re
from itertools import pairwise

from moot.core.wording import FIGURE, Wording

CUTS_WORD = "it starts or ends inside a word or figure"
DROPS_NEGATION = "it leaves out a negation"
SKIPS_FIGURE = "its ellipsis skips from one figure to another"
CHANGES_OPERATOR = "it changes an operator"

_OPERATOR = re.compile(r"(?<=[\w)] )[*/](?= [\w(])")
_NEGATION = re.compile(
    r"not|no|never|none|nor|neither|nobody|nothing|nowhere|cannot|without|hardly|scarcely|"
    r"unable|unlikely|untrue|\w+n't|!"
)
_DENIAL = re.compile(r"(?:fail|refus|declin)\w* to|(?:false|wrong|den[iy]\w*|doubt\w*) that")
_SCALE = re.compile(r"%|‰|\^|percent|hundred|thousand|million|billion|trillion|bn")
_JOINED = re.compile(r"[*_]*|[-‐‑\u00ad](?:[ \t]*\n\s*)?|\u200b")
_JOINED_FIGURES = re.compile(r" ?[-–] ?|[/:'’]")
_STOP = re.compile(
    r"[;:|{}!?。]|\.[\"'”’)\]*_]*\s|\n\s*\n|\n\s*[-*+•#>]"  # The end of a clause, line or cell.
)
_ABBREVIATION = re.compile(r"\w|mr|mrs|ms|dr|vs|st|inc|ltd|approx")
_TURNS = {"but", "because", "although", "whereas"}
_TURNS_AFTER_COMMA = {"and", "so", "yet", "while", "which", "since"}
_OPENS_SIDE_CLAUSE = {"if", "unless", "when", "while", "although", "though", "because", "since"}
_OPENS_SIDE_CLAUSE |= {"with", "without", "as", "whether"}
_LOOK_BACK = 40


def distortion(source: Wording, spans: list[range], quote: Wording) -> str | None:
    """Why a quote misleads, if it does. `spans` are where its parts stand, between ellipses."""
    quoted = quote.tokens(range(len(quote)))
    if any(_splits(source, span.start) or _splits(source, span.stop) for span in spans):
        return CUTS_WORD
    if _negations(source.tokens(range(spans[0].start, spans[-1].stop))) != _negations(quoted):
        return DROPS_NEGATION
    if _follows_negation(source, spans[0].start) or _precedes_negation(source, spans[-1].stop):
        return DROPS_NEGATION
    for before, after in pairwise(spans):
        skipped = source.tokens(range(before.stop, after.start))
        if FIGURE in "".join(skipped) and FIGURE in "".join(source.tokens(after[:3])):
            return SKIPS_FIGURE
    real = " ".join(source.text[source.starts[s[0]] : source.ends[s[-1]]] for s in spans)
    # These two also serve as emphasis and punctuation, so they are no part of the wording.
    for one, other in ((real, quote.text), (quote.text, real)):
        if any(operator not in other for operator in _OPERATOR.findall(one)):
            return CHANGES_OPERATOR
    return None


def sentence_around(source: Wording, span: range) -> range:
    start, stop = span.start, span.stop
    while span.start - start < _LOOK_BACK and not _starts_clause(source, start):
        start -= 1
    while stop - span.stop < _LOOK_BACK and not _starts_clause(source, stop):
        stop += 1
    return range(start, stop)


def _negations(tokens: list[str]) -> int:
    return sum(_NEGATION.fullmatch(token) is not None for token in tokens)


def _splits(source: Wording, index: int) -> bool:
    """Whether a cut before this token parts "non-toxic", "5 million", "-5" or "10–20"."""
    if not 0 < index < len(source):
        return False
    left, right = source.tokens(range(index - 1, index + 1))
    gap = source.gap_before(index)
    if left in ("-", "<", ">", "≤", "≥") and (FIGURE in right or right in "$€£¥"):
        return True
    if left in "$€£¥" and not gap:
        return _splits(source, index - 1)
    if FIGURE in left and FIGURE in right:
        grouped = gap in (" ", "\u00a0", "\u202f", "\u2009") and len(right.strip(FIGURE)) == 3
        return grouped or _JOINED_FIGURES.fullmatch(gap) is not None
    if _SCALE.fullmatch(right) and not _STOP.search(gap):
        return True
    # Ideographs have no spaces between them, and a sign is a word of its own.
    spelt = all(FIGURE in t or (t[0].isalpha() and t[0] < "\u3040") for t in (left, right))
    return spelt and _JOINED.fullmatch(gap) is not None


def _starts_clause(source: Wording, index: int) -> bool:
    gap = source.gap_before(index)
    if gap == ". " and _ABBREVIATION.fullmatch(source.tokens(range(index - 1, index))[0]):
        return False
    if "\n" in gap and 0 < index < len(source):
        end = source.ends[index - 1]
        if source.text.startswith("#", source.text.rfind("\n", 0, end) + 1):
            return True  # A heading ends without a full stop.
    return _STOP.search(gap) is not None


def _follows_negation(source: Wording, start: int) -> bool:
    """Whether a negation earlier in the sentence still governs the token at `start`."""
    first = sentence_around(source, range(start, start)).start
    tokens = source.tokens(range(first, start + 1))
    negated = False
    for index, token in enumerate(tokens):
        after_comma = index > 0 and "," in source.gap_before(first + index)
        aside = tokens[0] in _OPENS_SIDE_CLAUSE or tokens[:index] == ["no"]
        if token in _TURNS or (after_comma and (aside or token in _TURNS_AFTER_COMMA)):
            negated = False
        following = tokens[index + 1 : index + 2]
        denies = _NEGATION.fullmatch(token) or _DENIAL.fullmatch(" ".join([token, *following]))
        if denies and following not in ([], ["only"]):
            negated = True
    return negated


def _precedes_negation(source: Wording, stop: int) -> bool:
    following = source.tokens(range(stop, stop + 1))
    runs_on = not _starts_clause(source, stop) and "," not in source.gap_before(stop)
    return runs_on and following in (["not"], ["never"])
