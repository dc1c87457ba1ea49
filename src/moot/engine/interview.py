"""The requests that make up one call."""

from collections.abc import Mapping, Sequence

from moot.core.calls import Completion, Message, Model, OnText, Request
from moot.core.events import Step
from moot.core.text import sentences

_WORDS_PER_SENTENCE = 20
# One line of whole sentences. A full stop inside a figure ends nothing.
_SENTENCES = r"""
root ::= sentence (" " [A-Z"] sentence){%d,%d}
sentence ::= ([^.!?\n] | [0-9] "." [0-9])+ [.!?] "\""?
"""


class Interview:
    """Sends a call's requests to its model, and keeps each one for the journal.

    A capable model gets one request. A small one speaks, and is then asked narrow questions.
    """

    def __init__(self, model: Model, request: Request, max_words: int, on_text: OnText | None):
        self.request = request
        self.steps: list[Step] = []
        self.said: dict[str, object] = {}
        """The fields filled in so far."""
        self._model = model
        self._max_words = max_words
        self._on_text = on_text

    async def send(self, request: Request, *, aloud: bool = False) -> Completion:
        self.steps.append(Step(request=request))
        completion = await self._model.complete(request, self._on_text if aloud else None)
        self.steps[-1] = Step(request=request, completion=completion)
        return completion

    async def speak(self, opening: str = "") -> str:
        """A few whole sentences on the call's prompt, starting with the given words."""
        most = max(1, round(self._max_words / _WORDS_PER_SENTENCE))
        messages = self.request.messages
        if opening:
            messages += (Message(role="assistant", content=opening),)
            if self._on_text:
                self._on_text(opening)
        grammar = _SENTENCES % (min(1, most - 1), most - 1)
        update = {"messages": messages, "grammar": grammar, "reply_schema": None}
        completion = await self.send(self.request.model_copy(update=update), aloud=True)
        text = (opening + completion.text).strip()
        if completion.finish == "length":
            return " ".join(sentences(text)[:-1])
        return text

    async def choose(
        self, messages: Sequence[Message], choices: Sequence[str]
    ) -> Mapping[str, float]:
        """How likely the model is to answer with each of the words."""
        request = Request(messages=tuple(messages), max_tokens=1, choices=tuple(choices))
        return (await self.send(request)).probabilities

    async def yes(self, question: str) -> float:
        """The probability of Yes against No, for a question that stands alone."""
        messages = [Message(role="user", content=f"{question} Answer Yes or No.")]
        return (await self.choose(messages, ("Yes", "No")))["Yes"]
