"""A strict scripted model, for testing code that uses Moot without calling a real one."""

import inspect
import json
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Self

from moot.core.calls import Completion, ModelError, OnDownload, OnText, Price, Request

__all__ = ["Completion", "ModelError", "Price", "Request", "ScriptedModel"]

Reply = str | Mapping[str, object] | Completion | ModelError
Responder = Callable[[Request], Reply | Awaitable[Reply]]


class ScriptedModel:
    """Gives its steps in order, and fails the test on a call that it has no step for.

    A step is text, a dict to send as JSON, a Completion, a ModelError to raise, or a function
    from the request to one of those. In place of the steps, one function may answer every call.
    As a context manager, it also fails on leaving if a step was not used.
    """

    destination = "this process"
    on_this_machine = True

    def __init__(
        self,
        spec: str,
        script: Iterable[Reply | Responder] | Responder,
        *,
        price: Price | None = None,
        small: bool = False,
    ) -> None:
        self.spec = spec
        self.small = small
        self.requests: list[Request] = []
        self._price = price
        self._responder = script if callable(script) else None
        self._steps = deque(() if callable(script) else script)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if not error:
            self.assert_finished()

    def assert_finished(self) -> None:
        if self._steps:
            raise AssertionError(f"{self.spec} has unused steps: {list(self._steps)!r}")

    async def price(self) -> Price | None:
        return self._price

    async def prepare(self, on_download: OnDownload | None = None) -> None:
        """There is nothing to load."""

    async def complete(self, request: Request, on_text: OnText | None = None) -> Completion:
        self.requests.append(request)
        if not (self._responder or self._steps):
            raise AssertionError(
                f"{self.spec} has no step for call {len(self.requests)}: "
                f"{request.messages[-1].content[:300]!r}"
            )
        step = self._responder or self._steps.popleft()
        outcome = step(request) if callable(step) else step
        reply = await outcome if inspect.isawaitable(outcome) else outcome
        if isinstance(reply, ModelError):
            raise reply
        if not isinstance(reply, Completion):
            text = reply if isinstance(reply, str) else json.dumps(reply)
            reply = Completion(
                text=text,
                model_version=self.spec,
                input_tokens=sum(len(message.content) for message in request.messages) // 4,
                output_tokens=len(text) // 4,
            )
        if on_text:
            on_text(reply.text)
        return reply
