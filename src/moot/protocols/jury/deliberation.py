"""The course of one jury."""

from typing import get_args

from moot.core.cases import CAVEAT, Case, votes_needed
from moot.core.errors import InputError
from moot.core.events import RunStarted
from moot.core.juries import Poll
from moot.core.personas import Leadership
from moot.core.question import Question
from moot.core.verdict import Verdict
from moot.core.voting import count_votes
from moot.engine.chamber import Chamber
from moot.engine.plan import Stage, planned
from moot.protocols.floor import Floor
from moot.protocols.jury.ballots import open_and_poll, poll
from moot.protocols.jury.outcome import verdict_of_jury
from moot.protocols.roundtable.course import STATEMENTS_READ, talk_stages
from moot.protocols.roundtable.table import Table, TableState, length_of, persona_of
from moot.protocols.roundtable.talk import Stop, talk

_BALLOT_SPACING = 6


def case_in(question: Question) -> Case:
    if not question.case:
        raise InputError(
            "A jury needs a case. Run: moot jury CASE_FILE. To question a juror: moot question"
        )
    return question.case


def ballot_points(seats: int, most: int) -> list[int]:
    """After how many statements the jury is polled: at half its size, then ever more rarely."""
    points = [max(1, seats // 2)]
    while points[-1] * _BALLOT_SPACING < most:
        points.append(points[-1] * _BALLOT_SPACING)
    return points


def sitting_stages(start: RunStarted) -> list[Stage]:
    case_in(start.question)
    members = start.panel.members
    length = length_of(start.settings, len(members), all_speak=True)
    later = len(ballot_points(len(members), length.most)) - 1
    reads, words = STATEMENTS_READ / 2, start.settings.following_words
    ballots = [Stage("ballot", members * 2, reads, words=words)]
    ballots += [Stage("ballot", members * later, reads, False, words)] if later else []
    return [*talk_stages(start, length), *ballots]


def stages(start: RunStarted) -> list[Stage]:
    reads = len(start.panel.members)
    return [*sitting_stages(start), Stage("write_up", [start.panel.chair], reads, certain=False)]


@planned(stages)
async def jury(chamber: Chamber) -> Verdict:
    """Jurors deliberate between secret ballots, and the case's rule decides."""
    case, names = case_in(chamber.question), [member.name for member in chamber.panel.members]
    length = length_of(chamber.settings, len(names), all_speak=True)
    if chamber.settings.max_statements not in (None, length.most):
        chamber.notify(f"Every juror speaks, so the cap is raised to {length.most} statements.")
    chamber.notify(CAVEAT)
    table = Table(Floor(chamber, names), length)
    polls: list[Poll] = []
    stop = None

    async def between_turns() -> Stop | None:
        if len(table.turns) in ballot_points(len(names), length.most):
            polls.append(await poll(table, case, "during", len(polls) + 1))
        return enough_agree(table, case, polls[-1])

    # A study sums up its juries by code, so they keep nothing back for a write-up.
    with chamber.within_budget(write_up=not chamber.start.part_of):
        polls.append(await open_and_poll(table, case))
        if table.seated:
            table.foreperson = _foreperson(table)
            stop = await talk(table, between_turns)
            table.floor.close()
            polls.append(await poll(table, case, "after", len(polls) + 1))
    table.floor.close()
    if not table.transcript.entries:
        return Verdict(
            status="failed",
            stop_reason="budget" if chamber.out_of_budget else "lost_seats",
            stop_detail=chamber.out_of_budget or "No juror answered.",
        )
    stop = stop or Stop("budget", chamber.out_of_budget or "")
    return await verdict_of_jury(table, case, polls, stop)


def _foreperson(table: Table) -> str:
    """One of those with the highest level of leadership, by lot."""
    jurors = table.chamber.random("foreperson").sample(table.seated, len(table.seated))
    return min(jurors, key=lambda m: get_args(Leadership).index(persona_of(m).leadership)).name


def enough_agree(table: TableState, case: Case, last: Poll) -> Stop | None:
    most = max(standing(table, case, last).values(), default=0)
    if most >= votes_needed(case.rule, len(table.members)):
        return Stop("consensus", f"After {len(table.turns)} statements, enough jurors agreed.")
    return None


def standing(table: TableState, case: Case, last: Poll) -> dict[str, int]:
    """Each juror's last ballot, or what they have said since."""
    votes = {ballot.member: last.vote_of(ballot.member, case.sides) for ballot in last.ballots}
    for taken in table.turns[last.after_statements :]:
        votes[taken.member] = table.transcript.at(taken.turn).reading.stance
    return count_votes(votes.get(member.name) for member in table.seated)
