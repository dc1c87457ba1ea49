"""The verdict form as the fields of a reply."""

from collections.abc import Mapping, Sequence
from typing import Any

from moot.core.answers import Unreadable, bare, read_number
from moot.core.cases import Answer, Case, FormQuestion
from moot.core.juries import to_hundred
from moot.core.question import Question
from moot.core.schemas import NUMBER, object_schema
from moot.engine.forms import Field, Probe
from moot.engine.interview import Interview
from moot.protocols.roundtable.small import odds_of
from moot.protocols.roundtable.turns import stance_fields

_AMOUNT = r'root ::= [0-9]{1,9} ("," [0-9]{3}){0,3} [. ]'
_PERCENT = r'root ::= ([0-9] [0-9]? | "100") "%"'


def as_question(item: FormQuestion) -> Question:
    return Question(text=item.text, kind="choice", options=item.choices)


def further_fields(case: Case, items: Sequence[FormQuestion]) -> list[Field]:
    """For the questions besides the one that defines the sides, which is the `position`."""
    return [
        Field(
            _name(item), _schema(item), _hint(item), lambda value: value, probe=_probe(case, item)
        )
        for item in items
        if item.id != case.sides
    ]


def read_answers(
    case: Case, items: Sequence[FormQuestion], given: Mapping[str, Any]
) -> dict[str, Answer]:
    """A juror's answers to the questions that apply to them. What else they wrote is ignored."""
    answers: dict[str, Answer] = {}
    for item in items:
        if item.id == case.sides:
            answers[item.id] = given["position"]
        elif item.applies(answers):
            try:
                if (answer := _read(item, given.get(_name(item)))) is not None:
                    answers[item.id] = answer
            except Unreadable as error:
                raise Unreadable(f"`{_name(item)}` {error}") from None
    return answers


def _name(item: FormQuestion) -> str:
    return f"q_{item.id.casefold()}"


def _schema(item: FormQuestion) -> dict[str, Any]:
    if item.choices:
        return stance_fields(as_question(item))[0].schema
    if not item.parties:
        return NUMBER
    return object_schema(dict.fromkeys(item.parties, NUMBER))


def _hint(item: FormQuestion) -> str:
    if item.choices:
        lettered = as_question(item).lettered.items()
        by_letter = _schema(item)["enum"] != list(item.choices)
        wanted = " or ".join(f"{a} ({option})" if by_letter else option for a, option in lettered)
    elif item.parties:
        wanted = f"a percentage for each of {', '.join(item.parties)}, summing to 100"
    else:
        wanted = f"an amount{f', at most {item.maximum:.0f}' if item.maximum else ''}"
    return f"{wanted}.{' Ignored if the question does not apply.' if item.only_if else ''}"


def _read(item: FormQuestion, value: object) -> Answer | None:
    if value is None:
        raise Unreadable("is missing, and that question applies")
    if item.choices:
        return str(stance_fields(as_question(item))[0].read(value))
    if item.parties:
        return _read_shares(item.parties, value)
    if (amount := read_number(value)) < 0:
        raise Unreadable("can't be negative")
    return min(amount, item.maximum or amount)


def _read_shares(parties: Sequence[str], value: object) -> dict[str, float] | None:
    """Scaled to 100. To give nobody any share is to leave the question blank."""
    given = (
        {bare(party): share for party, share in value.items()} if isinstance(value, dict) else {}
    )
    if given.keys() != set(map(bare, parties)):
        raise Unreadable(f"must give a number for each of {', '.join(parties)}, and no one else")
    shares = {party: read_number(given[bare(party)]) for party in parties}
    if min(shares.values()) < 0:
        raise Unreadable("can't hold a negative share")
    return to_hundred(shares) if any(shares.values()) else None


def _probe(case: Case, item: FormQuestion) -> Probe:
    """A small model goes on from its own answer, one question at a time."""

    async def ask(interview: Interview) -> object:
        said = interview.said
        so_far = {each.id: str(said.get(_name(each))) for each in case.form}
        if not item.applies(so_far | {case.sides: str(said["position"])}):
            return None
        asked = f"{said.get('text') or str(said['position']).capitalize() + '.'}\n{item.text}"
        if item.choices:
            options = as_question(item).lettered.items() if item.kind == "choice" else ()
            listed = "".join(f"\n{letter}) {option}" for letter, option in options)
            odds = await odds_of(interview, as_question(item), f"{asked}{listed}\nMy answer:")
            return max(odds, key=lambda option: odds[option])
        if not item.parties:
            return (await interview.write(f"{asked} I would award $", _AMOUNT)).text
        shares: dict[str, float] = {}
        for party in item.parties[:-1]:
            asked += f"\n{party}: "
            asked += (share := (await interview.write(asked, _PERCENT)).text)
            shares[party] = float(share.rstrip("%"))
        return shares | {item.parties[-1]: max(0, 100 - sum(shares.values()))}

    return ask
