"""Read pydantic-ai's response: the answer, why it ended, and what it cost."""

import re
from typing import Literal

from pydantic_ai import messages as sdk

from moot.core.calls import Completion, Request
from moot.models import prices
from moot.models.endpoints import Endpoint
from moot.models.faults import Failure
from moot.models.reasoning import split_reasoning

Finish = Literal["stop", "length", "cut", "filtered"]

# pydantic-ai's reasons, and then those of compatible servers, which it passes on as they are.
_FINISHES: dict[str, Finish] = {
    "stop": "stop",
    "tool_call": "stop",
    "length": "length",
    "content_filter": "filtered",
    **dict.fromkeys(("eos", "eos_token", "end_turn", "stop_sequence"), "stop"),
    **dict.fromkeys(("max_tokens", "model_length"), "length"),
}
_UNSPACED = "\\u3040-\\u30ff\\u4e00-\\u9fff"  # Japanese and Chinese
_A_TOKEN_AT_LEAST = re.compile(rf"[{_UNSPACED}]{{1,3}}|[^\s{_UNSPACED}]+")
# Ollama leaves half of its context or more, and its smallest default is 2,048 tokens.
_SHORTEST_CUT_PROMPT = 1000


def content_of(response: sdk.ModelResponse) -> str:
    return "".join(part.content for part in response.parts if isinstance(part, sdk.TextPart))


def read(response: sdk.ModelResponse, endpoint: Endpoint, model: str) -> Completion:
    text, tagged = split_reasoning(content_of(response))
    finish = _finish(response)
    return Completion(
        text=text,
        reasoning="\n\n".join(filter(None, (response.thinking, tagged))),
        finish=finish,
        model_version=response.model_name or None,
        input_tokens=response.usage.input_tokens,
        output_tokens=response.usage.output_tokens,
        cost=_cost(response, endpoint, model, counted=finish != "cut"),
    )


def check_prompt_was_read(request: Request, completion: Completion) -> None:
    """Ollama drops what passes its context, and the only sign is its count of tokens."""
    counted = completion.input_tokens
    if counted < _SHORTEST_CUT_PROMPT:
        return
    fewest = sum(len(_A_TOKEN_AT_LEAST.findall(turn.content)) for turn in request.messages)
    if counted < fewest:
        raise Failure("context", f"Ollama read only {counted:,} tokens of {fewest:,} or more")


def _finish(response: sdk.ModelResponse) -> Finish:
    """A reply is whole only if it says so: "abort", "OTHER" or no reason at all is a cut."""
    reason = response.finish_reason or (response.provider_details or {}).get("finish_reason")
    return _FINISHES.get(str(reason).lower(), "cut")


def _cost(
    response: sdk.ModelResponse, endpoint: Endpoint, model: str, *, counted: bool
) -> float | None:
    usage = response.usage
    if usage.cost is not None:
        return float(usage.cost)
    if not counted or usage.unmeasured_requests:
        return 0.0 if prices.is_free(endpoint, model) else None
    cost = prices.cost_of(endpoint, model, usage)
    if cost is None and response.model_name:
        return prices.cost_of(endpoint, response.model_name, usage)
    return cost
