"""Puts labelled questions to a live panel: once blind, and then under each chosen protocol."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from moot.api.desk import Desk
from moot.api.sittings import Sitting, Sittings
from moot.core.errors import MootError
from moot.core.events import RunStarted
from moot.core.labelled import Labelled
from moot.core.question import Question
from moot.core.verdict import Usage
from moot.engine.abreast import abreast, runs_at_once
from moot.engine.plan import Plan
from moot.engine.seats import notices as seat_notices
from moot.evaluation.answers import Answered, Deliberated, Gathered
from moot.evaluation.methods import leaders
from moot.store.journal import Listener

_DEAD_IN_A_ROW = 3
_MARGIN = 10  # A budget sets aside a call's worst case, which is about this many likely ones.


@dataclass(frozen=True)
class Watch:
    """For showing progress."""

    on_rows: Callable[[int, int, Usage], None] = lambda done, of, spent: None
    listener: Listener | None = None


class Poll:
    def __init__(
        self,
        desk: Desk,
        blind: RunStarted,
        protocols: Mapping[str, RunStarted],
        watch: Watch,
        *,
        retry_failed: bool,
    ) -> None:
        """The starts are patterns, whose question each row replaces."""
        self._desk, self._blind, self._protocols, self._watch = desk, blind, protocols, watch
        self._sittings = Sittings(desk, blind, watch.listener, retry_failed=retry_failed)
        self._held: dict[Question, list[Sitting]] = {}
        """The blind run and then each protocol's, for questions that have them all."""
        self._dead: list[Sitting] = []
        self._dead_in_a_row = 0
        self._out_of_budget: str | None = None
        self._total = 0

    async def waiting(self, rows: Sequence[Labelled]) -> list[Question]:
        """The questions with work left. All that was spent before is counted first."""
        questions = list(dict.fromkeys(row.question for row in rows))
        self._total = len(questions)
        for question in questions:
            run_id, blind, earlier = await self._sittings.find(_about(self._blind, question))
            found = [blind]
            for start in self._protocols.values():
                if earlier and not blind:  # Only to count it: a retry will replace it.
                    await self._sittings.find(_about(start, question, earlier.verdict.run_id))
                found.append((await self._sittings.find(_about(start, question, run_id)))[1])
            if len(held := [each for each in found if each and each.complete]) == len(found):
                self._held[question] = held
        return [question for question in questions if question not in self._held]

    async def gather(self, rows: Sequence[Labelled], each: Plan) -> Gathered:
        """`each` is the plan for one row."""
        blind = self._blind
        seats = await self._desk.runner.seat(blind.panel, blind.settings)
        for start in self._protocols.values():  # A chair that can't sit is found out now.
            seats |= await self._desk.runner.seat(start.panel, start.settings)
        waiting = await self.waiting(rows)
        at_once = runs_at_once(seats, blind.settings)
        await self._sittings.open()
        try:
            self._report()
            await self._side_by_side(waiting, at_once, each)
            if self._out_of_budget and at_once > 1:
                # Side by side, one row can be refused for money that others had only set aside.
                self._out_of_budget = None
                await self._side_by_side([q for q in waiting if q not in self._held], 1, each)
        finally:
            await self._sittings.close()
        left_out = [row.id for row in rows if row.question not in self._held]
        if len(left_out) == len(rows):
            raise MootError(f"No question was answered in full. {' '.join(self._troubles())}")
        left = f"{len(left_out):,} of {len(rows):,} rows are left out of every method."
        return Gathered(
            models={member.name: member.model for member in blind.panel.members},
            weights=blind.panel.weights,
            answered=[self._answered(row) for row in rows if row.question in self._held],
            left_out=left_out,
            spent=self._sittings.spent,
            notices=[
                *([" ".join([left, *self._troubles()])] if left_out else []),
                *self._abstentions(),
                *seat_notices(seats, blind.settings),
            ],
        )

    async def _side_by_side(self, questions: Sequence[Question], at_once: int, each: Plan) -> None:
        queue, budget = deque(questions), self._sittings.budget

        async def work(place: int) -> None:
            while queue and not self._out_of_budget and self._dead_in_a_row < _DEAD_IN_A_ROW:
                # Near the limit fewer work at once: a few whole rows beat many that are cut short.
                if (
                    place
                    and budget.room_for(each.calls, _MARGIN * (each.likely_cost or 0)) <= place + 1
                ):
                    return
                await self._ask(queue.popleft())
                self._report()

        await abreast(work, at_once)

    async def _ask(self, question: Question) -> None:
        held: list[Sitting] = []
        for start in (self._blind, *self._protocols.values()):
            blind = held[0].verdict.run_id if held else None
            sitting = await self._sittings.hold(_about(start, question, blind))
            verdict = sitting.verdict
            if verdict.stop_reason == "budget":
                causes = (each.text for each in verdict.escalations if each.cause == "budget")
                self._out_of_budget = next(causes, verdict.stop_detail)
                return
            if verdict.status == "failed" or not sitting.complete:
                self._dead.append(sitting)
                self._dead_in_a_row += 1
                return
            held.append(sitting)
        self._held[question], self._dead_in_a_row = held, 0

    def _report(self) -> None:
        self._watch.on_rows(len(self._held), self._total, self._sittings.spent)

    def _answered(self, row: Labelled) -> Answered:
        blind, *others = self._held[row.question]
        said = {each.first.member: each.first.position for each in blind.verdict.members}
        names = list(self._blind.panel.weights)
        return Answered(
            row=row,
            blind={name: row.label_of(said.get(name)) for name in names},
            usage={name: blind.usage(name) for name in names},
            protocols={
                name: _deliberated(row, sitting)
                for name, sitting in zip(self._protocols, others, strict=True)
            },
        )

    def _troubles(self) -> list[str]:
        found = []
        if self._out_of_budget:
            found.append(f"{self._out_of_budget} Run the same command with a larger one to go on.")
        if self._dead:
            verdict = self._dead[-1].verdict
            causes = dict.fromkeys(failure.error for failure in verdict.failures)
            found.append(
                f"Some got no answer: {' '.join(causes) or verdict.stop_detail} "
                "Run the same command again to ask those again."
            )
        return found

    def _abstentions(self) -> list[str]:
        errors: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for blind, *_ in self._held.values():
            for failure in blind.verdict.failures:
                errors[failure.member][failure.error] += 1
        return [
            f"{member} abstained on {causes.total():,} of the questions, which counts against it. "
            f"{causes.most_common(1)[0][0]} To ask again, add --retry-failed."
            for member, causes in sorted(errors.items())
        ]


def _about(start: RunStarted, question: Question, blind: str | None = None) -> RunStarted:
    """As a retry of the blind run, it reuses every call that is the same."""
    return start.model_copy(update={"question": question, "retries": blind})


def _deliberated(row: Labelled, sitting: Sitting) -> Deliberated:
    verdict = sitting.verdict
    votes = (
        [verdict.answer] if verdict.answer is not None else Counter(verdict.final_vote).elements()
    )
    decided = verdict.status == "decided" and verdict.answer is not None
    return Deliberated(leaders(map(row.label_of, votes)), decided, sitting.usage())
