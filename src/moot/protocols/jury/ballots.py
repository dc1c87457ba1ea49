"""Secret ballots. Other jurors hear the count, and never who voted how."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from moot.core.answers import read_remark
from moot.core.cases import Case
from moot.core.events import JuryPolled
from moot.core.juries import Moment, Poll, SecretBallot
from moot.core.panel import Member
from moot.core.schemas import STRING
from moot.core.voting import count_votes
from moot.engine.asking import Ask
from moot.engine.forms import Field, Form
from moot.engine.interview import Interview
from moot.engine.speech import Speech
from moot.protocols.jury.form import further_fields, read_answers
from moot.protocols.prompting import PROMPTS
from moot.protocols.roundtable import small
from moot.protocols.roundtable.memory import standings_of
from moot.protocols.roundtable.table import Table, cut_to_words, word_cap
from moot.protocols.roundtable.turns import opening_fields, stance_fields, voice_of

_REASON = Field("text", STRING, "what decides it for you, in a sentence.", read_remark)


@dataclass(frozen=True)
class Opening:
    speech: Speech
    ballot: SecretBallot


async def open_and_poll(table: Table, case: Case) -> Poll:
    """The first ballot is cast in the same blind call as the opening, which saves one a juror."""
    chamber = table.chamber

    def task(member: Member) -> Ask[Opening]:
        def build(**given: Any) -> Opening:
            text = cut_to_words(given["text"], word_cap(member, chamber.settings))
            ballot = SecretBallot(member=member.name, answers=read_answers(case, case.form, given))
            return Opening(Speech(text, given["position"], given.get("confidence")), ballot)

        parts = [*opening_fields(chamber, member), *further_fields(case, case.form)]
        return Ask(member, PROMPTS["opening"], Form(parts, build), voice_of(chamber, member))

    openings = await chamber.ask("opening", [task(member) for member in chamber.panel.members])
    speeches = {name: opening.speech for name, opening in openings.items()}
    await table.floor.hear(await chamber.record("opening", speeches, round=0))
    return _announce(table, case, "before", [opening.ballot for opening in openings.values()])


async def poll(table: Table, case: Case, moment: Moment, number: int) -> Poll:
    """Amounts and shares wait for the last ballot."""
    chamber = table.chamber
    items = [item for item in case.form if item.choices or moment == "after"]

    def task(member: Member) -> Ask[SecretBallot]:
        held = table.transcript.latest[member.name].reading.stance

        async def lean(interview: Interview) -> object:
            odds = await small.odds_of(interview, chamber.question)
            return small.settle(odds, held, member)["position"]

        def build(**given: Any) -> SecretBallot:
            answers = read_answers(case, items, given)
            return SecretBallot(member=member.name, answers=answers, reason=given.get("text") or "")

        position = replace(stance_fields(chamber.question)[0], probe=lean)
        form = Form([_REASON, position, *further_fields(case, items)], build)
        variables = {
            "table": table,
            "memory": standings_of(table, member.name),
            "final": moment == "after",
        }
        return Ask(member, PROMPTS["ballot"], form, voice_of(chamber, member) | variables)

    ballots = await chamber.ask("ballot", [task(member) for member in table.seated], number)
    return _announce(table, case, moment, list(ballots.values()))


def _announce(table: Table, case: Case, moment: Moment, ballots: Sequence[SecretBallot]) -> Poll:
    counts = {
        item.id: count_votes(str(b.answers[item.id]) for b in ballots if item.id in b.answers)
        for item in case.form
        if item.choices
    }
    table.announced = {name: votes for name, votes in counts.items() if votes}
    taken = Poll(
        moment=moment,
        after_statements=len(table.turns),
        ballots=tuple(ballots),
        votes=counts[case.sides],
    )
    table.chamber.emit(JuryPolled(poll=taken))
    return taken
