"""How a small model fills in a form: in prose, and by narrow questions."""

from collections.abc import Mapping, Sequence

from moot.core.question import AGAINST, FOR, Question
from moot.core.statement import Claim, Statement
from moot.core.text import content_words
from moot.engine.forms import Probe
from moot.engine.interview import Interview
from moot.engine.speech import Speech

_SURE_ENOUGH = 0.75
_SMALL_CLAIMS = 3
_QUOTATION = r'''root ::= [A-Za-z0-9] ([^."\n] | [0-9] "." [0-9])+ "."? "\""'''
_TAKEN_UP = 0.5
_UNCHANGED = 0.5
_NUMBER = r'root ::= " "? "-"? [0-9]{1,15} ("," [0-9]{3})* ("." [0-9]{1,6})? scale? "."'
_NUMBER += '\nscale ::= " thousand" | " million" | " billion"'


def speak(opening: str = "") -> Probe:
    return lambda interview: interview.speak(opening)


def answer(question: Question, held: str | None = None) -> Probe:
    """Prose that opens with the model's position, so that the tally is what it said."""

    async def ask(interview: Interview) -> str:
        if not question.positions:
            # An open answer would otherwise spend its few words on a preamble.
            return await interview.speak("In short," if question.kind == "open" else "")
        return await interview.speak(f"{await take_side(interview, question, held)}, because")

    return ask


async def take_side(interview: Interview, question: Question, held: str | None = None) -> str:
    """Settle the model's position, and return the words that state it."""
    interview.said |= settle(await odds_of(interview, question), held, _SURE_ENOUGH)
    return in_words(str(interview.said["position"]), question)


async def odds_of(interview: Interview, question: Question, after: str = "") -> dict[str, float]:
    """How likely the model is to state each position, after these words of its own."""
    if question.kind == "motion":
        positions = {"Yes": FOR, "No": AGAINST}
    else:
        positions, after = question.lettered, f"{after} I choose option".strip()
    shares = await interview.lean(after, list(positions))
    return {position: shares[word] for word, position in positions.items()}


def settle(odds: Mapping[str, float], held: str | None, sure_enough: float) -> dict[str, object]:
    """The likeliest position, but one that it `held` is given up only when it is sure.

    After a close call it would state the new position and go on to argue for the old one.
    """
    position = max(odds, key=lambda each: odds[each])
    if held in odds and odds[position] < sure_enough:
        position = str(held)
    return {"position": position, "confidence": round(odds[position], 2)}


def in_words(position: str, question: Question) -> str:
    if question.kind == "motion":
        return "Yes" if position == FOR else "No"
    return f"I choose {position.rstrip('.')}"


async def number(interview: Interview) -> str:
    """A figure has to be worked out, so it is asked for after the reasoning."""
    opening = f"{interview.said['text']}\nAs a single number, my answer is"
    return (await interview.write(opening, _NUMBER, temperature=0)).text


async def cited_claims(interview: Interview) -> list[dict[str, str | None]]:
    """Its sentences as claims, with a quotation for the first. The quotation may well be false."""
    said = str(interview.said["text"])
    first, *rest = [point.text for point in Speech(said).points(_SMALL_CLAIMS)] or [said]
    completion = await interview.write(f'{said} The document says, "', _QUOTATION, temperature=0)
    quotation = completion.text.removesuffix('"') if completion.finish == "stop" else None
    return [{"text": first, "evidence": quotation}, *({"text": t, "evidence": None} for t in rest)]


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
