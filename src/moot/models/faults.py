"""Turn whatever an SDK raised into a cause and a fix, with no key in either."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from json import JSONDecodeError

import httpx2
from pydantic_ai import exceptions as sdk

from moot.core.base import storable
from moot.core.calls import Fault, ModelError
from moot.models.endpoints import Endpoint
from moot.models.odd_replies import ErrorInReply, NotAReply
from moot.models.redaction import redact
from moot.models.specs import COMPATIBLE

_CATEGORIES: tuple[tuple[type[Exception], Fault], ...] = (
    (sdk.ModelContextWindowExceededError, "context"),
    (sdk.ModelQuotaExceededError, "credit"),
    (sdk.ModelAuthenticationError, "key"),
    (sdk.ModelNotFoundError, "model"),
    (sdk.ModelRateLimitError, "rate_limit"),
    (sdk.ContentFilterError, "refused"),
    (sdk.ModelEmptyResponseError, "empty"),
)
_STATUSES: dict[int, Fault] = {
    401: "key",
    402: "credit",
    404: "model",
    408: "timeout",
    410: "model",
    413: "context",
    429: "rate_limit",
}
# What providers say under a status that doesn't tell, such as 400 or 200.
_PHRASES: tuple[tuple[str, Fault], ...] = (
    (r"context (length|window|size)|prompt is too long|too many tokens", "context"),
    (r"credit balance|insufficient (credit|balance|funds|quota)|current quota", "credit"),
    (r"(invalid|incorrect) api.key|api.key not valid", "key"),
    (r"not a valid model|(invalid|unknown) model|model.*(not found|not exist)", "model"),
    (r"model.*(decommissioned|retired|been deprecated)", "model"),
    (r"rate.limit", "rate_limit"),
)
_LONGEST_QUOTE = 240


@dataclass
class Failure(Exception):
    """One failed attempt. `said` is the provider's own account, already redacted."""

    fault: Fault
    said: str = ""
    status: int | None = None
    retryable: bool = False
    retry_after: float | None = None


def causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def diagnose(error: Exception, key: str | None) -> Failure:
    failure = _classify(error)
    failure.said = " ".join(storable(redact(failure.said, key)).split())
    return failure


def _classify(error: Exception) -> Failure:
    for cause in causes(error):
        if isinstance(cause, NotAReply):
            return Failure("unreadable", str(cause))
        if isinstance(cause, ErrorInReply):
            code = str(cause.body.get("code")) if isinstance(cause.body, dict) else ""
            said = _message(cause.body)
            return Failure(_fault(error, int(code) if code.isdecimal() else 200, said), said)
    if isinstance(error, sdk.ModelHTTPError):
        status, said = error.status_code, _message(error.body)
        fault = _fault(error, status, said)
        if error.in_stream:
            return Failure(fault, said)
        retryable = fault in ("rate_limit", "server") and error.provider_retry_hint is not False
        return Failure(fault, said, status, retryable, error.retry_after)
    if isinstance(error, TimeoutError):
        return Failure("timeout")
    for cause in causes(error):
        if isinstance(cause, JSONDecodeError):
            return Failure("unreadable", "it is not valid JSON")
        if isinstance(cause, httpx2.TransportError):
            return Failure("network", str(cause), retryable=True)
        if 300 <= (status := getattr(cause, "status_code", None) or 0) < 400:
            return Failure("unreadable", "it is a redirect, which Moot does not follow")
    if isinstance(error, sdk.ModelConnectionError):
        return Failure("network", error.message, retryable=True)
    if isinstance(error, sdk.UserError):
        return Failure("refused", error.message)
    if isinstance(error, sdk.ModelAPIError) and not isinstance(
        error, sdk.ModelInvalidResponseError
    ):
        return Failure(_fault(error, 200, error.message), error.message)
    return Failure("unreadable", f"reading it raised {type(error).__name__}")


def _fault(error: Exception, status: int, said: str) -> Fault:
    known = next((fault for kind, fault in _CATEGORIES if isinstance(error, kind)), None)
    # A 403 is as often about moderation or region as about the key.
    if known and status != 403:
        return known
    if status in _STATUSES:
        return _STATUSES[status]
    for pattern, fault in _PHRASES:
        if re.search(pattern, said, re.IGNORECASE):
            return fault
    if status == 403 and re.search(r"\bkey\b|credential|authenticat", said, re.IGNORECASE):
        return "key"
    return "refused" if 400 <= status < 500 else "server"


def _message(body: object) -> str:
    if isinstance(body, dict):
        said = _message(body.get("error") or body.get("message") or body.get("detail"))
        # OpenRouter says "Provider returned error", and keeps the reason here.
        metadata = body.get("metadata")
        raw = metadata.get("raw") if isinstance(metadata, dict) else None
        return f"{said}: {raw}" if raw else said
    text = str(body or "")
    return "" if text.lstrip().startswith("<") else text


def explain(failure: Failure, endpoint: Endpoint, model: str, timeout: float) -> ModelError:
    who = endpoint.label
    match failure.fault:
        case "key" if endpoint.key:
            # Unquoted: this is where providers repeat the key.
            cause = f"{who} rejected the key."
            return ModelError("key", cause, f"Put a valid one in {endpoint.key_variable}.")
        case "key":
            cause, fix = f"{who} wants a key", f"Set {endpoint.key_variable or 'its credentials'}."
        case "model":
            cause, fix = f"{who} has no model {model!r}", _model_fix(endpoint, model)
        case "credit":
            cause = f"{who} says that the credit or quota is used up"
            fix = "Add credit there, or seat another model."
        case "rate_limit":
            cause, fix = f"{who} is limiting requests", "Try again later, or lower the concurrency."
        case "context":
            cause = f"The prompt is too long for {model}"
            fix = "Shorten the question or documents, or seat a model with a larger context."
        case "timeout":
            cause = f"{who} did not finish within {timeout:g} s"
            fix = "Raise --timeout, or seat a faster model."
        case "network":
            cause, fix = f"Can't reach {who}", _network_fix(endpoint)
        case "refused":
            cause = f"{who} refused the request"
            fix = "Check the seat's settings, or seat another model."
        case "empty" | "unreadable":
            cause = f"What {who} sent is not a model's reply"
            fix = f"Check that {endpoint.url or 'its address'} is the root of its API."
        case _:
            status = f" with HTTP {failure.status}" if failure.status else " while answering"
            cause, fix = f"{who} failed{status}", "Try again later, or seat another model."
    if failure.retryable and failure.retry_after:
        cause += f" and asks for a wait of {failure.retry_after:.0f} s"
    quote = failure.said.rstrip(".")
    if len(quote) > _LONGEST_QUOTE:
        quote = quote[:_LONGEST_QUOTE] + "…"
    return ModelError(failure.fault, f"{cause} ({quote})." if quote else f"{cause}.", fix)


def _model_fix(endpoint: Endpoint, model: str) -> str:
    if endpoint.provider == "ollama":
        return f"Run `ollama pull {model}`."
    if endpoint.provider == COMPATIBLE:
        return "Check the name, and that the URL is the API's root, which often ends in /v1."
    return "It may be misspelt or retired: `moot init` picks from the current list."


def _network_fix(endpoint: Endpoint) -> str:
    if endpoint.provider == "ollama":
        return "Start it with `ollama serve`, or set OLLAMA_HOST."
    if endpoint.provider == COMPATIBLE:
        return f"Check that a server is running at {endpoint.url}."
    return "Check the network and any proxy."
