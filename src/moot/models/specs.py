"""Read the name that a model is seated by."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from moot.core.errors import InputError, unknown
from moot.models.providers import PROVIDERS

LOCAL = "local"
COMPATIBLE = "compatible"
"""The provider of a NAME@URL spec."""

_AT_URL = re.compile(r"(.*?)@([a-z]+://.*)", re.IGNORECASE | re.DOTALL)
_FORMS = "Write provider:model, NAME@URL or local."


@dataclass(frozen=True)
class Spec:
    text: str
    provider: str
    """A key of PROVIDERS, LOCAL or COMPATIBLE."""
    model: str
    """Empty for bare `local`."""
    url: str | None = None


def parse_spec(text: str) -> Spec:
    text = text.strip()
    if not text or not text.isprintable():
        raise InputError(f"A model's name is empty or holds a control character. {_FORMS}")
    if at_url := _AT_URL.fullmatch(text):
        url = base_url(at_url[2], "A model's URL")
        if not at_url[1]:
            raise InputError(f"No model is named before the URL. Write NAME@{url}.")
        return Spec(text, COMPATIBLE, at_url[1], url)

    prefix, colon, model = text.partition(":")
    provider, model = prefix.lower(), model.strip()
    if provider == LOCAL:
        return Spec(text, LOCAL, model)
    if provider not in PROVIDERS:
        # An address may hold a password, so it is not repeated.
        if "@" in text or "://" in text:
            raise InputError("Write a server's model as NAME@URL: llama3@http://localhost:8000/v1.")
        if not colon:
            example = f"openrouter:{text}" if "/" in text else f"ollama:{text}"
            raise InputError(f"{text!r} names no provider, as {example} does. {_FORMS}")
        raise unknown("provider", prefix, [*PROVIDERS, LOCAL])
    if not model:
        raise InputError(f"{text!r} names no model. Write {provider}:MODEL.")
    if provider == "openrouter" and "/" not in model:
        raise InputError(f"OpenRouter's models start with their maker: openrouter:MAKER/{model}.")
    return Spec(text, provider, model)


def base_url(url: str, subject: str) -> str:
    """Check an API's address, and trim it to the root. No error repeats it."""
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or re.search(r"\s", url):
        raise InputError(f"{subject} is not an HTTP address such as http://localhost:8000/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(
            f"{subject} can't hold a user name, password or query, because addresses are stored "
            "and shown. Put the key in a variable and name that in the seat's api_key_env."
        )
    return parts.geturl().rstrip("/").removesuffix("/chat/completions")
