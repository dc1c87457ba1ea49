"""Moot as an object. Its methods are a promise to programs, and the desk behind them is not."""

import asyncio
from collections.abc import AsyncGenerator, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

from moot.api.desk import Desk
from moot.api.evaluating import Bench, EvalOptions
from moot.api.juries import CaseGiven, JuryOptions
from moot.api.options import Options
from moot.core.calibration import Calibration
from moot.core.calls import Model
from moot.core.evaluations import Evaluation
from moot.core.events import Demand, Event, Passing
from moot.core.stats import Stats
from moot.core.verdict import Verdict
from moot.engine.chamber import Protocol
from moot.engine.plan import Plan

if TYPE_CHECKING:
    from moot.evaluation.replay import Replay
    from moot.evaluation.stability import Stability


class Moot:
    """One journal, and one set of connections to providers. Use it with `async with`.

    `models` are your own implementations, which a panel can seat by their `spec`.
    `protocols` are your own protocols, by name.
    A run is named by its id, the start of its id, or "last".
    """

    def __init__(
        self,
        *,
        home: str | Path | None = None,
        models: Iterable[Model] = (),
        protocols: Mapping[str, Protocol] | None = None,
    ) -> None:
        self._desk = Desk(home=Path(home) if home else None, models=models, protocols=protocols)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._desk.aclose()

    async def ask(self, question: str, **options: Unpack[Options]) -> Verdict:
        """Put a question to a panel, and wait for the verdict."""
        return await self._desk.drive(await self._desk.start(question, options))

    async def stream(
        self, question: str, **options: Unpack[Options]
    ) -> AsyncGenerator[Event | Passing, None]:
        """Events as they happen. The last is `run_finished`, with the verdict, or `run_paused`.

        Closing the generator early interrupts the run, which can be resumed.
        """
        heard: asyncio.Queue[Event | Passing | None] = asyncio.Queue()
        run = await self._desk.start(question, options, heard.put_nowait)
        run.journal.watched = True
        driving = asyncio.create_task(self._desk.drive(run))
        driving.add_done_callback(lambda _: heard.put_nowait(None))
        await asyncio.sleep(0)  # Once it has begun, it lets go of the run however it ends.
        try:
            while event := await heard.get():
                yield event
        finally:
            driving.cancel()
            with suppress(asyncio.CancelledError):
                await driving

    async def plan(self, question: str, **options: Unpack[Options]) -> Plan:
        """The calls, their likely cost, and who would get the text. Needs no key."""
        return await self._desk.plan(question, options)

    async def jury(self, case: CaseGiven, **options: Unpack[JuryOptions]) -> Verdict:
        """Try a case before one jury or, with `juries` or a comparison, before many."""
        return await self._desk.drive(await self._desk.start_jury(case, options))

    async def plan_jury(self, case: CaseGiven, **options: Unpack[JuryOptions]) -> Plan:
        return await self._desk.plan_jury(case, options)

    async def question(self, run: str, name: str, text: str, *, jury: int | None = None) -> Verdict:
        """Ask one persona or juror of a finished run. In a study, `jury` says which, from 1."""
        return await self._desk.drive(await self._desk.start_question(run, name, text, jury))

    async def resume(self, run: str, **settings: object) -> Verdict:
        """Carry on with a run that was paused, cancelled, or cut short by its budget."""
        return await self._desk.drive(await self._desk.reopen(run, settings))

    async def retry(
        self, run: str, swap: Mapping[str, str] | None = None, **settings: object
    ) -> Verdict:
        """Ask the failed seats again in a linked run, reusing every call that is unchanged.

        `swap` gives members, by name, other models.
        """
        return await self._desk.drive(await self._desk.fork(run, swap or {}, settings))

    async def say(self, run: str, text: str = "", kind: Demand = "say") -> None:
        """Speak in a paused debate, naming members as @Name if you like. Then `resume` it.

        `kind` can also demand a `steelman`, `compare` the evidence, `require` agreement on the
        sub-point in `text`, or `end` the debate.
        """
        await self._desk.say(run, [(kind, text)])

    async def decide(self, run: str, choice: str, reason: str, by: str | None = None) -> Verdict:
        """Record a person's choice: an option's number, or the choice in their own words."""
        return await self._desk.decide(run, choice, reason, by)

    async def cancel(self, run: str) -> Verdict:
        return await self._desk.cancel(run)

    async def delete(self, run: str) -> str:
        """Remove a run and its events for good. Returns its full id."""
        return await self._desk.delete(run)

    async def verdict(self, run: str) -> Verdict:
        return await self._desk.verdict(run)

    async def events(self, run: str, after: int = 0) -> list[Event]:
        return await self._desk.events(run, after)

    async def runs(
        self, *, limit: int | None = None, offset: int = 0, search: str = "", status: str = ""
    ) -> list[Verdict]:
        """Newest first."""
        return await self._desk.runs(limit, offset, search, status)

    async def stats(self) -> Stats:
        return await self._desk.stats()

    async def stability(self, run: str) -> "Stability":
        """Whether the verdict survives leaving out any one member. It calls no model."""
        from moot.evaluation.stability import leave_one_out

        return await leave_one_out(await self.events(run))

    async def replay(self, run: str, **settings: object) -> "Replay":
        """Where other thresholds would have stopped the run. It calls no model."""
        from moot.evaluation.replay import replay

        return await replay(await self.events(run), settings)

    async def evaluate(self, path: str | Path, **options: Unpack[EvalOptions]) -> Evaluation:
        """Compare each single model, a plain vote, the adaptive vote and any `protocols`."""
        return await Bench(self._desk, path, options).evaluate()

    async def calibrate(
        self, path: str | Path, out: str | Path | None = None, **options: Unpack[EvalOptions]
    ) -> Calibration:
        """Learn each member's weight and a confidence, and write them to `out` if it is given."""
        calibration = (await Bench(self._desk, path, options).calibrate()).calibration
        if out:
            Path(out).write_text(calibration.as_file(), "utf-8")
        return calibration
