"""The question that a small model is asked, and read by its first token's probabilities."""

from dataclasses import dataclass

from moot.core.calls import Completion, Message, ModelError, Request
from moot.core.question import AGAINST, FOR, Question
from moot.core.text import key_sentences, shorten

_SENTENCES = 3
_CHARACTERS = 500
_OPTION_CHARACTERS = 80
_YES_WEIGHT = 3.5  # Asked this way, the default model says No about this much too readily, in odds.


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
            shares["Yes"] *= _YES_WEIGHT
        return self.stances[max(shares, key=shares.__getitem__)]


def stance_question(text: str, question: Question) -> StanceQuestion | None:
    """None for open and number questions, which have no stances to choose from.

    A small model is poor at judging a statement, and good at finishing one. So it is given the
    statement as its own reply, and asked for the next word.
    """
    said = shorten(" ".join(key_sentences(text, _SENTENCES)), _CHARACTERS).rstrip(".")
    asked = shorten(question.text, _CHARACTERS).rstrip(".")
    if question.kind == "motion":
        stances, lead_in = {"Yes": FOR, "No": AGAINST}, "So my answer is"
        asked += "" if asked.endswith("?") else ". Do you agree?"
    elif question.kind == "choice":
        stances, lead_in = question.lettered, "So I choose option"
        asked += "".join(f"\n{key}) {shorten(o, _OPTION_CHARACTERS)}" for key, o in stances.items())
    else:
        return None
    messages = (
        Message(role="user", content=asked),
        Message(role="assistant", content=f"{said[:1].upper()}{said[1:]}. {lead_in}"),
    )
    return StanceQuestion(Request(messages=messages, max_tokens=1, choices=tuple(stances)), stances)
