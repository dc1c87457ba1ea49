"""Differences that neither word overlap nor embeddings feel: negation, opposites and figures."""

import re
from functools import lru_cache

from moot.core.text import STOP_WORDS, overlap, stem, terms, words
from moot.judges.phrases import plain, substance

NEGATION = re.compile(
    r"\b(?:not(?! (?:only|just|merely)\b)|no(?! (?:doubt|matter)\b)(?!,)|never|cannot|nothing|"
    r"nobody|none|neither|hardly|fails? to|failed to|(?:false|untrue|myth) that|unlikely to|"
    r"(?:do|does|did|is|are|ca|wo|would|should)nt)\b"
)
# Enough to keep a denial in some other languages from passing as a repeat.
_FOREIGN_NEGATION = re.compile(
    r"\b(?:pas|jamais|aucune?|nicht|keine?[mnrs]?|nie|nunca|não|non(?!-)|niet|geen|inte|ikke|ei|"
    r"nem|değil|tidak|không|не|нет|δεν|לא|لا|ليس|안)\b|[不没沒未않]|ない|ません|नहीं|ไม่"
)
_CLAUSE_END = re.compile(r"[,;:.!?]|\b(?:but|because|so|and|since|while|which|if)\b")
_HEDGES = terms("think believe true case really actually even ever always necessarily longer")
_NEGATING_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non")
_NEGATIVE = re.compile(
    r"\b(?:(?:un|dis|non)(?!der|ion|it|iv|til|c[ou]|t[ar])\w{4,}|i[nm]\w{3,}(?:ble|ive|ent|ate|al)|"
    r"\w{3,}less|illegal|too|lack\w*|without|fail\w*|prevent\w*|refrain\w*|avoid\w*|stop\w*|"
    r"ban\w{0,4}|den(?:y|ies|ied)|refus\w+|against|oppos\w+|violat\w+|infring\w+|restrict\w*|"
    r"limit\w*|los[est]\w*|harm\w*|hurt\w*|wrong|bad|poor\w*|flaw\w*|few\w*|little|less|only|"
    r"hard|difficult|danger\w*|risk\w*|expensive|wast\w+|reject\w*|beyond|short|exceed\w*)\b"
)
_OPPOSITES = (
    (
        "increase raise rise rose grow grew boost higher high more up",
        "decrease reduce lower low fall fell drop dropped shrink cut less fewer down decline",
    ),
    (
        "improve help benefit better best good strengthen beneficial",
        "worsen harm hurt damage worse worst bad weaken harmful undermine",
    ),
    ("cheap cheaper affordable", "expensive costly dearer costlier"),
    ("fast faster quick quicker speed", "slow slower"),
    ("safe safer", "dangerous risky riskier"),
    ("easy easier simple simpler", "hard harder difficult"),
    ("support accept approve allow adopt permit", "oppose reject ban forbid prohibit"),
    ("succeed success win won gain profit", "fail failure lose lost loss"),
    ("before earlier", "after later"),
    ("large larger big bigger long longer", "small smaller short shorter"),
    ("guilty", "innocent"),
    ("true right correct", "false wrong"),
)
_POLES = [(set(map(stem, a.split())), set(map(stem, b.split()))) for a, b in _OPPOSITES]
_SYNONYMS = (
    terms("increase raise boost improve help benefit grow strengthen"),
    terms("decrease reduce lower cut shrink"),
)
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
_TEENS = "fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: value for value, word in enumerate((_SMALL + _TEENS).split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), 2)
}
_SCALES = {"hundred": 1e2, "thousand": 1e3, "k": 1e3, "million": 1e6, "m": 1e6, "billion": 1e9}
_FIGURE = re.compile(
    rf"(?<![\w.])(?:(\d{{1,15}}(?:,\d{{3}}){{0,5}}(?:\.\d{{1,15}})?)|"
    rf"({'|'.join(_NUMBERS)}|a(?= (?:hundred|thousand|million|billion)))\b"
    rf"(?:[- ]({'|'.join(_SMALL.split()[1:10])})\b)?)((?: ?(?:{'|'.join(_SCALES)})\b){{0,2}})"
)
_MEASURE = re.compile(r"[ -](second|minute|hour|day|week|month|year|decade|percent|%)|%")
_FRACTIONS = {"half": 50, "halv": 50, "a third": 33, "a quarter": 25, "a fifth": 20, "a tenth": 10}
_FRACTIONS |= {"twice": 2, "doubl": 2, "tripl": 3}
_FRACTION = re.compile(rf"\b({'|'.join(_FRACTIONS)})(?:e[sd]?|ing)?\b(?![ -]part| way| option)")
_REFERENCE = re.compile(r"\b(?:claim|point|turn|round|member|juror|step) #?\d+|[\[#]c?\d+\]?")
_DATES = re.compile(
    r"\b(?:january|february|april|june|july|august|september|october|november|december|"
    r"(?<=in )march|(?<=in )may|(?:mon|tues|wednes|thurs|fri|satur|sun)day|q[1-4])\b"
)


