"""The course of a roundtable."""

from itertools import cycle, islice

from moot.core.events import QuestionTakenUp, RunStarted
from moot.core.panel import JUDGE, Member
from moot.core.question import Exchange, Question
from moot.core.room import Discussion, RoundtableFindings
from moot.core.summaries import fallback_options, summary
from moot.core.verdict import Escalation, Verdict
from moot.engine.chamber import Chamber
from moot.engine.plan import Stage, planned
from moot.judges import OFFLINE_JUDGES
from moot.protocols.counting import count
from moot.protocols.floor import Floor
from moot.protocols.roundtable.chair import sum_up
from moot.protocols.roundtable.findings import discussion_of, outcome_of
from moot.protocols.roundtable.table import Length, Table, length_of
from moot.protocols.roundtable.talk import Stop, talk
from moot.protocols.roundtable.turns import opening_task

# A turn's prompt holds about this many statements' worth of text, with the ledger.
STATEMENTS_READ = 8


def talk_stages(start: RunStarted, length: Length) -> list[Stage]:
    members, settings = start.panel.members, start.settings
    words = settings.following_words
    speakers = list(islice(cycle(members), length.most if len(members) > 1 else 0))
    stages = [
        Stage("opening", members, words=words),
        Stage("discussion", speakers[: length.fewest], STATEMENTS_READ, words=words),
        Stage("discussion", speakers[length.fewest :], STATEMENTS_READ, False, words),
    ]
    if start.panel.judge not in OFFLINE_JUDGES:
        judges = [Member(name=JUDGE, model=start.panel.judge)] * (len(members) + len(speakers))
        stages.append(Stage("judge", judges, STATEMENTS_READ, False, words))
    return [stage for stage in stages if stage.members]


def stages(start: RunStarted) -> list[Stage]:
    seats = len(start.panel.members)
    write_up = Stage("write_up", [start.panel.chair], reads=seats, certain=False)
    each = [*talk_stages(start, length_of(start.settings, seats)), write_up]
    return each * (1 + len(start.question.then))


@planned(stages)
async def roundtable(chamber: Chamber) -> Verdict:
    """Personas give blind openings and then talk in turn. A split is a finding."""
    first = chamber.question
    if any(question.kind == "open" for question in (first, *first.then)):
        chamber.notify(
            "An open question has no sides, so no dissent is tracked on it. "
            "Ask with --motion or --option to get that."
        )
    verdicts: list[Verdict] = []
    discussions: list[Discussion] = []
    for number, question in enumerate((first, *first.then), 1):
        if discussions:
            chamber.emit(QuestionTakenUp(number=number, text=question.text))
            chamber.take_up(_following(question, chamber.question, discussions[-1]))
        verdict, discussion = await _discuss(chamber, number)
        verdicts.append(verdict)
        discussions += [discussion] if discussion else []
        if chamber.out_of_budget or not discussion:
            break
    return _verdict(chamber, verdicts, discussions) if discussions else verdicts[0]


async def _discuss(chamber: Chamber, number: int) -> tuple[Verdict, Discussion | None]:
    members = chamber.panel.members
    floor = Floor(chamber, [member.name for member in members])
    table, stop = Table(floor, length_of(chamber.settings, len(members))), None
    with chamber.within_budget():
        asks = [opening_task(chamber, member) for member in members]
        speeches = await chamber.ask("opening", asks, number - 1)
        await floor.hear(await chamber.record("opening", speeches, round=0))
        stop = await talk(table)
    floor.close()
    seated = {member.name for member in table.seated}
    verdict = await count(
        chamber,
        beliefs=[entry.statement for entry in table.transcript.entries],
        lost=[member.name for member in members if member.name not in seated],
    )
    if verdict.status == "failed":
        return verdict, None
    verdict = as_finding(verdict)
    discussion = discussion_of(table, stop or Stop("budget", chamber.out_of_budget or ""), verdict)
    return verdict, await sum_up(table, discussion, number - 1)


def as_finding(verdict: Verdict) -> Verdict:
    """A split room has no answer, and that calls for no person."""
    others = tuple(each for each in verdict.escalations if each.cause != "split")
    if others == verdict.escalations:
        return verdict
    status = "needs_human" if others else "decided"
    return verdict.model_copy(update={"answer": None, "escalations": others, "status": status})


def _following(question: Question, before: Question, discussion: Discussion) -> Question:
    came_to = Exchange(question=before.text, answer=outcome_of(discussion))
    update = {"documents": before.documents, "history": (*before.history, came_to)}
    return question.model_copy(update=update)


def _verdict(chamber: Chamber, verdicts: list[Verdict], discussions: list[Discussion]) -> Verdict:
    """The answer and the votes are those on the first question. Trouble on any of them counts."""
    verdict, last = verdicts[0], verdicts[-1]
    escalations = [each for v in verdicts for each in v.escalations]
    if last.status == "failed":
        escalations.append(
            Escalation(
                cause="budget" if chamber.out_of_budget else "lost_seats", text=last.stop_detail
            )
        )
    ended = discussions[-1] if last.stop_reason == "completed" else last
    verdict = verdict.model_copy(
        update={
            "status": "needs_human" if escalations else "decided",
            "needs_human_review": bool(escalations),
            "escalations": tuple(dict.fromkeys(escalations)),
            "open_objections": tuple(each for v in verdicts for each in v.open_objections),
            "stop_reason": ended.stop_reason,
            "stop_detail": ended.stop_detail,
            "quotes": last.quotes,
            "written_by": discussions[0].written_by,
            "roundtable": RoundtableFindings(discussions=tuple(discussions)),
        }
    )
    several = len(discussions) > 1
    text = "\n\n".join(f"{d.question}\n{d.summary}" if several else d.summary for d in discussions)
    options = fallback_options(verdict, len(chamber.panel.members)) if escalations else []
    written = {"summary": summary(text, verdict.escalations, options)}
    return verdict.model_copy(update=written | {"decision_options": tuple(options)})
