"""Ask one model through pydantic-ai: deadline, retries and streaming."""

import asyncio
from json import JSONDecodeError

from pydantic_ai import direct
from pydantic_ai import messages as sdk
from pydantic_ai.exceptions import ModelConnectionError
from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception,
    stop_after_attempt,
    wait_exponential_jitter,
)

from moot.core.calls import Completion, OnText, Request
from moot.models import completions, sdks
from moot.models.advice import explain
from moot.models.asking import Call, translate
from moot.models.connection import Connection
from moot.models.faults import Failure, causes, diagnose
from moot.models.reasoning import AnswerStream, closes_unopened
from moot.models.refusals import Feature, is_lasting, refused_feature
from moot.models.transport import BrokenReply

# OpenAI's HTTP 400 for a reply whose reasoning used up the cap.
_CAP_REACHED = "model output limit was reached"


class Adapter:
    def __init__(self, connection: Connection, name: str) -> None:
        self._connection = connection
        self._endpoint = connection.endpoint
        self._limits = connection.limits
        self._name = name
        self._model = sdks.build(connection, name)
        _ = self._model.profile  # Loads the price table, which is slow the first time.
        self._refused: set[Feature] = set()
        self._starts_in_reasoning = False

    async def ask(self, request: Request, on_text: OnText | None) -> Completion:
        retrying = AsyncRetrying(
            retry=retry_if_exception(self._worth_retrying),
            stop=stop_after_attempt(self._limits.retries + 1),
            wait=self._wait,
            reraise=True,
        )
        try:
            completion: Completion = await retrying(self._negotiate, request, on_text)
            if self._endpoint.provider == "ollama":
                completions.check_prompt_was_read(request, completion)
            return completion
        except Failure as failure:
            error = explain(failure, self._endpoint, self._name, self._limits.timeout)
        # Raised out here so that it keeps no link to the SDK's exception, which may hold the key.
        raise error

    async def aclose(self) -> None:
        """Close the HTTP client of an SDK that brings its own, as leaving its context does."""
        async with self._model:
            pass

    def _worth_retrying(self, error: BaseException) -> bool:
        if not isinstance(error, Failure):
            return False
        return error.retryable and (error.retry_after or 0) <= self._limits.longest_wait

    def _wait(self, state: RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        if isinstance(error, Failure) and error.retry_after is not None:
            return error.retry_after
        first = self._limits.backoff
        return wait_exponential_jitter(first, self._limits.longest_wait, jitter=first)(state)

    async def _negotiate(self, request: Request, on_text: OnText | None) -> Completion:
        """Ask, dropping each feature that is refused. A guess is kept only once it has worked."""
        provider, refused = self._endpoint.provider, set(self._refused)
        lasting: set[Feature] = set()
        while True:
            try:
                call = translate(request, self._model, provider, refused)
                async with self._connection.slots, asyncio.timeout(self._limits.timeout):
                    reply = await self._attempt(call, on_text, can_stream="stream" not in refused)
            except Exception as error:
                if any(isinstance(cause, BrokenReply) for cause in causes(error)):
                    return Completion(text="", finish="cut")
                failure = diagnose(error, self._endpoint.key)
                if _CAP_REACHED in failure.said:
                    return Completion(text="", finish="length")
                feature = refused_feature(
                    failure, request, provider, refused, streaming=on_text is not None
                )
                if feature is None:
                    raise failure from None
                refused.add(feature)
                if is_lasting(feature, failure):
                    lasting.add(feature)
            else:
                self._refused |= lasting
                return reply

    async def _attempt(self, call: Call, on_text: OnText | None, *, can_stream: bool) -> Completion:
        if on_text and can_stream:
            return self._read(await self._stream(call, on_text))
        response = await direct.model_request(
            self._model,
            call.messages,
            model_settings=call.settings,
            model_request_parameters=call.parameters,
            instrument=False,
        )
        completion = self._read(response)
        if on_text and completion.text:
            on_text(completion.text)
        return completion

    async def _stream(self, call: Call, on_text: OnText) -> sdk.ModelResponse:
        answer = AnswerStream(on_text, starts_in_reasoning=self._starts_in_reasoning)
        async with direct.model_request_stream(
            self._model,
            call.messages,
            model_settings=call.settings,
            model_request_parameters=call.parameters,
            instrument=False,
        ) as stream:
            try:
                async for event in stream:
                    match event:
                        case (
                            sdk.PartStartEvent(part=sdk.TextPart(content=text))
                            | sdk.PartDeltaEvent(delta=sdk.TextPartDelta(content_delta=text))
                        ):
                            answer.feed(text)
            except Exception as error:
                # A stream that ends inside a frame may surface as bad JSON.
                ended = (ModelConnectionError, BrokenReply, JSONDecodeError)
                if not any(isinstance(cause, ended) for cause in causes(error)):
                    raise
            answer.close()
            return stream.get()

    def _read(self, response: sdk.ModelResponse) -> Completion:
        self._starts_in_reasoning |= closes_unopened(completions.content_of(response))
        return completions.read(response, self._endpoint, self._name)
