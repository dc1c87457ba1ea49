"""The room that a protocol works in, and the only thing through which it has any effect."""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from random import Random
from string import ascii_uppercase
from typing import TypeVar

from moot.core.anonymity import scrubber
from moot.core.events import (
    CallKey,
    Event,
    MemberFailed,
    PersonSpoke,
    RunStarted,
    StageStarted,
    StatementMade,
)
from moot.core.history import of_type, settings_of, start_of
from moot.core.panel import Member
from moot.core.question import Question
from moot.core.statement import Claim, Statement
from moot.core.transcript import Transcript
from moot.core.verdict import Failure, Verdict
from moot.engine import briefing
from moot.engine.asking import Ask, Unusable, read_reply, repair
from moot.engine.budget import Budget, OutOfBudget, most_tokens
from moot.engine.caller import Call, Caller
from moot.engine.clerk import Clerk
from moot.engine.minutes import Minutes
from moot.engine.parts import Parts
from moot.engine.seats import Seat
from moot.engine.speech import Speech

T = TypeVar("T")
Protocol = Callable[["Chamber"], Awaitable[Verdict]]

_WRITE_UP_EXTRAS = 600  # Tokens for each member's vote and objection, and a share of the task.


class Chamber:
    """A protocol must be deterministic given the chamber: resuming runs it again from the top."""

    def __init__(
        self,
        minutes: Minutes,
        seats: Mapping[str, Seat],
        budget: Budget,
        caller: Caller,
        parts: Parts,
    ) -> None:
        self.start = start = start_of(minutes.journal.events)
        self.question = start.question
        self.panel = start.panel
        self.settings = settings_of(minutes.journal.events)
        self.statements: list[Statement] = []
        self.claims: dict[int, Claim] = {}
        self.out_of_budget: str | None = None
        """Why the budget cut the run short, if it did."""
        self._minutes = minutes
        self._seats = seats
        self._budget = budget
        self._caller = caller
        self._parts = parts
        self._clerk = Clerk(minutes, seats, caller)
        self._briefs: dict[str, str] = {}

    @property
    def events(self) -> Sequence[Event]:
        """What the protocol has emitted so far."""
        return self._minutes.events

    @property
    def failures(self) -> list[Failure]:
        return [event.failure for event in of_type(MemberFailed, self.events)]

    @property
    def latest(self) -> dict[str, Statement]:
        """The last statement of each member who has made one."""
        return {statement.speaker: statement for statement in self.statements}

    @property
    def present(self) -> list[Member]:
        """The members who have spoken. The rest lost their seats at the opening."""
        latest = self.latest
        return [member for member in self.panel.members if member.name in latest]

    def emit(self, event: Event) -> None:
        self._minutes.emit(event)

    def notify(self, text: str) -> None:
        """Tell the user something about how the run is being carried out."""
        self._minutes.notify(text)

    def random(self, *purpose: object) -> Random:
        """A generator fixed by the run's seed and what it is for, whatever was drawn before."""
        return Random(repr((self.settings.seed, *purpose)))

    def is_small(self, member: Member) -> bool:
        return self._seats[member.name].small

    @cached_property
    def scrub(self) -> Callable[[str], str]:
        """Hides who wrote a text."""
        return scrubber(self.panel.members, self.question.subject)

    @cached_property
    def hide_models(self) -> Callable[[str], str]:
        """Like `scrub`, for a discussion in which members call each other by their seats' names."""
        return scrubber(self.panel.members, self.question.subject, keep_names=True)

    def anonymous(self, reader: Member, *purpose: object) -> dict[str, Statement]:
        """The others' latest statements by label, in an order that is this reader's own.

        Pass their text through `scrub` before it goes into a prompt.
        """
        others = [s for name, s in self.latest.items() if name != reader.name]
        self.random(reader.name, *purpose).shuffle(others)
        return {f"Response {a}": s for a, s in zip(ascii_uppercase, others, strict=False)}

    async def ask(self, stage: str, asks: Sequence[Ask[T]], round: int = 0) -> dict[str, T]:
        """Put each task to its member, side by side, and return the usable replies by name.

        A bad reply is repaired if the budget allows; a member who still has none abstains.
        Raises OutOfBudget, having asked nobody, unless every seat's worst case fits.
        """
        forms = {ask.member.name: ask.form for ask in asks}
        calls = [await self._call(stage, round, ask) for ask in asks]
        self._caller.admit(stage, calls)
        self.emit(StageStarted(stage=stage, round=round, members=tuple(forms)))
        replies: dict[str, T | Unusable] = {}
        while calls:
            repairs = []
            for call, result in zip(calls, await self._caller.make(calls), strict=True):
                reply = replies[call.key.member] = read_reply(result, forms[call.key.member])
                can_repair = call.key.attempt < self.settings.repairs
                if isinstance(reply, Unusable) and reply.repairable and can_repair:
                    repairs.append(repair(call, result, reply))
            # An abstention on record stands, even if the run is resumed with room for a repair.
            repairs = [
                call
                for call in repairs
                if self._caller.known(call) or not self._minutes.abstained(call.key)
            ]
            try:
                self._caller.admit(stage, repairs)
            except OutOfBudget:
                self.notify(
                    "The budget left no room to repair an unusable reply. "
                    "To ask again, resume with --retry-failed and a larger one."
                )
                break
            calls = repairs
        for name, reply in replies.items():
            if isinstance(reply, Unusable):
                failure = Failure(
                    member=name,
                    model=self._seats[name].member.model,
                    stage=stage,
                    round=round,
                    fault=reply.fault,
                    error=f"{reply.cause} {reply.fix}".strip(),
                )
                self.emit(MemberFailed(failure=failure))
        return {name: reply for name, reply in replies.items() if not isinstance(reply, Unusable)}

    async def record(
        self, stage: str, speeches: Mapping[str, Speech], round: int | None = None
    ) -> list[Statement]:
        """Enter speeches in the transcript, number their claims and check their quotations."""
        claims: dict[str, list[Claim]] = {name: [] for name in speeches}
        # Numbered in a shuffled order, or a claim's number would give its seat away.
        order = self.random("claims", len(self.statements)).sample(list(speeches), len(speeches))
        for name in order:
            for point in speeches[name].points(self.settings.statement_claims):
                claim = Claim(id=len(self.claims) + 1, text=point.text, evidence=point.evidence)
                self.claims[claim.id] = claim
                claims[name].append(claim)
        made = [
            speech.as_statement(name, turn, stage, round, claims[name])
            for turn, (name, speech) in enumerate(speeches.items(), len(self.statements))
        ]
        for statement in made:
            self.emit(StatementMade(statement=statement))
        await self._clerk.check_quotes(made, self.statements)
        self.statements += made
        return made

    async def read(self, statements: Sequence[Statement], transcript: Transcript) -> None:
        """Have the judge read recorded statements, and append them to a transcript."""
        await self._clerk.read(statements, transcript)

    async def same_point(self, a: str, b: str) -> bool:
        """Whether two texts say the same thing. Makes no chat call."""
        return await self._clerk.same_point(a, b)

    def take_up(self, question: Question) -> None:
        """Move on to a further question. Every later prompt is about it."""
        self.question = question
        self._briefs.clear()

    async def run_parts(self, starts: Sequence[RunStarted]) -> list[Verdict]:
        """Have other runs carried out as parts of this one, within its budget."""
        return await self._parts.run(starts)

    def pause(self, text: str) -> list[PersonSpoke]:
        """Hand the run to a person. Once it is resumed, this returns what they said."""
        return self._minutes.pause(text)

    @contextmanager
    def within_budget(self, *, write_up: bool = True) -> Iterator[None]:
        """Leave the block early if the budget runs out, with enough kept back for a write-up."""
        self._budget.reserved = [self._write_up_worst_case()] if write_up else []
        try:
            yield
        except OutOfBudget as error:
            self.out_of_budget = str(error)
        finally:
            self._budget.reserved = []

    def _write_up_worst_case(self) -> float:
        chair = self._seats[self.panel.chair.name]
        if chair.price is None:
            return 0
        seats = (self._seats[member.name] for member in self.panel.members)
        answers = sum(seat.max_tokens + _WRITE_UP_EXTRAS for seat in seats)
        documents = sum(len(page) for d in self.question.documents for page in d.pages)
        brief = most_tokens(briefing.brief(self.question, chair, ()))
        prompt = brief + min(documents, chair.document_characters) // 2 + answers
        return chair.price.of(prompt, chair.max_tokens)

    async def _call(self, stage: str, round: int, ask: Ask[T]) -> Call:
        key = CallKey(stage=stage, round=round, member=ask.member.name)
        seat = self._seats[key.member]
        task = seat.template(ask.template).render(
            question=self.question,
            member=ask.member,
            words=seat.max_words,
            small=seat.small,
            **ask.variables,
        )
        if not seat.small:
            task = f"{task}\n\n{ask.form.instructions}".strip()
        seed = self.random(stage, round, key.member).randrange(2**30)
        request = seat.request(await self._brief(seat), task, ask.form.schema, seed)
        return Call(key, seat, request, ask.form.fill if seat.small else None)

    async def _brief(self, seat: Seat) -> str:
        name = seat.member.name
        if name not in self._briefs:
            passages = await briefing.select_passages(self.question, seat, self._minutes)
            self._briefs[name] = briefing.brief(self.question, seat, passages)
        return self._briefs[name]
