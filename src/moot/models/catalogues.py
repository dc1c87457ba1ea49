"""Read each provider's list of models into one shape."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from moot.models.endpoints import Endpoint, describe
from moot.models.prices import price_of

_NOT_CHAT = re.compile(
    r"embed|rerank|bert|moderation|guard|whisper|tts|audio|realtime|transcribe|translate|\blive\b"
    r"|image|banana|omni|ocr|robotics|computer-use|deep-research|decision",
    re.IGNORECASE,
)
# OpenAI's list doesn't say what a model is for. These are not served by Chat Completions.
_OPENAI_CHAT = re.compile(r"(chatgpt|gpt|o\d)(?!.*(-pro\b|codex|instruct|search))")


@dataclass(frozen=True)
class Listed:
    name: str
    family: str
    """Models of one family make a poor panel together."""
    merit: float
    """Higher is better within one list: the release date, the version or the size."""
    output_price: float | None = None
    """US dollars per million tokens."""
    drawback: bool = False


@dataclass(frozen=True)
class Catalogue:
    url: str
    headers: dict[str, str]
    read: Callable[[Any, Endpoint], Iterator[Listed]]


def catalogue_of(endpoint: Endpoint) -> Catalogue:
    url, key = endpoint.url or "", endpoint.key or ""
    bearer = {"authorization": f"Bearer {key}"} if key else {}
    match endpoint.provider:
        case "openrouter":
            return Catalogue(f"{url}/models", bearer, _openrouter)
        case "anthropic":
            headers = {"x-api-key": key, "anthropic-version": "2023-06-01"}
            return Catalogue(f"{url}/v1/models?limit=1000", headers, _anthropic)
        case "google":
            return Catalogue(f"{url}/v1beta/models?pageSize=1000", {"x-goog-api-key": key}, _google)
        case "ollama":
            return Catalogue(f"{url.removesuffix('/v1')}/api/tags", bearer, _ollama)
        case _:
            return Catalogue(f"{url}/models", bearer, _openai)


def chat_models(endpoint: Endpoint, page: Any) -> list[Listed]:
    listed = catalogue_of(endpoint).read(page, endpoint)
    return [model for model in listed if not _NOT_CHAT.search(model.name)]


def _openrouter(page: Any, endpoint: Endpoint) -> Iterator[Listed]:
    for model in page["data"]:
        maker, slash, _ = model["id"].partition("/")
        outputs = (model.get("architecture") or {}).get("output_modalities") or ["text"]
        completion = (model.get("pricing") or {}).get("completion")
        price = None if completion is None else float(completion) * 1e6
        # A router picks another model for each call, and lists a price of -1.
        if not slash or outputs != ["text"] or maker == "openrouter" or (price or 0) < 0:
            continue
        yield Listed(
            model["id"],
            maker.removeprefix("~"),
            model.get("created") or 0,
            price,
            drawback=":" in model["id"]
            or bool(model.get("expiration_date"))
            or "structured_outputs" not in (model.get("supported_parameters") or ()),
        )


def _openai(page: Any, endpoint: Endpoint) -> Iterator[Listed]:
    for model in page["data"]:
        if _OPENAI_CHAT.match(model["id"]):
            # A dated snapshot repeats its alias, and a name with no version is a special model.
            sideline = bool(re.search(r"-\d{4}\b|^\D+$", model["id"]))
            yield _priced(endpoint, model["id"], model.get("created") or 0, drawback=sideline)


def _anthropic(page: Any, endpoint: Endpoint) -> Iterator[Listed]:
    for model in page["data"]:
        if model.get("lifecycle", "active") == "active":
            released = datetime.fromisoformat(model["created_at"]).timestamp()
            yield _priced(endpoint, model["id"], released, drawback=False)


def _google(page: Any, endpoint: Endpoint) -> Iterator[Listed]:
    for model in page.get("models", ()):
        name = model["name"].removeprefix("models/")
        if "generateContent" in model.get("supportedGenerationMethods", ()):
            version = re.match(r"gemini-(\d+(\.\d+)?)-", name)
            if name.startswith(("gemini", "gemma")):
                merit = float(version[1]) if version else 0
                yield _priced(endpoint, name, merit, drawback=version is None)


def _ollama(page: Any, endpoint: Endpoint) -> Iterator[Listed]:
    for model in page["models"] or ():
        name = model["name"]
        family = (model.get("details") or {}).get("family") or name.partition(":")[0]
        forwarded = model.get("remote_host") or describe(endpoint, name) != describe(endpoint, "")
        # Cloud models are left out: whoever runs Ollama expects the text to stay with it.
        if "bert" not in family and not forwarded:
            yield Listed(name, re.sub(r"[\d.]+.*", "", family), model.get("size") or 0)


def _priced(endpoint: Endpoint, name: str, merit: float, *, drawback: bool) -> Listed:
    price = price_of(endpoint, name)
    family = "-".join(re.findall(r"[a-z]+", name))
    return Listed(name, family, merit, price.output if price else None, drawback)
