"""Objections in free text, for replies that carry no typed `objection` field."""

import re

from moot.core.text import plain, sentences

_PHRASE = re.compile(
    r"\b(?:strongly disagree|fundamental disagreements?|critical concerns?|major risks?"
    r"|cannot support|oppose this|dangerous recommendations?)\b"
)
# A negation reaches as far as the end of its clause.
_REACH = 200
_CLAUSE_END = re.compile(r"[,;:()—–]| - |\b(?:but|yet|however|although|because|so|and)\b")
_NEGATION = re.compile(
    r"\b(?:no(?! doubt| question)|not(?! only| just)|never|none|nor|neither|nothing|nobody"
    r"|without|hardly|cannot|free of)\b"
)
_DENIED_AFTER = re.compile(
    r"\W*(?:none|n/a|no)\W*$|\s+(?:is|are|was|were|does|do) (?:absent|not (?:present|exist))\b"
)


def hinted_objection(text: str) -> str | None:
    """The first sentence that uses an objection phrase with nothing to negate it."""
    if not _PHRASE.search(plain(text)):
        return None
    for sentence in sentences(text):
        said = plain(sentence)
        for match in _PHRASE.finditer(said):
            lead_up = _CLAUSE_END.split(said[max(0, match.start() - _REACH) : match.start()])[-1]
            if not _NEGATION.search(lead_up) and not _DENIED_AFTER.match(said, match.end()):
                return sentence
    return None
