"""Read a narrow question's answer from the probabilities of the reply's first token."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from moot.core.calls import ModelError
from moot.models.embedded.server import Server


def first_tokens(server: Server, choices: Sequence[str], timeout: float) -> dict[int, str]:
    """The tokens that begin exactly one choice, in any case, with or without a leading space."""
    whole: dict[int, str] = {}
    openings: set[tuple[int, str]] = set()
    for choice in choices:
        word = choice.strip()
        spellings = {word, word.lower(), word.upper(), word.capitalize()}
        for text in spellings | {f" {spelling}" for spelling in spellings}:
            body = {"content": text, "parse_special": False, "with_pieces": True}
            for token in server.post("/tokenize", body, timeout)["tokens"][:1]:
                piece = token["piece"]  # a list of bytes, if it is only part of a character
                if isinstance(piece, str) and piece.isspace():
                    continue
                openings.add((token["id"], choice))
                if isinstance(piece, str) and piece.strip().casefold() == word.casefold():
                    whole[token["id"]] = choice
    claims = Counter(token for token, _ in openings)
    owners = {token: choice for token, choice in openings if claims[token] == 1} | whole
    for choice in choices:
        if choice not in owners.values():
            raise ModelError(
                "unreadable",
                f"The choice {choice!r} can't be told from the others by its first token.",
                "Give the choices different first words, or letters.",
            )
    return owners


def shares(
    choices: Sequence[str], owners: dict[int, str], likeliest: Sequence[dict[str, Any]]
) -> dict[str, float]:
    weights = dict.fromkeys(choices, 0.0)
    for token in likeliest:
        if token["id"] in owners:
            weights[owners[token["id"]]] += math.exp(token["logprob"])
    total = sum(weights.values())
    if total == 0:
        cause = f"The model gave no weight to any of: {', '.join(choices)}."
        raise ModelError("unreadable", cause, "Seat a stronger model.")
    return {choice: weight / total for choice, weight in weights.items()}
