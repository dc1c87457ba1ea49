"""Members rank each other's latest answers: anonymous, shuffled, their own left out."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from moot.core.answers import Unreadable, read_labels, read_ranking, read_remark
from moot.core.events import BallotCast
from moot.core.panel import Member
from moot.core.question import Question
from moot.core.schemas import STRING, array, one_of
from moot.core.voting import Ballot
from moot.engine.asking import Ask
from moot.engine.chamber import Chamber
from moot.engine.forms import Field, Form
from moot.engine.interview import Interview
from moot.protocols import fields
from moot.protocols.prompting import PROMPTS

_REJECTS = re.compile(r"unacceptable|(?:not|n['’]t) accept|\breject", re.I)


@dataclass(frozen=True)
class Answer:
    position: str | None
    text: str


async def rank(chamber: Chamber) -> list[Ballot]:
    if len(chamber.present) < 2:
        return []
    asks = [_task(chamber, member) for member in chamber.present]
    ballots = list((await chamber.ask("rank", asks)).values())
    for ballot in ballots:
        chamber.emit(BallotCast(ballot=ballot))
    return ballots


def _task(chamber: Chamber, member: Member) -> Ask[Ballot]:
    others = chamber.anonymous(member, "rank")
    own, labels = chamber.latest[member.name], list(others)
    authors = {label: statement.speaker for label, statement in others.items()}
    answers = {label: Answer(s.position, chamber.scrub(s.text)) for label, s in others.items()}

    async def weigh(interview: Interview) -> str:
        return await _weigh_each(interview, chamber.question, answers, own.position)

    review = Field("text", STRING, "Your review of each response.", read_remark, probe=weigh)
    ranking = Field(
        "ranking",
        array(one_of(labels)),
        "Every label, once each, best first.",
        lambda value: read_ranking(value, labels),
        required=len(labels) > 1,
    )
    unacceptable = Field(
        "unacceptable",
        array(one_of(labels)),
        "The responses that you could not accept as the panel's answer. It may be empty.",
        lambda value: read_labels(value, labels),
    )

    def ballot(**given: Any) -> Ballot:
        said_nothing = len(labels) == 1 and "objection" not in given
        if "unacceptable" not in given and (
            said_nothing or _REJECTS.search(given.get("text") or "")
        ):
            raise Unreadable("`unacceptable` is missing")
        return Ballot(
            member=member.name,
            text=given.get("text") or "",
            ranking=tuple(authors[label] for label in given.get("ranking", ())),
            unacceptable=tuple(authors[label] for label in given.get("unacceptable", ())),
            objection=fields.objection_in(given, chamber.settings),
            labels=authors,
        )

    parts = [review, *([ranking] if len(labels) > 1 else []), unacceptable, fields.OBJECTION]
    return Ask(member, PROMPTS["rank"], Form(parts, ballot), {"answers": answers, "own": own})


async def _weigh_each(
    interview: Interview, question: Question, answers: Mapping[str, Answer], side: str | None
) -> str:
    """A small model judges each answer alone, since in a list it just picks the first.

    It agrees with whatever it is shown, so the answers that share its own position go first.
    """
    scores = {
        label: await interview.yes(
            f'Question: {question.text}\nAnswer: "{answer.text}"\n\nIs this a good answer?'
        )
        for label, answer in answers.items()
    }
    interview.said["ranking"] = sorted(
        scores, key=lambda a: (answers[a].position != side, -scores[a])
    )
    interview.said["unacceptable"] = [
        label
        for label, answer in answers.items()
        if scores[label] < 0.5 and (side is None or answer.position != side)
    ]
    return " ".join(f"{label}: {score:.0%} likely to be good." for label, score in scores.items())
