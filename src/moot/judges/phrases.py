"""English phrases of agreement, concession, challenge and talk about the talk.

Patterns are matched against `plain` text: lower case, with contractions expanded.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from moot.core import text as prose

plain = lru_cache(maxsize=8192)(prose.plain)

AGREEMENT_PHRASES = (
    "you're right", "exactly", "I agree", "you nailed it", "you hit the nail",
    "that's what I was thinking", "same here", "nothing to add", "that's right", "I'm with you",
)  # fmt: skip
META_PHRASES = (
    "methodological", "analytical framework", "epistemological", "performative contradiction",
    "meta-analysis", "evidence hierarchy", "analytical capability", "demonstrate analysis",
    "policy analysis itself", "nature of analysis", "what constitutes", "framework collapse",
    "I acknowledge", "you're correct that", "valid points", "your critique",
    "analytical approach", "your observation", "you raise", "that's a fair point",
    "I must concede",
)  # fmt: skip


def _any_of(phrases: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(re.escape(plain(each)) for each in phrases)})\b")


_AGREEMENT = _any_of(AGREEMENT_PHRASES)
_META = _any_of(META_PHRASES)
_DEGREE = r"(?:(?:\w+ly|quite|also|now|do|must|will|would|have to|can|all|indeed) ){0,2}"
_CONCESSION = re.compile(
    rf"\b(?:(?:i|we) {_DEGREE}(?:concede|admit|grant|acknowledge|accept (?:that|the|your|this)|"
    r"withdraw|retract|stand corrected|take (?:that|it) back|(?:take|see) \S+ point|"
    r"(?:was|were) (?:wrong|mistaken)|(?:had )?(?:overlooked|underestimated|overestimated)|"
    r"had not (?:considered|thought|reali[sz]ed)|(?:have )?changed? (?:my|our) (?:mind|view))|"
    rf"(?:is|are|was|were) {_DEGREE}(?:right|correct) (?:that|about|on|in)|"
    r"(?:convinced|persuaded) me|changed my mind|won me over|(?:fair|valid|good) point|"
    r"point (?:is )?(?:well )?taken|fair enough|admittedly|^granted|it is true that|my mistake|"
    r"(?:has|have) a point|got me there|cannot argue with|i will give you that|"
    r"(?:your|\w+'s) (?:point|concern|objection|argument)s? (?:\w+\W{1,2}){0,14}?(?:is|are) "
    r"(?:\w+ly )?(?:valid|fair|correct|right|well[- ]taken))\b"
)
_YIELDING = re.compile(
    rf"\b(?:(?:i|we) {_DEGREE}agree|(?:is|are) {_DEGREE}(?:right|correct)(?=[,.;:!]| ?[—–-]| but)|"
    r"^indeed|^true|^of course|that is (?:true|fair))\b"
)
_TURNING = re.compile(r"\b(?:but|however|yet|although|though|still|nevertheless|that said)\b")
_CLAUSE_BREAK = re.compile(r"[,;:—–] ?(?:(?:and|but|however|yet),? )?(?!\d)| (?:but|yet) ", re.I)
_COURTEOUS_CLAUSES = 4
_REFUSAL = re.compile(r"\b(?:right|correct|fair) to (?:ask|raise|wonder|question)\b|\bbut no\b")
_CHALLENGE = re.compile(
    r"\b(?:disagree|but|however|yet|wrong|incorrect|mistaken|false|doubt|flawed|ignores?|"
    r"overlooks?|overstates?|understates?|misses|on the contrary|nevertheless|unconvinced|"
    r"not|no|never|cannot|even so)\b|\?"
)
_DISAGREEMENT = re.compile(
    r"\b(?:disagree|(?:not|cannot|never|hardly) (?:\w+ ){0,3}(?:agree(?! (?:\w+ ){0,2}more)|"
    r"exactly|convinced|right|correct|true|with you|think so|buy)|you are (?:wrong|mistaken)|"
    r"that is (?:wrong|false))\b"
)
_EVIDENCE = re.compile(
    r"\b(?:because|since|for (?:example|instance)|such as|according to|stud(?:y|ies)|data|"
    r"survey|report(?:s|ed)?|research|trial|pilot|audit|evidence|measured|found|shows?|showed|"
    r"after all|in my experience|last (?:year|quarter|month|week)|percent)\b|\d|[\"“].{12,}[\"”]"
)
_DENIAL = re.compile(
    r"\b(?:not|never|cannot|no one|nobody|hardly|doubt|refuse to|if|whether|unless|before|"
    r"no way)\b(?: \w+){0,4} ?$"
)
_FILLER_TEXT = """
absolutely add agree agreement ah alright already amen anyone anything anyway aye basically cannot
certainly colleague completely concur convinced cool correct definitely disagreement ditto earlier
echo else entirely everybody everyone everything exactly excellent feel folks fully further good
great guess guys haha hear hello hey hi hmm honestly indeed interesting know likewise lol made
make mean mentioned myself nice not noted nothing now obviously oh ok okay opinion perfectly please
point precisely pretty put quite really right said same say see seems sense sentiments sorry still
sure taken thank thing think thought totally true understand understood valid view way
wholeheartedly yea yeah yep yes yup
"""
_FILLER = prose.terms(_FILLER_TEXT)
# Their words mean something elsewhere: "the board", "a second page", "it is not fair".
_COURTESIES = re.compile(
    r"^\W*(?:\+1|100 ?%|pass|fine|no)\W*$|\b(?:on all counts|on board|same page|spot on|"
    r"i second|seconded|i (?:will )?pass|i share|fine (?:by|with)|that is (?:fair|fine)|sounds|"
    r"(?:you )?raises? (?=(?:\w+ ){0,2}points?)|nothing new|no disagreement|on the head)\b"
)


def finds_agreement(text: str) -> bool:
    return _affirmed(_AGREEMENT, plain(text))


def finds_disagreement(text: str) -> bool:
    return _affirmed(_DISAGREEMENT, plain(text))


def meta_phrases(text: str, question: str) -> set[str]:
    return set(_META.findall(plain(text))) - set(_META.findall(plain(question)))


def concedes(sentence: str, *, opposed: bool) -> bool:
    """`opposed` speakers concede just by agreeing; others only if they go on to push back."""
    text = plain(sentence)
    if _REFUSAL.search(text) or text.endswith("?"):
        return False
    if _affirmed(_CONCESSION, text):
        return True
    return _affirmed(_YIELDING, text) and (opposed or turns(sentence))


def turns(sentence: str) -> bool:
    return bool(_TURNING.search(plain(sentence)))


def challenges(sentence: str) -> bool:
    return bool(_CHALLENGE.search(plain(sentence)))


def gives_evidence(sentence: str) -> bool:
    return bool(_EVIDENCE.search(plain(sentence)))


@lru_cache(maxsize=8192)
def substance(sentence: str) -> frozenset[str]:
    """The terms that are left once courtesies and words of assent are taken out."""
    text = _COURTESIES.sub(" ", _CONCESSION.sub(" ", _AGREEMENT.sub(" ", plain(sentence))))
    return prose.terms(text) - _FILLER


@lru_cache(maxsize=8192)
def without_courtesy(sentence: str) -> str:
    """What follows "You raise valid points, but…". Shared manners make different points alike."""
    rest = sentence
    for clause in islice(_CLAUSE_BREAK.finditer(sentence), _COURTEOUS_CLAUSES):
        lead, tail = sentence[: clause.start()], sentence[clause.end() :]
        grants = _affirmed(_CONCESSION, plain(lead)) or finds_agreement(lead)
        courteous = not substance(_META.sub(" ", plain(lead))) or (grants and turns(clause[0]))
        if courteous and substance(tail):
            rest = tail
    return rest


def _affirmed(pattern: re.Pattern[str], text: str) -> bool:
    return any(
        not _DENIAL.search(text[max(0, match.start() - 60) : match.start()])
        for match in pattern.finditer(text)
    )
