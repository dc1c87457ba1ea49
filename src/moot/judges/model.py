"""A chat model as judge: one call reads a statement."""

from collections.abc import Awaitable, Callable

from moot.core.calls import Completion, ModelError, Request
from moot.core.reading import Reading
from moot.core.settings import Settings
from moot.core.statement import Statement
from moot.core.transcript import Transcript
from moot.judges.base import OnNotice, own_account
from moot.judges.form import JudgeForm
from moot.judges.local import LocalJudge
from moot.judges.narrow import stance_question

Call = Callable[[int, Request], Awaitable[Completion]]
"""Sends the request about a turn. Raises ModelError."""


class ModelJudge:
    """A `small` model can't fill in the form. It is asked for a stance, where none was stated,
    and the `local` judge reads the rest.
    """

    def __init__(
        self,
        name: str,
        call: Call,
        *,
        small: bool = False,
        settings: Settings | None = None,
        on_notice: OnNotice | None = None,
    ) -> None:
        self.name = name
        self._call = call
        self._small = small
        self._settings = settings or Settings()
        self._local = LocalJudge(self._settings, on_notice)

    async def read(self, statement: Statement, transcript: Transcript) -> Reading:
        try:
            if self._small:
                return await self._ask_narrowly(statement, transcript)
            return await self._fill_in_form(statement, transcript)
        except ModelError as error:
            return own_account(self.name, statement, transcript, str(error))

    async def same_point(self, question: str, a: str, b: str) -> bool:
        return await self._local.same_point(question, a, b)

    async def _fill_in_form(self, statement: Statement, transcript: Transcript) -> Reading:
        form = JudgeForm(own_account(self.name, statement, transcript), statement, transcript)
        request = form.request(self._settings.max_tokens, self._settings.reasoning_effort)
        completion = await self._call(statement.turn, request)
        if completion.finish == "length":
            cause = f"The judge's reply was cut off at {request.max_tokens} tokens."
            raise ModelError("cut_off", cause, "Raise max_tokens, or lower reasoning_effort.")
        if completion.finish != "stop":
            raise ModelError("cut_off", "The judge's reply was cut off.")
        return form.reading(completion.text)

    async def _ask_narrowly(self, statement: Statement, transcript: Transcript) -> Reading:
        reading = await self._local.read(statement, transcript)
        question = stance_question(statement.text, transcript.question)
        # A bare "I agree" holds a stance that can't be read from its own words.
        if question and statement.position is None and reading.points and not reading.meta:
            completion = await self._call(statement.turn, question.request)
            reading = reading.model_copy(update={"stance": question.stance(completion)})
        return reading.model_copy(update={"judge": self.name})