@lru_cache(maxsize=8192)
def figures(text: str) -> frozenset[float | str]:
    """Numbers, however they are spelled, their units of time, and dates."""
    text = _REFERENCE.sub(" ", plain(text))
    found: set[float | str] = set(_DATES.findall(text))
    found.update(_FRACTIONS[word] for word in _FRACTION.findall(text))
    for match in _FIGURE.finditer(text):
        digits, word, unit, scales = match.groups("")
        measure = _MEASURE.match(text, match.end())
        if word == "one" and not (scales or measure):
            continue  # Far more often a pronoun than a count.
        if measure and measure[1] not in (None, "percent", "%"):
            found.add(measure[1])
        value = float(digits.replace(",", "")) if digits else _NUMBERS.get(word, 1)
        value += _NUMBERS.get(unit, 0)
        for scale in scales.split():
            value *= _SCALES[scale]
        found.add(round(value, 6))
    return frozenset(found)


@lru_cache(maxsize=8192)
def negated(text: str) -> bool:
    return bool(NEGATION.search(plain(text)))


def negative_in_sense(text: str, other: str) -> bool:
    """Whether it has a word such as "lacks" or "unsafe", which `other` says with a negation."""
    return bool(set(_NEGATIVE.findall(plain(text))) - set(_NEGATIVE.findall(plain(other))))


def affirmative(text: str) -> str:
    """The text with its negations taken out."""
    return " ".join(NEGATION.sub(" ", plain(text).replace("cannot", "can")).split())


def differs(new: str, earlier: str, question: str = "") -> bool:
    """Whether `new` says the opposite of `earlier`, or gives a figure that is new."""
    known = figures(earlier) | figures(question)
    return bool(figures(new) - known) or contradicts(new, earlier)


def extends(new: str, earlier: str) -> bool:
    """Whether `new` quotes `earlier` and goes on to say as much again."""
    quoted = terms(earlier)
    return quoted <= terms(new) and len(substance(new) - quoted) >= max(4, len(quoted))


def contradicts(a: str, b: str) -> bool:
    if bool(_FOREIGN_NEGATION.search(plain(a))) != bool(_FOREIGN_NEGATION.search(plain(b))):
        return True
    if _opposites(a, b):
        return negated(a) == negated(b)  # "Not cheap" says what "expensive" does.
    return _denies(a, b) or _denies(b, a) or _reversed_comparison(a, b)


def _reversed_comparison(a: str, b: str) -> bool:
    (a_left, _, a_right), (b_left, _, b_right) = (plain(t).partition(" than ") for t in (a, b))
    swapped = terms(a_left) & terms(b_right) and terms(a_right) & terms(b_left)
    return bool(swapped) and terms(a) == terms(b) and terms(a_right) != terms(b_right)


def _denies(a: str, b: str) -> bool:
    """Whether `a` negates the very word that `b` affirms."""
    if not negated(a):
        return False
    if not negated(b) and terms(affirmative(a)) - _HEDGES == terms(b) - _HEDGES:
        return True
    if (negated(b) or negative_in_sense(b, a)) and overlap(a, b) <= 0.5:
        return False  # Reworded negations move about too freely to be compared.
    heads = {scope[0] for scope in _scopes(a)}
    if not negated(b) and any(heads & alike and terms(b) & alike for alike in _SYNONYMS):
        return True
    return bool((heads & terms(b)) - {term for scope in _scopes(b) for term in scope})


@lru_cache(maxsize=8192)
def _scopes(text: str) -> list[list[str]]:
    """For each negation, the terms from there to the end of its clause."""
    text = plain(text)
    scopes = []
    for match in NEGATION.finditer(text):
        clause = _CLAUSE_END.split(text[match.end() : match.end() + 200], maxsplit=1)[0]
        stems = [stem(word) for word in words(clause) if word not in STOP_WORDS]
        scopes.append([term for term in stems if term not in _HEDGES])
    return [scope for scope in scopes if scope]


@lru_cache(maxsize=8192)
def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, words(text)))


def _opposites(a: str, b: str) -> bool:
    """Whether the texts are alike but for one word and its opposite."""
    if 2 * len(terms(a) & terms(b)) < min(len(terms(a)), len(terms(b))):
        return False
    only_a, only_b = _stems(a) - _stems(b), _stems(b) - _stems(a)
    flips = 0
    for these, those in ((only_a, only_b), (only_b, only_a)):
        flips += sum(
            bool(these & up and those & down and not these & down and not those & up)
            for up, down in _POLES
        )
        flips += any(prefix + word in those for word in these for prefix in _NEGATING_PREFIXES)
    return flips > 0
