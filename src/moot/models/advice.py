"""Put a failed call into words: its cause, and what to do next."""

from moot.core.calls import ModelError
from moot.models.endpoints import Endpoint
from moot.models.faults import Failure
from moot.models.specs import COMPATIBLE

_LONGEST_QUOTE = 240


def explain(failure: Failure, endpoint: Endpoint, model: str, timeout: float) -> ModelError:
    who = endpoint.label
    match failure.fault:
        case "key" if endpoint.key:
            # Unquoted: this is where providers repeat the key.
            cause = f"{who} rejected the key."
            return ModelError("key", cause, f"Put a valid one in {endpoint.key_variable}.")
        case "key":
            cause, fix = f"{who} wants a key", f"Set {endpoint.key_variable or 'its credentials'}."
        case "model" if endpoint.provider == "openai" and "v1/responses" in failure.said:
            cause = f"{who} does not serve {model!r} by Chat Completions"
            fix = f"Seat it as openai-responses:{model}."
        case "model":
            cause, fix = f"{who} has no model {model!r}", _model_fix(endpoint, model)
        case "credit":
            cause = f"{who} says that the credit or quota is used up"
            fix = "Add credit there, or seat another model."
        case "rate_limit":
            cause, fix = f"{who} is limiting requests", "Try again later, or lower the concurrency."
        case "context":
            cause, fix = f"The prompt is too long for {model}", _context_fix(endpoint)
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


def _context_fix(endpoint: Endpoint) -> str:
    if endpoint.provider == "ollama":
        return "Shorten the documents, or start Ollama with a larger OLLAMA_CONTEXT_LENGTH."
    # Most servers count the cap on the reply as if all of it were used.
    return "Shorten the question or documents, lower max_tokens, or seat another model."


def _network_fix(endpoint: Endpoint) -> str:
    if endpoint.provider == "ollama":
        return "Start it with `ollama serve`, or set OLLAMA_HOST."
    if endpoint.provider == COMPATIBLE:
        return f"Check that a server is running at {endpoint.url}."
    return "Check the network and any proxy."
