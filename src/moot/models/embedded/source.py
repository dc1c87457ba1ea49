"""What a `local` spec names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from moot.core.calls import ModelError

DEFAULT_REPOSITORY = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
_REPOSITORY = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?::(.+))?")
_SHARD = re.compile(r"-\d{5}-of-\d{5}(?=\.gguf$)")
# Four bits balance quality and speed on a CPU. After them: the next best that isn't huge.
_QUANTISATIONS = ("q4_k_m", "q4_0", "q4_k_s", "iq4", "q4", "q5", "q6", "q8", "q3", "f16")
_QUANTISATION = re.compile(r"(?<![a-z0-9])(i?q\d(?:_[a-z0-9]+)*|b?f16|f32)(?![a-z0-9])", re.I)


@dataclass(frozen=True)
class Repository:
    name: str
    selector: str | None = None
    """A GGUF file in it, or a quantisation."""

    def __str__(self) -> str:
        return f"{self.name}:{self.selector}" if self.selector else self.name


Source = Repository | Path


def parse_source(spec: str) -> Source:
    name = spec.removeprefix("local").removeprefix(":")
    if name in ("", "default"):
        return Repository(DEFAULT_REPOSITORY)
    match = _REPOSITORY.fullmatch(name)
    if match and not match[1].lower().endswith(".gguf"):
        return Repository(match[1], match[2])
    if name.lower().endswith(".gguf"):
        return Path(name).expanduser().resolve()
    raise ModelError(
        "model",
        f"{spec} names neither a repository nor a GGUF file.",
        "Write local:OWNER/REPO, local:OWNER/REPO:FILE.gguf or local:PATH.gguf.",
    )


def choose_gguf(repository: Repository, files: Iterable[str]) -> list[str]:
    """One model's file, or its shards in order. Empty if the repository holds no GGUF."""
    models: dict[str, list[str]] = {}
    for file in sorted(files):
        # An mmproj file is the image encoder that accompanies a model.
        if file.endswith(".gguf") and "mmproj" not in file.lower():
            models.setdefault(_SHARD.sub("", file), []).append(file)
    if repository.selector is None:
        return models[min(models, key=_preference)] if models else []
    for name, shards in models.items():
        if repository.selector in shards or repository.selector.upper() == quantisation_of(name):
            return shards
    raise ModelError(
        "model",
        f"{repository.name} has no GGUF file that matches {repository.selector}.",
        f"Choose one of: {', '.join(shards[0] for shards in models.values())}."
        if models
        else f"Seat it as local:{repository.name}.",
    )


def quantisation_of(file: str) -> str | None:
    found: list[str] = _QUANTISATION.findall(file)
    return found[-1].upper() if found else None


def _preference(file: str) -> tuple[int, int]:
    quantisation = (quantisation_of(file) or "").lower()
    ranks = (rank for rank, start in enumerate(_QUANTISATIONS) if quantisation.startswith(start))
    return next(ranks, len(_QUANTISATIONS)), len(file)
