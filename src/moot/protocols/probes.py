"""How a small model fills in a form: it speaks first, and is then asked narrow questions."""

from collections.abc import Sequence

from moot.core.calls import Message
from moot.core.question import AGAINST, FOR, NEUTRAL, Question
from moot.core.statement import Claim, Statement
from moot.core.text import content_words
from moot.engine.forms import Probe
from moot.engine.interview import Interview

_UNSURE = 0.55
_TAKEN_UP = 0.5
_UNCHANGED = 0.5
_NUMBER = r'root ::= " "? "-"? [0-9]{1,15} ("," [0-9]{3})* ("." [0-9]{1,6})? scale? "."'
_NUMBER += '\nscale ::= " thousand" | " million" | " billion"'


async def speak(interview: Interview) -> str:
    return await interview.speak()


def position(question: Question) -> Probe:
    async def ask(interview: Interview) -> str:
        said = str(interview.said["text"])
        if question.kind == "number":
            return await _number(interview, said)
        if question.kind == "motion":
            yes = await interview.yes(
                f'Question: {question.text}\nReply: "{said}"\n\nIs the reply in favour?'
            )
            shares = {FOR: yes, AGAINST: 1 - yes}
        else:
            shares = await _option_shares(interview, question, said)
        best = max(shares, key=lambda answer: shares[answer])
        interview.said["confidence"] = round(shares[best], 2)
        return NEUTRAL if question.kind == "motion" and shares[best] < _UNSURE else best

    return ask


async def _option_shares(interview: Interview, question: Question, said: str) -> dict[str, float]:
    options = "\n".join(f"{letter}) {option}" for letter, option in question.lettered.items())
    task = f'Reply: "{said}"\n\nWhich option does the reply choose?\n{options}'
    messages = [Message(role="user", content=task), Message(role="assistant", content="Option")]
    shares = await interview.choose(messages, list(question.lettered))
    return {option: shares[letter] for letter, option in question.lettered.items()}


async def _number(interview: Interview, said: str) -> str:
    messages = (
        *interview.request.messages,
        Message(role="assistant", content=f"{said}\nAs a single number, my answer is"),
    )
    update = {"messages": messages, "grammar": _NUMBER, "reply_schema": None, "temperature": 0}
    return (await interview.send(interview.request.model_copy(update=update))).text


def revised(own: Statement) -> Probe:
    """REVISE or AFFIRM, going by what the model said this time."""

    async def ask(interview: Interview) -> str:
        if own.position is not None:
            return "AFFIRM"  # A changed position counts as REVISE whatever this says.
        return "AFFIRM" if _kept(own.text, str(interview.said["text"])) >= _UNCHANGED else "REVISE"

    return ask


def taken_up(claims: Sequence[tuple[str | None, Claim]]) -> Probe:
    """A small model names a claim by repeating it, on the side that it now takes."""

    async def ask(interview: Interview) -> int | None:
        said, side = str(interview.said["text"]), interview.said.get("position")
        shares = {c.id: _kept(c.text, said) for held, c in claims if held == side}
        best = max(shares, key=lambda claim: shares[claim], default=None)
        return best if best is not None and shares[best] >= _TAKEN_UP else None

    return ask


def _kept(earlier: str, later: str) -> float:
    """The share of the earlier text's words that the later one uses."""
    before = set(content_words(earlier))
    return len(before & set(content_words(later))) / len(before) if before else 0
