"""Answer one request with llama.cpp, blocking until it is done."""

from contextlib import closing
from typing import Any

from moot.core.calls import Completion, ModelError, OnText, Request
from moot.models.embedded.choices import first_tokens, shares
from moot.models.embedded.prompt import prompt_tokens
from moot.models.embedded.server import Server

_TEMPERATURE = 0.7
_REPEAT_PENALTY = 1.05
_TOKENS_WEIGHED = 500
# llama.cpp's DRY sampler, over the whole prompt. Names and short phrases may still be repeated.
_NO_COPYING = {"dry_multiplier": 0.8, "dry_allowed_length": 3, "dry_penalty_last_n": 4096}


def generate(server: Server, request: Request, timeout: float, on_text: OnText) -> Completion:
    """`on_text` also gets an empty string at each step of reading, and may raise to stop."""
    prompt = prompt_tokens(server, request.messages, timeout)
    owners = first_tokens(server, request.choices, timeout)
    options = _weighing() if request.choices else _writing(request)
    text = ""
    likeliest = []
    with closing(server.stream({"prompt": prompt, **options}, timeout)) as events:
        for event in events:
            if "prompt_progress" not in event and event.get("completion_probabilities"):
                likeliest = event["completion_probabilities"][0]["top_logprobs"]
            written = "" if request.choices else event["content"]
            text += written
            on_text(written)
            if event["stop"]:
                break
        else:
            raise ModelError("server", "The embedded model stopped in mid-reply.", "Try again.")
    return Completion(
        text=text,
        finish="length" if event["stop_type"] == "limit" and not request.choices else "stop",
        input_tokens=len(prompt),
        output_tokens=event["tokens_predicted"],
        cost=0.0,
        probabilities=shares(request.choices, owners, likeliest) if request.choices else {},
    )


def _weighing() -> dict[str, Any]:
    return {
        "n_predict": 1,
        "n_probs": _TOKENS_WEIGHED,
        "post_sampling_probs": False,  # the model's own, before temperature, penalty or bias
        # llama.cpp reports nothing for a token that is part of a character, so steer to a dot.
        "logit_bias": [[".", 1000]],
    }


def _writing(request: Request) -> dict[str, Any]:
    options: dict[str, Any] = {
        "n_predict": request.max_tokens,
        "temperature": _TEMPERATURE if request.temperature is None else request.temperature,
        "repeat_penalty": _REPEAT_PENALTY,
    }
    if request.own_words:
        options |= _NO_COPYING
    if request.seed is not None:
        options["seed"] = request.seed % (2**32 - 1)  # 2**32 - 1 itself asks for a random seed
    if request.grammar is not None:
        options["grammar"] = request.grammar
    elif request.reply_schema is not None:
        options["json_schema"] = request.reply_schema
    return options
