"""Tell from whatever an SDK raised what went wrong, and whether to try again."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from json import JSONDecodeError

import httpx2
from pydantic_ai import exceptions as sdk

from moot.core.base import storable
from moot.core.calls import Fault
from moot.models.odd_replies import ErrorInReply, NotAReply
from moot.models.redaction import redact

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
    408: "server",
    409: "server",  # A lock that timed out, which OpenAI's and Anthropic's own clients retry.
    410: "model",
    413: "context",
    429: "rate_limit",
}
# What a 429 says when no wait would help: from OpenAI, OpenRouter and Google, in that order.
_NO_USE_WAITING: tuple[tuple[str, Fault], ...] = (
    (r"request too large", "context"),
    (r"free-models-per-day", "credit"),
    (r"\blimit: 0\b", "credit"),
)
# What providers say under a status that doesn't tell, such as 400 or 200.
_PHRASES: tuple[tuple[str, Fault], ...] = (
    (r"context (length|window|size)|prompt is too long|too many tokens", "context"),
    (r"credit balance|insufficient (credit|balance|funds|quota)|current quota", "credit"),
    (r"(invalid|incorrect) api.key|api.key not valid", "key"),
    (r"not a valid model|(invalid|unknown) model|model.*(not found|not exist)", "model"),
    (r"model.*(decommissioned|retired|been deprecated)", "model"),
    (r"only supported in v1/responses", "model"),
    (r"rate.limit", "rate_limit"),
)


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
        if status == 402 and error.retry_after is not None:
            fault = "rate_limit"  # OpenRouter is holding the credit for calls still in flight.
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
    if status == 429 and (lasting := _by_phrase(_NO_USE_WAITING, said)):
        return lasting
    known = next((fault for kind, fault in _CATEGORIES if isinstance(error, kind)), None)
    # A 403 is as often about moderation or region as about the key.
    if known and status != 403:
        return known
    if status in _STATUSES:
        return _STATUSES[status]
    if fault := _by_phrase(_PHRASES, said):
        return fault
    if status == 403 and re.search(r"\bkey\b|credential|authenticat", said, re.IGNORECASE):
        return "key"
    return "refused" if 400 <= status < 500 else "server"


def _by_phrase(phrases: tuple[tuple[str, Fault], ...], said: str) -> Fault | None:
    return next((fault for phrase, fault in phrases if re.search(phrase, said, re.I)), None)


def _message(body: object) -> str:
    if isinstance(body, dict):
        said = _message(body.get("error") or body.get("message") or body.get("detail"))
        # OpenRouter says "Provider returned error", and keeps the reason here.
        metadata = body.get("metadata")
        raw = metadata.get("raw") if isinstance(metadata, dict) else None
        return f"{said}: {raw}" if raw else said
    text = str(body or "")
    return "" if text.lstrip().startswith("<") else text
