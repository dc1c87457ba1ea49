"""The requests that make up one call."""

from collections.abc import Mapping, Sequence

from moot.core.calls import Completion, Message, Model, OnText, Request
from moot.core.events import Step
from moot.core.text import sentences

_WORDS_PER_SENTENCE = 20
# Whole sentences on one line. Without colons the model can't start a list that it won't finish.
_SENTENCES = r"""
root ::= %s rest (" " [A-Z] rest){%d,%d}
rest ::= ([^.!?:\n*#>] | [0-9] [.:] [0-9])+ [.!?] "\""?
"""


class Interview:
    """Sends a call's requests to its model, and keeps each one for the journal.

    A capable model gets one request. A small one is led through several narrow ones.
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

    async def speak(self, opening: str = "", words: int | None = None) -> str:
        """A few whole sentences on the call's prompt, starting with the given words."""
        more = max(1, round((words or self._max_words) / _WORDS_PER_SENTENCE)) - 1
        grammar = _SENTENCES % ('" "' if opening else "[A-Z]", min(1, more), more)
        if opening and self._on_text:
            self._on_text(opening)
        completion = await self.write(opening, grammar, aloud=True, own_words=True)
        text = f"{opening} {completion.text.strip()}".strip()
        return " ".join(sentences(text)[:-1]) if completion.finish == "length" else text

    async def add(self, opening: str) -> str:
        """One more sentence after what the model has said, starting with the given words."""
        completion = await self.write(f"{self.said['text']} {opening}", _SENTENCES % ('" "', 0, 0))
        return f"{opening} {completion.text.strip()}"

    async def write(
        self, opening: str, grammar: str, *, aloud: bool = False, **changes: object
    ) -> Completion:
        """Have the model go on from the opening words, within a grammar."""
        update = {"messages": self._opened(opening), "grammar": grammar, "reply_schema": None}
        return await self.send(self.request.model_copy(update=update | changes), aloud=aloud)

    async def lean(self, opening: str, choices: Sequence[str]) -> Mapping[str, float]:
        """How likely each word is to follow the opening words of the model's reply."""
        return await self._weigh(self._opened(opening), choices)

    async def choose(self, opening: str, choices: Sequence[str]) -> str:
        """The likeliest of those words."""
        shares = await self.lean(opening, choices)
        return max(choices, key=lambda choice: shares[choice])

    async def yes(self, question: str) -> float:
        """The probability of Yes against No, for a question that stands alone."""
        messages = (Message(role="user", content=f"{question} Answer Yes or No."),)
        return (await self._weigh(messages, ("Yes", "No")))["Yes"]

    def _opened(self, opening: str) -> tuple[Message, ...]:
        prefill = [Message(role="assistant", content=opening)] if opening else []
        return (*self.request.messages, *prefill)

    async def _weigh(
        self, messages: tuple[Message, ...], choices: Sequence[str]
    ) -> Mapping[str, float]:
        request = Request(messages=messages, max_tokens=1, choices=tuple(choices))
        return (await self.send(request)).probabilities
