"""Where a spec's text goes, and which key goes with it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

from moot.core.errors import InputError
from moot.models.providers import PROVIDERS
from moot.models.specs import COMPATIBLE, Spec, base_url


@dataclass(frozen=True)
class Endpoint:
    provider: str
    label: str
    """Its name in a sentence."""
    url: str | None
    key: str | None = field(default=None, repr=False)
    key_variable: str | None = None
    """Where the key came from, or where one could be put."""


class Destination(NamedTuple):
    destination: str
    on_this_machine: bool


def locate(spec: Spec, env: Mapping[str, str]) -> Endpoint:
    """The endpoint of a remote spec, still without its key."""
    if spec.url:
        return Endpoint(COMPATIBLE, urlsplit(spec.url).netloc, spec.url)
    return provider_endpoint(spec.provider, env)


def provider_endpoint(name: str, env: Mapping[str, str]) -> Endpoint:
    provider = PROVIDERS[name]
    url = provider.url
    if provider.url_variable and (override := env.get(provider.url_variable, "").strip()):
        url = base_url(override, provider.url_variable)
    elif name == "ollama" and (host := env.get("OLLAMA_HOST", "").strip()):
        url = _ollama_url(host)
    if url and name == "ollama":
        url = url.removesuffix("/v1") + "/v1"
    moved = url and url != provider.url
    label = f"{provider.label} at {urlsplit(url or '').netloc}" if moved else provider.label
    return Endpoint(name, label, url)


def with_key(
    endpoint: Endpoint, env: Mapping[str, str], api_key_env: str | None = None
) -> Endpoint:
    """Attach the one key that this endpoint may be sent."""
    if (
        api_key_env
        and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", api_key_env)
        and api_key_env not in env
    ):
        # Most likely the key itself, which must not be repeated.
        raise InputError("api_key_env takes the name of a variable that is set, not a key.")
    variables = (api_key_env,) if api_key_env else _key_variables(endpoint)
    for variable in variables:
        if key := env.get(variable, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise InputError(f"{variable} holds a character that no key has. Copy it again.")
            return replace(endpoint, key=key, key_variable=variable)
    if variables and (api_key_env or endpoint.provider not in (COMPATIBLE, "ollama")):
        raise InputError(
            f"{endpoint.label} needs a key. Set {variables[0]} in the environment or in .env."
        )
    return replace(endpoint, key_variable=variables[-1] if variables else None)


def describe(endpoint: Endpoint, model: str) -> Destination:
    # A local Ollama forwards these, whichever way it is addressed.
    if endpoint.provider in ("ollama", COMPATIBLE) and re.search(r":(.*-)?cloud$", model, re.I):
        return Destination("Ollama's cloud", False)
    return Destination(endpoint.label, is_loopback(urlsplit(endpoint.url or "").hostname or ""))


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _key_variables(endpoint: Endpoint) -> tuple[str, ...]:
    if endpoint.provider not in (COMPATIBLE, "ollama"):
        return PROVIDERS[endpoint.provider].key_variables
    address = urlsplit(endpoint.url or "")
    if endpoint.provider == "ollama" and address.hostname == "ollama.com":
        return ("OLLAMA_API_KEY",)
    # A hyphen is doubled so that api-example.com never gets the key of api.example.com.
    host = re.sub(r"\W", "_", (address.hostname or "").replace("-", "__")).upper()
    for_host = f"MOOT_KEY_{host}"
    return (f"{for_host}_{address.port}", for_host) if address.port else (for_host,)


def _ollama_url(host: str) -> str:
    """OLLAMA_HOST is also the address that Ollama listens on, so any part may be left out."""
    if "://" not in host:
        address, slash, path = host.partition("/")
        port = "" if re.search(r":\d+$", address) else ":11434"
        host = f"http://{address}{port}{slash}{path}"
    host = re.sub(r"://(0\.0\.0\.0|\[::\])?(?=[:/]|$)", "://127.0.0.1", host, count=1)
    return base_url(host, "OLLAMA_HOST")
