"""The question that a small model is asked, and read by its first token's probabilities."""

import re
from dataclasses import dataclass

from moot.core.calls import Completion, Message, ModelError, Request
from moot.core.question import AGAINST, FOR, Question
from moot.core.text import key_sentences

_SENTENCES = 3
_CHARACTERS = 500
_OPTION_CHARACTERS = 80
_YES_BIAS = 1.5  # The embedded model says Yes about this much too readily, in odds.
_OPPOSITE_MOTIONS = (
    (re.compile(r"(?<=\bshould )(?:not|never) ", re.I), ""),
    (re.compile(r"(?<=\bshould )(?:ban|prohibit|outlaw|forbid|criminali[sz]e)\b", re.I), "allow"),
    (re.compile(r"(?<=\bshould )(?:abolish|abandon|end|close|scrap|cancel)\b", re.I), "keep"),
    (re.compile(r"(?<=\bbe )(?:banned|prohibited|outlawed|illegal)\b", re.I), "allowed"),
    (re.compile(r"(?<=\bbe )(?:abolished|abandoned|ended|closed|scrapped)\b", re.I), "kept"),
)


@dataclass(frozen=True)
class StanceQuestion:
    request: Request
    stances: dict[str, str]
    """The stance that each reply stands for."""

    def stance(self, completion: Completion) -> str:
        shares = {reply: completion.probabilities.get(reply, 0) for reply in self.stances}
        if not any(shares.values()):
            raise ModelError("unreadable", "The judge gave none of the answers that it could.")
        if "Yes" in shares:
            shares["Yes"] /= _YES_BIAS
        return self.stances[max(shares, key=shares.__getitem__)]


def stance_question(text: str, question: Question) -> StanceQuestion | None:
    """None for open and number questions, which have no stances to choose from."""
    said, topic = _quoted(" ".join(key_sentences(text, _SENTENCES))), _quoted(question.text)
    if question.kind == "motion":
        opposite = _opposite(topic)
        stances = {"Yes": AGAINST, "No": FOR} if opposite else {"Yes": FOR, "No": AGAINST}
        prompt = (
            f"Motion: {opposite or topic}\nArgument: {said}\n"
            "Does the argument support the motion? Answer Yes or No."
        )
    elif question.kind == "choice":
        stances = question.lettered
        listed = (
            f"{key}. {_quoted(option, _OPTION_CHARACTERS)}" for key, option in stances.items()
        )
        prompt = (
            f"Question: {topic}\n" + "\n".join(listed) + f"\nStatement: {said}\n"
            "Which answer does the statement argue for? Reply with its letter."
        )
    else:
        return None
    messages = (Message(role="user", content=prompt),)
    return StanceQuestion(Request(messages=messages, max_tokens=1, choices=tuple(stances)), stances)


def _opposite(motion: str) -> str | None:
    """A small model hears praise of a thing as support for banning it, so ask the other way."""
    for pattern, replacement in _OPPOSITE_MOTIONS:
        if pattern.search(motion):
            return pattern.sub(replacement, motion, count=1)
    return None


def _quoted(text: str, limit: int = _CHARACTERS) -> str:
    line = " ".join(text.replace('"', "'").split())
    return f'"{line[:limit]}"'
