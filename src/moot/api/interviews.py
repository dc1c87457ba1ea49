"""Turns a question for one persona into the first event of a linked run."""

from collections.abc import Callable, Sequence

from moot.api.options import moot_version
from moot.core.cases import CAVEAT, answer_in_words
from moot.core.errors import InputError, unknown
from moot.core.events import Event, RunStarted, StatementMade
from moot.core.history import of_type, settings_of, start_of, verdict_of
from moot.core.panel import Member, Panel
from moot.core.question import Exchange, Question
from moot.core.room import Discussion
from moot.core.verdict import Verdict
from moot.inputs.structured import validated

_OWN_STATEMENTS = 3


def prepare_interview(
    read: Callable[[str], Sequence[Event]], run: str, name: str, text: str, jury: int | None
) -> tuple[RunStarted, tuple[str, ...]]:
    """`read` gives a stored run's events."""
    events = read(run)
    if jury is not None or start_of(events).study:
        events = read(_jury_of(verdict_of(events), jury))
    return _interview(events, name, text)


def _jury_of(study: Verdict, number: int | None) -> str:
    """The run of one of a study's juries, on the case as filed."""
    trials = study.study.versions[0].trials if study.study else ()
    if not trials:
        raise InputError(f"Run {study.run_id} has no juries to choose from.")
    if not number or not 1 <= number <= len(trials):
        raise InputError(f"Say which jury, from 1 to {len(trials)}, with --jury.")
    return trials[number - 1].run_id


def _interview(events: Sequence[Event], name: str, text: str) -> tuple[RunStarted, tuple[str, ...]]:
    """`events` are those of a roundtable, a jury or an earlier interview."""
    earlier, verdict = start_of(events), verdict_of(events)
    member = _member(earlier.panel, name)
    if verdict.protocol == "interview" and verdict.answer:
        memory = [Exchange(question=verdict.question, answer=f"You said: {verdict.answer}")]
    elif verdict.jury:
        memory = [_memory(verdict.jury.discussion, verdict, member.name, events)]
    elif verdict.roundtable:
        memory = [
            _memory(each, verdict, member.name, events) for each in verdict.roundtable.discussions
        ]
    else:
        raise InputError(
            f"Run {verdict.run_id} is not a finished roundtable or jury, so it has no persona to "
            "question."
        )
    question = {
        "text": text.strip(),
        "documents": earlier.question.documents,
        "case": earlier.question.case,
        "history": (*earlier.question.history, *memory),
    }
    start = RunStarted(
        question=validated(Question, question),
        panel=Panel(
            members=(member,),
            chair=member.model_copy(update={"name": earlier.panel.chair.name, "persona": None}),
            judge="rules",
        ),
        settings=settings_of(events).model_copy(update={"protocol": "interview"}),
        follows=verdict.run_id,
        moot_version=moot_version(),
    )
    return start, (CAVEAT,) if earlier.question.case else ()


def _member(panel: Panel, name: str) -> Member:
    wanted = name.strip().removeprefix("@").casefold()
    found = [member for member in panel.members if member.name.casefold() == wanted]
    found = found or [m for m in panel.members if m.name.casefold().split()[:1] == [wanted]]
    if len(found) != 1:
        raise unknown("persona", name, [member.name for member in panel.members])
    return found[0]


def _memory(
    discussion: Discussion, verdict: Verdict, name: str, events: Sequence[Event]
) -> Exchange:
    """What matters most comes first, since a small model is shown only the start."""
    own = next((persona for persona in discussion.personas if persona.member == name), None)
    lines = [discussion.summary.partition("\n")[0]]
    if not own:
        return Exchange(question=discussion.question, answer=f"{lines[0]}\nYou took no part.")
    for poll in verdict.jury.polls[-1:] if verdict.jury else ():
        for ballot in (ballot for ballot in poll.ballots if ballot.member == name):
            answers = "; ".join(
                f"{asked}: {answer_in_words(answer)}" for asked, answer in ballot.answers.items()
            )
            lines.append(f"Your last secret ballot was {answers}. {ballot.reason}".strip())
    said = {e.statement.turn: e.statement.text for e in of_type(StatementMade, events)}
    turns = dict.fromkeys([own.turns[0], *own.turns[-_OWN_STATEMENTS:]])
    lines += [f"You said: {said[turn]}" for turn in turns]
    lines += [f"You gave way to {each.member}, who said: {each.text}" for each in own.moved_by]
    lines += [
        f"{other.member} said: {point.text}"
        for other in discussion.personas
        for point in other.points[:2]
        if other is not own
    ]
    return Exchange(question=discussion.question, answer="\n".join(lines))
